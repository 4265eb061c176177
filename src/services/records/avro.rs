use crate::component::records::{
    AvroCompression, RecordReaderFactory, RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE, SchemaAccess,
    SchemaWriting, by_reference, strategy,
};
use crate::prelude::*;
use crate::record::avro::{self, AvroWriter};
use crate::record::{ReadOptions, RecordReader, Schema};

const PACKAGE: &str = "org.apache.nifi.avro";
const READ_EMBEDDED: &str = "embedded-avro-schema";
const WRITE_EMBEDDED: &str = "avro-embedded";

service! {
    /// Reads an Avro data file in any of Avro's codecs, or bare records of a given schema. It holds one block at a time.
    ///
    /// Unlike NiFi, it keeps the microseconds of a timestamp and the order of a map, and a time of day does not depend
    /// on the machine's zone. A data file that is cut off fails, and is not taken to end early.
    AvroReader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(READ_EMBEDDED, [
            strategy(READ_EMBEDDED, "Use Embedded Avro Schema", "Use the schema in the data file's header."),
            by_reference(),
        ]),
        /// Has no effect: the schemas that were used lately are always kept.
        _cache_size: u32 = key("Cache Size").formerly("cache-size").default("1000"),
        /// Has no effect: there is one way of reading.
        _fast: bool = key("Fast Reader Enabled").default("true"),
    }
}

impl ControllerService for AvroReader {}

impl RecordReaderFactory for AvroReader {
    fn open_with(&self, file: &FlowFile, _: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let mut content = file.content().clone();
        Ok(Box::new(match self.schema.take(file.attributes(), &mut content)? {
            Some(schema) => avro::AvroReader::explicit(&content, schema)?,
            None => avro::AvroReader::embedded(file.content())?,
        }))
    }
}

service! {
    /// Writes an Avro data file or, when the schema is not embedded, bare records.
    ///
    /// Unlike NiFi, it keeps the microseconds of a timestamp and the order of a map, fills in the defaults of nested
    /// records, and puts a fraction in a union's float rather than cutting it to fit the union's long.
    AvroRecordSetWriter = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE).ignores(SchemaWriting::OBSOLETE);
    provides [dyn RecordSetWriterFactory];
    properties {
        schemas: SchemaWriting = SchemaWriting::offering(WRITE_EMBEDDED, [
            strategy(WRITE_EMBEDDED, "Embed Avro Schema", "Write a data file, whose header has the schema."),
            SchemaWriting::by_reference(),
        ]),
        /// How a data file's blocks are compressed.
        compression: AvroCompression = key("Compression Format").formerly("compression-format").default("NONE"),
        /// Has no effect: the schemas that were used lately are always kept.
        _cache_size: u32 = key("Cache Size").formerly("cache-size").default("1000"),
        /// Has no effect: an encoder costs nothing to make.
        _pool_size: Env<NonZeroU32> = key("Encoder Pool Size").formerly("encoder-pool-size").default("32"),
    }
}

impl ControllerService for AvroRecordSetWriter {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.compression != AvroCompression::None && self.schemas.strategy() != WRITE_EMBEDDED {
            return Err(Cause::invalid(
                "bare Avro records cannot be compressed",
                "set Schema Write Strategy to Embed Avro Schema, or Compression Format to NONE",
            ));
        }
        Ok(())
    }
}

impl RecordSetWriterFactory for AvroRecordSetWriter {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.schemas.schema(attributes, read)
    }

    fn create(&self, _: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        let codec = (self.schemas.strategy() == WRITE_EMBEDDED).then(|| self.compression.codec());
        self.schemas.begin(&schema, AvroWriter::new(&schema, codec)?)
    }
}

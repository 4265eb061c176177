use crate::component::records::{RECORD_COUNT, RecordReaderFactory, RecordSet, RecordSetWriterFactory, SchemaWriting};
use crate::prelude::*;
use crate::record::parquet::{self, Mapping, ParquetWriter, Selection, WriterProperties, WriterVersion, Writing};
use crate::record::{ReadOptions, RecordReader, Schema};

const PACKAGE: &str = "org.apache.nifi.parquet";
pub const BUNDLE: &str = "nifi-parquet-nar";

fn element_records() -> crate::component::PropertySpec {
    key("Avro Add List Element Records").formerly("avro-add-list-element-records").default("true")
}

service! {
    /// Reads a Parquet file by its own schema, a batch of rows at a time.
    ///
    /// A timestamp that has no zone, or that counts nanoseconds, is read as its number, and an INT96 as 12 bytes. The
    /// attributes `record.offset` with `record.count`, and `parquet.file.range.startOffset` with
    /// `parquet.file.range.endOffset`, select a part of the file.
    ///
    /// Unlike NiFi, it reads a file that has no rows, columns whose names Avro would not allow, unsigned numbers and
    /// decimals that are stored as integers, and maps whose keys are whole numbers.
    ParquetReader = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        /// Has no effect on the records.
        _compatible: bool = key("Avro Read Compatibility").formerly("avro-read-compatibility").default("true"),
        /// Whether each element of a list stays in the record that Parquet wraps it in, as `[{"element": 1}]`. It
        /// matters only for a file without an Avro schema, such as one from Spark or Arrow.
        element_records: bool = element_records(),
    }
}

impl ControllerService for ParquetReader {}

impl RecordReaderFactory for ParquetReader {
    fn open_with(&self, file: &FlowFile, _: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let number = |name: &str| {
            let number = |text: &str| text.parse::<i64>().map(|number| number.max(0));
            file.get(name)
                .map(number)
                .transpose()
                .map_err(|_| Error::data(format_args!("the attribute {name} is not a number")))
        };
        let mut selection = Selection::ALL;
        selection.bytes.start = number("parquet.file.range.startOffset")?.unwrap_or(0);
        selection.bytes.end = number("parquet.file.range.endOffset")?.unwrap_or(i64::MAX);
        if let Some(offset) = number("record.offset")? {
            selection.rows = offset as u64..offset as u64 + number(RECORD_COUNT)?.unwrap_or(i64::MAX) as u64;
        }
        Ok(Box::new(parquet::ParquetReader::new(file.content(), self.element_records, selection)?))
    }
}

properties! {
    /// How a Parquet file is laid out.
    pub ParquetFormat {
        /// How pages are compressed.
        compression: Compression = key("Compression Type").formerly("compression-type").default("UNCOMPRESSED").check(refuse_lzo),
        /// How much data is held in memory before it is written as a row group. By default 128 MB.
        row_group_size: Option<Expr<DataSize>> = key("Row Group Size").formerly("row-group-size"),
        /// The size of a page before compression. By default 1 MB.
        page_size: Option<Expr<DataSize>> = key("Page Size").formerly("page-size"),
        /// The size beyond which a column stops using its dictionary. By default 1 MB.
        dictionary_size: Option<Expr<DataSize>> = key("Dictionary Page Size").formerly("dictionary-page-size"),
        /// Has no effect: padding serves only a file system of blocks.
        _padding: Option<Expr<DataSize>> = key("Max Padding Size").formerly("max-padding-size"),
        /// Whether repeated values are stored once. By default they are.
        dictionary: Option<bool> = key("Enable Dictionary Encoding").formerly("enable-dictionary-encoding"),
        /// Has no effect: records are always checked against the schema.
        _validation: Option<bool> = key("Enable Validation").formerly("enable-validation"),
        /// The version of the pages and encodings. By default the first.
        version: Option<Version> = key("Writer Version").formerly("writer-version"),
    }
}

choices!(pub Compression {
    Uncompressed = "UNCOMPRESSED",
    Snappy = "SNAPPY",
    Gzip = "GZIP",
    /// Not supported.
    Lzo = "LZO",
    Brotli = "BROTLI",
    /// With Hadoop's framing.
    Lz4 = "LZ4",
    Zstd = "ZSTD",
    Lz4Raw = "LZ4_RAW",
});

choices!(pub Version {
    First = "PARQUET_1_0",
    Second = "PARQUET_2_0",
});

fn refuse_lzo(text: &str) -> Result<(), Cause> {
    if text == "LZO" { Err(Cause::unsupported("Headrace has no LZO codec", "choose SNAPPY or ZSTD")) } else { Ok(()) }
}

impl ParquetFormat {
    pub fn writing(&self, attributes: &Attributes, mapping: Mapping) -> Result<Writing> {
        let size = |property: &Option<Expr<DataSize>>, usual: usize| -> Result<usize> {
            property.as_ref().map_or(Ok(usual), |size| Ok((size.eval_with(attributes)?.0 as usize).max(1)))
        };
        let compression = match self.compression {
            Compression::Uncompressed => parquet::Compression::UNCOMPRESSED,
            Compression::Snappy => parquet::Compression::SNAPPY,
            Compression::Gzip => parquet::Compression::GZIP(<_>::default()),
            Compression::Lzo => parquet::Compression::LZO,
            Compression::Brotli => parquet::Compression::BROTLI(<_>::default()),
            Compression::Lz4 => parquet::Compression::LZ4,
            Compression::Zstd => parquet::Compression::ZSTD(<_>::default()),
            Compression::Lz4Raw => parquet::Compression::LZ4_RAW,
        };
        let version = match self.version {
            Some(Version::Second) => WriterVersion::PARQUET_2_0,
            Some(Version::First) | None => WriterVersion::PARQUET_1_0,
        };
        let properties = WriterProperties::builder()
            .set_compression(compression)
            .set_writer_version(version)
            .set_data_page_size_limit(size(&self.page_size, 1 << 20)?)
            .set_dictionary_page_size_limit(size(&self.dictionary_size, 1 << 20)?)
            .set_dictionary_enabled(self.dictionary != Some(false));
        Ok(Writing { properties: properties.build(), mapping, row_group_size: size(&self.row_group_size, 128 << 20)? })
    }
}

service! {
    /// Writes a Parquet file, with the Avro schema in its metadata. It holds one row group at a time.
    ///
    /// A field of several types becomes a group with a column for each: `member0`, `member1` and so on.
    ///
    /// Unlike NiFi, it measures a row group before encoding, so its groups are smaller; writes a list in three levels
    /// if the elements may be null or are lists or maps; and keeps a field of type null as an empty column.
    ParquetRecordSetWriter = spec(PACKAGE).bundle(BUNDLE).ignores(SchemaWriting::OBSOLETE);
    provides [dyn RecordSetWriterFactory];
    properties {
        schemas: SchemaWriting = SchemaWriting::only_in_attributes(),
        /// Has no effect: the schemas that were used lately are always kept.
        _cache_size: u32 = key("Cache Size").formerly("cache-size").default("1000"),
        format: ParquetFormat = group(),
        /// Whether lists have the two levels of early Parquet, and not the standard three.
        old_lists: bool = key("Avro Write Old List Structure").formerly("avro-write-old-list-structure").default("true"),
        /// Has no effect on writing.
        _element_records: bool = element_records(),
        /// The fixed fields of 12 bytes to write as INT96, as dotted paths between commas.
        int96: Option<Text> = key("INT96 Fields").formerly("int96-fields").non_blank(),
    }
}

impl ControllerService for ParquetRecordSetWriter {}

impl RecordSetWriterFactory for ParquetRecordSetWriter {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.schemas.schema(attributes, read)
    }

    fn create(&self, attributes: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        let int96 = self.int96.iter().flat_map(|paths| paths.split(',')).map(|path| path.trim().into()).collect();
        let writing = self.format.writing(attributes, Mapping { old_lists: self.old_lists, int96 })?;
        self.schemas.begin(&schema, ParquetWriter::new(&schema, writing)?)
    }
}

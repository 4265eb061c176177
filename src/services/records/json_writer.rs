use super::json_syntax::PACKAGE;
use crate::component::records::{DateFormats, RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE, SchemaWriting};
use crate::compression::Codec;
use crate::prelude::*;
use crate::record::json::{JsonWriter, Nulls, Writing};
use crate::record::{self, Record, RecordWriter, Schema, Written};

const COMPRESSION: &str = "Compression Format";

service! {
    /// Writes records as a JSON array, or as an object on each line.
    ///
    /// Unlike NiFi, it writes a date whose format has only digits, such as `yyyyMMdd`, in that format and not as epoch
    /// milliseconds. A value that fits none of its field's types fails, where NiFi writes null.
    JsonRecordSetWriter = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE).ignores(SchemaWriting::OBSOLETE);
    provides [dyn RecordSetWriterFactory];
    properties {
        schemas: SchemaWriting = SchemaWriting::usual(),
        dates: DateFormats = group(),
        /// Whether to indent, with a member on each line.
        pretty: bool = key("Pretty Print JSON").default("false"),
        /// Which nulls are left out.
        suppress: Suppress = key("Suppress Null Values").formerly("suppress-nulls").default("never-suppress"),
        /// Whether a very large or small number may have an exponent.
        scientific: bool = key("Allow Scientific Notation").default("false"),
        /// How the objects are put together.
        grouping: Grouping = key("Output Grouping").formerly("output-grouping").default("output-array"),
        /// How the content is compressed.
        compression: Compression = key(COMPRESSION).formerly("compression-format").default("none"),
        /// From 0, which stores, to 9, which is smallest.
        level: u32 = key("Compression Level").formerly("compression-level").default("1").depends_on(COMPRESSION, [Compression::Gzip]).check(one_digit),
        /// What becomes of a record that was read from JSON, has no nulls and has not changed.
        unchanged: Unchanged = key("Serialized JSON Input Handling").default("ENABLED"),
    }
}

choices!(pub Suppress {
    /// None.
    Never = "never-suppress" shown "Never Suppress",
    /// All.
    Always = "always-suppress" shown "Always Suppress",
    /// Those of fields that the source did not have.
    Missing = "suppress-missing" shown "Suppress Missing Values",
});

impl From<Suppress> for Nulls {
    fn from(suppress: Suppress) -> Self {
        match suppress {
            Suppress::Never => Self::All,
            Suppress::Always => Self::None,
            Suppress::Missing => Self::Given,
        }
    }
}

choices!(Grouping {
    /// In one array.
    Array = "output-array" shown "Array",
    /// One on each line.
    Lines = "output-oneline" shown "One Line Per Object",
});

choices!(Compression {
    None = "none",
    Gzip = "gzip",
    Bzip2 = "bzip2",
    Xz = "xz-lzma2",
    Snappy = "snappy",
    SnappyFramed = "snappy framed",
    Zstd = "zstd",
});

choices!(Unchanged {
    /// Unless the output is indented or compressed, it keeps its own members, order and spelling of dates.
    Kept = "ENABLED" shown "Enabled",
    /// It is written by the schema, like any other.
    Rewritten = "DISABLED" shown "Disabled",
});

fn one_digit(text: &str) -> Result<(), Cause> {
    if text.len() == 1 { Ok(()) } else { Err(Cause::malformed(text, "a level from 0 to 9")) }
}

impl ControllerService for JsonRecordSetWriter {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.pretty && self.grouping == Grouping::Lines {
            return Err(Cause::invalid(
                "an indented object is not on one line",
                "turn off Pretty Print JSON, or group as an array",
            ));
        }
        if self.compression != Compression::None && self.schemas.writes_header() {
            return Err(Cause::unsupported(
                "a schema reference cannot go into compressed JSON",
                "compress it afterwards",
            ));
        }
        Ok(())
    }
}

impl RecordSetWriterFactory for JsonRecordSetWriter {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.schemas.schema(attributes, read)
    }

    fn create(&self, _: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        let writing = Writing {
            pretty: self.pretty,
            lines: self.grouping == Grouping::Lines,
            nulls: self.suppress.into(),
            scientific: self.scientific,
            verbatim: self.unchanged == Unchanged::Kept && self.compression == Compression::None,
            formats: self.dates.formats(),
        };
        let writer = JsonWriter::new(schema.clone(), writing);
        let codec = match self.compression {
            Compression::None => return self.schemas.begin(&schema, writer),
            Compression::Gzip => Codec::Gzip,
            Compression::Bzip2 => Codec::Bzip2,
            Compression::Xz => Codec::Xz,
            Compression::Snappy => Codec::Snappy,
            Compression::SnappyFramed => Codec::SnappyFramed,
            Compression::Zstd => Codec::Zstd,
        };
        self.schemas.begin(&schema, Compressed { writer: Box::new(writer), codec, level: self.level })
    }
}

struct Compressed {
    writer: Box<JsonWriter>,
    codec: Codec,
    level: u32,
}

impl RecordWriter for Compressed {
    fn write(&mut self, record: &Record) -> record::Result<()> {
        self.writer.write(record)
    }

    fn write_raw(&mut self, record: &Record) -> record::Result<()> {
        self.writer.write_raw(record)
    }

    fn write_alone(&mut self, record: &Record) -> record::Result<()> {
        self.writer.write_alone(record)
    }

    fn size(&self) -> u64 {
        self.writer.size()
    }

    fn finish(self: Box<Self>) -> record::Result<Written> {
        let plain = self.writer.finish()?.content;
        let content = Content::write(|out| self.codec.compress(self.level, out, |out| plain.copy_to(out)))?;
        Ok(Written::new(content, self.codec.mime_type()))
    }
}

//! The services that read and write records, and what record processors do with them.
//!
//! A processor that maps each record to one record includes [`RecordIo`] and calls [`RecordIo::rewrite`]. Any other
//! opens a reader and as many [`RecordSet`]s as it needs. `services/records/csv_reader.rs` and `csv_writer.rs` show
//! how a format's services use the groups of properties here.

mod paths;
mod queries;
mod rewriting;
mod schema_access;
mod schema_reference;
mod schema_writing;
mod settings;

use std::io::Write;
use std::sync::Arc;

pub use queries::DecimalDefaults;
pub use rewriting::{Order, RecordIo};
pub use schema_access::{INFER, SCHEMA_ACCESS_STRATEGY, SchemaAccess, by_reference, inference, strategy};
pub use schema_reference::{Confluent, Reference, SchemaReferenceReader, SchemaReferenceWriter};
pub use schema_writing::{CACHE_IDENTIFIER, SchemaWriting};
pub use settings::{AvroCompression, DateFormats, Inputs, SERIALIZATION_BUNDLE};

use super::{Error, Result, Session};
use crate::flowfile::{Attributes, Content, FlowFile, MIME_TYPE, Text};
use crate::record::{self, ReadAhead, ReadOptions, Record, RecordReader, RecordWriter, Schema, Written};

pub const RECORD_COUNT: &str = "record.count";
pub const RECORD_ERROR: &str = "record.error.message";

/// From this size on, content is worth the start of a thread.
const LARGE: u64 = 2 << 20;

impl From<record::Error> for Error {
    fn from(error: record::Error) -> Self {
        match error {
            record::Error::Data(cause) | record::Error::Schema(cause) => Self::Data(cause),
            record::Error::Io(error) => Self::Io(error),
        }
    }
}

/// A Record Reader.
pub trait RecordReaderFactory: Send + Sync {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>>;

    fn open(&self, file: &FlowFile) -> Result<Box<dyn RecordReader>> {
        self.open_with(file, ReadOptions::default())
    }

    /// For a caller that works through all the records now: large content is parsed on another core meanwhile.
    fn open_ahead(&self, file: &FlowFile) -> Result<Box<dyn RecordReader>> {
        ahead(self.open(file)?, file)
    }
}

fn ahead(reader: Box<dyn RecordReader>, file: &FlowFile) -> Result<Box<dyn RecordReader>> {
    Ok(if file.size() < LARGE { reader } else { Box::new(ReadAhead::of(reader)?) })
}

/// A Record Writer.
pub trait RecordSetWriterFactory: Send + Sync {
    /// The schema in which records that were read with `read` are written.
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>>;

    /// Starts a set in exactly this schema.
    fn create(&self, attributes: &Attributes, schema: Arc<Schema>) -> Result<RecordSet>;

    /// Starts a set for records that were read with `read`.
    fn open(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<RecordSet> {
        self.create(attributes, self.schema(attributes, read)?)
    }
}

/// Sends records to a place outside the flow.
pub trait RecordSinkService: Send + Sync {
    /// Returns how many were sent. [`Error::Outside`] means that a later attempt may succeed.
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, even_none: bool) -> Result<u64>;
}

/// Keeps schemas by name.
pub trait SchemaRegistry: Send + Sync {
    fn retrieve(&self, name: &str, version: Option<i32>, branch: Option<&str>) -> Result<Arc<Schema>>;

    fn resolve(&self, _reference: Reference) -> Result<Arc<Schema>> {
        Err(Error::data("this registry finds a schema only by its name"))
    }
}

/// Carries a schema from a writer to a later reader, which then need not infer it.
pub trait RecordSchemaCacheService: Send + Sync {
    /// Returns the identifier under which the schema is kept.
    fn store(&self, schema: &Arc<Schema>) -> Text;

    fn fetch(&self, identifier: &str) -> Option<Arc<Schema>>;
}

/// Records on their way to being a FlowFile's content. Dropping the set discards them.
pub struct RecordSet {
    writer: Box<dyn RecordWriter>,
    attributes: Attributes,
    /// The reference to the schema, which goes before the records.
    header: Vec<u8>,
    count: u64,
}

impl RecordSet {
    pub fn new(writer: impl RecordWriter + 'static) -> Self {
        Self { writer: Box::new(writer), attributes: Attributes::default(), header: Vec::new(), count: 0 }
    }

    #[inline]
    pub fn write(&mut self, record: &Record) -> Result<()> {
        self.count += 1;
        self.writer.write(record).map_err(|error| self.locate(error))
    }

    /// See [`RecordWriter::write_raw`].
    pub fn write_raw(&mut self, record: &Record) -> Result<()> {
        self.count += 1;
        self.writer.write_raw(record).map_err(|error| self.locate(error))
    }

    /// See [`RecordWriter::write_alone`].
    pub fn write_alone(&mut self, record: &Record) -> Result<()> {
        self.count += 1;
        self.writer.write_alone(record).map_err(|error| self.locate(error))
    }

    fn locate(&self, error: record::Error) -> Error {
        match error {
            record::Error::Data(cause) => Error::Data(format!("cannot write record {}: {cause}", self.count)),
            other => other.into(),
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// About how many bytes have been written.
    pub fn size(&self) -> u64 {
        self.writer.size()
    }

    /// The content and the writer's own attributes, without `record.count` and `mime.type`.
    pub fn finish(self) -> Result<Written> {
        let mut written = self.writer.finish()?;
        if !self.header.is_empty() {
            let records = &written.content;
            written.content = Content::write(|out| out.write_all(&self.header).and_then(|()| records.copy_to(out)))?;
        }
        written.attributes.extend(self.attributes.iter().map(|(name, value)| (name.clone(), value.clone())));
        Ok(written)
    }

    /// Gives a FlowFile the content, `record.count`, `mime.type` and the writer's attributes, and returns the count.
    /// On an error the FlowFile is untouched.
    pub fn finish_into(self, file: &mut FlowFile) -> Result<u64> {
        let finished = Finished::of(self)?;
        let count = finished.count;
        finished.apply(file);
        Ok(count)
    }
}

/// A set that is complete, for a processor that routes nothing until all its sets are.
pub struct Finished {
    pub count: u64,
    pub written: Written,
}

impl Finished {
    pub fn of(set: RecordSet) -> Result<Self> {
        Ok(Self { count: set.count, written: set.finish()? })
    }

    /// The FlowFile with the content, `record.count`, `mime.type` and the writer's attributes.
    pub fn fill(self, mut file: FlowFile) -> FlowFile {
        self.apply(&mut file);
        file
    }

    fn apply(self, file: &mut FlowFile) {
        file.set_content(self.written.content);
        file.set(RECORD_COUNT, self.count);
        file.set(MIME_TYPE, self.written.mime_type);
        self.written.attributes.iter().for_each(|(name, value)| file.set(name.clone(), value.clone()));
    }
}

/// Visits each record, unless the run is cancelled first, and returns how many there were.
pub fn each_record(
    session: &Session,
    reader: &mut dyn RecordReader,
    mut visit: impl FnMut(&mut Record) -> Result<()>,
) -> Result<u64> {
    let (mut record, mut count) = (Record::default(), 0);
    while reader.read(&mut record)? {
        if session.is_cancelled() {
            return Err(Error::Cancelled);
        }
        visit(&mut record)?;
        count += 1;
    }
    Ok(count)
}

/// Routes to `failure` with `record.error.message`, unless the error is that the run was cancelled.
pub fn fail_records(session: &mut Session, mut file: FlowFile, error: Error) -> Result<()> {
    file.set(RECORD_ERROR, session.context().redact(error.to_string()));
    session.fail_unless_cancelled(file, error)
}

//! What every format implements.

use std::sync::Arc;

use super::{Divisible, Formats, Record, Result, Schema, TextWriter, Warning};
use crate::flowfile::{Attributes, Content};

/// Reads the records of one piece of content, one at a time.
pub trait RecordReader: Send {
    fn schema(&self) -> &Arc<Schema>;

    /// Puts the next record into `record`, reusing its memory. False at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// The next record as a new one, for a caller that keeps it.
    fn next_record(&mut self) -> Result<Option<Record>> {
        let mut record = Record::default();
        Ok(self.read(&mut record)?.then_some(record))
    }

    /// Once a record has been read: the whole content, if it can be read in parts.
    fn divisible(&self) -> Option<Box<dyn Divisible>> {
        None
    }
}

/// What a reader of any format is given.
#[derive(Clone, Default)]
pub struct Input {
    pub content: Content,
    pub formats: Formats,
    pub options: ReadOptions,
    pub warning: Warning,
}

/// How closely a reader holds its records to the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReadOptions {
    /// Convert each value to its field's type, and fail if that cannot be done. Validation turns this off.
    pub coerce: bool,
    /// Leave out what the schema does not name, instead of keeping it in [`Record::extras`]. Validation
    /// turns this off too.
    pub drop_unknown: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { coerce: true, drop_unknown: true }
    }
}

/// Writes one set of records. It owns its output, so several can be open at once, and dropping one discards it.
pub trait RecordWriter: Send {
    /// Writes the fields of the writer's schema, each found with [`Record::value_for`] and converted to its type.
    fn write(&mut self, record: &Record) -> Result<()>;

    /// Writes what the record has, whatever the schema says, if the format can. For records that failed validation.
    fn write_raw(&mut self, record: &Record) -> Result<()> {
        self.write(record)
    }

    /// Writes a record without what the format puts around a set. It is not mixed with the other ways to write.
    fn write_alone(&mut self, record: &Record) -> Result<()> {
        self.write(record)
    }

    /// Itself, if its text can be made in pieces.
    fn as_text(&mut self) -> Option<&mut dyn TextWriter> {
        None
    }

    /// About how many bytes have been written.
    fn size(&self) -> u64;

    fn finish(self: Box<Self>) -> Result<Written>;
}

/// A finished set of records.
#[derive(Debug)]
pub struct Written {
    pub content: Content,
    pub mime_type: &'static str,
    /// Attributes that belong with the content, such as its schema.
    pub attributes: Attributes,
}

impl Written {
    pub fn new(content: Content, mime_type: &'static str) -> Self {
        Self { content, mime_type, attributes: Attributes::default() }
    }
}

//! Writes records as a data file, or bare.

use std::sync::Arc;

use super::encode::Encoder;
use super::{Codec, FileWriter, Header, Layout};
use crate::record::{Record, RecordWriter, Result, Schema, Written};

pub const MIME_TYPE: &str = "application/avro-binary";

pub struct AvroWriter {
    layout: Arc<Layout>,
    file: FileWriter,
    is_bare: bool,
}

impl AvroWriter {
    /// With no codec the records are bare: they have no header, and so no schema.
    pub fn new(schema: &Schema, codec: Option<Codec>) -> Result<Self> {
        let layout = Layout::of(schema)?;
        // A registry's text may have comments, which other readers of a data file do not accept.
        let text = layout.schema()?.to_avro_text();
        let file = FileWriter::new(codec.map(|codec| Header::new(&text, codec)))?;
        Ok(Self { layout, file, is_bare: codec.is_none() })
    }
}

impl RecordWriter for AvroWriter {
    fn write(&mut self, record: &Record) -> Result<()> {
        self.file.add(|out| Encoder { layout: &self.layout, out, sized: self.is_bare }.record(record))
    }

    fn size(&self) -> u64 {
        self.file.size()
    }

    fn finish(self: Box<Self>) -> Result<Written> {
        Ok(Written::new(self.file.finish()?, MIME_TYPE))
    }
}

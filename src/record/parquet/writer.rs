//! Takes records apart into columns, and writes them a row group at a time.

use std::sync::Arc;

use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::AVRO_SCHEMA;
use super::column::Column;
use super::from_avro::{Mapping, from_avro};
use super::plan::{Shape, Slot, plan};
use crate::flowfile::ContentWriter;
use crate::record::avro::{Kind, Layout, Scalar};
use crate::record::{Record, RecordWriter, Result, Schema, Value, Written};

#[derive(Debug, Clone)]
pub struct Writing {
    pub properties: WriterProperties,
    pub mapping: Mapping,
    /// How much memory the values of a row group may take before it is written.
    pub row_group_size: usize,
}

pub struct ParquetWriter {
    file: SerializedFileWriter<ContentWriter>,
    layout: Arc<Layout>,
    root: Slot,
    group: RowGroup,
    row_group_size: usize,
}

impl ParquetWriter {
    pub fn new(schema: &Schema, writing: Writing) -> Result<Self> {
        let layout = Layout::of(schema)?;
        let message = from_avro(&layout, &writing.mapping)?;
        let root = plan(&message, &layout)?;
        let mut file = SerializedFileWriter::new(ContentWriter::default(), message, writing.properties.into())?;
        file.append_key_value_metadata(KeyValue::new(AVRO_SCHEMA.into(), layout.schema()?.to_avro_text().to_string()));
        file.append_key_value_metadata(KeyValue::new("writer.model.name".into(), "avro".to_owned()));
        let columns = file.schema_descr().columns().iter().map(|column| Column::new(column)).collect();
        Ok(Self { file, layout, root, group: RowGroup { columns, size: 0 }, row_group_size: writing.row_group_size })
    }

    fn end_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.group.columns {
            if let Some(mut writer) = group.next_column()? {
                column.store(writer.untyped())?;
                writer.close()?;
            }
        }
        self.group.size = 0;
        Ok(group.close().map(drop)?)
    }
}

impl RecordWriter for ParquetWriter {
    fn write(&mut self, record: &Record) -> Result<()> {
        if let Shape::Record(slots) = &self.root.shape {
            for ((position, slot), field) in slots.iter().zip(self.layout.schema()?.fields()) {
                let value = record.value_for(*position, field);
                self.group.add(&self.layout, slot, value, 0).map_err(|error| error.in_field(&field.name))?;
            }
        }
        if self.group.size >= self.row_group_size { self.end_group() } else { Ok(()) }
    }

    fn size(&self) -> u64 {
        (self.file.bytes_written() + self.group.size) as u64
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        if self.group.size > 0 {
            self.end_group()?;
        }
        Ok(Written::new(self.file.into_inner()?.finish()?, "application/parquet"))
    }
}

struct RowGroup {
    columns: Vec<Column>,
    size: usize,
}

impl RowGroup {
    fn add(&mut self, layout: &Layout, slot: &Slot, value: &Value, repeated: i16) -> Result<()> {
        let node = &layout[slot.node];
        if node.takes_for_null(value) || matches!(slot.shape, Shape::Leaf) && node.allows_null() {
            if !slot.optional {
                return Err(node.no_null());
            }
            self.add_nulls(slot, slot.defined - 1, repeated);
            return Ok(());
        }
        match (&slot.shape, &node.kind) {
            (Shape::Record(slots), Kind::Record(schema, _)) => {
                for ((position, slot), field) in slots.iter().zip(schema.fields()) {
                    let member = node.member(value, *position, field)?;
                    self.add(layout, slot, member, repeated).map_err(|error| error.in_field(&field.name))?;
                }
            }
            (Shape::Union(members), Kind::Union(branches, _)) => {
                let chosen = layout.branch(node, branches, value)?;
                for (at, member) in members.iter().enumerate() {
                    self.add(layout, member, if at == chosen { value } else { &Value::Null }, repeated)?;
                }
            }
            (Shape::List(level, item), _) => {
                self.add_each(slot, &node.items(value)?, repeated, *level, |group, value, repeated| {
                    group.add(layout, item, value, repeated)
                })?;
            }
            (Shape::Map(level, item), _) => {
                self.add_each(slot, &node.entries(value)?, repeated, *level, |group, (key, value), repeated| {
                    let key = Scalar::Bytes(key.as_bytes().into());
                    group.size += group.columns[slot.columns.start].push(Some(key), slot.defined + 1, repeated);
                    group.add(layout, item, value, repeated)
                })?;
            }
            _ => self.size += self.columns[slot.columns.start].push(Some(node.lower(value)?), slot.defined, repeated),
        }
        Ok(())
    }

    fn add_each<T>(
        &mut self,
        slot: &Slot,
        items: &[T],
        first: i16,
        further: i16,
        mut add: impl FnMut(&mut Self, &T, i16) -> Result<()>,
    ) -> Result<()> {
        if items.is_empty() {
            self.add_nulls(slot, slot.defined, first);
        }
        items.iter().enumerate().try_for_each(|(at, item)| add(self, item, if at == 0 { first } else { further }))
    }

    fn add_nulls(&mut self, slot: &Slot, defined: i16, repeated: i16) {
        for column in &mut self.columns[slot.columns.clone()] {
            self.size += column.push(None, defined, repeated);
        }
    }
}

//! Records as Arrow batches. They cross as plain Parquet, which the engine and `pyarrow` both have readers and
//! writers for: types are exact, and Python touches no row.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::Batch;
use crate::flowfile::Content;
use crate::record::parquet::{Mapping, ParquetReader, ParquetWriter, Selection, WriterProperties, Writing};
use crate::record::{DataType, Error, Record, RecordReader, RecordWriter, Result, Schema};

pub fn batch(reader: &mut dyn RecordReader, rows: u64) -> Result<Option<Batch>> {
    let mut record = Record::default();
    if !reader.read(&mut record)? {
        return Ok(None);
    }
    let schema = Schema::from_lax_avro(&Columns::default().record(reader.schema())?.to_string())?;
    let properties = WriterProperties::builder().set_dictionary_enabled(false).build();
    let writing = Writing { properties, mapping: Mapping::default(), row_group_size: 64 << 20 };
    let (mut writer, mut count) = (Box::new(ParquetWriter::new(&schema, writing)?), 1);
    writer.write(&record)?;
    while count < rows && reader.read(&mut record)? {
        writer.write(&record)?;
        count += 1;
    }
    Ok(Some(Batch { content: writer.finish()?.content, count }))
}

pub fn results(content: &Content) -> Result<Box<dyn RecordReader>> {
    Ok(Box::new(ParquetReader::new(content, false, Selection::ALL)?))
}

/// Gives each field one type that data frames compute well with, as an Avro schema with the fields' own names.
#[derive(Default)]
struct Columns {
    records: usize,
}

impl Columns {
    fn record(&mut self, schema: &Schema) -> Result<Json> {
        if schema.is_recursive() {
            return Err(Error::data("Arrow cannot hold a recursive schema"));
        }
        self.records += 1;
        let name = format!("record{}", self.records);
        let fields = schema.fields().iter();
        let fields = fields.map(|field| Ok(json!({"name": field.name, "type": self.nullable(&field.data_type)?})));
        let fields = fields.collect::<Result<Json>>()?;
        Ok(json!({"type": "record", "name": name, "fields": fields}))
    }

    fn nullable(&mut self, data_type: &DataType) -> Result<Json> {
        let logical = |kind: &str, logical: &str| json!({"type": kind, "logicalType": logical});
        let decimal = |precision: u32, scale: u32| json!({"type": "bytes", "logicalType": "decimal", "precision": precision.max(scale), "scale": scale});
        let column = match data_type {
            DataType::Boolean => json!("boolean"),
            DataType::Byte | DataType::Short | DataType::Int | DataType::Long => json!("long"),
            DataType::Float | DataType::Double => json!("double"),
            DataType::BigInt => decimal(38, 0),
            DataType::Decimal { precision, scale } => decimal(*precision, *scale),
            DataType::Timestamp => logical("long", "timestamp-micros"),
            DataType::Date => logical("int", "date"),
            DataType::Time => logical("long", "time-micros"),
            DataType::Uuid | DataType::Char | DataType::Enum(_) | DataType::String => json!("string"),
            DataType::Record(schema) => self.record(schema)?,
            DataType::Array(_) if data_type.is_bytes() => json!("bytes"),
            DataType::Array(element) => json!({"type": "array", "items": self.nullable(&element.data_type)?}),
            DataType::Map(element) => json!({"type": "map", "values": self.nullable(&element.data_type)?}),
            DataType::Choice(options) => return self.nullable(&settle(options)),
        };
        Ok(json!(["null", column]))
    }
}

/// One type for a choice: all its records, else all its arrays, else text.
fn settle(options: &[DataType]) -> DataType {
    let records = options.iter().filter_map(DataType::schema).cloned().reduce(|a: Arc<Schema>, b| a.merge(&b));
    let arrays = options.iter().filter(|option| matches!(option, DataType::Array(_)));
    let elements = || arrays.filter_map(DataType::element).cloned().reduce(|a, b| a.merge(&b)).map(DataType::array);
    records.map(DataType::Record).or_else(elements).unwrap_or(DataType::String)
}

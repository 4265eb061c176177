//! Records as a `RecordTransform` has them: by way of JSON, as in NiFi.
//!
//! A batch is a line that describes the schema, then an array of records. A group of results is a line that says
//! what [`Typing`] they have, then the records one after another.

use std::io::BufRead;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Batch;
use crate::flowfile::Content;
use crate::record::json::{self, Decoder, JsonReader, JsonWriter, Reading, SelfTypedReader, Writing};
use crate::record::{
    DataType, Error, Field, Formats, Input, ReadOptions, Record, RecordReader, RecordWriter, Result, Schema, Value,
};

/// A batch ends with the record that takes it to this size.
const BATCH_BYTES: u64 = 256 << 10;

/// Where the schema of some results comes from.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Typing {
    Inferred,
    /// The processor gave back the schema that it was given.
    Read,
    Avro(String),
}

pub fn batch(reader: &mut dyn RecordReader) -> Result<Option<Batch>> {
    let writing = Writing { scientific: true, verbatim: true, ..Writing::default() };
    let mut writer = Box::new(JsonWriter::new(reader.schema().clone(), writing));
    let (mut record, mut count) = (Record::default(), 0);
    while writer.size() < BATCH_BYTES && reader.read(&mut record)? {
        writer.write_raw(&record)?;
        count += 1;
    }
    if count == 0 {
        return Ok(None);
    }
    let schema = json!({"text": reader.schema().identity().text, "root": describe(reader.schema(), &mut Vec::new())});
    let mut bytes = format!("{schema}\n").into_bytes();
    writer.finish()?.content.copy_to(&mut bytes)?;
    Ok(Some(Batch { content: bytes.into(), count }))
}

/// A schema that has been met before is given as its number, in the order of meeting.
fn describe(schema: &Schema, met: &mut Vec<*const Schema>) -> Json {
    if let Some(number) = met.iter().position(|&known| std::ptr::eq(known, schema)) {
        return number.into();
    }
    met.push(schema);
    let field = |field: &Field| {
        json!([
            field.name,
            describe_type(&field.data_type, met),
            field.nullable,
            field.default.to_json(),
            field.aliases
        ])
    };
    let fields: Json = schema.fields().iter().map(field).collect();
    json!([schema.identity().name, schema.identity().namespace, fields])
}

fn describe_type(data_type: &DataType, met: &mut Vec<*const Schema>) -> Json {
    let detail = match data_type {
        DataType::Record(schema) => describe(schema, met),
        DataType::Array(element) | DataType::Map(element) => describe_type(&element.data_type, met),
        DataType::Choice(options) => options.iter().map(|option| describe_type(option, met)).collect(),
        DataType::Decimal { precision, scale } => json!([precision, scale]),
        DataType::Enum(symbols) => json!(**symbols),
        _ => Json::Null,
    };
    json!([data_type.name(), data_type.to_string(), detail])
}

/// `read` is the schema that the processor was given.
pub fn results(content: &Content, read: &Schema) -> Result<Box<dyn RecordReader>> {
    let mut header = String::new();
    content.reader()?.read_line(&mut header)?;
    let content = content.slice(header.len() as u64..content.len());
    let reading = Reading { max_string_length: usize::MAX, ..Reading::default() };
    Ok(match serde_json::from_str(&header).map_err(Error::data)? {
        Typing::Inferred => Box::new(SelfTypedReader::new(&content, &reading)?),
        Typing::Read => Box::new(Retyped::new(Input { content, ..Input::default() }, &reading, read)?),
        Typing::Avro(text) => {
            Box::new(JsonReader::new(Input { content, ..Input::default() }, &reading, Schema::from_avro(&text)?)?)
        }
    })
}

/// Results with the fields that they have, and with the types that were read wherever those still hold.
///
/// NiFi ignores a schema that is given back, so processors give it back for records of quite another shape.
struct Retyped {
    records: std::vec::IntoIter<Record>,
    schema: Arc<Schema>,
}

impl Retyped {
    fn new(input: Input, reading: &Reading, read: &Schema) -> Result<Self> {
        let inferred = json::infer(&input, reading)?;
        let raw = ReadOptions { coerce: false, drop_unknown: false };
        let mut reader = JsonReader::new(Input { options: raw, ..input }, reading, inferred.clone())?;
        let mut records = std::iter::from_fn(|| reader.next_record().transpose()).collect::<Result<Vec<_>>>()?;

        let mut fields = inferred.fields().to_vec();
        for (at, field) in fields.iter_mut().enumerate() {
            let Some(Field { data_type, .. }) = read.field(&field.name) else { continue };
            let restored = records.iter().map(|record| restore(record.at(at), data_type, &read.identity().formats));
            if let Some(values) = restored.collect::<Option<Vec<_>>>() {
                field.data_type = data_type.clone();
                let changes = records.iter_mut().zip(values).filter(|(_, value)| !value.is_null());
                changes.for_each(|(record, value)| record.set_at(at, value));
            }
        }
        let (schema, decoder) = (Schema::new(fields)?, Decoder::new(Formats::default(), raw));
        let records = records.into_iter().map(|record| decoder.adopt_record(record, &schema));
        Ok(Self { records: records.collect::<Result<Vec<_>>>()?.into_iter(), schema })
    }
}

/// The value as the type, if it is what JSON makes of such a value.
fn restore(value: &Value, data_type: &DataType, formats: &Formats) -> Option<Value> {
    let convert = |formats| value.clone().convert(data_type, formats).ok();
    match (value, data_type) {
        (_, DataType::Record(_) | DataType::Choice(_) | DataType::Map(_)) => None,
        (Value::Null, _) => Some(Value::Null),
        (Value::Array(items), _) if data_type.is_bytes() => {
            let byte = |item: &Value| i8::try_from(item.as_long()?).ok().map(i8::cast_unsigned);
            items.iter().map(byte).collect::<Option<Vec<u8>>>().map(Value::from)
        }
        (Value::String(_), _) if data_type.is_temporal() => convert(Formats::none()).or_else(|| convert(formats)),
        (Value::String(_), DataType::Uuid | DataType::Enum(_)) => convert(formats),
        (_, DataType::Decimal { scale, .. }) => convert(formats).filter(|_| {
            value.as_decimal().is_some_and(|it| it.normalized().fractional_digit_count() <= i64::from(*scale))
        }),
        _ if value.is_number() && (data_type.is_integer() || data_type.is_fractional()) => {
            convert(formats).filter(|converted| converted.as_decimal() == value.as_decimal())
        }
        (Value::String(_), DataType::String) | (Value::Boolean(_), DataType::Boolean) => Some(value.clone()),
        _ => None,
    }
}

impl RecordReader for Retyped {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        Ok(self.records.next().map(|next| *record = next).is_some())
    }
}

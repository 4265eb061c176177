//! Values as SQLite holds them. A cell's type is known from the plan, so only a nested value carries its own.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp, civil};
use parking_lot::Mutex;
use rusqlite::types::{Assign, ToSql, Value as Cell, ValueRef};

use crate::flowfile::Text;
use crate::record::{DataType, Formats, Record, Schema, Value, decimal};
use crate::sql::functions::cast;
use crate::sql::types::Type;
use crate::sql::{Error, Result};

const EPOCH: civil::Date = civil::date(1970, 1, 1);

/// A cell, whose text need not be copied on its way to SQLite.
pub enum Encoded<'a> {
    Text(&'a str),
    Owned(Cell),
}

impl ToSql for Encoded<'_> {
    #[inline]
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Text(text) => text.to_sql(slot),
            Self::Owned(cell) => cell.to_sql(slot),
        }
    }
}

#[derive(Default)]
pub struct Codec {
    /// The schemas of the nested records that have been packed in this run, by their addresses.
    schemas: Mutex<IndexMap<usize, Arc<Schema>>>,
}

impl Codec {
    pub fn clear(&self) {
        self.schemas.lock().clear();
    }

    /// A date is a count of seconds, and a time or a timestamp one of microseconds.
    #[inline]
    pub fn encode<'a>(&self, value: &'a Value, kind: &Type) -> Result<Encoded<'a>> {
        Ok(Encoded::Owned(match (value, kind) {
            (Value::Null, _) => Cell::Null,
            (Value::String(text), Type::Char(_) | Type::Varchar(_)) => return Ok(Encoded::Text(text)),
            (Value::Boolean(flag), Type::Boolean) => Cell::Integer((*flag).into()),
            (
                Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_),
                Type::Integer(_) | Type::Months | Type::Millis,
            ) => value.as_long().into(),
            (Value::Float(number), Type::Real) => real((*number).into()),
            (Value::Double(number), Type::Float | Type::Double) => real(*number),
            (Value::Decimal(number), Type::Decimal(..)) => Cell::Text(decimal::to_string(number)),
            (Value::Date(date), Type::Date) => Cell::Integer(date.duration_since(EPOCH).as_secs()),
            (Value::Time(time), Type::Time) => Cell::Integer(time.duration_since(civil::Time::MIN).as_micros() as i64),
            (Value::Timestamp(instant), Type::Timestamp) => Cell::Integer(instant.as_microsecond()),
            (_, Type::Array(_) | Type::Map(_) | Type::Any) => {
                let mut bytes = Vec::new();
                self.pack(value, &mut bytes);
                Cell::Blob(bytes)
            }
            (Value::Timestamp(instant), Type::Varchar(_)) if instant.subsec_nanosecond() != 0 => {
                Cell::Text(value.to_string())
            }
            (_, Type::Varchar(_)) => Cell::Text(value.to_text(Formats::standard()).into_owned()),
            _ => return self.owned(&cast(value.clone(), kind)?, kind).map(Encoded::Owned),
        }))
    }

    pub fn owned(&self, value: &Value, kind: &Type) -> Result<Cell> {
        Ok(match self.encode(value, kind)? {
            Encoded::Owned(cell) => cell,
            Encoded::Text(text) => Cell::Text(text.into()),
        })
    }

    #[inline]
    pub fn decode(&self, cell: ValueRef, kind: &Type) -> Result<Value> {
        Ok(match (cell, kind) {
            (ValueRef::Null, _) => Value::Null,
            (ValueRef::Integer(number), Type::Boolean) => (number != 0).into(),
            (ValueRef::Integer(number), Type::Integer(32)) => Value::Int(number as i32),
            (ValueRef::Integer(number), Type::Integer(8 | 16)) => cast(number.into(), kind)?,
            (ValueRef::Integer(seconds), Type::Date) => EPOCH.checked_add(SignedDuration::from_secs(seconds))?.into(),
            (ValueRef::Integer(micros), Type::Time) => (civil::Time::MIN + SignedDuration::from_micros(micros)).into(),
            (ValueRef::Integer(micros), Type::Timestamp) => Timestamp::from_microsecond(micros)?.into(),
            (ValueRef::Integer(number), _) => number.into(),
            (ValueRef::Real(number), Type::Real) => Value::Float(number as f32),
            (ValueRef::Real(number), _) => number.into(),
            (ValueRef::Text(_), Type::Real) => Value::Float(f32::NAN),
            (ValueRef::Text(_), Type::Float | Type::Double) => f64::NAN.into(),
            (ValueRef::Text(text), Type::Decimal(..)) => {
                decimal::parse(str::from_utf8(text).map_err(Error::data)?).into()
            }
            (ValueRef::Text(text), _) => str::from_utf8(text).map_err(Error::data)?.into(),
            (ValueRef::Blob(mut bytes), _) => {
                self.unpack(&mut bytes).ok_or_else(|| Error::data("a nested value is damaged"))?
            }
        })
    }

    /// A tag, a count, and then the bytes of a scalar or the parts of a nested value.
    fn pack(&self, value: &Value, out: &mut Vec<u8>) {
        let mut begin = |tag: u8, count: usize, bytes: &[u8]| {
            out.push(tag);
            out.extend((count as u64).to_le_bytes().iter().chain(bytes));
        };
        match value {
            Value::Null => begin(b'0', 0, &[]),
            Value::Bytes(bytes) => begin(b'b', bytes.len(), bytes),
            Value::Array(items) => {
                begin(b'a', items.len(), &[]);
                items.iter().for_each(|item| self.pack(item, out));
            }
            Value::Map(map) => {
                begin(b'm', map.len(), &[]);
                map.iter()
                    .flat_map(|(key, item)| [key.clone().into(), item.clone()])
                    .for_each(|part| self.pack(&part, out));
            }
            Value::Record(record) => {
                let schema = record.schema();
                begin(b'r', self.schemas.lock().insert_full(Arc::as_ptr(schema).addr(), schema.clone()).0, &[]);
                for (at, value) in record.values().iter().enumerate() {
                    out.push(record.is_present(at).into());
                    self.pack(value, out);
                }
                self.pack(&record.json().into(), out);
            }
            scalar => {
                let text = match scalar {
                    Value::Timestamp(instant) => instant.to_string(),
                    Value::Time(time) => time.to_string(),
                    other => other.to_string(),
                };
                begin(scalar.data_type().rank(), text.len(), text.as_bytes());
            }
        }
    }

    fn unpack(&self, bytes: &mut &[u8]) -> Option<Value> {
        let tag = *bytes.split_off_first()?;
        let count = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?) as usize;
        Some(match tag {
            b'0' => Value::Null,
            b'b' => bytes.split_off(..count)?.to_vec().into(),
            b'a' => Value::Array((0..count).map(|_| self.unpack(bytes)).collect::<Option<_>>()?),
            b'm' => {
                let entry = |_| Some((Text::from(self.unpack(bytes)?.as_str()?), self.unpack(bytes)?));
                Value::Map(Box::new((0..count).map(entry).collect::<Option<_>>()?))
            }
            b'r' => {
                let mut record = Record::default();
                record.reset(self.schemas.lock().get_index(count)?.1);
                for at in 0..record.values().len() {
                    if let (1.., value) = (*bytes.split_off_first()?, self.unpack(bytes)?) {
                        record.set_at(at, value);
                    }
                }
                record.remember_json(self.unpack(bytes)?.as_str().unwrap_or_default());
                record.into()
            }
            rank => scalar(rank, str::from_utf8(bytes.split_off(..count)?).ok()?)?,
        })
    }
}

/// SQLite would make a null of what is not a number. As text it sorts above every number, as it does in Java.
fn real(number: f64) -> Cell {
    if number.is_nan() { Cell::Text("NaN".into()) } else { Cell::Real(number) }
}

fn scalar(rank: u8, text: &str) -> Option<Value> {
    use DataType::*;
    const DECIMAL: DataType = Decimal { precision: 0, scale: 0 };
    static TYPES: [DataType; 15] =
        [String, Int, Long, Double, Boolean, Byte, Short, BigInt, Float, DECIMAL, Timestamp, Date, Time, Uuid, Char];
    match TYPES.iter().find(|data_type| data_type.rank() == rank)? {
        Timestamp => text.parse().ok().map(Value::Timestamp),
        Date => text.parse().ok().map(Value::Date),
        Time => text.parse().ok().map(Value::Time),
        other => Value::parse(text, other, Formats::none()).ok(),
    }
}

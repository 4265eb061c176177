//! Random values of any type.

use std::ops::Range;

use bigdecimal::BigDecimal;
use fastrand::Rng;
use jiff::SignedDuration;

use super::category;
use crate::prelude::*;
use crate::record::{DataType, Element, Formats, Map, Record, Schema, Value};

/// From this depth on, whatever can be null or empty is, so that a recursive schema gives records of a sane size.
const SHALLOW: usize = 6;
/// A schema that is still not done at this depth requires itself.
const MAX_DEPTH: usize = 64;

pub struct Generator {
    pub random: Rng,
    null_percentage: u32,
    now: Timestamp,
}

impl Generator {
    pub fn new(null_percentage: u32, now: Timestamp) -> Self {
        Self { random: Rng::new(), null_percentage, now }
    }

    /// Whether the next value that may be null is.
    pub fn skips(&mut self) -> bool {
        self.random.u32(..100) < self.null_percentage
    }

    /// A date or a time within so many days from now.
    pub fn moment(&mut self, days: Range<i64>, data_type: &DataType) -> Value {
        const DAY: i64 = 86_400_000;
        let distance = SignedDuration::from_millis(self.random.i64(days.start * DAY..days.end * DAY));
        let millis = self.now.checked_add(distance).unwrap_or(self.now).as_millisecond();
        Value::Long(millis).convert(data_type, Formats::none()).unwrap_or_default()
    }

    pub fn record(&mut self, schema: &Arc<Schema>, depth: usize) -> Result<Record> {
        if depth > MAX_DEPTH {
            return Err(Error::data(format_args!("the schema's required fields nest more than {MAX_DEPTH} deep")));
        }
        let values = schema.fields().iter().map(|field| self.optional(&field.data_type, field.nullable, depth + 1));
        Ok(Record::new(schema.clone(), values.collect::<Result<_>>()?))
    }

    fn optional(&mut self, data_type: &DataType, nullable: bool, depth: usize) -> Result<Value> {
        if nullable && (depth > SHALLOW || self.skips()) { Ok(Value::Null) } else { self.value(data_type, depth) }
    }

    fn elements(&mut self, element: &Element, count: usize, depth: usize) -> Result<Vec<Value>> {
        let count = if depth > SHALLOW { 0 } else { count };
        (0..count).map(|_| self.optional(&element.data_type, element.nullable, depth + 1)).collect()
    }

    fn value(&mut self, data_type: &DataType, depth: usize) -> Result<Value> {
        let random = &mut self.random;
        Ok(match data_type {
            DataType::Boolean => random.bool().into(),
            DataType::Byte => Value::Byte(random.i8(..)),
            DataType::Short => Value::Short(random.i16(..)),
            DataType::Int => random.i32(..).into(),
            DataType::Long | DataType::BigInt => random.i64(..).into(),
            DataType::Float => (random.i64(..) as f32).into(),
            DataType::Double => (random.i64(..) as f64).into(),
            &DataType::Decimal { precision, scale } => {
                BigDecimal::new((random.i64(..) % 10_i64.pow(precision.min(18))).into(), scale.into()).into()
            }
            DataType::Timestamp | DataType::Date | DataType::Time => self.moment(-365..0, data_type),
            DataType::Uuid => Value::Uuid(uuid::Builder::from_random_bytes(random.u128(..).to_be_bytes()).into_uuid()),
            DataType::Char => Value::Char(random.alphanumeric()),
            DataType::Enum(symbols) => random.choice(symbols.iter()).cloned().into(),
            DataType::String => {
                category::expand("{Name.fullName}|{Lorem.word}|{Lorem.sentence}|{Company.name}", random).into()
            }
            DataType::Record(schema) => self.record(schema, depth)?.into(),
            DataType::Choice(options) => match random.choice(options.iter()) {
                Some(option) => self.value(option, depth)?,
                None => Value::Null,
            },
            DataType::Array(element) => {
                let count = random.usize(..10);
                self.elements(element, count, depth)?.into()
            }
            DataType::Map(element) => {
                let keys = ["key1", "key2", "key3", "key4"].map(Text::new_static);
                let values = self.elements(element, keys.len(), depth)?;
                keys.into_iter().zip(values).collect::<Map>().into()
            }
        })
    }
}

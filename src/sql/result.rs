//! The schema of a query's result, by NiFi's rules for a JDBC result set.

use std::sync::Arc;

use super::functions::cast;
use super::plan::Column;
use super::types::Type;
use super::{Error, Result};
use crate::record::{DataType, Field, Formats, Record, Schema, Value};

/// What decides the types of a result's fields, besides the query.
pub struct Typing<'a> {
    /// A column that has the name of one of these fields gets that field's type, unless it is a decimal.
    pub known: &'a Schema,
    /// For a decimal whose own are not known.
    pub precision: u32,
    pub scale: u32,
}

impl Typing<'_> {
    /// `first` is the first row, or empty. It gives the type of a record or an array that has no other.
    pub(super) fn schema(&self, columns: &[Column], first: &[Value]) -> Result<Arc<Schema>> {
        let fields = columns.iter().enumerate().map(|(at, column)| {
            let known = self.known.field(column.origin.as_ref().unwrap_or(&column.name));
            let data_type = match (&column.term.kind, known.map(|field| &field.data_type), first.get(at)) {
                (Type::Decimal(0, _), Some(DataType::BigInt), _) => DataType::BigInt,
                (Type::Decimal(0, _), ..) => {
                    DataType::Decimal { precision: self.precision.max(self.scale), scale: self.scale }
                }
                (kind @ Type::Decimal(..), ..) => kind.data_type(),
                (_, Some(known), _) => known.clone(),
                (Type::Array(element), ..) if column.origin.is_none() && !element.is_nested() => {
                    DataType::array(DataType::String)
                }
                (Type::Any, _, Some(Value::Null) | None) => DataType::String,
                (kind, _, Some(value)) if kind.is_nested() && !value.is_null() => value.data_type(),
                (kind, ..) => kind.data_type(),
            };
            Field { nullable: column.term.nullable, ..Field::new(column.name.clone(), data_type) }
        });
        Schema::new(fields).map_err(|error| Error::invalid(format_args!("in its result, {error}; rename one with AS")))
    }
}

pub(super) fn fill(record: &mut Record, schema: &Arc<Schema>, values: &mut Vec<Value>) {
    for ((slot, value), field) in record.refill(schema).iter_mut().zip(values.drain(..)).zip(schema.fields()) {
        *slot = match (value, &field.data_type) {
            (Value::Float(number), DataType::Double) => Value::Double(number.into()),
            (Value::Double(number), DataType::Float) => Value::Float(number as f32),
            (Value::String(text), DataType::Choice(options)) => date_in(&text, options).unwrap_or(Value::String(text)),
            (value, _) => value,
        };
    }
}

/// A field that mixes dates and text is a column of text. Its dates become dates again, for the writer to format.
fn date_in(text: &str, options: &[DataType]) -> Option<Value> {
    let mut dates = options.iter().filter(|option| option.is_temporal());
    let kind = dates.find(|option| match (option, text.split_once('.')) {
        (DataType::Timestamp, Some((seconds, _))) => Formats::standard().matches(seconds, option),
        _ => Formats::standard().matches(text, option),
    })?;
    cast(text.into(), &Type::of_field(kind)).ok()
}

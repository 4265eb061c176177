//! Whether a record follows a schema, by the rules of NiFi's ValidateRecord.

use std::fmt;

use indexmap::IndexSet;

use super::{DataType, Element, Formats, Record, Schema, Value};

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// A record may have fields that the schema lacks.
    pub extra_fields: bool,
    /// A value must have its field's type, not merely be convertible to it.
    pub strict: bool,
}

/// The paths of the fields that were found wanting, over any number of records.
#[derive(Debug, Default)]
pub struct Findings {
    pub missing: IndexSet<String>,
    pub extra: IndexSet<String>,
    pub mistyped: IndexSet<String>,
}

/// A field's path, which is written out only when there is something to report.
#[derive(Clone, Copy)]
enum Trail<'a> {
    Root,
    Field(&'a Trail<'a>, &'a str),
    /// NiFi writes an element's index before the name of its array.
    Index(&'a Trail<'a>, usize),
}

impl fmt::Display for Trail<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Field(before, name) => write!(formatter, "{before}/{name}"),
            Self::Index(before, index) => write!(formatter, "{before}[{index}]"),
        }
    }
}

/// Notes a fault, and returns false for the caller to pass on.
fn note(faults: &mut IndexSet<String>, before: &Trail, name: &str) -> bool {
    faults.insert(Trail::Field(before, name).to_string());
    false
}

impl Rules {
    /// Whether the record is valid. Every fault is added to the findings.
    pub fn check(self, record: &Record, schema: &Schema, findings: &mut Findings) -> bool {
        self.check_record(record, schema, &Trail::Root, findings)
    }

    fn check_record(self, record: &Record, schema: &Schema, trail: &Trail, findings: &mut Findings) -> bool {
        let mut valid = true;
        for (position, field) in schema.fields().iter().enumerate() {
            let (value, data_type) = (record.value_for(position, field), &field.data_type);
            valid &= if value.is_null() {
                field.nullable || note(&mut findings.missing, trail, &field.name)
            } else if self.accepts(value, data_type) {
                self.check_within(value, data_type, trail, &field.name, findings)
            } else {
                note(&mut findings.mistyped, trail, &field.name)
            };
        }
        if !self.extra_fields {
            for (name, _) in record.given().filter(|(name, _)| schema.position(name).is_none()) {
                valid = note(&mut findings.extra, trail, name);
            }
        }
        valid
    }

    fn accepts(self, value: &Value, data_type: &DataType) -> bool {
        match (value, data_type) {
            _ if self.strict => has_type(value, data_type),
            (Value::Array(items), DataType::Array(element)) => {
                items.iter().all(|item| item.is_null() && element.nullable || self.accepts(item, &element.data_type))
            }
            _ => value.fits(data_type),
        }
    }

    /// Checks the records that a value is or has as elements.
    fn check_within(
        self,
        value: &Value,
        declared: &DataType,
        trail: &Trail,
        name: &str,
        findings: &mut Findings,
    ) -> bool {
        match (value, value.choose(declared)) {
            (Value::Record(record), Some(DataType::Record(schema))) => {
                self.check_record(record, schema, &Trail::Field(trail, name), findings)
            }
            (Value::Array(items), Some(DataType::Array(element))) => {
                let items = items.iter().enumerate().filter(|(_, item)| !(item.is_null() && element.nullable));
                items.fold(true, |valid, (index, item)| {
                    valid & self.check_within(item, &element.data_type, &Trail::Index(trail, index), name, findings)
                })
            }
            (_, None | Some(DataType::Record(_))) => note(&mut findings.mistyped, trail, name),
            _ => true,
        }
    }
}

/// A number has a wider type too, if that keeps it exactly.
fn has_type(value: &Value, data_type: &DataType) -> bool {
    let holds =
        |element: &Element, item: &Value| item.is_null() && element.nullable || has_type(item, &element.data_type);
    let is_whole_within = |bits: u32| value.as_long().is_some_and(|whole| whole.unsigned_abs() <= 1 << bits);
    match (value, data_type) {
        (_, DataType::Choice(options)) => options.iter().any(|option| has_type(value, option)),
        (Value::Array(items), DataType::Array(element)) => items.iter().all(|item| holds(element, item)),
        (Value::Map(map), DataType::Map(element)) => map.values().all(|item| holds(element, item)),
        (Value::Record(record), DataType::Map(element)) => record.given().all(|(_, item)| holds(element, item)),
        (Value::String(text), DataType::Enum(_) | DataType::Uuid) => {
            Value::parse(text, data_type, Formats::none()).is_ok()
        }
        (Value::Float(_) | Value::Double(_) | Value::Decimal(_), DataType::Float) => {
            value.as_double().is_some_and(|number| number.abs() <= f32::MAX.into() || value.is_a(data_type))
        }
        (Value::Float(_) | Value::Double(_) | Value::Decimal(_), _) => data_type.is_fractional(),
        (_, DataType::Float) => is_whole_within(f32::MANTISSA_DIGITS),
        (_, DataType::Double) => is_whole_within(f64::MANTISSA_DIGITS),
        (_, DataType::Decimal { .. }) => value.is_number(),
        _ if value.is_number() => data_type.is_integer() && value.data_type().rank() <= data_type.rank(),
        _ => value.is_a(data_type),
    }
}

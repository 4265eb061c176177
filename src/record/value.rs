//! A field's value, its type, and its forms as text and as JSON.

use std::borrow::Cow;
use std::fmt::{self, Write};

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use jiff::{Timestamp, civil};
use serde_json::Value as Json;

use super::{DataType, Field, Formats, Identity, Record, Schema, decimal};
use crate::flowfile::{Text, overwrite};
use crate::java::number::{Double, Float};

pub type Map = indexmap::IndexMap<Text, Value>;

/// An enum's symbol is a `String`. A value need not be of its field's type: writers convert it.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    BigInt(Box<BigInt>),
    Float(f32),
    Double(f64),
    Decimal(Box<BigDecimal>),
    Timestamp(Timestamp),
    Date(civil::Date),
    Time(civil::Time),
    Uuid(uuid::Uuid),
    Char(char),
    String(Text),
    /// The compact form of an array of `Byte`.
    Bytes(Box<[u8]>),
    Array(Vec<Value>),
    Map(Box<Map>),
    Record(Box<Record>),
}

impl Value {
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub fn non_null(&self) -> Option<&Self> {
        (!self.is_null()).then_some(self)
    }

    /// For a reader's inner loop: it builds the text where it stays.
    #[inline(always)]
    pub fn set_text(&mut self, text: &str) {
        match self {
            Self::String(old) => overwrite(old, text),
            _ => *self = text.into(),
        }
    }

    pub fn is_number(&self) -> bool {
        use Value::*;
        matches!(self, Byte(_) | Short(_) | Int(_) | Long(_) | BigInt(_) | Float(_) | Double(_) | Decimal(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<&Record> {
        match self {
            Self::Record(record) => Some(record),
            _ => None,
        }
    }

    /// A number's whole part, as Java's `longValue`. `None` for what is no number or is beyond a long.
    pub fn as_long(&self) -> Option<i64> {
        use bigdecimal::ToPrimitive;
        match self {
            Self::Byte(number) => Some((*number).into()),
            Self::Short(number) => Some((*number).into()),
            Self::Int(number) => Some((*number).into()),
            Self::Long(number) => Some(*number),
            Self::BigInt(number) => number.to_i64(),
            Self::Float(number) => number.to_i64(),
            Self::Double(number) => number.to_i64(),
            Self::Decimal(number) => number.to_i64(),
            _ => None,
        }
    }

    /// Any number, as Java's `doubleValue`.
    pub fn as_double(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some((*number).into()),
            Self::Double(number) => Some(*number),
            Self::BigInt(_) | Self::Decimal(_) => self.to_string().parse().ok(),
            _ => self.as_long().map(|number| number as f64),
        }
    }

    /// Any finite number, with the digits that it prints.
    pub fn as_decimal(&self) -> Option<BigDecimal> {
        match self {
            Self::Decimal(number) => Some((**number).clone()),
            Self::BigInt(_) | Self::Float(_) | Self::Double(_) => decimal::parse(&self.to_string()),
            _ => self.as_long().map(BigDecimal::from),
        }
    }

    /// The bytes of `Bytes`, or of an array that holds only `Byte`s.
    pub fn as_bytes(&self) -> Option<Cow<'_, [u8]>> {
        let byte = |item: &Self| if let Self::Byte(byte) = item { Some(*byte as u8) } else { None };
        match self {
            Self::Bytes(bytes) => Some(Cow::Borrowed(bytes)),
            Self::Array(items) => items.iter().map(byte).collect::<Option<_>>().map(Cow::Owned),
            _ => None,
        }
    }

    /// The elements of an array, binary or not.
    pub fn as_array(&self) -> Option<Cow<'_, [Self]>> {
        match self {
            Self::Array(items) => Some(Cow::Borrowed(items)),
            Self::Bytes(bytes) => Some(bytes.iter().map(|byte| Self::Byte(*byte as i8)).collect()),
            _ => None,
        }
    }

    /// The type that NiFi infers for a value with no field. Null counts as a string, and a map as a record.
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Null | Self::String(_) => DataType::String,
            Self::Boolean(_) => DataType::Boolean,
            Self::Byte(_) => DataType::Byte,
            Self::Short(_) => DataType::Short,
            Self::Int(_) => DataType::Int,
            Self::Long(_) => DataType::Long,
            Self::BigInt(_) => DataType::BigInt,
            Self::Float(_) => DataType::Float,
            Self::Double(_) => DataType::Double,
            Self::Decimal(number) => decimal::data_type(number),
            Self::Timestamp(_) => DataType::Timestamp,
            Self::Date(_) => DataType::Date,
            Self::Time(_) => DataType::Time,
            Self::Uuid(_) => DataType::Uuid,
            Self::Char(_) => DataType::Char,
            Self::Bytes(_) => DataType::bytes(),
            Self::Array(items) => DataType::array(
                items.iter().map(Self::data_type).reduce(|a, b| a.merge(&b)).unwrap_or(DataType::String),
            ),
            Self::Map(map) => {
                let fields = map.iter().map(|(name, value)| Field::new(name.clone(), value.data_type())).collect();
                DataType::Record(Schema::of_distinct(Identity::default(), fields))
            }
            Self::Record(record) => DataType::Record(record.schema().clone()),
        }
    }

    /// NiFi's `getAsString`: a date or time in its format, or as epoch milliseconds if it has none. Null is empty.
    pub fn to_text(&self, formats: &Formats) -> Cow<'_, str> {
        match self {
            Self::Null => Cow::Borrowed(""),
            Self::String(text) => Cow::Borrowed(text),
            other => Cow::Owned(formats.format(other).unwrap_or_else(|| other.to_string())),
        }
    }

    /// Appends what `Display` gives, with no allocation for a common number.
    #[inline]
    pub fn push_to(&self, out: &mut String) {
        match *self {
            Self::Int(number) => out.push_str(itoa::Buffer::new().format(number)),
            Self::Long(number) => out.push_str(itoa::Buffer::new().format(number)),
            Self::Float(number) if prints_plainly(number.into()) => {
                out.push_str(zmij::Buffer::new().format_finite(number));
            }
            Self::Double(number) if prints_plainly(number) => out.push_str(zmij::Buffer::new().format_finite(number)),
            _ => _ = write!(out, "{self}"),
        }
    }

    /// Objects become records with inferred schemas.
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Boolean(*flag),
            Json::Number(number) => decimal::narrowest(&number.to_string()).unwrap_or_default(),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::Array(items.iter().map(Self::from_json).collect()),
            Json::Object(members) => {
                Record::from_pairs(members.iter().map(|(name, member)| (name, Self::from_json(member)))).into()
            }
        }
    }

    /// Dates and times become epoch milliseconds, as Jackson writes them.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Boolean(flag) => Json::Bool(*flag),
            Self::Byte(_) | Self::Short(_) | Self::Int(_) | Self::Long(_) => self.as_long().into(),
            Self::BigInt(_) | Self::Float(_) | Self::Double(_) | Self::Decimal(_) => {
                let text = self.to_string();
                text.parse().map_or(Json::String(text), Json::Number)
            }
            Self::Timestamp(_) | Self::Date(_) | Self::Time(_) => self.epoch_millis().into(),
            Self::Uuid(_) | Self::Char(_) | Self::String(_) => self.to_string().into(),
            Self::Bytes(bytes) => bytes.iter().map(|byte| *byte as i8).collect(),
            Self::Array(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect(),
            Self::Record(record) => record.to_json(),
        }
    }
}

/// Whether Java prints the shortest digits with no exponent, as the quicker library does.
#[inline]
pub(super) fn prints_plainly(number: f64) -> bool {
    (1e-3..1e7).contains(&number.abs())
}

impl Record {
    /// An object with each of the schema's fields.
    pub fn to_json(&self) -> Json {
        self.iter().map(|(field, value)| (field.name.as_str(), value.to_json())).collect()
    }
}

/// Java's `toString`, with `Arrays.toString` for an array.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(flag) => flag.fmt(f),
            Self::Byte(number) => number.fmt(f),
            Self::Short(number) => number.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Long(number) => number.fmt(f),
            Self::BigInt(number) => number.fmt(f),
            Self::Float(number) => Float(*number).fmt(f),
            Self::Double(number) => Double(*number).fmt(f),
            Self::Decimal(number) => f.write_str(&decimal::to_string(number)),
            Self::Timestamp(instant) => {
                let fraction = if instant.subsec_nanosecond() == 0 { ".0" } else { "" };
                write!(f, "{}{fraction}", super::temporal::local(*instant).strftime("%F %T%.f"))
            }
            Self::Date(date) => date.fmt(f),
            Self::Time(time) => time.strftime("%T").fmt(f),
            Self::Uuid(uuid) => uuid.fmt(f),
            Self::Char(c) => c.fmt(f),
            Self::String(text) => f.write_str(text),
            Self::Bytes(bytes) => write_list(f, "[", bytes.iter().map(|byte| *byte as i8), "]"),
            Self::Array(items) => write_list(f, "[", items.iter(), "]"),
            Self::Map(map) => write_list(f, "{", map.iter().map(|(key, value)| format!("{key}={value}")), "}"),
            Self::Record(record) => record.fmt(f),
        }
    }
}

/// As in NiFi, a record that is still as it was read from JSON prints as JSON.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(json) = self.json() else {
            return write_list(f, "MapRecord[{", self.given().map(|(name, value)| format!("{name}={value}")), "}]");
        };
        let mut text = String::new();
        super::json::compact(json, &mut text);
        f.write_str(&text)
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl Iterator<Item: fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (at, item) in items.enumerate() {
        write!(f, "{}{item}", if at == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

value_from! {
    bool => Boolean, i32 => Int, i64 => Long, BigInt => BigInt, f32 => Float, f64 => Double, BigDecimal => Decimal,
    Timestamp => Timestamp, civil::Date => Date, civil::Time => Time, &str => String, String => String, Text => String,
    Vec<u8> => Bytes, Vec<Value> => Array, Map => Map, Record => Record,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Self {
        source.map_or(Self::Null, Into::into)
    }
}

//! The JSON tree.

use indexmap::IndexMap;
use smol_str::{SmolStr, ToSmolStr};

use crate::java::number::Double;

/// An object's members, in the order in which they were first written.
pub type Map = IndexMap<SmolStr, Value, foldhash::fast::RandomState>;

const MAX_PADDED_INDEX: usize = 1_000_000;

/// An index that came from data, such as a timestamp taken for one, could otherwise fill the memory with nulls.
#[derive(Debug, thiserror::Error)]
#[error("the index {0} would pad an array to more than {MAX_PADDED_INDEX} items")]
pub struct IndexTooFar(usize);

/// A JSON value with Java's kinds of number, which decide how it is printed. `Display` gives compact JSON.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    /// A number kept as its digits, such as Java's `BigInteger` or `BigDecimal`.
    Big(SmolStr),
    String(SmolStr),
    Array(Vec<Value>),
    Object(Map),
}

impl Value {
    pub(super) const BYTES_PER_WEIGHT: usize = 64;

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Double(_) | Self::Big(_))
    }

    /// Whether this is neither an array nor an object.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Array(_) | Self::Object(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&Map> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// The nearest double to any kind of number.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Double(number) => Some(*number),
            Self::Big(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The member of an object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_object()?.get(key)
    }

    /// Whether arrays and objects nest more than `levels` deep. It looks no deeper than that.
    pub fn is_deeper_than(&self, levels: usize) -> bool {
        match self {
            Self::Array(items) => levels == 0 || items.iter().any(|item| item.is_deeper_than(levels - 1)),
            Self::Object(members) => levels == 0 || members.values().any(|member| member.is_deeper_than(levels - 1)),
            _ => false,
        }
    }

    /// A measure of its memory: one for each value in it, and one for each [`Self::BYTES_PER_WEIGHT`] of text.
    pub(super) fn weight(&self) -> usize {
        let of_text = |text: &str| text.len() / Self::BYTES_PER_WEIGHT;
        1 + match self {
            Self::String(text) | Self::Big(text) => of_text(text),
            Self::Array(items) => items.iter().map(Self::weight).sum(),
            Self::Object(members) => members.iter().map(|(name, member)| of_text(name) + member.weight()).sum(),
            _ => 0,
        }
    }

    /// The item at `index`, with the array filled with nulls as far as needed.
    pub fn pad(items: &mut Vec<Self>, index: usize) -> Result<&mut Self, IndexTooFar> {
        if index > items.len().max(MAX_PADDED_INDEX) {
            return Err(IndexTooFar(index));
        }
        items.resize(items.len().max(index + 1), Self::Null);
        Ok(&mut items[index])
    }

    /// The value as NiFi puts it in an attribute: a scalar bare, an array or an object as JSON.
    pub fn to_text(&self) -> SmolStr {
        match self {
            Self::String(text) | Self::Big(text) => text.clone(),
            Self::Int(number) => itoa::Buffer::new().format(*number).into(),
            Self::Double(number) => Double(*number).to_smolstr(),
            _ => self.to_smolstr(),
        }
    }

    /// Java's `toString`, which writes collections as `[a, b]` and `{k=v}`.
    pub fn to_java_string(&self) -> SmolStr {
        match self {
            Self::Array(items) => {
                format!("[{}]", items.iter().map(Self::to_java_string).collect::<Vec<_>>().join(", ")).into()
            }
            Self::Object(members) => {
                let members = members.iter().map(|(key, value)| format!("{key}={}", value.to_java_string()));
                format!("{{{}}}", members.collect::<Vec<_>>().join(", ")).into()
            }
            scalar => scalar.to_text(),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Double(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::String(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::String(value.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl From<&Value> for serde_json::Value {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => (*value).into(),
            Value::Int(number) => (*number).into(),
            Value::Double(number) => (*number).into(),
            Value::Big(digits) => digits.parse().map_or(Self::Null, Self::Number),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().map(Self::from).collect(),
            Value::Object(members) => members.iter().map(|(key, value)| (key.as_str(), Self::from(value))).collect(),
        }
    }
}

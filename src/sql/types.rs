//! Calcite's types, and how they stand to those of records.

use super::{Error, Result};
use crate::record::{DataType, Schema, Value};

/// The most digits that Calcite declares a decimal to have.
pub const MAX_PRECISION: u32 = 19;
/// The most characters that a `CHAR` is padded to.
const MAX_WIDTH: u32 = 65_536;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Null,
    Boolean,
    /// An integer of so many bits.
    Integer(u32),
    /// Precision and scale. Calcite does not know those of a record's field, and both are then zero.
    Decimal(u32, u32),
    Real,
    /// A double, until it becomes a float in a result.
    Float,
    Double,
    /// Text that is padded to its width.
    Char(usize),
    Varchar(Option<usize>),
    Date,
    Time,
    Timestamp,
    /// An interval in months.
    Months,
    /// An interval in milliseconds.
    Millis,
    Array(Box<Type>),
    Map(Box<Type>),
    /// A record, or a value whose type is known only when the query runs.
    Any,
}

impl Type {
    pub const INT: Self = Self::Integer(32);
    pub const LONG: Self = Self::Integer(64);
    pub const TEXT: Self = Self::Varchar(None);
    /// What text becomes where any number is wanted.
    pub const NUMERIC: Self = Self::Decimal(MAX_PRECISION, 9);

    pub fn named(name: &str, sizes: &[u32]) -> Result<Self> {
        Ok(match (name, sizes) {
            ("BOOLEAN", []) => Self::Boolean,
            ("TINYINT", []) => Self::Integer(8),
            ("SMALLINT", []) => Self::Integer(16),
            ("INT" | "INTEGER", []) => Self::INT,
            ("BIGINT", []) => Self::LONG,
            ("REAL", []) => Self::Real,
            ("FLOAT", []) => Self::Float,
            ("DOUBLE", []) => Self::Double,
            ("DECIMAL" | "DEC" | "NUMERIC", [] | [1..=u32::MAX] | [1..=u32::MAX, ..=MAX_PRECISION]) => {
                Self::decimal(*sizes.first().unwrap_or(&MAX_PRECISION), *sizes.get(1).unwrap_or(&0))
            }
            ("CHAR" | "CHARACTER", [] | [..=MAX_WIDTH]) => Self::Char(*sizes.first().unwrap_or(&1) as usize),
            ("VARCHAR", [] | [_]) => Self::Varchar(sizes.first().map(|size| *size as usize)),
            ("DATE", []) => Self::Date,
            ("TIME", [] | [_]) => Self::Time,
            ("TIMESTAMP", [] | [_]) => Self::Timestamp,
            ("STRING" | "TEXT" | "LONG" | "NUMBER", _) => {
                return Err(Error::invalid(format_args!("there is no type {name}; write VARCHAR, BIGINT or DECIMAL")));
            }
            _ => return Err(Error::unsupported(format!("CAST to {name}{sizes:?}").replace("[]", ""))),
        })
    }

    pub fn decimal(precision: u32, scale: u32) -> Self {
        Self::Decimal(precision.min(MAX_PRECISION), scale.min(MAX_PRECISION))
    }

    /// The type of a field's column. A choice takes the widest of its types.
    pub fn of_field(data_type: &DataType) -> Self {
        match data_type {
            DataType::Boolean => Self::Boolean,
            DataType::Byte => Self::Integer(8),
            DataType::Short => Self::Integer(16),
            DataType::Int => Self::INT,
            DataType::Long => Self::LONG,
            DataType::Float => Self::Real,
            DataType::Double => Self::Double,
            DataType::BigInt | DataType::Decimal { .. } => Self::Decimal(0, 0),
            DataType::Timestamp => Self::Timestamp,
            DataType::Date => Self::Date,
            DataType::Time => Self::Time,
            DataType::Uuid | DataType::Char | DataType::Enum(_) | DataType::String => Self::TEXT,
            DataType::Record(_) => Self::Any,
            DataType::Array(element) => Self::Array(Self::of_field(&element.data_type).into()),
            DataType::Map(element) => Self::Map(Self::of_field(&element.data_type).into()),
            DataType::Choice(options) => {
                let kinds = || options.iter().map(Self::of_field);
                match kinds().reduce(|a, b| a.unify(&b).unwrap_or(Self::Any)) {
                    Some(kind) if !kinds().any(|kind| kind.is_nested()) => kind,
                    _ => Self::Any,
                }
            }
        }
    }

    pub fn of_value(value: &Value) -> Self {
        match value.data_type() {
            DataType::Decimal { precision, scale } => Self::decimal(precision, scale),
            other => Self::of_field(&other),
        }
    }

    /// The type of a result's field, where no field of its name says otherwise.
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Boolean => DataType::Boolean,
            Self::Integer(8) => DataType::Byte,
            Self::Integer(16) => DataType::Short,
            Self::Integer(32) => DataType::Int,
            Self::Integer(_) | Self::Months | Self::Millis => DataType::Long,
            &Self::Decimal(precision, scale) => DataType::Decimal { precision, scale },
            Self::Float => DataType::Float,
            Self::Real | Self::Double => DataType::Double,
            Self::Null | Self::Char(_) | Self::Varchar(_) => DataType::String,
            Self::Date => DataType::Date,
            Self::Time => DataType::Time,
            Self::Timestamp => DataType::Timestamp,
            Self::Array(element) => DataType::array(element.data_type()),
            Self::Map(element) => DataType::map(element.data_type()),
            Self::Any => DataType::Record(Schema::empty()),
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Char(_) | Self::Varchar(_))
    }

    pub fn is_approximate(&self) -> bool {
        matches!(self, Self::Real | Self::Float | Self::Double)
    }

    pub fn is_number(&self) -> bool {
        self.is_approximate() || matches!(self, Self::Integer(_) | Self::Decimal(..))
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::Timestamp)
    }

    pub fn is_interval(&self) -> bool {
        matches!(self, Self::Months | Self::Millis)
    }

    pub fn is_nested(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Map(_) | Self::Any)
    }

    /// The digits of an exact number before and after its point, if they are known.
    pub fn digits(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Integer(bits) => Some(((1u64 << (bits - 1)).ilog10() + 1, 0)),
            Self::Decimal(precision @ 1.., scale) => Some((precision.saturating_sub(scale), scale)),
            _ => None,
        }
    }

    /// The narrowest type for the values of both, as the branches of a `CASE` or a `UNION` get.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        use Type::*;
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Null, kind) | (kind, Null) => kind.clone(),
            (Any, _) | (_, Any) => Any,
            (Integer(a), Integer(b)) => Integer(*a.max(b)),
            (kind @ (Real | Float), Integer(_)) | (Integer(_), kind @ (Real | Float)) => kind.clone(),
            (Real | Float | Double, kind) | (kind, Real | Float | Double) if kind.is_number() => Double,
            _ if self.is_number() && other.is_number() => match self.digits().zip(other.digits()) {
                Some(((a, s), (b, t))) if a.max(b) + s.max(t) <= MAX_PRECISION => {
                    Decimal(a.max(b) + s.max(t), s.max(t))
                }
                _ => Decimal(0, 0),
            },
            (Char(a), Char(b)) => Char(*a.max(b)),
            (Date, Timestamp) | (Timestamp, Date) => Timestamp,
            _ if (self.is_text() || other.is_text()) && !self.is_nested() && !other.is_nested() => Self::TEXT,
            _ => return None,
        })
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Null => "NULL",
            Self::Integer(8) => "TINYINT",
            Self::Integer(16) => "SMALLINT",
            Self::Integer(64) => "BIGINT",
            Self::Real => "REAL",
            Self::Char(_) | Self::Varchar(_) => "VARCHAR",
            Self::Months | Self::Millis => "INTERVAL",
            Self::Any => "OBJECT",
            other => other.data_type().name(),
        })
    }
}

//! JDBC's types, and their values as text.

use std::fmt::Write;

use jiff::{Timestamp, civil};

use crate::flowfile::Text;
use crate::java::datetime::Zone;
use crate::record::{DataType, Value, decimal};

/// Each has its number in `java.sql.Types`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SqlType {
    Bit = -7,
    Boolean = 16,
    TinyInt = -6,
    SmallInt = 5,
    Integer = 4,
    BigInt = -5,
    Real = 7,
    Double = 8,
    Numeric = 2,
    Decimal = 3,
    Char = 1,
    Varchar = 12,
    LongVarchar = -1,
    Date = 91,
    Time = 92,
    Timestamp = 93,
    Binary = -2,
    Array = 2003,
    /// As a parameter's type, it leaves the choice to the database.
    #[default]
    Other = 1111,
}

impl SqlType {
    pub fn from_code(code: i32) -> Self {
        use SqlType::*;
        let own = [Bit, Boolean, TinyInt, SmallInt, Integer, BigInt, Real, Double, Numeric, Decimal, Char, Varchar];
        match code {
            6 => Double,
            -4 | -3 | 2004 => Binary,
            -16 | -15 | -9 | 2005 | 2011 => Varchar,
            _ => (own.into_iter().chain([LongVarchar, Date, Time, Timestamp, Binary, Array]))
                .find(|kind| *kind as i32 == code)
                .unwrap_or_default(),
        }
    }

    /// By a name such as `varchar(20)` or `TIMESTAMP WITH TIME ZONE`.
    pub fn named(name: &str) -> Self {
        let word = name.split(['(', ' ']).next().unwrap_or_default().to_ascii_uppercase();
        match word.as_str() {
            "BIT" => Self::Bit,
            "BOOL" | "BOOLEAN" => Self::Boolean,
            "TINYINT" => Self::TinyInt,
            "SMALLINT" => Self::SmallInt,
            "INT" | "INTEGER" | "MEDIUMINT" => Self::Integer,
            "BIGINT" => Self::BigInt,
            "REAL" | "BINARY_FLOAT" => Self::Real,
            "FLOAT" | "DOUBLE" | "BINARY_DOUBLE" => Self::Double,
            "NUMERIC" | "NUMBER" | "HUGEINT" => Self::Numeric,
            "DECIMAL" | "MONEY" => Self::Decimal,
            "CHAR" | "NCHAR" | "ENUM" | "SET" => Self::Char,
            "VARCHAR" | "NVARCHAR" | "VARCHAR2" | "NVARCHAR2" | "STRING" | "TINYTEXT" => Self::Varchar,
            "TEXT" | "NTEXT" | "MEDIUMTEXT" | "LONGTEXT" | "CLOB" | "NCLOB" => Self::LongVarchar,
            "DATE" => Self::Date,
            "TIME" => Self::Time,
            "TIMESTAMP" | "DATETIME" | "DATETIME2" | "SMALLDATETIME" | "DATETIMEOFFSET" => Self::Timestamp,
            "BINARY" | "VARBINARY" | "RAW" | "IMAGE" | "BLOB" | "TINYBLOB" | "MEDIUMBLOB" | "LONGBLOB" => Self::Binary,
            _ => Self::Other,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Integer | Self::BigInt)
    }

    pub fn is_fractional(self) -> bool {
        matches!(self, Self::Real | Self::Double | Self::Numeric | Self::Decimal)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Char | Self::Varchar | Self::LongVarchar)
    }

    /// Reads a value as databases print it. What a record cannot hold, such as the date `infinity`, stays text.
    #[inline]
    pub fn read(self, text: &str) -> Value {
        let value = match self {
            Self::Bit | Self::Boolean => Some(Value::Boolean(matches!(text, "t" | "true" | "1"))),
            Self::TinyInt | Self::SmallInt | Self::Integer => text.parse().ok().map(Value::Int),
            Self::BigInt => text.parse().ok().map(Value::Long),
            Self::Real => text.parse().ok().map(Value::Float),
            Self::Double => text.parse().ok().map(Value::Double),
            Self::Numeric | Self::Decimal => decimal::parse(text).map(Value::from),
            Self::Date => text.parse().ok().map(Value::Date),
            Self::Time => text.parse().ok().map(Value::Time),
            Self::Timestamp => instant(text).map(Value::Timestamp),
            Self::Binary => hex::decode(text.strip_prefix("\\x").unwrap_or(text)).ok().map(Value::from),
            _ => None,
        };
        value.unwrap_or_else(|| text.into())
    }
}

/// As in JDBC, a time with no offset is in the machine's zone.
fn instant(text: &str) -> Option<Timestamp> {
    if text.get(10..)?.contains(['+', '-', 'Z']) {
        return text.parse().ok();
    }
    Zone::system().rules().to_timestamp(text.parse::<civil::DateTime>().ok()?).ok()
}

/// A column of a result.
#[derive(Debug, Clone, Default)]
pub struct Column {
    pub name: Text,
    pub kind: SqlType,
    /// What an array holds.
    pub element: SqlType,
    /// A decimal's digits, or 0 where the database does not say.
    pub precision: u32,
    pub scale: u32,
    /// The table that it comes from.
    pub table: Option<Text>,
}

impl Column {
    /// The type of its field. Without `logical` types, decimals, dates and times are strings.
    pub fn data_type(&self, logical: bool, (precision, scale): (u32, u32)) -> DataType {
        match self.kind {
            SqlType::Bit | SqlType::Boolean => DataType::Boolean,
            SqlType::TinyInt | SqlType::SmallInt | SqlType::Integer => DataType::Int,
            SqlType::BigInt => DataType::Long,
            SqlType::Real => DataType::Float,
            SqlType::Double => DataType::Double,
            SqlType::Binary => DataType::bytes(),
            SqlType::Array => {
                let data_type = Self { kind: self.element, ..self.clone() }.data_type(logical, (precision, scale));
                DataType::Array(crate::record::Element { data_type, nullable: true }.into())
            }
            SqlType::Numeric | SqlType::Decimal if logical => {
                let scale = if self.precision > 0 || self.scale > 0 { self.scale } else { scale };
                let precision = if self.precision > 0 { self.precision } else { precision };
                DataType::Decimal { precision: precision.max(scale), scale }
            }
            SqlType::Date if logical => DataType::Date,
            SqlType::Time if logical => DataType::Time,
            SqlType::Timestamp if logical => DataType::Timestamp,
            _ => DataType::String,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Parameter {
    pub value: Value,
    pub kind: SqlType,
}

/// A parameter whose type the database takes from its place in the statement.
impl<T: Into<Value>> From<T> for Parameter {
    fn from(value: T) -> Self {
        Self { value: value.into(), kind: SqlType::Other }
    }
}

/// Appends a value as databases read it. Records and maps are JSON, and bytes and arrays are as in PostgreSQL.
#[inline]
pub fn push_text(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => out.push_str(text),
        Value::Boolean(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Value::Decimal(number) => out.push_str(&decimal::to_plain_string(number)),
        Value::Timestamp(instant) => {
            let offset = Zone::system().rules().to_offset(*instant);
            _ = write!(out, "{}{offset}", offset.to_datetime(*instant));
        }
        Value::Time(time) => _ = write!(out, "{time}"),
        Value::Bytes(bytes) => _ = write!(out, "\\x{}", hex::encode(bytes)),
        Value::Array(items) => push_array(items, out),
        Value::Record(_) | Value::Map(_) => _ = write!(out, "{}", value.to_json()),
        other => other.push_to(out),
    }
}

pub fn push_array(items: &[Value], out: &mut String) {
    out.push('{');
    for (at, item) in items.iter().enumerate() {
        out.push_str(if at == 0 { "" } else { "," });
        let mut text = String::new();
        push_text(item, &mut text);
        let is_bare = |c: char| !c.is_whitespace() && !"{},\"\\".contains(c);
        match item {
            Value::Null => out.push_str("NULL"),
            Value::Array(_) => out.push_str(&text),
            _ if !text.is_empty() && text.chars().all(is_bare) && !text.eq_ignore_ascii_case("null") => {
                out.push_str(&text);
            }
            _ => _ = write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        }
    }
    out.push('}');
}

//! NiFi's data types, and how two of them merge.

use std::fmt;
use std::sync::Arc;

use super::Schema;
use crate::flowfile::Text;

/// The type of a field. A clone is cheap.
#[derive(Debug, Clone, PartialEq)]
pub enum DataType {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u32,
        scale: u32,
    },
    Timestamp,
    Date,
    Time,
    Uuid,
    Char,
    Enum(Arc<[Text]>),
    String,
    Record(Arc<Schema>),
    /// One of several types, none of them a choice itself.
    Choice(Arc<[DataType]>),
    /// An array of `Byte` is NiFi's binary type.
    Array(Arc<Element>),
    Map(Arc<Element>),
}

/// What an array or a map holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Element {
    pub data_type: DataType,
    pub nullable: bool,
}

impl DataType {
    pub fn array(data_type: Self) -> Self {
        Self::Array(Arc::new(Element { data_type, nullable: false }))
    }

    pub fn map(data_type: Self) -> Self {
        Self::Map(Arc::new(Element { data_type, nullable: false }))
    }

    pub fn bytes() -> Self {
        Self::array(Self::Byte)
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self, Self::Array(element) if element.data_type == Self::Byte)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Byte | Self::Short | Self::Int | Self::Long | Self::BigInt)
    }

    pub fn is_fractional(&self) -> bool {
        matches!(self, Self::Float | Self::Double | Self::Decimal { .. })
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Timestamp | Self::Date | Self::Time)
    }

    /// The type of an array's elements or of a map's values.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element) | Self::Map(element) => Some(&element.data_type),
            _ => None,
        }
    }

    pub fn schema(&self) -> Option<&Arc<Schema>> {
        match self {
            Self::Record(schema) => Some(schema),
            _ => None,
        }
    }

    /// The types of a choice, or else this type alone.
    pub fn options(&self) -> &[Self] {
        match self {
            Self::Choice(options) => options,
            other => std::slice::from_ref(other),
        }
    }

    /// The name of NiFi's `RecordFieldType`, such as `INT`.
    pub fn name(&self) -> &'static str {
        self.listing().1
    }

    /// The place in NiFi's list of types, where the more particular come first.
    pub fn rank(&self) -> u8 {
        self.listing().0
    }

    fn listing(&self) -> (u8, &'static str) {
        match self {
            Self::Boolean => (0, "BOOLEAN"),
            Self::Byte => (1, "BYTE"),
            Self::Short => (2, "SHORT"),
            Self::Int => (3, "INT"),
            Self::Long => (4, "LONG"),
            Self::BigInt => (5, "BIGINT"),
            Self::Float => (6, "FLOAT"),
            Self::Double => (7, "DOUBLE"),
            Self::Decimal { .. } => (8, "DECIMAL"),
            Self::Timestamp => (9, "TIMESTAMP"),
            Self::Date => (10, "DATE"),
            Self::Time => (11, "TIME"),
            Self::Uuid => (12, "UUID"),
            Self::Char => (13, "CHAR"),
            Self::Enum(_) => (14, "ENUM"),
            Self::String => (15, "STRING"),
            Self::Record(_) => (16, "RECORD"),
            Self::Choice(_) => (17, "CHOICE"),
            Self::Array(_) => (18, "ARRAY"),
            Self::Map(_) => (19, "MAP"),
        }
    }

    /// A type for the values of both: the wider of the two, or else a choice.
    pub fn merge(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        let mut options: Vec<Self> = Vec::new();
        for option in self.options().iter().chain(other.options()) {
            if options.contains(option) {
                continue;
            }
            let widened = options.iter().enumerate().rev().find_map(|(at, known)| Some((at, known.wider(option)?)));
            match widened {
                Some((at, wider)) => {
                    options.remove(at);
                    options.push(wider);
                }
                None => options.push(option.clone()),
            }
        }
        options.sort_by_key(Self::rank);
        if options.len() == 1 { options.remove(0) } else { Self::Choice(options.into()) }
    }

    /// The type that takes in the other, if one does. As in NiFi, two equal booleans, floats or strings have none.
    pub fn wider(&self, other: &Self) -> Option<Self> {
        let higher = || Some(if self.rank() > other.rank() { self.clone() } else { other.clone() });
        match (self, other) {
            (Self::Array(a), Self::Array(b)) => a.data_type.wider(&b.data_type).map(Self::array),
            (Self::Decimal { precision, scale }, Self::Decimal { precision: p, scale: s }) => {
                let (whole, scale) = (precision.saturating_sub(*scale).max(p.saturating_sub(*s)), *scale.max(s));
                Some(Self::Decimal { precision: whole.saturating_add(scale), scale })
            }
            (Self::Record(a), Self::Record(b)) if a.covers(b) => Some(self.clone()),
            (Self::Record(a), Self::Record(b)) if b.covers(a) => Some(other.clone()),
            (Self::Char | Self::Uuid, Self::String) | (Self::String, Self::Char | Self::Uuid) => Some(Self::String),
            (Self::BigInt, Self::Float | Self::Double) | (Self::Float | Self::Double, Self::BigInt) => None,
            (Self::Float, Self::Float) | (Self::Double, Self::Double) => None,
            _ if [self, other].iter().all(|number| number.is_integer() || number.is_fractional()) => higher(),
            _ => None,
        }
    }
}

/// As NiFi writes a type in its messages.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        match self {
            Self::Timestamp => f.write_str(":yyyy-MM-dd HH:mm:ss"),
            Self::Date => f.write_str(":yyyy-MM-dd"),
            Self::Time => f.write_str(":HH:mm:ss"),
            Self::Array(element) | Self::Map(element) => write!(f, "[{}]", element.data_type),
            Self::Choice(options) => {
                write!(f, "[{}]", options.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
#[rstest::rstest]
#[case(DataType::Int, DataType::Long, "LONG")]
#[case(DataType::Long, DataType::Float, "FLOAT")]
#[case(DataType::String, DataType::Int, "CHOICE[INT, STRING]")]
#[case(DataType::String.merge(&DataType::Int), DataType::Double, "CHOICE[DOUBLE, STRING]")]
#[case(DataType::BigInt, DataType::Double, "CHOICE[BIGINT, DOUBLE]")]
#[case(DataType::Uuid, DataType::String, "STRING")]
#[case(DataType::array(DataType::Int), DataType::array(DataType::Long), "ARRAY[LONG]")]
#[case(DataType::array(DataType::Int), DataType::array(DataType::String), "CHOICE[ARRAY[INT], ARRAY[STRING]]")]
fn merges(#[case] a: DataType, #[case] b: DataType, #[case] expected: &str) {
    assert_eq!(a.merge(&b).to_string(), expected);
}

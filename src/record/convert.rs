//! Turning a value into one of another type, by the rules of NiFi's `DataTypeUtils`.

use std::borrow::Cow;

use super::{DataType, Error, Formats, Record, Result, Value, decimal, excerpt};
use crate::java::number::{parse_double, parse_float};

impl Value {
    /// Reads text as a type. Blank text is null for numbers, dates and times.
    #[inline]
    pub fn parse(text: &str, target: &DataType, formats: &Formats) -> Result<Self> {
        let value = match target {
            DataType::String => return Ok(text.into()),
            DataType::Boolean => parse_boolean(text).map(Self::Boolean),
            DataType::Byte => text.parse().ok().map(Self::Byte),
            DataType::Short => text.parse().ok().map(Self::Short),
            DataType::Int => text.parse().ok().map(Self::Int),
            DataType::Long => text.parse().ok().map(Self::Long),
            DataType::BigInt => decimal::parse_integer(text).map(Self::from),
            DataType::Float => parse_float(text).map(Self::Float),
            DataType::Double => parse_double(text).map(Self::Double),
            DataType::Decimal { .. } => decimal::parse(text).map(Self::from),
            DataType::Timestamp | DataType::Date | DataType::Time => return formats.parse(text, target),
            DataType::Uuid => text.parse().ok().filter(|_| text.contains('-')).map(Self::Uuid),
            DataType::Char => text.chars().next().map(Self::Char),
            DataType::Enum(symbols) => symbols.iter().find(|symbol| *symbol == text).cloned().map(Self::String),
            DataType::Choice(options) => match choose_for_text(text, options, formats) {
                Some((option, formats)) => return Self::parse(text, option, formats),
                None => None,
            },
            DataType::Array(_) if target.is_bytes() => Some(Self::Bytes(text.as_bytes().into())),
            DataType::Record(_) | DataType::Array(_) | DataType::Map(_) => None,
        };
        match value {
            Some(value) => Ok(value),
            None if (target.is_integer() || target.is_fractional()) && text.trim().is_empty() => Ok(Self::Null),
            None => Err(mismatch(&text.into(), target)),
        }
    }

    /// This value as the given type. Null stays null. As in NiFi, what a record, array or map holds is left alone.
    pub fn convert(self, target: &DataType, formats: &Formats) -> Result<Self> {
        let converted = match self.coerce(target, formats)? {
            Cow::Borrowed(_) => None,
            Cow::Owned(converted) => Some(converted),
        };
        Ok(converted.unwrap_or(self))
    }

    /// [`Value::convert`] for a borrowed value, which is not copied if it has the type already.
    #[inline]
    pub fn coerce(&self, target: &DataType, formats: &Formats) -> Result<Cow<'_, Self>> {
        if self.is_null() || self.is_a(target) { Ok(Cow::Borrowed(self)) } else { self.coerce_other(target, formats) }
    }

    fn coerce_other(&self, target: &DataType, formats: &Formats) -> Result<Cow<'_, Self>> {
        let whole = || self.as_long();
        let converted = match (self, target) {
            (Self::String(text), _) => Some(Self::parse(text, target, formats)?),
            (_, DataType::Choice(_)) => {
                return self.coerce(self.choose(target).ok_or_else(|| mismatch(self, target))?, formats);
            }
            (_, DataType::String) => Some(match self.as_bytes() {
                Some(bytes) if !bytes.is_empty() || matches!(self, Self::Bytes(_)) => {
                    String::from_utf8_lossy(&bytes).as_ref().into()
                }
                _ => self.to_text(Formats::none()).as_ref().into(),
            }),
            (_, DataType::Byte) => whole()
                .and_then(|long| i8::try_from(long).or(u8::try_from(long).map(|byte| byte as i8)).ok())
                .map(Self::Byte),
            (_, DataType::Short) => whole().and_then(|long| long.try_into().ok()).map(Self::Short),
            (_, DataType::Int) => whole().and_then(|long| long.try_into().ok()).map(Self::Int),
            (_, DataType::Long) => whole().or_else(|| self.epoch_millis()).map(Self::Long),
            (_, DataType::BigInt) => {
                self.as_decimal().map(|number| number.with_scale(0).into_bigint_and_scale().0.into())
            }
            (_, DataType::Float) => self.as_double().map(|double| Self::Float(double as f32)),
            // By its digits, so that 19.99 does not become 19.989999771118164.
            (Self::Float(_), DataType::Double) => parse_double(&self.to_string()).map(Self::Double),
            (_, DataType::Double) => self.as_double().map(Self::Double),
            (_, DataType::Decimal { .. }) => self.as_decimal().map(Self::from),
            (_, DataType::Timestamp | DataType::Date | DataType::Time) => self.to_temporal(target),
            (_, DataType::Uuid) => {
                self.as_bytes().and_then(|bytes| uuid::Uuid::from_slice(&bytes).ok()).map(Self::Uuid)
            }
            (Self::Uuid(uuid), DataType::Array(_)) => Some(uuid.as_bytes().to_vec().into()),
            (Self::Record(record), DataType::Map(_)) => Some(Self::Map(Box::new(
                record.iter().map(|(field, value)| (field.name.clone(), value.clone())).collect(),
            ))),
            (Self::Map(map), DataType::Record(schema)) => {
                let mut record = Record::default();
                record.reset(schema);
                for (position, value) in map.iter().filter_map(|(key, value)| Some((schema.position(key)?, value))) {
                    record.set_at(position, value.clone().convert(&schema.fields()[position].data_type, formats)?);
                }
                Some(record.into())
            }
            _ => None,
        };
        converted.map(Cow::Owned).ok_or_else(|| mismatch(self, target))
    }

    /// Whether the value is of this kind with no conversion. What it holds is not looked at.
    #[inline]
    pub fn is_a(&self, data_type: &DataType) -> bool {
        use DataType as T;
        matches!(
            (self, data_type),
            (Self::String(_), T::String)
                | (Self::Boolean(_), T::Boolean)
                | (Self::Byte(_), T::Byte)
                | (Self::Short(_), T::Short)
                | (Self::Int(_), T::Int)
                | (Self::Long(_), T::Long)
                | (Self::BigInt(_), T::BigInt)
                | (Self::Float(_), T::Float)
                | (Self::Double(_), T::Double)
                | (Self::Decimal(_), T::Decimal { .. })
                | (Self::Timestamp(_), T::Timestamp)
                | (Self::Date(_), T::Date)
                | (Self::Time(_), T::Time)
                | (Self::Uuid(_), T::Uuid)
                | (Self::Char(_), T::Char)
                | (Self::Bytes(_) | Self::Array(_), T::Array(_))
                | (Self::Map(_), T::Map(_))
                | (Self::Record(_), T::Record(_))
        )
    }

    /// NiFi's `isCompatibleDataType`: whether the value could be converted. Null fits only a string.
    pub fn fits(&self, data_type: &DataType) -> bool {
        self.compatible(data_type, false)
    }

    /// As [`Value::fits`], but a record may have no field that the type lacks.
    pub fn fits_strictly(&self, data_type: &DataType) -> bool {
        self.compatible(data_type, true)
    }

    fn compatible(&self, data_type: &DataType, strict: bool) -> bool {
        let holds = |field: &super::Field, value: &Self| {
            if value.is_null() { field.nullable } else { value.compatible(&field.data_type, strict) }
        };
        match (self, data_type) {
            (_, DataType::Choice(options)) => options.iter().any(|option| self.compatible(option, strict)),
            (Self::String(text), _) => text_fits(text, data_type, Formats::standard()),
            (_, DataType::String) => !matches!(self, Self::Record(_)),
            (_, DataType::Int) => self.as_long().is_some_and(|long| i32::try_from(long).is_ok()),
            (Self::Timestamp(_) | Self::Date(_) | Self::Time(_), _) => {
                data_type.is_temporal() || *data_type == DataType::Long
            }
            (Self::Record(record), DataType::Record(schema)) => {
                (!strict || record.given().all(|(name, _)| schema.position(name).is_some()))
                    && schema.fields().iter().enumerate().all(|(at, field)| holds(field, record.value_for(at, field)))
            }
            (Self::Map(map), DataType::Record(schema)) => {
                schema.fields().iter().all(|field| holds(field, map.get(&field.name).unwrap_or(&Self::Null)))
            }
            (Self::Record(_), DataType::Map(_)) => true,
            (Self::Array(items), DataType::Array(element)) => {
                items.iter().all(|item| item.is_null() || item.compatible(&element.data_type, strict))
            }
            _ if self.is_number() => data_type.is_integer() || data_type.is_fractional() || data_type.is_temporal(),
            _ => self.is_a(data_type),
        }
    }

    /// The type of a choice that suits this value best, if any can take it. Any other type is its own answer.
    #[inline]
    pub fn choose<'a>(&self, data_type: &'a DataType) -> Option<&'a DataType> {
        match (self, data_type) {
            (Self::String(text), DataType::Choice(options)) => {
                choose_for_text(text, options, Formats::standard()).map(|(option, _)| option)
            }
            (_, DataType::Choice(options)) => self.choose_among(options),
            _ => Some(data_type),
        }
    }

    fn choose_among<'a>(&self, options: &'a [DataType]) -> Option<&'a DataType> {
        let fitting = || options.iter().filter(|option| self.fits(option));
        if fitting().nth(1).is_none() {
            return fitting().next();
        }
        let own = self.data_type();
        let widens = |option: &&DataType| option.wider(&own).as_ref() == Some(*option);
        // NiFi takes the first that fits at all, even an int for 1.5 or a string for an array.
        (fitting().find(|option| **option == own))
            .or_else(|| fitting().find(|option| self.is_a(option) && self.fits_strictly(option)))
            .or_else(|| fitting().find(widens))
            .or_else(|| fitting().find(|option| self.is_a(option) || own.is_fractional() && option.is_fractional()))
            .or_else(|| fitting().find(|option| option.wider(&own).is_some()))
            .or_else(|| fitting().next())
    }
}

/// The most particular of the types that can take the text, and the formats in which it does.
fn choose_for_text<'a, 'f>(
    text: &str,
    options: &'a [DataType],
    formats: &'f Formats,
) -> Option<(&'a DataType, &'f Formats)> {
    let fitting = options.iter().filter_map(|option| {
        let standard = option.is_temporal().then(Formats::standard).filter(|_| formats.pattern(option).is_none());
        let formats = standard.unwrap_or(formats);
        text_fits(text, option, formats).then_some((option, formats))
    });
    fitting.min_by_key(|(option, _)| option.rank())
}

fn text_fits(text: &str, data_type: &DataType, formats: &Formats) -> bool {
    let is_decimal = || text.ends_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
    match data_type {
        DataType::String => true,
        DataType::Boolean => parse_boolean(text).is_some(),
        DataType::Byte => text.parse::<i8>().is_ok(),
        DataType::Short => text.parse::<i16>().is_ok(),
        DataType::Int => text.parse::<i32>().is_ok(),
        DataType::Long => text.parse::<i64>().is_ok(),
        DataType::BigInt => decimal::parse_integer(text).is_some(),
        DataType::Float | DataType::Double => {
            is_decimal() || matches!(text.strip_prefix(['+', '-']).unwrap_or(text), "NaN" | "Infinity")
        }
        DataType::Decimal { .. } => is_decimal(),
        DataType::Timestamp | DataType::Date | DataType::Time => formats.matches(text, data_type),
        DataType::Uuid => text.len() == uuid::fmt::Hyphenated::LENGTH && text.parse::<uuid::Uuid>().is_ok(),
        DataType::Char => !text.is_empty(),
        DataType::Enum(symbols) => symbols.iter().any(|symbol| symbol == text),
        DataType::Choice(options) => options.iter().any(|option| text_fits(text, option, formats)),
        DataType::Record(_) | DataType::Array(_) | DataType::Map(_) => data_type.is_bytes(),
    }
}

#[inline]
pub(super) fn parse_boolean(text: &str) -> Option<bool> {
    if text.eq_ignore_ascii_case("true") { Some(true) } else { text.eq_ignore_ascii_case("false").then_some(false) }
}

#[cold]
pub(super) fn mismatch(value: &Value, target: &DataType) -> Error {
    let target = if target.is_temporal() { target.name().to_owned() } else { target.to_string() };
    Error::data(format_args!("cannot convert {:?} to {target}", excerpt(&value.to_string())))
}

#[cfg(test)]
#[rstest::rstest]
#[case("+7".into(), DataType::Int, Some(Value::Int(7)))]
#[case(" 7".into(), DataType::Int, None)]
#[case(" ".into(), DataType::Long, Some(Value::Null))]
#[case("TRUE".into(), DataType::Boolean, Some(Value::Boolean(true)))]
#[case(Value::Double(-1.9), DataType::Int, Some(Value::Int(-1)))]
#[case(Value::Long(1 << 40), DataType::Int, None)]
#[case(Value::Double(1e7), DataType::String, Some("1.0E7".into()))]
#[case(Value::Float(19.99), DataType::Double, Some(Value::Double(19.99)))]
#[case(Value::Int(1), DataType::Boolean, None)]
#[case("12".into(), DataType::String.merge(&DataType::Int), Some(Value::Int(12)))]
#[case("1.5".into(), DataType::String.merge(&DataType::Int), Some("1.5".into()))]
#[case(Value::Int(2), DataType::String.merge(&DataType::Double), Some(Value::Double(2.0)))]
fn converts(#[case] value: Value, #[case] target: DataType, #[case] expected: Option<Value>) {
    assert_eq!(value.convert(&target, Formats::none()).ok(), expected);
}

//! `CAST`, written or implied.

use bigdecimal::{BigDecimal, RoundingMode};
use jiff::{Timestamp, civil};

use super::dates::{civil_of, value_at};
use crate::java::number::parse_double;
use crate::java::text::{length, substring, trim};
use crate::record::{Formats, Value, decimal, excerpt};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

pub fn cast(value: Value, target: &Type) -> Result<Value> {
    if value.is_null() || target.is_nested() {
        return Ok(value);
    }
    convert(&value, target)
        .ok_or_else(|| Error::data(format_args!("cannot cast {:?} to {target}", excerpt(&value.to_string()))))
}

fn convert(value: &Value, target: &Type) -> Option<Value> {
    let text = value.as_str().map(trim);
    let whole = || text.map_or_else(|| value.as_long().or_else(|| value.epoch_millis()), |text| text.parse().ok());
    let double = || text.map_or_else(|| value.as_double(), parse_double);
    Some(match *target {
        Type::Boolean => match (value, text) {
            (Value::Boolean(_), _) => value.clone(),
            (_, Some(text)) => text.to_ascii_lowercase().parse::<bool>().ok()?.into(),
            _ => (value.as_double()? != 0.0).into(),
        },
        Type::Integer(bits) => integer(whole()?, bits)?,
        Type::Months | Type::Millis => whole()?.into(),
        Type::Real => Value::Float(double()? as f32),
        Type::Float | Type::Double => double()?.into(),
        Type::Decimal(precision, scale) => {
            let number = match value {
                Value::Float(_) | Value::Double(_) => Value::Double(double()?).as_decimal(),
                _ => text.map_or_else(|| value.as_decimal(), decimal::parse),
            };
            if precision == 0 { number?.into() } else { fit(&number?, precision, scale)?.into() }
        }
        Type::Varchar(None) => to_text(value).into(),
        Type::Varchar(Some(width)) => cut(&to_text(value), width)?.into(),
        Type::Char(width) => {
            let text = cut(&to_text(value), width)?;
            format!("{text}{}", " ".repeat(width - length(&text))).into()
        }
        Type::Date | Type::Time | Type::Timestamp => match text {
            Some(text) if *target == Type::Time => padded(text, ':').parse::<civil::Time>().ok()?.into(),
            Some(text) if *target == Type::Date => value_at(padded(text, '-').parse().ok()?, target).ok()?,
            Some(text) => match text.parse::<Timestamp>() {
                Ok(instant) => instant.into(),
                Err(_) => value_at(text.parse().ok()?, target).ok()?,
            },
            None if value.is_number() => value.clone().convert(&target.data_type(), Formats::none()).ok()?,
            None => value_at(civil_of(value)?, target).ok()?,
        },
        Type::Null | Type::Array(_) | Type::Map(_) | Type::Any => return None,
    })
}

/// Calcite reads `2024-1-2` and `3:04`, which ISO 8601 would have padded.
fn padded(text: &str, separator: char) -> String {
    text.split(separator).map(|part| format!("{part:0>2}")).collect::<Vec<_>>().join(&separator.to_string())
}

/// The number in so many bits, if it fits.
pub fn integer(number: i64, bits: u32) -> Option<Value> {
    match bits {
        8 => number.try_into().ok().map(Value::Byte),
        16 => number.try_into().ok().map(Value::Short),
        32 => number.try_into().ok().map(Value::Int),
        _ => Some(Value::Long(number)),
    }
}

/// Calcite cuts digits off, and does not round.
fn fit(number: &BigDecimal, precision: u32, scale: u32) -> Option<BigDecimal> {
    Some(number.with_scale_round(scale.into(), RoundingMode::Down)).filter(|cut| cut.digits() <= precision.into())
}

fn cut(text: &str, width: usize) -> Option<String> {
    substring(text, 0, width.min(length(text))).map(Into::into)
}

fn to_text(value: &Value) -> String {
    let text = value.to_string();
    match value {
        Value::Boolean(_) => text.to_uppercase(),
        Value::Float(_) | Value::Double(_) if value.as_double() == Some(0.0) => "0E0".into(),
        Value::Decimal(_) if text.starts_with("0.") || text.starts_with("-0.") => text.replacen('0', "", 1),
        Value::Timestamp(_) => text.split('.').next().unwrap_or_default().into(),
        _ => text,
    }
}

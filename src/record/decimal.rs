//! Numbers written in decimal: the narrowest type that keeps a number's digits.

use bigdecimal::BigDecimal;

use super::{DataType, Value};
pub use crate::java::decimal::*;

pub fn data_type(number: &BigDecimal) -> DataType {
    let scale = number.fractional_digit_count();
    let precision = (number.digits() as i64 - scale.min(0)).max(scale);
    DataType::Decimal { precision: precision as u32, scale: scale.max(0) as u32 }
}

/// A JSON number as an int, a long, a big integer or a double. One whose digits a double would lose is a decimal.
#[inline]
pub fn narrowest(text: &str) -> Option<Value> {
    if let Ok(long) = text.parse::<i64>() {
        return Some(i32::try_from(long).map_or(Value::Long(long), Value::Int));
    }
    if !text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        return parse_integer(text).map(Value::from);
    }
    if fits_double(text) { text.parse().ok().map(Value::Double) } else { parse(text).map(Value::from) }
}

/// Whether the number prints with the same value after it has been a float.
#[inline]
pub(super) fn fits_float(text: &str) -> bool {
    is_short(text, f32::DIGITS) || text.parse().is_ok_and(|float| prints_as(Value::Float(float), text))
}

/// Whether a double keeps the number. One of 17 digits is taken to be a double that was printed in full.
#[inline]
pub(super) fn fits_double(text: &str) -> bool {
    let printed_in_full = |double: f64| double.is_normal() && parse(text) == parse(&format!("{double:.16e}"));
    is_short(text, f64::DIGITS)
        || text.parse().is_ok_and(|double| prints_as(Value::Double(double), text) || printed_in_full(double))
}

#[inline]
fn is_short(text: &str, digits: u32) -> bool {
    text.len() <= digits as usize + 2
        && !text.bytes().any(|byte| byte > b'9')
        && text.bytes().filter(u8::is_ascii_digit).count() <= digits as usize
}

fn prints_as(number: Value, text: &str) -> bool {
    let printed = number.to_string();
    printed == text.trim_end_matches('0') || parse(&printed).is_some_and(|printed| Some(printed) == parse(text))
}

//! Numbers written in decimal: Java's `BigDecimal`, and the narrowest type that keeps a number's digits.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::{DataType, Value};

/// Arithmetic on longer numbers, or writing out a larger exponent, would take time and memory without bound.
pub(super) const MOST_DIGITS: usize = 10_000;

/// `new BigDecimal(text)`.
pub fn parse(text: &str) -> Option<BigDecimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let scale = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
    let unscaled = parse_integer(&format!("{whole}{fraction}")).filter(|_| !fraction.starts_with(['+', '-']))?;
    (scale.unsigned_abs() <= MOST_DIGITS as u64).then(|| BigDecimal::new(unscaled, scale))
}

/// `new BigInteger(text)`.
pub fn parse_integer(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    (digits.len() <= MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

/// `BigDecimal.toString`, which has an exponent for a negative scale or a very small number.
pub fn to_string(number: &BigDecimal) -> String {
    let (unscaled, scale) = number.as_bigint_and_scale();
    let exponent = number.digits() as i64 - 1 - scale;
    if scale >= 0 && exponent >= -6 {
        return to_plain_string(number);
    }
    let digits = unscaled.to_string();
    let (first, rest) = digits.split_at(1 + usize::from(digits.starts_with('-')));
    format!("{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
}

/// `BigDecimal.toPlainString`.
pub fn to_plain_string(number: &BigDecimal) -> String {
    number.with_scale(number.fractional_digit_count().max(0)).to_plain_string()
}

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

#[cfg(test)]
#[rstest::rstest]
#[case("1.50", "1.50", "1.50")]
#[case("-.5", "-0.5", "-0.5")]
#[case("1.0E7", "1.0E+7", "10000000")]
#[case("1.0E-4", "0.00010", "0.00010")]
#[case("-12e-9", "-1.2E-8", "-0.000000012")]
#[case("0.00", "0.00", "0.00")]
fn prints_as_java(#[case] text: &str, #[case] usual: &str, #[case] plain: &str) {
    let number = parse(text).unwrap();
    assert_eq!([to_string(&number), to_plain_string(&number)], [usual, plain]);
}

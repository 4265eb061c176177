//! Java's `BigDecimal`, as text.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

/// Arithmetic on longer numbers, or writing out a larger exponent, would take time and memory without bound.
pub const MOST_DIGITS: usize = 10_000;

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

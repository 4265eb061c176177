//! How Java reads and prints numbers. For `Long.parseLong` and `Integer.parseInt`, `str::parse` will do.

use std::fmt::{self, Display, LowerExp};

use super::text;

/// Displays as `Double.toString`: `1.0`, `1.0E7`, `Infinity`.
#[derive(Debug, Clone, Copy)]
pub struct Double(pub f64);

/// Displays as `Float.toString`.
#[derive(Debug, Clone, Copy)]
pub struct Float(pub f32);

impl Display for Double {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        print(formatter, self.0)
    }
}

impl Display for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        print(formatter, self.0)
    }
}

fn print(formatter: &mut fmt::Formatter, number: impl Display + LowerExp + Into<f64> + Copy) -> fmt::Result {
    let wide: f64 = number.into();
    if wide.is_nan() {
        formatter.write_str("NaN")
    } else if wide.is_infinite() {
        formatter.write_str(if wide < 0.0 { "-Infinity" } else { "Infinity" })
    } else if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        write!(formatter, "{number}{}", if wide.fract() == 0.0 { ".0" } else { "" })
    } else {
        let shortest = format!("{number:e}");
        // Java prints at least two digits, and the second is the nearest one, as in 4.9E-324.
        let digits = if shortest.contains('.') { shortest } else { format!("{number:.1e}") };
        formatter.write_str(&digits.replace('e', "E"))
    }
}

/// `Double.parseDouble`, which trims, and allows `NaN`, `Infinity`, hexadecimal and a trailing `d` or `f`.
pub fn parse_double(text: &str) -> Option<f64> {
    match Plain::at_start_of(text.as_bytes()) {
        Some(plain) if plain.length == text.len() => Some(plain.double()),
        _ => parse(text, |wide| wide),
    }
}

/// A number as most are written: a few digits, perhaps with a minus and a point.
pub struct Plain {
    digits: u64,
    /// How many of them follow the point.
    scale: usize,
    is_negative: bool,
    /// How many bytes it takes.
    pub length: usize,
}

impl Plain {
    /// So many digits are exact in a double, and so is the power of ten to divide them by.
    const MOST_DIGITS: usize = 15;

    /// The whole part has no leading zero, and a point has digits on both sides.
    #[inline(always)]
    pub fn at_start_of(bytes: &[u8]) -> Option<Self> {
        let is_negative = bytes.first() == Some(&b'-');
        let (start, mut digits) = (usize::from(is_negative), 0_u64);
        let mut run = |mut at: usize| {
            while let Some(digit @ 0..=9) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
                (digits, at) = (digits.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
            }
            at
        };
        let point = run(start);
        let length = if bytes.get(point) == Some(&b'.') { run(point + 1) } else { point };
        let (whole, scale) = (point - start, length.saturating_sub(point + 1));
        let is_plain = (whole == 1 || whole > 1 && bytes[start] != b'0') && (scale > 0 || length == point);
        (is_plain && whole + scale <= Self::MOST_DIGITS).then_some(Self { digits, scale, is_negative, length })
    }

    #[inline]
    pub fn double(&self) -> f64 {
        const POWERS: [f64; Plain::MOST_DIGITS] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let size = self.digits as i64 as f64 / POWERS[self.scale];
        if self.is_negative { -size } else { size }
    }

    #[inline]
    pub fn whole(&self) -> Option<i64> {
        (self.scale == 0).then_some(self.digits as i64 * if self.is_negative { -1 } else { 1 })
    }
}

/// `Float.parseFloat`.
pub fn parse_float(text: &str) -> Option<f32> {
    parse(text, |wide| wide as f32)
}

fn parse<N: std::str::FromStr>(text: &str, narrow: fn(f64) -> N) -> Option<N> {
    let text = text::trim(text);
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let bare = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    match text.strip_prefix(['+', '-']).unwrap_or(text).as_bytes() {
        b"NaN" => Some(narrow(f64::NAN)),
        b"Infinity" => Some(narrow(sign * f64::INFINITY)),
        [b'0', b'x' | b'X', ..] => Some(narrow(sign * hexadecimal(bare.split_once(['x', 'X'])?.1)?)),
        [b'0'..=b'9' | b'.', ..] => bare.parse().ok(),
        _ => None,
    }
}

/// Reads what follows `0x`, such as `1.8p3`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = exponent.parse::<i64>().ok().map(i128::from)?;
    exponent -= 4 * fraction.len() as i128;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= digit.min(1);
            exponent += 4;
        }
    }
    (whole.len() + fraction.len() > 0).then(|| libm::scalbn(mantissa as f64, exponent.clamp(-3000, 3000) as i32))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("1", "1.0")]
    #[case("-0", "-0.0")]
    #[case(" 9999999.5d ", "9999999.5")]
    #[case("1e7", "1.0E7")]
    #[case(".001", "0.001")]
    #[case("0.00012", "1.2E-4")]
    #[case("0x1p-1074", "4.9E-324")]
    #[case("-0X1.8P1f", "-3.0")]
    #[case("-Infinity", "-Infinity")]
    #[case("NaN", "NaN")]
    fn reads_and_prints(#[case] text: &str, #[case] printed: &str) {
        assert_eq!(Double(parse_double(text).unwrap()).to_string(), printed);
    }

    #[test]
    fn refuses_what_java_refuses() {
        for text in ["", ".", "inf", "nan", "1e", "0x1", "0xp1", "1_0", "--1", "1dd"] {
            assert_eq!(parse_double(text), None, "{text}");
        }
    }

    #[test]
    fn a_float_has_its_own_shortest_form() {
        assert_eq!(Float(parse_float("0.1").unwrap()).to_string(), "0.1");
    }
}

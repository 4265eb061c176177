//! The values that functions pass on, and NiFi's implicit conversions between them.

use smol_str::{SmolStrBuilder, ToSmolStr};

use super::functions::dates;
use super::functions::dates::Instant;
use super::{EvalError, MAX_RESULT_SIZE, Result};
use crate::flowfile::{IntoText, Text};
use crate::java::number::{self, Double};
use crate::java::text;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Text(Text),
    Boolean(bool),
    Whole(i64),
    Decimal(f64),
    /// Milliseconds since the epoch.
    Date(i64),
    Instant(Instant),
}

#[derive(Clone, Copy)]
pub enum Number {
    Whole(i64),
    Decimal(f64),
}

impl Number {
    pub fn whole(self) -> i64 {
        match self {
            Self::Whole(whole) => whole,
            Self::Decimal(decimal) => decimal as i64,
        }
    }

    pub fn decimal(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Decimal(decimal) => decimal,
        }
    }
}

impl Value {
    #[inline]
    pub fn text(self) -> Option<Text> {
        match self {
            Self::Text(text) => Some(text),
            other => other.printed(),
        }
    }

    fn printed(self) -> Option<Text> {
        Some(match self {
            Self::Null => return None,
            Self::Text(text) => text,
            Self::Boolean(truth) => truth.into_text(),
            Self::Whole(whole) => whole.into_text(),
            Self::Decimal(decimal) => Double(decimal).to_smolstr(),
            Self::Date(millis) => dates::print_date(millis),
            Self::Instant(instant) => instant.print(),
        })
    }

    pub fn boolean(&self) -> Option<bool> {
        match self {
            Self::Boolean(truth) => Some(*truth),
            Self::Text(text) => Some(text::trim(text).eq_ignore_ascii_case("true")),
            _ => None,
        }
    }

    /// Text that is no number counts as null, but a whole number that needs more than 64 bits is an error.
    pub fn number(&self) -> Result<Option<Number>> {
        Ok(match self {
            Self::Null | Self::Boolean(_) => None,
            Self::Whole(whole) | Self::Date(whole) => Some(Number::Whole(*whole)),
            Self::Decimal(decimal) => Some(Number::Decimal(*decimal)),
            Self::Instant(instant) => Some(Number::Whole(instant.millis()?)),
            Self::Text(text) => match text.parse() {
                Ok(whole) => Some(Number::Whole(whole)),
                Err(_) => parse_number(text::trim(text))?,
            },
        })
    }

    pub fn whole(&self) -> Result<Option<i64>> {
        Ok(self.number()?.map(Number::whole))
    }
}

fn parse_number(text: &str) -> Result<Option<Number>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let hexadecimal = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((unsigned, 10), |digits| (digits, 16));
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let whole = i128::from_str_radix(digits, radix).ok().and_then(|size| i64::try_from(sign * size).ok());
        let whole = whole.ok_or_else(|| EvalError::expected("a number that fits in 64 bits", text))?;
        return Ok(Some(Number::Whole(whole)));
    }
    // NiFi is stricter than Java: a decimal needs a digit after its point, and has no `d` or `f` at its end.
    let has_fraction = digits.split_once('.').is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_decimal = matches!(unsigned, "NaN" | "Infinity")
        || ((has_fraction || radix == 16) && digits.ends_with(|last: char| last.is_ascii_digit()));
    Ok(is_decimal.then(|| number::parse_double(text)).flatten().map(Number::Decimal))
}

macro_rules! value_from {
    ($($kind:ty => $convert:expr,)+) => {$(
        impl From<$kind> for Value {
            #[inline]
            fn from(value: $kind) -> Self {
                $convert(value)
            }
        }
    )+};
}

value_from! {
    Text => Self::Text,
    &str => |text| Self::Text(Text::new(text)),
    String => |text| Self::Text(Text::from(text)),
    bool => Self::Boolean,
    i64 => Self::Whole,
    f64 => Self::Decimal,
    Instant => Self::Instant,
}

impl<T: Into<Self>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Refuses a text of this many bytes if it would pass the limit.
#[inline]
pub fn check_size(size: usize) -> Result<()> {
    if size > MAX_RESULT_SIZE {
        return Err(EvalError::new(format_args!("the result is larger than {} MiB", MAX_RESULT_SIZE >> 20)));
    }
    Ok(())
}

/// Builds a text within the limit on size. A short one is never on the heap.
#[derive(Default, Clone)]
pub struct Builder {
    text: SmolStrBuilder,
    size: usize,
}

impl Builder {
    #[inline]
    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.size += piece.len();
        check_size(self.size)?;
        self.text.push_str(piece);
        Ok(())
    }

    pub fn finish(self) -> Text {
        self.text.finish()
    }

    pub fn join<'a>(pieces: impl IntoIterator<Item = &'a str>, separator: &str) -> Result<Value> {
        let mut joined = Self::default();
        for (index, piece) in pieces.into_iter().enumerate() {
            if index > 0 {
                joined.push(separator)?;
            }
            joined.push(piece)?;
        }
        Ok(joined.finish().into())
    }
}

//! The types that a property's text is parsed into.

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::{Cause, Choice};
use crate::flowfile::Text;
use crate::java::charset::{self, Charset};
use crate::java::datetime::DatePattern;
use crate::java::regex::{self, Regex};
use crate::json::JsonPath;
use crate::record::grok;

/// A property's type, which is its parser and its validator.
pub trait Value: Sized + Send + Sync + 'static {
    const SENSITIVE: bool = false;
    /// Parsing is slow enough that an expression's recent results are worth remembering.
    const COSTLY: bool = false;

    fn parse(text: &str) -> Result<Self, Cause>;

    /// Parses what an expression gave.
    fn from_evaluated(text: Text) -> Result<Self, Cause> {
        Self::parse(&text)
    }

    fn choices() -> Vec<Choice> {
        Vec::new()
    }
}

impl Value for Text {
    fn parse(text: &str) -> Result<Self, Cause> {
        Ok(text.into())
    }

    fn from_evaluated(text: Text) -> Result<Self, Cause> {
        Ok(text)
    }
}

impl Value for PathBuf {
    fn parse(text: &str) -> Result<Self, Cause> {
        if text.is_empty() { Err(Cause::Empty) } else { Ok(text.into()) }
    }
}

impl Value for bool {
    fn parse(text: &str) -> Result<Self, Cause> {
        text.to_ascii_lowercase().parse().map_err(|_| Cause::malformed(text, "true or false"))
    }

    /// As in Java, whatever is not `true` is false.
    fn from_evaluated(text: Text) -> Result<Self, Cause> {
        Ok(text.trim().eq_ignore_ascii_case("true"))
    }

    fn choices() -> Vec<Choice> {
        ["true", "false"]
            .map(|word| Choice { value: word.into(), shown: word.into(), description: String::new() })
            .into()
    }
}

/// Each number has the range of the Java type that NiFi reads it as.
macro_rules! numbers {
    ($($kind:ty: $java:ty = $expected:literal, $narrow:expr;)+) => {$(
        impl Value for $kind {
            fn parse(text: &str) -> Result<Self, Cause> {
                text.parse::<$java>().ok().and_then($narrow).ok_or_else(|| Cause::malformed(text, $expected))
            }

            fn from_evaluated(text: Text) -> Result<Self, Cause> {
                Self::parse(text.trim())
            }
        }
    )+};
}

numbers! {
    i32: i32 = "a whole number", Some;
    i64: i64 = "a whole number", Some;
    u32: i32 = "a whole number of 0 or more", |number| number.try_into().ok();
    u64: i64 = "a whole number of 0 or more", |number| number.try_into().ok();
    NonZeroU32: i32 = "a whole number of 1 or more", |number| NonZeroU32::new(number.try_into().ok()?);
    f64: f64 = "a number", Some;
}

impl Value for Regex {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Ok(Self::new(text)?)
    }
}

impl From<regex::Error> for Cause {
    fn from(error: regex::Error) -> Self {
        match error.is_unsupported() {
            true => Self::unsupported(error, "write the pattern another way"),
            false => Self::invalid(error, "correct the pattern, which has Java's syntax"),
        }
    }
}

impl From<grok::Error> for Cause {
    fn from(error: grok::Error) -> Self {
        match error {
            grok::Error::Regex(error) => error.into(),
            error => Self::invalid(error, "correct the expression, or define its patterns in Grok Patterns"),
        }
    }
}

impl Value for Charset {
    fn parse(text: &str) -> Result<Self, Cause> {
        Self::for_name(text).map_err(|error| match error {
            charset::Error::Unknown(_) => Cause::malformed(text, "the name of a character set, such as UTF-8"),
            charset::Error::Unsupported(_) => Cause::unsupported(error, "convert the data to UTF-8 beforehand"),
        })
    }
}

impl Value for DatePattern {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Self::new(text).map_err(|error| Cause::invalid(error, "give a pattern such as yyyy-MM-dd'T'HH:mm:ss"))
    }
}

impl Value for JsonPath {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Self::compile(text).map_err(|error| Cause::invalid(error, "give a JSONPath such as $.order.id"))
    }
}

/// A password or a key. It is kept out of messages, and has no `Debug` or `Display` to leak through.
#[derive(Clone)]
pub struct Secret(Text);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl Value for Secret {
    const SENSITIVE: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Ok(Self(text.into()))
    }
}

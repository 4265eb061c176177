//! The functions, by subject. Each file lists its own in a table.
//!
//! They differ in what they make of null, and each follows NiFi in that.

pub mod dates;
mod digests;
mod encodings;
mod entities;
mod json;
mod lists;
mod logic;
mod numbers;
mod patterns;
mod strings;
mod subjectless;
mod uri;

use super::Result;
use super::call::Function;
use super::value::Value;

pub fn all() -> impl Iterator<Item = &'static Function> {
    [
        strings::FUNCTIONS,
        logic::FUNCTIONS,
        numbers::FUNCTIONS,
        patterns::FUNCTIONS,
        dates::FUNCTIONS,
        lists::FUNCTIONS,
        encodings::FUNCTIONS,
        digests::FUNCTIONS,
        json::FUNCTIONS,
        subjectless::FUNCTIONS,
    ]
    .into_iter()
    .flatten()
}

/// Applies a function to the subject's text. Null stays null.
#[inline]
fn map_text<T: Into<Value>>(subject: Value, apply: impl FnOnce(&str) -> Result<T>) -> Result<Value> {
    map_text_or(subject, Value::Null, apply)
}

/// Applies a function to the subject's text. Null gives the default.
#[inline]
fn map_text_or<T: Into<Value>>(
    subject: Value,
    default: impl Into<Value>,
    apply: impl FnOnce(&str) -> Result<T>,
) -> Result<Value> {
    subject.text().map_or_else(|| Ok(default.into()), |text| apply(&text).map(Into::into))
}

/// What the files of functions share.
mod prelude {
    pub(super) use super::{map_text, map_text_or};
    pub(super) use crate::expression::call::{ANY, Arguments, BOOLEAN, Compile, Function, Kind, NUMBER, Refusal};
    pub(super) use crate::expression::value::{Builder, Number, Value, check_size};
    pub(super) use crate::expression::{EvalError, Result, ResultType as Type};
    pub(super) use crate::flowfile::Text;
    pub(super) use crate::java::text;
}

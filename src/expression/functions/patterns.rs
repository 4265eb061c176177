//! Regular expressions.

use super::prelude::*;
use crate::java::regex::{self, Regex};

pub const FUNCTIONS: &[Function] = &[
    Function::new("find", &[Regex::CHECKED], Type::Boolean, |subject, arguments| {
        test(subject, arguments, Regex::is_found_in)
    }),
    Function::new("matches", &[Regex::CHECKED], Type::Boolean, |subject, arguments| {
        test(subject, arguments, Regex::matches)
    }),
    Function::new("replaceFirst", &[Regex::UNCHECKED, ANY], Type::String, replace_first),
    Function::new("replaceAll", &[Regex::UNCHECKED, ANY], Type::String, replace_all),
    Function::new("replaceByPattern", &[Mappings::CHECKED], Type::String, replace_by_pattern),
];

impl Compile for Regex {
    fn compile(text: &str) -> Result<Self, Refusal> {
        Self::new(text).map_err(|error| Refusal::new(&error, error.is_unsupported()))
    }
}

impl From<regex::Error> for EvalError {
    fn from(error: regex::Error) -> Self {
        Self::new(error)
    }
}

fn test(subject: Value, arguments: &Arguments, holds: fn(&Regex, &str) -> Result<bool, regex::Error>) -> Result<Value> {
    map_text_or(subject, false, |text| arguments.compiled(0)?.map_or(Ok(false), |pattern| Ok(holds(&pattern, text)?)))
}

fn replace_first(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        let pattern = arguments.required(0, Arguments::compiled::<Regex>)?;
        Ok(Text::from(pattern.replace_first(text, &arguments.required(1, Arguments::text)?)?))
    })
}

fn replace_all(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| -> Result<Text> {
        let pattern = arguments.required(0, Arguments::compiled::<Regex>)?;
        let replacement = &match arguments.text(1)? {
            Some(replacement) => replacement,
            None if pattern.is_found_in(text)? => return Err(EvalError::new("the replacement is missing")),
            None => return Ok(text.into()),
        };
        // Where the result cannot grow far past the limit, it need not be watched as it grows.
        if check_size(text.len().saturating_mul(replacement.len())).is_ok() {
            return Ok(pattern.replace_all(text, replacement)?.into());
        }
        let replaced = pattern.replace_all_with(text, |captures, output| {
            pattern.expand(captures, replacement, output)?;
            check_size(output.len())
        });
        Ok(replaced?.into())
    })
}

/// A list of the form `pattern:replacement, pattern:replacement`.
struct Mappings(Vec<(Regex, Text)>);

impl Compile for Mappings {
    fn compile(list: &str) -> Result<Self, Refusal> {
        let mut mappings = Vec::new();
        for entry in text::split(list, ",").into_iter().filter(|_| !text::is_blank(list)) {
            let [pattern, replacement, ..] = text::split(text::trim(entry), ":")[..] else {
                return Err(Refusal::expected("of the form pattern:replacement", entry));
            };
            match Regex::compile(pattern) {
                Ok(_) if text::is_blank(pattern) || text::is_blank(replacement) => {}
                Ok(pattern) => mappings.push((pattern, replacement.into())),
                Err(Refusal::Invalid(_)) => {}
                Err(unsupported) => return Err(unsupported),
            }
        }
        Ok(Self(mappings))
    }
}

fn replace_by_pattern(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        for (pattern, replacement) in arguments.compiled::<Mappings>(0)?.iter().flat_map(|mappings| &mappings.0) {
            if pattern.matches(text)? {
                return Ok(replacement.clone());
            }
        }
        Ok(text.into())
    })
}

//! The replacement for a regular expression's matches, with NiFi's rules for which `$` means a group.

use std::borrow::Cow;

use crate::expression;
use crate::java::regex::{self, Captures, Regex, quote_replacement};
use crate::prelude::*;

/// The key of the property.
pub const KEY: &str = "Replacement Value";

pub struct Replacement<'a> {
    pub value: &'a Expr<Text>,
    /// Whether its expressions may read the groups, as the attributes `$0`, `$1` and so on.
    pub reads_groups: bool,
    pub file: &'a FlowFile,
}

impl Replacement<'_> {
    pub fn apply<'t>(&self, regex: &Regex, text: &'t str) -> Result<Cow<'t, str>> {
        let groups = regex.group_count();
        match self.value.constant() {
            Some(constant) => regex.replace_all(text, &disarm(constant, groups)).map_err(unusable),
            None => regex.replace_all_with(text, |captures, output| {
                regex.expand(captures, &disarm(&self.evaluate(captures, groups)?, groups), output).map_err(unusable)
            }),
        }
    }

    fn evaluate(&self, captures: &Captures, groups: usize) -> Result<Text> {
        let mut variables = Attributes::default();
        if self.reads_groups {
            variables.extend((0..=groups).filter_map(|group| Some((format!("${group}"), captures.get(group)?))));
        }
        let quote_groups =
            |value: Text| if mentions_groups(&value) { quote_where(&value, |_, _| true).into() } else { value };
        let context = expression::Context { variables: Some(&variables), ..self.file.into() };
        Ok(self.value.expression().evaluate(expression::Context { decorator: Some(&quote_groups), ..context })?)
    }
}

pub fn mentions_groups(text: &str) -> bool {
    dollar_numbers(text).next().is_some()
}

/// A malformed replacement is the flow's fault, not the FlowFile's.
fn unusable(error: regex::Error) -> Error {
    match error {
        regex::Error::Replacement(_) => {
            Error::Property { property: KEY.into(), cause: Cause::invalid(error, "quote it with a backslash").into() }
        }
        _ => error.into(),
    }
}

/// Each `$` that a digit follows: where it is, and that digit.
fn dollar_numbers(text: &str) -> impl Iterator<Item = (usize, u32)> {
    let digit_after = |at: usize| char::from(*text.as_bytes().get(at + 1)?).to_digit(10);
    memchr::memchr_iter(b'$', text.as_bytes()).filter_map(move |at| Some((at, digit_after(at)?)))
}

/// Puts a backslash before those of the [`dollar_numbers`] that are `chosen`.
fn quote_where(text: &str, chosen: impl Fn(usize, u32) -> bool) -> Cow<'_, str> {
    let mut quoted = Cow::from(text);
    for (added, (at, _)) in dollar_numbers(text).filter(|&(at, digit)| chosen(at, digit)).enumerate() {
        quoted.to_mut().insert(at + added, '\\');
    }
    quoted
}

/// Makes a reference to a group that the pattern lacks literal. A `$` before anything but a digit makes all of the
/// replacement literal.
fn disarm(replacement: &str, groups: usize) -> Cow<'_, str> {
    let bytes = replacement.as_bytes();
    let lacking = |at: usize, digit: u32| groups > 0 && digit as usize > groups && at > 0 && bytes[at - 1] != b'\\';
    let quoted = quote_where(replacement, lacking);
    let is_stray = |at: usize| quoted.as_bytes().get(at + 1).is_some_and(|next| !next.is_ascii_digit());
    if memchr::memchr_iter(b'$', quoted.as_bytes()).any(is_stray) {
        return quote_replacement(&quoted).into_owned().into();
    }
    quoted
}

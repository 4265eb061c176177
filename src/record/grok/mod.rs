//! Grok: regular expressions put together from named patterns, as `%{PATTERN:name:type}`.

mod capture;
mod reader;

use std::collections::HashMap;
use std::sync::LazyLock;

use capture::Capture;
pub use reader::{NoMatch, Reader, schema};

use super::{Map, Value};
use crate::flowfile::Text;
use crate::java::regex::{self, Regex};
use crate::java::text;

/// How deep patterns may refer to one another, and how many references one expression may come to.
const MAX_DEPTH: usize = 40;
const MAX_REFERENCES: usize = 10_000;
/// What the names of the groups that stand for references start with.
const GROUP_PREFIX: &str = "grokCapture";

/// A pattern's name, then perhaps the capture's name and a definition on the spot.
static REFERENCE: LazyLock<::regex::Regex> = LazyLock::new(|| {
    ::regex::Regex::new(r"%\{([0-9A-z]+)(?::([-0-9A-z:;,/.'[:space:]]+))?(?:=([^{}]+))?\}").expect("a valid pattern")
});

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the Grok expression is blank")]
    Blank,
    #[error("there is no Grok pattern named {0}")]
    UnknownPattern(String),
    #[error("the Grok pattern {0} refers to itself, or to more than {MAX_REFERENCES} others")]
    Endless(String),
    #[error("the capture {0:?} has a type that is unknown or malformed, or two types")]
    Type(String),
    #[error(transparent)]
    Regex(#[from] regex::Error),
}

/// The patterns that an expression may refer to.
pub struct Library(HashMap<String, String>);

impl Library {
    /// The standard patterns and then those of `own`: on each line a name, white space and a regular expression.
    pub fn new(own: &str) -> Self {
        let lines = [include_str!("patterns.txt"), own].into_iter().flat_map(|table| table.split(['\n', '\r']));
        let entries = lines.filter_map(|line| line.split_once([' ', '\t'])).filter(|(name, _)| !name.starts_with('#'));
        Self(entries.map(|(name, pattern)| (name.into(), text::trim(pattern).into())).collect())
    }

    /// Without `named_only`, a reference that has no name of its own is captured under its pattern's.
    pub fn compile(&mut self, expression: &str, named_only: bool) -> Result<Grok, Error> {
        if text::is_blank(expression) {
            return Err(Error::Blank);
        }
        let mut expansion = Expansion {
            library: self,
            named_only,
            pattern: String::new(),
            labels: Vec::new(),
            fields: Vec::new(),
            references: 0,
        };
        expansion.append(expression, 0, true)?;
        let regex = Regex::new(&expansion.pattern)?;
        let mut captures: Vec<(usize, Capture)> = Vec::new();
        for (name, group) in regex.named_groups() {
            let label =
                name.strip_prefix(GROUP_PREFIX).and_then(|index| expansion.labels.get(index.parse::<usize>().ok()?));
            let label = label.map_or(name, Text::as_str);
            let capture =
                Capture::parse(label).filter(|capture| !captures.iter().any(|(_, other)| capture.clashes_with(other)));
            captures.push((group, capture.ok_or_else(|| Error::Type(label.into()))?));
        }
        captures.retain(|(_, capture)| capture.name != "UNWANTED");
        Ok(Grok { regex, captures, fields: expansion.fields })
    }
}

struct Expansion<'a> {
    library: &'a mut Library,
    named_only: bool,
    pattern: String,
    labels: Vec<Text>,
    fields: Vec<Text>,
    references: usize,
}

impl Expansion<'_> {
    /// A name is one of the expression's `fields` if no named reference lies around it.
    fn append(&mut self, source: &str, depth: usize, outermost: bool) -> Result<(), Error> {
        let mut done = 0;
        for reference in REFERENCE.captures_iter(source) {
            let (name, label) = (&reference[1], reference.get(2).map(|label| label.as_str()));
            self.references += 1;
            if depth == MAX_DEPTH || self.references > MAX_REFERENCES {
                return Err(Error::Endless(name.into()));
            }
            if let Some(definition) = reference.get(3) {
                self.library.0.insert(name.into(), text::trim(definition.as_str()).into());
            }
            let definition = self.library.0.get(name).cloned().ok_or_else(|| Error::UnknownPattern(name.into()))?;
            self.fields.extend(label.filter(|_| outermost).map(|label| capture::name_in(label).into()));
            self.pattern += &source[done..reference.get_match().start()];
            match label.or((!self.named_only && !name.starts_with('_')).then_some(name)) {
                Some(label) => {
                    self.pattern += &format!("(?<{GROUP_PREFIX}{}>", self.labels.len());
                    self.labels.push(label.into());
                }
                None => self.pattern += "(?:",
            }
            self.append(&definition, depth + 1, outermost && label.is_none())?;
            self.pattern.push(')');
            done = reference.get_match().end();
        }
        self.pattern += &source[done..];
        Ok(())
    }
}

/// A compiled expression.
pub struct Grok {
    regex: Regex,
    captures: Vec<(usize, Capture)>,
    fields: Vec<Text>,
}

impl Grok {
    /// The values of the first match, or none. A name that occurs several times has an array. With `keep_empty`, a
    /// capture that took no part is null.
    pub fn capture(&self, text: &str, keep_empty: bool) -> Result<Map, regex::Error> {
        let mut values = Map::new();
        let Some(found) = self.regex.captures(text)? else {
            return Ok(values);
        };
        for (group, capture) in &self.captures {
            let value = match found.get(*group) {
                Some(text) => capture.convert(text, &mut values),
                None if keep_empty => Value::Null,
                None => continue,
            };
            match values.get_mut(&capture.name) {
                Some(Value::Array(earlier)) => earlier.push(value),
                Some(earlier) => *earlier = Value::Array(vec![std::mem::take(earlier), value]),
                None => drop(values.insert(capture.name.clone(), value)),
            }
        }
        Ok(values)
    }
}

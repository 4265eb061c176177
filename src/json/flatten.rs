//! Turns nesting into compound keys such as `a.b[0]` and back, as the json-flattener library does.

use std::fmt::Write;
use std::sync::LazyLock;

use bigdecimal::BigDecimal;
use regex::Regex;

use super::{Escapes, IndexTooFar, MAX_DEPTH, Map, Style, Value};

/// What becomes of arrays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrays {
    /// `a[0]`
    Bracketed,
    /// `a.0`, as MongoDB writes it.
    Dotted,
    Kept,
    KeptIfScalar,
}

#[derive(Debug, Clone, Copy)]
pub struct Flattener {
    pub arrays: Arrays,
    pub separator: char,
    /// Write a name that holds the separator or a bracket as it is, rather than as `["a.b"]`.
    pub ignore_reserved: bool,
    pub pretty: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} cannot be the separator")]
    Separator(char),
    #[error("the name {0:?} holds the separator, which dot notation cannot escape")]
    Reserved(String),
    #[error("a number is too large for a double")]
    Infinite,
    #[error("the key {0:?} is empty, or needs an object or an array where an earlier key put something else")]
    Clash(String),
    #[error("the result would have more than {MAX_DEPTH} levels of nesting")]
    TooDeep,
    #[error(transparent)]
    Index(#[from] IndexTooFar),
}

enum Part<'a> {
    Name(&'a str),
    Index(usize),
}

impl Flattener {
    pub fn flatten(self, mut document: Value) -> Result<String, Error> {
        self.check()?;
        // The library escapes more in the outermost array or object than inside it.
        let outer = Style { pretty: false, escapes: Escapes::NonAsciiAndSlash };
        let print = |value: &Value| if value.is_scalar() { outer.print(value) } else { value.to_string() };
        self.flat(&mut document)?;
        let text = match document {
            Value::Array(items) => format!("[{}]", items.iter().map(print).collect::<Vec<_>>().join(",")),
            Value::Object(members) => {
                let mut text = String::from("{");
                for (key, value) in &members {
                    text.push_str(if text.len() > 1 { "," } else { "" });
                    outer.string(key, &mut text);
                    text.extend([":", &print(value)]);
                }
                text + "}"
            }
            scalar => print(&scalar),
        };
        Ok(if self.pretty { indent(&text) } else { text })
    }

    pub fn unflatten(self, mut document: Value) -> Result<String, Error> {
        self.check()?;
        self.nested(&mut document, 0)?;
        let text = document.to_string();
        Ok(if self.pretty { indent(&text) } else { text })
    }

    fn check(self) -> Result<(), Error> {
        let reserved = matches!(self.separator, '"' | '[' | ']') || self.separator.is_ascii_whitespace();
        if reserved { Err(Error::Separator(self.separator)) } else { Ok(()) }
    }

    fn dissolves(self, value: &Value) -> bool {
        match value {
            Value::Object(members) => !members.is_empty(),
            Value::Array(items) if self.arrays == Arrays::KeptIfScalar => !items.iter().all(Value::is_scalar),
            Value::Array(items) => self.arrays != Arrays::Kept && !items.is_empty(),
            _ => false,
        }
    }

    // The recursive functions work in place, which keeps their frames small enough for the deepest document.
    fn flat(self, value: &mut Value) -> Result<(), Error> {
        if self.dissolves(value) {
            let mut members = Map::default();
            self.collect(value, &mut String::new(), &mut members)?;
            *value = Value::Object(members);
        } else if let Value::Array(items) = value {
            for item in items {
                self.flat(item)?;
            }
        }
        plain_number(value)
    }

    fn collect(self, container: &mut Value, key: &mut String, flat: &mut Map) -> Result<(), Error> {
        let (length, mut index) = (key.len(), 0);
        while let Some(child) = self.enter(container, index, key)? {
            if self.dissolves(child) {
                self.collect(child, key, flat)?;
            } else {
                self.flat(child)?;
                std::mem::swap(child, flat.entry(key.as_str().into()).or_default());
            }
            key.truncate(length);
            index += 1;
        }
        Ok(())
    }

    /// The member or item at `index`, with its part added to `key`.
    fn enter<'a>(
        self,
        container: &'a mut Value,
        index: usize,
        key: &mut String,
    ) -> Result<Option<&'a mut Value>, Error> {
        match container {
            Value::Object(members) => members
                .get_index_mut(index)
                .map(|(name, member)| self.push_name(key, name).map(|()| member))
                .transpose(),
            Value::Array(items) => {
                let _ = match self.arrays {
                    Arrays::Dotted => write!(key, "{}{index}", self.separator),
                    _ => write!(key, "[{index}]"),
                };
                Ok(items.get_mut(index))
            }
            _ => Ok(None),
        }
    }

    fn push_name(self, key: &mut String, name: &str) -> Result<(), Error> {
        let (dotted, careful) = (self.arrays == Arrays::Dotted, !self.ignore_reserved);
        if careful && dotted && name.contains(self.separator) {
            return Err(Error::Reserved(name.into()));
        }
        if (name.is_empty() && !dotted) || (careful && name.contains([self.separator, '[', ']'])) {
            key.extend(["[\"", name, "\"]"]);
        } else {
            key.extend((!key.is_empty()).then_some(self.separator));
            key.push_str(name);
        }
        Ok(())
    }

    fn nested(self, value: &mut Value, depth: usize) -> Result<(), Error> {
        match value {
            Value::Array(_) | Value::Object(_) if depth >= MAX_DEPTH => return Err(Error::TooDeep),
            Value::Array(items) => {
                for item in items {
                    self.nested(item, depth + 1)?;
                }
            }
            Value::Object(members) if !members.is_empty() => *value = self.assemble(members, depth)?,
            _ => {}
        }
        Ok(())
    }

    fn assemble(self, members: &mut Map, depth: usize) -> Result<Value, Error> {
        let mut root = Value::Null;
        for (key, member) in members {
            let parts = self.parts(key);
            if depth + parts.len() > MAX_DEPTH {
                return Err(Error::TooDeep);
            }
            if member.as_array().is_some() {
                self.nested(member, depth + parts.len())?;
            }
            std::mem::swap(member, place(&mut root, &parts)?.ok_or_else(|| Error::Clash(key.to_string()))?);
        }
        Ok(root)
    }

    fn parts(self, key: &str) -> Vec<Part<'_>> {
        static BRACKETED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"^\[\s*(?:([0-9]+)|"(.*?)")\s*\]"#).expect("the pattern is valid"));
        let index = |digits: &str| Part::Index(digits.parse().unwrap_or(usize::MAX));
        if self.arrays == Arrays::Dotted {
            let is_index = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
            return key.split(self.separator).map(|it| if is_index(it) { index(it) } else { Part::Name(it) }).collect();
        }
        let (mut parts, mut rest) = (Vec::new(), key);
        while let Some(first) = rest.chars().next() {
            let mut length = rest.find([self.separator, '[', ']']).unwrap_or(rest.len());
            if length > 0 {
                parts.push(Part::Name(&rest[..length]));
            } else if let Some((whole, [inside])) = BRACKETED.captures(rest).map(|found| found.extract()) {
                parts.push(if whole.contains('"') { Part::Name(inside) } else { index(inside) });
                length = whole.len();
            }
            rest = &rest[length.max(first.len_utf8())..];
        }
        parts
    }
}

fn place<'a>(mut place: &'a mut Value, parts: &[Part<'_>]) -> Result<Option<&'a mut Value>, Error> {
    for part in parts {
        if place.is_null() {
            *place = if let Part::Name(_) = part { Value::Object(Map::default()) } else { Value::Array(Vec::new()) };
        }
        place = match (part, place) {
            (Part::Name(name), Value::Object(members)) => members.entry((*name).into()).or_default(),
            (Part::Index(index), Value::Array(items)) => Value::pad(items, *index)?,
            _ => return Ok(None),
        };
    }
    Ok((!parts.is_empty()).then_some(place))
}

/// A double passes through a `BigDecimal`, so `1.0E10` becomes an integer and zero loses its sign.
fn plain_number(value: &mut Value) -> Result<(), Error> {
    if let Value::Double(number) = *value {
        let decimal: BigDecimal = value.to_text().parse().map_err(|_| Error::Infinite)?;
        *value = match decimal.fractional_digit_count() {
            ..=0 => Value::Big(decimal.to_plain_string().into()),
            _ => Value::Double(number + 0.0),
        };
    }
    Ok(())
}

/// Lays compact JSON out as the library does: a comma breaks the line unless the last square bracket was a `[`.
fn indent(compact: &str) -> String {
    let mut out = String::with_capacity(compact.len() * 2);
    let (mut level, mut in_array, mut quoted, mut escaped) = (0, false, false, false);
    let line = |level: usize| format!("\n{}", "  ".repeat(level));
    for character in compact.chars() {
        match character {
            _ if quoted || character == '"' => {
                quoted ^= character == '"' && !escaped;
                escaped = character == '\\' && !escaped;
                out.push(character);
            }
            '{' => {
                level += 1;
                out.extend(["{", &line(level)]);
            }
            '}' => {
                level -= 1;
                out.extend([&line(level), "}"]);
            }
            '[' | ']' => {
                in_array = character == '[';
                out.push_str(if in_array { "[ " } else { " ]" });
            }
            ',' if in_array => out.push_str(", "),
            ',' => out.extend([",", &line(level)]),
            ':' => out.push_str(" : "),
            _ => out.push(character),
        }
    }
    out
}

//! The conditions inside `[?( )]`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::mem::discriminant;

use super::walk::Scope;
use super::{Path, PathError};
use crate::java::regex::Regex;
use crate::java::text;
use crate::json::Value;

#[derive(Debug, Clone)]
pub(super) enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    Exists { path: Path, wanted: bool },
    Compare(Box<(Operand, Operator, Operand)>),
}

#[derive(Debug, Clone)]
pub(super) enum Operand {
    Path(Path),
    Literal(Value),
    Pattern(Regex),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Operator {
    Equal {
        wanted: bool,
        same_type: bool,
    },
    Order(fn(Ordering) -> bool),
    Regex,
    In {
        wanted: bool,
    },
    Contains,
    Size,
    Empty,
    Exists,
    SubsetOf,
    Overlaps {
        wanted: bool,
    },
    /// `all`, `type` and `matches` parse, but want an operand that only Java code can supply.
    JavaOnly,
}

impl Operator {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "==" | "===" | "!=" | "!==" => Self::Equal { wanted: name.starts_with('='), same_type: name.len() == 3 },
            "<" => Self::Order(Ordering::is_lt),
            "<=" => Self::Order(Ordering::is_le),
            ">" => Self::Order(Ordering::is_gt),
            ">=" => Self::Order(Ordering::is_ge),
            "=~" => Self::Regex,
            "in" => Self::In { wanted: true },
            "nin" => Self::In { wanted: false },
            "contains" => Self::Contains,
            "size" => Self::Size,
            "empty" => Self::Empty,
            "exists" => Self::Exists,
            "subsetof" => Self::SubsetOf,
            "anyof" => Self::Overlaps { wanted: true },
            "noneof" => Self::Overlaps { wanted: false },
            "all" | "type" | "matches" => Self::JavaOnly,
            _ => return None,
        })
    }

    /// An operand is `None` when its path matched nothing. The result is `None` when the operands are of the wrong
    /// kind, which rejects the item even under a `!`.
    fn holds(self, left: Option<&Value>, right: Option<&Value>) -> Option<bool> {
        use Value::{Array, Bool, Object, String};
        let has = |items: &[Value], wanted: &Value| items.iter().any(|item| equal(wanted, item));
        Some(match (self, left, right) {
            (Self::Equal { wanted, same_type }, Some(left), Some(right)) => {
                let alike = discriminant(left) == discriminant(right) || (left.is_number() && right.is_number());
                (equal(left, right) && (alike || !same_type)) == wanted
            }
            (Self::Equal { wanted, .. }, ..) => !wanted,
            (Self::Order(test), Some(String(left)), Some(String(right))) => test(text::compare(left, right)),
            (Self::Order(test), Some(left), Some(right)) => compare_numbers(left, right).is_some_and(test),
            (Self::In { wanted }, _, Some(Array(items))) => left.is_some_and(|left| has(items, left)) == wanted,
            (Self::In { wanted }, _, Some(Object(_))) => !wanted,
            (Self::Contains, Some(String(text)), Some(String(part))) => text.contains(part.as_str()),
            (Self::Contains, Some(Array(items)), Some(item)) => has(items, item),
            (Self::Size, Some(left), Some(size)) => {
                let length = match left {
                    String(string) => text::length(string),
                    Array(items) => items.len(),
                    _ => return Some(false),
                };
                size.as_f64().is_some_and(|size| size.trunc() == length as f64)
            }
            (Self::Empty, Some(String(text)), Some(Bool(wanted))) => text.is_empty() == *wanted,
            (Self::Empty, Some(Array(items)), Some(Bool(wanted))) => items.is_empty() == *wanted,
            (Self::Empty, Some(Object(members)), Some(Bool(wanted))) => members.is_empty() == *wanted,
            (Self::Exists, Some(Bool(left)), Some(Bool(right))) => left == right,
            (Self::SubsetOf, Some(Array(left)), Some(Array(right))) => left.iter().all(|item| has(right, item)),
            (Self::Overlaps { wanted }, Some(Array(left)), Some(Array(right))) => {
                left.iter().any(|item| has(right, item)) == wanted
            }
            (Self::SubsetOf | Self::Overlaps { .. }, _, Some(Object(_)))
            | (Self::SubsetOf | Self::Overlaps { .. }, Some(Object(_)), Some(Array(_))) => false,
            (Self::Empty, Some(String(_) | Array(_) | Object(_)), _)
            | (Self::In { .. } | Self::Exists | Self::SubsetOf | Self::Overlaps { .. } | Self::JavaOnly, ..) => {
                return None;
            }
            (Self::Order(_) | Self::Regex | Self::Contains | Self::Size | Self::Empty, ..) => false,
        })
    }
}

impl Filter {
    pub fn accepts(&self, item: &Value, scope: Scope<'_, '_>) -> Result<bool, PathError> {
        match self.holds(item, scope) {
            Err(PathError::Inapplicable(_)) => Ok(false),
            verdict => verdict,
        }
    }

    fn holds(&self, item: &Value, scope: Scope<'_, '_>) -> Result<bool, PathError> {
        match self {
            Self::Any(filters) | Self::All(filters) => {
                let decisive = matches!(self, Self::Any(_));
                for filter in filters {
                    if filter.holds(item, scope)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Self::Not(filter) => Ok(!filter.holds(item, scope)?),
            // Jayway starts this test at the item, even for a path that begins with `$`.
            Self::Exists { path, wanted } => {
                Ok(optional(Scope { strict: true, ..scope }.read(path, item))?.is_some() == *wanted)
            }
            Self::Compare(parts) => match &**parts {
                (Operand::Pattern(pattern), Operator::Regex, other)
                | (other, Operator::Regex, Operand::Pattern(pattern)) => {
                    matches_pattern(pattern, other.value(item, scope)?.as_deref().unwrap_or(&Value::Null))
                }
                (left, operator, right) => operator
                    .holds(left.value(item, scope)?.as_deref(), right.value(item, scope)?.as_deref())
                    .ok_or(PathError::Inapplicable(String::new())),
            },
        }
    }
}

impl Operand {
    fn value<'a>(&'a self, item: &'a Value, scope: Scope<'a, '_>) -> Result<Option<Cow<'a, Value>>, PathError> {
        match self {
            Self::Path(path) => optional(scope.read(path, if path.absolute { scope.root } else { item })),
            Self::Literal(value) => Ok(Some(Cow::Borrowed(value))),
            Self::Pattern(_) => Ok(None),
        }
    }
}

fn optional<T>(found: Result<T, PathError>) -> Result<Option<T>, PathError> {
    match found {
        Err(PathError::NotFound) => Ok(None),
        found => found.map(Some),
    }
}

/// An array matches if any item does. What has no text counts as the empty string.
fn matches_pattern(pattern: &Regex, value: &Value) -> Result<bool, PathError> {
    for item in value.as_array().unwrap_or(std::slice::from_ref(value)) {
        let text = if item.is_scalar() && !item.is_null() { item.to_text() } else { "".into() };
        if pattern.matches(&text).map_err(|error| PathError::Failed(error.to_string()))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Between a string and a number, the left operand decides which is converted.
fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(text), _) if right.is_number() => *text == right.to_text(),
        (_, Value::String(text)) if left.is_number() => number(text).is_some_and(|right| equal(left, &right)),
        _ => compare_numbers(left, right).map_or_else(|| left == right, Ordering::is_eq),
    }
}

fn compare_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    let whole = |value: &Value| match value {
        Value::Int(number) => Some(i128::from(*number)),
        Value::Big(digits) => digits.parse().ok(),
        _ => None,
    };
    match whole(left).zip(whole(right)) {
        Some((left, right)) => Some(left.cmp(&right)),
        None => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

/// A number in any form that Java's `BigDecimal` reads.
pub(super) fn number(text: &str) -> Option<Value> {
    if !text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')) {
        return None;
    }
    text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Double)).ok()
}

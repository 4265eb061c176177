//! Comparisons and filter functions. In brackets they pick fields, and on their own they give booleans.

use std::cmp::Ordering;

use super::evaluate::{Node, Scope};
use super::functions::numbers::to_number;
use super::{Selected, Selection};
use crate::java::regex::{self, Regex};
use crate::java::text;
use crate::record::{DataType, Error, Result, Value};

pub struct Filter {
    pub subject: Node,
    pub test: Test,
    /// Whether the test of each field is reversed. A filter with nothing to test fails either way.
    pub negated: bool,
}

pub enum Test {
    Compare(Operator, Node),
    /// True of null too.
    Lacks(fn(&str) -> bool),
    Text(fn(&str, &str) -> bool, Node),
    Regex(fn(&Regex, &str) -> Result<bool, regex::Error>, Node),
}

impl Test {
    /// The filter function of this name, if it takes such an operand.
    pub fn function(name: &str, operand: Option<Node>) -> Option<Self> {
        Some(match (name, operand) {
            ("isEmpty", None) => Self::Lacks(str::is_empty),
            ("isBlank", None) => Self::Lacks(text::is_blank),
            ("contains", Some(operand)) => Self::Text(|text, part| text.contains(part), operand),
            ("startsWith", Some(operand)) => Self::Text(|text, part| text.starts_with(part), operand),
            ("endsWith", Some(operand)) => Self::Text(|text, part| text.ends_with(part), operand),
            ("matchesRegex", Some(operand)) => Self::Regex(Regex::matches, operand),
            ("containsRegex", Some(operand)) => Self::Regex(Regex::is_found_in, operand),
            _ => return None,
        })
    }
}

impl Filter {
    /// Whether any of the subject's fields passes.
    pub fn holds<'a>(&'a self, scope: &Scope<'_, 'a>) -> Result<bool> {
        let mut holds = false;
        self.test_each(scope, |passes| holds |= passes)?;
        Ok(holds)
    }

    pub fn select_outcomes<'a>(&'a self, scope: &Scope<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
        self.test_each(scope, |passes| out.push(Selected::computed("filter", passes, DataType::Boolean)))
    }

    fn test_each<'a>(&'a self, scope: &Scope<'_, 'a>, mut report: impl FnMut(bool)) -> Result<()> {
        let mut each = |test: &dyn Fn(&Selected) -> Result<bool>| {
            let subjects = self.subject.all(scope)?;
            subjects.iter().try_for_each(|subject| test(subject).map(|passes| report(passes != self.negated)))
        };
        match &self.test {
            Test::Compare(operator, operand) => match operand.all(scope)?.iter().find(|operand| !operand.is_null()) {
                Some(operand) => each(&|subject| Ok(operator.holds(&subject.value(), &operand.value()))),
                None => Ok(()),
            },
            Test::Lacks(test) => each(&|subject| Ok(subject.text().is_none_or(|text| test(&text)))),
            Test::Text(test, operand) => {
                let operand = operand.text(scope)?;
                each(&|subject| Ok(subject.text().zip(operand.as_ref()).is_some_and(|(text, part)| test(&text, part))))
            }
            Test::Regex(test, operand) => {
                let regex = operand.compiled(scope, Regex::new)?.transpose().map_err(Error::data)?;
                each(&|subject| match (subject.text(), &regex) {
                    (Some(text), Some(regex)) => test(regex, &text).map_err(Error::data),
                    _ => Ok(false),
                })
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Operator {
    Equal,
    NotEqual,
    Ordered(fn(Ordering) -> bool),
}

impl Operator {
    pub fn of(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "=" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Ordered(Ordering::is_lt),
            "<=" => Self::Ordered(Ordering::is_le),
            ">" => Self::Ordered(Ordering::is_gt),
            ">=" => Self::Ordered(Ordering::is_ge),
            _ => return None,
        })
    }

    /// A number equals the text that it prints as, and is never unequal to anything but a number.
    fn holds(self, left: &Value, right: &Value) -> bool {
        match (self, left.is_number(), right.is_number()) {
            _ if left.is_null() => false,
            (Self::Ordered(accepts), ..) => to_number(left)
                .zip(to_number(right))
                .and_then(|(left, right)| order(&left, &right))
                .is_some_and(accepts),
            (Self::Equal, true, true) => order(left, right) == Some(Ordering::Equal),
            (Self::Equal, false, false) => left == right,
            (Self::Equal, ..) => left.to_string() == right.to_string(),
            (Self::NotEqual, true, true) => order(left, right) != Some(Ordering::Equal),
            (Self::NotEqual, false, false) => left != right,
            (Self::NotEqual, ..) => false,
        }
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let whole = |number: &Value| number.as_long().filter(|_| number.data_type().is_integer());
    match whole(left).zip(whole(right)) {
        Some((left, right)) => Some(left.cmp(&right)),
        None => left.as_double()?.partial_cmp(&right.as_double()?),
    }
}

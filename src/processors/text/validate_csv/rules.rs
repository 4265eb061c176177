//! What a column's cells must be.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

use bigdecimal::BigDecimal;

use super::rows::Rows;
use crate::java::datetime::DatePattern;
use crate::java::number::parse_double;
use crate::java::regex::Regex;
use crate::java::text::{hash_code, length};
use crate::prelude::*;
use crate::record::excerpt;

/// Text after a date is looked for only this far into a cell.
const LONGEST_DATE: usize = 64;

pub struct Rules(Vec<Rule>);

struct Rule {
    /// As it was written.
    text: Text,
    optional: bool,
    test: Test,
}

enum Test {
    Any,
    Parses(fn(&str) -> bool),
    Date(DatePattern),
    Longs(RangeInclusive<i64>),
    Doubles(RangeInclusive<f64>),
    Lengths(Vec<RangeInclusive<usize>>),
    Contains(Vec<String>, bool),
    Among(Vec<String>),
    Hashes(Vec<i32>),
    Matches(Regex),
    Constant,
    Unique,
    UniqueHash,
}

impl Rules {
    pub fn any(columns: usize) -> Self {
        Self((0..columns).map(|_| Rule { text: Text::default(), optional: true, test: Test::Any }).collect())
    }
}

impl Value for Rules {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        let mut depth = 0;
        let is_between = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        };
        text.split(is_between).map(Rule::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Rule {
    fn parse(text: &str) -> Result<Self, Cause> {
        let text = text.trim();
        let malformed = || Cause::malformed(text, "a rule such as ParseInt(), StrMinMax(1,5) or Optional(ParseBool())");
        let (mut name, mut argument) = call(text).ok_or_else(malformed)?;
        let mut optional = false;
        while name == "optional" {
            (name, argument) = call(argument).filter(|(name, _)| name != "null").ok_or_else(malformed)?;
            optional = true;
        }
        let quoted = || {
            let mut letters = argument.chars();
            letters.next().and(letters.next_back()).map(|_| letters.as_str()).ok_or_else(malformed)
        };
        let test = match (name.as_str(), argument) {
            ("parsedate", _) => Test::Date(
                DatePattern::lenient(quoted()?).map_err(|error| Cause::invalid(error, "correct the pattern"))?,
            ),
            ("strregex", _) if quoted()?.is_empty() => return Err(malformed()),
            ("strregex", _) => Test::Matches(Regex::new(quoted()?)?),
            (name, _) => Test::simple(name, argument).ok_or_else(malformed)?,
        };
        Ok(Self { text: text.into(), optional: optional || name == "null", test })
    }
}

/// The name, in lower case, and what is in the parentheses, if there are any.
fn call(text: &str) -> Option<(String, &str)> {
    let (name, rest) = text.split_once('(').unwrap_or((text, ")"));
    Some((name.to_lowercase(), rest.strip_suffix(')')?))
}

fn numbers<T: FromStr>(argument: &str) -> Option<Vec<T>> {
    argument.split(',').map(|number| number.parse().ok()).collect()
}

fn range<T: FromStr + PartialOrd + Copy>(argument: &str) -> Option<RangeInclusive<T>> {
    numbers(argument)?.first_chunk().map(|&[least, most]| least..=most).filter(|range| !range.is_empty())
}

impl Test {
    fn simple(name: &str, argument: &str) -> Option<Self> {
        let words =
            || argument.replace('"', "").split(',').map(|word| word.trim_start_matches(' ').to_owned()).collect();
        Some(match (name, argument) {
            ("null" | "notnull" | "strnotnullorempty", "") => Self::Any,
            ("parseint", "") => Self::Parses(|cell| cell.parse::<i32>().is_ok()),
            ("parselong", "") => Self::Longs(i64::MIN..=i64::MAX),
            ("parsedouble", "") => Self::Parses(|cell| parse_double(cell).is_some()),
            ("parsebigdecimal", "") => Self::Parses(|cell| !cell.contains('_') && cell.parse::<BigDecimal>().is_ok()),
            ("parsechar", "") => Self::Lengths(vec![1..=1]),
            ("parsebool", "") => Self::Parses(|cell| {
                ["1", "true", "t", "y", "0", "false", "f", "n"].iter().any(|word| cell.eq_ignore_ascii_case(word))
            }),
            ("equals", "") => Self::Constant,
            ("unique", "") => Self::Unique,
            ("uniquehashcode", "") => Self::UniqueHash,
            ("lminmax", _) => Self::Longs(range(argument)?),
            ("dminmax", _) => Self::Doubles(range(&argument.replace(' ', ""))?),
            ("strminmax", _) => Self::Lengths(vec![range(argument)?]),
            ("strlen", _) => {
                Self::Lengths(numbers::<usize>(argument)?.into_iter().map(|length| length..=length).collect())
            }
            ("requirehashcode", _) => Self::Hashes(numbers(argument)?),
            ("forbidsubstr", _) => Self::Contains(words(), false),
            ("requiresubstr", _) => Self::Contains(words(), true),
            ("isincludedin", _) => Self::Among(words()),
            _ => return None,
        })
    }

    fn passes(&self, cell: &str, seen: &mut HashSet<Text>) -> Result<bool> {
        Ok(match self {
            Self::Any => true,
            Self::Parses(parses) => parses(cell),
            Self::Date(pattern) => starts_with_date(cell, pattern),
            Self::Longs(range) => cell.parse::<i64>().is_ok_and(|number| range.contains(&number)),
            Self::Doubles(range) => parse_double(cell).is_some_and(|number| number.is_nan() || range.contains(&number)),
            Self::Lengths(ranges) => ranges.iter().any(|range| range.contains(&length(cell))),
            Self::Contains(words, wanted) => words.iter().any(|word| cell.contains(word)) == *wanted,
            Self::Among(words) => words.iter().any(|word| word == cell),
            Self::Hashes(hashes) => hashes.contains(&hash_code(cell)),
            Self::Matches(pattern) => pattern.matches(cell)?,
            Self::Constant if !seen.is_empty() => seen.contains(cell),
            Self::Constant | Self::Unique => seen.insert(cell.into()),
            Self::UniqueHash => seen.insert(hash_code(cell).into_text()),
        })
    }
}

/// Java's `SimpleDateFormat` ignores what follows a date.
fn starts_with_date(cell: &str, pattern: &DatePattern) -> bool {
    let ends = cell.char_indices().take(LONGEST_DATE).filter(|(_, letter)| !letter.is_ascii_digit()).map(|(at, _)| at);
    std::iter::once(cell.len()).chain(ends).any(|end| pattern.is_real_date(&cell[..end], None))
}

/// The rules, with what each column has had so far.
pub struct Checker<'a>(Vec<(&'a Rule, HashSet<Text>)>);

impl<'a> Checker<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self(rules.0.iter().map(|rule| (rule, HashSet::new())).collect())
    }

    /// What is wrong with the row: its first fault, or all.
    pub fn check(&mut self, row: &Rows, all: bool) -> Result<Option<String>> {
        let (line, found, expected) = (row.line(), row.cells().count(), self.0.len());
        if found != expected {
            return Ok(Some(format!("line {line}: {found} columns, not {expected}; check the Delimiter Character")));
        }
        let mut faults = Vec::new();
        for (index, (cell, (rule, seen))) in row.cells().zip(&mut self.0).enumerate() {
            let passes = if cell.is_empty() { rule.optional } else { rule.test.passes(cell, seen)? };
            if !passes {
                faults.push(format!("line {line}, column {}: {:?} fails {}", index + 1, excerpt(cell), rule.text));
                if !all {
                    break;
                }
            }
        }
        Ok((!faults.is_empty()).then(|| faults.join("; ")))
    }
}

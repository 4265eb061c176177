//! Compiles a pattern's letters to the items that formatting and parsing walk.

use std::iter::Peekable;
use std::str::Chars;

use super::field::{Field, Style};
use super::{Error, Result};

/// How deep optional sections may nest.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone)]
pub(super) enum Item {
    Literal(char),
    Number(Number),
    Name(Field, Style),
    Offset(OffsetForm),
    /// `GMT+8`, or in full `GMT+08:00`.
    GmtOffset {
        full: bool,
    },
    ZoneId,
    ZoneName {
        full: bool,
        generic: bool,
    },
    Optional(Vec<Item>),
    Padded(usize, Box<Item>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Digits {
    /// A minus sign where needed.
    Signed,
    Unsigned,
    /// Also a plus sign when there are more digits than the least width.
    SignedWhenWide,
    /// Two digits for 2000 to 2099.
    TwoDigitYear,
    /// The leading digits of a fraction of a second.
    Fraction,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Number {
    pub field: Field,
    pub digits: Digits,
    pub min: usize,
    pub max: usize,
    /// The digits to leave for the fixed-width numbers that follow directly, as in `yyyyMMdd`.
    pub reserved: usize,
    /// Whether the neighbours make even lenient parsing keep to the width.
    pub hemmed_in: bool,
}

impl Number {
    pub fn has_one_width(&self) -> bool {
        self.min == self.max && matches!(self.digits, Digits::Unsigned | Digits::TwoDigitYear | Digits::Fraction)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct OffsetForm {
    pub colon: bool,
    pub minutes_always: bool,
    pub seconds: bool,
    pub zero: &'static str,
}

impl OffsetForm {
    /// `+01:30`, as in a zone id.
    pub const ID: Self = Self { colon: true, minutes_always: true, seconds: true, zero: "Z" };
}

pub(super) fn compile(pattern: &str) -> Result<Vec<Item>> {
    section(&mut pattern.chars().peekable(), 0)
}

fn refuse<T>(what: impl Into<String>) -> Result<T> {
    Err(Error::Pattern(what.into()))
}

fn section(chars: &mut Peekable<Chars>, depth: usize) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    while let Some(c) = chars.next() {
        match c {
            'p' => {
                let width = run_length(chars, c);
                let Some(letter) = chars.next_if(char::is_ascii_alphabetic) else {
                    return refuse("a \"p\" with nothing to pad");
                };
                items.push(Item::Padded(width, letters(letter, run_length(chars, letter))?.into()));
            }
            'A'..='Z' | 'a'..='z' => items.push(letters(c, run_length(chars, c))?),
            '\'' => items.extend(quoted(chars)?.chars().map(Item::Literal)),
            '[' if depth == MAX_DEPTH => return refuse(format!("sections nested more than {MAX_DEPTH} deep")),
            '[' => items.push(Item::Optional(section(chars, depth + 1)?)),
            ']' if depth == 0 => return refuse("a \"]\" that closes nothing"),
            ']' => break,
            '{' | '}' | '#' => return refuse(format!("the reserved character {c:?} outside quotes")),
            _ => items.push(Item::Literal(c)),
        }
    }
    share_digits(&mut items);
    Ok(items)
}

fn run_length(chars: &mut Peekable<Chars>, letter: char) -> usize {
    1 + std::iter::from_fn(|| chars.next_if_eq(&letter)).count()
}

fn quoted(chars: &mut Peekable<Chars>) -> Result<String> {
    let mut text = String::new();
    loop {
        match chars.next() {
            None => return refuse("a quote that is not closed"),
            Some('\'') if chars.next_if_eq(&'\'').is_none() => break,
            Some(c) => text.push(c),
        }
    }
    Ok(if text.is_empty() { "'".into() } else { text })
}

/// Settles how numbers with nothing between them divide a run of digits: the first takes what the others leave.
fn share_digits(items: &mut [Item]) {
    let mut first: Option<&mut Number> = None;
    for item in items {
        match (item, &mut first) {
            (Item::Number(number), Some(first)) if number.has_one_width() => {
                first.reserved += number.max;
                number.hemmed_in = true;
            }
            (Item::Number(number), first) => {
                if let Some(first) = first.replace(number) {
                    (first.hemmed_in, first.reserved) = (true, 0);
                }
            }
            (_, first) => *first = None,
        }
    }
}

fn letters(letter: char, count: usize) -> Result<Item> {
    let number =
        |field, digits, min, max| Item::Number(Number { field, digits, min, max, reserved: 0, hemmed_in: false });
    let year = |field| match count {
        2 => number(field, Digits::TwoDigitYear, 2, 2),
        1 | 3 => number(field, Digits::Signed, count, 19),
        _ => number(field, Digits::SignedWhenWide, count, 19),
    };
    let small =
        |field| if count == 1 { number(field, Digits::Signed, 1, 19) } else { number(field, Digits::Unsigned, 2, 2) };
    let name = |field| Item::Name(field, [Style::Short, Style::Full, Style::Narrow][count.saturating_sub(3)]);
    let offset = |zero| {
        Item::Offset(OffsetForm {
            colon: count == 3 || count == 5,
            minutes_always: count > 1,
            seconds: count > 3,
            zero,
        })
    };
    Ok(match (letter, count) {
        ('G', 1..=5) => name(Field::Era),
        ('u', 1..=19) => year(Field::Year),
        ('y', 1..=19) => year(Field::YearOfEra),
        ('Y', 1..=19) => year(Field::WeekYear),
        ('Q' | 'q', 1..=2) => small(Field::Quarter),
        ('Q' | 'q', 3..=5) => name(Field::Quarter),
        ('M' | 'L', 1..=2) => small(Field::Month),
        ('M' | 'L', 3..=5) => name(Field::Month),
        ('w', 1..=2) => number(Field::WeekOfYear, Digits::Unsigned, count, 2),
        ('W', 1) => number(Field::WeekOfMonth, Digits::Unsigned, 1, 1),
        ('F', 1) => small(Field::AlignedWeek),
        ('D', 1) => small(Field::DayOfYear),
        ('D', 2..=3) => number(Field::DayOfYear, Digits::Unsigned, count, 3),
        ('d', 1..=2) => small(Field::DayOfMonth),
        ('g', 1..=19) => number(Field::JulianDay, Digits::Signed, count, 19),
        ('e', 1..=2) | ('c', 1) => number(Field::LocalDayOfWeek, Digits::Unsigned, count, count),
        ('E', 1..=5) | ('e' | 'c', 3..=5) => name(Field::DayOfWeek),
        ('a', 1) => name(Field::AmPm),
        ('B', 1 | 4 | 5) => name(Field::DayPeriod),
        ('H', 1..=2) => small(Field::Hour),
        ('k', 1..=2) => small(Field::ClockHour),
        ('K', 1..=2) => small(Field::HourOfAmPm),
        ('h', 1..=2) => small(Field::ClockHourOfAmPm),
        ('m', 1..=2) => small(Field::Minute),
        ('s', 1..=2) => small(Field::Second),
        ('S', 1..=9) => number(Field::Nano, Digits::Fraction, count, count),
        ('n', 1..=19) => number(Field::Nano, Digits::Unsigned, count, 19),
        ('A', 1..=19) => number(Field::MilliOfDay, Digits::Unsigned, count, 19),
        ('N', 1..=19) => number(Field::NanoOfDay, Digits::Unsigned, count, 19),
        ('V', 2) => Item::ZoneId,
        ('z', 1..=4) | ('v', 1 | 4) => Item::ZoneName { full: count == 4, generic: letter == 'v' },
        ('O', 1 | 4) | ('Z', 4) => Item::GmtOffset { full: count == 4 },
        ('Z', 1..=3) => Item::Offset(OffsetForm { colon: false, minutes_always: true, seconds: false, zero: "+0000" }),
        ('X', 1..=5) | ('Z', 5) => offset("Z"),
        ('x', 1) => offset("+00"),
        ('x', 2 | 4) => offset("+0000"),
        ('x', 3 | 5) => offset("+00:00"),
        _ => {
            return refuse(format!(
                "{:?}, which means nothing (put text in single quotes)",
                letter.to_string().repeat(count)
            ));
        }
    })
}

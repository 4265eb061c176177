//! Rules that look for bytes at given places.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::java::regex::Regex;
use crate::prelude::*;

/// How far a regular expression may read.
const REGEX_REACH: usize = 8 << 10;

pub struct Magic {
    pub mime_type: Text,
    pub priority: u32,
    pub rule: Rule,
}

#[derive(Default)]
pub struct Rule {
    pub test: Option<Test>,
    /// Of which `needed` must match too, if there are any.
    pub further: Vec<Rule>,
    pub needed: usize,
}

impl Rule {
    pub fn matches(&self, head: &[u8]) -> bool {
        let enough =
            || self.further.iter().filter(|rule| rule.matches(head)).nth(self.needed.saturating_sub(1)).is_some();
        self.test.as_ref().is_none_or(|test| test.matches(head)) && (self.further.is_empty() || enough())
    }

    /// Among rules of one priority, the one that compares more bytes wins.
    pub fn size(&self) -> usize {
        let own =
            self.test.as_ref().map_or(0, |test| if test.regex.is_some() { REGEX_REACH } else { test.bytes.len() });
        own + self.further.iter().map(Self::size).max().unwrap_or(0)
    }
}

pub struct Test {
    starts: RangeInclusive<usize>,
    bytes: Vec<u8>,
    mask: Vec<u8>,
    ignore_case: bool,
    /// Compiled when it is first needed, as most content is known before the search gets that far.
    regex: Option<OnceLock<Option<Regex>>>,
}

impl Test {
    /// From the attributes of a `match` element, if they make sense.
    pub fn new(kind: &str, offset: &str, value: &str, mask: Option<&str>) -> Option<Self> {
        let (first, last) = offset.split_once(':').unwrap_or((offset, offset));
        let ignore_case = kind == "stringignorecase";
        let bytes = decode(kind, value).filter(|bytes| !bytes.is_empty())?;
        Some(Self {
            starts: first.parse().ok()?..=last.parse().ok()?,
            bytes: if ignore_case { bytes.to_ascii_lowercase() } else { bytes },
            mask: mask.map_or(Some(Vec::new()), |mask| decode(kind, mask))?,
            ignore_case,
            regex: (kind == "regex").then(OnceLock::new),
        })
    }

    fn matches(&self, head: &[u8]) -> bool {
        let slack = self.starts.end().saturating_sub(*self.starts.start());
        let reach = if self.regex.is_some() { REGEX_REACH } else { self.bytes.len() };
        let window = head.get(*self.starts.start()..).unwrap_or_default();
        let window = &window[..window.len().min(slack.saturating_add(reach))];
        if let Some(regex) = &self.regex {
            let anchor = if slack == 0 { r"\A" } else { "" };
            let regex = regex.get_or_init(|| Regex::new(&format!("{anchor}(?:{})", latin1(&self.bytes))).ok());
            let text = latin1(window);
            let found = regex.as_ref().and_then(|regex| regex.find(&text).ok()?);
            return found.is_some_and(|found| text[..found.start].chars().count() <= slack);
        }
        if self.mask.is_empty() && !self.ignore_case && slack > 0 {
            return memchr::memmem::find(window, &self.bytes).is_some();
        }
        window.windows(self.bytes.len()).any(|seen| {
            seen.iter().zip(&self.bytes).zip(self.mask.iter().chain(std::iter::repeat(&0xff))).all(
                |((seen, wanted), mask)| {
                    (if self.ignore_case { seen.to_ascii_lowercase() } else { *seen } ^ wanted) & mask == 0
                },
            )
        })
    }
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn decode(kind: &str, value: &str) -> Option<Vec<u8>> {
    let hexadecimal = value.strip_prefix("0x");
    let number =
        || hexadecimal.map_or_else(|| u64::from_str_radix(value, 8), |digits| u64::from_str_radix(digits, 16)).ok();
    match (kind, hexadecimal) {
        ("string" | "stringignorecase" | "regex" | "unicodeLE" | "unicodeBE", Some(digits)) => {
            hex::decode(&digits.as_bytes()[..digits.len() & !1]).ok()
        }
        ("string" | "stringignorecase" | "regex", _) => {
            Some(unescape(value)?.into_iter().map(|unit| unit as u8).collect())
        }
        ("unicodeLE", _) => Some(unescape(value)?.into_iter().flat_map(u16::to_le_bytes).collect()),
        ("unicodeBE", _) => Some(unescape(value)?.into_iter().flat_map(u16::to_be_bytes).collect()),
        ("byte", _) => Some(hexadecimal.unwrap_or(value).into()),
        ("host16" | "little16", _) => Some((number()? as u16).to_le_bytes().into()),
        ("big16", _) => Some((number()? as u16).to_be_bytes().into()),
        ("host32" | "little32", _) => Some((number()? as u32).to_le_bytes().into()),
        ("big32", _) => Some((number()? as u32).to_be_bytes().into()),
        _ => None,
    }
}

/// Reads `\\`, `\r`, `\n`, `\xFF` and up to three octal digits.
fn unescape(mut rest: &str) -> Option<Vec<u16>> {
    let mut units = Vec::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        let (unit, length) = match escape.bytes().next()? {
            b'\\' => (b'\\'.into(), 1),
            b'r' => (b'\r'.into(), 1),
            b'n' => (b'\n'.into(), 1),
            b'x' => (u16::from_str_radix(escape.get(1..3)?, 16).ok()?, 3),
            _ => {
                let length = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
                (u16::from_str_radix(&escape[..length], 8).unwrap_or(0), length)
            }
        };
        units.extend(before.encode_utf16().chain([unit]));
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    Some(units)
}

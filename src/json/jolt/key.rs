//! The syntax of a key in a shift or modify specification, and of each part of an output path.

use std::fmt;

use smol_str::SmolStr;

use super::path::Path;
use super::pattern::Pattern;
use super::{SpecError, index, invalid};
use crate::java::text;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Key {
    Literal(SmolStr),
    Pattern(Pattern),
    /// Text with `&` references in it.
    Template(Template),
    /// `@`: the value here.
    This,
    /// `$`: a matched name, as a value.
    Name(Reference),
    /// `#text`: that text, as a value.
    Constant(SmolStr),
    Lookup(Lookup),
    Index(Index),
}

/// `&(up,group)`: the name matched `up` levels above, or what one of its stars matched.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Reference {
    pub up: usize,
    pub group: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Template {
    /// Each reference, with the text before it.
    pub pieces: Vec<(SmolStr, Reference)>,
    pub tail: SmolStr,
}

/// `@(up,path)`: a value elsewhere in the document.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Lookup {
    pub up: usize,
    pub path: Path,
}

/// What stands between `[` and `]`.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Index {
    Append,
    Fixed(usize),
    Name(Reference),
    /// `[#up]`: how many matches that level has had.
    Count(usize),
    Lookup(Lookup),
}

impl Key {
    pub fn parse(written: &str) -> Result<Self, SpecError> {
        let (text, marks) = unescape(written);
        let count = |mark: char| marks.matches(mark).count();
        let key = match marks.chars().next() {
            _ if text == "@" && marks == "@" => Some(Self::This),
            Some('$') => text.strip_prefix('$').and_then(Reference::parse).map(Self::Name),
            Some('#') => text.strip_prefix('#').and_then(unwrap).map(|text| Self::Constant(text.into())),
            Some('[') => match text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
                Some(inside) if count('[') == 1 && count(']') == 1 => Index::parse(inside)?.map(Self::Index),
                _ => None,
            },
            Some('@') => Lookup::parse(written)?.map(Self::Lookup),
            _ if count('@') > 0 => return invalid(format!("{written:?} has `@` after its start; escape it as \\\\@")),
            _ if count('&') > 0 && count('*') > 0 => return invalid(format!("{written:?} mixes `*` with `&`")),
            _ if count('&') > 0 => Template::parse(&text).map(Self::Template),
            _ if count('*') > 0 => Some(Self::Pattern(Pattern::new(&text))),
            _ => Some(Self::Literal(text.into())),
        };
        key.map_or_else(|| invalid(format!("{written:?} is malformed")), Ok)
    }
}

/// Refuses two keys of one object that mean the same, such as `a` and `a|b`.
pub(super) fn check_distinct<'a>(keys: impl Iterator<Item = &'a Key>) -> Result<(), SpecError> {
    let mut seen = std::collections::HashSet::new();
    match keys.map(|key| format!("{key:?}")).find(|key| !seen.insert(key.clone())) {
        Some(key) => invalid(format!("a key is given twice: {key}")),
        None => Ok(()),
    }
}

/// The text without its backslashes, and the characters of it that were not escaped.
fn unescape(written: &str) -> (String, String) {
    let (mut text, mut marks) = (String::new(), String::new());
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            text.extend(characters.next());
        } else {
            text.push(character);
            marks.push(character);
        }
    }
    (text, marks)
}

/// `x` from `x` or `(x)`.
fn unwrap(text: &str) -> Option<&str> {
    match text.strip_prefix('(') {
        Some(inside) => inside.strip_suffix(')'),
        None => Some(text).filter(|text| !text.is_empty()),
    }
}

impl Reference {
    /// Reads what follows the `&` or `$`.
    fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix('(') {
            None if text.is_empty() => Some(Self::default()),
            None => Some(Self { up: index(text)?, group: 0 }),
            Some(inside) => match text::split(inside.strip_suffix(')')?, ",")[..] {
                [up] => Some(Self { up: index(up)?, group: 0 }),
                [up, group] => Some(Self { up: index(up)?, group: index(group)? }),
                _ => None,
            },
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "&({},{})", self.up, self.group)
    }
}

impl Template {
    fn parse(mut text: &str) -> Option<Self> {
        let mut pieces = Vec::new();
        while let Some((before, after)) = text.split_once('&') {
            text = after.trim_start_matches(|next| matches!(next, '0'..='9' | '(' | ')' | ','));
            pieces.push((before.into(), Reference::parse(&after[..after.len() - text.len()])?));
        }
        Some(Self { pieces, tail: text.into() })
    }
}

impl fmt::Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|(before, reference)| write!(formatter, "{before}{reference}"))?;
        formatter.write_str(&self.tail)
    }
}

impl Lookup {
    fn parse(written: &str) -> Result<Option<Self>, SpecError> {
        let inside = written.strip_prefix('@').and_then(unwrap);
        let Some(inside) = inside.filter(|it| !it.is_empty() && !it.contains(['@', '*']) && !it.contains("[]")) else {
            return Ok(None);
        };
        let (up, path) = match inside.starts_with(|first: char| first.is_ascii_digit()) {
            true => inside.split_once(',').unwrap_or((inside, "")),
            false => ("0", inside),
        };
        index(up).map(|up| Ok(Self { up, path: Path::parse(path)? })).transpose()
    }
}

impl Index {
    fn parse(inside: &str) -> Result<Option<Self>, SpecError> {
        Ok(match inside.as_bytes() {
            [] => Some(Self::Append),
            [b'#'] => Some(Self::Count(0)),
            [b'#', ..] => index(&inside[1..]).map(Self::Count),
            [b'&', ..] => Reference::parse(&inside[1..]).map(Self::Name),
            [b'@', ..] => Lookup::parse(inside)?.map(Self::Lookup),
            _ => index(inside).map(Self::Fixed),
        })
    }
}

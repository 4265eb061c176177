//! `java.util.regex`: Java's syntax and meaning on the engines of the `regex` family.
//!
//! A pattern runs in linear time unless it needs backtracking (look-around, back-references, possessive
//! quantifiers, atomic groups). One that does is stopped after [`BACKTRACK_LIMIT`] steps.

mod class;
mod engine;
mod glob;
mod property;
mod replace;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::{BitOr, Range};
use std::sync::Arc;

use engine::{Program, Scope, Search};
pub use glob::from_glob;
pub use replace::quote_replacement;

/// How often one search may backtrack before it is given up. Unoptimised tests would be slow to get that far.
pub const BACKTRACK_LIMIT: usize = if cfg!(test) { 1_000_000 } else { 50_000_000 };

/// Why a pattern cannot be compiled or run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{reason} at character {position} of the regular expression")]
    Syntax { reason: &'static str, position: usize },
    #[error("the regular expression uses {0}, which is not supported")]
    Unsupported(String),
    #[error("the regular expression backtracks too much on this text (the limit is {BACKTRACK_LIMIT} steps)")]
    Backtracking,
    #[error("the replacement {0}")]
    Replacement(String),
}

impl Error {
    /// Whether Java would have accepted the pattern.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported(_))
    }
}

type Result<T> = std::result::Result<T, Error>;

/// The flags of `Pattern.compile`, joined with `|`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const UNIX_LINES: Self = Self(1);
    pub const CASE_INSENSITIVE: Self = Self(1 << 1);
    pub const COMMENTS: Self = Self(1 << 2);
    pub const MULTILINE: Self = Self(1 << 3);
    pub const LITERAL: Self = Self(1 << 4);
    pub const DOTALL: Self = Self(1 << 5);
    pub const UNICODE_CASE: Self = Self(1 << 6);
    pub const UNICODE_CHARACTER_CLASS: Self = Self(1 << 7);

    /// These flags if `condition` holds, and otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A compiled `Pattern`. Clones share it. Positions are byte offsets.
#[derive(Clone)]
pub struct Regex(Arc<Program>);

impl Regex {
    pub fn new(pattern: &str) -> Result<Self> {
        Self::with_flags(pattern, Flags::NONE)
    }

    pub fn with_flags(pattern: &str, flags: Flags) -> Result<Self> {
        Ok(Self(Arc::new(Program::new(pattern, flags)?)))
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// The number of capturing groups, not counting group 0.
    pub fn group_count(&self) -> usize {
        self.0.translation.groups
    }

    /// Each named group with its number, in order.
    pub fn named_groups(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.translation.names.iter().map(|(name, group)| (name.as_str(), *group))
    }

    pub fn group_named(&self, name: &str) -> Option<usize> {
        self.named_groups().find_map(|(candidate, group)| (candidate == name).then_some(group))
    }

    /// Whether the pattern matches all of `text`: `Matcher.matches`.
    pub fn matches(&self, text: &str) -> Result<bool> {
        Search::new(&self.0, text, Scope::Whole).exists()
    }

    /// Whether the pattern matches anywhere in `text`: `Matcher.find`.
    pub fn is_found_in(&self, text: &str) -> Result<bool> {
        Search::new(&self.0, text, Scope::Anywhere).exists()
    }

    pub fn find(&self, text: &str) -> Result<Option<Range<usize>>> {
        Search::new(&self.0, text, Scope::Anywhere).next_range()
    }

    pub fn find_iter<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<Range<usize>>> + 'a {
        let mut search = Search::new(&self.0, text, Scope::Anywhere);
        std::iter::from_fn(move || search.next_range().transpose())
    }

    /// The groups of the first match.
    pub fn captures<'t>(&self, text: &'t str) -> Result<Option<Captures<'t>>> {
        Search::new(&self.0, text, Scope::Anywhere).next_captures()
    }

    /// The groups of a match of all of `text`.
    pub fn captures_whole<'t>(&self, text: &'t str) -> Result<Option<Captures<'t>>> {
        Search::new(&self.0, text, Scope::Whole).next_captures()
    }

    pub fn captures_iter<'t>(&self, text: &'t str) -> impl Iterator<Item = Result<Captures<'t>>> {
        let mut search = Search::new(&self.0, text, Scope::Anywhere);
        std::iter::from_fn(move || search.next_captures().transpose())
    }

    /// `Pattern.split`. A positive `limit` is the most parts to make; 0 drops empty parts from the end, as
    /// `String.split` does; a negative one keeps them.
    pub fn split<'t>(&self, text: &'t str, limit: i32) -> Result<Vec<&'t str>> {
        let mut parts = Vec::new();
        let mut rest = 0;
        for found in self.find_iter(text) {
            let found = found?;
            if usize::try_from(limit) == Ok(parts.len() + 1) {
                break;
            }
            if found.end > 0 {
                parts.push(&text[rest..found.start]);
                rest = found.end;
            }
        }
        parts.push(&text[rest..]);
        while limit == 0 && rest > 0 && parts.pop_if(|part| part.is_empty()).is_some() {}
        Ok(parts)
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Regex").field(&self.as_str()).finish()
    }
}

/// `Pattern.quote`: a pattern that matches `text` itself.
pub fn quote(text: &str) -> String {
    format!(r"\Q{}\E", text.replace(r"\E", r"\E\\E\Q"))
}

/// One match with its groups. Group 0 is the match itself.
#[derive(Debug, Clone)]
pub struct Captures<'t> {
    text: &'t str,
    range: Range<usize>,
    /// From group 1 on, so that a pattern without groups allocates nothing.
    groups: Vec<Option<Range<usize>>>,
}

impl<'t> Captures<'t> {
    /// Where the match is.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Where a group is, or `None` if there is no such group or it took no part.
    pub fn range_of(&self, group: usize) -> Option<Range<usize>> {
        if group == 0 { Some(self.range()) } else { self.groups.get(group - 1)?.clone() }
    }

    pub fn get(&self, group: usize) -> Option<&'t str> {
        Some(&self.text[self.range_of(group)?])
    }
}

//! `java.time.format.DateTimeFormatter` in US English, and Java's zone ids.
//!
//! A count since 1970 may lie in any year, but a parsed `Date` or `Timestamp` only between -9999 and 9999.

mod field;
mod format;
mod parse;
mod pattern;
mod resolve;
#[cfg(test)]
mod tests;
mod zone;

use std::sync::Arc;

pub use format::Moment;
use pattern::Item;
pub use resolve::Parsed;
pub use zone::Zone;

/// Why a pattern, a zone or a date is refused. No message repeats the text that was parsed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the date pattern has {0}")]
    Pattern(String),
    #[error("{0:?} is not a time zone")]
    Zone(String),
    #[error("the text does not fit the date pattern {pattern:?} at character {position}")]
    Mismatch { pattern: String, position: usize },
    #[error("the date has an impossible {0}")]
    Impossible(&'static str),
    #[error("the date pattern needs the {0}, which the value lacks")]
    Lacks(&'static str),
    #[error("the date pattern does not give {0}")]
    Incomplete(&'static str),
}

type Result<T> = std::result::Result<T, Error>;

/// A compiled pattern such as `yyyy-MM-dd HH:mm:ss`. Clones share it.
#[derive(Debug, Clone)]
pub struct DatePattern {
    source: Arc<str>,
    items: Arc<[Item]>,
    lenient: bool,
}

impl DatePattern {
    /// `DateTimeFormatter.ofPattern`, as records and RecordPath use it: parsing minds widths and letter case.
    pub fn new(pattern: &str) -> Result<Self> {
        Ok(Self { source: pattern.into(), items: pattern::compile(pattern)?.into(), lenient: false })
    }

    /// The pattern as Expression Language's `toDate` uses it: parsing takes numbers of any width, and names of any
    /// length and letter case.
    pub fn lenient(pattern: &str) -> Result<Self> {
        Ok(Self { lenient: true, ..Self::new(pattern)? })
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub fn format(&self, moment: &Moment) -> Result<String> {
        let mut output = String::with_capacity(self.source.len() + 8);
        self.format_into(moment, &mut output)?;
        Ok(output)
    }

    pub fn format_into(&self, moment: &Moment, output: &mut String) -> Result<()> {
        format::write(&self.items, moment, output)
    }

    /// Parses all of `text`.
    pub fn parse(&self, text: &str) -> Result<Parsed> {
        let mismatch = |at: usize| Error::Mismatch {
            pattern: self.source.to_string(),
            position: text.char_indices().take_while(|(index, _)| *index < at).count() + 1,
        };
        parse::read(&self.items, text, self.lenient).map_err(mismatch)?.resolve()
    }

    /// Whether all of `text` fits the pattern and names a day that exists and, in `zone`, a time that was not skipped.
    pub fn is_real_date(&self, text: &str, zone: Option<&Zone>) -> bool {
        parse::read(&self.items, text, self.lenient).is_ok_and(|fields| fields.is_real(zone).is_some())
    }
}

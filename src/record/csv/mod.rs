//! Records as delimited text, in the dialects of Apache Commons CSV.

mod reader;
mod rows;
mod writer;

pub use reader::{CsvReader, Header, header_schema, infer};
pub use rows::Rows;
pub use writer::CsvWriter;

use super::{Error, Result};
use crate::flowfile::Text;
use crate::java::charset::Charset;

/// Which values a writer puts in quotes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quoting {
    All,
    Minimal,
    NonNumeric,
    /// Special characters are escaped instead.
    None,
}

#[derive(Debug, Clone)]
pub struct Dialect {
    pub charset: Charset,
    pub separator: char,
    pub quote: Option<char>,
    pub escape: Option<char>,
    /// Whether an escape before an ordinary character stays in the value.
    pub idle_escapes: bool,
    /// Starts a line that is skipped.
    pub comment: Option<char>,
    /// The text that stands for null.
    pub null: Option<Text>,
    /// Take white space off both ends of every value, quoted or not.
    pub trim: bool,
    /// Take white space off what is not in quotes.
    pub ignore_spaces: bool,
    /// Whether an empty line is a row, where the file has one column.
    pub empty_rows: bool,
    /// Accept text after a closing quote, and a quote that is never closed.
    pub forgiving: bool,
    pub blank_names: bool,
    pub repeated_names: bool,
    /// Take one more pair of double quotes off a string after it is read.
    pub strip_quotes: bool,
    /// Take a pair of double quotes off every value before that, as FastCSV's reader does.
    pub strip_quotes_first: bool,
    /// Refuse a row that has more or fewer values than the header has names.
    pub even_rows: bool,
    pub quoting: Quoting,
    /// What a writer ends a row with. A reader takes any line break.
    pub line_end: Text,
    pub trailing_separator: bool,
}

impl Dialect {
    pub fn rfc_4180() -> Self {
        Self {
            charset: Charset::UTF_8,
            separator: ',',
            quote: Some('"'),
            escape: None,
            idle_escapes: true,
            comment: None,
            null: None,
            trim: false,
            ignore_spaces: false,
            empty_rows: true,
            forgiving: false,
            blank_names: false,
            repeated_names: true,
            strip_quotes: true,
            strip_quotes_first: false,
            even_rows: false,
            quoting: Quoting::Minimal,
            line_end: "\r\n".into(),
            trailing_separator: false,
        }
    }

    pub fn excel() -> Self {
        Self { forgiving: true, blank_names: true, ..Self::rfc_4180() }
    }

    pub fn tab_delimited() -> Self {
        Self { separator: '\t', ignore_spaces: true, empty_rows: false, ..Self::rfc_4180() }
    }

    pub fn mysql() -> Self {
        let null = Some("\\N".into());
        Self { separator: '\t', quote: None, escape: Some('\\'), null, line_end: "\n".into(), ..Self::rfc_4180() }
    }

    pub fn informix() -> Self {
        Self { separator: '|', escape: Some('\\'), ..Self::informix_csv() }
    }

    pub fn informix_csv() -> Self {
        Self { empty_rows: false, line_end: "\n".into(), ..Self::rfc_4180() }
    }

    /// What NiFi's custom format is when none of its settings is changed.
    pub fn custom() -> Self {
        Self { escape: Some('\\'), trim: true, blank_names: true, ..Self::informix_csv() }
    }

    /// Refuses settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        let separator = Some(self.separator);
        let clash = if [self.quote, self.escape, self.comment].contains(&separator) {
            "Value Separator must differ from Quote Character, Escape Character and Comment Marker"
        } else if self.comment.is_some() && [self.quote, self.escape].contains(&self.comment) {
            "Comment Marker must differ from Quote Character and Escape Character"
        } else if [separator, self.quote, self.escape, self.comment]
            .iter()
            .any(|mark| matches!(mark, Some('\n' | '\r')))
        {
            "a line break cannot separate, quote or escape values"
        } else if self.quoting == Quoting::None && self.escape.is_none() {
            "values that are not quoted need an Escape Character"
        } else {
            return Ok(());
        };
        Err(Error::data(clash))
    }
}

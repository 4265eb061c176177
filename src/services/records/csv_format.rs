//! The properties that give CSV's reader and writer their dialect.

use crate::java::charset::Charset;
use crate::java::text::from_utf16;
use crate::prelude::*;
use crate::record::csv::{Dialect, Quoting};

pub const PACKAGE: &str = "org.apache.nifi.csv";
const CSV_FORMAT: &str = "CSV Format";

choices!(pub Format {
    /// As the other properties say.
    Custom = "custom" shown "Custom Format",
    /// Commas, double quotes that are doubled within a value, and CRLF.
    Rfc4180 = "rfc-4180" shown "RFC 4180",
    /// RFC 4180, but stray quotes and columns without a name are accepted.
    Excel = "excel" shown "Microsoft Excel",
    /// Tabs, with spaces around a value ignored.
    TabDelimited = "tdf" shown "Tab-Delimited",
    /// Tabs, backslash escapes, no quotes, and `\N` for null.
    MySql = "mysql" shown "MySQL Format",
    /// Vertical bars and backslash escapes.
    Informix = "informix-unload" shown "Informix Unload",
    /// Commas and no escapes.
    InformixCsv = "informix-unload-csv" shown "Informix Unload Escape Disabled",
});

impl Format {
    /// `None` for the custom format.
    pub fn dialect(self) -> Option<Dialect> {
        match self {
            Self::Custom => None,
            Self::Rfc4180 => Some(Dialect::rfc_4180()),
            Self::Excel => Some(Dialect::excel()),
            Self::TabDelimited => Some(Dialect::tab_delimited()),
            Self::MySql => Some(Dialect::mysql()),
            Self::Informix => Some(Dialect::informix()),
            Self::InformixCsv => Some(Dialect::informix_csv()),
        }
    }
}

choices!(pub QuoteMode {
    /// Every value but null.
    All = "ALL" shown "Quote All Values",
    /// Those that hold a special character.
    Minimal = "MINIMAL" shown "Quote Minimal",
    /// All but numbers and null.
    NonNumeric = "NON_NUMERIC" shown "Quote Non-Numeric Values",
    /// None: special characters are escaped.
    None = "NONE" shown "Do Not Quote Values",
});

impl From<QuoteMode> for Quoting {
    fn from(mode: QuoteMode) -> Self {
        match mode {
            QuoteMode::All => Self::All,
            QuoteMode::Minimal => Self::Minimal,
            QuoteMode::NonNumeric => Self::NonNumeric,
            QuoteMode::None => Self::None,
        }
    }
}

/// Starts a property that only the custom format has.
pub fn custom(name: &str) -> crate::component::PropertySpec {
    key(name).depends_on(CSV_FORMAT, [Format::Custom])
}

properties! {
    pub CsvFormat {
        /// The dialect.
        format: Format = key(CSV_FORMAT).default("custom"),
        /// The character between values. A Java escape such as `\t` may stand for it.
        separator: Expr<Mark> = custom("Value Separator").default(",").non_empty(),
        /// The character around a value that holds special characters.
        quote: Expr<Mark> = custom("Quote Character").default("\"").non_empty(),
        /// The character that takes the meaning from a special one after it. Empty for none.
        escape: Expr<Mark> = custom("Escape Character").default("\\"),
        /// A line that starts with this character is a comment.
        comment: Option<Expr<Mark>> = custom("Comment Marker").non_empty(),
        /// The text that stands for null.
        null: Option<Text> = custom("Null String").non_empty(),
        /// Whether white space is taken off both ends of every value.
        trim: bool = custom("Trim Fields").default("true"),
        /// What a written row ends with. A reader takes any line break, whatever this says.
        line_end: Text = custom("Record Separator").default("\\n").non_empty(),
        /// The encoding of the content.
        charset: Charset = key("Character Set").formerly("csvutils-character-set").default("UTF-8"),
    }
}

impl CsvFormat {
    pub fn dialect(&self, attributes: &Attributes) -> Result<Dialect> {
        let dialect = self.format.dialect().map_or_else(|| self.custom_dialect(attributes), Ok)?;
        Ok(Dialect { charset: self.charset, ..dialect })
    }

    /// Refuses characters that clash, where no expression puts that off until a FlowFile comes.
    pub fn check(&self, adjust: impl FnOnce(Dialect) -> Dialect) -> Result<(), Cause> {
        let mut marks = [&self.separator, &self.quote, &self.escape].into_iter().chain(&self.comment);
        match self.dialect(&Attributes::default()) {
            Ok(dialect) if marks.all(|mark| mark.constant().is_some()) => {
                adjust(dialect).check().map_err(|clash| Cause::invalid(clash, "change one of them"))
            }
            _ => Ok(()),
        }
    }

    /// As in NiFi, an expression that gives no single character leaves the default.
    fn custom_dialect(&self, attributes: &Attributes) -> Result<Dialect> {
        let usual = Dialect::custom();
        let mark = |property: &Expr<Mark>| property.eval_with(attributes).map(|mark| *mark);
        let escape = mark(&self.escape)?;
        Ok(Dialect {
            separator: mark(&self.separator)?.character().unwrap_or(usual.separator),
            quote: mark(&self.quote)?.character().or(usual.quote),
            escape: escape.character().or(usual.escape.filter(|_| escape != Mark::Empty)),
            comment: self.comment.as_ref().map(mark).transpose()?.and_then(Mark::character),
            null: self.null.as_deref().map(unescape),
            trim: self.trim,
            line_end: unescape(&self.line_end),
            ..usual
        })
    }
}

/// A property that is meant to be one character.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Character(char),
    Empty,
    TooLong,
}

impl Mark {
    fn of(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { unescape(text).parse().map_or(Self::TooLong, Self::Character) }
    }

    pub fn character(self) -> Option<char> {
        if let Self::Character(character) = self { Some(character) } else { None }
    }
}

impl Value for Mark {
    fn parse(text: &str) -> Result<Self, Cause> {
        match Self::of(text) {
            Self::TooLong | Self::Character('\n' | '\r') => {
                Err(Cause::malformed(text, "one character, other than a line break"))
            }
            mark => Ok(mark),
        }
    }

    fn from_evaluated(text: Text) -> Result<Self, Cause> {
        Ok(Self::of(&text))
    }
}

/// Undoes the escapes of a Java string. A lone backslash stands for itself.
fn unescape(text: &str) -> Text {
    if text.len() < 2 || !text.contains('\\') {
        return text.into();
    }
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let octal = escaped.bytes().take(3).take_while(|digit| (b'0'..b'8').contains(digit)).count();
        let (unit, length) = match escaped.as_bytes() {
            [b'u', ..] => (escaped.get(1..5).and_then(|digits| u16::from_str_radix(digits, 16).ok()), 5),
            [b'0'..=b'7', ..] => (u16::from_str_radix(&escaped[..octal], 8).ok(), octal),
            [letter, ..] => {
                (b"btnfr\\".iter().position(|known| known == letter).map(|at| b"\x08\t\n\x0C\r\\"[at].into()), 1)
            }
            [] => (None, 0),
        };
        units.extend(unit);
        rest = if unit.is_some() { &escaped[length..] } else { escaped };
    }
    units.extend(rest.encode_utf16());
    from_utf16(&units).into()
}

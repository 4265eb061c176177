//! Splits text into rows of cells. A cell is a slice of the buffer, unless it had escapes to undo.

use std::ops::Range;

use super::Dialect;
use crate::flowfile::Content;
use crate::java::text::{is_whitespace, trim};
use crate::record::{Error, Result, TextInput, Warning};

/// The rows of some content, one at a time, without comments and empty lines.
pub struct Rows {
    input: TextInput,
    lexer: Lexer,
    /// Where the present row lies in the input's window.
    row: Range<usize>,
}

struct Lexer {
    dialect: Dialect,
    /// The bytes at which a bare cell may end or be escaped, and the same for a quoted one.
    bare_stops: [u8; 4],
    quoted_stops: [u8; 2],
    cells: Vec<Cell>,
    unescaped: String,
    /// Whether a letter was taken for a control character, as in `C:\new`, in a dialect that has quotes for that.
    escaped_letter: bool,
}

struct Cell {
    range: Range<usize>,
    /// Whether the range is of `unescaped`.
    copied: bool,
}

enum Stop {
    /// The row may go on beyond the window.
    Starved,
    Malformed(&'static str),
}

type Step<T> = std::result::Result<T, Stop>;

impl Rows {
    pub fn new(content: &Content, dialect: &Dialect, warning: Warning) -> Result<Self> {
        dialect.check()?;
        let lead = |mark: Option<char>| mark.map_or(b'\n', |mark| mark.encode_utf8(&mut [0; 4]).as_bytes()[0]);
        let lexer = Lexer {
            dialect: dialect.clone(),
            bare_stops: [lead(Some(dialect.separator)), lead(dialect.escape), b'\n', b'\r'],
            quoted_stops: [lead(dialect.quote), lead(dialect.escape.or(dialect.quote))],
            cells: Vec::new(),
            unescaped: String::new(),
            escaped_letter: false,
        };
        Ok(Self { input: TextInput::new(content, dialect.charset, warning)?, lexer, row: 0..0 })
    }

    pub fn dialect(&self) -> &Dialect {
        &self.lexer.dialect
    }

    /// Moves to the next row of a table of this many columns. False at the end.
    #[inline]
    pub fn advance(&mut self, columns: usize) -> Result<bool> {
        loop {
            self.input.advance(std::mem::take(&mut self.row).end);
            let (text, complete) = (self.input.rest(), self.input.is_complete());
            if text.is_empty() && complete {
                return Ok(false);
            }
            match self.lexer.row(text, complete) {
                Ok(end) => self.row = 0..end,
                Err(Stop::Starved) => {
                    self.input.read_more()?;
                    continue;
                }
                Err(Stop::Malformed(cause)) => return Err(Error::data(cause).at_line(self.line())),
            }
            if self.len() > 1 || !self.is_filler(columns) {
                return Ok(true);
            }
        }
    }

    /// Whether the row is a comment, or a blank line that cannot be meant as a row.
    fn is_filler(&self, columns: usize) -> bool {
        let line = &self.input.rest()[self.row.clone()];
        let is_empty = line.starts_with(['\n', '\r']);
        self.is_empty() || if columns == 1 { is_empty && !self.dialect().empty_rows } else { trim(line).is_empty() }
    }

    /// The line on which the row starts.
    pub fn line(&self) -> u64 {
        self.input.line(self.row.start)
    }

    /// Whether a row so far had an escape such as `\n`, which may as well be part of a Windows path.
    pub fn has_escaped_letter(&self) -> bool {
        self.lexer.escaped_letter
    }

    pub fn len(&self) -> usize {
        self.lexer.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lexer.cells.is_empty()
    }

    /// The row's cells, trimmed if the dialect says so.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let (text, lexer) = (self.input.rest(), &self.lexer);
        lexer.cells.iter().map(move |cell| {
            let cell = &(if cell.copied { &lexer.unescaped } else { text })[cell.range.clone()];
            let is_padded = |end: Option<&u8>| end.is_some_and(|byte| *byte <= b' ');
            if lexer.dialect.trim && (is_padded(cell.as_bytes().first()) || is_padded(cell.as_bytes().last())) {
                trim(cell)
            } else {
                cell
            }
        })
    }
}

impl Lexer {
    /// Reads the row that `text` starts with, and returns its length. A comment is a row of no cells.
    #[inline]
    fn row(&mut self, text: &str, complete: bool) -> Step<usize> {
        self.cells.clear();
        self.unescaped.clear();
        let mut at = 0;
        let is_comment = self.dialect.comment.is_some_and(|comment| text.starts_with(comment));
        loop {
            at =
                if is_comment { text.find(['\n', '\r']).unwrap_or(text.len()) } else { self.cell(text, at, complete)? };
            match text.as_bytes()[at..] {
                [] | [b'\r'] if !complete => return Err(Stop::Starved),
                [] => return Ok(at),
                [b'\r', b'\n', ..] => return Ok(at + 2),
                [b'\n' | b'\r', ..] => return Ok(at + 1),
                _ => at += self.dialect.separator.len_utf8(),
            }
        }
    }

    /// Reads a cell, up to its separator, its line break or the end of the text.
    #[inline]
    fn cell(&mut self, text: &str, start: usize, complete: bool) -> Step<usize> {
        let bytes = text.as_bytes();
        if bytes.get(start) != Some(&self.quoted_stops[0]) && !self.dialect.ignore_spaces {
            let end = find(bytes, start, self.bare_stops);
            if bytes
                .get(end)
                .is_none_or(|stop| *stop == b'\n' || *stop == b'\r' || stop.is_ascii() && *stop == self.bare_stops[0])
            {
                self.cells.push(Cell { range: start..end, copied: false });
                return Ok(end);
            }
        }
        self.unusual_cell(text, start, complete)
    }

    fn unusual_cell(&mut self, text: &str, mut at: usize, complete: bool) -> Step<usize> {
        if self.dialect.ignore_spaces {
            at = self.after_spaces(text, at);
        }
        let start = self.unescaped.len();
        let end = match self.dialect.quote.filter(|quote| text[at..].starts_with(*quote)) {
            Some(quote) => self.quoted(text, at + quote.len_utf8(), quote, complete)?,
            None => {
                let end = self.bare(text, at, complete)?;
                if self.dialect.ignore_spaces {
                    self.unescaped.truncate(start + self.unescaped[start..].trim_end_matches(is_whitespace).len());
                }
                end
            }
        };
        self.cells.push(Cell { range: start..self.unescaped.len(), copied: true });
        Ok(end)
    }

    fn bare(&mut self, text: &str, mut at: usize, complete: bool) -> Step<usize> {
        loop {
            let stop = find(text.as_bytes(), at, self.bare_stops);
            self.unescaped.push_str(&text[at..stop]);
            match text[stop..].chars().next() {
                Some(next) if !self.ends_cell(next) => at = self.character(text, stop, next, complete)?,
                _ => return Ok(stop),
            }
        }
    }

    fn quoted(&mut self, text: &str, mut at: usize, quote: char, complete: bool) -> Step<usize> {
        loop {
            let stop = find(text.as_bytes(), at, self.quoted_stops);
            self.unescaped.push_str(&text[at..stop]);
            let mut rest = text[stop..].chars();
            match rest.next() {
                None if !complete => return Err(Stop::Starved),
                None if self.dialect.forgiving => return Ok(stop),
                None => {
                    return Err(Stop::Malformed(
                        "a quoted value is never closed; check Quote Character and Escape Character",
                    ));
                }
                Some(next) if next != quote => at = self.character(text, stop, next, complete)?,
                Some(_) if rest.next() == Some(quote) => {
                    self.unescaped.push(quote);
                    at = stop + 2 * quote.len_utf8();
                }
                Some(_) => return self.after_quote(text, stop + quote.len_utf8()),
            }
        }
    }

    fn after_quote(&mut self, text: &str, at: usize) -> Step<usize> {
        let end = text[at..].find(|next| self.ends_cell(next)).map_or(text.len(), |length| at + length);
        if self.dialect.forgiving {
            self.unescaped.push_str(&text[at..end]);
        } else if !text[at..end].chars().all(is_whitespace) {
            return Err(Stop::Malformed(
                "text follows a closing quote; check Value Separator, Quote Character and Escape Character",
            ));
        }
        Ok(end)
    }

    /// Copies the character here, or what it escapes, and returns where the next one is.
    fn character(&mut self, text: &str, at: usize, first: char, complete: bool) -> Step<usize> {
        let Dialect { separator, quote, escape, idle_escapes, comment, .. } = self.dialect;
        let after = at + first.len_utf8();
        if Some(first) != escape {
            self.unescaped.push(first);
            return Ok(after);
        }
        let Some(next) = text[after..].chars().next() else {
            return Err(if complete {
                Stop::Malformed("the text ends with an escape; check Escape Character")
            } else {
                Stop::Starved
            });
        };
        self.escaped_letter |= quote.is_some() && "rntbf".contains(next);
        match next {
            _ if next == separator => self.unescaped.push(next),
            'r' => self.unescaped.push('\r'),
            'n' => self.unescaped.push('\n'),
            't' => self.unescaped.push('\t'),
            'b' => self.unescaped.push('\u{8}'),
            'f' => self.unescaped.push('\u{c}'),
            '\r' | '\n' | '\t' | '\u{8}' | '\u{c}' => self.unescaped.push(next),
            _ if !idle_escapes || [quote, escape, comment].contains(&Some(next)) => self.unescaped.push(next),
            _ => self.unescaped.extend([first, next]),
        }
        Ok(after + next.len_utf8())
    }

    fn ends_cell(&self, next: char) -> bool {
        next == self.dialect.separator || next == '\n' || next == '\r'
    }

    fn after_spaces(&self, text: &str, at: usize) -> usize {
        text.len() - text[at..].trim_start_matches(|next| is_whitespace(next) && !self.ends_cell(next)).len()
    }
}

/// The position of the first of the stops, or else the end. Cells are short, so eight bytes at a time beats SIMD's setup.
#[inline]
fn find<const N: usize>(bytes: &[u8], mut at: usize, stops: [u8; N]) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    while let Some(chunk) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        // The lowest bit that is set marks the first byte that equals a stop.
        let zeros = stops.map(|stop| word ^ (ONES * u64::from(stop))).map(|word| word.wrapping_sub(ONES) & !word);
        let found = zeros.into_iter().fold(0, |all, one| all | one) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !stops.contains(byte)).count()
}

//! The input of a format that goes line by line.

use super::Result;
use crate::flowfile::{Content, ContentReader};
use crate::java::charset::{Charset, Lines};

/// The most characters in one line.
const MAX_LINE: usize = 64 << 20;

pub struct LineInput {
    lines: Lines<ContentReader>,
    number: u64,
}

impl LineInput {
    pub fn new(content: &Content, charset: Charset) -> Result<Self> {
        Ok(Self { lines: charset.lines(content.reader()?).limited_to(MAX_LINE), number: 0 })
    }

    /// The next line, without its terminator or a byte order mark.
    pub fn next(&mut self) -> Result<Option<String>> {
        self.number += 1;
        let Some(line) = self.lines.next_line()? else {
            return Ok(None);
        };
        let body = line.body();
        Ok(Some(body.strip_prefix('\u{FEFF}').filter(|_| self.number == 1).unwrap_or(&body).into()))
    }

    /// The number of the latest line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }
}

//! Rows as Super CSV divides them: a quote opens anywhere in a cell, and each row keeps its own text.

use crate::flowfile::ContentReader;
use crate::java::charset::{Charset, Lines};
use crate::prelude::*;

pub struct Dialect {
    pub delimiter: char,
    pub quote: char,
    /// 0 for no limit.
    pub max_lines: u64,
}

pub struct Rows {
    lines: Lines<ContentReader>,
    dialect: Dialect,
    line: u64,
    raw: Vec<u8>,
    /// The cells, one after another, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// The line of a quote that is still open.
    opened: Option<u64>,
}

impl Rows {
    pub fn new(content: &Content, dialect: Dialect) -> Result<Self> {
        let (raw, text, ends) = Default::default();
        Ok(Self { lines: Charset::UTF_8.lines(content.reader()?), dialect, line: 0, raw, text, ends, opened: None })
    }

    /// Moves to the next row that is not an empty line. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.raw.clear();
        self.text.clear();
        self.ends.clear();
        self.opened = None;
        while let Some(line) = self.lines.next_line()? {
            self.line += 1;
            let body = line.body();
            let body = body.strip_prefix('\u{FEFF}').filter(|_| self.line == 1).unwrap_or(&body);
            if body.is_empty() && self.opened.is_none() {
                continue;
            }
            self.raw.extend(&line.bytes[..line.bytes.len() - line.terminator().len()]);
            let mut letters = body.chars().peekable();
            while let Some(letter) = letters.next() {
                match self.opened {
                    None if letter == self.dialect.delimiter => self.ends.push(self.text.len()),
                    _ if letter != self.dialect.quote => self.text.push(letter),
                    None => self.opened = Some(self.line),
                    Some(_) if letters.next_if_eq(&letter).is_some() => self.text.push(letter),
                    Some(_) => self.opened = None,
                }
            }
            let Some(opened) = self.opened else { break };
            self.raw.push(b'\n');
            self.text.push('\n');
            if self.line - opened + 1 == self.dialect.max_lines {
                break;
            }
        }
        self.ends.push(self.text.len());
        Ok(!self.raw.is_empty())
    }

    /// The line on which the row ends.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }

    /// Why the text is no row.
    pub fn fault(&self) -> Option<String> {
        self.opened.map(|opened| format!("line {opened}: a quote is still open after line {}", self.line))
    }
}

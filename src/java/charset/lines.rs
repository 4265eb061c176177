//! Lines as Java divides them: after LF, CR or CRLF.

use std::borrow::Cow;
use std::io::{self, BufRead};

use super::{Charset, Reader};

/// One line, as UTF-8 that has not been checked.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// With its terminator, which only the last line may lack.
    pub bytes: &'a [u8],
    pub is_last: bool,
}

impl<'a> Line<'a> {
    /// The line with its terminator.
    pub fn text(self) -> Cow<'a, str> {
        Charset::UTF_8.decode(self.bytes)
    }

    /// The line without its terminator.
    pub fn body(self) -> Cow<'a, str> {
        Charset::UTF_8.decode(&self.bytes[..self.bytes.len() - self.terminator().len()])
    }

    pub fn terminator(self) -> &'static str {
        match self.bytes {
            [.., b'\r', b'\n'] => "\r\n",
            [.., b'\n'] => "\n",
            [.., b'\r'] => "\r",
            _ => "",
        }
    }
}

/// Lends out one line at a time, from the source's own buffer where it can.
pub struct Lines<R> {
    source: Reader<R>,
    /// How much of the source's buffer the previous line was.
    lent: usize,
    /// A line that reaches the end of the source's buffer.
    carried: Vec<u8>,
    limit: usize,
}

impl Charset {
    pub fn lines<R: BufRead>(self, source: R) -> Lines<R> {
        Lines { source: self.reader(source), lent: 0, carried: Vec::new(), limit: usize::MAX }
    }
}

impl<R: BufRead> Lines<R> {
    /// Makes a line of more than `characters` an `InvalidData` error.
    pub fn limited_to(self, characters: usize) -> Self {
        Self { limit: characters, ..self }
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        self.source.consume(std::mem::take(&mut self.lent));
        self.carried.clear();
        let mut characters = 0;
        loop {
            let buffer = self.source.fill_buf()?;
            let end = match self.carried.last() {
                _ if buffer.is_empty() => Some(0),
                Some(b'\r') => Some(usize::from(buffer[0] == b'\n')),
                _ => memchr::memchr2(b'\n', b'\r', buffer).and_then(|at| match buffer[at] {
                    b'\n' => Some(at + 1),
                    _ => buffer.get(at + 1).map(|&next| at + 1 + usize::from(next == b'\n')),
                }),
            };
            let length = end.unwrap_or(buffer.len());
            if self.carried.is_empty() && length < buffer.len() && length <= self.limit {
                self.lent = length;
                return Ok(Some(Line { bytes: &self.source.fill_buf()?[..length], is_last: false }));
            }
            characters += buffer[..length].iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
            if characters > self.limit {
                let message = format!("a line is longer than the limit of {} characters", self.limit);
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            self.carried.extend_from_slice(&buffer[..length]);
            self.source.consume(length);
            if end.is_some() {
                let is_last = self.source.fill_buf()?.is_empty();
                return Ok((!self.carried.is_empty()).then_some(Line { bytes: &self.carried, is_last }));
            }
        }
    }
}

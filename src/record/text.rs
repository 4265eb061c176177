//! Content as text, a window at a time, for formats that parse or print straight in the buffer.

use std::io::{BufRead, Write};

use super::{Error, Result, Warning};
use crate::flowfile::{Content, ContentReader, ContentWriter};
use crate::java::charset::{Charset, Decoder, Encoder};

/// Small enough to stay in the processor's cache, and large enough that few records are cut.
pub(super) const WINDOW: usize = 64 * 1024;
/// A record is held whole, so an unclosed quote must not draw in a file of any size.
const LONGEST_RECORD: usize = 1 << 30;

/// Decoded text without its byte order mark. A parser looks at [`TextInput::rest`], asks for more if a record may
/// go on beyond it, and advances past what it has used.
pub struct TextInput {
    source: ContentReader,
    charset: Charset,
    decoder: Decoder,
    window: String,
    at: usize,
    /// How many lines ended before the window.
    lines: u64,
    complete: bool,
    undecodable: Warning,
    /// The content, until it has been checked, if bytes that are not UTF-8 are an error.
    unchecked: Option<Content>,
}

impl TextInput {
    /// Bytes that do not belong to the character set become U+FFFD, with a warning.
    pub fn new(content: &Content, charset: Charset, warning: Warning) -> Result<Self> {
        Self::open(content, charset, warning, None)
    }

    /// Bytes that are not UTF-8, where that is the character set, are an error.
    pub fn strict(content: &Content, charset: Charset) -> Result<Self> {
        Self::open(content, charset, Warning::default(), charset.is_utf8().then(|| content.clone()))
    }

    fn open(content: &Content, charset: Charset, mut warning: Warning, unchecked: Option<Content>) -> Result<Self> {
        let mut source = content.reader()?;
        // Spreadsheets put UTF-8's mark on a file, and NiFi drops it whatever the character set.
        let mark = if source.fill_buf()?.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        source.consume(mark);
        if charset.is_utf8() && matches!(source.fill_buf()?, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Error::data("the text is UTF-16, not UTF-8").advise(SET_CHARSET).at_line(1));
        }
        if !charset.name().starts_with("UTF-")
            && let Some(line) = utf8_beyond_ascii(source.fill_buf()?)
        {
            warning.once(|| format!("line {line}: the text seems to be UTF-8, not {}; {SET_CHARSET}", charset.name()));
        }
        let decoder = charset.decoder();
        let mut input = Self {
            source,
            charset,
            decoder,
            window: String::new(),
            at: 0,
            lines: 0,
            complete: false,
            undecodable: warning,
            unchecked,
        };
        input.read_more()?;
        input.at = if input.window.starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 };
        Ok(input)
    }

    #[inline]
    pub fn rest(&self) -> &str {
        &self.window[self.at..]
    }

    /// Whether the rest is all that is left.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// The number of the line that holds this position of the rest.
    pub fn line(&self, position: usize) -> u64 {
        self.lines + 1 + memchr::memchr_iter(b'\n', &self.window.as_bytes()[..self.at + position]).count() as u64
    }

    /// Lengthens the rest, unless it was complete. It about doubles, so parsing a long record again stays linear.
    pub fn read_more(&mut self) -> Result<bool> {
        if self.complete {
            return Ok(false);
        }
        self.lines = self.line(0) - 1;
        self.window.drain(..std::mem::take(&mut self.at));
        let kept = self.window.len();
        if kept > LONGEST_RECORD {
            return Err(Error::data("a record is longer than 1 GB").at_line(self.line(0)));
        }
        while !self.complete && self.window.len() < (2 * kept).max(WINDOW) {
            let bytes = self.source.fill_buf()?;
            let length = bytes.len().min(WINDOW);
            self.complete = length == 0;
            self.decoder.push(&bytes[..length], self.complete, &mut self.window);
            self.source.consume(length);
        }
        if (self.undecodable.is_due() || self.unchecked.is_some())
            && let Some(at) = memchr::memmem::find(self.window.as_bytes(), "\u{FFFD}".as_bytes())
        {
            self.unchecked.take().as_ref().map_or(Ok(()), check_utf8)?;
            let (line, name) = (self.line(at), self.charset.name());
            self.undecodable
                .once(|| format!("line {line}: bytes that are not {name} are read as U+FFFD; {SET_CHARSET}"));
        }
        Ok(true)
    }
}

/// The first line that is not ASCII, if the text starts as valid UTF-8. Other encodings seldom do by chance.
fn utf8_beyond_ascii(bytes: &[u8]) -> Option<usize> {
    let start = &bytes[..bytes.len().min(WINDOW)];
    let is_valid = std::str::from_utf8(start).map_or_else(|cut| cut.error_len().is_none(), |_| true);
    let at = start.utf8_chunks().next().filter(|_| is_valid)?.valid().find(|letter: char| !letter.is_ascii())?;
    Some(1 + memchr::memchr_iter(b'\n', &start[..at]).count())
}

/// Tells a U+FFFD that the text really has from one that stands for bad bytes.
fn check_utf8(content: &Content) -> Result<()> {
    let mut line = 1;
    // A quote is never part of another character, and comes often even where line breaks do not.
    for piece in content.reader()?.split(b'"') {
        let piece = piece?;
        let valid = std::str::from_utf8(&piece).map_or_else(|error| error.valid_up_to(), str::len);
        line += memchr::memchr_iter(b'\n', &piece[..valid]).count() as u64;
        if valid < piece.len() {
            return Err(Error::data("the text is not UTF-8").advise(SET_CHARSET).at_line(line));
        }
    }
    Ok(())
}

const SET_CHARSET: &str = "set Character Set or, where the reader has none, use ConvertCharacterSet first";

/// Text on its way to being content. A printer appends to `text`, and calls [`TextOutput::spill`] after each record.
pub struct TextOutput {
    pub text: String,
    /// `None` for UTF-8.
    encoder: Option<Encoder>,
    sink: ContentWriter,
    /// How long the text may get before it goes to the sink.
    limit: usize,
}

impl TextOutput {
    pub fn new(charset: Charset) -> Self {
        Self {
            text: String::new(),
            encoder: (!charset.is_utf8()).then(|| charset.encoder()),
            sink: ContentWriter::default(),
            limit: WINDOW,
        }
    }

    /// An output that keeps all its text, for another to [append](TextOutput::append).
    pub fn held() -> Self {
        Self { limit: usize::MAX, ..Self::new(Charset::UTF_8) }
    }

    pub fn append(&mut self, text: &str) -> Result<()> {
        self.flush(false)?;
        write(&mut self.sink, &mut self.encoder, text, false)
    }

    #[inline]
    pub fn spill(&mut self) -> Result<()> {
        if self.text.len() < self.limit { Ok(()) } else { self.flush(false) }
    }

    pub fn size(&self) -> u64 {
        self.sink.written() + self.text.len() as u64
    }

    pub fn finish(mut self) -> Result<Content> {
        self.flush(true)?;
        Ok(self.sink.finish()?)
    }

    fn flush(&mut self, last: bool) -> Result<()> {
        write(&mut self.sink, &mut self.encoder, &self.text, last)?;
        self.text.clear();
        Ok(())
    }
}

fn write(sink: &mut ContentWriter, encoder: &mut Option<Encoder>, text: &str, last: bool) -> Result<()> {
    let Some(encoder) = encoder else { return Ok(sink.write_all(text.as_bytes())?) };
    let mut bytes = Vec::with_capacity(text.len());
    encoder.push(text, last, &mut bytes);
    Ok(sink.write_all(&bytes)?)
}

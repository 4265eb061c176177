//! Readers and writers that put any character set behind UTF-8.

use std::io::{self, BufRead, Read, Write};

use super::{Charset, Decoder, Encoder};

/// The most input that is decoded at once.
const PIECE: usize = 64 * 1024;

impl Charset {
    /// Reads `source` as UTF-8. A source that is UTF-8 already passes through with no copy and no check, so decode
    /// what you take from it with [`Charset::UTF_8`].
    pub fn reader<R: BufRead>(self, source: R) -> Reader<R> {
        Reader {
            source,
            decoder: (!self.is_utf8()).then(|| self.decoder()),
            text: String::new(),
            read: 0,
            ended: false,
        }
    }

    /// Takes UTF-8 and writes it to `sink` in this character set. End with [`Writer::finish`].
    pub fn writer<W: Write>(self, sink: W) -> Writer<W> {
        let convert = (!self.is_utf8()).then(|| (Self::UTF_8.decoder(), self.encoder()));
        Writer { sink, convert, text: String::new(), bytes: Vec::new() }
    }
}

pub struct Reader<R> {
    source: R,
    decoder: Option<Decoder>,
    text: String,
    read: usize,
    ended: bool,
}

impl<R: BufRead> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let Some(decoder) = &mut self.decoder else {
            return self.source.fill_buf();
        };
        while self.read == self.text.len() && !self.ended {
            let bytes = self.source.fill_buf()?;
            let length = bytes.len().min(PIECE);
            (self.read, self.ended) = (0, length == 0);
            self.text.clear();
            decoder.push(&bytes[..length], self.ended, &mut self.text);
            self.source.consume(length);
        }
        Ok(&self.text.as_bytes()[self.read..])
    }

    fn consume(&mut self, amount: usize) {
        match self.decoder {
            Some(_) => self.read += amount,
            None => self.source.consume(amount),
        }
    }
}

impl<R: BufRead> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

pub struct Writer<W> {
    sink: W,
    convert: Option<(Decoder, Encoder)>,
    text: String,
    bytes: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes what a character set with shift states needs at the end, and returns the sink.
    pub fn finish(mut self) -> io::Result<W> {
        self.push(&[], true)?;
        Ok(self.sink)
    }

    fn push(&mut self, utf8: &[u8], last: bool) -> io::Result<()> {
        let Some((decoder, encoder)) = &mut self.convert else {
            return self.sink.write_all(utf8);
        };
        self.text.clear();
        self.bytes.clear();
        decoder.push(utf8, last, &mut self.text);
        encoder.push(&self.text, last, &mut self.bytes);
        self.sink.write_all(&self.bytes)
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, utf8: &[u8]) -> io::Result<usize> {
        self.push(utf8, false).map(|()| utf8.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

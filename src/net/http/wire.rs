//! Heads and bodies on a connection (RFC 9112).

use std::io::{self, BufRead, BufWriter, ErrorKind, Read, Write};

use super::Headers;
use crate::flowfile::{Content, Text};

pub(super) const MOST_HEADERS: usize = 256;
const LONGEST_RESPONSE_HEAD: usize = 256 << 10;
const LONGEST_CHUNK_LINE: u64 = 4 << 10;

pub(super) fn malformed(what: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("the message is not HTTP/1: {what}"))
}

fn cut_off() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the connection closed before the message was whole")
}

/// The bytes up to a blank line. More than `limit` give [`ErrorKind::FileTooLarge`].
pub(super) fn read_head(reader: &mut impl BufRead, limit: usize) -> io::Result<Vec<u8>> {
    let (mut head, mut reader) = (Vec::new(), reader.take(limit as u64));
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            let long = io::Error::new(ErrorKind::FileTooLarge, format!("the headers are over {limit} bytes"));
            return Err(if reader.limit() == 0 { long } else { cut_off() });
        }
    }
    Ok(head)
}

pub struct ResponseHead {
    pub status: u16,
    pub reason: Text,
    pub headers: Headers,
    pub keep_alive: bool,
}

/// The next head that is not an interim one.
pub fn read_response_head(reader: &mut impl BufRead) -> io::Result<ResponseHead> {
    for _ in 0..16 {
        let (head, mut slots) = (read_head(reader, LONGEST_RESPONSE_HEAD)?, [httparse::EMPTY_HEADER; MOST_HEADERS]);
        let mut parsed = httparse::Response::new(&mut slots);
        let mut lenient = httparse::ParserConfig::default();
        lenient.allow_spaces_after_header_name_in_responses(true).ignore_invalid_headers_in_responses(true);
        lenient.parse_response(&mut parsed, &head).map_err(malformed)?;
        let status = parsed.code.ok_or_else(|| malformed("it has no status"))?;
        if status >= 200 || status == 101 {
            let headers = Headers::parsed(parsed.headers);
            let keep_alive = parsed.version == Some(1) && !headers.lists("Connection", "close");
            return Ok(ResponseHead { status, reason: parsed.reason.unwrap_or_default().into(), headers, keep_alive });
        }
    }
    Err(malformed("it has only interim responses"))
}

/// How much of a body is left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    Length(u64),
    /// What is left of the present chunk.
    Chunked(u64),
    UntilClose,
}

impl Framing {
    pub const DONE: Self = Self::Length(0);

    /// `None` if the headers do not say.
    pub fn of(headers: &Headers) -> io::Result<Option<Self>> {
        if let Some(coding) = headers.all("Transfer-Encoding").last() {
            let chunked = coding.trim().eq_ignore_ascii_case("chunked").then_some(Some(Self::Chunked(0)));
            return chunked.ok_or_else(|| malformed("its transfer coding is not chunked"));
        }
        let Some(text) = headers.get("Content-Length") else { return Ok(None) };
        let is_plain = !text.starts_with('+') && headers.all("Content-Length").all(|other| other == text);
        let length = text.trim().parse().ok().filter(|_| is_plain);
        length.map(|length| Some(Self::Length(length))).ok_or_else(|| malformed("its length is not one number"))
    }
}

pub(super) struct Body<'a, R> {
    pub reader: &'a mut R,
    pub framing: &'a mut Framing,
}

impl<R: BufRead> Body<'_, R> {
    fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut *self.reader).take(LONGEST_CHUNK_LINE).read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") { Ok(line) } else { Err(cut_off()) }
    }

    fn next_chunk(&mut self) -> io::Result<Framing> {
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&self.line()?) else {
            return Err(malformed("a chunk has no size"));
        };
        if size > 0 {
            return Ok(Framing::Chunked(size));
        }
        for _trailer in 0..MOST_HEADERS {
            if self.line()?.trim_ascii().is_empty() {
                return Ok(Framing::DONE);
            }
        }
        Err(malformed("it has too many trailers"))
    }
}

impl<R: BufRead> Read for Body<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if *self.framing == Framing::Chunked(0) {
            *self.framing = self.next_chunk()?;
        }
        let left = match self.framing {
            Framing::UntilClose => return self.reader.read(buffer),
            Framing::Length(left) | Framing::Chunked(left) => left,
        };
        if *left == 0 || buffer.is_empty() {
            return Ok(0);
        }
        let read = (&mut *self.reader).take(*left).read(buffer)?;
        *left -= read as u64;
        if read == 0 {
            return Err(cut_off());
        }
        if *self.framing == Framing::Chunked(0) && !self.line()?.trim_ascii().is_empty() {
            return Err(malformed("a chunk is longer than its size"));
        }
        Ok(read)
    }
}

/// Writes a message. A small one leaves in one packet.
pub(super) fn send(socket: &mut impl Write, head: &[u8], body: &Content, chunked: bool) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity((head.len() as u64 + body.len() + 32).min(64 << 10) as usize, socket);
    let mut write = || {
        writer.write_all(head)?;
        let mut reader = body.reader()?;
        while let chunk @ [_, ..] = reader.fill_buf()? {
            let chunk = &chunk[..chunk.len().min(1 << 20)];
            let (length, size) = (chunk.len(), if chunked { format!("{:x}\r\n", chunk.len()) } else { String::new() });
            let end: &[u8] = if chunked { b"\r\n" } else { b"" };
            [size.as_bytes(), chunk, end].iter().try_for_each(|part| writer.write_all(part))?;
            reader.consume(length);
        }
        if chunked {
            writer.write_all(b"0\r\n\r\n")?;
        }
        writer.flush()
    };
    let written = write();
    // Dropping the writer would try again, and wait out a second time-out.
    drop(writer.into_parts());
    written
}

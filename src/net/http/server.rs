//! The server's end of one connection.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use ureq::http::StatusCode;

use super::url::without_dots;
use super::wire::{self, Body, Framing, MOST_HEADERS, malformed};
use super::{Headers, date};
use crate::flowfile::{Content, Text};
use crate::net::{Ends, Socket};

/// How long a client that was refused may go on sending. Closing on unread bytes would reset the reply away.
const LINGER: Duration = Duration::from_secs(2);

/// NiFi's server gives these names in this case, however they were sent.
const WELL_KNOWN: &str = "Accept Accept-Charset Accept-Encoding Accept-Language Authorization Cache-Control Connection \
    Content-Encoding Content-Language Content-Length Content-Type Cookie Date Expect Forwarded Host If-Match \
    If-Modified-Since If-None-Match Origin Pragma Range Referer Transfer-Encoding Upgrade User-Agent Via \
    X-Forwarded-For X-Forwarded-Host X-Forwarded-Port X-Forwarded-Proto";

/// A request whose body has not been read yet.
pub struct Call<'a> {
    pub method: Text,
    /// As it was sent.
    pub path: String,
    pub query: Option<String>,
    pub protocol: &'static str,
    pub headers: Headers,
    pub ends: &'a Ends,
    socket: &'a mut BufReader<Socket>,
    framing: Framing,
}

pub struct Reply {
    pub status: u16,
    pub headers: Headers,
    pub body: Content,
}

impl Reply {
    pub fn text(status: u16, text: impl std::fmt::Display) -> Self {
        let headers = Headers::from_iter([("Content-Type", "text/plain; charset=utf-8")]);
        Self { status, headers, body: text.to_string().into() }
    }

    /// Says why a request could not be read. A client gives up after 4xx, so that is only for its own faults.
    pub fn refusal(error: &io::Error) -> Self {
        use ErrorKind::{FileTooLarge, InvalidData, InvalidInput, Other, TimedOut, UnexpectedEof};
        let status = match error.kind() {
            FileTooLarge => 413,
            InvalidData | InvalidInput | UnexpectedEof | TimedOut | Other => 400,
            _ => 503,
        };
        Self::text(status, error)
    }

    fn send(mut self, socket: &mut Socket, with_body: bool, last: bool) -> io::Result<()> {
        let is_bare = self.status < 200 || [204, 304].contains(&self.status);
        self.headers.remove("Transfer-Encoding");
        self.headers.remove("Content-Length");
        if !is_bare {
            self.headers.add("Content-Length", self.body.len());
        }
        if self.headers.get("Date").is_none() {
            self.headers.add("Date", date(Timestamp::now()));
        }
        if last {
            self.headers.set("Connection", "close");
        }
        let reason = StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        let head = self.headers.head(format_args!("HTTP/1.1 {} {}", self.status, reason.unwrap_or_default()));
        wire::send(socket, &head, &if with_body && !is_bare { self.body } else { Content::default() }, false)
    }
}

impl Call<'_> {
    /// The path with its escapes and its dots resolved, which is what a pattern should see.
    pub fn plain_path(&self) -> String {
        without_dots(&percent_decode_str(&self.path).decode_utf8_lossy())
    }

    /// More than `limit` bytes give [`ErrorKind::FileTooLarge`].
    pub fn body(&mut self, limit: u64) -> io::Result<Content> {
        let large = || io::Error::new(ErrorKind::FileTooLarge, format!("the body is over the limit of {limit} bytes"));
        if matches!(self.framing, Framing::Length(length) if length > limit) {
            return Err(large());
        }
        if self.headers.lists("Expect", "100-continue") {
            self.socket.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let body = Body { reader: &mut *self.socket, framing: &mut self.framing };
        let content =
            Content::read_from(&mut body.take(limit.saturating_add(1))).map_err(|error| blame(error, self.ends))?;
        if content.len() > limit { Err(large()) } else { Ok(content) }
    }

    /// Says whether the connection can take another request.
    pub fn answer(self, reply: Reply) -> io::Result<bool> {
        let is_read = self.framing == Framing::DONE;
        let closes = [&self.headers, &reply.headers].iter().any(|headers| headers.lists("Connection", "close"));
        let last = !is_read || closes || self.protocol != "HTTP/1.1" || self.ends.is_closing();
        reply.send(self.socket.get_mut(), self.method != "HEAD", last)?;
        if !is_read {
            linger(self.socket)?;
        } else if last {
            self.socket.get_mut().finish()?;
        }
        Ok(!last)
    }
}

/// Answers requests until the connection ends. The reply's headers must have passed [`Headers::check`].
pub fn serve(socket: Socket, ends: &Ends, longest_head: u64, handle: impl Fn(&mut Call) -> Reply) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    while let Some(mut call) = next_call(&mut socket, ends, longest_head)? {
        let reply = handle(&mut call);
        if !call.answer(reply)? {
            break;
        }
    }
    Ok(())
}

/// `None` when the client has no more to ask, or has been told that it made no sense.
pub fn next_call<'a>(socket: &'a mut BufReader<Socket>, ends: &'a Ends, longest: u64) -> io::Result<Option<Call<'a>>> {
    if !socket.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
        return Ok(None);
    }
    match wire::read_head(socket, longest as usize).and_then(|head| parse(&head)) {
        Ok((method, target, protocol, headers, framing)) => {
            let (path, query) = target.split_once('?').map_or((&*target, None), |(path, query)| (path, Some(query)));
            let (path, query) = (path.into(), query.map(String::from));
            Ok(Some(Call { method, path, query, protocol, headers, ends, socket, framing }))
        }
        Err(error) => {
            let reply = match error.kind() {
                ErrorKind::FileTooLarge => Reply::text(431, error),
                _ => Reply::refusal(&blame(error, ends)),
            };
            reply.send(socket.get_mut(), true, true)?;
            linger(socket).map(|()| None)
        }
    }
}

/// A listener that closes cuts requests off, which is no fault of theirs.
fn blame(error: io::Error, ends: &Ends) -> io::Error {
    if ends.is_closing() { io::Error::new(ErrorKind::ConnectionAborted, "the listener is stopping") } else { error }
}

fn parse(head: &[u8]) -> io::Result<(Text, String, &'static str, Headers, Framing)> {
    let mut slots = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut slots);
    request.parse(head).map_err(malformed)?;
    for header in request.headers.iter_mut() {
        let known = WELL_KNOWN.split(' ').find(|known| known.eq_ignore_ascii_case(header.name));
        header.name = known.unwrap_or(header.name);
    }
    let (Some(method), Some(target)) = (request.method, request.path) else {
        return Err(malformed("it has no request line"));
    };
    let target = if target.starts_with('/') { target.into() } else { super::Url::parse(target)?.target() };
    let headers = Headers::parsed(request.headers);
    if headers.get("Transfer-Encoding").and(headers.get("Content-Length")).is_some() {
        return Err(malformed("it has both a length and a transfer coding"));
    }
    let framing = Framing::of(&headers)?.unwrap_or(Framing::DONE);
    Ok((method.into(), target, if request.version == Some(1) { "HTTP/1.1" } else { "HTTP/1.0" }, headers, framing))
}

fn linger(socket: &mut BufReader<Socket>) -> io::Result<()> {
    socket.get_mut().finish()?;
    socket.get_ref().tcp().set_read_timeout(Some(LINGER))?;
    let (began, mut unwanted) = (Instant::now(), [0; 8 << 10]);
    while began.elapsed() < LINGER && socket.read(&mut unwanted).is_ok_and(|read| read > 0) {}
    Ok(())
}

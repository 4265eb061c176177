//! The messages of PostgreSQL's protocol, version 3.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::component::Error;
use crate::component::database::{Patience, SqlError, SqlResult};
use crate::net::Socket;

/// How often a wait looks at the clock, and at whether the run was given up.
const TICK: Duration = Duration::from_millis(200);
const BUFFER: usize = 64 << 10;
/// The server's own limit.
const LARGEST_MESSAGE: usize = 1 << 30;

pub struct Wire {
    socket: Socket,
    input: Vec<u8>,
    unread: std::ops::Range<usize>,
    output: Vec<u8>,
    pub patience: Patience,
    /// How long the server may be silent. Zero is for ever.
    pub limit: Duration,
}

impl Wire {
    pub fn new(socket: Socket, patience: Patience, limit: Duration) -> io::Result<Self> {
        socket.tcp().set_read_timeout(Some(TICK))?;
        socket.tcp().set_write_timeout(Some(TICK))?;
        Ok(Self { socket, input: vec![0; BUFFER], unread: 0..0, output: Vec::new(), patience, limit })
    }

    /// Queues a message. The first of a connection has no tag.
    pub fn put(&mut self, tag: impl Into<Option<u8>>, fill: impl FnOnce(&mut Vec<u8>)) {
        self.output.extend(tag.into());
        let start = self.output.len();
        self.output.extend([0; 4]);
        fill(&mut self.output);
        let length = (self.output.len() - start) as u32;
        self.output[start..start + 4].copy_from_slice(&length.to_be_bytes());
    }

    /// Whether so much is queued that the server might block on its answers before it has read it all.
    pub fn is_full(&self) -> bool {
        self.output.len() >= BUFFER
    }

    pub fn send(&mut self) -> SqlResult<()> {
        let (output, mut sent) = (std::mem::take(&mut self.output), 0);
        while sent < output.len() {
            sent += self.patiently(|wire| wire.socket.write(&output[sent..]))?;
        }
        self.patiently(|wire| wire.socket.flush())?;
        self.output = output;
        self.output.clear();
        self.output.shrink_to(2 * BUFFER);
        Ok(())
    }

    #[inline]
    pub fn receive(&mut self) -> SqlResult<(u8, Body<'_>)> {
        self.fill(5)?;
        let mut header = Body(&self.input[self.unread.clone()]);
        let (tag, length) = (header.bytes(1)?[0], header.int()? as usize);
        if !(4..=LARGEST_MESSAGE).contains(&length) {
            return Err(garbled());
        }
        self.fill(1 + length)?;
        let start = self.unread.start;
        self.unread.start += 1 + length;
        Ok((tag, Body(&self.input[start + 5..self.unread.start])))
    }

    /// Whether nothing has come unasked, as a notice of shutdown or the end of the connection would.
    pub fn is_quiet(&mut self) -> bool {
        self.unread.is_empty() && matches!(self.socket.read_now(&mut [0]), Ok(None))
    }

    /// Says goodbye, without waiting.
    pub fn close(&mut self) {
        _ = self.socket.write_all(b"X\0\0\0\x04");
    }

    pub fn peer(&self) -> io::Result<std::net::SocketAddr> {
        self.socket.tcp().peer_addr()
    }

    #[inline]
    fn fill(&mut self, wanted: usize) -> SqlResult<()> {
        while self.unread.len() < wanted {
            if self.unread.start > 0 {
                self.input.copy_within(self.unread.clone(), 0);
                self.unread = 0..self.unread.len();
            }
            if self.unread.end == self.input.len() {
                self.input.resize(wanted.min(2 * self.input.len()), 0);
            }
            match self.patiently(|wire| wire.socket.read(&mut wire.input[wire.unread.end..]))? {
                0 => return Err(lost(Error::outside("PostgreSQL closed the connection"))),
                count => self.unread.end += count,
            }
        }
        Ok(())
    }

    fn patiently<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> io::Result<T>) -> SqlResult<T> {
        let (began, limit) = (Instant::now(), self.patience.within(self.limit));
        loop {
            self.patience.check()?;
            match attempt(self) {
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                    if !limit.is_zero() && began.elapsed() >= limit {
                        return Err(lost(Error::outside(format_args!("PostgreSQL did not answer within {limit:?}"))));
                    }
                }
                Err(error) => return Err(lost(Error::outside(format_args!("the connection to PostgreSQL: {error}")))),
                Ok(done) => return Ok(done),
            }
        }
    }
}

fn lost(cause: Error) -> SqlError {
    SqlError { cause, state: Some("08006".into()), code: 0 }
}

pub fn garbled() -> SqlError {
    SqlError::outside("the server's answer is not PostgreSQL's")
}

pub fn put_string(out: &mut Vec<u8>, text: &str) {
    out.extend(text.as_bytes());
    out.push(0);
}

/// What is left of a message.
pub struct Body<'a>(pub &'a [u8]);

impl<'a> Body<'a> {
    #[inline]
    pub fn bytes(&mut self, count: usize) -> SqlResult<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(garbled)
    }

    #[inline]
    pub fn int(&mut self) -> SqlResult<i32> {
        self.bytes(4).map(|bytes| i32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))
    }

    #[inline]
    pub fn short(&mut self) -> SqlResult<u16> {
        self.bytes(2).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
    }

    pub fn string(&mut self) -> SqlResult<String> {
        let end = memchr::memchr(0, self.0).ok_or_else(garbled)?;
        Ok(String::from_utf8_lossy(&self.bytes(end + 1)?[..end]).into_owned())
    }

    /// Reads an ErrorResponse. The message is laid out as JDBC's is.
    pub fn error(mut self) -> SqlError {
        let (mut message, mut state) = (String::new(), String::new());
        while let (Ok([field]), Ok(text)) = (self.bytes(1), self.string()) {
            match field {
                b'S' => message.insert_str(0, &format!("{text}: ")),
                b'C' => state = text,
                b'M' => message.push_str(&text),
                b'D' => message.extend(["\n  Detail: ", &text]),
                b'H' => message.extend(["\n  Hint: ", &text]),
                b'W' => message.extend(["\n  Where: ", &text]),
                _ => {}
            }
        }
        // Connections, conflicts between transactions, resources, operators and the system; a standby; a busy lock.
        let is_transient = ["08", "40", "53", "57", "58", "25006", "55P03"].iter().any(|it| state.starts_with(it));
        let cause = if is_transient { Error::Outside(message) } else { Error::Data(message) };
        SqlError { cause, state: Some(state.into()), code: 0 }
    }
}

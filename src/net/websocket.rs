//! WebSocket (RFC 6455), without extensions.

use std::io::{self, BufReader, Chain, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha1::{Digest, Sha1};

use super::duplex::Duplex;
use super::http::{Call, Headers, Reply, Url, read_response_head};
use super::{Dialer, Socket};
use crate::entropy::random;

const CONTINUATION: u8 = 0;
const TEXT: u8 = 1;
const BINARY: u8 = 2;
const CLOSE: u8 = 8;
const PING: u8 = 9;
const PONG: u8 = 10;
/// In a frame's first byte it marks a message's last frame, and in the second a mask.
const HIGH: u8 = 0x80;

pub const NORMAL: u16 = 1000;
const PROTOCOL_ERROR: u16 = 1002;
const NOT_UTF_8: u16 = 1007;
const TOO_LARGE: u16 = 1009;

#[derive(Clone, Copy)]
pub struct Limits {
    pub text: u64,
    pub binary: u64,
    /// How long the other end may be silent. Zero means for ever.
    pub idle: Duration,
}

/// The end of a connection that any thread may send on.
pub struct WebSocket {
    pub local: SocketAddr,
    pub remote: SocketAddr,
    socket: Duplex,
    is_client: bool,
}

/// The end that one thread reads from.
pub struct Messages {
    pub sender: Arc<WebSocket>,
    reader: BufReader<Chain<Cursor<Vec<u8>>, Incoming>>,
    limits: Limits,
}

pub struct Message {
    pub is_text: bool,
    pub bytes: Vec<u8>,
}

/// The reply that turns a request's connection into a WebSocket, if it asks for that.
pub fn upgrade(call: &Call) -> Option<Reply> {
    let asks = call.headers.lists("Upgrade", "websocket") && call.headers.lists("Sec-WebSocket-Version", "13");
    let proof = proof(call.headers.get("Sec-WebSocket-Key").filter(|_| asks && call.method == "GET")?);
    let headers = [("Upgrade", "websocket"), ("Connection", "Upgrade"), ("Sec-WebSocket-Accept", &proof)];
    Some(Reply { status: 101, headers: Headers::from_iter(headers), body: Default::default() })
}

pub fn connect(dialer: &Dialer, url: &Url, mut headers: Headers, limits: Limits) -> io::Result<Messages> {
    let (key, host) = (BASE64_STANDARD.encode(random::<16>()), url.authority());
    let own = [("Upgrade", "websocket"), ("Connection", "Upgrade"), ("Sec-WebSocket-Version", "13")];
    own.into_iter()
        .chain([("Host", &*host), ("Sec-WebSocket-Key", &key)])
        .for_each(|(name, value)| headers.set(name, value));
    headers.check()?;
    let mut socket = BufReader::new(dialer.dial(&url.host, url.port, url.secure)?);
    socket.get_mut().write_all(&headers.head(format_args!("GET {} HTTP/1.1", url.target())))?;
    let head = read_response_head(&mut socket)?;
    if head.status != 101 || head.headers.get("Sec-WebSocket-Accept") != Some(&proof(&key)) {
        return Err(io::Error::other(format!("the server opened no WebSocket: {} {}", head.status, head.reason)));
    }
    Messages::on(socket, true, limits)
}

fn proof(key: &str) -> String {
    BASE64_STANDARD.encode(Sha1::digest(format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11")))
}

fn apply(mask: [u8; 4], bytes: &mut [u8]) {
    bytes.iter_mut().zip(mask.iter().cycle()).for_each(|(byte, mask)| *byte ^= mask);
}

impl WebSocket {
    pub fn send(&self, is_text: bool, bytes: &[u8]) -> io::Result<()> {
        // After half a frame nothing more can be said.
        self.frame(if is_text { TEXT } else { BINARY }, bytes)
            .inspect_err(|_| drop(self.socket.tcp.shutdown(Shutdown::Both)))
    }

    pub fn close(&self, code: u16) {
        drop(self.frame(CLOSE, &code.to_be_bytes()));
        drop(self.socket.tcp.shutdown(Shutdown::Both));
    }

    fn frame(&self, opcode: u8, payload: &[u8]) -> io::Result<()> {
        let (mut frame, masked) = (vec![HIGH | opcode], if self.is_client { HIGH } else { 0 });
        match payload.len() {
            short @ ..126 => frame.push(masked | short as u8),
            medium @ ..=0xffff => frame.extend([masked | 126].into_iter().chain((medium as u16).to_be_bytes())),
            long => frame.extend([masked | 127].into_iter().chain((long as u64).to_be_bytes())),
        }
        let mask = self.is_client.then(random::<4>);
        frame.extend(mask.iter().flatten());
        let start = frame.len();
        frame.extend(payload);
        mask.into_iter().for_each(|mask| apply(mask, &mut frame[start..]));
        self.socket.send(&frame)
    }
}

struct Incoming(Arc<WebSocket>);

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.socket.read(buffer)
    }
}

impl Messages {
    /// Takes a connection whose handshake is done.
    pub fn on(socket: BufReader<Socket>, is_client: bool, limits: Limits) -> io::Result<Self> {
        let (early, socket) = (Cursor::new(socket.buffer().to_vec()), Duplex::from(socket.into_inner()));
        socket.tcp.set_read_timeout(Some(limits.idle).filter(|idle| !idle.is_zero()))?;
        let (local, remote) = (socket.tcp.local_addr()?, socket.tcp.peer_addr()?);
        let sender = Arc::new(WebSocket { local, remote, socket, is_client });
        Ok(Self { reader: BufReader::new(early.chain(Incoming(sender.clone()))), sender, limits })
    }

    /// `None` once the other end has closed. Pings are answered on the way.
    pub fn receive(&mut self) -> io::Result<Option<Message>> {
        let mut begun: Option<Message> = None;
        loop {
            let [first, second] = match self.array() {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof && begun.is_none() => return Ok(None),
                head => head?,
            };
            let (is_last, opcode) = (first & HIGH != 0, first & !HIGH);
            let length = match second & !HIGH {
                126 => u16::from_be_bytes(self.array()?).into(),
                127 => u64::from_be_bytes(self.array()?),
                short => short.into(),
            };
            if (second & HIGH != 0) == self.sender.is_client {
                return Err(self.refuse(PROTOCOL_ERROR, "a frame has the wrong masking"));
            }
            let mut message = match (opcode, begun.take()) {
                (CLOSE, _) => return Ok(None),
                (PING | PONG, unfinished) if is_last && length < 126 => {
                    let payload = self.payload(length)?;
                    if opcode == PING {
                        self.sender.frame(PONG, &payload)?;
                    }
                    begun = unfinished;
                    continue;
                }
                (TEXT | BINARY, None) => Message { is_text: opcode == TEXT, bytes: Vec::new() },
                (CONTINUATION, Some(message)) => message,
                _ => return Err(self.refuse(PROTOCOL_ERROR, "a frame is out of place")),
            };
            let limit = if message.is_text { self.limits.text } else { self.limits.binary };
            if length > limit - message.bytes.len() as u64 {
                return Err(self.refuse(TOO_LARGE, &format!("a message is over {limit} bytes")));
            }
            message.bytes.append(&mut self.payload(length)?);
            if !is_last {
                begun = Some(message);
            } else if message.is_text && std::str::from_utf8(&message.bytes).is_err() {
                return Err(self.refuse(NOT_UTF_8, "a text message is not UTF-8"));
            } else {
                return Ok(Some(message));
            }
        }
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes).map(|()| bytes)
    }

    fn payload(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let (mask, mut bytes) = (if self.sender.is_client { [0; 4] } else { self.array()? }, Vec::new());
        if (&mut self.reader).take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, "the connection closed within a message"));
        }
        apply(mask, &mut bytes);
        Ok(bytes)
    }

    fn refuse(&self, code: u16, why: &str) -> io::Error {
        self.sender.close(code);
        io::Error::new(ErrorKind::InvalidData, why)
    }
}

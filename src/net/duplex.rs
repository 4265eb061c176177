//! A connection that one thread reads while others write.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

use parking_lot::Mutex;

use super::Socket;
use super::socket::late;

/// The most that one record of TLS holds.
const RECORD: usize = 16 << 10;

/// A write that waits does not hold up reading, since the other end may read on only once it has been heard.
pub struct Duplex {
    pub tcp: TcpStream,
    /// One state for both directions. It is never locked during a wait.
    tls: Option<Mutex<rustls::Connection>>,
    writing: Mutex<()>,
}

impl From<Socket> for Duplex {
    fn from(socket: Socket) -> Self {
        let (tcp, tls) = match socket {
            Socket::Plain(tcp) => (tcp, None),
            Socket::Client(stream) => (stream.sock, Some(stream.conn.into())),
            Socket::Server(stream) => (stream.sock, Some(stream.conn.into())),
        };
        Self { tcp, tls: tls.map(Mutex::new), writing: Mutex::default() }
    }
}

impl Duplex {
    /// No other thread's bytes come between these.
    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        let _turn = self.writing.lock();
        let write = |bytes: &[u8]| (&self.tcp).write_all(bytes).map_err(late);
        match &self.tls {
            Some(tls) => bytes.chunks(RECORD).try_for_each(|plain| write(&seal(tls, plain)?)),
            None => write(bytes),
        }
    }

    /// For one thread only.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(tls) = &self.tls else { return (&self.tcp).read(buffer).map_err(late) };
        loop {
            match tls.lock().reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                read => return read,
            }
            self.tcp.peek(&mut [0]).map_err(late)?;
            let mut tls = tls.lock();
            tls.read_tls(&mut &self.tcp)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

fn seal(tls: &Mutex<rustls::Connection>, plain: &[u8]) -> io::Result<Vec<u8>> {
    let (mut tls, mut sealed) = (tls.lock(), Vec::new());
    tls.writer().write_all(plain)?;
    while tls.wants_write() {
        tls.write_tls(&mut sealed)?;
    }
    Ok(sealed)
}

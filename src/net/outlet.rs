//! Sends messages that get no answer, over TCP or UDP.

use std::io::{self, ErrorKind, Read};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use socket2::SockRef;

use super::{Dialer, Socket, Tls, authority};
use crate::flowfile::Content;

/// How long the other end has to close in its turn. Closing on bytes that it sent would reset unread data away.
const FAREWELL: Duration = Duration::from_millis(200);
const LARGEST_DATAGRAM: u64 = 65_507;

pub struct Outlet {
    /// A connection that has been unused for longer is replaced. Zero means never.
    pub idle: Duration,
    pub buffer: Option<usize>,
    host: String,
    port: u16,
    /// `None` for UDP.
    dialer: Option<Dialer>,
    secure: bool,
    link: Mutex<Option<(Link, Instant)>>,
}

enum Link {
    Stream(Socket),
    Datagrams(UdpSocket, SocketAddr),
}

impl Outlet {
    pub fn udp(host: &str, port: u16) -> Self {
        let (host, link) = (host.into(), Mutex::default());
        Self { idle: Duration::ZERO, buffer: None, host, port, dialer: None, secure: false, link }
    }

    pub fn tcp(host: &str, port: u16, tls: Option<&Tls>, timeout: Duration) -> Self {
        Self { dialer: Some(Dialer::new(tls, timeout)), secure: tls.is_some(), ..Self::udp(host, port) }
    }

    pub fn uri(&self) -> String {
        format!("{}://{}", if self.dialer.is_some() { "TCP" } else { "UDP" }, authority(&self.host, self.port))
    }

    /// Over UDP the message is one datagram. After an error, the next message gets a new connection.
    pub fn send(&self, message: &Content) -> io::Result<()> {
        let mut kept = self.link.lock();
        let is_recent = |(_, used): &(Link, Instant)| self.idle.is_zero() || used.elapsed() < self.idle;
        let reused = kept.take().filter(is_recent).and_then(|(mut link, _)| link.is_open().then_some(link));
        let mut link = reused.map_or_else(|| self.open(), Ok)?;
        match &mut link {
            Link::Stream(socket) => message.copy_to(socket).and_then(|()| io::Write::flush(socket)),
            Link::Datagrams(..) if message.len() > LARGEST_DATAGRAM => {
                Err(io::Error::new(ErrorKind::InvalidInput, format!("a datagram has at most {LARGEST_DATAGRAM} bytes")))
            }
            Link::Datagrams(socket, address) => socket.send_to(&message.bytes()?, *address).map(drop),
        }?;
        *kept = Some((link, Instant::now()));
        Ok(())
    }

    pub fn close(&self) {
        *self.link.lock() = None;
    }

    fn open(&self) -> io::Result<Link> {
        let resize = |socket: SockRef| self.buffer.map(|size| socket.set_send_buffer_size(size).ok());
        if let Some(dialer) = &self.dialer {
            let socket = dialer.dial(&self.host, self.port, self.secure)?;
            resize(socket.tcp().into());
            return Ok(Link::Stream(socket));
        }
        let addresses = (self.host.as_str(), self.port).to_socket_addrs()?;
        let address = addresses.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound)?;
        let socket = match address {
            SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
            SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
        }?;
        resize((&socket).into());
        Ok(Link::Datagrams(socket, address))
    }
}

impl Link {
    /// A write to a connection that the other end has closed would succeed, and be lost.
    fn is_open(&mut self) -> bool {
        let Self::Stream(socket) = self else { return true };
        let mut reads = std::iter::repeat_with(|| socket.read_now(&mut [0; 4096])).take(1024);
        matches!(reads.find(|read| !matches!(read, Ok(Some(1..)))), None | Some(Ok(None)))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Self::Stream(socket) = self
            && socket.tcp().set_write_timeout(Some(FAREWELL)).is_ok()
            && socket.finish().and_then(|()| socket.tcp().set_read_timeout(Some(FAREWELL))).is_ok()
        {
            let began = Instant::now();
            while began.elapsed() < FAREWELL && socket.read(&mut [0; 4096]).is_ok_and(|read| read > 0) {}
        }
    }
}

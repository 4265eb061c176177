//! A blocking TCP connection: plain or TLS, direct or through a proxy.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, ServerConfig, ServerConnection, StreamOwned};
use socket2::{SockRef, TcpKeepalive};

use super::{Names, Proxy, Tls};

/// After this much silence the system asks whether the other end is still there.
const KEEP_ALIVE: Duration = Duration::from_secs(60);

/// How a client connects. A time-out of zero is none.
pub struct Dialer {
    pub proxy: Option<Proxy>,
    pub connect_timeout: Duration,
    /// For each read, and not for all of them together.
    pub read_timeout: Duration,
    pub write_timeout: Duration,
    tls: Tls,
    /// Made at the first secure connection: loading the system's authorities is slow, and some systems have none.
    config: OnceLock<Result<Arc<ClientConfig>, rustls::Error>>,
}

impl Dialer {
    pub fn new(tls: Option<&Tls>, timeout: Duration) -> Self {
        let (tls, config) = (tls.cloned().unwrap_or_default(), OnceLock::new());
        Self { proxy: None, connect_timeout: timeout, read_timeout: timeout, write_timeout: timeout, tls, config }
    }

    /// A name that does not resolve gives [`ErrorKind::NotFound`].
    pub fn dial(&self, host: &str, port: u16, secure: bool) -> io::Result<Socket> {
        let mut stream = match &self.proxy {
            Some(proxy) => self.reach(&proxy.host, proxy.port)?,
            None => self.reach(host, port)?,
        };
        if let Some(proxy) = &self.proxy {
            proxy.tunnel(&mut stream, host, port).map_err(late)?;
        }
        if !secure {
            return Ok(Socket::Plain(stream));
        }
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let config = self.config.get_or_init(|| self.tls.client()).clone();
        let mut tls = config.and_then(|config| ClientConnection::new(config, name)).map_err(io::Error::other)?;
        tls.complete_io(&mut stream).map_err(|error| match error.downcast() {
            Ok(cause) => io::Error::new(ErrorKind::InvalidData, Handshake(cause)),
            Err(error) => late(error),
        })?;
        Ok(Socket::Client(Box::new(StreamOwned::new(tls, stream))))
    }

    /// A plain connection with no proxy in between.
    pub(super) fn reach(&self, host: &str, port: u16) -> io::Result<TcpStream> {
        let unknown = || io::Error::new(ErrorKind::NotFound, format!("the host {host:?} is not known"));
        let mut failure = unknown();
        for address in (host, port).to_socket_addrs().map_err(|_| unknown())? {
            let connected = match limit(self.connect_timeout) {
                Some(timeout) => TcpStream::connect_timeout(&address, timeout),
                None => TcpStream::connect(address),
            };
            match connected {
                Ok(stream) => {
                    tune(&stream)?;
                    stream.set_read_timeout(limit(self.read_timeout))?;
                    stream.set_write_timeout(limit(self.write_timeout))?;
                    return Ok(stream);
                }
                Err(error) => {
                    let message = format!("cannot connect to {}: {error}", authority(host, port));
                    failure = io::Error::new(error.kind(), message);
                }
            }
        }
        Err(failure)
    }
}

/// A time-out gives [`ErrorKind::TimedOut`].
pub enum Socket {
    Plain(TcpStream),
    Client(Box<StreamOwned<ClientConnection, TcpStream>>),
    Server(Box<StreamOwned<ServerConnection, TcpStream>>),
}

impl Socket {
    /// The server's end of a connection, once the handshake is done.
    pub fn accept(mut stream: TcpStream, tls: Option<Arc<ServerConfig>>) -> io::Result<Self> {
        let Some(config) = tls else { return Ok(Self::Plain(stream)) };
        let mut tls = ServerConnection::new(config).map_err(io::Error::other)?;
        tls.complete_io(&mut stream).map_err(late)?;
        Ok(Self::Server(Box::new(StreamOwned::new(tls, stream))))
    }

    pub fn tcp(&self) -> &TcpStream {
        match self {
            Self::Plain(stream) => stream,
            Self::Client(stream) => &stream.sock,
            Self::Server(stream) => &stream.sock,
        }
    }

    /// The names in the other end's certificate.
    pub fn peer(&self) -> Option<Names> {
        let chain = match self {
            Self::Plain(_) => None,
            Self::Client(stream) => stream.conn.peer_certificates(),
            Self::Server(stream) => stream.conn.peer_certificates(),
        };
        Names::of(chain?.first()?).ok()
    }

    /// Reads what has come, without waiting. `None` if nothing has.
    pub fn read_now(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        self.tcp().set_nonblocking(true)?;
        let read = self.read(buffer);
        self.tcp().set_nonblocking(false)?;
        match read {
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(None),
            read => read.map(Some),
        }
    }

    /// Tells the other end that nothing more will come.
    pub fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(_) => {}
            Self::Client(stream) => stream.conn.send_close_notify(),
            Self::Server(stream) => stream.conn.send_close_notify(),
        }
        self.flush()?;
        self.tcp().shutdown(Shutdown::Write)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(stream) => stream,
            Self::Client(stream) => stream,
            Self::Server(stream) => stream,
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match self {
                Self::Plain(stream) => stream.read(buffer),
                Self::Client(stream) => stream.read(buffer),
                Self::Server(stream) => stream.read(buffer),
            };
            match read {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // Many peers close without TLS's last message, and Java takes that for an end too.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                read => return read.map_err(late),
            }
        }
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes).map_err(late)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush().map_err(late)
    }
}

/// `host:port`, with brackets around an IPv6 address.
pub fn authority(host: &str, port: u16) -> String {
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", super::tls::explain(.0))]
struct Handshake(rustls::Error);

pub fn is_tls_failure(error: &io::Error) -> bool {
    matches!(error.get_ref(), Some(cause) if cause.is::<Handshake>() || cause.is::<rustls::Error>())
}

/// Without keep-alive, a reader with no time-out would wait for ever on a peer that has vanished.
pub(super) fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    SockRef::from(stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEP_ALIVE))
}

fn limit(timeout: Duration) -> Option<Duration> {
    Some(timeout).filter(|timeout| !timeout.is_zero())
}

pub(super) fn late(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::WouldBlock => io::Error::new(ErrorKind::TimedOut, "the other end timed out"),
        _ => error,
    }
}

//! Accepts TCP connections, and gives each a thread.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustls::ServerConfig;
use socket2::{Domain, Type};

use super::socket::tune;
use super::{Names, Socket};
use crate::platform::sockets::allow_restart;

/// Further connections wait to be accepted.
const MOST_CONNECTIONS: usize = 4096;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// The pause after a failure to accept, such as having no descriptor left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// How long a listener that closes waits for its connections' last words.
const GRACE: Duration = Duration::from_secs(2);

/// A socket on a port of one address or, with no host, of all. It is for TCP or else for UDP.
pub fn bind(host: Option<&str>, port: u16, tcp: bool) -> io::Result<socket2::Socket> {
    let on = |address: SocketAddr| -> io::Result<socket2::Socket> {
        let kind = if tcp { Type::STREAM } else { Type::DGRAM };
        let socket = socket2::Socket::new(Domain::for_address(address), kind, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        if tcp {
            allow_restart(&socket)?;
        }
        socket.bind(&address.into()).map(|()| socket)
    };
    let bound = match host {
        Some(host) => (host, port)
            .to_socket_addrs()
            .and_then(|addresses| on(addresses.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::AddrNotAvailable)?)),
        None => on((Ipv6Addr::UNSPECIFIED, port).into()).or_else(|_| on((Ipv4Addr::UNSPECIFIED, port).into())),
    };
    bound.map_err(|error| io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}")))
}

/// An address as Java writes it, with no group of zeros left out.
pub fn java_address(address: SocketAddr) -> String {
    match address.ip().to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => address.segments().map(|group| format!("{group:x}")).join(":"),
    }
}

/// The two ends of a connection that was accepted.
pub struct Ends {
    pub remote: SocketAddr,
    pub local: SocketAddr,
    pub secure: bool,
    /// The names in the client's certificate, which has been verified.
    pub peer: Option<Names>,
    shared: Arc<Shared>,
}

impl Ends {
    /// Whether the listener is closing, in which case the end of the stream is not the client's doing.
    pub fn is_closing(&self) -> bool {
        self.shared.closing.load(Ordering::SeqCst)
    }
}

type Serve = Box<dyn Fn(Socket, &Ends) -> io::Result<()> + Send + Sync>;
type Complain = Box<dyn Fn(String) + Send + Sync>;

pub struct Acceptor {
    pub tls: Option<Arc<ServerConfig>>,
    /// How long a read may wait.
    pub idle: Option<Duration>,
    pub serve: Serve,
    /// Hears why a connection failed.
    pub complain: Complain,
}

#[derive(Default)]
struct Shared {
    closing: AtomicBool,
    /// By a number of their own.
    open: Mutex<HashMap<u64, TcpStream>>,
    one_ended: Condvar,
}

/// Dropping it closes the port, and ends the reading on every connection.
pub struct Listener {
    address: SocketAddr,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    /// Takes a socket from [`bind`].
    pub fn start(socket: socket2::Socket, acceptor: Acceptor) -> io::Result<Self> {
        socket.listen(1024)?;
        let listener = TcpListener::from(socket);
        let (address, shared) = (listener.local_addr()?, Arc::<Shared>::default());
        let (acceptor, inner) = (Arc::new(acceptor), shared.clone());
        let accept = move || acceptor.accept(&listener, &inner);
        let thread = thread::Builder::new().name(format!("port {}", address.port())).spawn(accept)?;
        Ok(Self { address, shared, thread: Some(thread) })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.shared.closing.store(true, Ordering::SeqCst);
        self.shared.open.lock().values().for_each(|stream| drop(stream.shutdown(Shutdown::Read)));
        self.shared.one_ended.notify_all();
        // Only a connection ends the wait for one.
        let own = if self.address.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { self.address.ip() };
        if TcpStream::connect_timeout(&(own, self.port()).into(), GRACE).is_ok() {
            drop(self.thread.take().map(JoinHandle::join));
        }
        self.shared.one_ended.wait_while_for(&mut self.shared.open.lock(), |open| !open.is_empty(), GRACE);
    }
}

impl Acceptor {
    fn accept(self: Arc<Self>, listener: &TcpListener, shared: &Arc<Shared>) {
        let is_closing = || shared.closing.load(Ordering::SeqCst);
        for number in 0.. {
            shared
                .one_ended
                .wait_while(&mut shared.open.lock(), |open| open.len() >= MOST_CONNECTIONS && !is_closing());
            let accepted = listener.accept().and_then(|(stream, remote)| Ok((stream.try_clone()?, stream, remote)));
            let mut open = shared.open.lock();
            if is_closing() {
                return;
            }
            let spawned = accepted.and_then(|(handle, stream, remote)| {
                let (acceptor, shared) = (self.clone(), shared.clone());
                let converse = move || {
                    if let Err(error) = acceptor.converse(stream, remote, &shared) {
                        (acceptor.complain)(format!("the connection from {} failed: {error}", java_address(remote)));
                    }
                    shared.open.lock().remove(&number);
                    shared.one_ended.notify_all();
                };
                thread::Builder::new()
                    .stack_size(crate::STACK_SIZE)
                    .spawn(converse)
                    .map(|_| open.insert(number, handle))
            });
            drop(open);
            if let Err(error) = spawned {
                (self.complain)(format!("a connection could not be accepted: {error}"));
                thread::sleep(ACCEPT_PAUSE);
            }
        }
    }

    fn converse(&self, stream: TcpStream, remote: SocketAddr, shared: &Arc<Shared>) -> io::Result<()> {
        tune(&stream)?;
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        stream.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
        let (local, socket) = (stream.local_addr()?, Socket::accept(stream, self.tls.clone())?);
        socket.tcp().set_read_timeout(self.idle.filter(|idle| !idle.is_zero()))?;
        let ends = Ends { remote, local, secure: self.tls.is_some(), peer: socket.peer(), shared: shared.clone() };
        (self.serve)(socket, &ends)
    }
}

//! What the listeners share: a port, threads that read messages from it, and a queue of those.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use indexmap::IndexMap;
use rustls::ServerConfig;

use super::delimited::Delimited;
use crate::component::{Inbox, Port};
use crate::java::charset::Charset;
use crate::net::{Acceptor, ClientAuth, Listener, Names, bind, java_address};
use crate::platform::sockets::interface_addresses;
use crate::prelude::*;
use crate::services::tls::{SSLContextProvider, server_config};

/// How often the thread of a UDP port looks whether it should end.
const GLANCE: Duration = Duration::from_millis(100);

properties! {
    pub Listening {
        /// The network interface to listen on. Without one, all of them.
        interface: Option<Env<Text>> = key("Local Network Interface"),
        /// The longest message. A longer one is dropped with an error from TCP, and cut short from UDP.
        longest: DataSize = key("Receive Buffer Size").default("65507 B"),
        /// How many messages may wait to enter the flow. Then the port is not read.
        queue_size: NonZeroU32 = key("Max Size of Message Queue").default("10000"),
        /// The size to ask of the system for the socket's own buffer.
        buffer: DataSize = key("Max Size of Socket Buffer").default("1 MB"),
        /// The character set of the text.
        charset: Env<Charset> = key("Character Set").default("UTF-8"),
        context: Arc<Context> = group(),
    }
}

properties! {
    pub Secured {
        /// The key for TLS, and the trust for clients' certificates.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service"),
        /// Whether clients show a certificate.
        clients: Clients = key("Client Auth").default("REQUIRED").depends_on_any("SSL Context Service"),
        /// It has no effect: each connection has a thread.
        _threads: NonZeroU32 = key("Worker Threads").formerly("Max Number of TCP Connections").default("2"),
    }
}

choices!(pub Clients {
    /// They are asked, and may have none.
    Wanted = "WANT",
    /// They must.
    Required = "REQUIRED",
    /// They are not asked.
    None = "NONE",
});

impl Secured {
    pub fn config(&self) -> Result<Option<Arc<ServerConfig>>, Cause> {
        let clients = match self.clients {
            Clients::Wanted => ClientAuth::Wanted,
            Clients::Required => ClientAuth::Required,
            Clients::None => ClientAuth::None,
        };
        server_config(self.tls.as_deref(), clients)
    }
}

properties! {
    pub Datagrams {
        /// The port.
        port: Env<Port> = key("Port"),
        listening: Listening = group(),
        /// The only host to take datagrams from.
        host: Option<Env<Text>> = key("Sending Host").formerly("sending-host").non_blank(),
        /// The port that it sends from.
        host_port: Option<Env<Port>> = key("Sending Host Port").formerly("sending-host-port"),
    }
}

impl Datagrams {
    pub fn check(&self) -> Result<(), Cause> {
        self.listening.check().and(self.sender()).map(drop)
    }

    pub fn listen(&self) -> Result<Reception> {
        self.listening.udp(*self.port, self.sender().map_err(Error::outside)?)
    }

    fn sender(&self) -> Result<Option<(&str, u16)>, Cause> {
        match (self.host.as_deref(), self.host_port.as_deref()) {
            (Some(host), Some(Port(port))) => Ok(Some((host, *port))),
            (None, None) => Ok(None),
            _ => {
                Err(Cause::invalid("the sender has half an address", "set both Sending Host and its port, or neither"))
            }
        }
    }
}

pub struct Sender {
    pub host: String,
    pub port: u16,
    pub certificate: Option<Names>,
}

pub struct Message {
    pub bytes: Bytes,
    pub sender: Arc<Sender>,
}

/// An open port. Dropping it closes that.
pub struct Reception {
    pub port: u32,
    inbox: Arc<Inbox<Message>>,
    context: Arc<Context>,
    reader: Reader,
}

enum Reader {
    Connections { _listener: Listener },
    Datagrams { ended: Arc<AtomicBool>, thread: Option<JoinHandle<()>> },
}

impl Listening {
    pub fn check(&self) -> Result<(), Cause> {
        self.address().map(drop)
    }

    fn address(&self) -> Result<Option<IpAddr>, Cause> {
        let Some(name) = self.interface.as_deref().filter(|name| !name.is_empty()) else { return Ok(None) };
        let addresses = interface_addresses(name).ok_or_else(|| {
            Cause::unsupported("no Local Network Interface can be chosen on Windows", "leave it unset")
        })?;
        let unknown = || Cause::environment(format!("no network interface {name:?} has an address"), "name another");
        addresses.into_iter().min_by_key(IpAddr::is_ipv6).map(Some).ok_or_else(unknown)
    }

    fn bind(&self, Port(port): Port, tcp: bool) -> Result<(socket2::Socket, Arc<Inbox<Message>>)> {
        let host = self.address().map_err(Error::outside)?.map(|address| address.to_string());
        let socket = bind(host.as_deref(), port, tcp)?;
        if let Err(error) = socket.set_recv_buffer_size(self.buffer.0.min(i32::MAX as u64) as usize) {
            self.context.log(Level::Warn, format_args!("the socket keeps its usual buffer: {error}"));
        }
        Ok((socket, Inbox::new(self.queue_size.get() as usize, &self.context)))
    }

    pub fn tcp(&self, port: Port, secured: &Secured, delimiter: Vec<u8>, idle: Option<Duration>) -> Result<Reception> {
        let ((socket, inbox), context) = (self.bind(port, true)?, self.context.clone());
        let stream =
            Delimited { delimiter, longest: self.longest.0 as usize, inbox: inbox.clone(), context: context.clone() };
        let acceptor = Acceptor {
            tls: secured.config().map_err(Error::outside)?,
            idle,
            serve: Box::new(move |socket, ends| stream.read(socket, ends)),
            complain: Box::new(move |cause| context.log(Level::Warn, cause)),
        };
        let listener = Listener::start(socket, acceptor)?;
        let (port, context) = (listener.port().into(), self.context.clone());
        Ok(Reception { port, inbox, context, reader: Reader::Connections { _listener: listener } })
    }

    pub fn udp(&self, port: Port, only: Option<(&str, u16)>) -> Result<Reception> {
        let (socket, inbox) = self.bind(port, false)?;
        let (socket, ended) = (UdpSocket::from(socket), Arc::new(AtomicBool::new(false)));
        socket.set_read_timeout(Some(GLANCE))?;
        let only: Option<Vec<_>> =
            only.map(|only| std::net::ToSocketAddrs::to_socket_addrs(&only)).transpose()?.map(Iterator::collect);
        let (port, queue, has_ended) = (socket.local_addr()?.port().into(), inbox.clone(), ended.clone());
        let mut buffer = vec![0; self.longest.0.min(1 << 16) as usize];
        let read = move || {
            while !has_ended.load(Ordering::Relaxed) {
                if let Ok((length, from)) = socket.recv_from(&mut buffer)
                    && only
                        .as_ref()
                        .is_none_or(|it| it.contains(&SocketAddr::new(from.ip().to_canonical(), from.port())))
                {
                    let sender = Arc::new(Sender { host: java_address(from), port: from.port(), certificate: None });
                    queue.put([Message { bytes: Bytes::copy_from_slice(&buffer[..length]), sender }]);
                }
            }
        };
        let thread = Some(thread::Builder::new().name(format!("port {port}")).spawn(read)?);
        Ok(Reception { port, inbox, context: self.context.clone(), reader: Reader::Datagrams { ended, thread } })
    }
}

impl Reception {
    /// What is waiting, in batches of at most `size` messages from one host.
    pub fn batches(&self, session: &mut Session, size: NonZeroU32) -> Vec<Vec<Message>> {
        let size = size.get() as usize;
        let messages = self.inbox.take(size.max(session.batch_size()) / size * size, session);
        if !messages.is_empty() {
            session.count(Text::new_static("Messages Received"), messages.len() as i64);
        }
        let (mut full, mut open) = (Vec::new(), IndexMap::<Text, Vec<Message>>::new());
        for message in messages {
            let batch = open.entry(message.sender.host.as_str().into()).or_default();
            batch.push(message);
            full.extend((batch.len() == size).then(|| std::mem::take(batch)));
        }
        full.extend(open.into_values().filter(|batch| !batch.is_empty()));
        full
    }

    /// Routes a FlowFile of messages from one sender, unless it is empty.
    pub fn pass(&self, session: &mut Session, file: FlowFile, sender: &Sender, relationship: Relationship) {
        if file.size() > 0 {
            let scheme = if matches!(self.reader, Reader::Connections { .. }) { "tcp" } else { "udp" };
            session.report(TransitKind::Receive, &file, format_args!("{scheme}://{}:{}", sender.host, self.port));
            if relationship.name() == "success" {
                session.count(Text::new_static("FlowFiles Transferred to Success"), 1);
            }
            session.route(file, relationship);
        }
    }
}

impl Drop for Reception {
    fn drop(&mut self) {
        if let lost @ 1.. = self.inbox.close().len() {
            self.context.log(Level::Warn, format_args!("{lost} messages had not entered the flow, and are lost"));
        }
        if let Reader::Datagrams { ended, thread } = &mut self.reader {
            ended.store(true, Ordering::Relaxed);
            drop(thread.take().map(JoinHandle::join));
        }
    }
}

pub fn joined(batch: &[Message], delimiter: &[u8]) -> FlowFile {
    FlowFile::new(batch.iter().map(|message| &message.bytes[..]).collect::<Vec<_>>().join(delimiter))
}

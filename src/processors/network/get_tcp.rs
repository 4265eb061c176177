use std::io;

use crate::net::{Dialer, Socket, java_address};
use crate::prelude::*;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

processor! {
    /// Connects to TCP servers, and makes a FlowFile of each message that they send.
    ///
    /// TCP has no acknowledgement, so what has been sent and not committed is lost in a crash or a stop.
    ///
    /// NiFi 2 has removed this type. Here every end byte ends a message, where NiFi looks only at the last that it
    /// happened to read.
    GetTCP = spec("org.apache.nifi.processors.gettcp")
        .bundle("nifi-tcp-nar")
        .source()
        .unscheduled()
        .writes("source.endpoint", "The server, as `name/address:port`.");
    properties {
        /// The servers, each as `host:port`, with commas between.
        endpoints: Endpoints = key("endpoint-list"),
        /// It has no effect: a server is tried for ever.
        _attempts: NonZeroU32 = key("connection-attempt-timeout").default("3"),
        /// How long to wait before a server is tried again.
        interval: Duration = key("reconnect-interval").default("5 sec"),
        /// The longest FlowFile. A longer message comes in parts.
        longest: DataSize = key("receive-buffer-size").default("16MB"),
        /// The byte that ends a message, and stays on it.
        end: i32 = key("end-of-message-byte").default("13"),
        /// An attribute to set.
        attributes: Dynamic<Env<Text>> = dynamic(),
    }
    relationships {
        /// A message, or the last part of one.
        SUCCESS = "Success",
        /// A part that the end byte does not close.
        PARTIAL = "Partial",
    }
    state {
        links: Mutex<Vec<Link>>,
    }
}

struct Endpoints(Vec<(String, u16)>);

impl Value for Endpoints {
    fn parse(text: &str) -> Result<Self, Cause> {
        let one =
            |item: &str| item.trim().rsplit_once(':').and_then(|(host, port)| Some((host.into(), port.parse().ok()?)));
        text.split(',')
            .map(one)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| Cause::malformed(text, "a list of host:port"))
    }
}

#[derive(Default)]
struct Link {
    socket: Option<Socket>,
    endpoint: String,
    pending: Vec<u8>,
    not_before: Timestamp,
}

impl Processor for GetTCP {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        i8::try_from(self.end).map(drop).map_err(|_| Cause::invalid("the end byte is no byte", "give -128 to 127"))
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut links, now) = (self.links.lock(), session.now());
        links.resize_with(self.endpoints.0.len(), Link::default);
        for (link, (host, port)) in links.iter_mut().zip(&self.endpoints.0).filter(|(link, _)| link.not_before <= now) {
            let searched = link.pending.len();
            match link.read(host, *port) {
                Ok(true) => session.has_more(),
                Ok(false) => {}
                Err(error) => {
                    session.log(Level::Warn, format_args!("{host}:{port}: {error}"));
                    (link.socket, link.not_before) = (None, now.saturating_add(self.interval).unwrap_or(now));
                }
            }
            let is_full = link.pending.len() as u64 >= self.longest.0;
            if is_full || link.socket.is_none() || link.pending[searched..].contains(&(self.end as u8)) {
                self.pass_on(session, link);
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.links.lock().clear();
    }
}

impl GetTCP {
    fn pass_on(&self, session: &mut Session, link: &mut Link) {
        let (end, longest, mut passed) = (self.end as u8, self.longest.0.max(1) as usize, 0);
        for part in link.pending.split_inclusive(|byte| *byte == end).flat_map(|message| message.chunks(longest)) {
            let is_whole = part.ends_with(&[end]);
            if is_whole || part.len() == longest || link.socket.is_none() {
                let mut file = FlowFile::new(part.to_vec()).with("source.endpoint", &link.endpoint);
                self.attributes.iter().for_each(|attribute| file.set(&attribute.name, &*attribute.value));
                session.route(file, if is_whole { SUCCESS } else { PARTIAL });
                passed += part.len();
            }
        }
        link.pending.drain(..passed);
    }
}

impl Link {
    /// Says whether anything had come.
    fn read(&mut self, host: &str, port: u16) -> io::Result<bool> {
        let socket = match &mut self.socket {
            Some(socket) => socket,
            none => {
                let socket = none.insert(Dialer::new(None, CONNECT_TIMEOUT).dial(host, port, false)?);
                let address = java_address(socket.tcp().peer_addr()?);
                self.endpoint = format!("{}/{address}:{port}", if address == host { "" } else { host });
                socket
            }
        };
        let mut chunk = vec![0; 256 << 10];
        match socket.read_now(&mut chunk)? {
            Some(0) => Err(io::Error::other("the server has closed the connection")),
            read => {
                self.pending.extend(&chunk[..read.unwrap_or(0)]);
                Ok(read.is_some())
            }
        }
    }
}

//! A blocking HTTP client: ureq, over Headrace's own TLS settings.

use std::fmt;
use std::io::{Read, Write};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use ureq::config::{Config, ConfigBuilder};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, TcpConnector,
    Transport, TransportAdapter,
};
use ureq::{Agent, Error};

use super::Tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Settings to start from. A status of 400 or more is a response, not an error.
pub fn agent_config() -> ConfigBuilder<AgentScope> {
    let name = concat!("Headrace/", env!("CARGO_PKG_VERSION"));
    Config::builder().http_status_as_error(false).user_agent(name).timeout_connect(Some(CONNECT_TIMEOUT))
}

/// A client with a pool of connections, which its clones share.
pub fn agent(config: ConfigBuilder<AgentScope>, tls: &Tls) -> Agent {
    let secure = Secure { tls: tls.clone(), config: OnceLock::new() };
    let connector = ().chain(ConnectProxyConnector::default()).chain(TcpConnector::default()).chain(secure);
    Agent::with_parts(config.build(), connector, DefaultResolver::default())
}

/// Why a request got no response, in a user's words. It never quotes the URL, which may hold a token.
pub fn explain(error: &Error) -> String {
    let tls = match error {
        Error::Rustls(error) => error,
        Error::Io(error) => match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(error) => error,
            None => return error.to_string(),
        },
        Error::BadUri(_) | Error::Http(_) => return "the URL or a header is not valid".into(),
        error => return error.to_string(),
    };
    super::tls::explain(tls)
}

/// Text as one segment of a URL's path, or one value of its query.
pub fn path_segment(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_~".contains(&byte);
    text.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// ureq's own TLS takes no rustls configuration, so it could neither fix the protocol nor trust a single peer.
struct Secure {
    tls: Tls,
    /// Made at the first `https` request: loading the system's authorities is slow, and some systems have none.
    config: OnceLock<Result<Arc<ClientConfig>, rustls::Error>>,
}

impl<In: Transport> Connector<In> for Secure {
    type Out = Either<In, Secured>;

    fn connect(&self, details: &ConnectionDetails, chained: Option<In>) -> Result<Option<Self::Out>, Error> {
        let plain = match chained {
            Some(plain) if details.needs_tls() && !plain.is_tls() => plain,
            other => return Ok(other.map(Either::A)),
        };
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = ServerName::try_from(host.to_owned()).map_err(|_| Error::Tls("the host's name is not valid"))?;
        let mut connection = ClientConnection::new(self.config.get_or_init(|| self.tls.client()).clone()?, name)?;
        let mut socket = TransportAdapter::new(plain.boxed(), details.current_time.clone());
        socket.set_timeout(details.timeout);
        connection.complete_io(&mut socket)?;
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(Secured { buffers, stream: StreamOwned::new(connection, socket) })))
    }
}

struct Secured {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl Transport for Secured {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.stream.sock.set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl fmt::Debug for Secure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secure")
    }
}

impl fmt::Debug for Secured {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secured")
    }
}

use std::{io, thread};

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::{BUNDLE, Common, Endpoint, Hub, PACKAGE};
use crate::component::Port;
use crate::flowfile::new_uuid;
use crate::java::charset::Charset;
use crate::net::http::{Headers, Url};
use crate::net::websocket::{Messages, connect};
use crate::net::{Dialer, Proxy, ProxyKind};
use crate::prelude::*;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

pub trait WebSocketClientService: Send + Sync {
    fn hub(&self) -> &Hub;

    /// Connects, and does so again after each loss until the endpoint is closed.
    fn connect(&self, endpoint: &Arc<Endpoint>, attributes: &Attributes) -> Result<()>;
}

service! {
    /// Opens WebSocket connections for ConnectWebSocket, and opens them again when they are lost.
    JettyWebSocketClient = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn WebSocketClientService];
    properties {
        /// The `ws` or `wss` URL. Its expressions see the FlowFile that asks for the connection.
        url: Expr<Address> = key("WebSocket URI").formerly("websocket-uri"),
        common: Common = group(),
        /// How long connecting may take.
        timeout: Env<Duration> = key("Connection Timeout").formerly("connection-timeout").default("3 sec"),
        /// How often a first connection is tried.
        attempts: Env<NonZeroU32> = key("Connection Attempt Count").formerly("connection-attempt-timeout").default("3"),
        /// How long to wait before a lost connection is opened again.
        interval: Env<Duration> = key("Session Maintenance Interval").formerly("session-maintenance-interval").default("10 sec"),
        /// The user to log in as.
        user: Option<Env<Text>> = key("Username").formerly("user-name"),
        /// That user's password.
        password: Option<Env<Secret>> = key("Password").formerly("user-password"),
        /// The character set of those two.
        charset: Env<Charset> = key("Authentication Header Charset").formerly("authentication-charset").default("US-ASCII"),
        /// The whole `Authorization` header, in place of a user.
        authorization: Option<Env<Secret>> = key("Custom Authorization").formerly("custom-authorization"),
        /// An HTTP proxy's name or address.
        proxy_host: Option<Env<Text>> = key("HTTP Proxy Host").formerly("proxy-host"),
        /// That proxy's port.
        proxy_port: Option<Env<Port>> = key("HTTP Proxy Port").formerly("proxy-port").depends_on_any("HTTP Proxy Host").required(),
        hub: Arc<Hub> = group(),
    }
}

struct Address(Url);

impl Value for Address {
    fn parse(text: &str) -> Result<Self, Cause> {
        let url = text.trim().strip_prefix("ws").and_then(|rest| Url::parse(&format!("http{rest}")).ok());
        url.map(Self)
            .ok_or_else(|| Cause::invalid("it is not a ws or wss URL", "give one such as wss://example.org/feed"))
    }
}

impl ControllerService for JettyWebSocketClient {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.authorization.is_some() && (self.user.is_some() || self.password.is_some()) {
            return Err(Cause::invalid("it has both a user and a Custom Authorization", "unset one of them"));
        }
        Ok(())
    }
}

impl WebSocketClientService for JettyWebSocketClient {
    fn hub(&self) -> &Hub {
        &self.hub
    }

    fn connect(&self, endpoint: &Arc<Endpoint>, attributes: &Attributes) -> Result<()> {
        let (url, headers) = (self.url.eval_with(attributes)?.0.clone(), self.headers(attributes));
        let (dialer, limits) = (self.dialer(), self.common.limits());
        let open = move || connect(&dialer, &url, headers.clone(), limits);
        let mut first = open();
        for attempt in 1..self.attempts.get() {
            if first.is_ok() || endpoint.processor.is_cancelled() {
                break;
            }
            thread::sleep(FIRST_PAUSE * (1 << (attempt - 1).min(5)));
            first = open();
        }
        let (first, endpoint, interval) = (first?, endpoint.clone(), *self.interval);
        thread::Builder::new().name("websocket".into()).spawn(move || maintain(&endpoint, first, interval, open))?;
        Ok(())
    }
}

impl JettyWebSocketClient {
    fn dialer(&self) -> Dialer {
        let mut dialer = Dialer::new(self.common.tls.as_ref().map(|service| service.tls()), *self.timeout);
        dialer.write_timeout = WRITE_TIMEOUT;
        if let (Some(host), Some(&Port(port))) = (self.proxy_host.as_deref(), self.proxy_port.as_deref()) {
            dialer.proxy = Some(Proxy { kind: ProxyKind::Http, host: host.to_string(), port, credentials: None });
        }
        dialer
    }

    fn headers(&self, attributes: &Attributes) -> Headers {
        let given = attributes.iter().filter(|(_, value)| !value.trim().is_empty());
        let mut headers: Headers =
            given.filter_map(|(name, value)| Some((name.strip_prefix("header.")?, value))).collect();
        if let Some(authorization) = &self.authorization {
            headers.set("Authorization", authorization.expose());
        } else if let (Some(user), Some(password)) = (&self.user, &self.password) {
            let pair = self.charset.encode_owned(format!("{}:{}", **user, password.expose()));
            headers.set("Authorization", format!("Basic {}", BASE64_STANDARD.encode(pair)));
        }
        headers
    }
}

/// As in NiFi, a session keeps its identifier from one connection to the next.
fn maintain(endpoint: &Endpoint, first: Messages, interval: Duration, open: impl Fn() -> io::Result<Messages>) {
    let (session, mut connection) = (new_uuid(), Ok(first));
    loop {
        if let Err(error) = connection.and_then(|messages| endpoint.attend(&session, messages)) {
            endpoint.processor.log(Level::Warn, format_args!("the connection failed: {error}"));
        }
        if !endpoint.outlasts(interval) {
            return;
        }
        connection = open();
    }
}

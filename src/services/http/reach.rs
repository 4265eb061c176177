//! The properties that clients share.

use crate::component::{Port, ProxyConfigurationService};
use crate::net::http::Url;
use crate::net::{Credentials, Dialer, Proxy, ProxyKind};
use crate::prelude::*;
use crate::services::tls::SSLContextProvider;

properties! {
    /// How a client gets to its server.
    pub Reach {
        /// The key and the trust for TLS. Without one, an `https` server is checked against the system's authorities.
        tls: Option<Service<dyn SSLContextProvider>> =
            key("SSL Context Service").formerly("ssl-context-service").formerly("rest-lookup-ssl-context-service"),
        /// The proxy to go through.
        proxy: Option<Service<dyn ProxyConfigurationService>> =
            key("Proxy Configuration Service").formerly("proxy-configuration-service"),
    }
}

impl Reach {
    pub fn dialer(&self, connect_timeout: Duration, data_timeout: Duration) -> Dialer {
        let mut dialer = Dialer::new(self.tls.as_ref().map(|service| service.tls()), data_timeout);
        dialer.connect_timeout = connect_timeout;
        dialer.proxy = self.proxy.as_ref().and_then(|service| service.proxy().cloned());
        dialer
    }
}

properties! {
    /// An HTTP proxy as NiFi 1 named it, without a service.
    pub OwnProxy {
        /// An HTTP proxy's name or address, for a flow that has no Proxy Configuration Service.
        host: Option<Env<Text>> = key("Proxy Host").non_empty(),
        /// That proxy's port.
        port: Option<Env<Port>> = key("Proxy Port").depends_on_any("Proxy Host").required(),
    }
}

impl OwnProxy {
    pub fn proxy(&self, credentials: Option<Credentials>) -> Option<Proxy> {
        let (host, Port(port)) = (self.host.as_deref()?.to_string(), *self.port.as_deref()?);
        Some(Proxy { kind: ProxyKind::Http, host, port, credentials })
    }
}

/// `None` without a user.
pub fn credentials(user: Option<&Text>, password: Option<&Secret>) -> Option<Credentials> {
    let user = user.map(|user| user.trim()).filter(|user| !user.is_empty())?;
    Some(Credentials { user: user.into(), password: password.map_or("", Secret::expose).trim().into() })
}

impl Value for Url {
    fn parse(text: &str) -> Result<Self, Cause> {
        Url::parse(text).map_err(|error| Cause::invalid(error, "give a URL such as https://example.org/path"))
    }
}

choices!(pub Protocols {
    /// HTTP/1.1.
    One = "HTTP_1_1" shown "http/1.1",
    /// Whichever the other end has, which here means HTTP/1.1.
    Either = "H2_HTTP_1_1" shown "h2 http/1.1",
    /// Not supported.
    Two = "H2" shown "h2",
});

/// The check of a property whose type is [`Protocols`].
pub fn not_only_http2(text: &str) -> Result<(), Cause> {
    if text == "H2" { Err(Cause::unsupported("Headrace does not speak HTTP/2", "allow HTTP/1.1 too")) } else { Ok(()) }
}

use crate::component::{Port, ProxyConfigurationService};
use crate::net::{Credentials, Proxy, ProxyKind};
use crate::prelude::*;

service! {
    /// Names the HTTP or SOCKS proxy that clients connect through.
    StandardProxyConfigurationService = spec("org.apache.nifi.proxy").bundle("nifi-proxy-configuration-nar");
    provides [dyn ProxyConfigurationService];
    properties {
        /// The kind of proxy.
        kind: Kind = key("Proxy Type").formerly("proxy-type").default("DIRECT"),
        /// The version of SOCKS.
        socks: Socks =
            key("SOCKS Version").formerly("socks-version").default("SOCKS5").depends_on("Proxy Type", [Kind::Socks]),
        /// The proxy's name or address.
        host: Option<Env<Text>> = key("Proxy Server Host").formerly("proxy-server-host").non_empty(),
        /// Its port.
        port: Option<Env<Port>> = key("Proxy Server Port").formerly("proxy-server-port"),
        /// The user to log in as.
        user: Option<Env<Text>> = key("Proxy User Name").formerly("proxy-user-name").non_empty(),
        /// That user's password.
        password: Option<Env<Secret>> = key("Proxy User Password").formerly("proxy-user-password").non_empty(),
    }
    state {
        proxy: Option<Proxy>,
    }
}

choices!(Kind {
    /// No proxy.
    Direct = "DIRECT",
    /// An HTTP proxy.
    Http = "HTTP",
    /// A SOCKS proxy.
    Socks = "SOCKS",
});

choices!(Socks {
    /// Version 4, or 4a for a host with a name.
    Four = "SOCKS4",
    /// Version 5.
    Five = "SOCKS5",
});

impl ControllerService for StandardProxyConfigurationService {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        let kind = match (self.kind, self.socks) {
            (Kind::Direct, _) => return Ok(()),
            (Kind::Http, _) => ProxyKind::Http,
            (Kind::Socks, Socks::Four) => ProxyKind::Socks4,
            (Kind::Socks, Socks::Five) => ProxyKind::Socks5,
        };
        let (Some(Env(host)), Some(Env(Port(port)))) = (&self.host, &self.port) else {
            return Err(Cause::invalid("the proxy has no address", "set Proxy Server Host and Proxy Server Port"));
        };
        let password = self.password.as_ref().map_or("", |password| password.expose());
        let credentials =
            self.user.as_ref().map(|user| Credentials { user: user.to_string(), password: password.into() });
        self.proxy = Some(Proxy { kind, host: host.to_string(), port: *port, credentials });
        Ok(())
    }
}

impl ProxyConfigurationService for StandardProxyConfigurationService {
    fn proxy(&self) -> Option<&Proxy> {
        self.proxy.as_ref()
    }
}

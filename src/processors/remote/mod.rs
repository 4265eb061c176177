//! The two types that a Remote Process Group's connected ports run as. No flow names them, and no list shows them.

mod input_port;
mod output_port;

use ureq::{Proxy, ProxyProtocol};

use crate::component::{INTERNAL, ProcessorType};
use crate::prelude::*;
use crate::site_to_site::{Batch, Client, Credentials, Failure, PortKind, Settings, Transaction, api_url};

pub const TYPES: &[ProcessorType] = &[input_port::RemoteInputPort::TYPE, output_port::RemoteOutputPort::TYPE];

properties!(RemotePort {
    /// The remote instance's addresses, separated by commas.
    targets: Targets = key("URLs"),
    /// Only `HTTP` is supported.
    protocol: Text = key("Transport Protocol").default("RAW"),
    /// How long a connection, a read or a write may take.
    timeout: Duration = key("Communications Timeout").default("30 sec"),
    /// How long a node that is full, or has failed, comes after the others.
    penalty: Duration = key("Yield Duration").default("10 sec"),
    /// It is not supported.
    interface: Option<Text> = key("Local Network Interface"),
    /// An HTTP proxy's host.
    proxy_host: Option<Text> = key("HTTP Proxy Server Hostname"),
    /// The proxy's port.
    proxy_port: u32 = key("HTTP Proxy Server Port").default("80"),
    /// The user, for a proxy that wants one.
    proxy_user: Option<Text> = key("HTTP Proxy User"),
    /// That user's password.
    proxy_password: Option<Secret> = key("HTTP Proxy Password"),
    /// The port's identifier in the remote instance.
    id: Option<Text> = key("Target Id"),
    /// The port's name, by which it is found if no port has the identifier.
    name: Option<Text> = key("Port Name"),
    /// Whether FlowFiles are compressed on the way.
    compressed: bool = key("Compressed").default("false"),
    /// The number of FlowFiles at which a transaction ends.
    count: Option<u64> = key("Batch Count"),
    /// The size at which a transaction ends.
    size: Option<DataSize> = key("Batch Size"),
    /// The time after which a transaction ends.
    duration: Option<Duration> = key("Batch Duration"),
});

struct Targets(Vec<String>);

impl Value for Targets {
    fn parse(text: &str) -> Result<Self, Cause> {
        let urls: Option<Vec<_>> = text.split(',').filter(|url| !url.trim().is_empty()).map(api_url).collect();
        // A URL is not quoted, since a mistaken one may hold a password.
        let urls = urls.filter(|urls| !urls.is_empty()).ok_or_else(|| {
            Cause::invalid("it is not a list of http or https URLs", "write each like https://nifi.example:8443/nifi")
        })?;
        if urls.iter().any(|url| url.starts_with("https:") != urls[0].starts_with("https:")) {
            return Err(Cause::invalid("it has both http and https URLs", "use one of the two for all"));
        }
        Ok(Self(urls))
    }
}

impl RemotePort {
    fn check(&self) -> Result<(), Cause> {
        if !self.protocol.eq_ignore_ascii_case("HTTP") {
            let problem = format!("its Transport Protocol is {}, and Headrace has only HTTP", self.protocol);
            return Err(Cause::unsupported(problem, "set the remote process group's Transport Protocol to HTTP"));
        }
        if self.interface.is_some() {
            return Err(Cause::unsupported("Headrace cannot choose a Local Network Interface", "leave it empty"));
        }
        self.proxy().map(drop)
    }

    fn proxy(&self) -> Result<Option<Proxy>, Cause> {
        let Some(host) = &self.proxy_host else { return Ok(None) };
        let invalid = || Cause::invalid("the proxy's host, port, user or password is not valid", "correct it");
        let port = self.proxy_port.try_into().map_err(|_| invalid())?;
        let mut proxy = Proxy::builder(ProxyProtocol::Http).host(host).port(port);
        if let Some((user, password)) = self.proxy_user.as_ref().zip(self.proxy_password.as_ref()) {
            proxy = proxy.username(user).password(password.expose());
        }
        proxy.build().map(Some).map_err(|_| invalid())
    }

    /// As in NiFi, zero is no limit.
    fn batch(&self) -> Batch {
        Batch {
            count: self.count.filter(|count| *count > 0),
            bytes: self.size.map(|size| size.0).filter(|bytes| *bytes > 0),
            duration: self.duration.filter(|duration| !duration.is_zero()),
        }
    }

    fn client(&self, kind: PortKind, context: &Context) -> Result<Option<Mutex<Client>>> {
        let settings = Settings {
            targets: self.targets.0.clone(),
            kind,
            port_id: self.id.as_deref().unwrap_or_default().to_owned(),
            port_name: self.name.as_deref().unwrap_or_default().to_owned(),
            compressed: self.compressed,
            batch: self.batch(),
            timeout: self.timeout,
            penalty: self.penalty,
            proxy: self.proxy().map_err(Error::outside)?,
        };
        let credentials = Credentials::load(context.tls()).map_err(Error::Outside)?;
        Ok(Some(Mutex::new(Client::new(settings, credentials))))
    }
}

fn failed(transaction: &Transaction, failure: Failure) -> Error {
    Error::Outside(format!("{}: {failure}", transaction.peer.api()))
}

use std::net::IpAddr;

use super::servers::{self, Address};
use super::store::Store;
use super::{BUNDLE, Port};
use crate::component::cache::{Change, DistributedMapCacheClient, DistributedSetCacheClient};
use crate::prelude::*;

const PACKAGE: &str = "org.apache.nifi.distributed.cache.client";

/// A name of this machine.
struct LocalHost;

impl Value for LocalHost {
    fn parse(text: &str) -> Result<Self, Cause> {
        let is_local = text.eq_ignore_ascii_case("localhost")
            || text.parse().is_ok_and(|address: IpAddr| address.is_loopback() || address.is_unspecified())
            || dns_lookup::get_hostname().is_ok_and(|own| own.eq_ignore_ascii_case(text));
        match text {
            _ if is_local => Ok(Self),
            "" => Err(Cause::Empty),
            _ => Err(Cause::unsupported(
                format_args!("the cache server is on another machine, {text:?}"),
                "add the server to the flow, and give localhost",
            )),
        }
    }
}

properties! {
    Client {
        /// A name of this machine, such as `localhost`.
        _host: LocalHost = key("Server Hostname"),
        /// The server's port.
        port: Port = key("Server Port").default("4557"),
        /// Has no effect, because nothing crosses a network.
        _tls: Option<Text> = key("SSL Context Service"),
        /// Has no effect, for the same reason.
        _timeout: Duration = key("Communications Timeout").default("30 secs"),
        context: Arc<Context> = group(),
    }
}

service! {
    /// Gives processors the entries of the MapCacheServer in this process that has its port.
    MapCacheClientService =
        spec(PACKAGE).bundle(BUNDLE).formerly(&format!("{PACKAGE}.DistributedMapCacheClientService"));
    provides [dyn DistributedMapCacheClient];
    properties {
        client: Client = group(),
    }
    state {
        /// The server last used. A rollback may come after it is disabled, and must still reach it.
        server: Mutex<Option<Arc<Store>>>,
    }
}

impl ControllerService for MapCacheClientService {
    fn enable(&self, _: &Context) -> Result<()> {
        *self.server.lock() = None;
        Ok(())
    }
}

impl MapCacheClientService {
    fn store(&self) -> Result<Arc<Store>> {
        let Client { port, context, .. } = &self.client;
        let mut server = self.server.lock();
        if !server.as_ref().is_some_and(|store| store.is_open()) {
            let is_own = |store: &Arc<Store>| store.context().shares_host(context);
            let former = server.take().filter(is_own);
            let found = servers::find(Address::Map(*port), context);
            *server = found.clone().filter(is_own).or(former).or(found);
        }
        server.clone().ok_or_else(|| missing("MapCacheServer", *port))
    }
}

impl DistributedMapCacheClient for MapCacheClientService {
    fn update(&self, key: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()> {
        self.store()?.update(key, None, decide)
    }

    fn claim(&self, key: &str, uuid: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()> {
        self.store()?.update(key, Some(uuid), decide)
    }
}

service! {
    /// Gives components the members of the SetCacheServer in this process that has its port.
    SetCacheClientService =
        spec(PACKAGE).bundle(BUNDLE).formerly(&format!("{PACKAGE}.DistributedSetCacheClientService"));
    provides [dyn DistributedSetCacheClient];
    properties {
        client: Client = group(),
    }
}

impl ControllerService for SetCacheClientService {}

impl SetCacheClientService {
    /// Whether the member was there.
    fn visit(&self, member: &str, change: fn(bool) -> Change) -> Result<bool> {
        let Client { port, context, .. } = &self.client;
        let server = servers::find(Address::Set(*port), context).ok_or_else(|| missing("SetCacheServer", *port))?;
        let mut present = false;
        server.update(member, None, &mut |found| {
            present = found.is_some();
            Ok(change(present))
        })?;
        Ok(present)
    }
}

impl DistributedSetCacheClient for SetCacheClientService {
    fn add(&self, member: &str) -> Result<bool> {
        Ok(!self.visit(member, |present| if present { Change::Keep } else { Change::Put(Vec::new()) })?)
    }

    fn contains(&self, member: &str) -> Result<bool> {
        self.visit(member, |_| Change::Keep)
    }

    fn remove(&self, member: &str) -> Result<bool> {
        self.visit(member, |_| Change::Remove)
    }
}

fn missing(server: &str, Port(port): Port) -> Error {
    Error::outside(format_args!("no {server} with port {port} is enabled in this process; add one to the flow"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::{Catalog, ComponentRef, Configuration, Host, ServiceType};

    #[test]
    fn a_set_client_reaches_the_set_server() {
        let host = Host::default();
        let configure = |kind: ServiceType, (key, value): (&str, &str)| {
            let configuration = Configuration { properties: [(key.into(), value.into())].into(), ..Default::default() };
            let found = Catalog::new(&[], crate::services::FAMILIES).service(kind.name).unwrap();
            found.configure(&configuration, &Context::new(ComponentRef::of_class(kind.name, "", ""), &host)).unwrap()
        };
        let server = configure(servers::SetCacheServer::TYPE, ("Port", "4557"));
        let client = configure(SetCacheClientService::TYPE, ("Server Hostname", "localhost"));
        let set = client.interface::<dyn DistributedSetCacheClient>().unwrap();
        server.enable().unwrap();
        let answers = [set.add("a"), set.add("a"), set.contains("a"), set.remove("a"), set.contains("a")];
        assert_eq!(answers.map(Result::unwrap), [true, false, true, true, false]);
        server.disable();
        assert!(set.contains("a").is_err());
    }
}

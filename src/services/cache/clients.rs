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
        server.clone().ok_or_else(|| missing(*port))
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
    /// Lets a flow that names a SetCacheServer in this process load. No built-in processor uses a set cache.
    SetCacheClientService =
        spec(PACKAGE).bundle(BUNDLE).formerly(&format!("{PACKAGE}.DistributedSetCacheClientService"));
    provides [dyn DistributedSetCacheClient];
    properties {
        _client: Client = group(),
    }
}

impl ControllerService for SetCacheClientService {}

impl DistributedSetCacheClient for SetCacheClientService {}

fn missing(Port(port): Port) -> Error {
    Error::outside(format_args!("no MapCacheServer with port {port} is enabled in this process; add one to the flow"))
}

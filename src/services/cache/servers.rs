use std::path::PathBuf;

use super::store::{Eviction, Store};
use super::{BUNDLE, Port};
use crate::component::Spec;
use crate::prelude::*;

/// The servers that are enabled, oldest first.
static ENABLED: Mutex<Vec<(Address, Arc<Store>)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq)]
pub enum Address {
    Map(Port),
    Set(Port),
}

/// The server of the client's own flow or, failing that, the latest of another flow.
pub fn find(address: Address, client: &Context) -> Option<Arc<Store>> {
    let enabled = ENABLED.lock();
    let stores = enabled.iter().filter(|(known, _)| *known == address).map(|(_, store)| store);
    stores.max_by_key(|store| store.context().shares_host(client)).cloned()
}

properties! {
    Server {
        /// The number by which clients find the server.
        port: Port = key("Port").default("4557"),
        /// How many entries are kept.
        capacity: NonZeroU32 = key("Maximum Cache Entries").default("10000"),
        /// Which entry makes room for a new one.
        eviction: Eviction = key("Eviction Strategy").default("Least Frequently Used"),
        /// A folder in which the entries outlast the process.
        directory: Option<Env<PathBuf>> = key("Persistence Directory"),
        /// Has no effect, because nothing crosses a network.
        _tls: Option<Text> = key("SSL Context Service"),
        /// The largest key or value that is accepted.
        largest: DataSize = key("Maximum Read Size").formerly("maximum-read-size").default("1 MB"),
        context: Arc<Context> = group(),
    }
}

impl Server {
    fn spec(package: &str) -> Spec {
        spec(package).bundle(BUNDLE).keeps_state(
            StateScope::Local,
            "Each entry under its key: a number that tells its age, a space, and the value in Base64.",
        )
    }

    fn enable(&self, address: Address) -> Result<()> {
        let mut enabled = ENABLED.lock();
        let mut rivals = enabled.iter().filter(|(known, _)| *known == address).map(|(_, store)| store.context());
        if let Some(rival) = rivals.find(|rival| rival.shares_host(&self.context)) {
            return Err(Error::outside(format_args!("{} has the same port; change one of them", rival.component())));
        }
        let directory = self.directory.as_ref().map(|directory| directory.as_path());
        let store = Store::open(self.context.clone(), self.capacity, self.eviction, self.largest, directory)?;
        enabled.push((address, Arc::new(store)));
        Ok(())
    }

    fn disable(&self) {
        let mut enabled = ENABLED.lock();
        if let Some(index) = enabled.iter().position(|(_, store)| std::ptr::eq(store.context(), &*self.context)) {
            enabled.remove(index).1.close();
        }
    }
}

service! {
    /// Keeps the entries of every MapCacheClientService in this process that names its port.
    ///
    /// Unlike NiFi's, it listens on no socket, and its entries are component state.
    MapCacheServer = Server::spec("org.apache.nifi.distributed.cache.server.map")
        .formerly("org.apache.nifi.distributed.cache.server.map.DistributedMapCacheServer");
    provides [];
    properties {
        server: Server = group(),
    }
}

impl ControllerService for MapCacheServer {
    fn enable(&self, _: &Context) -> Result<()> {
        self.server.enable(Address::Map(self.server.port))
    }

    fn disable(&self, _: &Context) {
        self.server.disable();
    }
}

service! {
    /// Keeps the members of every SetCacheClientService in this process that names its port.
    ///
    /// Unlike NiFi's, it listens on no socket, and its members are component state.
    SetCacheServer = Server::spec("org.apache.nifi.distributed.cache.server")
        .formerly("org.apache.nifi.distributed.cache.server.DistributedSetCacheServer");
    provides [];
    properties {
        server: Server = group(),
    }
}

impl ControllerService for SetCacheServer {
    fn enable(&self, _: &Context) -> Result<()> {
        self.server.enable(Address::Set(self.server.port))
    }

    fn disable(&self, _: &Context) {
        self.server.disable();
    }
}

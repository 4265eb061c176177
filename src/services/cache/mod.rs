//! NiFi's cache servers and their clients. They meet inside the process, by port number, and open no socket.

mod clients;
mod journal;
mod servers;
mod store;

use crate::prelude::*;

const BUNDLE: &str = "nifi-distributed-cache-services-nar";

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    clients::MapCacheClientService::TYPE,
    clients::SetCacheClientService::TYPE,
    servers::MapCacheServer::TYPE,
    servers::SetCacheServer::TYPE,
];

#[derive(Clone, Copy, PartialEq)]
pub struct Port(u16);

impl Value for Port {
    fn parse(text: &str) -> Result<Self, Cause> {
        text.parse().map(Self).map_err(|_| Cause::malformed(text, "a port, from 0 to 65535"))
    }
}

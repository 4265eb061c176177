//! The services of HTTP clients and servers.

mod context_map;
mod proxy;
mod reach;

pub use context_map::HttpContextMap;
pub use reach::{OwnProxy, Protocols, Reach, credentials, not_only_http2};

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    context_map::StandardHttpContextMap::TYPE,
    proxy::StandardProxyConfigurationService::TYPE,
];

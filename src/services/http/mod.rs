//! The services of HTTP clients and servers.

mod proxy;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    proxy::StandardProxyConfigurationService::TYPE,
];

//! The native controller services, one to a file, in folders by subject.

mod cache;
mod database;
pub mod http;
pub mod json;
mod lookup;
pub mod records;
mod registries;
mod sinks;
pub mod tls;
mod udp_sink;
pub mod websocket;

use crate::component::ServiceType;

#[rustfmt::skip]
pub const FAMILIES: &[&[ServiceType]] = &[
    records::TYPES,
    http::TYPES,
    registries::TYPES,
    json::TYPES,
    lookup::TYPES,
    tls::TYPES,
    cache::TYPES,
    database::TYPES,
    sinks::TYPES,
    &[udp_sink::UDPEventRecordSink::TYPE],
    websocket::TYPES,
];

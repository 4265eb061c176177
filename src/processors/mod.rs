//! The native processors, one to a file, in folders by subject.

mod aliases;
mod attributes;
mod cache;
mod commands;
mod control;
mod database;
mod email;
mod files;
mod formats;
mod http;
mod json;
mod monitoring;
mod network;
pub(crate) mod packaging;
mod records;
mod remote;
mod text;
mod websocket;
mod xml;

use crate::component::{Catalog, ProcessorType};

#[rustfmt::skip]
const FAMILIES: &[&[ProcessorType]] = &[
    aliases::TYPES,
    attributes::TYPES,
    cache::TYPES,
    commands::TYPES,
    control::TYPES,
    database::TYPES,
    email::TYPES,
    files::TYPES,
    http::TYPES,
    monitoring::TYPES,
    network::TYPES,
    packaging::TYPES,
    remote::TYPES,
    text::TYPES,
    websocket::TYPES,
    xml::TYPES,
    records::TYPES,
    formats::TYPES,
    json::TYPES,
    crate::engine::nested::TYPES,
];

/// The built-in processors and services.
pub fn catalog() -> Catalog {
    Catalog::new(FAMILIES, crate::services::FAMILIES)
}

//! The native controller services, one to a file, in folders by subject.

pub mod json;
mod lookup;
pub mod records;
pub mod tls;

use crate::component::ServiceType;

#[rustfmt::skip]
pub const FAMILIES: &[&[ServiceType]] = &[
    records::TYPES,
    json::TYPES,
    lookup::TYPES,
    tls::TYPES,
];

//! The native controller services, one to a file, in folders by subject.

use crate::component::ServiceType;

#[rustfmt::skip]
pub const FAMILIES: &[&[ServiceType]] = &[
];

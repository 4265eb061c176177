//! Processors that work on attributes alone.

mod route_on_attribute;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    route_on_attribute::RouteOnAttribute::TYPE,
];

//! JSON Schemas, and the services that hold them.

mod schema;
mod standard_json_schema_registry;

pub use schema::{Draft, JsonSchema};

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    standard_json_schema_registry::StandardJsonSchemaRegistry::TYPE,
];

/// Keeps JSON Schemas by name.
pub trait JsonSchemaRegistry: Send + Sync {
    fn schema(&self, name: &str) -> Option<&JsonSchema>;
}

//! Schema registries that are servers, and the references to their schemas.

mod confluent;
mod hortonworks;
mod remote;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    confluent::ConfluentEncodedSchemaReferenceReader::TYPE,
    confluent::ConfluentEncodedSchemaReferenceWriter::TYPE,
    confluent::ConfluentSchemaRegistry::TYPE,
    hortonworks::HortonworksSchemaRegistry::TYPE,
];

//! Processors for one file format: Avro, Parquet or Excel.

mod convert_avro_to_json;
mod extract_avro_metadata;
mod split_avro;

use crate::component::Spec;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    convert_avro_to_json::ConvertAvroToJSON::TYPE,
    extract_avro_metadata::ExtractAvroMetadata::TYPE,
    split_avro::SplitAvro::TYPE,
];

fn avro_spec() -> Spec {
    crate::component::spec("org.apache.nifi.processors.avro").bundle("nifi-avro-nar").needs_input().pure()
}

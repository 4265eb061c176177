//! Processors for one file format: Avro, Parquet or Excel.

mod convert_avro_to_json;
mod convert_avro_to_parquet;
mod convert_excel_to_csv;
mod extract_avro_metadata;
mod split_avro;
mod split_excel;

use crate::component::Spec;
use crate::flowfile::{FILENAME, FlowFile};

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    convert_avro_to_json::ConvertAvroToJSON::TYPE,
    convert_avro_to_parquet::ConvertAvroToParquet::TYPE,
    convert_excel_to_csv::ConvertExcelToCSVProcessor::TYPE,
    extract_avro_metadata::ExtractAvroMetadata::TYPE,
    split_avro::SplitAvro::TYPE,
    split_excel::SplitExcel::TYPE,
];

/// The `filename` before its last dot, and from that dot on.
fn stem_and_extension(file: &FlowFile) -> (&str, &str) {
    let name = file.get(FILENAME).unwrap_or_default();
    name.split_at(name.rfind('.').unwrap_or(name.len()))
}

fn avro_spec() -> Spec {
    crate::component::spec("org.apache.nifi.processors.avro").bundle("nifi-avro-nar").needs_input().pure()
}

//! Processors that read, make or reshape JSON.

mod attributes_to_json;
mod common;
mod evaluate_json_path;
mod flatten_json;
mod jolt;
mod jolt_transform_json;
mod jolt_transform_record;
mod split_json;
mod validate_json;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    attributes_to_json::AttributesToJSON::TYPE,
    evaluate_json_path::EvaluateJsonPath::TYPE,
    flatten_json::FlattenJson::TYPE,
    jolt_transform_json::JoltTransformJSON::TYPE,
    jolt_transform_record::JoltTransformRecord::TYPE,
    split_json::SplitJson::TYPE,
    validate_json::ValidateJson::TYPE,
];

//! Processors that work on records.

mod convert_record;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    convert_record::ConvertRecord::TYPE,
];

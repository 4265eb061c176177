//! Processors that make, multiply and loop FlowFiles.

mod duplicate_flowfile;
mod generate_flowfile;
mod retry_flowfile;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    duplicate_flowfile::DuplicateFlowFile::TYPE,
    generate_flowfile::GenerateFlowFile::TYPE,
    retry_flowfile::RetryFlowFile::TYPE,
];

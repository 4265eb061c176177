//! Processors that work on records.

mod calculate_record_stats;
mod convert_record;
mod deduplicate_record;
mod extract_record_schema;
mod fork_enrichment;
mod fork_record;
mod generate_record;
mod join_enrichment;
mod lookup_record;
mod merge_record;
mod partition_record;
mod paths;
mod put_record;
mod query_record;
mod remove_record_field;
mod rename_record_field;
mod sample_record;
mod split_record;
mod update_record;
mod validate_record;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    calculate_record_stats::CalculateRecordStats::TYPE,
    convert_record::ConvertRecord::TYPE,
    deduplicate_record::DeduplicateRecord::TYPE,
    extract_record_schema::ExtractRecordSchema::TYPE,
    fork_enrichment::ForkEnrichment::TYPE,
    fork_record::ForkRecord::TYPE,
    generate_record::GenerateRecord::TYPE,
    join_enrichment::JoinEnrichment::TYPE,
    lookup_record::LookupRecord::TYPE,
    merge_record::MergeRecord::TYPE,
    partition_record::PartitionRecord::TYPE,
    put_record::PutRecord::TYPE,
    query_record::QueryRecord::TYPE,
    remove_record_field::RemoveRecordField::TYPE,
    rename_record_field::RenameRecordField::TYPE,
    sample_record::SampleRecord::TYPE,
    split_record::SplitRecord::TYPE,
    update_record::UpdateRecord::TYPE,
    validate_record::ValidateRecord::TYPE,
];

//! Services that find a value by a key.

mod cache;
mod configuration;
mod csv;
mod properties_file;
mod simple_key_value;
mod table;
mod xml_file;

const PACKAGE: &str = "org.apache.nifi.lookup";
const BUNDLE: &str = "nifi-lookup-services-nar";

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    cache::DistributedMapCacheLookupService::TYPE,
    configuration::PropertiesFileLookupService::TYPE,
    configuration::XMLFileLookupService::TYPE,
    csv::CSVRecordLookupService::TYPE,
    csv::SimpleCsvFileLookupService::TYPE,
    simple_key_value::SimpleKeyValueLookupService::TYPE,
];

//! Services that find a value by a key.

mod simple_key_value;

const PACKAGE: &str = "org.apache.nifi.lookup";
const BUNDLE: &str = "nifi-lookup-services-nar";

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    simple_key_value::SimpleKeyValueLookupService::TYPE,
];

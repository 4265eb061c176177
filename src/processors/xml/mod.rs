//! The native processors for XML. Those that need Saxon or libxml2 are in `headrace._shipped.xml`.

mod split_xml;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    split_xml::SplitXml::TYPE,
];

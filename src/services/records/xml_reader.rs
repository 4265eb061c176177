use crate::component::records::{
    CACHE_IDENTIFIER, DateFormats, INFER, Inputs, RecordReaderFactory, RecordSchemaCacheService,
    SCHEMA_ACCESS_STRATEGY, SERIALIZATION_BUNDLE, SchemaAccess, by_reference, inference,
};
use crate::prelude::*;
use crate::record::xml::{self, Reading, XmlReader};
use crate::record::{ReadOptions, RecordReader};

service! {
    /// Reads the root of an XML document as a record, or each of its children. It holds one record at a time.
    ///
    /// Attributes and child elements are fields, under their names without prefixes, and an element that is repeated is
    /// an array. A DOCTYPE is skipped.
    ///
    /// Unlike NiFi, it keeps every value of an element that is repeated in only some records, keeps the white space
    /// that NiFi may drop beside a reference or at the end of a text, and reads a number, a boolean or a date with space
    /// around it. It reads an enum, which NiFi leaves null, and keeps the entries of a map in their order.
    XMLReader = spec("org.apache.nifi.xml").bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(INFER, [inference(), by_reference()]),
        /// Whether attributes become fields.
        attributes: Option<bool> = key("Parse XML Attributes").formerly("parse_xml_attributes").default("true"),
        /// Has the schema of a FlowFile that a writer gave a `schema.cache.identifier`, which saves inferring it.
        cache: Option<Service<dyn RecordSchemaCacheService>> =
            key("Schema Inference Cache").formerly("schema-inference-cache").depends_on(SCHEMA_ACCESS_STRATEGY, [INFER]),
        /// With `true` the records are the root's children, and with `false` the root is the only one. NiFi's canvas also
        /// offers `${xml.stream.is.array}`.
        wrapped: Expr<Text> = key("Expect Records as Array").formerly("record_format").default("false").check(flag_or_expression),
        /// Goes before an attribute's name to make its field's.
        attribute_prefix: Option<Expr<Text>> = key("Attribute Prefix").formerly("attribute_prefix").non_empty(),
        /// The field for the text of an element that also has attributes or children. Without it that text is left out.
        content_field: Option<Expr<Text>> = key("Field Name for Content").formerly("content_field_name").non_empty(),
        dates: DateFormats = group(),
        inputs: Inputs = group(),
    }
}

fn flag_or_expression(text: &str) -> Result<(), Cause> {
    let is_valid = matches!(text, "true" | "false") || text.starts_with("${");
    if is_valid { Ok(()) } else { Err(Cause::malformed(text, "true, false or an expression")) }
}

impl ControllerService for XMLReader {}

impl RecordReaderFactory for XMLReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let (mut input, reading) = (self.inputs.of(file, self.dates.formats(), options), self.reading(file)?);
        let cached = || self.cache.as_ref()?.fetch(file.get(CACHE_IDENTIFIER)?);
        let given = self.schema.take(file.attributes(), &mut input.content)?;
        let schema = given.or_else(cached).map_or_else(|| xml::infer(&input, &reading), Ok)?;
        Ok(Box::new(XmlReader::new(input, reading, schema)?))
    }
}

impl XMLReader {
    fn reading(&self, file: &FlowFile) -> Result<Reading> {
        let trimmed =
            |property: &Expr<Text>| -> Result<Text> { Ok(property.eval_with(file.attributes())?.trim().into()) };
        let wrapped = trimmed(&self.wrapped)?;
        let neither =
            |_| Error::data(format_args!("Expect Records as Array is {wrapped:?} here, and not true or false"));
        Ok(Reading {
            wrapped: wrapped.to_ascii_lowercase().parse::<bool>().map_err(neither)?,
            ignores_attributes: self.attributes == Some(false),
            attribute_prefix: self.attribute_prefix.as_ref().map(trimmed).transpose()?,
            content_field: self.content_field.as_ref().map(trimmed).transpose()?,
        })
    }
}

use super::json_writer::Suppress;
use crate::component::records::{DateFormats, RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE, SchemaWriting};
use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::Schema;
use crate::record::xml::{Arrays, Writing, XmlWriter};

service! {
    /// Writes records as XML elements, with a child for each field.
    ///
    /// Unlike NiFi, it fails on a name or a character that XML cannot hold, where NiFi writes a document that cannot be
    /// read, and writes a carriage return as a reference.
    XMLRecordSetWriter = spec("org.apache.nifi.xml").bundle(SERIALIZATION_BUNDLE).ignores(SchemaWriting::OBSOLETE);
    provides [dyn RecordSetWriterFactory];
    properties {
        schemas: SchemaWriting = SchemaWriting::usual(),
        dates: DateFormats = group(),
        /// Which nulls are left out. The others are empty elements.
        suppress: Suppress = key("Suppress Null Values").formerly("suppress_nulls").default("never-suppress"),
        /// Whether to indent, with an element on each line.
        pretty: bool = key("Pretty Print XML").formerly("pretty_print_xml").default("false"),
        /// Whether to leave out `<?xml ...?>`.
        omit_declaration: bool = key("Omit XML Declaration").formerly("omit_xml_declaration").default("false"),
        /// The element around the records. Without it a FlowFile can hold only one.
        root_tag: Option<Text> = key("Name of Root Tag").formerly("root_tag_name").non_empty(),
        /// The element of a record, if not the schema's name.
        record_tag: Option<Text> = key("Name of Record Tag").formerly("record_tag_name").non_empty(),
        /// How an array is written.
        wrapping: Wrapping = key("Wrap Elements of Arrays").formerly("array_wrapping").default("no-wrapping"),
        /// The name that Wrap Elements of Arrays uses.
        array_tag: Option<Text> = key("Array Tag Name").formerly("array_tag_name").non_empty(),
        /// The encoding. As in NiFi, the declaration does not name it.
        charset: Charset = key("Character Set").default("UTF-8"),
    }
}

choices!(Wrapping {
    /// Its items have the field's name, inside an element named by Array Tag Name.
    Wrapper = "use-property-as-wrapper" shown "Use Property as Wrapper",
    /// Its items are named by Array Tag Name, inside an element with the field's name.
    Items = "use-property-for-elements" shown "Use Property for Elements",
    /// Its items have the field's name, with nothing around them.
    None = "no-wrapping" shown "No Wrapping",
});

impl ControllerService for XMLRecordSetWriter {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.wrapping != Wrapping::None && self.array_tag.is_none() {
            return Err(Cause::invalid("arrays are to be wrapped, but have no tag", "set Array Tag Name"));
        }
        Ok(())
    }
}

impl RecordSetWriterFactory for XMLRecordSetWriter {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.schemas.schema(attributes, read)
    }

    fn create(&self, _: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        let identity = schema.identity();
        let record_tag = self.record_tag.as_ref().or(identity.name.as_ref()).or(identity.registered_as.as_ref());
        let nameless = || Error::data("the schema has no name for a record's element; set Name of Record Tag");
        let writing = Writing {
            pretty: self.pretty,
            declaration: !self.omit_declaration,
            nulls: self.suppress.into(),
            arrays: match (self.wrapping, self.array_tag.clone()) {
                (Wrapping::Wrapper, Some(tag)) => Arrays::WrappedIn(tag),
                (Wrapping::Items, Some(tag)) => Arrays::WithItems(tag),
                _ => Arrays::Unwrapped,
            },
            root_tag: self.root_tag.clone(),
            record_tag: record_tag.ok_or_else(nameless)?.clone(),
            charset: self.charset,
            formats: self.dates.formats(),
        };
        self.schemas.begin(&schema, XmlWriter::new(schema.clone(), writing)?)
    }
}

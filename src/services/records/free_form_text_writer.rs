use crate::component::records::{RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE};
use crate::expression::{self, Expression};
use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::{self, Record, RecordWriter, Schema, TextOutput, Written};

service! {
    /// Writes a line of text for each record, from a template in Expression Language.
    FreeFormTextRecordSetWriter = spec("org.apache.nifi.text")
        .bundle(SERIALIZATION_BUNDLE)
        .ignores("schema-access-strategy")
        .ignores("Schema Write Strategy");
    provides [dyn RecordSetWriterFactory];
    properties {
        /// The template. A name in it is the record's field or, if that is null, the FlowFile's attribute.
        text: Expr<Text> = key("Text").non_empty(),
        /// The encoding of the content.
        charset: Charset = key("Character Set").default("UTF-8"),
    }
}

impl ControllerService for FreeFormTextRecordSetWriter {}

impl RecordSetWriterFactory for FreeFormTextRecordSetWriter {
    fn schema(&self, _: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        Ok(read.clone())
    }

    fn create(&self, attributes: &Attributes, _: Arc<Schema>) -> Result<RecordSet> {
        let (template, attributes) = (self.text.expression().clone(), attributes.clone());
        Ok(RecordSet::new(Writer { template, attributes, output: TextOutput::new(self.charset) }))
    }
}

struct Writer {
    template: Expression,
    attributes: Attributes,
    output: TextOutput,
}

impl RecordWriter for Writer {
    fn write(&mut self, record: &Record) -> record::Result<()> {
        let formats = record.schema().formats();
        let mut fields = Attributes::default();
        for (field, value) in record.iter().filter(|(_, value)| !value.is_null()) {
            let text = Text::from(formats.format_as(value, &field.data_type).unwrap_or_else(|| value.to_string()));
            fields.extend(field.names().map(|name| (name.clone(), text.clone())));
        }
        let context = expression::Context { variables: Some(&fields), ..(&self.attributes).into() };
        self.output.text.extend([&self.template.evaluate(context).map_err(record::Error::data)?, "\n"]);
        self.output.spill()
    }

    fn size(&self) -> u64 {
        self.output.size()
    }

    fn finish(self: Box<Self>) -> record::Result<Written> {
        Ok(Written::new(self.output.finish()?, "text/plain"))
    }
}

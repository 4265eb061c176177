mod category;
mod typed;

use category::Category;
use typed::Generator;

use crate::component::Percentage;
use crate::component::records::{Finished, RECORD_COUNT, RecordSetWriterFactory};
use crate::java::text;
use crate::prelude::*;
use crate::record::{Field, Record, Schema};

const NULLABLE: &str = "Nullable Fields";

processor! {
    /// Makes FlowFiles of random records, for trying out a flow.
    ///
    /// Unlike NiFi, which has over a thousand categories of made-up text, it has the common ones for people, places,
    /// companies and the internet. Any other is refused, and so is a Predefined Schema.
    GenerateRecord = spec(STANDARD)
        .source()
        .writes(RECORD_COUNT, "How many records were made.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        /// Writes the records.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-writer"),
        /// How many records each FlowFile has.
        count: Env<NonZeroU32> = key("Number of Records").formerly("number-of-records").default("100"),
        /// Whether fields may be null.
        nullable: bool = key(NULLABLE).formerly("nullable-fields").default("true"),
        /// The chance, in percent, that a field which may be null is.
        nulls: Env<Percentage> = key("Null Value Percentage").formerly("null-percentage").default("0").depends_on(NULLABLE, [true]),
        /// An Avro schema, whose fields get any values of their types. With it, the properties that name fields are unused.
        schema: Option<Env<Arc<Schema>>> = key("Schema Text").formerly("schema-text"),
        /// Not supported.
        _predefined: Option<Text> = key("Predefined Schema").check(|name| {
            Err(Cause::unsupported(format!("Headrace has no predefined schema {name:?}"), "give a Schema Text"))
        }),
        /// One field: the key is its name, and the value the category of its values.
        fields: Dynamic<Category> = dynamic(),
    }
    relationships {
        /// The new FlowFiles.
        SUCCESS = "success",
    }
}

impl Processor for GenerateRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut generator = Generator::new(self.nulls.0.0, session.now());
        let mut named = Vec::from_iter(&self.fields);
        text::hash_order(&mut named, |field| &field.name);
        let fields = named
            .iter()
            .map(|field| Field { nullable: self.nullable, ..Field::new(field.name.clone(), field.value.data_type()) });
        let own = self.schema.as_ref().map_or_else(|| Schema::new(fields), |schema| Ok(schema.0.clone()))?;
        let schema = self.writer.schema(&Attributes::default(), &own)?;
        let mut records = self.writer.create(&Attributes::default(), schema.clone())?;
        for _ in 0..self.count.get() {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let record = if self.schema.is_some() {
                generator.record(&schema, 0)?
            } else {
                let values =
                    named.iter().map(|field| (!generator.skips()).then(|| field.value.draw(&mut generator)).into());
                Record::new(own.clone(), values.collect())
            };
            records.write(&record)?;
        }
        session.count(Text::new_static("Records Processed"), self.count.get().into());
        session.route(Finished::of(records)?.fill(FlowFile::new(Content::default())), SUCCESS);
        Ok(())
    }
}

use std::collections::VecDeque;

use super::json_syntax::{JsonSyntax, PACKAGE};
use crate::component::records::{
    CACHE_IDENTIFIER, DateFormats, INFER, Inputs, RecordReaderFactory, RecordSchemaCacheService,
    SCHEMA_ACCESS_STRATEGY, SERIALIZATION_BUNDLE, SchemaAccess, by_reference, inference,
};
use crate::prelude::*;
use crate::record::json::{self, JsonReader, Reading};
use crate::record::{Field, Input, ReadOptions, RecordReader, Schema};

const START: &str = "Starting Field Strategy";

service! {
    /// Reads JSON objects as records, from an array or one after another. It holds one record at a time.
    ///
    /// Unlike NiFi, it infers a decimal where a double would lose digits, and refuses a record of more than 128 levels.
    /// A value among the records that is no object is skipped with a warning, and takes no record with it. A number
    /// that is too large for its field's type fails, where NiFi lets it wrap around. Where several documents have the starting
    /// field, it reads that of each and nothing else.
    JsonTreeReader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        tree: Tree = group(),
        syntax: JsonSyntax = group(),
        dates: DateFormats = group(),
        inputs: Inputs = group(),
    }
}

properties! {
    /// Where the records are in a document, and their schema.
    pub Tree {
        schema: SchemaAccess = SchemaAccess::offering(INFER, [inference(), by_reference()]),
        /// Has the schema of a FlowFile that a writer gave a `schema.cache.identifier`, which saves inferring it.
        cache: Option<Service<dyn RecordSchemaCacheService>> =
            key("Schema Inference Cache").formerly("schema-inference-cache").depends_on(SCHEMA_ACCESS_STRATEGY, [INFER]),
        /// Where the records are.
        start_at: Start = key(START).formerly("starting-field-strategy").default("ROOT_NODE"),
        /// The member, at any depth, whose value is the records.
        start: Option<Text> = key("Starting Field Name").formerly("starting-field-name").non_empty().depends_on(START, [Start::Nested]),
        /// What a given schema describes.
        scope: Scope = key("Schema Application Strategy")
            .formerly("schema-application-strategy")
            .default("SELECTED_PART")
            .depends_on(START, [Start::Nested])
            .depends_on(SCHEMA_ACCESS_STRATEGY, ["schema-name", "schema-text-property"]),
    }
}

choices!(pub Start {
    /// They are the outermost objects.
    Root = "ROOT_NODE" shown "Root Node",
    /// They are in the member that Starting Field Name names.
    Nested = "NESTED_FIELD" shown "Nested Field",
});

choices!(pub Scope {
    /// The whole document.
    Whole = "WHOLE_JSON" shown "Whole JSON",
    /// One record.
    Selected = "SELECTED_PART" shown "Selected Part",
});

impl ControllerService for JsonTreeReader {}

impl RecordReaderFactory for JsonTreeReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let mut input = self.inputs.of(file, self.dates.formats(), options);
        let given = self.tree.schema.take(file.attributes(), &mut input.content)?;
        self.tree.open(file, input, given, &self.syntax.reading(self.tree.start.clone()))
    }
}

impl Tree {
    /// Reads the input, which is JSON.
    pub fn open(
        &self,
        file: &FlowFile,
        input: Input,
        given: Option<Arc<Schema>>,
        reading: &Reading,
    ) -> Result<Box<dyn RecordReader>> {
        if self.start_at == Start::Nested && self.start.is_none() {
            return Err(Error::data("the records are in a nested field, but Starting Field Name is not set"));
        }
        let cached = || self.cache.as_ref()?.fetch(file.get(CACHE_IDENTIFIER)?);
        let mut schema = given.or_else(cached).map_or_else(|| json::infer(&input, reading), Ok)?;
        if let (Some(start), Scope::Whole) = (&self.start, self.scope) {
            let missing = || Error::data(format_args!("the schema has no field {start:?} that holds records"));
            schema = nested_schema(&schema, start).ok_or_else(missing)?;
        }
        Ok(Box::new(JsonReader::new(input, reading, schema)?))
    }
}

/// The schema of the records in the shallowest field of this name.
fn nested_schema(whole: &Arc<Schema>, name: &str) -> Option<Arc<Schema>> {
    let records = |field: &Field| field.data_type.element().unwrap_or(&field.data_type).schema().cloned();
    let (mut waiting, mut seen) = (VecDeque::from([whole.clone()]), std::collections::HashSet::new());
    while let Some(schema) = waiting.pop_front() {
        if let Some(field) = schema.field(name) {
            return records(field);
        }
        waiting.extend(schema.fields().iter().filter_map(records).filter(|child| seen.insert(Arc::as_ptr(child))));
    }
    None
}

use crate::component::records::{
    CACHE_IDENTIFIER, INFER, Inputs, RecordReaderFactory, RecordSchemaCacheService, SCHEMA_ACCESS_STRATEGY,
    SERIALIZATION_BUNDLE, SchemaAccess, inference,
};
use crate::prelude::*;
use crate::record::cef::{self, Detail, Settings};
use crate::record::{Formats, ReadOptions, RecordReader};

const LOCALE: &str = "DateTime Locale";

service! {
    /// Reads a record from each line of a UTF-8 log in the Common Event Format.
    ///
    /// The header gives `version`, `deviceVendor`, `deviceProduct`, `deviceVersion`, `deviceEventClassId`, `name` and
    /// `severity`, and each extension a field named by its key. Text keeps its backslash escapes.
    ///
    /// Unlike NiFi, it never looks a host name up, refuses a date that it cannot read instead of making it null, and
    /// goes on inferring the schema after an invalid line.
    CEFReader = spec("org.apache.nifi.cef").bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(INFER, [inference()]),
        /// A field for the whole line.
        raw_field: Option<Env<Text>> = key("Raw Message Field").formerly("raw-message-field").check(is_free),
        /// A field for a line that is no event. Without it, such a line fails the FlowFile.
        invalid_field: Option<Env<Text>> = key("Invalid Field").formerly("invalid-message-field").check(is_free),
        /// The language of the months' names. Only English is supported.
        locale: Env<Text> = key(LOCALE).formerly("datetime-representation").default("en-US").non_empty(),
        /// Which fields an inferred schema has.
        fields: Fields = key("Inference Strategy")
            .formerly("inference-strategy")
            .default("custom-extensions-inferred")
            .depends_on(SCHEMA_ACCESS_STRATEGY, [INFER]),
        /// Has the schema of a FlowFile that a writer gave a `schema.cache.identifier`, which saves inferring it.
        cache: Option<Service<dyn RecordSchemaCacheService>> =
            key("Schema Inference Cache").formerly("schema-inference-cache").depends_on(SCHEMA_ACCESS_STRATEGY, [INFER]),
        /// Whether an empty number, address or date is null. Otherwise it makes its line invalid.
        accept_empty: bool = key("Accept Empty Extensions").formerly("accept-empty-extensions").default("false"),
        inputs: Inputs = group(),
    }
}

choices!(Fields {
    /// The header's.
    Header = "headers-only" shown "Headers only",
    /// Also the extensions that the format defines.
    Extensions = "headers-and-extensions" shown "Headers and extensions",
    /// Also the other extensions, as strings.
    CustomStrings = "custom-extensions-as-string" shown "With custom extensions as strings",
    /// Also the other extensions, with the types that their values suggest.
    CustomInferred = "custom-extensions-inferred" shown "With custom extensions inferred",
});

fn is_free(name: &str) -> Result<(), Cause> {
    match cef::is_standard(name) {
        true => Err(Cause::invalid(format!("the format has a field {name:?} already"), "choose another name")),
        false => Ok(()),
    }
}

impl ControllerService for CEFReader {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.locale.split('-').next() != Some("en") {
            config.report(Some(LOCALE), Cause::unsupported("only English dates are supported", "set it to en-US"));
        }
        Ok(())
    }
}

impl RecordReaderFactory for CEFReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let name = |field: &Option<Env<Text>>| field.as_deref().filter(|name| !name.is_empty()).cloned();
        let settings = Settings {
            detail: match self.fields {
                Fields::Header => Detail::Header,
                Fields::Extensions => Detail::Extensions,
                Fields::CustomStrings => Detail::CustomStrings,
                Fields::CustomInferred => Detail::CustomInferred,
            },
            accept_empty: self.accept_empty,
            raw_field: name(&self.raw_field),
            invalid_field: name(&self.invalid_field),
        };
        let cached = || self.cache.as_ref()?.fetch(file.get(CACHE_IDENTIFIER)?);
        let schema =
            self.schema.given_or(file.attributes(), || cached().map_or_else(|| settings.infer(file.content()), Ok))?;
        Ok(Box::new(cef::Reader::new(self.inputs.of(file, Formats::default(), options), settings, schema)?))
    }
}

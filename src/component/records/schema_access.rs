//! Where a reader or a writer gets its schema.

use std::sync::Arc;

use super::schema_reference::{CONFLUENT, FORMER_STRATEGIES, HORTONWORKS_ATTRIBUTES, HORTONWORKS_CONTENT, Hortonworks};
use super::{Confluent, SchemaReferenceReader, SchemaRegistry};
use crate::component::{
    Cause, Choice, Config, Error, Expr, Field, PropertySpec, Result, Service, Value, group, key, properties,
};
use crate::flowfile::{Attributes, Content, Text};
use crate::record::Schema;

pub const SCHEMA_ACCESS_STRATEGY: &str = "Schema Access Strategy";
pub const INFER: &str = "infer-schema";
const BY_NAME: &str = "schema-name";
/// ValidateRecord had a spelling of its own in NiFi 1.
const BY_ANY_NAME: [&str; 2] = [BY_NAME, "schema-name-property"];
const BY_TEXT: &str = "schema-text-property";
const BY_REFERENCE: &str = "schema-reference-reader";

/// A way to get or to write a schema that only some services have.
pub fn strategy(value: &str, shown: &str, description: &str) -> Choice {
    Choice { value: value.into(), shown: shown.into(), description: description.into() }
}

pub fn inference() -> Choice {
    strategy(INFER, "Infer Schema", "Read all the data once to work out its fields and their types.")
}

/// For a reader that gets its schema from [`SchemaAccess::take`].
pub fn by_reference() -> Choice {
    strategy(
        BY_REFERENCE,
        "Schema Reference Reader",
        "Ask the Schema Registry for the schema that the content refers to.",
    )
}

impl Value for Arc<Schema> {
    fn parse(text: &str) -> Result<Self, Cause> {
        Schema::from_avro(text).map_err(|error| Cause::invalid(error, "give the JSON of an Avro record schema"))
    }
}

properties! {
    Sources {
        /// Holds the schemas.
        registry: Option<Service<dyn SchemaRegistry>> =
            key("Schema Registry").formerly("schema-registry").required().depends_on(SCHEMA_ACCESS_STRATEGY, BY_ANY_NAME.into_iter().chain([BY_REFERENCE]).chain(FORMER_STRATEGIES)),
        /// The name to ask the registry for.
        name: Option<Expr<Text>> =
            key("Schema Name").formerly("schema-name").default("${schema.name}").non_empty().depends_on(SCHEMA_ACCESS_STRATEGY, BY_ANY_NAME),
        /// The version to ask for, if not the latest.
        version: Option<Expr<Text>> = key("Schema Version").formerly("schema-version").depends_on(SCHEMA_ACCESS_STRATEGY, BY_ANY_NAME),
        /// The branch to ask for, in a registry that has branches.
        branch: Option<Expr<Text>> = key("Schema Branch").formerly("schema-branch").depends_on(SCHEMA_ACCESS_STRATEGY, BY_ANY_NAME),
        /// An Avro schema of a record.
        text: Option<Expr<Arc<Schema>>> =
            key("Schema Text").formerly("schema-text").default("${avro.schema}").depends_on(SCHEMA_ACCESS_STRATEGY, [BY_TEXT]),
        /// Finds the schema's id at the start of the content.
        reference: Option<Service<dyn SchemaReferenceReader>> =
            key("Schema Reference Reader").formerly("schema-reference-reader").required().depends_on(SCHEMA_ACCESS_STRATEGY, [BY_REFERENCE]),
    }
}

/// `Schema Access Strategy` and the properties that go with it.
///
/// Declare it as `schema: SchemaAccess = SchemaAccess::offering(INFER, [inference()]),`.
pub struct SchemaAccess {
    strategy: Text,
    sources: Sources,
}

impl SchemaAccess {
    /// The default strategy, and the service's own ones. Every service can also go by name or by text.
    pub fn offering(default: &str, own: impl IntoIterator<Item = Choice>) -> PropertySpec {
        let common = [
            strategy(BY_NAME, "Use 'Schema Name' Property", "Ask the Schema Registry for the Schema Name."),
            strategy(BY_TEXT, "Use 'Schema Text' Property", "Use the Avro schema in Schema Text."),
        ];
        let choices = own.into_iter().chain(common).collect();
        PropertySpec { choices, ..key(SCHEMA_ACCESS_STRATEGY).formerly("schema-access-strategy").default(default) }
    }

    pub fn strategy(&self) -> &str {
        &self.strategy
    }

    /// The schema by name or by text. `None` when the strategy is one of the service's own.
    pub fn given(&self, attributes: &Attributes) -> Result<Option<Arc<Schema>>> {
        let Sources { registry, name, version, branch, text, .. } = &self.sources;
        if let Some(text) = text {
            return Ok(Some(Arc::clone(&*text.eval_with(attributes)?)));
        }
        let Some(registry) = registry else {
            return Ok(None);
        };
        let evaluate = |property: &Option<Expr<Text>>| -> Result<Option<Text>> {
            let text = property.as_ref().map(|property| property.eval_with(attributes)).transpose()?;
            Ok(text.map(|text| text.clone()).filter(|text| !text.trim().is_empty()))
        };
        let name = evaluate(name)?.ok_or_else(|| Error::data("Schema Name is empty for this FlowFile"))?;
        let number = |version: Text| {
            version.parse().map_err(|_| Error::data(format_args!("Schema Version {version:?} is not a number")))
        };
        registry.retrieve(&name, evaluate(version)?.map(number).transpose()?, evaluate(branch)?.as_deref()).map(Some)
    }

    /// The schema by reference, by name or by text. A reference is taken off the start of the content.
    pub fn take(&self, attributes: &Attributes, content: &mut Content) -> Result<Option<Arc<Schema>>> {
        let Some(registry) = &self.sources.registry else {
            return self.given(attributes);
        };
        let reference = match (&self.sources.reference, self.strategy()) {
            (Some(reader), _) => reader.take(content)?,
            (None, CONFLUENT) => Confluent.take(content)?,
            (None, HORTONWORKS_CONTENT) => Hortonworks::take(content)?,
            (None, HORTONWORKS_ATTRIBUTES) => Hortonworks::find(attributes)?,
            (None, _) => return self.given(attributes),
        };
        registry.resolve(reference).map(Some)
    }

    /// The schema by name or by text, or else the one that the service works out.
    pub fn given_or(
        &self,
        attributes: &Attributes,
        own: impl FnOnce() -> crate::record::Result<Arc<Schema>>,
    ) -> Result<Arc<Schema>> {
        self.given(attributes)?.map_or_else(|| Ok(own()?), Ok)
    }
}

impl Field for SchemaAccess {
    fn declare(property: PropertySpec) -> Vec<PropertySpec> {
        let strategy = property.required().described("Where the schema comes from.");
        std::iter::once(strategy).chain(Sources::declare(group())).collect()
    }

    fn read(property: &PropertySpec, config: &mut Config) -> Option<Self> {
        let (strategy, sources) = (read_strategy(property, config), Sources::read(&group(), config)?);
        if sources.version.is_some() && sources.branch.is_some() {
            config.report(
                Some("Schema Branch"),
                Cause::invalid("a branch and a version are both set", "unset one of them"),
            );
        }
        Some(Self { strategy: strategy?, sources })
    }
}

/// Reads a property whose choices differ from service to service.
pub(super) fn read_strategy(property: &PropertySpec, config: &mut Config) -> Option<Text> {
    let value: Text = config.read(property)??;
    let is_reference = |value: &str| value.starts_with("schema-reference-") || FORMER_STRATEGIES.contains(&value);
    let is_former = FORMER_STRATEGIES.contains(&value.as_str());
    let checked =
        if property.choices.iter().any(|choice| choice.value == value || is_former && is_reference(&choice.value)) {
            Ok(value)
        } else if is_reference(&value) {
            let problem =
                format!("{value:?} is a schema reference, which Headrace has only for Avro, JSON, YAML, CSV and XML");
            Err(Cause::unsupported(problem, "give the schema by name or as text"))
        } else {
            Err(Cause::NotAChoice { value, choices: property.choices.clone() })
        };
    config.accept(Some(&property.name), checked)
}

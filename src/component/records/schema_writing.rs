//! Which schema a writer uses, and how it tells those who read its output.

use std::sync::Arc;

use super::schema_access::read_strategy;
use super::schema_reference::{CONFLUENT, HORTONWORKS_ATTRIBUTES, HORTONWORKS_CONTENT, Hortonworks};
use super::{Confluent, RecordSchemaCacheService, RecordSet, SchemaAccess, SchemaReferenceWriter, strategy};
use crate::component::{
    Cause, Choice, Config, Env, Error, Field, PropertySpec, Result, Service, group, key, properties,
};
use crate::flowfile::{Attributes, Text};
use crate::record::{RecordWriter, Schema};

pub const CACHE_IDENTIFIER: &str = "schema.cache.identifier";
const SCHEMA_WRITE_STRATEGY: &str = "Schema Write Strategy";
const INHERIT: &str = "inherit-record-schema";
const NOTHING: &str = "no-schema";
const NAME: &str = "schema-name";
const REFERENCE: &str = "schema-reference-writer";
const TEXT: &str = "full-schema-attribute";

properties! {
    Others {
        /// Keeps the schema for a later reader, which finds it by the attribute `schema.cache.identifier`.
        cache: Option<Service<dyn RecordSchemaCacheService>> = key("Schema Cache").formerly("schema-cache"),
        /// Puts the schema's id at the start of the content.
        reference: Option<Service<dyn SchemaReferenceWriter>> = key("Schema Reference Writer").required().depends_on(SCHEMA_WRITE_STRATEGY, [REFERENCE]),
        access: SchemaAccess = SchemaAccess::offering(INHERIT, [strategy(INHERIT, "Inherit Record Schema", "Use the schema of the records.")]),
    }
}

/// A writer's `Schema Write Strategy`, `Schema Access Strategy` and the properties that go with them.
///
/// Declare it as `schemas: SchemaWriting = SchemaWriting::usual(),`, in a spec that `.ignores(SchemaWriting::OBSOLETE)`.
pub struct SchemaWriting {
    strategy: Text,
    others: Others,
    hortonworks: Hortonworks,
}

impl SchemaWriting {
    /// A key that NiFi 1 saves with every writer. It counts only for Hortonworks' references.
    pub const OBSOLETE: &str = "schema-protocol-version";

    pub fn usual() -> PropertySpec {
        Self::offering(NOTHING, [Self::by_reference()])
    }

    /// For a format whose content cannot start with a reference.
    pub fn only_in_attributes() -> PropertySpec {
        Self::offering(NOTHING, [])
    }

    pub fn by_reference() -> Choice {
        strategy(REFERENCE, "Schema Reference Writer", "Put the id that a registry gave the schema before the records.")
    }

    pub fn writes_header(&self) -> bool {
        [REFERENCE, CONFLUENT, HORTONWORKS_CONTENT].contains(&self.strategy())
    }

    /// The default write strategy, and the service's own ones.
    pub fn offering(default: &str, own: impl IntoIterator<Item = Choice>) -> PropertySpec {
        let common = [
            strategy(NOTHING, "Do Not Write Schema", "Say nothing of the schema."),
            strategy(NAME, "Set 'schema.name' Attribute", "Put the schema's name in `schema.name`."),
            strategy(TEXT, "Set 'avro.schema' Attribute", "Put the schema, as Avro text, in `avro.schema`."),
        ];
        PropertySpec { choices: own.into_iter().chain(common).collect(), ..key(SCHEMA_WRITE_STRATEGY).default(default) }
    }

    /// The write strategy.
    pub fn strategy(&self) -> &str {
        &self.strategy
    }

    /// For [`super::RecordSetWriterFactory::schema`].
    pub fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.others.access.given_or(attributes, || Ok(read.clone()))
    }

    /// Starts a set that will carry the attributes of the write strategy.
    pub fn begin(&self, schema: &Arc<Schema>, writer: impl RecordWriter + 'static) -> Result<RecordSet> {
        let (mut records, identity) = (RecordSet::new(writer), schema.identity());
        records.header = match (&self.others.reference, self.strategy()) {
            (Some(writer), _) => writer.header(identity)?,
            (None, CONFLUENT) => Confluent.header(identity)?,
            (None, HORTONWORKS_CONTENT) => self.hortonworks.header(identity)?,
            (None, _) => Vec::new(),
        };
        let attributes = &mut records.attributes;
        if self.strategy == HORTONWORKS_ATTRIBUTES {
            self.hortonworks.describe(identity, attributes)?;
        } else if self.strategy == TEXT {
            attributes.set("avro.schema", schema.to_avro_text());
        } else if self.strategy == NAME {
            let nameless =
                || Error::data("the schema has no name to put in schema.name; choose another Schema Write Strategy");
            attributes.set("schema.name", identity.registered_as.clone().ok_or_else(nameless)?);
            attributes.extend(identity.version.map(|version| ("schema.version", version.to_string())));
            attributes.extend(identity.branch.clone().map(|branch| ("schema.branch", branch)));
        }
        attributes.extend(self.others.cache.as_ref().map(|cache| (CACHE_IDENTIFIER, cache.store(schema))));
        Ok(records)
    }
}

impl Field for SchemaWriting {
    fn declare(property: PropertySpec) -> Vec<PropertySpec> {
        let strategy = property.required().described("How the schema is passed on with the output.");
        std::iter::once(strategy).chain(Others::declare(group())).collect()
    }

    fn read(property: &PropertySpec, config: &mut Config) -> Option<Self> {
        let (strategy, others) = (read_strategy(property, config), Others::read(&group(), config));
        let (strategy, mut hortonworks) = (strategy?, Hortonworks(1));
        if [HORTONWORKS_CONTENT, HORTONWORKS_ATTRIBUTES].contains(&strategy.as_str()) {
            let protocol: Env<u32> = config.read(&key(Self::OBSOLETE).default("1"))??;
            let known = u8::try_from(*protocol).ok().filter(|protocol| (1..=3).contains(protocol));
            let known = known.ok_or_else(|| Cause::malformed(&protocol.to_string(), "1, 2 or 3"));
            hortonworks = Hortonworks(config.accept(Some(Self::OBSOLETE), known)?);
        }
        Some(Self { strategy, others: others?, hortonworks })
    }
}

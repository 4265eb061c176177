//! Which schema a writer uses, and how it tells those who read its output.

use std::sync::Arc;

use super::schema_access::read_strategy;
use super::{RecordSchemaCacheService, RecordSet, SchemaAccess, strategy};
use crate::component::{Choice, Config, Error, Field, PropertySpec, Result, Service, group, key, properties};
use crate::flowfile::{Attributes, Text};
use crate::record::{RecordWriter, Schema};

pub const CACHE_IDENTIFIER: &str = "schema.cache.identifier";
const SCHEMA_WRITE_STRATEGY: &str = "Schema Write Strategy";
const INHERIT: &str = "inherit-record-schema";
const NOTHING: &str = "no-schema";
const NAME: &str = "schema-name";
const TEXT: &str = "full-schema-attribute";

properties! {
    Others {
        /// Keeps the schema for a later reader, which finds it by the attribute `schema.cache.identifier`.
        cache: Option<Service<dyn RecordSchemaCacheService>> = key("Schema Cache").formerly("schema-cache"),
        /// Not supported: a service that puts a schema's identifier in the content.
        _reference: Option<Text> = key("Schema Reference Writer").depends_on(SCHEMA_WRITE_STRATEGY, ["schema-reference-writer"]),
        access: SchemaAccess = SchemaAccess::offering(INHERIT, [strategy(INHERIT, "Inherit Record Schema", "Use the schema of the records.")]),
    }
}

/// A writer's `Schema Write Strategy`, `Schema Access Strategy` and the properties that go with them.
///
/// Declare it as `schemas: SchemaWriting = SchemaWriting::usual(),`, in a spec that `.ignores(SchemaWriting::OBSOLETE)`.
pub struct SchemaWriting {
    strategy: Text,
    others: Others,
}

impl SchemaWriting {
    /// A key that NiFi 1 saves with every writer.
    pub const OBSOLETE: &str = "schema-protocol-version";

    pub fn usual() -> PropertySpec {
        Self::offering(NOTHING, [])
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
        let attributes = &mut records.attributes;
        if self.strategy == TEXT {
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
        Some(Self { strategy: strategy?, others: others? })
    }
}

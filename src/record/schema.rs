//! The fields of a record.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::{DataType, Error, Formats, Result, Value};
use crate::flowfile::Text;

/// This many fields are found by a scan, since comparing a few short names is quicker than hashing one.
const FEW: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: Text,
    pub data_type: DataType,
    pub nullable: bool,
    /// What stands in for a null. `Value::Null` when there is no default.
    pub default: Value,
    pub aliases: Vec<Text>,
}

impl Field {
    /// A nullable field with no default and no aliases.
    pub fn new(name: impl Into<Text>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type, nullable: true, default: Value::Null, aliases: Vec::new() }
    }

    pub fn required(name: impl Into<Text>, data_type: DataType) -> Self {
        Self { nullable: false, ..Self::new(name, data_type) }
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// A field of this name for the values of both.
    pub fn merge(&self, other: &Self) -> Self {
        let new_aliases = other.aliases.iter().filter(|alias| self.names().all(|name| name != *alias));
        Self {
            name: self.name.clone(),
            data_type: self.data_type.merge(&other.data_type),
            nullable: self.nullable || other.nullable,
            default: if self.default.is_null() { other.default.clone() } else { self.default.clone() },
            aliases: self.aliases.iter().chain(new_aliases).cloned().collect(),
        }
    }
}

/// Where a schema came from. It plays no part in whether two schemas are equal.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    /// The name of the record type, without its namespace.
    pub name: Option<Text>,
    pub namespace: Option<Text>,
    /// The name under which a registry knows the schema.
    pub registered_as: Option<Text>,
    pub version: Option<i32>,
    pub branch: Option<Text>,
    /// A registry's number for all versions of the schema.
    pub schema_id: Option<i64>,
    /// A registry's number for this version.
    pub version_id: Option<i64>,
    /// The Avro text that it was read from.
    pub text: Option<Text>,
    /// The formats in which its dates were recognized, if it was inferred.
    pub formats: Formats,
}

/// An ordered list of fields, shared by the records that follow it. It never changes.
pub struct Schema {
    identity: Identity,
    /// Set after the schema exists, so that a field can refer to it.
    body: OnceLock<Body>,
}

#[derive(Default)]
struct Body {
    fields: Vec<Field>,
    positions: HashMap<Text, usize>,
    recursive: bool,
}

impl Schema {
    /// Fails if two fields share a name or an alias.
    pub fn new(fields: impl IntoIterator<Item = Field>) -> Result<Arc<Self>> {
        Self::identified(Identity::default(), fields)
    }

    pub fn identified(identity: Identity, fields: impl IntoIterator<Item = Field>) -> Result<Arc<Self>> {
        let schema = Self::declare(identity);
        schema.define(fields.into_iter().collect(), false)?;
        Ok(schema)
    }

    /// Nullable strings of these names.
    pub fn of_strings(names: impl IntoIterator<Item = impl Into<Text>>) -> Result<Arc<Self>> {
        Self::new(names.into_iter().map(|name| Field::new(name, DataType::String)))
    }

    pub fn empty() -> Arc<Self> {
        static EMPTY: LazyLock<Arc<Schema>> = LazyLock::new(|| Schema::declare(Identity::default()));
        EMPTY.clone()
    }

    /// For fields whose names are known to differ. Where an alias clashes, a name wins.
    pub(super) fn of_distinct(identity: Identity, fields: Vec<Field>) -> Arc<Self> {
        let numbered = || fields.iter().enumerate();
        let aliases = numbered().flat_map(|(at, field)| field.aliases.iter().map(move |alias| (alias.clone(), at)));
        let positions = aliases.chain(numbered().skip(FEW).map(|(at, field)| (field.name.clone(), at))).collect();
        Arc::new(Self { identity, body: Body { fields, positions, recursive: false }.into() })
    }

    pub(super) fn declare(identity: Identity) -> Arc<Self> {
        Arc::new(Self { identity, body: OnceLock::new() })
    }

    pub(super) fn define(&self, fields: Vec<Field>, recursive: bool) -> Result<()> {
        let mut positions = HashMap::with_capacity(fields.len());
        for (at, field) in fields.iter().enumerate() {
            for name in field.names() {
                if positions.insert(name.clone(), at).is_some() {
                    return Err(Error::schema(format_args!("two fields have the name or alias {name:?}")));
                }
            }
        }
        self.body.get_or_init(|| Body { fields, positions, recursive });
        Ok(())
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// How its dates are written where no writer has a say: as in the data that it was inferred from, or as is standard.
    pub fn formats(&self) -> &Formats {
        if self.identity.formats.is_empty() { Formats::standard() } else { &self.identity.formats }
    }

    /// The same fields from another source.
    pub fn with_identity(&self, identity: Identity) -> Arc<Self> {
        Self::of_distinct(identity, self.fields().to_vec())
    }

    #[inline]
    pub fn fields(&self) -> &[Field] {
        self.body.get().map_or(&[], |body| &body.fields)
    }

    /// The position of the field with this name or alias.
    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        let body = self.body.get()?;
        let scanned = body.fields.iter().take(FEW).position(|field| field.name == name);
        scanned.or_else(|| body.positions.get(name).copied())
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.position(name).map(|at| &self.fields()[at])
    }

    /// Whether a field, at any depth, is of this very schema. A walk over types must not enter such a schema twice.
    pub fn is_recursive(&self) -> bool {
        self.body.get().is_some_and(|body| body.recursive)
    }

    /// This schema's fields, widened for the other's values, and then the fields that only the other has.
    pub fn merge(self: &Arc<Self>, other: &Arc<Self>) -> Arc<Self> {
        if Arc::ptr_eq(self, other) || other.fields().is_empty() {
            return self.clone();
        }
        if self.fields().is_empty() {
            return other.clone();
        }
        let mut fields = self.fields().to_vec();
        for field in other.fields() {
            match field.names().find_map(|name| self.position(name)).map(|at| &mut fields[at]) {
                Some(known)
                    if known.data_type == field.data_type
                        && known.default == field.default
                        && known.aliases == field.aliases => {}
                Some(known) => *known = known.merge(field),
                None => fields.push(field.clone()),
            }
        }
        Self::of_distinct(Identity::default(), fields)
    }

    /// Whether this schema has each of the other's fields, with a type at least as wide.
    pub(super) fn covers(&self, other: &Self) -> bool {
        if self.is_recursive() && other.is_recursive() {
            return self == other;
        }
        other.fields().iter().all(|narrow| {
            self.field(&narrow.name).is_some_and(|Field { data_type: wide, .. }| {
                *wide == narrow.data_type || wide.wider(&narrow.data_type).as_ref() == Some(wide)
            })
        })
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        if std::ptr::eq(self, other) {
            return true;
        }
        if self.is_recursive() && other.is_recursive() {
            let (a, b) = (&self.identity, &other.identity);
            return a.name == b.name && a.namespace == b.namespace;
        }
        self.fields() == other.fields()
    }
}

/// Lists the fields without entering their schemas, which may be recursive.
impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.fields().iter().map(|field| (&field.name, field.data_type.to_string()))).finish()
    }
}

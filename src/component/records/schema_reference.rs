//! How content or attributes point to a schema in an outside registry.

use std::io::Read;

use crate::component::{Error, Result};
use crate::flowfile::{Attributes, Content};
use crate::record::Identity;

pub const CONFLUENT: &str = "confluent-encoded";
pub const HORTONWORKS_CONTENT: &str = "hwx-content-encoded-schema";
pub const HORTONWORKS_ATTRIBUTES: &str = "hwx-schema-ref-attributes";
/// The strategies of NiFi 1, whose place a service has taken since.
pub const FORMER_STRATEGIES: [&str; 3] = [CONFLUENT, HORTONWORKS_CONTENT, HORTONWORKS_ATTRIBUTES];

const PROTOCOL: &str = "schema.protocol.version";
const SCHEMA_ID: &str = "schema.identifier";
const VERSION: &str = "schema.version";
const VERSION_ID: &str = "schema.version.id";

/// A schema, by the numbers that a registry gave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reference {
    /// One number for the version, which is unique in the registry.
    VersionId(i64),
    Version {
        schema_id: i64,
        version: i32,
    },
}

/// Finds the reference at the start of content.
pub trait SchemaReferenceReader: Send + Sync {
    /// Leaves what follows the reference in `content`.
    fn take(&self, content: &mut Content) -> Result<Reference>;
}

/// Makes the reference that goes before content.
pub trait SchemaReferenceWriter: Send + Sync {
    fn header(&self, schema: &Identity) -> Result<Vec<u8>>;
}

/// Confluent's wire format: a zero, and the id in four bytes.
pub struct Confluent;

impl SchemaReferenceReader for Confluent {
    fn take(&self, content: &mut Content) -> Result<Reference> {
        match cut::<5>(content)? {
            [0, id @ ..] => Ok(Reference::VersionId(i32::from_be_bytes(id).into())),
            _ => Err(Error::data("the content does not start with a Confluent schema reference")),
        }
    }
}

impl SchemaReferenceWriter for Confluent {
    fn header(&self, schema: &Identity) -> Result<Vec<u8>> {
        Ok([&[0][..], &short_id(schema)?.to_be_bytes()].concat())
    }
}

/// Hortonworks' serializer protocols, from 1 to 3.
pub struct Hortonworks(pub u8);

impl Hortonworks {
    pub fn take(content: &mut Content) -> Result<Reference> {
        Ok(match cut(content)? {
            [1] => Reference::Version {
                schema_id: i64::from_be_bytes(cut(content)?),
                version: i32::from_be_bytes(cut(content)?),
            },
            [2] => Reference::VersionId(i64::from_be_bytes(cut(content)?)),
            [3] => Reference::VersionId(i32::from_be_bytes(cut(content)?).into()),
            _ => return Err(Error::data("the content does not start with a Hortonworks schema reference")),
        })
    }

    pub fn find(attributes: &Attributes) -> Result<Reference> {
        let number = |name: &str| {
            let parsed = attributes.get(name).and_then(|text| text.parse::<i64>().ok());
            parsed.ok_or_else(|| Error::data(format_args!("the attribute {name} is missing, or is not a number")))
        };
        Ok(match number(PROTOCOL)? {
            1 => Reference::Version {
                schema_id: number(SCHEMA_ID)?,
                version: number(VERSION)?.try_into().map_err(Error::data)?,
            },
            2 | 3 => Reference::VersionId(number(VERSION_ID)?),
            other => return Err(Error::data(format_args!("{PROTOCOL} is {other}, and not 1, 2 or 3"))),
        })
    }

    pub fn header(&self, schema: &Identity) -> Result<Vec<u8>> {
        let mut header = vec![self.0];
        match self.0 {
            1 => {
                header.extend(known(schema.schema_id)?.to_be_bytes());
                header.extend(known(schema.version)?.to_be_bytes());
            }
            2 => header.extend(known(schema.version_id)?.to_be_bytes()),
            _ => header.extend(short_id(schema)?.to_be_bytes()),
        }
        Ok(header)
    }

    pub fn describe(&self, schema: &Identity, attributes: &mut Attributes) -> Result<()> {
        if self.0 == 1 {
            attributes.set(SCHEMA_ID, known(schema.schema_id)?.to_string());
            attributes.set(VERSION, known(schema.version)?.to_string());
        } else {
            attributes.set(VERSION_ID, known(schema.version_id)?.to_string());
        }
        attributes.set(PROTOCOL, self.0.to_string());
        attributes.extend(schema.branch.clone().map(|branch| ("schema.branch", branch)));
        Ok(())
    }
}

fn cut<const N: usize>(content: &mut Content) -> Result<[u8; N]> {
    if content.len() < N as u64 {
        return Err(Error::data("the content is too short to start with a schema reference"));
    }
    let mut bytes = [0; N];
    content.slice(0..N as u64).reader()?.read_exact(&mut bytes)?;
    *content = content.slice(N as u64..content.len());
    Ok(bytes)
}

fn known<T>(number: Option<T>) -> Result<T> {
    number.ok_or_else(|| Error::data("the schema has no id to refer to; get it from a registry that gives one"))
}

fn short_id(schema: &Identity) -> Result<i32> {
    known(schema.version_id)?.try_into().map_err(|_| Error::data("the schema's id does not fit in four bytes"))
}

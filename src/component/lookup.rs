//! The services that find a value by its coordinates.

use super::{Error, Result};
use crate::flowfile::{Attributes, Text};
use crate::record::Value;

/// The one coordinate that most services take.
pub const KEY: &str = "key";

/// What is looked for: values by name.
#[derive(Debug, Clone, Copy)]
pub struct Coordinates<'a>(pub &'a [(Text, Value)]);

impl<'a> Coordinates<'a> {
    pub fn get(self, name: &str) -> Option<&'a Value> {
        self.0.iter().find(|(known, _)| known == name)?.1.non_null()
    }

    /// The coordinate [`KEY`] as text. A number or a date is as Java prints it.
    pub fn key(self) -> Result<Text> {
        match self.get(KEY) {
            Some(Value::String(text)) => Ok(text.clone()),
            Some(other) => Ok(other.to_string().into()),
            None => Err(Error::data(format_args!("the lookup needs a value for {KEY:?}"))),
        }
    }
}

/// Finds a value of any type: text, or a whole record.
pub trait LookupService: Send + Sync {
    /// `None` if nothing is there. The attributes are those of the FlowFile on whose behalf it is asked.
    fn lookup(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Option<Value>>;

    /// The names of the coordinates that must be given.
    fn required_keys(&self) -> &[&str] {
        &[KEY]
    }

    /// Whether the answers are the same whatever the flow has done so far, so that the order of asking is free.
    fn is_pure(&self) -> bool {
        true
    }
}

/// A lookup whose values are all text.
pub trait StringLookupService: LookupService {}

/// A lookup whose values are all records.
pub trait RecordLookupService: LookupService {}

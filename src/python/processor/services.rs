//! Controller services as a Python processor reaches them: by the name of a method, with JSON in and out.
//!
//! To offer another interface, add it to [`open`], and give it a class in `headrace._host.services`. Whatever a call
//! leaves open, such as a database connection, stays in the [`Offer`], and Python holds a number for it.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::connections::Connections;
use crate::component::lookup::{Coordinates, LookupService, RecordLookupService, StringLookupService};
use crate::component::{Cause, Config, Error, PropertySpec, Result, Service, Setting};
use crate::flowfile::{Attributes, Text};
use crate::record::Value;

/// One service, on behalf of one processor. It is called from any thread.
pub trait Offer: Send + Sync {
    fn call(&self, method: &str, arguments: &[Json]) -> Result<Json>;
}

/// The service that a property's text names. `interface` is a Java interface's full or simple name.
pub fn open(interface: &str, text: &str, property: &PropertySpec, config: &Config) -> Result<Arc<dyn Offer>, Cause> {
    match interface.rsplit('.').next().unwrap_or_default() {
        "DBCPService" => {
            return Ok(Arc::new(Connections::new(Service::compile(text, property, config)?, config.context())));
        }
        "LookupService" => {}
        "StringLookupService" => drop(Service::<dyn StringLookupService>::compile(text, property, config)?),
        "RecordLookupService" => drop(Service::<dyn RecordLookupService>::compile(text, property, config)?),
        _ => {
            let problem = format!("Headrace does not hand a {interface} to Python processors");
            return Err(Cause::unsupported(problem, "unset the property, or do that work in another processor"));
        }
    }
    Ok(Arc::new(Service::<dyn LookupService>::compile(text, property, config)?))
}

impl Offer for Service<dyn LookupService> {
    fn call(&self, method: &str, arguments: &[Json]) -> Result<Json> {
        match (method, arguments) {
            ("getRequiredKeys", []) => Ok(json!(self.required_keys())),
            ("lookup", [Json::Object(coordinates), Json::Object(attributes)]) => {
                let coordinates: Vec<_> =
                    coordinates.iter().map(|(name, value)| (Text::new(name), Value::from_json(value))).collect();
                let attributes: Attributes = attributes
                    .iter()
                    .filter_map(|(name, value)| Some((Text::new(name), Text::new(value.as_str()?))))
                    .collect();
                Ok(self.lookup(Coordinates(&coordinates), &attributes)?.as_ref().map_or(Json::Null, Value::to_json))
            }
            _ => Err(Error::data(format_args!("a lookup service has no method {method} with these arguments"))),
        }
    }
}

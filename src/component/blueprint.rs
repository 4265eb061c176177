//! A service's settings as data, from which a worker process makes a copy of its own.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Catalog, Cause, ComponentRef, Config, Configuration, Context, Host, ServiceHandle, Services};
use crate::expression::{Bindings, Parameter};
use crate::flowfile::Text;

/// It holds secrets, and has no `Debug` to leak them through.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blueprint {
    pub id: Text,
    name: Text,
    class: String,
    pub provides: Vec<Text>,
    /// As the flow has them.
    properties: IndexMap<Text, Text>,
    /// The properties that count, under their present keys and with their defaults.
    values: IndexMap<Text, Option<Text>>,
    parameters: HashMap<String, Option<String>>,
    variables: HashMap<String, String>,
    /// The services that its properties name, each under the text that names it.
    services: HashMap<String, Self>,
}

impl Blueprint {
    /// Of the service that has just been read.
    pub(super) fn of(config: &Config) -> Self {
        let (spec, component) = (config.spec(), config.context().component());
        let properties = config.configuration().properties.clone();
        let declared = spec.properties.iter().filter(|property| !property.dynamic && config.is_active(property));
        let declared = declared.map(|it| (it.name.clone(), config.written(&it.name).or(it.default.as_ref()).cloned()));
        let named = config.dynamic_names().into_iter().map(|key| (key.clone(), config.written(&key).cloned()));
        Self {
            id: component.id.clone(),
            name: component.name.clone(),
            class: spec.class(),
            provides: spec.provides.clone(),
            values: declared.chain(named).collect(),
            parameters: config.parameters_in(properties.values()),
            variables: config.bindings().variables.clone(),
            services: config.services_used(),
            properties,
        }
    }

    /// Builds and enables the service, after those that it names. Each joins `enabled`, for the caller to disable.
    pub fn enable(&self, catalog: &Catalog, enabled: &mut Vec<ServiceHandle>) -> Result<ServiceHandle, String> {
        let used = self.services.iter().map(|(text, service)| Ok((text.clone(), service.enable(catalog, enabled)?)));
        let used = used.collect::<Result<HashMap<_, _>, String>>()?;
        let parameter = |(name, value)| (name, Parameter { value, sensitive: false });
        let parameters = self.parameters.clone().into_iter().map(parameter).collect();
        let configuration = Configuration {
            properties: self.properties.clone(),
            bindings: Arc::new(Bindings { parameters, variables: self.variables.clone() }),
            services: Services::new(move |id| used.get(id).cloned().ok_or(Cause::Reported)),
            ..Configuration::default()
        };
        let context = Context::new(ComponentRef::of_class(&self.class, &self.name, &self.id), &Host::default());
        let found = catalog.service(&self.class).map_err(|cause| cause.to_string())?;
        let problems = |problems: Vec<_>| problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        let service = found.configure(&configuration, &context).map_err(problems)?;
        service.enable().map_err(|error| format!("{}: {error}", context.component()))?;
        enabled.push(service.clone());
        Ok(service)
    }
}

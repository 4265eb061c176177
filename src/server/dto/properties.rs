//! The properties of processors and services. A sensitive value goes in, and never comes out.

use serde_json::{Map, Value, json};

use super::View;
use crate::component::{ExpressionScope, Input, PropertySpec, Spec};
use crate::engine::durable::{Canvas, Item, Kind};
use crate::server::NIFI_VERSION;
use crate::server::call::{Result, invalid, list, text};

pub const MASK: &str = "********";

/// If the type cannot be loaded, only what the flow declares harmless is.
fn is_secret(definition: &Value, spec: Option<&Spec>, key: &str) -> bool {
    let recorded = definition["propertyDescriptors"][key]["sensitive"].as_bool();
    spec.map_or(recorded != Some(false), |spec| recorded == Some(true) || spec.is_sensitive(key))
}

fn current_key<'a>(spec: Option<&'a Spec>, key: &'a str) -> &'a str {
    spec.and_then(|spec| spec.property(key)).map_or(key, |property| property.name.as_str())
}

fn stored(definition: &Value) -> impl Iterator<Item = (&String, &Value)> {
    definition["properties"].as_object().into_iter().flatten()
}

/// A patch with a DTO's properties, and the marks of the sensitive ones among the user's own.
pub fn read(config: &Value, definition: &Value, spec: Option<&Spec>) -> Result<Value> {
    if !config["properties"].is_null() && !config["properties"].is_object() {
        return Err(invalid("properties must be an object"));
    }
    let (mut properties, mut descriptors) = (Map::new(), Map::new());
    for (given, value) in stored(config) {
        if value.is_array() || value.is_object() {
            return Err(invalid(format!("the value of the property {given:?} must be a string or null")));
        }
        let key = current_key(spec, given);
        let former: Vec<_> = stored(definition).map(|(it, _)| it).filter(|it| current_key(spec, it) == key).collect();
        let was_secret = former.iter().any(|former| is_secret(definition, spec, former));
        if value == MASK && (was_secret || spec.is_some_and(|spec| spec.is_sensitive(key))) {
            continue;
        }
        properties.extend(former.into_iter().map(|former| (former.clone(), Value::Null)));
        properties.insert(key.to_owned(), if value.is_null() { Value::Null } else { plain(value).into() });
        if was_secret && spec.is_some_and(|spec| !spec.is_sensitive(key)) {
            descriptors.insert(key.to_owned(), if value.is_null() { Value::Null } else { mark(key) });
        }
    }
    for key in list(&config["sensitiveDynamicPropertyNames"]).iter().map(text) {
        descriptors.insert(key.to_owned(), mark(key));
    }
    let parts = [("properties", properties), ("propertyDescriptors", descriptors)];
    Ok(parts.into_iter().filter(|(_, part)| !part.is_empty()).collect())
}

/// Notes in the flow which of a Python type's values are sensitive, for the day when the type cannot be loaded.
pub fn record_secrets(canvas: &mut Canvas, id: &str) -> Result<()> {
    let (item, verdict) = (canvas.get(id)?.clone(), canvas.verdict(id)?);
    let unmarked = stored(&item.definition).map(|(key, _)| key).filter(|key| {
        item.definition["propertyDescriptors"][key]["sensitive"] != true
            && is_secret(&item.definition, verdict.spec.as_ref(), key)
    });
    let marks: Map<_, _> = unmarked.map(|key| (key.clone(), mark(key))).collect();
    if !marks.is_empty() && canvas.catalog().built_in(item.text("type")).is_none() {
        canvas.update(id, json!({"propertyDescriptors": marks}))?;
    }
    Ok(())
}

fn mark(key: &str) -> Value {
    json!({"name": key, "sensitive": true})
}

pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl View<'_> {
    /// `properties`, `descriptors` and `sensitiveDynamicPropertyNames`.
    pub fn properties(&self, item: &Item, spec: Option<&Spec>) -> Value {
        let (mut values, mut descriptors, mut own_secrets) = (Map::new(), Map::new(), Vec::new());
        for property in spec.iter().flat_map(|spec| &spec.properties).filter(|property| !property.dynamic) {
            values.insert(property.name.to_string(), json!(property.default));
            descriptors.insert(property.name.to_string(), self.descriptor(item, spec, &property.name));
        }
        for (stored, value) in stored(&item.definition) {
            let (key, value, secret) =
                (current_key(spec, stored), plain(value), is_secret(&item.definition, spec, stored));
            let shown = if secret { MASK } else { &value };
            values.insert(key.to_owned(), shown.into());
            if !descriptors.contains_key(key) {
                descriptors.insert(key.to_owned(), self.descriptor(item, spec, key));
                own_secrets.extend((secret && spec.is_some()).then_some(key));
            }
        }
        json!({"properties": values, "descriptors": descriptors, "sensitiveDynamicPropertyNames": own_secrets})
    }

    pub fn descriptor(&self, item: &Item, spec: Option<&Spec>, key: &str) -> Value {
        let unknown = crate::component::dynamic();
        let property = spec.and_then(|spec| spec.property(key).or(spec.dynamic_property())).unwrap_or(&unknown);
        let choice = |value: &str, shown: &str, description: &str| {
            let choice = json!({"value": value, "displayName": shown, "description": description});
            json!({"allowableValue": choice, "canRead": true})
        };
        let choices: Option<Vec<_>> = match &property.service {
            Some(interface) => {
                let groups: Vec<_> = self.tree.ancestors(item).map(|group| Some(&group.id)).collect();
                let services = self.tree.all(Kind::ControllerService).filter(|it| groups.contains(&it.group.as_ref()));
                let fitting = services.filter(|service| {
                    self.catalog.service(service.text("type")).is_ok_and(|it| it.spec.provides.contains(interface))
                });
                Some(fitting.map(|service| choice(&service.id, service.name(), "")).collect())
            }
            None if property.choices.is_empty() => None,
            None => Some(property.choices.iter().map(|it| choice(&it.value, &it.shown, &it.description)).collect()),
        };
        let scope = match property.expressions {
            ExpressionScope::None => "Not Supported",
            ExpressionScope::Environment => "Environment variables defined at JVM level and system properties",
            ExpressionScope::Attributes => "Environment variables and FlowFile Attributes",
        };
        let mut descriptor = declaration(property, current_key(spec, key));
        descriptor["sensitive"] = is_secret(&item.definition, spec, key).into();
        descriptor["allowableValues"] = choices.into();
        descriptor["identifiesControllerService"] = json!(property.service);
        descriptor["supportsEl"] = (property.expressions != ExpressionScope::None).into();
        descriptor["expressionLanguageScope"] = scope.into();
        descriptor
    }
}

/// What a component's descriptor and a type's have in common.
pub fn declaration(property: &PropertySpec, name: &str) -> Value {
    let dependencies = property.dependencies.iter().map(|dependency| {
        let values = Some(&dependency.values).filter(|values| !values.is_empty());
        json!({"propertyName": dependency.property, "dependentValues": values})
    });
    json!({
        "name": name,
        "displayName": name,
        "description": property.description,
        "defaultValue": property.default,
        "required": property.required && !property.dynamic,
        "sensitive": property.sensitive,
        "dynamic": property.dynamic,
        "dependencies": dependencies.collect::<Value>(),
    })
}

pub fn bundle(spec: &Spec) -> Value {
    let version = spec.version.as_deref().filter(|_| spec.package.is_empty()).unwrap_or(NIFI_VERSION);
    json!({"group": "org.apache.nifi", "artifact": spec.bundle, "version": version})
}

pub fn interfaces(spec: &Spec) -> Value {
    spec.provides.iter().map(|interface| json!({"type": interface, "bundle": bundle(spec)})).collect()
}

pub fn input_requirement(spec: &Spec) -> &'static str {
    match spec.input {
        Input::Required => "INPUT_REQUIRED",
        Input::Allowed => "INPUT_ALLOWED",
        Input::Forbidden => "INPUT_FORBIDDEN",
    }
}

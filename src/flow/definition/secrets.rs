//! Takes sensitive values out of a document that is about to be saved.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::model::sole_reference;
use crate::component::{Catalog, Cause, ComponentRef, Configuration, Context, Host, Problem, Spec};
use crate::expression::parameter_references;

type Fields = Map<String, Value>;

/// Walks the whole document, so that reporting tasks, registry clients and parameter providers are covered too.
///
/// Gives the Python types that could not be asked. Their values without a descriptor are all taken for sensitive.
pub(super) fn remove(document: &mut Value, catalog: &Catalog) -> Vec<Problem> {
    let mut found = Found::default();
    each_object(document, &mut |fields| remove_properties(fields, catalog, &mut found));
    each_object(document, &mut |fields| {
        let is_secret = fields.get("sensitive") == Some(&Value::Bool(true))
            || fields.get("name").and_then(Value::as_str).is_some_and(|name| found.secret_parameters.contains(name));
        if is_secret && fields.get("value").is_some_and(|it| !it.is_null()) {
            fields.shift_remove("value");
        }
        // A remote group's proxy password is the one secret that is neither a parameter nor a property.
        fields.retain(|key, field| {
            field.is_null() || (key != "proxyPassword" && !field.as_str().is_some_and(is_encrypted))
        });
    });
    found.unasked
}

#[derive(Default)]
struct Found {
    /// Those that a sensitive property refers to.
    secret_parameters: HashSet<String>,
    unasked: Vec<Problem>,
}

fn each_object(value: &mut Value, visit: &mut dyn FnMut(&mut Fields)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_object(item, visit)),
        Value::Object(fields) => {
            visit(fields);
            fields.values_mut().for_each(|field| each_object(field, visit));
        }
        _ => {}
    }
}

/// A property is sensitive if the flow's descriptor says so or, since a flow may have none, if its type does.
fn remove_properties(component: &mut Fields, catalog: &Catalog, found: &mut Found) {
    let Some(Value::Object(properties)) = component.get("properties") else { return };
    let descriptors = component.get("propertyDescriptors").unwrap_or(&Value::Null);
    let undescribed = properties.iter().any(|(key, value)| !value.is_null() && descriptors[key].is_null());
    let python = if undescribed { python_spec(component, properties, catalog) } else { Ok(None) };
    let in_doubt = python.is_err();
    let spec = match python {
        Ok(spec) => spec.or_else(|| catalog.built_in(component.get("type")?.as_str()?)),
        Err(problem) => {
            found.unasked.push(problem);
            None
        }
    };

    let mut kept = properties.clone();
    kept.retain(|key, value| {
        let is_sensitive = descriptors[key]["sensitive"] == true
            || spec.as_ref().is_some_and(|spec| spec.is_sensitive(key))
            || (in_doubt && descriptors[key].is_null());
        if is_sensitive {
            found.secret_parameters.extend(value.as_str().into_iter().flat_map(parameter_references));
        }
        // A value that only names a parameter gives nothing away, and NiFi exports it too.
        !is_sensitive || value.is_null() || value.as_str().and_then(sole_reference).is_some()
    });
    component["properties"] = kept.into();
}

/// What the component's type declares, if it is among the user's Python types. That takes importing it and, only where
/// that fails, installing its dependencies.
fn python_spec(component: &Fields, properties: &Fields, catalog: &Catalog) -> Result<Option<Spec>, Problem> {
    let text = |key: &str| component.get(key).and_then(Value::as_str).unwrap_or_default();
    let (class, name) = (text("type"), text("type").trim_start_matches("python."));
    if name.contains('.') || !catalog.extension(name).is_some_and(|spec| spec.package.is_empty()) {
        return Ok(None);
    }
    let place = ComponentRef::of_class(class, text("name"), text("identifier"));
    let context = Context::new(place.clone(), &Host::default());
    let version = component.get("bundle").and_then(|bundle| bundle["version"].as_str());
    let properties = properties.iter().filter_map(|(key, value)| Some((key.into(), value.as_str()?.into())));
    let configuration = Configuration { properties: properties.collect(), ..Configuration::default() };
    let ask = |catalog: &Catalog| catalog.processor(class, version, &context)?.spec(&configuration);
    ask(catalog).or_else(|_| ask(&catalog.clone().installing())).map(Some).map_err(|cause| {
        let problem = format!("it is not saved, as only its type can tell which values are sensitive, and {cause}");
        Problem::new(&place, Cause::environment(problem, cause.remedy()))
    })
}

/// Whether this is a value that NiFi encrypted in its own `flow.json.gz` or `flow.xml.gz`.
pub fn is_encrypted(text: &str) -> bool {
    let cipher = text.strip_prefix("enc{").and_then(|rest| rest.strip_suffix('}'));
    cipher.is_some_and(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

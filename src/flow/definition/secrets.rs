//! Takes sensitive values out of a document that is about to be saved.

use serde_json::{Map, Value};

use super::model::sole_reference;
use crate::component::Catalog;

/// Walks the whole document, so that reporting tasks, registry clients and parameter providers are covered too.
pub(super) fn remove(value: &mut Value, catalog: &Catalog) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| remove(item, catalog)),
        Value::Object(fields) => {
            if fields.get("sensitive") == Some(&Value::Bool(true))
                && fields.get("value").is_some_and(|it| !it.is_null())
            {
                fields.shift_remove("value");
            }
            remove_properties(fields, catalog);
            // A remote group's proxy password is the one secret that is neither a parameter nor a property.
            fields.retain(|key, field| {
                field.is_null() || (key != "proxyPassword" && !field.as_str().is_some_and(is_encrypted))
            });
            fields.values_mut().for_each(|field| remove(field, catalog));
        }
        _ => {}
    }
}

/// A property is sensitive if the flow's descriptor says so or, since a flow may have none, if its type does.
fn remove_properties(component: &mut Map<String, Value>, catalog: &Catalog) {
    let Some(Value::Object(properties)) = component.get("properties") else { return };
    let spec = component.get("type").and_then(Value::as_str).and_then(|class| catalog.built_in(class));
    let is_sensitive = |key: &str| {
        spec.as_ref().is_some_and(|spec| spec.is_sensitive(key))
            || component.get("propertyDescriptors").is_some_and(|descriptors| descriptors[key]["sensitive"] == true)
    };
    // A value that only names a parameter gives nothing away, and NiFi exports it too.
    let is_harmless = |value: &Value| value.is_null() || value.as_str().and_then(sole_reference).is_some();
    let kept = properties.iter().filter(|(key, value)| is_harmless(value) || !is_sensitive(key));
    component["properties"] = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
}

/// Whether this is a value that NiFi encrypted in its own `flow.json.gz` or `flow.xml.gz`.
pub fn is_encrypted(text: &str) -> bool {
    let cipher = text.strip_prefix("enc{").and_then(|rest| rest.strip_suffix('}'));
    cipher.is_some_and(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

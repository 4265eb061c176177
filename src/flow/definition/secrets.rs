//! Takes sensitive values out of a document that is about to be saved.

use serde_json::{Map, Value};

/// Walks the whole document, so that reporting tasks, registry clients and parameter providers are covered too.
pub(super) fn remove(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove),
        Value::Object(fields) => {
            if fields.get("sensitive") == Some(&Value::Bool(true))
                && fields.get("value").is_some_and(|it| !it.is_null())
            {
                fields.shift_remove("value");
            }
            remove_properties(fields);
            // A remote group's proxy password is the one secret that is neither a parameter nor a property.
            fields.retain(|key, field| {
                field.is_null() || (key != "proxyPassword" && !field.as_str().is_some_and(is_encrypted))
            });
            fields.values_mut().for_each(remove);
        }
        _ => {}
    }
}

fn remove_properties(component: &mut Map<String, Value>) {
    let descriptors = component.get("propertyDescriptors").and_then(Value::as_object).into_iter().flatten();
    let sensitive: Vec<String> =
        descriptors.filter(|(_, descriptor)| descriptor["sensitive"] == true).map(|(key, _)| key.clone()).collect();
    if let Some(Value::Object(properties)) = component.get_mut("properties") {
        properties.retain(|key, value| {
            !sensitive.contains(key) || value.is_null() || value.as_str().is_some_and(is_parameter_reference)
        });
    }
}

/// A sensitive property that only names a parameter gives nothing away, and NiFi exports it too.
fn is_parameter_reference(text: &str) -> bool {
    text.strip_prefix("#{").and_then(|rest| rest.strip_suffix('}')).is_some_and(|name| !name.contains(['{', '}']))
}

/// Whether this is a value that NiFi encrypted in its own `flow.json.gz` or `flow.xml.gz`.
pub(super) fn is_encrypted(text: &str) -> bool {
    let cipher = text.strip_prefix("enc{").and_then(|rest| rest.strip_suffix('}'));
    cipher.is_some_and(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

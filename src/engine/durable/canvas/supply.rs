//! Writes the parameter values that a user supplies into a definition's contexts, so that they are stored with it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// Marks a parameter that the definition never declared. Nothing says whether it is a secret, so no export has its value.
pub const UNDECLARED: &str = "undeclared";

/// Every group sees every supplied value, as in a stateless run.
pub fn supply(values: &BTreeMap<String, String>, root: &mut Value, contexts: &mut Vec<Value>) {
    let fallback = json!(format!("{} parameters", root["name"].as_str().unwrap_or_default()));
    if !values.is_empty() && bind_unbound(root, &fallback) {
        contexts.push(json!({"name": fallback}));
    }
    for (name, value) in values {
        let declared = contexts.iter().flat_map(|context| context["parameters"].as_array()).flatten();
        let declared: Vec<_> = declared.filter(|parameter| parameter["name"] == *name).collect();
        let mut added = json!({"name": name, "sensitive": declared.iter().any(|it| it["sensitive"] == true)});
        if declared.is_empty() {
            added[UNDECLARED] = true.into();
        }
        for context in contexts.iter_mut() {
            let mut parameters = context["parameters"].as_array().cloned().unwrap_or_default();
            if parameters.iter().all(|parameter| parameter["name"] != *name) {
                parameters.push(added.clone());
            }
            parameters.iter_mut().filter(|it| it["name"] == *name).for_each(|it| it["value"] = json!(value));
            context["parameters"] = parameters.into();
        }
    }
}

/// Gives the context to each group that refers to a parameter and has none. Says whether there was one.
fn bind_unbound(group: &mut Value, context: &Value) -> bool {
    let refers = ["processors", "controllerServices"].iter().any(|list| group[list].to_string().contains("#{"));
    let mut bound = refers && group["parameterContextName"].is_null();
    if bound {
        group["parameterContextName"] = context.clone();
    }
    for child in group.get_mut("processGroups").and_then(Value::as_array_mut).into_iter().flatten() {
        bound |= bind_unbound(child, context);
    }
    bound
}

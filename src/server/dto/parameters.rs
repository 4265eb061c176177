//! Parameter contexts, in both directions.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::properties::{MASK, plain};
use super::{View, permissions};
use crate::engine::durable::{Item, Kind, Tree, UNDECLARED};
use crate::expression::parameter_references;
use crate::server::call::{Result, conflict, invalid, list, text};

pub fn is_undeclared(parameter: &Value) -> bool {
    parameter[UNDECLARED] == true
}

fn is_secret(parameter: &Value) -> bool {
    parameter["sensitive"] == true || is_undeclared(parameter)
}

fn reference(context: &Item) -> Value {
    json!({"id": context.id, "permissions": permissions(), "component": {"id": context.id, "name": context.name()}})
}

impl View<'_> {
    pub fn bound_context(&self, group: &Item) -> Option<Value> {
        self.tree.context(group.definition["parameterContextName"].as_str()?).map(|context| reference(context))
    }

    pub(super) fn context(&self, context: &Item) -> Value {
        let depth = if self.call.flag("includeInheritedParameters") { usize::MAX } else { 1 };
        let (users, mut names, mut parameters) = (self.parameter_users(context), HashSet::new(), Vec::new());
        for owner in self.tree.contexts_from(context.name()).into_iter().take(depth) {
            for parameter in list(&owner.definition["parameters"]).iter().filter(|it| names.insert(text(&it["name"]))) {
                let value = Some(&parameter["value"]).filter(|value| !value.is_null());
                let users = users.iter().filter(|(_, names)| names.iter().any(|name| parameter["name"] == *name));
                let dto = json!({
                    "name": parameter["name"],
                    "description": parameter["description"],
                    "sensitive": is_secret(parameter),
                    "value": value.map(|value| if is_secret(parameter) { MASK.to_owned() } else { plain(value) }),
                    "provided": false,
                    "inherited": owner.id != context.id,
                    "parameterContext": reference(owner),
                    "referencingComponents": users.map(|(user, _)| self.affected(user)).collect::<Value>(),
                });
                parameters.push(json!({"canWrite": true, "parameter": dto}));
            }
        }
        let inherited = context.texts("inheritedParameterContexts").filter_map(|name| self.tree.context(name));
        let groups = self.tree.all(Kind::ProcessGroup);
        let bound = groups.filter(|group| self.tree.contexts_of(group).iter().any(|it| it.id == context.id));
        json!({
            "parameters": parameters,
            "inheritedParameterContexts": inherited.map(|context| reference(context)).collect::<Value>(),
            "boundProcessGroups": bound.map(|group| self.envelope(group)).collect::<Value>(),
        })
    }

    /// The components that see a context, each with the names that it refers to.
    fn parameter_users(&self, context: &Item) -> Vec<(Arc<Item>, Vec<String>)> {
        let names = |user: &Item| user.properties().flat_map(|(_, value)| parameter_references(value)).collect();
        self.canvas.borrow().users_of_context(context).into_iter().map(|user| (user.clone(), names(user))).collect()
    }
}

/// A patch with a DTO's parameters and inherited contexts. Parameters that it does not name stay.
pub(super) fn read(dto: &Value, tree: &Tree, context: Option<&Item>) -> Result<Value> {
    let mut parameters = context.map(|it| list(&it.definition["parameters"]).to_vec()).unwrap_or_default();
    for given in list(&dto["parameters"]).iter().map(|it| &it["parameter"]).filter(|it| it["inherited"] != true) {
        change(&mut parameters, given)?;
    }
    let mut patch = json!({"parameters": parameters});
    if let Some(inherited) = dto["inheritedParameterContexts"].as_array() {
        let names = inherited.iter().map(|reference| -> Result<Value> {
            let id = reference["id"].as_str().unwrap_or(text(&reference["component"]["id"]));
            let name = tree.get_as(Kind::ParameterContext, id)?.name();
            if context.is_some_and(|context| tree.contexts_from(name).iter().any(|it| it.id == context.id)) {
                return Err(conflict(format!("inheriting from {name:?} would make a circle")));
            }
            Ok(name.into())
        });
        patch["inheritedParameterContexts"] = names.collect::<Result<_>>()?;
    }
    Ok(patch)
}

fn change(parameters: &mut Vec<Value>, given: &Value) -> Result<()> {
    let (name, value) = (text(&given["name"]).trim(), &given["value"]);
    if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_. ".contains(letter)) {
        return Err(invalid(format!("{name:?} is no parameter's name: use letters, digits, spaces, -, _ and .")));
    }
    if !list(&given["referencedAssets"]).is_empty() {
        return Err(invalid(format!("parameter {name:?}: Headrace has no assets; give a file's path as the value")));
    }
    if value.is_array() || value.is_object() {
        return Err(invalid(format!("the value of the parameter {name:?} must be a string")));
    }
    if ["value", "description", "sensitive", "referencedAssets", "valueRemoved"].iter().all(|it| given[it].is_null()) {
        parameters.retain(|parameter| parameter["name"] != name);
        return Ok(());
    }
    let index = parameters.iter().position(|parameter| parameter["name"] == name).unwrap_or_else(|| {
        parameters.push(json!({"name": name, "sensitive": given["sensitive"] == true}));
        parameters.len() - 1
    });
    let parameter = &mut parameters[index];
    let is_masked = is_secret(parameter) && value == MASK;
    let is_replaced = !is_masked && (!value.is_null() || given["valueRemoved"] == true);
    if given["sensitive"] == false && is_undeclared(parameter) && is_replaced {
        parameter[UNDECLARED] = Value::Null;
    }
    if given["sensitive"].as_bool().is_some_and(|sensitive| sensitive != is_secret(parameter)) {
        return Err(conflict(format!("whether parameter {name:?} is sensitive cannot change; delete it first")));
    }
    if is_replaced {
        parameter["value"] = if value.is_null() { Value::Null } else { plain(value).into() };
    }
    if let Some(description) = given["description"].as_str() {
        parameter["description"] = description.into();
    }
    parameter.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
    Ok(())
}

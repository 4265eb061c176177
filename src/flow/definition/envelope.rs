//! Finds the flow inside each of the documents that NiFi and NiFi Registry write.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::model::{ExternalService, Flow, ParameterContext};
use super::{MAX_DEPTH, Unreadable, remote};

/// Where each kind of document has its top group. Parameter contexts are always beside it.
const ROOTS: [&str; 4] = [
    "/flowContents",                       // a download
    "/content/flowSnapshot/flowContents",  // Registry storage, model version 3
    "/versionedFlowSnapshot/flowContents", // the body of a REST import
    "/rootGroup",                          // a whole canvas
];

/// A top-level key that gives a lookalike away, and what to tell the user.
const LOOKALIKES: [(&str, &str); 6] = [
    ("openapi", "it is an OpenAPI document"),
    ("swagger", "it is an OpenAPI document"),
    ("flowContent", "it has \"flowContent\" in place of \"flowContents\", like an edge manager's export"),
    ("template", "it is a template converted to JSON, and only the XML original can be read"),
    ("snippet", "it is a template converted to JSON, and only the XML original can be read"),
    ("processors", "it lists \"processors\" at the top, not inside \"flowContents\""),
];

/// The lists whose members are objects. serde would take a list for one too, with its fields in order.
const LISTS_OF_OBJECTS: [&str; 11] = [
    "connections",
    "controllerServices",
    "externalControllerServices",
    "funnels",
    "inputPorts",
    "outputPorts",
    "parameterContexts",
    "parameters",
    "processGroups",
    "processors",
    "remoteProcessGroups",
];

pub(super) fn open(document: &Value) -> Result<Flow, Unreadable> {
    let mut document = without_nulls(document, MAX_DEPTH)?;
    let root = find_root(&document)?;
    document.pointer_mut(root).into_iter().for_each(remote::lower);
    let parent = root.rsplit_once('/').map_or("", |(parent, _)| parent);
    let contexts = entries::<ParameterContext>(&document, &format!("{parent}/parameterContexts"))?;
    let services = entries::<ExternalService>(&document, &format!("{parent}/externalControllerServices"))?;
    Ok(Flow {
        root: parse(document.pointer(root).unwrap_or(&Value::Null), root)?,
        contexts: contexts.into_iter().map(|(key, context)| (key.unwrap_or(context.name.clone()), context)).collect(),
        external_services: services.into_iter().map(|(key, it)| (key.unwrap_or(it.identifier), it.name)).collect(),
    })
}

/// The parts of a document that [`open`] has accepted, laid out as in a download.
pub(super) fn snapshot(mut document: Value) -> Value {
    let root = find_root(&document).expect("the document has been opened");
    let parent = root.rsplit_once('/').map_or("", |(parent, _)| parent);
    let mut take = |pointer: &str| document.pointer_mut(pointer).map(Value::take).unwrap_or_default();
    let mut snapshot = Map::from_iter([("flowContents".to_owned(), take(root))]);
    for (collection, key) in [
        ("parameterContexts", "name"),
        ("externalControllerServices", "identifier"),
        ("parameterProviders", "identifier"),
    ] {
        let keyed = match take(&format!("{parent}/{collection}")) {
            Value::Object(keyed) => keyed,
            Value::Array(list) => list.into_iter().filter_map(|it| Some((it[key].as_str()?.to_owned(), it))).collect(),
            _ => Map::new(),
        };
        snapshot.insert(collection.to_owned(), keyed.into());
    }
    snapshot.into()
}

/// The top group and the parameter contexts of a document that [`open`] has accepted, without null fields.
pub(super) fn parts(document: &Value) -> (Value, Vec<Value>) {
    let mut snapshot = snapshot(without_nulls(document, MAX_DEPTH).expect("the document has been opened"));
    let contexts = snapshot["parameterContexts"].as_object_mut().into_iter().flatten().map(|(name, context)| {
        context["name"] = name.as_str().into();
        context.take()
    });
    let contexts = contexts.collect();
    remote::lower(&mut snapshot["flowContents"]);
    (snapshot["flowContents"].take(), contexts)
}

fn find_root(document: &Value) -> Result<&'static str, Unreadable> {
    let holds_group = |pointer: &str| document.pointer(pointer).is_some_and(Value::is_object);
    if let Some(root) = ROOTS.into_iter().find(|root| holds_group(root)) {
        return Ok(root);
    }
    if document["header"]["dataModelVersion"] == "2" && holds_group("/content") {
        return Ok("/content");
    }
    let lookalike = LOOKALIKES.into_iter().find(|(key, _)| document.get(key).is_some());
    Err(Unreadable::NotAFlow(lookalike.map_or("it has no \"flowContents\" object", |(_, reason)| reason)))
}

/// NiFi treats a null field as an absent one, so the model need only deal with absence.
fn without_nulls(value: &Value, depth_left: usize) -> Result<Value, Unreadable> {
    let below = || depth_left.checked_sub(1).ok_or(Unreadable::TooDeep);
    match value {
        Value::Array(items) => {
            items.iter().filter(|item| !item.is_null()).map(|item| without_nulls(item, below()?)).collect()
        }
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(key, field)| match field.as_array().filter(|_| key == "localNodeStates") {
                // Here a null stands for a node that has no state, and still counts as a node.
                Some(nodes) => {
                    Ok((key, nodes.iter().map(|it| if it.is_null() { json!({}) } else { it.clone() }).collect()))
                }
                None if holds_list(field) && LISTS_OF_OBJECTS.contains(&key.as_str()) => Err(not_an_object(key)),
                None => Ok((key, without_nulls(field, below()?)?)),
            })
            .collect(),
        scalar => Ok(scalar.clone()),
    }
}

fn holds_list(list: &Value) -> bool {
    list.as_array().is_some_and(|items| items.iter().any(Value::is_array))
}

fn not_an_object(collection: &str) -> Unreadable {
    Unreadable::Malformed { path: collection.to_owned(), cause: "it has a list in place of an object".into() }
}

/// Reads a collection that a download writes as an object, with keys, and a canvas as a list, without.
fn entries<T: DeserializeOwned>(document: &Value, pointer: &str) -> Result<Vec<(Option<String>, T)>, Unreadable> {
    match document.pointer(pointer) {
        None => Ok(Vec::new()),
        Some(Value::Object(fields)) if fields.values().any(Value::is_array) => {
            Err(not_an_object(&pointer[1..].replace('/', ".")))
        }
        Some(Value::Object(fields)) => fields
            .iter()
            .map(|(key, field)| Ok((Some(key.clone()), parse(field, &format!("{pointer}/{key}"))?)))
            .collect(),
        Some(list) => Ok(parse::<Vec<T>>(list, pointer)?.into_iter().map(|item| (None, item)).collect()),
    }
}

fn parse<T: DeserializeOwned>(value: &Value, pointer: &str) -> Result<T, Unreadable> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = format!("{}.{}", pointer[1..].replace('/', "."), error.path());
        // serde quotes the value that it did not expect, which could be a sensitive one.
        let cause = error.inner().to_string();
        let cause = cause.rsplit_once(", expected ").map_or(cause.clone(), |(_, wanted)| format!("expected {wanted}"));
        Unreadable::Malformed { path: path.trim_end_matches('.').to_owned(), cause }
    })
}

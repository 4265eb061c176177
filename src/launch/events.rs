//! Provenance events, as JSON, from the steps of a run.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::component::{Delivery, TransitKind};
use crate::engine::stateless::TraceStep;
use crate::flow::{Graph, Node, Role};
use crate::flowfile::{FlowFile, Origin, Text, new_uuid};

/// The fields that name a component, in events and in metrics.
pub fn component(node: &Node) -> Value {
    json!({
        "componentId": node.component.id,
        "componentInstanceId": node.instance_id,
        "componentName": node.component.name,
        "componentType": node.component.type_name,
    })
}

/// SEND is forced: the data has left, whether or not its transaction commits.
pub fn of_delivery(node: &Node, delivery: &Delivery) -> Value {
    let mut sent = event("SEND", node, &delivery.file, delivery.at);
    sent["transitUri"] = delivery.uri.as_str().into();
    sent
}

/// What a committed step did, but for SEND.
pub fn of_step(graph: &Graph, step: &TraceStep) -> Vec<Value> {
    let node = &graph.nodes[step.node];
    let event = |kind: &str, file: &FlowFile| event(kind, node, file, step.at);
    let taken: HashMap<Text, &FlowFile> = step.taken.iter().map(|file| (file.uuid(), file)).collect();
    let arrivals = step.transits.iter().filter(|transit| transit.kind != TransitKind::Send);
    let arrivals: HashMap<_, _> = arrivals.map(|transit| (&transit.flowfile, transit)).collect();
    let mut families: IndexMap<(&str, &Text), (&FlowFile, Vec<Text>)> = IndexMap::new();
    let (mut events, mut ends) = (Vec::new(), Vec::new());

    for sent in &step.sent {
        let (file, uuid) = (&sent.file, sent.file.uuid());
        let mut descends = |kind, parent| {
            let subject = taken.get(parent).copied().unwrap_or(file);
            families.entry((kind, parent)).or_insert((subject, Vec::new())).1.push(uuid.clone());
        };
        match (&sent.origin, taken.get(&uuid)) {
            (Some(Origin::Forked(parent)), _) => descends("FORK", parent),
            (Some(Origin::Cloned(parent)), _) => descends("CLONE", parent),
            (Some(Origin::Joined(parents)), _) => events.push(related(event("JOIN", file), parents, &[file.uuid()])),
            _ if arrivals.contains_key(&uuid) => {}
            (Some(Origin::Created), _) => events.push(event("CREATE", file)),
            _ if matches!(node.role, Role::Input) => events.push(event("CREATE", file)),
            (None, Some(before)) if !before.content().is(file.content()) => {
                events.push(event("CONTENT_MODIFIED", file));
            }
            (None, Some(before)) if attributes(before) != attributes(file) => {
                events.push(event("ATTRIBUTES_MODIFIED", file));
            }
            (None, _) => {}
        }
        if let Some(transit) = arrivals.get(&uuid) {
            let mut arrived = event(if transit.kind == TransitKind::Fetch { "FETCH" } else { "RECEIVE" }, file);
            arrived["transitUri"] = transit.uri.as_str().into();
            events.push(arrived);
        }
        if sent.connection.is_none() {
            ends.push(event("DROP", file));
        }
    }
    for ((kind, parent), (subject, children)) in families {
        let mut family = related(event(kind, subject), std::slice::from_ref(parent), &children);
        family["entityId"] = parent.as_str().into();
        events.push(family);
    }
    events.append(&mut ends);
    events.extend(step.removed.iter().filter_map(|uuid| taken.get(uuid)).map(|file| event("DROP", file)));
    events
}

fn event(kind: &str, node: &Node, file: &FlowFile, at: Timestamp) -> Value {
    let mut event = component(node);
    event["eventId"] = new_uuid().as_str().into();
    event["eventType"] = kind.into();
    event["timestamp"] = at.to_string().into();
    event["entityId"] = file.uuid().as_str().into();
    event["entitySize"] = file.size().into();
    event["attributes"] = json!(attributes(file));
    event
}

fn related(mut event: Value, parents: &[Text], children: &[Text]) -> Value {
    event["parentIds"] = json!(parents);
    event["childIds"] = json!(children);
    event
}

fn attributes(file: &FlowFile) -> BTreeMap<&str, &str> {
    file.attributes().iter().map(|(name, value)| (name.as_ref(), value.as_ref())).collect()
}

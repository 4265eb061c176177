//! Writes a group as a flow definition that NiFi imports.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::supply::UNDECLARED;
use super::{Canvas, Item, Kind, Scheduled};
use crate::engine::durable::{Error, Id, Result};
use crate::flow::Definition;
use crate::flow::definition::remote;

impl Canvas {
    /// A group's definition, with no sensitive values. With state, its processors must be stopped and its services
    /// disabled. `with_services` takes along the services that it uses from the groups around it.
    pub fn export(&mut self, group: &str, with_state: bool, with_services: bool) -> Result<Value> {
        let tree = self.tree.clone();
        let group = tree.get_as(Kind::ProcessGroup, group)?;
        let mut items: Vec<_> = tree.descendants(&group.id).collect();
        let mut external = Vec::new();
        let mut pending: Vec<_> = items.iter().flat_map(|item| tree.services_of(item)).collect();
        while let Some(service) = pending.pop() {
            if !items.iter().chain(&external).any(|known| known.id == service.id) {
                pending.extend(tree.services_of(service).into_iter().filter(|_| with_services));
                external.push(service);
            }
        }
        let adopted = if with_services { std::mem::take(&mut external) } else { Vec::new() };
        items.extend(&adopted);
        if with_state {
            let mut stateful = items.iter().filter(|item| item.kind.is_configurable());
            stateful.try_for_each(|item| self.expect_idle(item, "be exported with its state"))?;
        }

        // Two uploads of one definition have the same versioned identifiers, and an export may have each only once.
        let mut taken = HashSet::new();
        let identifiers = [group].into_iter().chain(items.iter().chain(&external).copied()).map(|item| {
            let versioned = Some(item.text("identifier")).filter(|versioned| taken.insert(*versioned));
            (item.id.clone(), versioned.map_or(item.id.clone(), Id::from))
        });
        let mut export = Export { canvas: self, identifiers: identifiers.collect(), with_state };
        let mut contents = export.group(group)?;
        for service in adopted {
            let mut service = export.item(service)?;
            service["groupIdentifier"] = contents["identifier"].clone();
            contents["controllerServices"].as_array_mut().into_iter().for_each(|list| list.push(service.take()));
        }

        let groups = items.iter().copied().chain([group]).filter(|item| item.kind == Kind::ProcessGroup);
        let contexts = groups.flat_map(|group| tree.contexts_of(group)).map(|it| (it.name(), export.context(it)));
        let external = external.iter().map(|service| {
            let identifier = export.identifiers[&service.id].as_str();
            (identifier, json!({"identifier": identifier, "name": service.name()}))
        });
        let document = json!({
            "flowContents": contents,
            "externalControllerServices": external.collect::<Value>(),
            "parameterContexts": contexts.collect::<Value>(),
            "flowEncodingVersion": "1.0",
            "parameterProviders": {},
            "latest": false,
        });
        Ok(Definition::from_json(document).map_err(|error| Error::Invalid(error.to_string()))?.to_json(self.catalog()))
    }
}

struct Export<'a> {
    canvas: &'a mut Canvas,
    /// Each item's identifier in the export.
    identifiers: HashMap<Id, Id>,
    with_state: bool,
}

impl Export<'_> {
    fn group(&mut self, group: &Item) -> Result<Value> {
        let mut definition = self.item(group)?;
        let children: Vec<_> = self.canvas.children(&group.id).cloned().collect();
        for (kind, list) in Kind::LISTS {
            let members = children.iter().filter(|child| child.kind == kind);
            let members = members.map(|it| if kind == Kind::ProcessGroup { self.group(it) } else { self.item(it) });
            definition[list] = members.collect::<Result<_>>()?;
        }
        remote::lift(&mut definition, self.identifiers[&group.id] != group.text("identifier"));
        Ok(definition)
    }

    fn item(&mut self, item: &Item) -> Result<Value> {
        let mut copy = item.clone();
        let scheduled = match item.kind {
            Kind::ControllerService => Some("DISABLED"),
            Kind::Funnel | Kind::Connection | Kind::Label => None,
            _ => Some(if item.scheduled == Scheduled::Disabled { "DISABLED" } else { "ENABLED" }),
        };
        copy.merge(json!({
            "identifier": self.identifiers[&item.id],
            "instanceIdentifier": item.id,
            "groupIdentifier": item.group.as_ref().and_then(|group| self.identifiers.get(group)),
            "componentType": item.kind,
            "scheduledState": scheduled,
            Item::EXTENSIONS: null,
            Item::NOTES: null,
        }));
        if item.kind == Kind::Connection {
            for side in ["source", "destination"] {
                let end = self.canvas.get(item.end(side))?;
                copy.definition[side] = json!({
                    "id": self.identifiers[&end.id],
                    "instanceIdentifier": end.id,
                    "type": end.kind,
                    "groupId": end.group.as_ref().and_then(|group| self.identifiers.get(group)),
                    "name": if end.kind == Kind::Funnel { "Funnel" } else { end.name() },
                });
            }
        }
        if item.kind.is_configurable() {
            copy.merge(self.configuration(item)?);
        }
        Ok(copy.definition)
    }

    /// A patch with the references to services, the descriptors that say which values are sensitive, and the state.
    fn configuration(&mut self, item: &Item) -> Result<Value> {
        let (verdict, state) = (self.canvas.verdict(&item.id)?, self.canvas.state(&item.id));
        let (mut references, mut descriptors) = (Map::new(), Map::new());
        for (key, value) in item.properties() {
            let service = self.service(value);
            if let Some(spec) = &verdict.spec {
                let sensitive =
                    spec.is_sensitive(key) || item.definition["propertyDescriptors"][key]["sensitive"] == true;
                let identifies = service.is_some() || spec.property(key).is_some_and(|it| it.service.is_some());
                let descriptor =
                    json!({"name": key, "sensitive": sensitive, "identifiesControllerService": identifies});
                descriptors.insert(key.into(), descriptor);
            }
            references.extend(service.map(|service| (key.into(), json!(service))));
        }
        let state = (self.with_state && !state.is_empty()).then(|| json!({"localNodeStates": [{"state": *state}]}));
        Ok(json!({"properties": references, "propertyDescriptors": descriptors, "componentState": state}))
    }

    fn context(&self, context: &Item) -> Value {
        let mut definition = context.definition.clone();
        definition["componentType"] = json!(context.kind);
        for parameter in definition["parameters"].as_array_mut().into_iter().flatten() {
            if let Some(service) = parameter["value"].as_str().and_then(|value| self.service(value)) {
                parameter["value"] = json!(service);
            }
            if parameter.as_object_mut().and_then(|fields| fields.shift_remove(UNDECLARED)).is_some() {
                parameter["value"] = Value::Null;
            }
        }
        definition
    }

    /// The export's identifier for the service that has this id, if one does.
    fn service(&self, id: &str) -> Option<&Id> {
        self.identifiers.get(&self.canvas.get_as(Kind::ControllerService, id).ok()?.id)
    }
}

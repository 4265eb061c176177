//! The entity of each kind of item.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::fields::{CONFIG, Fields};
use super::properties::{bundle, input_requirement, interfaces};
use super::{View, permissions, revisions, section};
use crate::component::Spec;
use crate::engine::durable::{Activity, Id, Item, Kind, Scheduled};
use crate::server::call::joined;
use crate::server::routes::versions;

impl View<'_> {
    pub fn entity(&self, item: &Item) -> Value {
        let mut entity = self.envelope(item);
        let (own, beside) = match item.kind {
            Kind::ProcessGroup => self.group(item),
            Kind::Processor => self.processor(item),
            Kind::ControllerService => self.service(item),
            Kind::InputPort | Kind::OutputPort => self.port(item),
            Kind::Connection => self.connection(item),
            Kind::Label => {
                let dimensions = json!({"width": item.definition["width"], "height": item.definition["height"]});
                (Value::Null, json!({"dimensions": dimensions}))
            }
            Kind::ParameterContext => (self.context(item), Value::Null),
            Kind::Funnel => Default::default(),
        };
        entity["component"] = joined(entity["component"].take(), own);
        joined(entity, beside)
    }

    pub fn entities<'i>(&self, items: impl IntoIterator<Item = &'i Arc<Item>>) -> Value {
        items.into_iter().map(|item| self.entity(item)).collect()
    }

    /// What every entity has.
    pub(super) fn envelope(&self, item: &Item) -> Value {
        let versioned = Some(item.text("identifier")).filter(|identifier| item.id != *identifier);
        let component = json!({"id": item.id, "parentGroupId": item.group, "versionedComponentId": versioned});
        json!({
            "id": item.id,
            "uri": format!("{}/{}/{}", self.call.base, section(item.kind), item.id),
            "revision": revisions::dto(self.call, item),
            "position": item.definition["position"],
            "permissions": permissions(),
            "operatePermissions": permissions(),
            "bulletins": self.bulletins_within(item).map(|bulletin| self.bulletin(bulletin)).collect::<Value>(),
            "component": joined(component, Fields::of(item.kind).write(item)),
        })
    }

    /// How many processors and ports in a group are in each state.
    pub fn counts(&self, group: &Item) -> Value {
        let nodes = self.tree.descendants(&group.id).filter(|it| it.kind == Kind::Processor || it.kind.is_port());
        let statuses: Vec<_> = nodes.map(|node| self.run_status(node)).collect();
        let count = |status: &str| statuses.iter().filter(|known| **known == status).count();
        json!({
            "runningCount": count("Running"),
            "stoppedCount": count("Stopped"),
            "invalidCount": count("Invalid"),
            "disabledCount": count("Disabled"),
            "activeRemotePortCount": 0,
            "inactiveRemotePortCount": 0,
        })
    }

    fn group(&self, group: &Item) -> (Value, Value) {
        let ports = |kind: Kind| self.tree.children(&group.id).filter(|child| child.kind == kind).count();
        let (inputs, outputs) = (ports(Kind::InputPort), ports(Kind::OutputPort));
        let public = |kind: Kind| {
            let ports = self.tree.children(&group.id).filter(|child| child.kind == kind);
            ports.filter(|port| port.definition["allowRemoteAccess"] == true).count()
        };
        let shared = json!({
            "inputPortCount": inputs,
            "outputPortCount": outputs,
            "localInputPortCount": inputs - public(Kind::InputPort),
            "localOutputPortCount": outputs - public(Kind::OutputPort),
            "publicInputPortCount": public(Kind::InputPort),
            "publicOutputPortCount": public(Kind::OutputPort),
            "parameterContext": self.bound_context(group),
        });
        let (shared, version) = (joined(self.counts(group), shared), versions::information(self, group));
        let beside = json!({"status": self.status(group, 0), "versionedFlowState": version["state"]});
        let stateless = if self.tree.runs_statelessly(group) { "RUNNING" } else { "STOPPED" };
        let within = json!({"versionControlInformation": version, "statelessGroupScheduledState": stateless});
        (joined(shared.clone(), within), joined(shared, beside))
    }

    /// What processors and services have in common.
    fn configurable(&self, item: &Item, spec: Option<&Spec>) -> Value {
        let problems = self.problems(item);
        let named = Some(item.definition["bundle"].clone()).filter(Value::is_object);
        json!({
            "type": item.text("type"),
            "bundle": named.or_else(|| spec.map(bundle)),
            "state": self.state(item),
            "validationStatus": if problems.is_empty() { "VALID" } else { "INVALID" },
            "validationErrors": Some(problems).filter(|problems| !problems.is_empty()),
            "persistsState": spec.is_some_and(|spec| spec.state.is_some()),
            "supportsSensitiveDynamicProperties": spec.is_some_and(|spec| spec.dynamic_property().is_some()),
            "extensionMissing": spec.is_none(),
            "restricted": false,
            "deprecated": false,
            "multipleVersionsAvailable": false,
        })
    }

    fn processor(&self, item: &Item) -> (Value, Value) {
        let verdict = self.verdict(item);
        let spec = verdict.spec.as_ref();
        let relationships = verdict.relationships.iter().map(|relationship| {
            let declared = spec.iter().flat_map(|spec| &spec.relationships).find(|it| it.name == *relationship);
            let is_in = |field: &str| item.texts(field).any(|name| name == relationship.name());
            json!({
                "name": relationship.name(),
                "description": declared.map_or("", |declared| declared.description.as_str()),
                "autoTerminate": is_in("autoTerminatedRelationships"),
                "retry": is_in("retriedRelationships"),
            })
        });
        let physical = match (item.scheduled, self.activity(item)) {
            (_, Activity::Stopping) => "STOPPING",
            (Scheduled::Running, Activity::Stopped) => "STARTING",
            _ => self.state(item),
        };
        let shared =
            json!({"inputRequirement": spec.map_or("INPUT_ALLOWED", input_requirement), "physicalState": physical});
        let own = json!({
            "config": joined(CONFIG.write(item), self.properties(item, spec)),
            "relationships": relationships.collect::<Value>(),
            "supportsParallelProcessing": true,
            "executionNodeRestricted": false,
        });
        let component = joined(joined(self.configurable(item, spec), own), shared.clone());
        (component, joined(shared, json!({"status": self.status(item, 0)})))
    }

    fn service(&self, item: &Item) -> (Value, Value) {
        let verdict = self.verdict(item);
        let spec = verdict.spec.as_ref();
        let own =
            json!({"controllerServiceApis": spec.map(interfaces), "referencingComponents": self.references(item)});
        let component = joined(joined(self.configurable(item, spec), self.properties(item, spec)), own);
        let status = json!({"runStatus": component["state"], "validationStatus": component["validationStatus"]});
        (component, json!({"parentGroupId": item.group, "status": status}))
    }

    /// The components that use a service, each with those that use it in turn.
    pub fn references(&self, service: &Item) -> Value {
        self.references_beyond(service, &mut HashSet::from([service.id.clone()]))
    }

    fn references_beyond(&self, service: &Item, seen: &mut HashSet<Id>) -> Value {
        let references = self.tree.direct_users_of(&service.id).map(|user| {
            let is_service = user.kind == Kind::ControllerService;
            let further = (is_service && seen.insert(user.id.clone())).then(|| self.references_beyond(user, seen));
            let mut entity = self.affected(user);
            entity["component"]["groupId"] = json!(user.group);
            entity["component"]["type"] = user.component().type_name.as_str().into();
            entity["component"]["referenceType"] = if is_service { "ControllerService" } else { "Processor" }.into();
            entity["component"]["referencingComponents"] = further.into();
            entity
        });
        references.collect()
    }

    /// A component as the things that it depends on list it.
    pub(super) fn affected(&self, item: &Item) -> Value {
        let component = json!({
            "id": item.id,
            "name": item.name(),
            "processGroupId": item.group,
            "referenceType": item.kind,
            "state": self.state(item),
            "activeThreadCount": self.figures(item).threads,
            "validationErrors": self.problems(item),
        });
        let revision = revisions::dto(self.call, item);
        json!({"id": item.id, "revision": revision, "permissions": permissions(), "component": component})
    }

    fn port(&self, port: &Item) -> (Value, Value) {
        let remote = port.definition["allowRemoteAccess"] == true;
        (
            json!({"type": port.kind, "state": self.state(port), "allowRemoteAccess": remote}),
            json!({"portType": port.kind, "allowRemoteAccess": remote, "status": self.status(port, 0)}),
        )
    }

    fn connection(&self, connection: &Item) -> (Value, Value) {
        let mut own = json!({"loadBalanceStatus": self.load_balance_status(connection)});
        let mut beside = json!({"status": self.status(connection, 0)});
        for (dto, stored) in
            [("bends", "bends"), ("labelIndex", "labelIndex"), ("zIndex", "zIndex"), ("getzIndex", "zIndex")]
        {
            beside[dto] = connection.definition[stored].clone();
        }
        for side in ["source", "destination"] {
            let Ok(end) = self.tree.get(connection.end(side)) else { continue };
            let running = self.activity(end) == Activity::Running;
            own[side] =
                json!({"id": end.id, "type": end.kind, "groupId": end.group, "name": end.name(), "running": running});
            beside[format!("{side}Id")] = json!(end.id);
            beside[format!("{side}GroupId")] = json!(end.group);
            beside[format!("{side}Type")] = json!(end.kind);
            if side == "source" {
                own["availableRelationships"] =
                    self.verdict(end).relationships.iter().map(crate::component::Relationship::name).collect();
            }
        }
        // What leaves a port or a funnel takes the relationship that has no name.
        own["selectedRelationships"] = connection.texts("selectedRelationships").filter(|it| !it.is_empty()).collect();
        (own, beside)
    }
}

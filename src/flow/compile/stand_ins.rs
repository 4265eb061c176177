//! What a test changes in a flow, and the outline in which it finds the parts to change.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::layout::{Layout, Part, Place, Site};
use super::{Options, Wiring, processor};
use crate::component::{Catalog, ComponentRef, Problem, ServiceHandle};
use crate::flow::definition::model::{Bundle, Component, Group};
use crate::flow::{Definition, NodeId, Role};

/// With these, even if there are none, a service of an unknown type is a problem only if something uses it.
#[derive(Clone, Default)]
pub struct StandIns {
    pub processors: HashMap<NodeId, ProcessorStandIn>,
    /// By identifier.
    pub services: HashMap<String, ServiceStandIn>,
    /// The identifiers among those that the flow does not declare. They join its top group.
    pub added_services: Vec<String>,
}

#[derive(Clone)]
pub struct ProcessorStandIn {
    pub substitute: Substitute,
    /// The catalog that has its type.
    pub catalog: Catalog,
    /// Relationships that it has, and that the replaced processor may lack.
    pub spare_relationships: Vec<String>,
}

#[derive(Clone)]
pub enum ServiceStandIn {
    Configured(Substitute),
    Ready(ServiceHandle),
}

/// Another type, with its properties.
#[derive(Clone)]
pub struct Substitute {
    pub type_name: String,
    pub properties: Vec<(String, String)>,
}

impl Substitute {
    /// It keeps the component's name, schedule, penalty and retries.
    pub fn for_component(&self, component: &Component) -> Component {
        Component {
            type_name: self.type_name.clone(),
            bundle: Bundle::default(),
            properties: self.properties.iter().map(|(key, value)| (key.clone(), value.clone().into())).collect(),
            property_descriptors: HashMap::new(),
            annotation_data: None,
            scheduled_state: None,
            ..component.clone()
        }
    }
}

/// [`processor::compile`], but of the node's stand-in if it has one.
pub(super) fn compile_processor(
    node: NodeId,
    site: Site,
    component: &ComponentRef,
    wiring: &Wiring,
    options: &Options,
    problems: &mut Vec<Problem>,
) -> Option<Role> {
    let Some(stand_in) = options.stand_ins.as_ref().and_then(|all| all.processors.get(&node)) else {
        return processor::compile(&site, component, wiring, options, problems);
    };
    let mut definition = stand_in.substitute.for_component(site.definition);
    definition.auto_terminated_relationships.extend_from_slice(&stand_in.spare_relationships);
    let site = Site { definition: &definition, surroundings: site.surroundings };
    let options = Options { catalog: stand_in.catalog.clone(), ..options.clone() };
    processor::compile(&site, component, wiring, &options, problems)
}

/// A flow's parts, numbered as in its [`Graph`](crate::flow::Graph), whether or not it is valid.
#[derive(Serialize)]
pub struct Outline {
    nodes: Vec<Entry>,
    services: Vec<Entry>,
    connections: Vec<Edge>,
}

#[derive(Serialize)]
struct Entry {
    id: String,
    name: String,
    /// The names of the groups around it, less the top one, each followed by a slash.
    group: String,
    role: &'static str,
    terminated: Vec<String>,
}

#[derive(Serialize)]
struct Edge {
    id: String,
    name: String,
    source: NodeId,
    relationships: Vec<String>,
    destination: NodeId,
}

impl Outline {
    pub fn of(definition: &Definition, options: &Options) -> Self {
        let flow = definition.flow();
        let Layout { places, connections, .. } = Layout::of(flow, options);
        let mut services = IndexMap::new();
        list_services(&flow.root, "", &mut services);
        let mut external: Vec<_> = flow.external_services.iter().collect();
        external.sort();
        for (id, name) in external {
            services.entry(id.clone()).or_insert_with(|| Entry::new(id, name, "", "external service"));
        }
        let connections = connections.into_iter().map(|connection| Edge {
            id: connection.id.into(),
            name: connection.name.into(),
            source: connection.source,
            relationships: connection.relationships.iter().map(ToString::to_string).collect(),
            destination: connection.destination,
        });
        Self {
            nodes: places.iter().map(Entry::of_place).collect(),
            services: services.into_values().collect(),
            connections: connections.collect(),
        }
    }
}

impl Entry {
    fn new(id: &str, name: &str, group: &str, role: &'static str) -> Self {
        Self { id: id.into(), name: name.into(), group: group.into(), role, terminated: Vec::new() }
    }

    fn of_place(Place { component, group, part, .. }: &Place) -> Self {
        let (role, terminated) = match part {
            Part::Processor(site) => ("processor", site.definition.auto_terminated_relationships.clone()),
            Part::Plain(Role::Input) => ("input", Vec::new()),
            Part::Plain(Role::Output) => ("output", Vec::new()),
            Part::Plain(_) => ("junction", Vec::new()),
        };
        Self { terminated, ..Self::new(&component.id, component.label(), group, role) }
    }
}

fn list_services(group: &Group, path: &str, services: &mut IndexMap<String, Entry>) {
    for Component { identifier, name, type_name, .. } in &group.controller_services {
        let component = ComponentRef::of_class(type_name, name, identifier);
        services
            .entry(identifier.clone())
            .or_insert_with(|| Entry::new(identifier, component.label(), path, "service"));
    }
    for child in &group.process_groups {
        list_services(child, &format!("{path}{}/", child.name), services);
    }
}

//! Flattens nested groups into one list of nodes, and finds the two ends of each connection.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::bindings::Binder;
use super::services::{Registry, Scope};
use super::units::Unit;
use super::{Options, Regime, settings};
use crate::component::{Cause, ComponentRef, Host, Problem, Relationship};
use crate::expression::Bindings;
use crate::flow::definition::model::{self, Component, End, Flow, Group, Port};
use crate::flow::graph::identifies;
use crate::flow::{Connection, NodeId, Role};
use crate::flowfile::Text;

pub(super) const FUNNEL: &str = "funnel";

pub(super) struct Layout<'a> {
    pub places: Vec<Place<'a>>,
    pub connections: Vec<Connection>,
    /// Each after those inside it.
    pub units: Vec<Unit>,
    pub services: Registry,
    pub problems: Vec<Problem>,
}

/// A node whose processor, if it has one, is not built yet.
pub(super) struct Place<'a> {
    pub component: ComponentRef,
    pub instance_id: Option<Text>,
    /// The names of the groups around it, less the top one, each followed by a slash.
    pub group: Text,
    pub part: Part<'a>,
}

pub(super) enum Part<'a> {
    Plain(Role),
    Processor(Site<'a>),
}

/// A processor's definition, with what its group gives it.
pub(super) struct Site<'a> {
    pub definition: &'a Component,
    pub surroundings: Surroundings,
}

#[derive(Clone)]
pub(super) struct Surroundings {
    pub bindings: Arc<Bindings>,
    pub scope: Arc<Scope>,
    pub host: Host,
    /// Whether it is within a nested group whose engine is Stateless.
    in_transaction: bool,
}

impl<'a> Layout<'a> {
    pub fn of(flow: &'a Flow, options: &'a Options) -> Self {
        let services = Registry::new(Some(flow));
        let mut walk = Walk {
            layout: Self {
                places: Vec::new(),
                connections: Vec::new(),
                units: Vec::new(),
                services,
                problems: Vec::new(),
            },
            options,
            binder: Binder::new(flow, &options.parameters),
            top_outputs: &flow.root.output_ports,
            failure_ports_found: HashSet::new(),
            top_is_stateless: flow.root.is_stateless(),
            path: Text::default(),
        };
        walk.group(&flow.root, None);
        walk.check_top_ports(&flow.root);
        walk.layout
    }
}

struct Walk<'a> {
    layout: Layout<'a>,
    options: &'a Options,
    binder: Binder<'a>,
    top_outputs: &'a [Port],
    failure_ports_found: HashSet<&'a str>,
    /// If so, the run is the transaction of every group.
    top_is_stateless: bool,
    /// The present group, as [`Place::group`] has it.
    path: Text,
}

/// The ports that a group shows to its parent.
struct Boundary<'a> {
    inputs: Vec<(&'a str, NodeId)>,
    outputs: Vec<(&'a str, NodeId)>,
}

impl<'a> Walk<'a> {
    fn group(&mut self, group: &'a Group, parent: Option<&Surroundings>) -> Boundary<'a> {
        let bindings = self.binder.bind(group, parent.map(|parent| &*parent.bindings));
        let outer_scope = parent.map(|parent| &parent.scope);
        let scope = self.layout.services.scope(&group.controller_services, &bindings, outer_scope, self.options);
        let host = parent.map_or(&self.options.host, |parent| &parent.host).clone();
        let (is_top, in_transaction) = (parent.is_none(), parent.is_some_and(|parent| parent.in_transaction));
        let surroundings = Surroundings { bindings, scope, host, in_transaction };

        let boundary = Boundary {
            inputs: group.input_ports.iter().map(|port| self.input_port(port, is_top)).collect(),
            outputs: group.output_ports.iter().map(|port| self.output_port(port, is_top, in_transaction)).collect(),
        };
        let mut inner: Vec<_> = group.processors.iter().map(|it| self.processor(it, &surroundings)).collect();
        inner.extend(group.funnels.iter().map(|funnel| self.port(funnel, FUNNEL, Role::Junction)));

        let (mut sources, mut destinations) = (Ends::default(), Ends::default());
        sources.add(&group.identifier, inner.iter().chain(&boundary.inputs));
        destinations.add(&group.identifier, inner.iter().chain(&boundary.outputs));
        let mut unseen = HashSet::new();
        for child in &group.process_groups {
            self.refuse(
                ComponentRef::of_class("group", &child.name, &child.identifier),
                settings::check_nested_group(child),
            );
            unseen.extend(child.is_only_coordinates().then_some(child.identifier.as_str()));
            let outer_path = self.path.clone();
            self.path = format!("{outer_path}{}/", child.name).into();
            let ports = self.nested_group(child, &surroundings);
            self.path = outer_path;
            sources.add(&child.identifier, &ports.outputs);
            destinations.add(&child.identifier, &ports.inputs);
        }
        for connection in &group.connections {
            let source = self.end(connection, "source", &connection.source, &sources, &unseen);
            let destination = self.end(connection, "destination", &connection.destination, &destinations, &unseen);
            self.connect(connection, source, destination);
        }
        boundary
    }

    /// The top group has no regime: that acts through its ports, which a stateless run never triggers.
    fn nested_group(&mut self, group: &'a Group, parent: &Surroundings) -> Boundary<'a> {
        let component = ComponentRef::of_class("process group", &group.name, &group.identifier);
        let transacts = group.is_stateless() && !parent.in_transaction && !self.top_is_stateless;
        let regime = if transacts { Regime::stateless(group).map(Some) } else { Regime::standard(group) };
        let Ok(Some(regime)) = regime else {
            self.refuse(component, regime.map(drop));
            return self.group(group, Some(parent));
        };
        let in_transaction = parent.in_transaction || transacts;
        let inside = Surroundings { host: parent.host.apart(), in_transaction, ..parent.clone() };
        let (first_node, first_connection) = (self.layout.places.len(), self.layout.connections.len());
        let boundary = self.group(group, Some(&inside));

        let inputs = boundary.inputs.iter().map(|&(_, node)| (node, Role::Input));
        let outputs = boundary.outputs.iter().zip(&group.output_ports).map(|(&(_, node), port)| {
            let fails = transacts && port.port_function.as_deref() == Some("FAILURE");
            (node, if fails { Role::Failure } else { Role::Output })
        });
        let (ports, connections) = (inputs.chain(outputs).collect(), first_connection..self.layout.connections.len());
        let nodes = first_node..self.place(component, None, Part::Plain(Role::Disabled));
        self.layout.units.push(Unit { regime, nodes, connections, ports, host: parent.host.clone() });
        boundary
    }

    fn processor(&mut self, definition: &'a Component, surroundings: &Surroundings) -> (&'a str, NodeId) {
        let component = ComponentRef::of_class(&definition.type_name, &definition.name, &definition.identifier);
        let part = Part::Processor(Site { definition, surroundings: surroundings.clone() });
        (&definition.identifier, self.place(component, definition.instance_identifier.as_deref(), part))
    }

    fn input_port(&mut self, port: &'a Port, is_top: bool) -> (&'a str, NodeId) {
        self.port(port, "input port", if is_top { Role::Input } else { Role::Junction })
    }

    fn output_port(&mut self, port: &'a Port, is_top: bool, in_transaction: bool) -> (&'a str, NodeId) {
        let goes_by_name = is_top || self.top_outputs.iter().all(|top| top.name != port.name);
        let is_meant = |given: &&String| {
            (goes_by_name && **given == port.name)
                || identifies(given, &port.identifier, port.instance_identifier.as_deref())
        };
        let chosen: Vec<_> = self.options.failure_ports.iter().filter(is_meant).collect();
        let fails = !in_transaction && port.port_function.as_deref() == Some("FAILURE");
        let role = match is_top {
            _ if !chosen.is_empty() || fails => Role::Failure,
            true => Role::Output,
            false => Role::Junction,
        };
        self.failure_ports_found.extend(chosen.into_iter().map(String::as_str));
        self.port(port, "output port", role)
    }

    fn port(&mut self, port: &'a Port, kind: &str, role: Role) -> (&'a str, NodeId) {
        // NiFi never runs the top group's ports, so it makes no difference whether they are disabled.
        let disabled = matches!(role, Role::Junction) && port.scheduled_state.as_deref() == Some("DISABLED");
        let part = Part::Plain(if disabled { Role::Disabled } else { role });
        let component = ComponentRef::of_class(kind, &port.name, &port.identifier);
        (&port.identifier, self.place(component, port.instance_identifier.as_deref(), part))
    }

    fn place(&mut self, component: ComponentRef, instance_id: Option<&str>, part: Part<'a>) -> NodeId {
        let (instance_id, group) = (instance_id.map(Text::from), self.path.clone());
        self.layout.places.push(Place { component, instance_id, group, part });
        self.layout.places.len() - 1
    }

    /// The node at one end. Where there is none a stand-in is placed, so that the other end still counts as connected.
    fn end(
        &mut self,
        connection: &model::Connection,
        side: &str,
        end: &End,
        ends: &Ends,
        unseen: &HashSet<&str>,
    ) -> NodeId {
        let problem = match ends.find(end) {
            &[node] => return node,
            [] => format!("its {side} {:?} is not in the group", end.id),
            _ => format!("its {side} {:?} is the identifier of several components", end.id),
        };
        let reported = end.group_id.iter().chain([&end.id]).any(|id| unseen.contains(id.as_str()));
        if !reported {
            let component = ComponentRef::of_class("connection", &connection.name, &connection.identifier);
            self.refuse(component, Err(Cause::invalid(problem, "draw the connection again, or remove it")));
        }
        self.place(ComponentRef::default(), None, Part::Plain(Role::Disabled))
    }

    fn connect(&mut self, connection: &model::Connection, source: NodeId, destination: NodeId) {
        let component = ComponentRef::of_class("connection", &connection.name, &connection.identifier);
        let expiration = settings::expiration(connection).unwrap_or_else(|cause| {
            self.refuse(component.clone(), Err(cause));
            None
        });
        let relationships =
            connection.selected_relationships.iter().map(|it| Relationship::named(it.as_str())).collect();
        let ComponentRef { id, name, .. } = component;
        self.layout.connections.push(Connection { id, name, source, relationships, destination, expiration });
    }

    /// Inputs and results are addressed by port name.
    fn check_top_ports(&mut self, top: &Group) {
        for (kind, ports) in [("input port", &top.input_ports), ("output port", &top.output_ports)] {
            let mut names = HashSet::new();
            for port in ports.iter().filter(|port| !names.insert(&port.name)) {
                let cause = Cause::invalid(format!("another {kind} has the same name"), "rename one of them");
                self.refuse(ComponentRef::of_class(kind, &port.name, &port.identifier), Err(cause));
            }
        }
        let options = self.options;
        for name in &options.failure_ports {
            if !self.failure_ports_found.contains(name.as_str()) {
                let ports: Vec<_> = top.output_ports.iter().map(|port| &port.name).collect();
                let cause = Cause::invalid("the flow has no such output port", format!("use one of {ports:?}"));
                self.refuse(ComponentRef::of_class("failure port", name, ""), Err(cause));
            }
        }
    }

    fn refuse(&mut self, component: ComponentRef, checked: Result<(), Cause>) {
        self.layout.problems.extend(checked.err().map(|cause| Problem::new(&component, cause)));
    }
}

/// The nodes that can be at one end of a group's connections.
///
/// Copies of a group have ports with the same identifiers, so an end's `groupId` is tried first. Hand-written files
/// leave it out or get it wrong.
#[derive(Default)]
struct Ends<'a>(HashMap<(Option<&'a str>, &'a str), Vec<NodeId>>);

impl<'a> Ends<'a> {
    fn add<'n>(&mut self, group: &'a str, nodes: impl IntoIterator<Item = &'n (&'a str, NodeId)>)
    where
        'a: 'n,
    {
        for &(id, node) in nodes {
            self.0.entry((Some(group), id)).or_default().push(node);
            self.0.entry((None, id)).or_default().push(node);
        }
    }

    fn find(&self, end: &'a End) -> &[NodeId] {
        let in_group = self.0.get(&(end.group_id.as_deref(), end.id.as_str()));
        in_group.or_else(|| self.0.get(&(None, end.id.as_str()))).map_or(&[], Vec::as_slice)
    }
}

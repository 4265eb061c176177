//! Replaces a group that works as one unit by a station that runs it.

use std::ops::Range;

use super::{Options, Regime};
use crate::component::{Context, Host, Relationship};
use crate::engine::nested::Enclosure;
use crate::flow::{Connection, Graph, Node, NodeId, Role};

pub(super) struct Unit {
    pub regime: Regime,
    /// All that is inside. The next node is the group's own.
    pub nodes: Range<NodeId>,
    pub connections: Range<usize>,
    /// Its own ports, each with the role that it has when seen from inside.
    pub ports: Vec<(NodeId, Role)>,
    /// Of the flow around it.
    pub host: Host,
}

impl Unit {
    /// The nodes inside leave blanks behind, so that all others keep their numbers.
    pub fn fold(self, graph: &mut Graph, options: &Options) {
        let Range { start: first, end: own } = self.nodes;
        let mut exits = Vec::new();
        for (port, role) in self.ports {
            // One that is disabled, or that fails the whole run, stays so.
            if matches!(graph.nodes[port].role, Role::Junction) {
                exits.extend((!matches!(role, Role::Input)).then_some(port - first));
                graph.nodes[port].role = role;
            }
        }
        let move_out = |node: &mut Node| Node {
            component: node.component.clone(),
            instance_id: node.instance_id.clone(),
            role: std::mem::replace(&mut node.role, Role::Disabled),
        };
        let renumber = |connection: &Connection| Connection {
            source: connection.source - first,
            destination: connection.destination - first,
            ..connection.clone()
        };
        let component = graph.nodes[own].component.clone();
        let inner = Graph {
            name: component.name.clone(),
            nodes: graph.nodes[first..own].iter_mut().map(move_out).collect(),
            connections: graph.connections[self.connections.clone()].iter().map(renumber).collect(),
            services: Vec::new(),
            host: self.host.apart(),
        };

        let mut entrances = Vec::new();
        for connection in &mut graph.connections[self.connections.end..] {
            if (first..own).contains(&connection.source) {
                connection.relationships = vec![Relationship::named(&graph.nodes[connection.source].component.name)];
                connection.source = own;
            }
            let port = connection.destination;
            if (first..own).contains(&port) && matches!(inner.nodes[port - first].role, Role::Input) {
                entrances.push((connection.id.clone(), port - first));
                connection.destination = own;
            }
        }
        // A stand-in's type is in a catalog of its own, so a test runs no copies.
        let catalog = options.stand_ins.is_none().then(|| options.catalog.clone());
        let enclosure = Enclosure { graph: inner, regime: self.regime, entrances, exits, catalog };
        graph.nodes[own].role = Role::Processor(Box::new(enclosure.station(Context::new(component, &self.host))));
    }
}

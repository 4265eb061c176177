//! Groups whose execution engine is Stateless. Such an *enclosure* is one node on the board, which does the work of all
//! that is inside.
//!
//! Its own ports stay on the board. One connection of each is a real queue, between the port and that node. The
//! other connections inside stay empty.

use std::collections::HashMap;
use std::sync::Arc;

use super::instance::Compiled;
use super::layout::invalid;
use super::{Canvas, Item, Kind, Scheduled, Tree};
use crate::component::{Relationship, Value};
use crate::engine::durable::board::{Layout, NodePlan};
use crate::engine::durable::{Activity, Error, Id, Result};
use crate::engine::nested::Enclosure;
use crate::flow::{Connection, Graph, Node, Regime, Role, Station};

impl Tree {
    /// The stateless group that an item is in. Of several, the outermost counts.
    pub fn enclosure(&self, item: &Item) -> Option<&Arc<Item>> {
        self.ancestors(item).filter(|group| is_stateless(group)).last()
    }

    pub(super) fn is_enclosure(&self, item: &Item) -> bool {
        is_stateless(item) && self.enclosure(item).is_none()
    }

    pub(super) fn enclosures(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.items().filter(|item| self.is_enclosure(item))
    }

    /// Whether this is a stateless group that is meant to run.
    pub fn runs_statelessly(&self, group: &Item) -> bool {
        self.is_enclosure(group) && self.is_meant_to_run(group)
    }

    pub(super) fn is_meant_to_run(&self, group: &Item) -> bool {
        self.descendants(&group.id).any(|item| item.kind.is_node() && item.scheduled == Scheduled::Running)
    }

    /// These components, and all that start and stop with them.
    pub(super) fn with_fellows(&self, ids: &[Id], scheduled: Scheduled) -> Vec<Id> {
        let is_switched = |item: &&Arc<Item>| {
            (item.kind == Kind::Processor || item.kind.is_port()) && item.scheduled != Scheduled::Disabled
        };
        let items = ids.iter().filter_map(|id| self.get(id).ok()).filter(is_switched);
        let groups: Vec<_> = items.filter_map(|item| self.enclosure(item)).map(|group| &group.id).collect();
        let groups = self.enclosures().filter(|group| scheduled != Scheduled::Disabled && groups.contains(&&group.id));
        let fellows = groups.flat_map(|group| self.descendants(&group.id)).filter(is_switched);
        ids.iter().chain(fellows.map(|item| &item.id).filter(|id| !ids.contains(id))).cloned().collect()
    }

    /// The connection in which an input port's FlowFiles wait for a transaction. A port that leads only to output
    /// ports has none, and passes its FlowFiles on by itself.
    fn entrance<'a>(&'a self, port: &'a Item) -> Option<&'a Arc<Item>> {
        let is_exit = |id: &str| self.get_as(Kind::OutputPort, id).is_ok();
        self.connections("source", &port.id).find(|connection| !is_exit(connection.end("destination")))
    }

    /// The connection in which FlowFiles wait for an output port, once their transaction has ended.
    fn exit<'a>(&'a self, port: &'a Item) -> Option<&'a Arc<Item>> {
        let bypasses = |id: &str| self.get_as(Kind::InputPort, id).is_ok_and(|input| self.entrance(input).is_none());
        self.connections("destination", &port.id).find(|connection| !bypasses(connection.end("source")))
    }
}

fn is_stateless(item: &Item) -> bool {
    item.kind == Kind::ProcessGroup && item.text("executionEngine") == "STATELESS"
}

fn is_port_of(group: &Item, item: &Item) -> bool {
    item.kind.is_port() && item.group.as_ref() == Some(&group.id)
}

fn regime(group: &Item) -> Result<Regime> {
    Regime::stateless(&group.parse()?).map_err(|cause| invalid(group, cause))
}

/// Puts each enclosure's node between its ports.
pub(super) fn enclose(tree: &Tree, layout: &mut Layout) -> Result<()> {
    for group in tree.enclosures() {
        regime(group)?;
        if let Some(valved) = tree.descendants(&group.id).find(|item| layout.valves.contains_key(&item.id)) {
            return Err(invalid(valved, "inside a Stateless group, its FlowFile Concurrency must be UNBOUNDED"));
        }
        for plan in &mut layout.nodes {
            let item = tree.get(&plan.component.id)?;
            if tree.enclosure(item).is_some_and(|it| it.id == group.id) && !is_port_of(group, item) {
                (plan.passes_on, plan.enclosure) = (false, Some(group.id.clone()));
            }
        }
        layout.nodes.push(NodePlan {
            component: group.component(),
            is_processor: true,
            passes_on: false,
            scheduled: tree.is_meant_to_run(group),
            primary_only: tree.descendants(&group.id).any(|item| item.is_primary_only()),
            valve: None,
            enclosure: None,
        });
        for port in tree.children(&group.id) {
            if port.kind == Kind::InputPort
                && let Some(entrance) = tree.entrance(port)
            {
                for link in layout.links.iter_mut().filter(|link| link.source == port.id) {
                    if link.connection.id == entrance.id {
                        link.destination = group.id.clone();
                    } else {
                        (link.source, link.relationships) = (group.id.clone(), Vec::new());
                    }
                }
            }
        }
        for port in tree.children(&group.id).filter(|port| port.kind == Kind::OutputPort) {
            let exit = tree.exit(port).map(|exit| &exit.id);
            if let Some(link) = layout.links.iter_mut().find(|link| Some(&link.connection.id) == exit) {
                (link.source, link.relationships) = (group.id.clone(), vec![Relationship::named(port.name())]);
            }
        }
    }
    Ok(())
}

impl Canvas {
    /// Nothing changes inside an enclosure that runs, and a group changes its engine only when it is idle and empty.
    pub(super) fn check_stateless(&self, before: Option<&Item>, item: &Item) -> Result<()> {
        if before.is_some_and(|before| before.works_like(item)) {
            return Ok(());
        }
        before.into_iter().chain([item]).try_for_each(|it| self.expect_enclosure_idle(it))?;
        if before.is_some_and(|before| is_stateless(before) != is_stateless(item)) {
            let status = self.shared.board.lock().status();
            for inner in self.descendants(&item.id).filter(|inner| inner.kind != Kind::ControllerService) {
                self.expect_idle(inner, "be given another execution engine")?;
                if status.queues.get(&inner.id).is_some_and(|queue| !queue.diagnostics.size().is_empty()) {
                    let (group, queue) = (item.component(), inner.component());
                    return Err(Error::Conflict(format!("{group} cannot change its engine while {queue} holds data")));
                }
            }
        }
        Ok(())
    }

    pub(super) fn expect_enclosure_idle(&self, item: &Item) -> Result<()> {
        let group = self.enclosure(item).map_or(item, |group| &**group);
        if item.kind == Kind::Label
            || !is_stateless(group)
            || (self.activity(&group.id) == Activity::Stopped && !self.is_busy_elsewhere(&group.id))
        {
            return Ok(());
        }
        Err(Error::Conflict(format!("{} cannot be changed while it is running", group.component())))
    }

    /// The station that runs an enclosure or, if a processor in it is not valid, `None`.
    pub(super) fn compile_enclosure(&mut self, group: &Item) -> Result<Option<Station>> {
        let tree = self.tree.clone();
        let members: Vec<_> = tree.descendants(&group.id).filter(|item| item.kind.is_node()).collect();
        let numbers: HashMap<_, _> = members.iter().enumerate().map(|(node, item)| (item.id.as_str(), node)).collect();
        let (mut nodes, mut entrances, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        for (node, item) in members.iter().enumerate() {
            let role = match item.kind {
                _ if item.scheduled == Scheduled::Disabled => Role::Disabled,
                Kind::Processor => match self.compile(item)? {
                    Some(Compiled::Processor(station)) => Role::Processor(station),
                    _ => {
                        self.complain(&item.id, "its group cannot start");
                        return Ok(None);
                    }
                },
                Kind::InputPort if is_port_of(group, item) => Role::Input,
                Kind::OutputPort if is_port_of(group, item) => {
                    exits.push(node);
                    if item.text("portFunction") == "FAILURE" { Role::Failure } else { Role::Output }
                }
                // A dead end would drop what this engine has promised to keep.
                _ if tree.connections("source", &item.id).next().is_none() => Role::Disabled,
                _ => Role::Junction,
            };
            if item.kind == Kind::InputPort && is_port_of(group, item) {
                entrances.extend(tree.entrance(item).map(|connection| (connection.id.clone(), node)));
            }
            nodes.push(Node { component: item.component(), instance_id: None, role });
        }
        let connections =
            tree.descendants(&group.id).filter(|item| item.kind == Kind::Connection).map(|item| Connection {
                id: item.id.clone(),
                name: item.name().into(),
                source: numbers[item.end("source")],
                relationships: item.texts("selectedRelationships").map(Relationship::named).collect(),
                destination: numbers[item.end("destination")],
                expiration: std::time::Duration::parse(item.text("flowFileExpiration")).ok().filter(|it| !it.is_zero()),
            });
        let (context, connections) = (self.any_instance(group).context.clone(), connections.collect());
        let graph =
            Graph { name: group.name().into(), nodes, connections, services: Vec::new(), host: context.host().apart() };
        let catalog = Some(self.catalog().clone());
        Ok(Some(Enclosure { graph, regime: regime(group)?, entrances, exits, catalog }.station(context)))
    }
}

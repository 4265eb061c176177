//! Validates a definition into a [`Graph`], in one pass over its groups and one over its nodes.

mod bindings;
mod configuration;
mod layout;
mod processor;
mod services;
mod settings;
pub mod single;
mod stand_ins;
mod units;

use std::collections::HashSet;
use std::sync::Arc;

use self::layout::{Layout, Part, Place};
pub use self::services::services_alone;
pub use self::settings::Regime;
pub use self::stand_ins::{Outline, ProcessorStandIn, ServiceStandIn, StandIns, Substitute};
use super::{Connection, Definition, Graph, Node, NodeId, Parameters, Role};
use crate::component::{Catalog, Cause, ComponentRef, Host, Problem, Relationship};

/// What a flow needs from outside its definition.
#[derive(Clone)]
pub struct Options {
    pub catalog: Catalog,
    pub parameters: Parameters,
    /// Output ports that fail the run: an identifier, or a name. The top group has first claim to a name.
    pub failure_ports: Vec<String>,
    pub host: Host,
    /// Set in a test.
    pub stand_ins: Option<Arc<StandIns>>,
}

impl Options {
    /// Starts with the parameters that the process's environment supplies.
    pub fn new(catalog: Catalog) -> Self {
        let parameters = Parameters::from_environment();
        Self { catalog, parameters, failure_ports: Vec::new(), host: Host::default(), stand_ins: None }
    }
}

/// A graph that can run, or every reason why there is none.
pub fn compile(definition: &Definition, options: &Options) -> Result<Graph, Vec<Problem>> {
    let Layout { places, mut connections, units, services, mut problems } = Layout::of(definition.flow(), options);
    let wiring = Wiring::of(places.len(), &connections);
    problems.extend(check_ports(&places, &wiring));
    problems.extend(check_junction_loops(&places, &connections));

    let mut nodes = Vec::with_capacity(places.len());
    for (Place { component, instance_id, part, .. }, wiring) in places.into_iter().zip(&wiring) {
        let role = match part {
            Part::Plain(role) => Some(role),
            Part::Processor(site) => {
                stand_ins::compile_processor(nodes.len(), site, &component, wiring, options, &mut problems)
            }
        };
        nodes.push(role.map(|role| Node { component, instance_id, role }));
    }
    let services = services.finish(&mut problems);

    let nodes = nodes.into_iter().collect::<Option<Vec<_>>>().filter(|_| problems.is_empty()).ok_or(problems)?;
    for connection in &mut connections {
        // NiFi lets a connection go on selecting a relationship that its source no longer has.
        let source = &nodes[connection.source].role;
        connection
            .relationships
            .retain(|it| matches!(source, Role::Processor(from) if from.relationships.contains(it)));
    }
    let mut graph = Graph { name: definition.name().into(), nodes, connections, services, host: options.host.clone() };
    units.into_iter().for_each(|unit| unit.fold(&mut graph, options));
    Ok(graph)
}

/// How one node is connected.
#[derive(Clone, Default)]
pub struct Wiring {
    /// A connection from another node leads here.
    pub has_input: bool,
    pub has_output: bool,
    pub selected: HashSet<Relationship>,
}

impl Wiring {
    fn of(nodes: usize, connections: &[Connection]) -> Vec<Self> {
        let mut wiring = vec![Self::default(); nodes];
        for connection in connections {
            wiring[connection.destination].has_input |= connection.source != connection.destination;
            wiring[connection.source].has_output = true;
            wiring[connection.source].selected.extend(connection.relationships.iter().cloned());
        }
        wiring
    }
}

/// A funnel may be a dead end, since people use one as a sink. A port that is one is a mistake.
fn check_ports(places: &[Place], wiring: &[Wiring]) -> impl Iterator<Item = Problem> {
    let dead_ends = places.iter().zip(wiring).filter(|(place, wiring)| match place.part {
        Part::Plain(Role::Input) => !wiring.has_output,
        Part::Plain(Role::Junction) => {
            wiring.has_input && !wiring.has_output && place.component.type_name != layout::FUNNEL
        }
        _ => false,
    });
    dead_ends.map(|(place, _)| {
        Problem::new(&place.component, Cause::invalid("no connection leads on from it", "connect it, or remove it"))
    })
}

/// Peels off the junctions whose every way leads out. A FlowFile would circle for ever in what remains.
fn check_junction_loops(places: &[Place], connections: &[Connection]) -> impl Iterator<Item = Problem> {
    let is_junction = |node: NodeId| matches!(places[node].part, Part::Plain(Role::Junction));
    let mut onward = vec![0_usize; places.len()];
    let mut sources = vec![Vec::new(); places.len()];
    for connection in connections.iter().filter(|it| is_junction(it.source) && is_junction(it.destination)) {
        onward[connection.source] += 1;
        sources[connection.destination].push(connection.source);
    }
    let mut cleared: Vec<_> = (0..places.len()).filter(|&node| onward[node] == 0).collect();
    while let Some(node) = cleared.pop() {
        for &source in &sources[node] {
            onward[source] -= 1;
            cleared.extend((onward[source] == 0).then_some(source));
        }
    }
    places.iter().zip(onward).filter(|(_, onward)| *onward > 0).map(|(place, _)| {
        let cause = Cause::invalid("it leads into a loop of only funnels and ports", "remove a connection of the loop");
        Problem::new(&place.component, cause)
    })
}

/// A problem with one property, or with a setting that the canvas shows beside the properties.
fn problem_with(component: &ComponentRef, property: &str, cause: Cause) -> Problem {
    Problem { property: Some(property.into()), ..Problem::new(component, cause) }
}

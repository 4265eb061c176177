//! A graph's shape, in the form that a run looks things up in.

use crate::component::Relationship;
use crate::flow::{Graph, NodeId, Role, Station};

pub struct Plan {
    pub stages: Vec<Stage>,
    /// The processors that nothing feeds.
    pub sources: Vec<NodeId>,
}

pub struct Stage {
    /// Never falls along a connection. The nodes of a loop share one.
    pub rank: usize,
    /// Whether its tasks must run one at a time, and in order.
    pub serial: bool,
    /// For each relationship, the connections that take it. A port or a funnel has one entry.
    pub exits: Vec<Vec<usize>>,
    /// The relationships that no connection takes.
    pub unconnected: Vec<Relationship>,
    successors: Vec<NodeId>,
}

impl Plan {
    pub fn of(graph: &Graph) -> Self {
        let stage = |role: &Role| {
            let (serial, exits) = match role {
                Role::Processor(station) => (is_serial(station), station.relationships.len()),
                _ => (false, 1),
            };
            Stage { rank: 0, serial, exits: vec![Vec::new(); exits], unconnected: Vec::new(), successors: Vec::new() }
        };
        let mut stages: Vec<_> = graph.nodes.iter().map(|node| stage(&node.role)).collect();
        for (index, connection) in graph.connections.iter().enumerate() {
            let source = &mut stages[connection.source];
            source.successors.push(connection.destination);
            match &graph.nodes[connection.source].role {
                Role::Processor(station) => {
                    let exits = station.relationships.iter().zip(&mut source.exits);
                    let selected = exits.filter(|(relationship, _)| connection.relationships.contains(relationship));
                    selected.for_each(|(_, connections)| connections.push(index));
                }
                _ => source.exits[0].push(index),
            }
        }
        for (node, station) in graph.stations() {
            let Stage { exits, unconnected, .. } = &mut stages[node];
            let closed = station.relationships.iter().zip(exits).filter(|(_, exits)| exits.is_empty());
            unconnected.extend(closed.map(|(relationship, _)| relationship.clone()));
        }
        let sources = graph.stations().filter(|(_, station)| station.is_source()).map(|(node, _)| node).collect();
        rank(&mut stages);
        Self { stages, sources }
    }

    pub fn is_in_loop(&self, node: NodeId) -> bool {
        let Stage { rank, successors, .. } = &self.stages[node];
        successors.iter().any(|next| self.stages[*next].rank == *rank)
    }

    /// For each node, whether a FlowFile could get there from one of `starts`, which count as reached.
    pub fn reach(&self, starts: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut reached = vec![false; self.stages.len()];
        let mut frontier: Vec<_> = starts.into_iter().collect();
        while let Some(node) = frontier.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                frontier.extend(&self.stages[node].successors);
            }
        }
        reached
    }
}

/// A retry that yields the processor exists to keep FlowFiles in order.
fn is_serial(station: &Station) -> bool {
    !station.pure || station.is_source() || station.settings.retry.as_ref().is_some_and(|retry| retry.yields)
}

/// Numbers the strongly connected components in topological order, by Kosaraju's two passes.
fn rank(stages: &mut [Stage]) {
    let mut predecessors = vec![Vec::new(); stages.len()];
    let (mut seen, mut finished) = (vec![false; stages.len()], Vec::new());
    let mut stack: Vec<_> = (0..stages.len()).map(|node| (node, false)).collect();
    while let Some((node, leaving)) = stack.pop() {
        if leaving {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            stack.push((node, true));
            for &next in &stages[node].successors {
                predecessors[next].push(node);
                stack.push((next, false));
            }
        }
    }
    let mut ranked = vec![false; stages.len()];
    for (rank, &root) in finished.iter().rev().enumerate() {
        let mut frontier = vec![root];
        while let Some(node) = frontier.pop() {
            if !std::mem::replace(&mut ranked[node], true) {
                stages[node].rank = rank;
                frontier.extend(&predecessors[node]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_reach_in_random_graphs() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let size = random.usize(1..9);
            let mut stage = || {
                let successors = (0..random.usize(..3)).map(|_| random.usize(..size)).collect();
                Stage { rank: 0, serial: false, exits: Vec::new(), unconnected: Vec::new(), successors }
            };
            let mut plan = Plan { stages: (0..size).map(|_| stage()).collect(), sources: Vec::new() };
            rank(&mut plan.stages);
            for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
                let (there, back) = (plan.reach([a])[b], plan.reach([b])[a]);
                let (from, to) = (plan.stages[a].rank, plan.stages[b].rank);
                assert_eq!(from == to, there && back);
                assert!(!there || from <= to);
            }
        }
    }
}

//! What a run tells about itself.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::plan::Plan;
use crate::component::{Delivery, Transit};
use crate::flow::{Graph, NodeId};
use crate::flowfile::{FlowFile, Origin, Text};

/// Everything but the counters also covers work that was rolled back.
#[derive(Debug, Default)]
pub struct Report {
    pub nodes: Vec<Tally>,
    /// How many FlowFiles each connection carried.
    pub connections: Vec<u64>,
    pub counters: BTreeMap<Text, i64>,
    /// Empty unless the run was traced. A step comes after those that led to it.
    pub trace: Vec<TraceStep>,
    /// Empty unless the trace waits for commits.
    pub deliveries: Vec<(NodeId, Delivery)>,
}

impl Report {
    pub(super) fn new(graph: &Graph, plan: &Plan) -> Self {
        let tally = |exits: usize| Tally { routed: vec![0; exits], ..Tally::default() };
        let nodes = plan.stages.iter().map(|stage| tally(stage.exits.len())).collect();
        Self { nodes, connections: vec![0; graph.connections.len()], ..Self::default() }
    }

    pub(super) fn count(&mut self, counters: impl IntoIterator<Item = (Text, i64)>) {
        for (name, delta) in counters {
            let total = self.counters.entry(name).or_default();
            *total = total.wrapping_add(delta);
        }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Tally {
    pub taken: u64,
    /// By relationship. A port or a funnel has one entry.
    pub routed: Vec<u64>,
    pub busy: Duration,
}

/// One session of one node.
#[derive(Debug)]
pub struct TraceStep {
    pub node: NodeId,
    /// When it ended, by the flow's clock.
    pub at: Timestamp,
    /// As they were before the step.
    pub taken: Vec<FlowFile>,
    pub sent: Vec<Sent>,
    /// The `uuid` of what the processor removed.
    pub removed: Vec<Text>,
    pub transits: Vec<Transit>,
}

#[derive(Debug)]
pub struct Sent {
    /// As it was after the step.
    pub file: FlowFile,
    /// What it was made from, if it is new.
    pub origin: Option<Origin>,
    pub relationship: usize,
    /// `None` where it was auto-terminated.
    pub connection: Option<usize>,
    pub penalized: bool,
}

//! Sends what a node routed along its connections.

use std::collections::VecDeque;
use std::time::Duration;

use super::plan::Stage;
use super::report::Sent;
use super::{BATCH_BYTES, BATCH_FILES, Fault};
use crate::component::Routed;
use crate::flow::{Graph, NodeId, Role};
use crate::flowfile::{Custody, FlowFile, Origin};

/// FlowFiles on one connection, in order.
pub struct Load {
    pub connection: usize,
    pub destination: NodeId,
    pub files: VecDeque<FlowFile>,
    /// How long the destination must not see them.
    pub delay: Duration,
}

pub struct Dispatch {
    pub loads: Vec<Load>,
    /// How many FlowFiles each relationship got.
    pub routed: Vec<u64>,
    /// Filled only when tracing.
    pub sent: Vec<Sent>,
}

impl Dispatch {
    pub fn of(
        routed: impl ExactSizeIterator<Item = Routed>,
        graph: &Graph,
        stage: &Stage,
        penalty: Duration,
        trace: bool,
    ) -> Self {
        let mut dispatch = Self { loads: Vec::new(), routed: vec![0; stage.exits.len()], sent: Vec::new() };
        let expected = routed.len();
        for Routed { file, relationship, origin, penalized } in routed {
            dispatch.routed[relationship] += 1;
            let mut send = |file: FlowFile, origin, connection: Option<usize>| {
                if trace {
                    dispatch.sent.push(Sent { file: file.snapshot(), origin, relationship, connection, penalized });
                }
                if let Some(connection) = connection {
                    let delay = if penalized { penalty } else { Duration::ZERO };
                    dispatch.load(graph, connection, delay, expected).files.push_back(file);
                }
            };
            let exits = &stage.exits[relationship];
            for &connection in exits.iter().skip(1) {
                let mut copy = file.copy();
                copy.hand_over(Custody::Queued);
                send(copy, origin.clone().or_else(|| Some(Origin::Cloned(file.uuid()))), Some(connection));
            }
            send(file, origin, exits.first().copied());
        }
        dispatch
    }

    fn load(&mut self, graph: &Graph, connection: usize, delay: Duration, expected: usize) -> &mut Load {
        let destination = graph.connections[connection].destination;
        // A penalty holds a FlowFile back from more work, and leaving the flow is none.
        let leaves = matches!(graph.nodes[destination].role, Role::Output | Role::Failure);
        let delay = if leaves { Duration::ZERO } else { delay };
        let index = self.loads.iter().position(|load| load.connection == connection && load.delay == delay);
        let index = index.unwrap_or_else(|| {
            let files = VecDeque::with_capacity(if self.loads.is_empty() { expected } else { 0 });
            self.loads.push(Load { connection, destination, files, delay });
            self.loads.len() - 1
        });
        &mut self.loads[index]
    }

    /// Why the run cannot go on, if a FlowFile has been sent where none may go.
    pub fn fault(&self, graph: &Graph) -> Option<Box<Fault>> {
        self.loads.iter().find_map(|load| {
            let node = &graph.nodes[load.destination];
            match node.role {
                Role::Failure => {
                    Some(Fault::FailurePort { port: node.component.clone(), file: load.files[0].snapshot() })
                }
                Role::Disabled => Some(Fault::Disabled(node.component.clone())),
                _ => None,
            }
            .map(Box::new)
        })
    }
}

/// Cuts FlowFiles into shares for several threads.
pub fn shares(mut files: VecDeque<FlowFile>) -> Vec<VecDeque<FlowFile>> {
    let mut shares = Vec::new();
    loop {
        let mut bytes = 0;
        let fits = |file: &&FlowFile| {
            bytes += file.size();
            bytes - file.size() < BATCH_BYTES
        };
        let count = files.iter().take(BATCH_FILES).take_while(fits).count();
        if count == files.len() {
            shares.push(files);
            return shares;
        }
        shares.push(files.drain(..count).collect());
    }
}

//! What is in no batch, and waits: for a penalty to pass, for a processor to go on, or for a wake-up.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::agenda::Task;
use crate::component::Supply;
use crate::flow::NodeId;

#[derive(Default)]
pub struct Waiting {
    nodes: Vec<NodeState>,
    /// Penalized FlowFiles, by when they are due and then by arrival.
    delayed: BTreeMap<(Timestamp, u64), Task>,
    arrivals: u64,
    /// The input that a processor has left for later.
    parked: BTreeMap<NodeId, Task>,
    /// How many FlowFiles each processor holds, if any.
    held: BTreeMap<NodeId, usize>,
    wake_ups: BTreeSet<(Timestamp, NodeId)>,
    files: usize,
}

#[derive(Clone)]
struct NodeState {
    wake_at: Option<Timestamp>,
    /// It gets no trigger before its wake-up.
    blocked: bool,
    /// What it was last told of its supply.
    told: Supply,
}

impl Waiting {
    pub fn new(nodes: usize) -> Self {
        Self {
            nodes: vec![NodeState { wake_at: None, blocked: false, told: Supply::Flowing }; nodes],
            ..Self::default()
        }
    }

    /// How many FlowFiles are delayed or parked.
    pub fn files(&self) -> usize {
        self.files
    }

    /// The nodes that those wait for.
    pub fn destinations(&self) -> impl Iterator<Item = NodeId> {
        self.delayed.values().chain(self.parked.values()).map(|task| task.node)
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        let delayed = self.delayed.keys().next().map(|(moment, _)| *moment);
        delayed.into_iter().chain(self.wake_ups.first().map(|(moment, _)| *moment)).min()
    }

    pub fn delay(&mut self, task: Task, until: Timestamp) {
        self.files += task.files.len();
        self.arrivals += 1;
        self.delayed.insert((until, self.arrivals), task);
    }

    pub fn take_due_files(&mut self, now: Timestamp) -> Option<Task> {
        let task = self.delayed.first_entry().filter(|entry| entry.key().0 <= now)?.remove();
        self.files -= task.files.len();
        Some(task)
    }

    pub fn park(&mut self, task: Task) {
        if !task.files.is_empty() {
            self.files += task.files.len();
            self.parked.insert(task.node, task);
        }
    }

    pub fn unpark(&mut self, node: NodeId) -> Option<Task> {
        self.parked.remove(&node).inspect(|task| self.files -= task.files.len())
    }

    /// Sets a wake-up, unless there is an earlier one.
    pub fn wake(&mut self, node: NodeId, moment: Timestamp) {
        if self.nodes[node].wake_at.is_none_or(|earlier| moment < earlier) {
            self.set_wake_up(node, moment);
        }
    }

    pub fn block(&mut self, node: NodeId, until: Timestamp) {
        self.nodes[node].blocked = true;
        self.set_wake_up(node, until);
    }

    fn set_wake_up(&mut self, node: NodeId, moment: Timestamp) {
        if let Some(former) = self.nodes[node].wake_at.replace(moment) {
            self.wake_ups.remove(&(former, node));
        }
        self.wake_ups.insert((moment, node));
    }

    pub fn is_blocked(&self, node: NodeId) -> bool {
        self.nodes[node].blocked
    }

    pub fn will_wake(&self, node: NodeId) -> bool {
        self.nodes[node].wake_at.is_some()
    }

    pub fn take_due_node(&mut self, now: Timestamp) -> Option<NodeId> {
        self.wake_ups.first().filter(|(moment, _)| *moment <= now)?;
        let (_, node) = self.wake_ups.pop_first()?;
        (self.nodes[node].wake_at, self.nodes[node].blocked) = (None, false);
        Some(node)
    }

    pub fn adjust_held(&mut self, node: NodeId, held: usize, resumed: usize) {
        match self.held(node) + held - resumed {
            0 => self.held.remove(&node),
            count => self.held.insert(node, count),
        };
    }

    pub fn held(&self, node: NodeId) -> usize {
        self.held.get(&node).copied().unwrap_or(0)
    }

    pub fn holders(&self) -> Vec<NodeId> {
        self.held.keys().copied().collect()
    }

    pub fn told(&self, node: NodeId) -> Supply {
        self.nodes[node].told
    }

    pub fn tell(&mut self, node: NodeId, supply: Supply) {
        self.nodes[node].told = supply;
    }
}

//! FlowFile expiration. As in NiFi, age counts from when a FlowFile was made, and is looked at when it is next taken.

use std::collections::HashMap;

use jiff::Timestamp;

use super::agenda::Task;
use super::dispatch::Load;
use super::ledger::Ledger;
use crate::flow::Graph;
use crate::flowfile::Text;

/// No sweep is worth its time below this many FlowFiles.
const FIRST_SWEEP: usize = 4096;

pub struct Expiry {
    /// By `uuid`.
    ages: HashMap<Text, Age, foldhash::fast::RandomState>,
    sweep_at: usize,
}

struct Age {
    made: Timestamp,
    ticket: u64,
    /// In its present connection.
    expires: Option<Timestamp>,
}

impl Expiry {
    /// `None` if no connection lets FlowFiles expire, so that other flows pay nothing.
    pub fn of(graph: &Graph) -> Option<Self> {
        let wanted = graph.connections.iter().any(|connection| connection.expiration.is_some());
        wanted.then(|| Self { ages: HashMap::default(), sweep_at: FIRST_SWEEP })
    }

    pub fn enqueue(&mut self, load: &Load, ticket: u64, graph: &Graph, ledger: &Ledger) {
        if self.ages.len() >= self.sweep_at {
            let oldest = ledger.oldest_in_flight();
            self.ages.retain(|_, age| age.ticket >= oldest);
            self.sweep_at = FIRST_SWEEP.max(2 * self.ages.len());
        }
        let (now, lifetime) = (graph.host.clock.now(), graph.connections[load.connection].expiration);
        for file in &load.files {
            let age = self.ages.entry(file.uuid()).or_insert(Age { made: now, ticket, expires: None });
            age.expires = lifetime.and_then(|lifetime| age.made.checked_add(lifetime).ok());
        }
    }

    pub fn drop_expired(&self, task: &mut Task, graph: &Graph) {
        let (now, before) = (graph.host.clock.now(), task.files.len());
        task.files.retain(|file| self.ages.get(&file.uuid()).and_then(|age| age.expires).is_none_or(|end| now <= end));
        if let expired @ 1.. = before - task.files.len() {
            tracing::info!("{expired} FlowFiles expired on their way to {}", graph.nodes[task.node].component);
        }
    }
}

//! What has changed since the last commit began.
//!
//! It holds the net change: a FlowFile that enters and leaves a queue between two commits is never written.

use std::collections::HashMap;
use std::sync::Arc;

use super::Id;
use super::balanced::{Receipt, StoredPartition};
use super::entry::{Entry, Key, QueueId};
use super::provenance::Batch;
use crate::component::StateMap;
use crate::flowfile::Text;

/// Past this weight, work waits for the store to catch up.
const BACKLOG: u64 = 32 << 20;

#[derive(Default)]
pub struct Journal {
    /// Stored entries that have left their queues. They are deleted first, so that one can be written anew.
    pub left: Vec<Arc<Entry>>,
    arrived: foldhash::HashMap<Key, Arc<Entry>>,
    /// Each component's JSON or, where it was removed, `None`.
    pub components: Vec<(Id, Option<String>)>,
    pub states: HashMap<Id, Arc<StateMap>>,
    /// New totals, by component and name.
    pub counters: HashMap<(Id, Text), i64>,
    pub provenance: Vec<Batch>,
    /// By number. As with receipts, `None` removes one.
    pub partitions: HashMap<QueueId, Option<StoredPartition>>,
    /// By queue and sender.
    pub receipts: HashMap<(QueueId, Id), Option<Receipt>>,
    weight: u64,
}

impl Journal {
    pub fn arrive(&mut self, entry: Arc<Entry>) {
        self.weight += entry.weight();
        self.arrived.insert(entry.key, entry);
    }

    pub fn leave(&mut self, entry: Arc<Entry>) {
        if self.arrived.remove(&entry.key).is_some() {
            self.weight -= entry.weight();
        } else {
            self.weight += entry.weight();
            self.left.push(entry);
        }
    }

    /// What has arrived and not left, in the order of the keys.
    pub fn arrivals(&self) -> Vec<&Arc<Entry>> {
        let mut arrivals: Vec<_> = self.arrived.iter().map(|(key, entry)| (*key, entry)).collect();
        arrivals.sort_unstable_by_key(|(key, _)| *key);
        arrivals.into_iter().map(|(_, entry)| entry).collect()
    }

    pub fn record(&mut self, batches: Vec<Batch>) {
        self.weight += batches.iter().map(Batch::memory).sum::<u64>();
        self.provenance.extend(batches);
    }

    pub fn is_empty(&self) -> bool {
        let has_balanced = !self.partitions.is_empty() || !self.receipts.is_empty();
        self.weight == 0
            && self.components.is_empty()
            && self.states.is_empty()
            && self.counters.is_empty()
            && !has_balanced
    }

    pub fn is_full(&self) -> bool {
        self.weight >= BACKLOG
    }
}

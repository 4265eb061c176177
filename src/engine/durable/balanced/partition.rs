//! The part of a connection's queue that is bound for one place.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::outbox::{Manifest, Outbox};
use crate::engine::durable::entry::{Entry, Key, QueueId};
use crate::engine::durable::journal::Journal;
use crate::engine::durable::queue::{Diagnostics, Hunger, Queue, Stretch};
use crate::engine::durable::{Id, Size};

/// A partition that is not the local one, as it is stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredPartition {
    /// The number of its connection's queue.
    pub queue: QueueId,
    /// `None` for the rebalancing partition.
    pub peer: Option<Id>,
    pub batches: Vec<Manifest>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Local,
    Peer(Id),
    /// What has yet to be dealt to a partition.
    Rebalancing,
}

#[derive(Debug, Clone)]
pub struct PartitionStatus {
    pub role: Role,
    pub diagnostics: Diagnostics,
    /// Of what is in flight, that which the peer may have or not.
    pub in_doubt: Size,
    /// Whether the peer could not be reached, or refused, when it was last tried.
    pub failing: bool,
}

pub struct Partition {
    pub id: QueueId,
    pub queue: Queue,
    /// A peer's partition has one.
    pub outbox: Option<Outbox>,
    /// What was swapped out when it was last rebalanced, up to which key. That is dealt anew as it is read.
    pub stale: Size,
    stale_until: Key,
}

impl Partition {
    pub fn new(id: QueueId, queue: Queue, outbox: Option<Outbox>) -> Self {
        Self { id, queue, outbox, stale: Size::default(), stale_until: Key::default() }
    }

    pub fn peer(&self) -> Option<&Id> {
        self.outbox.as_ref().map(|outbox| &outbox.peer)
    }

    pub fn is_failing(&self) -> bool {
        self.outbox.as_ref().is_some_and(|outbox| outbox.failing)
    }

    pub fn is_idle(&self) -> bool {
        self.queue.size().is_empty() && self.outbox.as_ref().is_none_or(Outbox::is_idle)
    }

    pub fn store(&self, queue: QueueId, journal: &mut Journal) {
        let batches = self.outbox.as_ref().map(Outbox::manifests).unwrap_or_default();
        journal.partitions.insert(self.id, Some(StoredPartition { queue, peer: self.peer().cloned(), batches }));
    }

    /// Hands what is swapped out to the rebalancing partition, where it lies.
    pub fn mark_stale(&mut self) {
        (self.stale, self.stale_until) = (self.queue.diagnostics().swapped, self.queue.next_key());
    }

    /// Stale entries do not stay in memory, and a batch in doubt was there before, so neither waits for room.
    pub fn hunger(&self) -> Option<Hunger> {
        let unread = self.queue.unread()?;
        if unread.from < self.stale_until {
            return Some(Hunger { end: self.stale_until, ..unread });
        }
        let is_needed = self.outbox.as_ref().is_some_and(|outbox| outbox.lacks_entries(&self.queue));
        (is_needed || self.queue.is_hungry()).then_some(unread)
    }

    /// Gives the entries that are in no batch, as lent, and whether they are stale.
    pub fn swap_in(&mut self, stretch: Stretch) -> (Vec<Arc<Entry>>, bool) {
        let is_stale = self.queue.unread().is_some_and(|unread| unread.from < self.stale_until);
        self.stale = if stretch.until < self.stale_until { self.stale - stretch.read } else { Size::default() };
        let mut entries = self.queue.swap_in(stretch);
        if let Some(outbox) = &mut self.outbox {
            entries.retain(|entry| !outbox.reclaim(entry));
        }
        (entries, is_stale)
    }

    /// Without what is stale.
    pub fn status(&self, role: Role) -> PartitionStatus {
        let mut diagnostics = self.queue.diagnostics();
        diagnostics.swapped -= self.stale;
        let in_doubt = self.outbox.iter().flat_map(Outbox::in_doubt).map(|entry| entry.size()).sum();
        PartitionStatus { role, diagnostics, in_doubt, failing: self.is_failing() }
    }
}

//! A queue's side of a transfer, as the sender and as the receiver.

use std::sync::Arc;

use super::outbox::Outbox;
use super::{LOCAL, LoadBalancedQueue, Member, Outcome, Request, Standing, Ticket, Verdict};
use crate::engine::durable::entry::{Entry, Key};
use crate::engine::durable::journal::Journal;
use crate::engine::durable::{Id, Moment, Size};

impl LoadBalancedQueue {
    /// Something to say to a peer that `is_free`, and the entries that it is about.
    ///
    /// A batch must not leave before the journal is committed. Each request must be followed by its outcome.
    pub fn next_request(
        &mut self,
        is_free: impl Fn(&Id) -> bool,
        now: Moment,
        journal: &mut Journal,
    ) -> Option<(Member, Request, Vec<Arc<Entry>>)> {
        let (id, heeds_room) = (self.id(), self.is_propagate_backpressure_across_nodes());
        self.partitions.iter_mut().filter(|_| self.balancing).find_map(|partition| {
            let outbox = partition.outbox.as_mut().filter(|outbox| is_free(&outbox.peer))?;
            let peer = self.roster.get(&outbox.peer)?;
            let is_connected = peer.standing == Standing::Connected;
            let (request, entries) = outbox.next(&mut partition.queue, is_connected, heeds_room, now)?;
            if matches!(request, Request::Deliver(_)) {
                partition.store(id, journal);
            }
            Some((peer.clone(), request, entries))
        })
    }

    /// When the first pause ends that a peer has been given.
    pub fn next_retry(&self, now: Moment) -> Option<Moment> {
        let outboxes = self.partitions.iter().filter_map(|partition| partition.outbox.as_ref());
        outboxes.flat_map(Outbox::pauses).filter(|moment| *moment > now).min()
    }

    /// Lets the other FlowFiles of a peer's partition go ahead of these for a while.
    pub fn set_aside(&mut self, peer: &Id, keys: Vec<Key>, now: Moment) {
        if let Some(outbox) = self.partition_of(Some(peer)).and_then(|index| self.partitions[index].outbox.as_mut()) {
            outbox.set_aside(keys, now);
        }
    }

    pub fn settle(&mut self, peer: &Id, request: Request, outcome: Outcome, now: Moment, journal: &mut Journal) {
        let Some(index) = self.partition_of(Some(peer)) else { return };
        let (id, partition) = (self.id(), &mut self.partitions[index]);
        let was_failing = partition.is_failing();
        let settled = partition.outbox.as_mut().and_then(|outbox| outbox.settle(request, outcome, now));
        if settled.is_some() {
            partition.store(id, journal);
        }
        if partition.is_failing() != was_failing || self.roster.get(peer).is_none() {
            self.arrange(journal);
        }
        match settled {
            Some((entries, true)) => self.on_transfer(entries, journal),
            Some((entries, false)) => self.on_abort(entries, journal),
            None => {}
        }
    }

    /// Lets go of entries that a peer has on its disk.
    fn on_transfer(&mut self, entries: Vec<Arc<Entry>>, journal: &mut Journal) {
        self.acknowledge(entries, journal);
    }

    /// Takes back entries that a peer will never have. They count for the queue's size all along.
    pub(super) fn on_abort(&mut self, entries: Vec<Arc<Entry>>, journal: &mut Journal) {
        self.restore_all(entries, journal);
    }

    /// Whether a batch should wait for the one before it.
    pub fn is_early(&self, sender: &Id, ticket: Ticket) -> bool {
        self.can_receive() && self.receipts.get(sender).map_or(ticket.after.is_some(), |it| it.is_early(ticket))
    }

    /// Queues a batch, and says whether it did.
    ///
    /// It does not if that batch was decided before, if the one before it was not taken, or if this node is
    /// disconnected or offloading. Either way [`LoadBalancedQueue::verdict`] has the answer.
    pub fn receive_from_peer(
        &mut self,
        sender: &Id,
        ticket: Ticket,
        entries: Vec<Entry>,
        journal: &mut Journal,
    ) -> bool {
        let (id, can_receive) = (self.id(), self.can_receive());
        let receipt = self.receipts.entry(sender.clone()).or_default();
        if !can_receive || !receipt.can_take(ticket) {
            return false;
        }
        receipt.take(ticket);
        journal.receipts.insert((id, sender.clone()), Some(receipt.clone()));
        for entry in entries {
            // The sender may have gone by another roster or strategy, or be offloading.
            if self.partitioner.allows(&entry.file, LOCAL) {
                journal.arrive(self.local().put(entry));
            } else {
                self.put(entry, journal);
            }
        }
        true
    }

    /// Says whether a batch was taken, and sees to it that one which was not never will be.
    ///
    /// The sender must not hear it before the journal is committed.
    pub fn verdict(&mut self, sender: &Id, number: u64, journal: &mut Journal) -> Verdict {
        let free =
            if self.is_local_partition_full() { Size::default() } else { self.policy().limit - self.local_size() };
        let (id, room) = (self.id(), self.can_receive().then_some(free));
        let receipt = self.receipts.entry(sender.clone()).or_default();
        if number > receipt.latest {
            receipt.latest = number;
            journal.receipts.insert((id, sender.clone()), Some(receipt.clone()));
        }
        Verdict { taken: receipt.has_taken(number), latest: receipt.latest, room }
    }

    fn can_receive(&self) -> bool {
        self.balancing && !self.offloading
    }
}

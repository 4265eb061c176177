//! One connection's FlowFiles on this node, in partitions: the local one, one for each peer, and one for rebalancing.
//!
//! It does no input or output. What must be stored goes into a journal, and what must be said to a peer is handed out
//! as a request. `docs/load-balancing.md` has the protocol, and why it neither loses nor repeats.
//!
//! | File | Knows |
//! |---|---|
//! | `placement`, `arrangement` | which partition a FlowFile belongs in, and what moves when that changes |
//! | `partition` | one partition |
//! | `exchange`, `outbox`, `receipt` | a batch's way from one node's queue to another's |

mod arrangement;
mod exchange;
#[cfg(test)]
mod model;
mod outbox;
mod partition;
mod placement;
mod receipt;

use std::collections::HashMap;
use std::sync::Arc;

pub use self::outbox::{Outcome, Request};
use self::partition::Partition;
pub use self::partition::{PartitionStatus, Role, StoredPartition};
use self::placement::Partitioner;
pub use self::placement::{Balance, Compression, Member, Roster, Standing, Strategy};
pub use self::receipt::{Receipt, Ticket, Verdict};
use super::entry::{Entry, Key, QueueId};
use super::journal::Journal;
use super::queue::{Diagnostics, Hunger, Policy, Queue, Stretch};
use super::{Id, Moment, Size};

/// The local partition's position. Its number is the queue's own.
const LOCAL: usize = 0;

pub struct LoadBalancedQueue {
    partitions: Vec<Partition>,
    /// The most that the local partition keeps in memory. Each other keeps half of that.
    resident: Size,
    balance: Balance,
    roster: Arc<Roster>,
    /// The strategy that the partitions are arranged for. Until the roster is known there is none, and nothing moves.
    arranged_for: Option<Strategy>,
    partitioner: Partitioner,
    turn: usize,
    /// How many FlowFiles have been given another place.
    moves: u64,
    balancing: bool,
    offloading: bool,
    /// By sender.
    receipts: HashMap<Id, Receipt>,
}

/// How far each partition had come at one moment.
pub struct Mark {
    ends: HashMap<QueueId, Key>,
    moves: u64,
}

impl Mark {
    pub fn covers(&self, key: Key) -> bool {
        self.ends.get(&key.queue()).is_some_and(|end| key < *end)
    }
}

impl LoadBalancedQueue {
    pub fn new(id: QueueId, policy: Policy, resident: Size) -> Self {
        Self {
            partitions: vec![Partition::new(id, Queue::new(id, policy, resident), None)],
            resident,
            balance: Balance::default(),
            roster: Arc::default(),
            arranged_for: None,
            partitioner: Partitioner::always(LOCAL),
            turn: 0,
            moves: 0,
            balancing: false,
            offloading: false,
            receipts: HashMap::new(),
        }
    }

    fn id(&self) -> QueueId {
        self.partitions[LOCAL].id
    }

    /// What the connection's destination takes from.
    pub fn local(&mut self) -> &mut Queue {
        &mut self.partitions[LOCAL].queue
    }

    pub fn policy(&self) -> &Policy {
        self.partitions[LOCAL].queue.policy()
    }

    pub fn compression(&self) -> Compression {
        self.balance.compression
    }

    /// A new strategy takes effect at the next [`LoadBalancedQueue::set_roster`].
    pub fn configure(&mut self, policy: &Policy, balance: Balance) {
        self.partitions.iter_mut().for_each(|partition| partition.queue.set_policy(policy.clone()));
        self.balance = balance;
    }

    /// The numbers of its partitions.
    pub fn numbers(&self) -> impl Iterator<Item = QueueId> {
        self.partitions.iter().map(|partition| partition.id)
    }

    /// Whether it has more than the local partition.
    pub fn is_partitioned(&self) -> bool {
        self.partitions.len() > 1
    }

    pub fn size(&self) -> Size {
        self.partitions.iter().map(|partition| partition.queue.size()).sum()
    }

    /// How many more FlowFiles it takes before it pushes back on its source. All partitions count.
    pub fn room(&self) -> u64 {
        let (size, limit) = (self.size(), self.policy().limit);
        if size.reaches(limit) { 0 } else { limit.files - size.files }
    }

    pub fn is_local_partition_full(&self) -> bool {
        self.local_size().reaches(self.policy().limit)
    }

    fn local_size(&self) -> Size {
        self.partitions[LOCAL].queue.size()
    }

    /// Whether a peer's full partition keeps this node from sending to it.
    pub fn is_propagate_backpressure_across_nodes(&self) -> bool {
        !self.offloading
    }

    /// Whether it holds FlowFiles that are not where they belong yet.
    pub fn is_actively_load_balancing(&self) -> bool {
        self.size() != self.local_size() - self.partitions[LOCAL].stale
    }

    /// Of all partitions together.
    pub fn diagnostics(&self) -> Diagnostics {
        self.partitions.iter().fold(Diagnostics::default(), |sum, partition| sum + partition.queue.diagnostics())
    }

    /// The local partition, each peer's, and the rebalancing one.
    pub fn queue_diagnostics(&self) -> Vec<PartitionStatus> {
        let mut statuses = vec![self.partitions[LOCAL].status(Role::Local)];
        let swapped = self.partitions.iter().map(|partition| partition.stale).sum();
        let mut diagnostics = Diagnostics { swapped, ..Diagnostics::default() };
        for partition in &self.partitions[1..] {
            match partition.peer() {
                Some(peer) => statuses.push(partition.status(Role::Peer(peer.clone()))),
                None => diagnostics = diagnostics + partition.status(Role::Rebalancing).diagnostics,
            }
        }
        let in_doubt = Size::default();
        statuses.push(PartitionStatus { role: Role::Rebalancing, diagnostics, in_doubt, failing: false });
        statuses
    }

    /// Queues a FlowFile in the partition that the strategy chooses.
    pub fn put(&mut self, entry: Entry, journal: &mut Journal) {
        let target = self.partitioner.choose(&entry.file, &mut self.turn);
        journal.arrive(self.partitions[target].queue.put(entry));
    }

    /// Takes lent entries out of the queue and out of the store.
    pub fn acknowledge(&mut self, entries: impl IntoIterator<Item = Arc<Entry>>, journal: &mut Journal) {
        for entry in entries {
            let home = self.position(entry.key.queue());
            self.partitions[home].queue.acknowledge(&entry);
            journal.leave(entry);
        }
    }

    /// Returns a lent entry to its place or, if it no longer belongs there, to the partition where it does.
    pub fn restore(&mut self, entry: Arc<Entry>, penalized_until: Moment, journal: &mut Journal) {
        let home = self.position(entry.key.queue());
        let stays = self.arranged_for.is_none() || self.partitioner.allows(&entry.file, home);
        let target = if stays { home } else { self.partitioner.choose(&entry.file, &mut self.turn) };
        self.place(entry, penalized_until, target, journal);
    }

    /// Puts a changed entry in the place of a lent one.
    pub fn replace(&mut self, old: Arc<Entry>, new: Entry, journal: &mut Journal) {
        let (new, home) = (Arc::new(Entry { key: old.key, ..new }), self.position(old.key.queue()));
        self.acknowledge([old], journal);
        self.partitions[home].queue.count_as_lent(&new);
        journal.arrive(new.clone());
        let penalized_until = new.penalized_until;
        self.restore(new, penalized_until, journal);
    }

    /// Deals lent entries to the partitions afresh. The queue's size stays as it is.
    pub fn distribute_to_partitions(&mut self, entries: Vec<Arc<Entry>>, journal: &mut Journal) {
        for entry in entries {
            let (target, until) = (self.partitioner.choose(&entry.file, &mut self.turn), entry.penalized_until);
            self.place(entry, until, target, journal);
        }
    }

    fn restore_all(&mut self, entries: Vec<Arc<Entry>>, journal: &mut Journal) {
        for entry in entries {
            let penalized_until = entry.penalized_until;
            self.restore(entry, penalized_until, journal);
        }
    }

    fn place(&mut self, entry: Arc<Entry>, penalized_until: Moment, target: usize, journal: &mut Journal) {
        let Partition { id, queue, .. } = &mut self.partitions[target];
        if entry.key.queue() == *id {
            queue.acknowledge(&entry);
            queue.admit(entry, penalized_until);
        } else {
            self.append(entry, penalized_until, target, journal);
        }
    }

    /// Moves a lent entry to the end of a partition.
    fn append(&mut self, entry: Arc<Entry>, penalized_until: Moment, target: usize, journal: &mut Journal) {
        let moved = Entry { penalized_until, ..Entry::arriving(entry.file.snapshot(), entry.lineage, entry.queued) };
        self.acknowledge([entry], journal);
        journal.arrive(self.partitions[target].queue.put(moved));
        self.moves += 1;
    }

    /// Lends the wanted entries of all that are in memory, in any partition or in doubt.
    pub fn extract(&mut self, wanted: impl Fn(&Entry) -> bool, journal: &mut Journal) -> Vec<Arc<Entry>> {
        let (id, mut taken) = (self.id(), Vec::new());
        for partition in &mut self.partitions {
            taken.append(&mut partition.queue.extract(&wanted));
            if let Some(outbox) = &mut partition.outbox {
                let before = outbox.len();
                taken.append(&mut outbox.extract(&partition.queue, &wanted));
                if outbox.len() < before {
                    partition.store(id, journal);
                }
            }
        }
        taken
    }

    /// Those in memory, each with the end of its penalty: partition by partition, in the order in which they would leave.
    pub fn list(&self) -> impl Iterator<Item = (&Arc<Entry>, Moment)> {
        self.partitions.iter().flat_map(|partition| {
            let in_doubt = partition.outbox.iter().flat_map(outbox::Outbox::in_doubt);
            in_doubt.map(|entry| (entry, entry.penalized_until)).chain(partition.queue.list())
        })
    }

    pub fn mark(&self) -> Mark {
        let ends = self.partitions.iter().map(|partition| (partition.id, partition.queue.next_key()));
        Mark { ends: ends.collect(), moves: self.moves }
    }

    /// Moves a mark on, if FlowFiles that it covered may have been moved behind it.
    pub fn renew(&self, mark: &mut Mark) {
        if mark.moves != self.moves {
            *mark = self.mark();
        }
    }

    /// Whether something that the mark covers is still swapped out.
    pub fn has_unread(&self, mark: &Mark) -> bool {
        self.partitions.iter().filter_map(|partition| partition.queue.unread()).any(|unread| mark.covers(unread.from))
    }

    /// The stretches that should be swapped in.
    pub fn hunger(&self) -> impl Iterator<Item = Hunger> {
        self.partitions.iter().filter_map(Partition::hunger)
    }

    /// Takes what the store has read for a hunger.
    pub fn swap_in(&mut self, hunger: Hunger, stretch: Stretch, journal: &mut Journal) {
        let home = self.position(hunger.from.queue());
        match self.partitions[home].swap_in(stretch) {
            (entries, false) => self.restore_all(entries, journal),
            // Even one that is in the right partition goes to its end, so that memory has room for the next stretch.
            (stale, true) => {
                for entry in stale {
                    let (target, until) = (self.partitioner.choose(&entry.file, &mut self.turn), entry.penalized_until);
                    self.append(entry, until, target, journal);
                }
            }
        }
    }

    fn position(&self, id: QueueId) -> usize {
        self.numbers().position(|it| it == id).expect("a partition outlives its FlowFiles")
    }
}

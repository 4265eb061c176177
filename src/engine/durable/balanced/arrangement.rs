//! Which partitions a queue has, and what moves between them when the roster or the strategy changes.

use std::sync::Arc;

use super::outbox::Outbox;
use super::{
    LOCAL, LoadBalancedQueue, Member, Partition, Partitioner, Receipt, Roster, Standing, StoredPartition, Strategy,
};
use crate::engine::durable::entry::{Key, QueueId};
use crate::engine::durable::journal::Journal;
use crate::engine::durable::queue::Queue;
use crate::engine::durable::{Id, Size};

impl LoadBalancedQueue {
    /// Takes over what the store had for the local partition: its size, and its last key.
    pub fn recover(&mut self, stored: Size, last: Key) {
        self.local().recover(stored, last);
    }

    pub fn recover_partition(&mut self, id: QueueId, partition: StoredPartition, stored: Option<(Size, Key)>) {
        let StoredPartition { peer, batches, .. } = partition;
        let (size, last) = stored.unwrap_or((Size::default(), Key::first_of(id)));
        // A batch may name a key whose FlowFile was dropped. No other FlowFile must get it.
        let last = batches.iter().filter_map(|batch| batch.keys.last().copied()).fold(last, Key::max);
        self.add(id, peer.map(|peer| Outbox::new(peer, batches))).queue.recover(size, last);
    }

    pub fn recover_receipt(&mut self, sender: Id, receipt: Receipt) {
        self.receipts.insert(sender, receipt);
    }

    /// Takes its partitions and receipts out of the store. It must be empty.
    pub fn retire(self, journal: &mut Journal) {
        journal.partitions.extend(self.numbers().skip(1).map(|id| (id, None)));
        journal.receipts.extend(self.receipts.keys().map(|sender| ((self.id(), sender.clone()), None)));
    }

    /// Arranges the partitions for this roster and the present strategy. New ones take their numbers from `unused`.
    pub fn set_roster(
        &mut self,
        roster: Arc<Roster>,
        unused: &mut dyn Iterator<Item = QueueId>,
        journal: &mut Journal,
    ) {
        match roster.standing() {
            Standing::Connected | Standing::Offloading => self.start_load_balancing(),
            Standing::Disconnected => self.stop_load_balancing(),
        }
        match roster.standing() {
            Standing::Offloading => self.offload_queue(),
            Standing::Connected => self.reset_offloaded_queue(),
            Standing::Disconnected => {}
        }
        let needed = match self.offloading || self.balance.strategy != Strategy::DoNotBalance {
            true if roster.is_known() => roster.peers().map(|peer| Some(&peer.id)).collect(),
            true => vec![None],
            false => Vec::new(),
        };
        for peer in &needed {
            if self.partition_of(*peer).is_none() {
                let (id, queue) = (unused.next().expect("memory ends before the numbers of partitions"), self.id());
                self.add(id, peer.map(|peer| Outbox::new(peer.clone(), Vec::new()))).store(queue, journal);
            }
        }
        self.roster = roster.clone();
        self.arrange(journal);

        let is_spare = |partition: &mut Partition| partition.is_idle() && !needed.contains(&partition.peer());
        let spare: Vec<_> = self.partitions.extract_if(1.., is_spare).map(|partition| (partition.id, None)).collect();
        if !spare.is_empty() {
            journal.partitions.extend(spare);
            self.partitioner = self.plan();
        }
    }

    fn start_load_balancing(&mut self) {
        self.balancing = true;
    }

    /// FlowFiles are still dealt to the partitions, but none is sent or received.
    fn stop_load_balancing(&mut self) {
        self.balancing = false;
    }

    /// Whatever the strategy, all goes to the connected peers in turn, full or not, and nothing is received.
    fn offload_queue(&mut self) {
        self.offloading = true;
    }

    fn reset_offloaded_queue(&mut self) {
        self.offloading = false;
    }

    /// Brings the partitioner up to date, and rebalances what that puts in the wrong place.
    pub(super) fn arrange(&mut self, journal: &mut Journal) {
        let planned = self.plan();
        let before = std::mem::replace(&mut self.partitioner, planned);
        if !self.roster.is_known() {
            return;
        }
        let former = self.arranged_for.replace(self.balance.strategy.clone());
        let is_new = former.as_ref().is_some_and(|former| *former != self.balance.strategy);
        let has_changed = former.is_none() || is_new || before != self.partitioner;
        let (partitioner, mut misplaced) = (&self.partitioner, Vec::new());
        for (index, partition) in self.partitions.iter_mut().enumerate() {
            if !has_changed || partitioner.ring == [index] {
                continue;
            }
            if is_new || !partitioner.ring.contains(&index) {
                partition.mark_stale();
                misplaced.append(&mut partition.queue.extract(|_| true));
            } else if partitioner.attribute.is_some() {
                // After a restart nearly all is in place, and what is not is found as it is swapped in.
                if former.is_some() {
                    partition.mark_stale();
                }
                misplaced.append(&mut partition.queue.extract(|entry| !partitioner.allows(&entry.file, index)));
            }
        }
        self.distribute_to_partitions(misplaced, journal);
        self.give_up_on_removed_peers(journal);
    }

    fn give_up_on_removed_peers(&mut self, journal: &mut Journal) {
        for index in 1..self.partitions.len() {
            let Some(outbox) = &mut self.partitions[index].outbox else { continue };
            if self.roster.get(&outbox.peer).is_none()
                && let Some(entries) = outbox.give_up()
            {
                tracing::warn!(
                    "node {} is no longer in the cluster, and never said whether it took some FlowFiles; \
                     they are queued again, and may be repeated",
                    outbox.peer
                );
                self.partitions[index].store(self.id(), journal);
                self.on_abort(entries, journal);
            }
        }
    }

    fn plan(&self) -> Partitioner {
        let (roster, strategy) = (&*self.roster, &self.balance.strategy);
        if *strategy == Strategy::DoNotBalance && !self.offloading {
            return Partitioner::always(LOCAL);
        }
        if !roster.is_known() {
            return Partitioner::always(self.partition_of(None).unwrap_or(LOCAL));
        }
        let ring = |has_share: &dyn Fn(&Member, usize) -> bool| -> Vec<usize> {
            let placed = roster.members.iter().filter_map(|member| {
                Some((member, if member.id == roster.me { LOCAL } else { self.partition_of(Some(&member.id))? }))
            });
            placed.filter(|(member, index)| has_share(member, *index)).map(|(_, index)| index).collect()
        };
        let is_able = |member: &Member, index: usize| {
            member.standing == Standing::Connected && !self.partitions[index].is_failing()
        };
        let stays = |member: &Member, _: usize| member.standing != Standing::Offloading;
        let (ring, attribute) = match strategy {
            _ if self.offloading => (ring(&is_able), None),
            Strategy::ByAttribute(name) => (ring(&stays), Some(name.clone())),
            Strategy::SingleNode => (ring(&stays).into_iter().take(1).collect(), None),
            _ => (ring(&|member, index| index == LOCAL || is_able(member, index)), None),
        };
        if ring.is_empty() { Partitioner::always(LOCAL) } else { Partitioner { ring, attribute } }
    }

    /// The position of a peer's partition or, with no peer, of the rebalancing one.
    pub(super) fn partition_of(&self, peer: Option<&Id>) -> Option<usize> {
        (1..self.partitions.len()).find(|index| self.partitions[*index].peer() == peer)
    }

    fn add(&mut self, id: QueueId, outbox: Option<Outbox>) -> &mut Partition {
        let (queue, index) = (Queue::new(id, self.policy().clone(), self.resident.half()), self.partitions.len());
        self.partitions.push(Partition::new(id, queue, outbox));
        &mut self.partitions[index]
    }
}

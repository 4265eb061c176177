//! The board's part in load balancing: the roster, and which queue has something to say to which peer.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Board;
use crate::engine::durable::balanced::{Outcome, Roster};
use crate::engine::durable::entry::{Key, QueueId};
use crate::engine::durable::peers::Errand;
use crate::engine::durable::{Id, Moment};

/// The most requests that are under way to one peer, over all connections. A silent peer holds up no other.
const PER_PEER: usize = 16;

#[derive(Default)]
pub struct Balancing {
    /// `None` until the queues have been recovered.
    roster: Option<Arc<Roster>>,
    /// The queues that may have a request.
    pub(super) due: IndexSet<QueueId>,
    /// When all of them are looked at again.
    pub retry_at: Option<Moment>,
    under_way: HashMap<Id, usize>,
}

impl Balancing {
    pub fn is_due(&self) -> bool {
        !self.due.is_empty()
    }
}

impl Board {
    pub fn set_roster(&mut self, roster: Roster) {
        if self.balancing.roster.as_deref() != Some(&roster) {
            self.balancing.roster = Some(Arc::new(roster));
            self.arrange_partitions();
        }
    }

    pub(super) fn arrange_partitions(&mut self) {
        let Some(roster) = self.balancing.roster.clone() else { return };
        let used: HashSet<_> = self.links.values().flat_map(|link| link.queue.numbers().skip(1)).collect();
        let mut unused = Key::PARTITIONS.filter(|id| !used.contains(id));
        for queue in self.links.keys().copied().collect::<Vec<_>>() {
            self.change_queue(queue, |queue, journal| queue.set_roster(roster.clone(), &mut unused, journal));
        }
    }

    pub fn claim_errand(&mut self, now: Moment) -> Option<Errand> {
        if self.balancing.retry_at.take_if(|moment| *moment <= now).is_some() {
            self.make_all_due();
        }
        while let Some(queue) = self.balancing.due.shift_remove_index(0) {
            let Balancing { roster, retry_at, under_way, .. } = &mut self.balancing;
            let (Some(link), Some(_)) = (self.links.get_mut(&queue), roster) else { continue };
            let is_free = |peer: &Id| under_way.get(peer).is_none_or(|count| *count < PER_PEER);
            let Some((peer, request, entries)) = link.queue.next_request(is_free, now, &mut self.journal) else {
                *retry_at = link.queue.next_retry(now).into_iter().chain(*retry_at).min();
                continue;
            };
            *under_way.entry(peer.id.clone()).or_default() += 1;
            let (connection, compression) = (link.connection.clone(), link.queue.compression());
            let errand = Errand { peer, connection, compression, request, entries, queue };
            self.stir(queue);
            return Some(errand);
        }
        None
    }

    pub fn settle_errand(&mut self, errand: &Errand, outcome: Outcome) {
        let Errand { peer, request, queue, .. } = errand;
        let count = self.balancing.under_way.entry(peer.id.clone()).or_insert(1);
        *count -= 1;
        if *count + 1 == PER_PEER {
            self.make_all_due();
        }
        if self.links.contains_key(queue) {
            let now = Moment::now();
            self.change_queue(*queue, |queue, journal| queue.settle(&peer.id, *request, outcome, now, journal));
        }
    }

    /// In no fixed order, so that none is always last.
    fn make_all_due(&mut self) {
        let partitioned = self.links.iter().filter(|(_, link)| link.queue.is_partitioned());
        let mut queues: Vec<_> = partitioned.map(|(queue, _)| *queue).collect();
        fastrand::shuffle(&mut queues);
        self.balancing.due.extend(queues);
    }
}

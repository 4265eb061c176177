//! The running flow: its nodes, its queues, and what has yet to be written. One lock guards it all.
//!
//! Nothing slow happens under that lock. A worker claims a batch, works on it outside, and settles the outcome in one
//! step, so that the journal, whenever it is cut, holds only whole tasks.

mod agenda;
mod balancing;
mod junction;
mod post;
mod sharing;
mod wiring;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

pub use self::agenda::Agenda;
use self::balancing::Balancing;
pub use self::junction::{Concurrency, Valve};
pub use self::post::{Active, Job, Post, Wish};
pub use self::wiring::{Layout, LinkPlan, NodePlan};
use super::balanced::LoadBalancedQueue;
use super::entry::{Entry, QueueId};
use super::journal::Journal;
use super::provenance::{EventKind, Particulars, Recorder};
use super::queue::{Hunger, Pick, Stretch};
use super::shared::Shared;
use super::writer::Commits;
use super::{Error, Id, Moment, Result, Size};
use crate::component::{ComponentRef, Relationship, StateMap};
use crate::flowfile::Text;

#[derive(Default)]
pub struct Board {
    pub taps: super::tap::Taps,
    pub nodes: HashMap<Id, Node>,
    pub links: HashMap<QueueId, Link>,
    /// By the id of their group.
    valves: HashMap<Id, Valve>,
    pub agenda: Agenda,
    pub journal: Journal,
    pub commits: Commits,
    pub balancing: Balancing,
    pub states: HashMap<Id, Arc<StateMap>>,
    pub counters: HashMap<(Id, Text), i64>,
    pub sharing: sharing::Sharing,
    /// The queues that have room for what is swapped out.
    hungry: BTreeSet<QueueId>,
    /// The nodes that wait for the journal to be taken.
    stalled: BTreeSet<Id>,
    /// The nodes with acknowledgements that wait for a commit.
    awaiting: BTreeSet<Id>,
    pub closing: bool,
    pub closed: bool,
}

/// A processor, a port or a funnel.
pub struct Node {
    pub plan: NodePlan,
    pub incoming: Vec<QueueId>,
    pub outgoing: Vec<QueueId>,
    /// A processor has one from its start until it has stopped.
    pub post: Option<Post>,
    pub tally: Tally,
}

/// What a node has done since the engine was opened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub input: Size,
    pub output: Size,
    pub triggers: u64,
    pub busy: Duration,
}

/// A connection.
pub struct Link {
    pub connection: ComponentRef,
    pub source: Id,
    pub destination: Id,
    pub relationships: Vec<Relationship>,
    pub queue: LoadBalancedQueue,
    pub entered: Size,
    pub left: Size,
    /// The groups around it that have a valve.
    valves: Vec<Id>,
}

impl Board {
    pub fn link(&mut self, queue: QueueId) -> &mut Link {
        self.links.get_mut(&queue).expect("a connection outlives its FlowFiles and the tasks of its ends")
    }

    pub fn queue_of(&self, connection: &Id) -> Result<QueueId> {
        let found = self.links.iter().find(|(_, link)| link.connection.id == *connection);
        found.map(|(queue, _)| *queue).ok_or_else(|| Error::NotFound(format!("connection {connection}")))
    }

    /// The node that does this one's work: its stateless group's, or itself.
    pub fn doer<'a>(&'a self, id: &'a Id) -> &'a Id {
        self.nodes.get(id).and_then(|node| node.plan.enclosure.as_ref()).unwrap_or(id)
    }

    /// Queues a FlowFile, and has it stored.
    pub fn put(&mut self, queue: QueueId, entries: impl IntoIterator<Item = Entry>) -> Size {
        let (link, mut size) =
            (self.links.get_mut(&queue).expect("a connection outlives its source's tasks"), Size::default());
        for entry in entries {
            size += entry.size();
            self.taps.offer(queue, &entry);
            link.queue.put(entry, &mut self.journal);
        }
        link.entered += size;
        if !size.is_empty() {
            self.agenda.poke(&link.destination);
            self.stir(queue);
        }
        size
    }

    /// Has the writer and the courier look at a queue, if it may have work for them.
    fn stir(&mut self, id: QueueId) {
        let queue = &self.links[&id].queue;
        self.hungry.extend(queue.hunger().next().map(|_| id));
        self.balancing.due.extend(queue.is_partitioned().then_some(id));
    }

    /// Changes a queue in any way, and wakes whom that may concern.
    pub fn change_queue(&mut self, queue: QueueId, change: impl FnOnce(&mut LoadBalancedQueue, &mut Journal)) {
        self.shrink(queue, change);
        self.agenda.poke(&self.links[&queue].destination);
        self.stir(queue);
    }

    /// Changes a queue, wakes whom its room concerns, and says by how much it shrank.
    fn shrink(&mut self, queue: QueueId, change: impl FnOnce(&mut LoadBalancedQueue, &mut Journal)) -> Size {
        let link = self.links.get_mut(&queue).expect("a connection outlives its FlowFiles");
        let (was_full, before) = (link.queue.room() == 0, link.queue.size());
        change(&mut link.queue, &mut self.journal);
        if was_full {
            self.agenda.poke(&link.source);
        }
        if link.queue.size().is_empty() {
            let ports = link.valves.iter().flat_map(|group| &self.valves[group].ports);
            ports.for_each(|port| self.agenda.poke(port));
        }
        before - link.queue.size()
    }

    /// Lends up to `most` from the queues in turn. What has expired ends here.
    pub fn poll(&mut self, shared: &Shared, queues: &[QueueId], most: Size, now: Moment) -> Vec<Arc<Entry>> {
        let (mut taken, mut size) = (Vec::new(), Size::default());
        for &queue in queues {
            let link = self.link(queue);
            let lifetime = link.queue.policy().expiration;
            let is_expired = |entry: &Entry| lifetime.is_some_and(|lifetime| entry.has_outlived(lifetime, now));
            let mut entries = link.queue.local().poll(now, |entry| {
                if size.reaches(most) {
                    return Pick::Stop;
                }
                size += if is_expired(entry) { Size::default() } else { entry.size() };
                Pick::Take
            });
            let expired = entries.extract_if(.., |entry| is_expired(entry)).collect();
            taken.append(&mut entries);
            self.handle_expired_records(shared, queue, expired);
        }
        taken
    }

    /// Ends the life of every FlowFile in memory that has expired, whether or not its destination runs.
    pub fn expire(&mut self, shared: &Shared, now: Moment) {
        let expiring = self.links.iter().filter_map(|(queue, link)| Some((*queue, link.queue.policy().expiration?)));
        for (queue, lifetime) in expiring.collect::<Vec<_>>() {
            let expired = self.extract(queue, |entry| entry.has_outlived(lifetime, now));
            self.handle_expired_records(shared, queue, expired);
        }
    }

    /// Lends the wanted entries of all that a queue has in memory, in any partition.
    pub fn extract(&mut self, queue: QueueId, wanted: impl Fn(&Entry) -> bool) -> Vec<Arc<Entry>> {
        self.links.get_mut(&queue).map(|link| link.queue.extract(wanted, &mut self.journal)).unwrap_or_default()
    }

    fn handle_expired_records(&mut self, shared: &Shared, queue: QueueId, expired: Vec<Arc<Entry>>) {
        self.discard(shared, queue, expired, EventKind::Expire, "It outlived the connection's expiration");
    }

    /// Ends the life of lent entries of one queue.
    pub fn discard(
        &mut self,
        shared: &Shared,
        queue: QueueId,
        entries: Vec<Arc<Entry>>,
        kind: EventKind,
        why: &'static str,
    ) {
        let link = self.links.get(&queue).expect("the entries came from it");
        self.hungry.extend(link.queue.hunger().next().map(|_| queue));
        if !entries.is_empty() {
            let mut recorder = Recorder::new(shared, &link.connection, None);
            entries
                .iter()
                .for_each(|entry| recorder.note(kind, (&link.connection.id, entry), Particulars::because(why)));
            self.journal.record(recorder.finish());
            self.release(queue, entries.into_iter());
        }
    }

    /// Takes entries that were polled out of their queues and out of the store.
    pub fn acknowledge(&mut self, entries: Vec<Arc<Entry>>) -> Size {
        let (mut entries, mut total) = (entries.into_iter().peekable(), Size::default());
        while let Some(queue) = entries.peek().map(|entry| entry.key.queue()) {
            total += self.release(queue, std::iter::from_fn(|| entries.next_if(|it| it.key.queue() == queue)));
        }
        total
    }

    fn release(&mut self, queue: QueueId, entries: impl Iterator<Item = Arc<Entry>>) -> Size {
        let size = self.shrink(queue, |queue, journal| queue.acknowledge(entries, journal));
        self.link(queue).left += size;
        size
    }

    /// Returns an entry that was polled to its place.
    pub fn restore(&mut self, entry: Arc<Entry>, penalized_until: Moment) {
        let queue = entry.key.queue();
        let link = self.links.get_mut(&queue).expect("a connection outlives its FlowFiles");
        link.queue.restore(entry, penalized_until, &mut self.journal);
        self.agenda.poke(&link.destination);
        if link.queue.is_partitioned() {
            self.stir(queue);
        }
    }

    /// Puts a changed entry in the place of one that was polled.
    pub fn replace(&mut self, old: Arc<Entry>, new: Entry) {
        self.change_queue(old.key.queue(), |queue, journal| queue.replace(old, new, journal));
    }

    pub fn set_state(&mut self, component: &Id, state: Arc<StateMap>) {
        self.states.insert(component.clone(), state.clone());
        self.journal.states.insert(component.clone(), state);
    }

    /// How many FlowFiles a node may send before a connection pushes back. A loop to itself never does.
    pub fn room(&self, node: &Node) -> u64 {
        let onward =
            node.outgoing.iter().map(|queue| &self.links[queue]).filter(|link| link.source != link.destination);
        onward.map(|link| link.queue.room()).min().unwrap_or(u64::MAX)
    }

    /// Whether a node has input now. If a penalty is all that is in the way, it is woken when that ends.
    fn has_input(&mut self, id: &Id, now: Moment) -> bool {
        let mut ready = false;
        for queue in &self.nodes[id].incoming {
            let queue = self.links.get_mut(queue).expect("nodes are wired to links that exist").queue.local();
            ready |= queue.has_ready(now);
            queue.next_release().inspect(|release| self.agenda.poke_at(id, *release));
        }
        ready
    }

    /// The next thing for a worker to do. Ports and funnels are served on the way.
    pub fn claim(&mut self, shared: &Shared) -> Option<Job> {
        let now = Moment::now();
        let id = self.agenda.next(now)?;
        match self.nodes.get(&id)? {
            Node { post: Some(_), .. } => return self.claim_post(shared, &id, now),
            node if node.plan.passes_on => self.pass_on(shared, &id, now),
            _ => {}
        }
        None
    }

    /// Whether the node must wait for the store to catch up. If so, it is woken when it has.
    fn stalls(&mut self, id: &Id) -> bool {
        self.stalled.extend(self.journal.is_full().then(|| id.clone()));
        self.journal.is_full()
    }

    pub fn take_journal(&mut self) -> Journal {
        std::mem::take(&mut self.stalled).iter().for_each(|id| self.agenda.poke(id));
        std::mem::take(&mut self.journal)
    }

    /// The stretches to swap in. Once the present journal is committed, the store has all of each.
    pub fn take_hunger(&mut self) -> Vec<(QueueId, Hunger)> {
        let links = std::mem::take(&mut self.hungry).into_iter().filter_map(|id| Some((id, self.links.get(&id)?)));
        links.flat_map(|(id, link)| link.queue.hunger().map(move |hunger| (id, hunger))).collect()
    }

    pub fn swap_in(&mut self, queue: QueueId, hunger: Hunger, stretch: Stretch) {
        self.change_queue(queue, |queue, journal| queue.swap_in(hunger, stretch, journal));
    }

    /// Wakes the processors whose acknowledgements a commit may have made due.
    pub fn remind_sources(&mut self) {
        self.awaiting.iter().for_each(|id| self.agenda.poke(id));
    }

    /// Whether the next commit should begin at once.
    pub fn presses_writer(&self) -> bool {
        self.commits.is_demanded() || self.journal.is_full() || !self.hungry.is_empty() || self.closing
    }

    pub fn needs_writer(&self) -> bool {
        self.presses_writer() || (self.commits.idle && !self.journal.is_empty())
    }
}

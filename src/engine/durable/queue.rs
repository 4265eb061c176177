//! The FlowFiles of one partition of a connection.
//!
//! The head of the queue is in memory, in the order of its prioritizers. The rest is swapped out: it is in the store
//! alone, in the order of arrival. A FlowFile that is polled stays the queue's until it is acknowledged.

use std::collections::BTreeMap;
use std::ops::Add;
use std::sync::Arc;
use std::time::Duration;

use super::entry::{Entry, Key, QueueId};
use super::{Moment, Size};
use crate::flowfile::Text;

/// The most that a local partition keeps in memory, by [`Entry::weight`].
pub const RESIDENT: Size = Size { files: 20_000, bytes: 64 << 20 };

#[derive(Debug, Clone, PartialEq)]
pub struct Policy {
    /// The back pressure thresholds.
    pub limit: Size,
    pub expiration: Option<Duration>,
    pub prioritizers: Vec<Prioritizer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prioritizer {
    FirstInFirstOut,
    NewestFirst,
    OldestFirst,
    PriorityAttribute,
}

/// An entry's place by one prioritizer. The least goes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Number(i64),
    Text(Text),
    Missing,
}

/// One for each prioritizer. Without any it is `None`, which is quicker to compare than an empty list.
type Ranks = Option<Box<[Rank]>>;

impl Prioritizer {
    pub const CLASSES: [(&str, Self); 4] = [
        ("org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer", Self::FirstInFirstOut),
        ("org.apache.nifi.prioritizer.NewestFlowFileFirstPrioritizer", Self::NewestFirst),
        ("org.apache.nifi.prioritizer.OldestFlowFileFirstPrioritizer", Self::OldestFirst),
        ("org.apache.nifi.prioritizer.PriorityAttributePrioritizer", Self::PriorityAttribute),
    ];

    fn rank(self, entry: &Entry) -> Rank {
        match self {
            Self::FirstInFirstOut => Rank::Number(entry.key.0),
            Self::NewestFirst => Rank::Number(-entry.lineage.began.0),
            Self::OldestFirst => Rank::Number(entry.lineage.began.0),
            Self::PriorityAttribute => match entry.file.get("priority") {
                None => Rank::Missing,
                Some(text) => text.trim().parse().map_or_else(|_| Rank::Text(text.into()), Rank::Number),
            },
        }
    }
}

/// What a poll's filter says of each entry in turn.
pub enum Pick {
    Take,
    Skip,
    Stop,
}

/// Where a queue's FlowFiles are.
#[derive(Debug, Clone, Copy, Default)]
pub struct Diagnostics {
    /// In memory, penalized or not.
    pub active: Size,
    pub penalized: u64,
    pub swapped: Size,
    /// Polled, and not yet acknowledged.
    pub in_flight: Size,
}

impl Diagnostics {
    pub fn size(&self) -> Size {
        self.active + self.swapped + self.in_flight
    }
}

impl Add for Diagnostics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            active: self.active + other.active,
            penalized: self.penalized + other.penalized,
            swapped: self.swapped + other.swapped,
            in_flight: self.in_flight + other.in_flight,
        }
    }
}

/// The keys to swap in: from `from`, short of `end`, until their weight reaches `most`.
#[derive(Debug, Clone, Copy)]
pub struct Hunger {
    pub from: Key,
    pub end: Key,
    pub most: Size,
}

/// What the store has read for a [`Hunger`], up to the key `until`. `read` counts the entries that were damaged too.
pub struct Stretch {
    pub entries: Vec<Entry>,
    pub read: Size,
    pub until: Key,
}

pub struct Queue {
    policy: Policy,
    /// The most that it keeps in memory. Half of that is swapped in at a time.
    capacity: Size,
    ready: BTreeMap<(Ranks, Key), Arc<Entry>>,
    penalized: BTreeMap<(Moment, Key), Arc<Entry>>,
    sizes: Diagnostics,
    weight: u64,
    /// The keys from here to `next` are swapped out.
    swapped_from: Key,
    next: Key,
}

impl Queue {
    pub fn new(id: QueueId, policy: Policy, capacity: Size) -> Self {
        let (ready, penalized, sizes) = Default::default();
        let first = Key::first_of(id);
        Self { policy, capacity, ready, penalized, sizes, weight: 0, swapped_from: first, next: first }
    }

    /// Takes over what the store had for this queue, all of it swapped out.
    pub fn recover(&mut self, stored: Size, last: Key) {
        (self.sizes.swapped, self.next) = (stored, last.next());
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn set_policy(&mut self, policy: Policy) {
        if std::mem::replace(&mut self.policy, policy).prioritizers != self.policy.prioritizers {
            std::mem::take(&mut self.ready).into_values().for_each(|entry| self.make_ready(entry));
        }
    }

    pub fn size(&self) -> Size {
        self.sizes.size()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        Diagnostics { penalized: self.penalized.len() as u64, ..self.sizes }
    }

    /// The key that the next arrival gets.
    pub fn next_key(&self) -> Key {
        self.next
    }

    /// Gives the entry its key. The caller must store it, since the queue may keep only its size.
    pub fn put(&mut self, mut entry: Entry) -> Arc<Entry> {
        entry.key = self.next;
        self.next = self.next.next();
        let entry = Arc::new(entry);
        if self.sizes.swapped.is_empty() && !self.resident().reaches(self.capacity) {
            self.admit(entry.clone(), entry.penalized_until);
            self.swapped_from = self.next;
        } else {
            self.sizes.swapped += entry.size();
        }
        entry
    }

    /// Whether a poll would find something now.
    pub fn has_ready(&mut self, now: Moment) -> bool {
        while let Some(due) = self.penalized.first_entry().filter(|first| first.key().0 <= now) {
            let entry = due.remove();
            self.make_ready(entry);
        }
        !self.ready.is_empty()
    }

    /// When the first penalty ends.
    pub fn next_release(&self) -> Option<Moment> {
        self.penalized.keys().next().map(|(until, _)| *until)
    }

    /// Lends the entries that the filter picks, best first. Each must be acknowledged or returned.
    pub fn poll(&mut self, now: Moment, mut filter: impl FnMut(&Entry) -> Pick) -> Vec<Arc<Entry>> {
        self.has_ready(now);
        let (mut taken, mut skipped) = (Vec::new(), Vec::new());
        while let Some(first) = self.ready.first_entry() {
            match filter(first.get()) {
                Pick::Take => taken.push(first.remove()),
                Pick::Skip => skipped.push(first.remove_entry()),
                Pick::Stop => break,
            }
        }
        self.ready.extend(skipped);
        self.lend(taken)
    }

    /// Like [`Queue::poll`], but of all that are in memory, penalized or not.
    pub fn extract(&mut self, wanted: impl Fn(&Entry) -> bool) -> Vec<Arc<Entry>> {
        let mut taken = Vec::new();
        let mut stays = |entry: &Arc<Entry>| {
            let leaves = wanted(entry);
            taken.extend(leaves.then(|| entry.clone()));
            !leaves
        };
        self.ready.retain(|_, entry| stays(entry));
        self.penalized.retain(|_, entry| stays(entry));
        self.lend(taken)
    }

    /// Counts an entry that it does not hold, as if it had lent it.
    pub fn count_as_lent(&mut self, entry: &Entry) {
        self.sizes.in_flight += entry.size();
    }

    /// Forgets a lent entry.
    pub fn acknowledge(&mut self, entry: &Entry) {
        self.sizes.in_flight -= entry.size();
    }

    /// Puts an acknowledged entry back in its old place, where it waits until the given moment.
    pub fn admit(&mut self, entry: Arc<Entry>, penalized_until: Moment) {
        self.sizes.active += entry.size();
        self.weight += entry.weight();
        if penalized_until == Moment::default() {
            self.make_ready(entry);
        } else {
            self.penalized.insert((penalized_until, entry.key), entry);
        }
    }

    /// Those in memory, in the order in which they would be polled, each with the end of its penalty.
    pub fn list(&self) -> impl Iterator<Item = (&Arc<Entry>, Moment)> {
        let ready = self.ready.values().map(|entry| (entry, Moment::default()));
        ready.chain(self.penalized.iter().map(|((until, _), entry)| (entry, *until)))
    }

    /// What is swapped out, if anything.
    pub fn unread(&self) -> Option<Hunger> {
        let most = self.capacity.half();
        (!self.sizes.swapped.is_empty()).then_some(Hunger { from: self.swapped_from, end: self.next, most })
    }

    /// Whether there is room for a stretch.
    pub fn is_hungry(&self) -> bool {
        !self.resident().reaches(self.capacity.half())
    }

    /// Takes what the store has read, and lends it at once.
    pub fn swap_in(&mut self, Stretch { entries, read, until }: Stretch) -> Vec<Arc<Entry>> {
        self.sizes.swapped -= read;
        self.swapped_from = until;
        if until == self.next {
            self.sizes.swapped = Size::default();
        }
        entries.into_iter().inspect(|entry| self.count_as_lent(entry)).map(Arc::new).collect()
    }

    fn resident(&self) -> Size {
        Size { files: self.sizes.active.files, bytes: self.weight }
    }

    fn make_ready(&mut self, entry: Arc<Entry>) {
        let ranks = self.policy.prioritizers.iter().map(|prioritizer| prioritizer.rank(&entry));
        self.ready.insert(((ranks.len() > 0).then(|| ranks.collect()), entry.key), entry);
    }

    fn lend(&mut self, entries: Vec<Arc<Entry>>) -> Vec<Arc<Entry>> {
        for entry in &entries {
            self.sizes.active -= entry.size();
            self.sizes.in_flight += entry.size();
            self.weight -= entry.weight();
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::super::entry::Lineage;
    use super::*;
    use crate::flowfile::FlowFile;

    fn queue(prioritizers: Vec<Prioritizer>) -> Queue {
        Queue::new(1, Policy { limit: Size { files: 3, bytes: 10 }, expiration: None, prioritizers }, RESIDENT)
    }

    fn entry(content: &str, priority: Option<&str>, began: i64) -> Entry {
        let mut file = FlowFile::new(content);
        priority.inspect(|priority| file.set("priority", *priority));
        Entry::arriving(file, Lineage { began: Moment(began), ..Lineage::default() }, Moment(0))
    }

    fn text(entries: &[Arc<Entry>]) -> String {
        entries.iter().map(|entry| str::from_utf8(entry.file.content().as_slice().unwrap()).unwrap()).collect()
    }

    #[rstest::rstest]
    #[case(vec![], "abcde")]
    #[case(vec![Prioritizer::FirstInFirstOut, Prioritizer::OldestFirst], "abcde")]
    #[case(vec![Prioritizer::OldestFirst], "cebad")]
    #[case(vec![Prioritizer::NewestFirst], "dabec")]
    #[case(vec![Prioritizer::PriorityAttribute], "dcbae")]
    #[case(vec![Prioritizer::PriorityAttribute, Prioritizer::OldestFirst], "dcbea")]
    fn prioritizers_order_what_is_queued_already(#[case] prioritizers: Vec<Prioritizer>, #[case] expected: &str) {
        let mut queue = queue(Vec::new());
        let entries = [("a", None, 4), ("b", Some("A"), 3), ("c", Some("10"), 1), ("d", Some("9"), 5), ("e", None, 2)];
        entries.into_iter().for_each(|(content, priority, began)| _ = queue.put(entry(content, priority, began)));
        queue.set_policy(Policy { prioritizers, ..queue.policy().clone() });
        assert_eq!(text(&queue.poll(Moment(0), |_| Pick::Take)), expected);
    }

    #[test]
    fn a_lent_entry_counts_until_it_is_acknowledged_and_returns_to_its_place() {
        let mut queue = queue(Vec::new());
        ["a", "b", "c"].into_iter().for_each(|content| _ = queue.put(entry(content, None, 0)));
        let second = Key::first_of(1).next();
        let lent = queue.poll(Moment(0), |entry| if entry.key == second { Pick::Take } else { Pick::Skip });
        assert_eq!((text(&lent).as_str(), queue.size().files), ("b", 3));
        queue.acknowledge(&lent[0]);
        assert_eq!(queue.size().files, 2);
        queue.admit(lent[0].clone(), Moment(5));
        assert_eq!(queue.next_release(), Some(Moment(5)));
        assert_eq!(text(&queue.poll(Moment(5), |_| Pick::Take)), "abc");
    }
}

//! The batches of one partition that are on their way to its peer, and what is known of that peer.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::receipt::{Ticket, Verdict};
use crate::engine::durable::entry::{Entry, Key};
use crate::engine::durable::queue::{Pick, Queue};
use crate::engine::durable::{Id, Moment, Size};

/// A batch is closed when it reaches this.
const BATCH: Size = Size { files: 1000, bytes: 16 << 20 };
/// No further batch leaves while this many, or this many bytes, are unanswered.
const WINDOW: usize = 4;
const WINDOW_BYTES: u64 = 256 << 20;
/// A peer that is full or silent is asked ever less often, down to this.
const PAUSE: Duration = Duration::from_millis(500);
/// How long a FlowFile whose content cannot be read is left out of the batches.
const ASIDE: Duration = Duration::from_secs(5);

/// What is to be said to a peer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Here is a batch.
    Deliver(Ticket),
    /// Did you take this batch? If not, never do. With zero, it only asks for room.
    Ask(u64),
}

/// What came of a request.
#[derive(Debug, Clone, Copy)]
pub enum Outcome {
    Answered(Verdict),
    /// The peer does not have the connection yet.
    NoConnection,
    /// It failed before its end was sent, so the peer cannot have acted on it.
    Unsent,
    Unanswered,
}

/// A batch as it is stored, before any of it is sent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub number: u64,
    /// In order.
    pub keys: Vec<Key>,
}

struct Batch {
    manifest: Manifest,
    /// They are lent by the partition's queue. After a restart they come as they are swapped in.
    entries: Vec<Arc<Entry>>,
    /// Whether the peer may have it or not. It then goes nowhere else until the peer has said.
    in_doubt: bool,
}

impl Batch {
    fn size(&self) -> Size {
        self.entries.iter().map(|entry| entry.size()).sum()
    }

    fn is_whole(&self, queue: &Queue) -> bool {
        queue.unread().is_none_or(|unread| self.manifest.keys.last() < Some(&unread.from))
    }
}

#[derive(Default)]
pub struct Outbox {
    pub peer: Id,
    /// Oldest first.
    batches: Vec<Batch>,
    latest: u64,
    /// A batch that never left. Those after it wait at the peer until it is told so.
    void: u64,
    /// What the peer last said, unless something has failed since.
    room: Option<Size>,
    /// The last batch that has been answered. The room in an answer that it overtook does not allow for it.
    answered: u64,
    asking: bool,
    /// Whether the peer could not be reached, or was in no state to receive, when it was last tried.
    pub failing: bool,
    pause: Duration,
    not_before: Moment,
    /// What is left out of the batches, and until when.
    aside: BTreeSet<Key>,
    aside_until: Moment,
}

impl Outbox {
    /// All that was under way when the engine ended is in doubt.
    pub fn new(peer: Id, manifests: Vec<Manifest>) -> Self {
        let latest = manifests.last().map_or(0, |last| last.number);
        let batches = manifests.into_iter().map(|manifest| Batch { manifest, entries: Vec::new(), in_doubt: true });
        Self { peer, batches: batches.collect(), latest, ..Self::default() }
    }

    pub fn manifests(&self) -> Vec<Manifest> {
        self.batches.iter().map(|batch| batch.manifest.clone()).collect()
    }

    pub fn len(&self) -> usize {
        self.batches.len()
    }

    pub fn is_idle(&self) -> bool {
        self.batches.is_empty() && !self.asking
    }

    pub fn in_doubt(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.batches.iter().filter(|batch| batch.in_doubt).flat_map(|batch| &batch.entries)
    }

    /// Whether a batch has entries that are still swapped out.
    pub fn lacks_entries(&self, queue: &Queue) -> bool {
        self.batches.iter().any(|batch| !batch.is_whole(queue))
    }

    pub fn set_aside(&mut self, keys: Vec<Key>, now: Moment) {
        self.aside.extend(keys);
        self.aside_until = now + ASIDE;
    }

    /// When it may have something to say, though nothing else has happened.
    pub fn pauses(&self) -> [Moment; 2] {
        [self.not_before, self.aside_until]
    }

    /// Keeps an entry that was swapped in, if it is part of a batch.
    pub fn reclaim(&mut self, entry: &Arc<Entry>) -> bool {
        let batch = self.batches.iter_mut().find(|batch| batch.manifest.keys.binary_search(&entry.key).is_ok());
        batch.map(|batch| batch.entries.push(entry.clone())).is_some()
    }

    /// Takes entries out of the batches in doubt. To end one here repeats nothing, whatever the peer did.
    pub fn extract(&mut self, queue: &Queue, wanted: impl Fn(&Entry) -> bool) -> Vec<Arc<Entry>> {
        let mut taken = Vec::new();
        for batch in self.batches.iter_mut().filter(|batch| batch.in_doubt) {
            taken.extend(batch.entries.extract_if(.., |entry| wanted(entry)));
        }
        self.batches.retain(|batch| !(batch.entries.is_empty() && batch.is_whole(queue)));
        taken
    }

    /// Ends the batches in doubt, with no word from the peer.
    pub fn give_up(&mut self) -> Option<Vec<Arc<Entry>>> {
        let batches: Vec<_> = self.batches.extract_if(.., |batch| batch.in_doubt).collect();
        (!batches.is_empty()).then(|| batches.into_iter().flat_map(|batch| batch.entries).collect())
    }

    /// What to say to the peer now, if anything, and the entries that it is about.
    pub fn next(
        &mut self,
        queue: &mut Queue,
        is_connected: bool,
        heeds_room: bool,
        now: Moment,
    ) -> Option<(Request, Vec<Arc<Entry>>)> {
        // A clock that is set back holds nothing up.
        if self.asking || (now < self.not_before && self.not_before <= now + PAUSE) {
            return None;
        }
        // A question decides all earlier batches too, so it waits for those that are still on their way.
        if self.batches.iter().any(|batch| batch.in_doubt) {
            let oldest = &self.batches[0];
            self.asking = oldest.in_doubt && oldest.is_whole(queue);
            return self.asking.then(|| (Request::Ask(oldest.manifest.number), oldest.entries.clone()));
        }
        if self.batches.first().is_some_and(|oldest| oldest.manifest.number < self.void) {
            return None;
        }
        if !is_connected || !(queue.has_ready(Moment::NEVER) || self.failing || self.void > 0) {
            return None;
        }
        let under_way: Size = self.batches.iter().map(Batch::size).sum();
        let room = self.room.filter(|_| self.void == 0);
        match room.map(|room| if heeds_room { room - under_way } else { BATCH }) {
            Some(room) if room.files > 0 && room.bytes > 0 => {
                let is_open = self.batches.len() < WINDOW && under_way.bytes < WINDOW_BYTES;
                is_open.then(|| self.seal(queue, room, now))?
            }
            // Their answers will tell.
            Some(_) if !self.batches.is_empty() => None,
            _ => {
                self.asking = true;
                Some((Request::Ask(self.void), Vec::new()))
            }
        }
    }

    fn seal(&mut self, queue: &mut Queue, room: Size, now: Moment) -> Option<(Request, Vec<Arc<Entry>>)> {
        if now >= self.aside_until {
            self.aside.clear();
        }
        let mut size = Size::default();
        // A penalty travels with its FlowFile.
        let entries = queue.poll(Moment::NEVER, |entry| {
            if size.reaches(room) || size.reaches(BATCH) {
                return Pick::Stop;
            }
            if self.aside.contains(&entry.key) {
                return Pick::Skip;
            }
            size += entry.size();
            Pick::Take
        });
        if entries.is_empty() {
            return None;
        }
        // With the time in it, a number that was forgotten in a crash is not used again.
        self.latest = self.latest.saturating_add(1).max(now.0 as u64);
        let (number, number_of) = (self.latest, |batch: &Batch| batch.manifest.number);
        let (after, oldest) = (self.batches.last().map(number_of), self.batches.first().map_or(number, number_of));
        let mut keys: Vec<_> = entries.iter().map(|entry| entry.key).collect();
        keys.sort_unstable();
        let manifest = Manifest { number, keys };
        self.batches.push(Batch { manifest, entries: entries.clone(), in_doubt: false });
        Some((Request::Deliver(Ticket { number, after, oldest }), entries))
    }

    /// Takes note of an outcome. If that settles a batch, it gives its entries, and whether the peer has them.
    pub fn settle(&mut self, request: Request, outcome: Outcome, now: Moment) -> Option<(Vec<Arc<Entry>>, bool)> {
        let (Request::Deliver(Ticket { number, .. }) | Request::Ask(number)) = request;
        let is_delivery = matches!(request, Request::Deliver(_));
        self.asking &= is_delivery;
        let taken = match outcome {
            Outcome::Answered(Verdict { taken, latest, room }) => {
                self.latest = self.latest.max(latest);
                self.void = if latest >= self.void { 0 } else { self.void };
                if !taken || number >= self.answered {
                    (self.room, self.failing) = (room.filter(|_| taken || !is_delivery), room.is_none());
                }
                self.answered = self.answered.max(number);
                Some(taken)
            }
            Outcome::NoConnection | Outcome::Unsent | Outcome::Unanswered => {
                (self.room, self.failing) = (None, !matches!(outcome, Outcome::NoConnection));
                let never_left = is_delivery && matches!(outcome, Outcome::Unsent);
                self.void = self.void.max(if never_left { number } else { 0 });
                never_left.then_some(false)
            }
        };
        let has_room = self.room.is_some_and(|room| room.files > 0 && room.bytes > 0);
        // A peer with a full disk may answer every question and yet take nothing.
        if taken == Some(true) {
            self.pause = Duration::ZERO;
        } else if !has_room {
            self.pause = (self.pause * 2).clamp(PAUSE / 128, PAUSE);
            self.not_before = now + self.pause;
        }

        let index = self.batches.iter().position(|batch| batch.manifest.number == number)?;
        self.batches[index].in_doubt = true;
        taken.map(|taken| (self.batches.remove(index).entries, taken))
    }
}

//! Gathers FlowFiles in bins until it is time to merge them.
//!
//! NiFi looks at its bins after each thousand FlowFiles and whenever its queue runs dry. So does this, however the
//! engine divides the input, and the same FlowFiles therefore make the same bundles.

use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;

use super::{Session, Supply, choices};
use crate::flowfile::{Attributes, FlowFile, Text, UUID};

const REVIEW_AFTER: usize = 1000;

/// What a processor gathers for one bundle.
pub trait Bin {
    fn fill(&self) -> Fill;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fill {
    /// It is below a minimum.
    Short,
    /// It may be merged when nothing more is waiting.
    Enough,
    /// It may be merged, and FlowFiles keep passing it by.
    Crowded,
    /// It takes no more.
    Full,
}

/// Why a bin is to be merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    /// It has reached at least its minimum.
    Filled,
    /// It has grown too old, or the input has ended.
    Aged,
    /// There were too many bins, and it was the oldest.
    Evicted,
}

pub struct Closed<B> {
    pub bin: B,
    pub why: Closing,
    pub opened: Timestamp,
}

struct Open<B> {
    bin: B,
    serial: u64,
    opened: Timestamp,
}

pub struct Bins<B> {
    most: usize,
    max_age: Option<Duration>,
    groups: HashMap<Option<Text>, Vec<Open<B>>>,
    closed: Vec<Closed<B>>,
    serial: u64,
    unreviewed: usize,
    filled_since_review: bool,
}

impl<B: Bin> Default for Bins<B> {
    fn default() -> Self {
        Self::new(usize::MAX, None)
    }
}

impl<B: Bin> Bins<B> {
    pub fn new(most: usize, max_age: Option<Duration>) -> Self {
        let (groups, closed) = Default::default();
        Self { most, max_age, groups, closed, serial: 0, unreviewed: 0, filled_since_review: false }
    }

    /// Offers an item to each bin of its group, oldest first. `offer` gives it back if the bin has no room, and
    /// `open` makes a bin for one that nobody took.
    pub fn place<T>(
        &mut self,
        group: &Option<Text>,
        item: T,
        now: Timestamp,
        mut offer: impl FnMut(&mut B, T) -> Option<T>,
        open: impl FnOnce(T) -> B,
    ) {
        let bins = match self.groups.get_mut(group) {
            Some(bins) => bins,
            None => self.groups.entry(group.clone()).or_default(),
        };
        let (mut index, mut unplaced) = (0, item);
        loop {
            let Some(candidate) = bins.get_mut(index) else {
                self.serial += 1;
                bins.push(Open { bin: open(unplaced), serial: self.serial, opened: now });
                break;
            };
            let Some(refused) = offer(&mut candidate.bin, unplaced) else { break };
            (index, unplaced) = (index + 1, refused);
        }
        if bins[index].bin.fill() == Fill::Full {
            self.closed.push(bins.remove(index).close(Closing::Filled));
            self.filled_since_review = true;
        }
        self.unreviewed += 1;
        if self.unreviewed == REVIEW_AFTER {
            self.review();
        }
    }

    /// Closes the group's oldest bin, if it has one, and gives it for a last word.
    pub fn close_oldest_of(&mut self, group: &Option<Text>) -> Option<&mut B> {
        let bins = self.groups.get_mut(group).filter(|bins| !bins.is_empty())?;
        self.closed.push(bins.remove(0).close(Closing::Filled));
        self.closed.last_mut().map(|closed| &mut closed.bin)
    }

    /// Adds a bin that is closed from the start.
    pub fn add_closed(&mut self, bin: B, now: Timestamp) {
        self.closed.push(Closed { bin, why: Closing::Filled, opened: now });
    }

    /// The bins to merge now. Call it at the end of each trigger: it asks for a wake-up for those that stay.
    pub fn due(&mut self, session: &mut Session) -> Vec<Closed<B>> {
        let supply = if session.waiting() > 0 { Supply::Flowing } else { session.supply() };
        if supply != Supply::Flowing {
            self.review();
            self.close_where(Closing::Filled, |open| open.bin.fill() >= Fill::Enough);
        }
        if supply == Supply::Ended {
            self.close_where(Closing::Aged, |_| true);
        } else if let Some(max_age) = self.max_age {
            let (now, expiry) = (session.now(), |open: &Open<B>| open.opened.checked_add(max_age).ok());
            self.close_where(Closing::Aged, |open| expiry(open).is_some_and(|expiry| expiry <= now));
            if let Some(next) = self.open().filter_map(expiry).min() {
                session.wake_at(next);
            }
        }
        std::mem::take(&mut self.closed)
    }

    /// Brings the number of bins within the limit. Those that have their minimum go before any is merged short.
    fn review(&mut self) {
        let before = self.closed.len();
        self.close_where(Closing::Filled, |open| open.bin.fill() >= Fill::Crowded);
        let made_room = std::mem::take(&mut self.filled_since_review) || self.closed.len() > before;
        self.unreviewed = 0;
        if !made_room {
            self.evict(self.excess().min(1));
        }
        if self.excess() > 0 {
            self.close_where(Closing::Filled, |open| open.bin.fill() >= Fill::Enough);
            self.evict(self.excess());
        }
    }

    /// Closes the oldest bins beyond the limit at once, without waiting for a review.
    pub fn evict_excess(&mut self) {
        self.evict(self.excess());
    }

    fn excess(&self) -> usize {
        self.open().count().saturating_sub(self.most)
    }

    fn evict(&mut self, count: usize) {
        if count > 0 {
            let mut serials: Vec<_> = self.open().map(|open| open.serial).collect();
            let youngest = *serials.select_nth_unstable(count - 1).1;
            self.close_where(Closing::Evicted, |open| open.serial <= youngest);
        }
    }

    fn open(&self) -> impl Iterator<Item = &Open<B>> {
        self.groups.values().flatten()
    }

    fn close_where(&mut self, why: Closing, due: impl Fn(&Open<B>) -> bool) {
        let mut closing = Vec::new();
        self.groups.retain(|_, bins| {
            closing.extend(bins.extract_if(.., |open| due(open)));
            !bins.is_empty()
        });
        closing.sort_by_key(|open| open.serial);
        self.closed.extend(closing.into_iter().map(|open| open.close(why)));
    }
}

impl<B> Open<B> {
    fn close(self, why: Closing) -> Closed<B> {
        Closed { bin: self.bin, why, opened: self.opened }
    }
}

choices!(pub AttributeStrategy {
    /// Keep an attribute that every FlowFile has, with one value.
    Common = "Keep Only Common Attributes",
    /// Keep an attribute unless two FlowFiles give it different values.
    Unique = "Keep All Unique Attributes",
});

impl AttributeStrategy {
    /// The attributes that a bundle inherits.
    pub fn merge(self, files: &[FlowFile]) -> Attributes {
        let all = files.iter().map(FlowFile::attributes);
        let mut merged = match self {
            Self::Common => Attributes::common(all),
            Self::Unique => {
                let mut values = indexmap::IndexMap::<_, _, foldhash::fast::RandomState>::default();
                for (name, value) in all.flat_map(Attributes::iter) {
                    values.entry(name).or_insert(Some(value)).take_if(|known| *known != value);
                }
                values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
            }
        };
        merged.remove(UUID);
        merged
    }
}

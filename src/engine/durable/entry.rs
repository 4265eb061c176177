//! A FlowFile in a queue.

use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Moment, Size};
use crate::flowfile::{Dates, FlowFile};

/// The number by which the store knows a connection's local partition, and so its queue, or another of its partitions.
pub type QueueId = u32;

/// A queue's number, above a count of its arrivals. So a queue is one range of keys, in the order of arrival.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub i64);

impl Key {
    const ARRIVAL_BITS: u32 = 43;
    pub const MOST_QUEUES: QueueId = (1 << (62 - Self::ARRIVAL_BITS)) - 1;
    /// The numbers of the partitions that are not local.
    pub const PARTITIONS: RangeInclusive<QueueId> = Self::MOST_QUEUES + 1..=2 * Self::MOST_QUEUES;

    pub fn first_of(queue: QueueId) -> Self {
        Self(i64::from(queue) << Self::ARRIVAL_BITS)
    }

    pub fn last_of(queue: QueueId) -> Self {
        Self(Self::first_of(queue).0 | ((1 << Self::ARRIVAL_BITS) - 1))
    }

    pub fn queue(self) -> QueueId {
        (self.0 >> Self::ARRIVAL_BITS) as QueueId
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Debug)]
pub struct Entry {
    pub key: Key,
    /// Its content is in memory, and small, or in the vault.
    pub file: FlowFile,
    pub lineage: Lineage,
    pub queued: Moment,
    pub penalized_until: Moment,
    /// The content file that its row uses, once a row that leaves its small content to a shelf is committed.
    pub shelved_in: OnceLock<u64>,
}

impl Entry {
    /// An entry that its queue has yet to give a key.
    pub fn arriving(file: FlowFile, lineage: Lineage, now: Moment) -> Self {
        let file = file.with_dates(lineage.dates());
        let (key, penalized_until, shelved_in) = Default::default();
        Self { key, file, lineage, queued: now, penalized_until, shelved_in }
    }

    pub fn size(&self) -> Size {
        Size::of(&self.file)
    }

    /// Whether it has been in the flow for longer than this.
    pub fn has_outlived(&self, lifetime: Duration, now: Moment) -> bool {
        self.lineage.entered + lifetime < now
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> u64 {
        512 + self.file.content().as_slice().map_or(0, |bytes| bytes.len() as u64)
    }
}

/// What a FlowFile keeps from queue to queue, besides its attributes and content.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Lineage {
    /// When it was made.
    pub entered: Moment,
    /// When its oldest ancestor was.
    pub began: Moment,
    pub claim: Claim,
}

impl Lineage {
    pub fn dates(&self) -> Dates {
        Dates { entered: self.entered.0 / 1_000_000, began: self.began.0 / 1_000_000 }
    }
}

/// Where content can be found again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub size: u64,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Nowhere,
    /// Beside a batch of provenance events, for as long as that is retained.
    Archive {
        batch: u64,
        offset: u64,
    },
    Vault {
        file: u64,
        offset: u64,
    },
}

impl Claim {
    pub fn vault_file(&self) -> Option<u64> {
        match self.place {
            Place::Vault { file, .. } => Some(file),
            _ => None,
        }
    }
}

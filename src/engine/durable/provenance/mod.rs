//! What happened to each FlowFile.
//!
//! The events of one task are one row, written in the commit that moves its FlowFiles. Nothing is indexed:
//! a search reads the rows, which retention keeps bounded.

mod page;
mod recorder;
mod search;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use self::recorder::Recorder;
pub use self::search::{Found, Provenance, Query, Side};
use super::entry::{Claim, Lineage};
use super::store::{Lease, Shelf};
use super::{Id, Moment};
use crate::flowfile::{Attributes, Text};

/// An event's id is its batch's number, above its index in that batch.
const INDEX_BITS: u32 = 16;

/// How much provenance is kept. The oldest goes first.
#[derive(Debug, Clone, Copy)]
pub struct Retention {
    /// With zero, nothing is recorded.
    pub bytes: u64,
    pub age: Duration,
    /// Whether each version of a FlowFile's content is kept beside its events, for viewing and replay.
    pub content: bool,
}

impl Default for Retention {
    fn default() -> Self {
        Self { bytes: 1 << 30, age: Duration::from_secs(30 * 86_400), content: true }
    }
}

/// These are stored by their position, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EventKind {
    Create,
    Receive,
    Fetch,
    Send,
    Drop,
    Expire,
    Fork,
    Join,
    Clone,
    ContentModified,
    AttributesModified,
    Route,
    Replay,
}

/// Up to format 3, these fields are stored in this order.
#[derive(Debug, Clone, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    /// The FlowFile's attributes after the event.
    pub attributes: Attributes,
    /// The former value of each attribute that the event changed.
    pub previous: Vec<(Text, Option<Text>)>,
    /// Its `claim` is the content after the event.
    pub lineage: Lineage,
    /// The connection that the FlowFile was taken from, and its content then.
    pub source: Option<(Id, Claim)>,
    pub parents: Vec<Text>,
    pub children: Vec<Text>,
    pub relationship: Option<Text>,
    pub transit_uri: Option<String>,
    pub details: Option<Text>,
}

impl Event {
    pub fn uuid(&self) -> &str {
        self.attributes.get(crate::flowfile::UUID).unwrap_or_default()
    }

    pub fn attributes_before(&self) -> Attributes {
        let mut attributes = self.attributes.clone();
        for (name, value) in &self.previous {
            match value {
                Some(value) => attributes.set(name, value),
                None => attributes.remove(name),
            }
        }
        attributes
    }
}

/// What only some kinds of [`Event`] have.
#[derive(Clone, Copy, Default)]
pub struct Particulars<'a> {
    pub parents: &'a [Text],
    pub children: &'a [Text],
    pub relationship: Option<&'a str>,
    pub transit_uri: Option<&'a str>,
    pub details: Option<&'a str>,
}

impl<'a> Particulars<'a> {
    pub fn family(parents: &'a [Text], children: &'a [Text]) -> Self {
        Self { parents, children, ..Self::default() }
    }

    pub fn transit(uri: &'a str) -> Self {
        Self { transit_uri: Some(uri), ..Self::default() }
    }

    pub fn because(details: &'a str) -> Self {
        Self { details: Some(details), ..Self::default() }
    }
}

/// How many events the column `events` holds, unless it is damaged.
pub(super) fn count_events(stored: &[u8]) -> Option<usize> {
    Some(page::Encoded::of(stored)?.decode()?.events.len())
}

/// One row of provenance, ready to be written.
#[derive(Default)]
pub struct Batch {
    pub number: u64,
    pub time: Moment,
    pub component: Id,
    pub events: Vec<u8>,
    /// These are stored one after the other.
    pub contents: Vec<Bytes>,
    /// The vault's file that the task made, and its size.
    pub file: Option<(Arc<Lease>, u64)>,
    /// Where its events and contents are, once they are in a file.
    pub shelf: OnceLock<(Shelf, Arc<Lease>)>,
}

impl Batch {
    pub fn contents_size(&self) -> u64 {
        self.contents.iter().map(|content| content.len() as u64).sum()
    }

    pub fn memory(&self) -> u64 {
        100 + self.events.len() as u64 + self.contents_size()
    }

    /// What it counts for against the retention.
    pub fn weight(&self) -> u64 {
        self.memory() + self.file.as_ref().map_or(0, |(_, size)| *size)
    }
}

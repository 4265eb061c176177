//! What happened to each FlowFile.
//!
//! The events of one task are one compressed row, written in the commit that moves its FlowFiles. Nothing is indexed:
//! a search reads the rows, which retention keeps bounded.

mod recorder;
mod search;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::recorder::Recorder;
pub use self::search::{Found, Provenance, Query, Side};
use super::entry::{Claim, Lineage};
use super::store::Lease;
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

#[derive(Debug, Clone, Serialize, Deserialize)]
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

/// What the column `events` holds, before compression.
#[derive(Serialize, Deserialize)]
struct Page {
    component_type: Text,
    component_name: Text,
    events: Vec<Event>,
}

/// How many events the column `events` holds, unless it is damaged.
pub(super) fn count_events(compressed: &[u8]) -> Option<usize> {
    let (size, block) = lz4_flex::block::uncompressed_size(compressed).ok()?;
    // LZ4 cannot compress further than this, so a larger size is not worth its memory.
    let encoded = lz4_flex::decompress(block, size.min(block.len() * 255)).ok()?;
    postcard::from_bytes::<Page>(&encoded).ok().map(|page| page.events.len())
}

/// One row of provenance, ready to be written.
pub struct Batch {
    pub number: u64,
    pub time: Moment,
    pub component: Id,
    pub events: Vec<u8>,
    pub contents: Vec<u8>,
    /// The vault's file that the task made, and its size.
    pub file: Option<(Arc<Lease>, u64)>,
}

impl Batch {
    pub fn memory(&self) -> u64 {
        (100 + self.events.len() + self.contents.len()) as u64
    }

    /// What it counts for against the retention.
    pub fn weight(&self) -> u64 {
        self.memory() + self.file.as_ref().map_or(0, |(_, size)| *size)
    }
}

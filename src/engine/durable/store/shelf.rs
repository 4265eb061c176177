//! Where provenance goes when there is much of it: to a content file, which is written once. What goes through SQLite is
//! written twice, to its log and then to the database.
//!
//! A queue's row whose content goes to a shelf in the same commit, or went in the last, names the spot, and has no copy.

use std::iter::once;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Vault;
use crate::engine::durable::provenance::Batch;
use crate::flowfile::Content;

/// Below this, the two further syncs of a file cost more than writing twice.
const WORTH_A_FILE: u64 = 256 << 10;
/// Below this, reading content back from a file costs more than a copy in the row.
const WORTH_A_READ: usize = 256;
/// Rows keep a file for as long as they are queued, and so use it only if it is at most this many times their content.
const MOST_KEPT: u64 = 4;

/// A batch's place in such a file: its events, and then its contents.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shelf {
    pub file: u64,
    offset: u64,
    events: u64,
    contents: u64,
}

impl Shelf {
    /// Gives a shelf to each batch that has none, in a new file that is synced. If that fails, they go in their rows.
    pub fn fill(vault: &Arc<Vault>, batches: &[Batch]) {
        if unshelved(batches).map(Batch::memory).sum::<u64>() < WORTH_A_FILE {
            return;
        }
        let pieces =
            unshelved(batches).flat_map(|batch| once(&batch.events[..]).chain(batch.contents.iter().map(|it| &it[..])));
        let Ok(lease) = vault.keep_bytes(pieces) else { return };
        let mut offset = 0;
        for batch in unshelved(batches) {
            let (events, contents) = (batch.events.len() as u64, batch.contents_size());
            batch.shelf.get_or_init(|| (Self { file: lease.file, offset, events, contents }, lease.clone()));
            offset += events + contents;
        }
    }

    pub fn events(self, vault: &Arc<Vault>) -> Content {
        vault.content(self.file, self.offset, self.events)
    }

    pub fn contents(self, vault: &Arc<Vault>) -> Content {
        vault.content(self.file, self.offset + self.events, self.contents)
    }
}

/// Where one content is, on a shelf.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spot {
    pub file: u64,
    pub offset: u64,
}

/// For each content, its spot on the shelves of these batches, if its row should use that.
pub fn spots<'a>(
    batches: impl Iterator<Item = &'a Batch>,
    contents: impl Iterator<Item = &'a Content>,
) -> Vec<Option<Spot>> {
    // By address, so that a row can only ever name the very bytes that it would have held.
    let mut shelved = HashMap::<*const [u8], Spot>::default();
    let mut unwanted = HashMap::<u64, u64>::default();
    for (batch, (shelf, _)) in batches.filter_map(|batch| Some((batch, batch.shelf.get()?))) {
        *unwanted.entry(shelf.file).or_default() += shelf.events + shelf.contents;
        let mut offset = shelf.offset + shelf.events;
        shelved.reserve(batch.contents.len());
        for bytes in &batch.contents {
            if bytes.len() >= WORTH_A_READ {
                shelved.insert(&raw const bytes[..], Spot { file: shelf.file, offset });
            }
            offset += bytes.len() as u64;
        }
    }
    let found = contents.map(|content| {
        let spot = *shelved.get(&std::ptr::from_ref(content.as_slice()?))?;
        unwanted.entry(spot.file).and_modify(|size| *size = size.saturating_sub(content.len() * MOST_KEPT));
        Some(spot)
    });
    let found: Vec<_> = found.collect();
    found.into_iter().map(|spot| spot.filter(|spot| unwanted[&spot.file] == 0)).collect()
}

fn unshelved(batches: &[Batch]) -> impl Iterator<Item = &Batch> {
    batches.iter().filter(|batch| batch.shelf.get().is_none())
}

//! Where provenance goes when there is much of it: to a content file, which is written once. What goes through SQLite is
//! written twice, to its log and then to the database.

use std::iter::once;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Vault;
use crate::engine::durable::provenance::Batch;
use crate::flowfile::Content;

/// Below this, the two further syncs of a file cost more than writing twice.
const WORTH_A_FILE: u64 = 256 << 10;

/// A batch's place in such a file: its events, and then its contents.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shelf {
    pub file: u64,
    offset: u64,
    events: u64,
    contents: u64,
}

impl Shelf {
    /// Whether [`Shelf::fill`] has something to do.
    pub fn is_worthwhile(batches: &[Batch]) -> bool {
        unshelved(batches).map(Batch::memory).sum::<u64>() >= WORTH_A_FILE
    }

    /// Gives a shelf to each batch that has none, in a new file that is synced. If that fails, they go in their rows.
    pub fn fill(vault: &Arc<Vault>, batches: &[Batch]) {
        if !Self::is_worthwhile(batches) {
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

fn unshelved(batches: &[Batch]) -> impl Iterator<Item = &Batch> {
    batches.iter().filter(|batch| batch.shelf.get().is_none())
}

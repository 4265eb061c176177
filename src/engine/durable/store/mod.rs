//! The data directory: one SQLite database, and a folder of files for large content.
//!
//! `docs/operations.md` describes the format. Any change to it, here or in what is serialized, needs a new
//! `FORMAT_VERSION`, a migration and a fixture.

mod cipher;
mod commit;
mod directory;
mod rows;
mod shelf;
mod vault;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;

pub use self::cipher::Cipher;
pub use self::directory::Directory;
pub use self::rows::{Decoded, Decoder, unpack};
pub use self::shelf::Shelf;
pub use self::vault::{Lease, Vault};
use super::balanced::{Receipt, StoredPartition};
use super::entry::{Key, QueueId};
use super::provenance::Retention;
use super::queue::{Hunger, Stretch};
use super::{Error, Id, Result, Size};
use crate::component::StateMap;
use crate::flowfile::Text;
use crate::platform::files::lacks_handles;

/// The one writer of a data directory.
pub struct Store {
    database: Connection,
    cipher: Cipher,
    pub vault: Arc<Vault>,
    retention: Retention,
    /// Last, so that the lock outlives the database.
    _directory: Directory,
}

/// All that a start reads. The FlowFiles themselves are swapped in later.
#[derive(Default)]
pub struct Recovered {
    /// Each component's JSON, in the order in which they were added.
    pub components: Vec<String>,
    pub states: HashMap<Id, Arc<StateMap>>,
    pub counters: HashMap<(Id, Text), i64>,
    pub queues: StoredQueues,
    pub next_batch: u64,
}

#[derive(Default)]
pub struct StoredQueues {
    /// What each partition that is not empty holds, and its last key.
    pub sizes: HashMap<QueueId, (Size, Key)>,
    pub partitions: Vec<(QueueId, StoredPartition)>,
    /// Each with its queue and its sender.
    pub receipts: Vec<(QueueId, Id, Receipt)>,
}

impl Store {
    /// Locks the directory, and makes it if it is new.
    pub fn open(path: &Path, key_file: Option<&Path>, retention: Retention) -> Result<Self> {
        let directory = Directory::lock(path)?;
        let cipher = Cipher::load(key_file.unwrap_or(&directory.key_file()), directory.is_new())?;
        let database = directory.open_for_writing()?;
        Ok(Self { database, cipher, vault: Vault::new(directory.content()), retention, _directory: directory })
    }

    pub fn recover(&self) -> Result<Recovered> {
        let mut recovered = Recovered::default();
        self.each("SELECT id, sealed FROM components ORDER BY rowid", |row| {
            recovered.components.push(self.cipher.open(&row.get::<_, String>(0)?, row.get(1)?)?);
            Ok(())
        })?;
        self.each("SELECT component, entries FROM states", |row| {
            let entries =
                serde_json::from_str(&row.get::<_, String>(1)?).map_err(|_| damaged("a component's state"))?;
            recovered.states.insert(row.get::<_, String>(0)?.into(), Arc::new(entries));
            Ok(())
        })?;
        self.each("SELECT component, name, total FROM counters", |row| {
            recovered.counters.insert((row.get::<_, String>(0)?.into(), row.get::<_, String>(1)?.into()), row.get(2)?);
            Ok(())
        })?;
        self.each("SELECT id, files, bytes FROM queues", |row| {
            let (id, files, bytes): (QueueId, i64, i64) = row.try_into()?;
            let (first, last) = (Key::first_of(id).0, Key::last_of(id).0);
            let query = "SELECT coalesce(max(key), ?1) FROM queued WHERE key BETWEEN ?1 AND ?2";
            let last = self.database.query_row(query, [first, last], |row| row.get(0))?;
            recovered.queues.sizes.insert(id, (Size { files: files as u64, bytes: bytes as u64 }, Key(last)));
            Ok(())
        })?;
        self.each("SELECT id, record FROM partitions", |row| {
            let (id, record): (QueueId, Vec<u8>) = row.try_into()?;
            recovered.queues.partitions.push((id, unpack(&record)?));
            Ok(())
        })?;
        self.each("SELECT queue, sender, record FROM receipts", |row| {
            let (queue, sender, record): (QueueId, String, Vec<u8>) = row.try_into()?;
            recovered.queues.receipts.push((queue, sender.into(), unpack(&record)?));
            Ok(())
        })?;
        recovered.next_batch = self.number("SELECT next_batch FROM totals")? as u64;
        self.vault.release_all()?;
        Ok(recovered)
    }

    /// A damaged entry is reported, and stays where it is.
    pub fn swap_in(&self, Hunger { from, end, most }: Hunger) -> Result<Stretch> {
        let query = "SELECT key, size, checksum, record, content FROM queued WHERE key >= ?1 AND key < ?2 ORDER BY key";
        let mut statement = self.database.prepare_cached(query)?;
        let mut rows = statement.query([from.0, end.0])?;
        let (mut stretch, mut weight) = (Stretch { entries: Vec::new(), read: Size::default(), until: end }, 0);
        let mut decoder = Decoder::new(self.vault.clone());
        while let Some(row) = rows.next()? {
            if (Size { bytes: weight, ..stretch.read }).reaches(most) {
                stretch.until = Key(row.get(0)?);
                break;
            }
            stretch.read += Size { files: 1, bytes: row.get::<_, i64>(1)? as u64 };
            let what = match decoder.decode(row) {
                Some(Decoded { entry, flaw: None }) => {
                    weight += entry.weight();
                    stretch.entries.push(entry);
                    continue;
                }
                Some(Decoded { flaw: Some(flaw), .. }) if lacks_handles(&flaw) => return Err(flaw.into()),
                Some(Decoded { entry, flaw: Some(flaw) }) => {
                    format!("the content of FlowFile {} ({flaw})", entry.file.uuid())
                }
                None => format!("a FlowFile of queue {}", from.queue()),
            };
            tracing::error!("{}", damaged(&what));
        }
        Ok(stretch)
    }

    /// Deletes the content files that nothing stored and nothing in memory uses any more.
    pub fn reclaim(&self) -> Result<()> {
        let mut used = self.database.prepare_cached("SELECT 1 FROM content WHERE id = ?1")?;
        self.vault.reclaim(|file| Ok(used.exists([file as i64])?))
    }

    fn each(&self, query: &str, mut visit: impl FnMut(&rusqlite::Row) -> Result<()>) -> Result<()> {
        let mut statement = self.database.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    fn number(&self, query: &str) -> Result<i64> {
        Ok(self.database.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }
}

pub fn damaged(what: &str) -> Error {
    Error::Store(format!("{what} is damaged in the data directory; stop the engine and run `headrace check` on it"))
}

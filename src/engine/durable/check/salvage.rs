//! Writes what a check finds sound to a new data directory, through the store that an engine uses.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use super::flow::Flow;
use crate::component::StateMap;
use crate::engine::durable::balanced::{Receipt, StoredPartition};
use crate::engine::durable::entry::{Entry, Place, QueueId};
use crate::engine::durable::journal::Journal;
use crate::engine::durable::provenance::{Batch, Retention};
use crate::engine::durable::store::{Directory, Store, Vault};
use crate::engine::durable::{Error, Id, Item, Result, Scheduled};
use crate::platform::files::{sync_file, sync_folder, temporary};

/// The folder for what is sound and has no place in the flow any more.
const ASIDE: &str = "rescued";

pub struct Salvage {
    store: Store,
    journal: Journal,
    source: Arc<Vault>,
    /// Above every batch of provenance that something names, kept or not.
    next_batch: u64,
    /// It gets its name only when it is complete.
    draft: TempDir,
    target: PathBuf,
}

impl Salvage {
    /// `key` is the file that the flow was decrypted with. Without one, the new directory gets a new key.
    pub fn begin(old: &Directory, source: Arc<Vault>, target: &Path, key: Option<&Path>, flow: &Flow) -> Result<Self> {
        let refuse = |why: &str| Error::Invalid(format!("nothing can be salvaged into {}: {why}", target.display()));
        if target.symlink_metadata().is_ok() {
            return Err(refuse("it exists already"));
        }
        let target = std::path::absolute(target)?;
        let parent = target.parent().unwrap_or(&target).canonicalize().map_err(|_| refuse("its folder is missing"))?;
        if parent.starts_with(old.path()) {
            return Err(refuse("it is inside the directory that is checked"));
        }
        let draft = temporary(0o700).prefix("salvage-").tempdir_in(parent)?;
        if key == Some(old.key_file().as_path()) {
            copy(&old.key_file(), &draft.path().join("key"))?;
        }
        let everything = Retention { bytes: i64::MAX as u64, age: Duration::MAX, content: true };
        let (store, mut journal) = (Store::open(draft.path(), key, everything)?, Journal::default());
        journal.components.extend(flow.items.values().map(stored));
        Ok(Self { store, journal, source, next_batch: 1, draft, target })
    }

    pub fn stop_all(&mut self, flow: &Flow) {
        let running = flow.items.values().filter(|item| item.scheduled == Scheduled::Running);
        let stopped = running.map(|item| stored(&Item { scheduled: Scheduled::Stopped, ..item.clone() }));
        self.journal.components.extend(stopped);
    }

    pub fn state(&mut self, component: &Id, state: StateMap) -> Result<()> {
        self.journal.states.insert(component.clone(), Arc::new(state));
        self.commit_if_full()
    }

    pub fn counter(&mut self, component: &str, name: &str, total: i64) -> Result<()> {
        self.journal.counters.insert((component.into(), name.into()), total);
        self.commit_if_full()
    }

    pub fn partition(&mut self, id: QueueId, partition: StoredPartition) -> Result<()> {
        self.journal.partitions.insert(id, Some(partition));
        self.commit_if_full()
    }

    pub fn receipt(&mut self, queue: QueueId, sender: Id, receipt: Receipt) -> Result<()> {
        self.journal.receipts.insert((queue, sender), Some(receipt));
        self.commit_if_full()
    }

    pub fn entry(&mut self, entry: Entry) -> Result<()> {
        match entry.lineage.claim.place {
            Place::Vault { file, .. } => self.content(file)?,
            Place::Archive { batch, .. } => self.next_batch = self.next_batch.max(batch + 1),
            Place::Nowhere => {}
        }
        self.journal.arrive(Arc::new(entry));
        self.commit_if_full()
    }

    /// `file` is the batch's content file and its size.
    pub fn provenance(&mut self, mut batch: Batch, file: Option<(u64, u64)>) -> Result<()> {
        if let Some((file, size)) = file {
            self.content(file)?;
            batch.file = Some((self.store.vault.lease(file), size));
        }
        self.journal.record(vec![batch]);
        self.commit_if_full()
    }

    pub fn reserve_batches(&self, next: u64) -> Result<()> {
        self.store.reserve_batches(next)
    }

    /// Writes a FlowFile as two plain files: its content, and its attributes as JSON.
    pub fn set_aside(&self, entry: &Entry) -> Result<()> {
        let folder = self.aside(&format!("queue-{}", entry.key.queue()))?;
        let attributes: BTreeMap<_, _> = entry.file.attributes().iter().collect();
        let json = serde_json::to_vec(&attributes).expect("attributes are text");
        let name = entry.key.0.to_string();
        write(&folder.join(format!("{name}.json")), |file| file.write_all(&json))?;
        write(&folder.join(name), |file| entry.file.content().copy_to(file))
    }

    pub fn set_aside_state(&self, component: &Id, json: &str) -> Result<()> {
        let name = component.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        write(&self.aside("state")?.join(format!("{name:.64}.json")), |file| file.write_all(json.as_bytes()))
    }

    pub fn finish(self) -> Result<()> {
        let Self { store, journal, next_batch, draft, target, .. } = self;
        store.commit(&journal, &[])?;
        store.reserve_batches(next_batch)?;
        drop(store);
        sync_folders(draft.path())?;
        fs::rename(draft.keep(), &target)?;
        Ok(target.parent().map_or(Ok(()), sync_folder)?)
    }

    fn aside(&self, name: &str) -> Result<PathBuf> {
        let folder = self.draft.path().join(ASIDE).join(name);
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    fn content(&self, file: u64) -> Result<()> {
        let path = self.store.vault.path(file);
        if path.exists() { Ok(()) } else { copy(&self.source.path(file), &path) }
    }

    fn commit_if_full(&mut self) -> Result<()> {
        if self.journal.is_full() { self.store.commit(&std::mem::take(&mut self.journal), &[]) } else { Ok(()) }
    }
}

fn stored(item: &Item) -> (Id, Option<String>) {
    (item.id.clone(), Some(serde_json::to_string(item).expect("it was read from JSON")))
}

fn write(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    let mut file = File::create(path)?;
    fill(&mut file)?;
    Ok(file.sync_all()?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to)?;
    Ok(sync_file(to)?)
}

fn sync_folders(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            sync_folders(&entry.path())?;
        }
    }
    sync_folder(folder)
}

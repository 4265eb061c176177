//! A cache's entries. They are its component state; only the order of eviction is kept beside that.
//!
//! An entry is its tick, its value in Base64 and, if a FlowFile has claimed it, that one's `uuid`, with spaces between.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::journal::Journal;
use crate::component::cache::Change;
use crate::java::base64;
use crate::prelude::*;

const SCOPE: StateScope = StateScope::Local;

choices!(pub Eviction {
    /// The one that was read least often since it was written.
    Rarest = "Least Frequently Used",
    /// The one that was read or written longest ago.
    Stalest = "Least Recently Used",
    /// The one that was written longest ago.
    Oldest = "First In, First Out",
});

pub struct Store {
    context: Arc<Context>,
    capacity: usize,
    eviction: Eviction,
    largest: DataSize,
    open: AtomicBool,
    inner: Mutex<(Ranking, Option<Journal>)>,
}

/// Hits, where they count, and then a tick. The lowest is evicted first.
type Rank = (u64, u64);

#[derive(Default)]
struct Ranking {
    ranks: HashMap<Text, Rank>,
    keys: BTreeMap<Rank, Text>,
    ticks: u64,
    /// The last tick of the entries that were loaded.
    loaded: u64,
    /// The version of the state that this describes. Any other was imported or cleared.
    version: Option<u64>,
}

impl Store {
    pub fn open(
        context: Arc<Context>,
        capacity: NonZeroU32,
        eviction: Eviction,
        largest: DataSize,
        directory: Option<&Path>,
    ) -> Result<Self> {
        let journal = directory.map(|directory| Journal::open(directory, &context)).transpose()?;
        if let Some(journal) = &journal {
            let mut entries = journal.read()?;
            entries.extend(StateMap::clone(&context.state().get(SCOPE)));
            context.state().set(SCOPE, entries);
        }
        let inner = Mutex::new((Ranking::default(), journal));
        Ok(Self { context, capacity: capacity.get() as usize, eviction, largest, open: true.into(), inner })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn is_open(&self) -> bool {
        self.open.load(Ordering::Relaxed)
    }

    pub fn close(&self) {
        self.open.store(false, Ordering::Relaxed);
        if let Some(Err(error)) = self.inner.lock().1.as_ref().map(Journal::release) {
            self.context.log(Level::Error, error);
        }
    }

    pub fn update(
        &self,
        key: &str,
        claimant: Option<&str>,
        decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>,
    ) -> Result<()> {
        let (ranking, journal) = &mut *self.inner.lock();
        let found = self.read(key, ranking, journal)?;
        let shown = found.as_deref().filter(|_| !claimant.is_some_and(|uuid| self.was_left_by(uuid, key, ranking)));
        let entry = match decide(shown)? {
            Change::Put(value) => {
                self.check_size(key.len().max(value.len()))?;
                let claimant = claimant.map(|uuid| format!(" {uuid}")).unwrap_or_default();
                Some(format!("{} {}{claimant}", ranking.tick(), base64::encode(&value)))
            }
            Change::Remove if found.is_some() => None,
            _ => {
                ranking.hit(key, self.eviction);
                return Ok(());
            }
        };
        while found.is_none()
            && ranking.keys.len() >= self.capacity
            && let Some(evicted) = ranking.keys.values().next().cloned()
        {
            self.write(&evicted, None, ranking, journal)?;
        }
        self.write(key, entry, ranking, journal)
    }

    /// Whether this FlowFile claimed the key before the entries were loaded.
    fn was_left_by(&self, uuid: &str, key: &str, ranking: &Ranking) -> bool {
        self.context.state().get(SCOPE).get(key).is_some_and(|entry| {
            entry.splitn(3, ' ').nth(2) == Some(uuid) && age(entry).unsigned_abs() <= ranking.loaded
        })
    }

    fn check_size(&self, size: usize) -> Result<()> {
        if size as u64 <= self.largest.0 {
            return Ok(());
        }
        Err(Error::data(format_args!("{size} bytes exceed the Maximum Read Size of {}", self.context.component())))
    }

    fn read(&self, key: &str, ranking: &mut Ranking, journal: &mut Option<Journal>) -> Result<Option<Vec<u8>>> {
        let (entries, version) = self.context.state().versioned(SCOPE);
        if ranking.version != Some(version) {
            journal.iter_mut().try_for_each(|journal| journal.rewrite(&entries))?;
            *ranking = Ranking::of(&entries, version);
        } else if let Some(journal) = journal.as_mut().filter(|journal| journal.is_bloated(entries.len())) {
            journal.rewrite(&entries)?;
        }
        let decode = |entry: &String| {
            let value = entry.split(' ').nth(1).and_then(|value| base64::decode(value.as_bytes()));
            value.ok_or_else(|| Error::outside(format_args!("the state of {} is damaged", self.context.component())))
        };
        entries.get(key).map(decode).transpose()
    }

    fn write(
        &self,
        key: &str,
        entry: Option<String>,
        ranking: &mut Ranking,
        journal: &mut Option<Journal>,
    ) -> Result<()> {
        journal.iter_mut().try_for_each(|journal| journal.append(key, entry.as_deref()))?;
        ranking.place(key, entry.is_some().then_some((0, ranking.ticks)));
        let found = self.context.state().edit(SCOPE, |entries, version| {
            match entry {
                Some(entry) => entries.insert(key.into(), entry),
                None => entries.remove(key),
            };
            version
        });
        ranking.version = (ranking.version == Some(found)).then_some(found + 1);
        Ok(())
    }
}

fn age(entry: &str) -> i64 {
    entry.split(' ').next().and_then(|tick| tick.parse().ok()).unwrap_or(0)
}

impl Ranking {
    fn of(entries: &StateMap, version: u64) -> Self {
        let mut by_age: Vec<_> = entries.iter().map(|(key, entry)| (age(entry), key)).collect();
        by_age.sort_unstable();
        let mut ranking = Self { version: Some(version), ..Self::default() };
        for (age, key) in by_age {
            ranking.ticks = ranking.tick().max(age.unsigned_abs());
            ranking.place(key, Some((0, ranking.ticks)));
        }
        Self { loaded: ranking.ticks, ..ranking }
    }

    fn tick(&mut self) -> u64 {
        self.ticks += 1;
        self.ticks
    }

    fn hit(&mut self, key: &str, eviction: Eviction) {
        let rank = match (self.ranks.get(key).copied(), eviction) {
            (Some((hits, written)), Eviction::Rarest) => (hits + 1, written),
            (Some(_), Eviction::Stalest) => (0, self.tick()),
            _ => return,
        };
        self.place(key, Some(rank));
    }

    fn place(&mut self, key: &str, rank: Option<Rank>) {
        let known = self.ranks.remove(key).and_then(|former| self.keys.remove(&former));
        if let Some(rank) = rank {
            let key = known.unwrap_or_else(|| key.into());
            self.ranks.insert(key.clone(), rank);
            self.keys.insert(rank, key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::{ComponentRef, Host};

    fn store() -> Store {
        let context = Context::new(ComponentRef::of_class("MapCacheServer", "cache", "id"), &Host::default());
        Store::open(context, NonZeroU32::new(2).unwrap(), Eviction::Oldest, DataSize(100), None).unwrap()
    }

    fn put(store: &Store, key: &str) {
        store.update(key, None, &mut |_| Ok(Change::Put(b"x".to_vec()))).unwrap();
    }

    #[test]
    fn imported_state_keeps_its_values_and_its_order() {
        let (exporter, importer) = (store(), store());
        ["b", "a"].iter().for_each(|key| put(&exporter, key));
        put(&importer, "replaced");
        importer.context.state().set(SCOPE, StateMap::clone(&exporter.context.state().get(SCOPE)));
        put(&importer, "c");
        let entries = importer.context.state().get(SCOPE);
        assert_eq!(Vec::from_iter(entries.keys()), ["a", "c"]);
        assert_eq!(entries["a"], "2 eA==");
    }
}

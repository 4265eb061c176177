//! Writes a journal as one transaction, with one sync.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::shelf::{Spot, spots};
use super::{Shelf, Store, rows};
use crate::engine::durable::entry::{Entry, QueueId};
use crate::engine::durable::journal::Journal;
use crate::engine::durable::provenance::Batch;
use crate::engine::durable::{Moment, Result};

/// A busy engine reuses free pages, so only those beyond this many go back to the file system.
const SPARE_PAGES: i64 = 4096;
/// The most pages that one commit gives back.
const VACUUM_PAGES: i64 = 2048;

/// By how much the number of each content file's users changes.
type Uses = BTreeMap<u64, i64>;
/// An entry, and where its row is to find its content, if not in itself.
type Arrival<'a> = (&'a Entry, Option<Spot>);

impl Store {
    /// `recent` is provenance that has been committed already. After a failure it must be kept until a retry succeeds.
    pub fn commit(&self, journal: &Journal, recent: &[Batch]) -> Result<()> {
        Shelf::fill(&self.vault, &journal.provenance);
        let arrived = journal.arrivals();
        let spots = spots(recent.iter().chain(&journal.provenance), arrived.iter().map(|entry| entry.file.content()));
        let arrived: Vec<Arrival> = arrived.into_iter().map(Arc::as_ref).zip(spots).collect();
        self.transaction(|uses| {
            self.write_queues(&journal.left, &arrived, uses)?;
            self.write_partitions(journal)?;
            self.write_components(journal)?;
            self.write_provenance(journal, uses)?;
            self.prune(self.retention.bytes as i64, uses)
        })?;
        // Not before, since a retry may choose other spots.
        for (entry, spot) in arrived {
            spot.inspect(|spot| _ = entry.shelved_in.set(spot.file));
        }
        Ok(())
    }

    /// Gives up the older half of provenance, so that a full disk has room for FlowFiles.
    pub fn shed_provenance(&self) -> Result<()> {
        // The file that filled the disk may be half written, and used by nothing.
        self.reclaim()?;
        let weight = self.number("SELECT provenance_weight FROM totals")?;
        self.transaction(|uses| self.prune(weight / 2, uses))?;
        self.database.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
        self.reclaim()
    }

    /// Keeps new provenance from taking the numbers below this one.
    pub fn reserve_batches(&self, next: u64) -> Result<()> {
        self.execute("UPDATE totals SET next_batch = max(next_batch, ?1)", [next as i64])
    }

    /// Gives some free pages back to the file system, and says whether more are left.
    pub fn vacuum(&self) -> Result<bool> {
        let excess = self.number("PRAGMA freelist_count")? - SPARE_PAGES;
        if excess > 0 {
            self.each(&format!("PRAGMA incremental_vacuum({})", excess.min(VACUUM_PAGES)), |_| Ok(()))?;
            self.database.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
        }
        Ok(excess > VACUUM_PAGES)
    }

    fn transaction(&self, write: impl FnOnce(&mut Uses) -> Result<()>) -> Result<()> {
        let (transaction, mut uses) = (self.database.unchecked_transaction()?, Uses::new());
        write(&mut uses)?;
        for (&file, &change) in uses.iter().filter(|(_, change)| **change != 0) {
            let count = "INSERT INTO content VALUES (?1, ?2) ON CONFLICT DO UPDATE SET users = users + ?2";
            self.execute(count, [file as i64, change])?;
            self.execute("DELETE FROM content WHERE id = ?1 AND users <= 0", [file as i64])?;
        }
        transaction.commit()?;
        uses.into_iter().filter(|(_, change)| *change < 0).for_each(|(file, _)| self.vault.release(file));
        Ok(())
    }

    fn write_queues(&self, left: &[Arc<Entry>], arrived: &[Arrival], uses: &mut Uses) -> Result<()> {
        let mut changes = BTreeMap::<QueueId, (i64, i64)>::new();
        let mut count = |entry: &Entry, shelf: Option<u64>, sign: i64| {
            let (files, bytes) = changes.entry(entry.key.queue()).or_default();
            (*files, *bytes) = (*files + sign, *bytes + sign * entry.file.size() as i64);
            entry.lineage.claim.vault_file().or(shelf).inspect(|file| *uses.entry(*file).or_default() += sign);
        };
        let mut delete = self.database.prepare_cached("DELETE FROM queued WHERE key BETWEEN ?1 AND ?2")?;
        for run in left.chunk_by(|one, other| one.key.next() == other.key) {
            delete.execute([run[0].key.0, run[run.len() - 1].key.0])?;
            run.iter().for_each(|entry| count(entry, entry.shelved_in.get().copied(), -1));
        }
        let mut insert = self.database.prepare_cached(rows::INSERT)?;
        for &(entry, spot) in arrived {
            rows::insert(&mut insert, entry, spot)?;
            count(entry, spot.map(|spot| spot.file), 1);
        }
        for (queue, (files, bytes)) in changes {
            let count = "INSERT INTO queues VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET files = files + ?2, bytes = bytes + ?3";
            self.execute(count, (queue, files, bytes))?;
            self.execute("DELETE FROM queues WHERE id = ?1 AND files <= 0", [queue])?;
        }
        Ok(())
    }

    fn write_partitions(&self, journal: &Journal) -> Result<()> {
        for (id, partition) in &journal.partitions {
            match partition {
                Some(partition) => {
                    self.execute("REPLACE INTO partitions VALUES (?1, ?2)", (id, rows::pack(partition)))?;
                }
                None => self.execute("DELETE FROM partitions WHERE id = ?1", [id])?,
            }
        }
        for ((queue, sender), receipt) in &journal.receipts {
            let sender = sender.as_str();
            match receipt.as_ref().map(rows::pack) {
                Some(record) => self.execute("REPLACE INTO receipts VALUES (?1, ?2, ?3)", (queue, sender, record))?,
                None => self.execute("DELETE FROM receipts WHERE queue = ?1 AND sender = ?2", (queue, sender))?,
            }
        }
        Ok(())
    }

    fn write_components(&self, journal: &Journal) -> Result<()> {
        for (component, state) in &journal.states {
            let entries = serde_json::to_string(&**state).expect("a state has only text");
            self.execute("REPLACE INTO states VALUES (?1, ?2)", (component.as_str(), entries))?;
        }
        for ((component, name), total) in &journal.counters {
            self.execute("REPLACE INTO counters VALUES (?1, ?2, ?3)", (component.as_str(), name.as_str(), total))?;
        }
        for (id, json) in &journal.components {
            if let Some(json) = json {
                let save = "INSERT INTO components VALUES (?1, ?2) ON CONFLICT DO UPDATE SET sealed = ?2";
                self.execute(save, (id.as_str(), self.cipher.seal(id, json)))?;
            } else {
                self.execute("DELETE FROM components WHERE id = ?1", [id.as_str()])?;
                self.execute("DELETE FROM states WHERE component = ?1", [id.as_str()])?;
                self.execute("DELETE FROM counters WHERE component = ?1", [id.as_str()])?;
            }
        }
        Ok(())
    }

    fn write_provenance(&self, journal: &Journal, uses: &mut Uses) -> Result<()> {
        for batch in &journal.provenance {
            let (number, weight) = (batch.number as i64, batch.weight() as i64);
            let (file, shelf) =
                (batch.file.as_ref().map(|(lease, _)| lease.file), batch.shelf.get().map(|(shelf, _)| *shelf));
            file.into_iter().chain(shelf.map(|shelf| shelf.file)).for_each(|file| *uses.entry(file).or_default() += 1);
            let (events, contents) = match shelf {
                Some(_) => Default::default(),
                None => (&batch.events[..], batch.contents.concat()),
            };
            let (file, component) = (file.map(|file| file as i64), batch.component.as_str());
            let row = (number, batch.time.0, weight, file, component, events, contents, shelf.as_ref().map(rows::pack));
            self.execute("INSERT INTO provenance VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", row)?;
            let count =
                "UPDATE totals SET provenance_weight = provenance_weight + ?1, next_batch = max(next_batch, ?2)";
            self.execute(count, [weight, number + 1])?;
        }
        Ok(())
    }

    /// Deletes the oldest provenance, until the rest is young enough and weighs no more than `limit`.
    fn prune(&self, limit: i64, uses: &mut Uses) -> Result<()> {
        let (total, now) = (self.number("SELECT provenance_weight FROM totals")?, Moment::now());
        let (mut kept, mut last) = (total, None);
        let mut oldest =
            self.database.prepare_cached("SELECT batch, time, weight, file FROM provenance ORDER BY batch")?;
        for row in oldest.query_map([], |row| <(i64, i64, i64, Option<i64>)>::try_from(row))? {
            let (batch, time, weight, file) = row?;
            if kept <= limit && now.since(Moment(time)) <= self.retention.age {
                break;
            }
            (kept, last) = (kept - weight, Some(batch));
            file.inspect(|file| *uses.entry(*file as u64).or_default() -= 1);
        }
        if let Some(last) = last {
            let mut shelves =
                self.database.prepare_cached("SELECT shelf FROM provenance WHERE batch <= ?1 AND shelf NOT NULL")?;
            for shelf in shelves.query_map([last], |row| row.get::<_, Vec<u8>>(0))? {
                // A damaged one must not stop every later commit. Its file stays until a salvage.
                if let Ok(Shelf { file, .. }) = rows::unpack(&shelf?) {
                    *uses.entry(file).or_default() -= 1;
                }
            }
            self.execute("DELETE FROM provenance WHERE batch <= ?1", [last])?;
            self.execute("UPDATE totals SET provenance_weight = ?1", [kept])?;
        }
        Ok(())
    }

    fn execute(&self, statement: &str, values: impl rusqlite::Params) -> Result<()> {
        Ok(self.database.prepare_cached(statement)?.execute(values).map(drop)?)
    }
}

//! Verifies a stopped data directory without changing it, and copies what is sound to a new one.

mod flow;
mod partitions;
mod queued;
mod salvage;
mod scan;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, Row};

use self::flow::Flow;
use self::salvage::Salvage;
use super::provenance::{Batch, count_events};
use super::store::{Cipher, Directory, Shelf, Vault, unpack};
use super::{Error, Id, Moment, Result, Size};
use crate::flowfile::Content;

/// Whoever runs a check.
pub trait Observer {
    fn found(&mut self, finding: Finding);

    /// Whether to give up, with [`Error::Closed`].
    fn interrupted(&self) -> bool;
}

pub enum Finding {
    /// Something is not as it was written.
    Damaged(String),
    /// What that costs: a salvaged directory lacks it.
    Lost(String),
}

/// What is sound, and how much is not.
#[derive(Default)]
pub struct Summary {
    pub findings: u64,
    pub components: usize,
    pub states: u64,
    pub counters: u64,
    pub queued: Size,
    pub events: u64,
    /// Sound FlowFiles whose connection is lost.
    pub homeless: u64,
    /// Whether the flow has parts missing, so that a salvage stops all of it.
    pub incomplete: bool,
}

pub fn check(
    path: &Path,
    key_file: Option<&Path>,
    salvage: Option<&Path>,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let directory = Directory::lock_to_inspect(path)?;
    let database = directory.open_to_inspect()?;
    let mut survey = Survey {
        database: &database,
        vault: Vault::new(directory.content()),
        files: BTreeMap::new(),
        flow: Flow::default(),
        salvage: None,
        summary: Summary::default(),
        observer,
    };
    survey.pages();
    let own_key = directory.key_file();
    let key = key_file.unwrap_or(&own_key);
    let cipher = Cipher::load(key, false).inspect_err(|error| survey.damaged(error.to_string())).ok();
    survey.read_flow(cipher.as_ref())?;
    if let Some(target) = salvage {
        let key = (!survey.flow.items.is_empty()).then_some(key);
        survey.salvage = Some(Salvage::begin(&directory, survey.vault.clone(), target, key, &survey.flow)?);
    }
    survey.states()?;
    survey.counters()?;
    let whole = survey.queues()? & survey.provenance()?;
    survey.content_users(whole)?;
    survey.salvage.take().map(Salvage::finish).transpose()?;
    Ok(survey.summary)
}

struct Survey<'a> {
    database: &'a Connection,
    vault: Arc<Vault>,
    files: BTreeMap<u64, ContentFile>,
    flow: Flow,
    salvage: Option<Salvage>,
    summary: Summary,
    observer: &'a mut dyn Observer,
}

/// A content file that a row names.
struct ContentFile {
    /// `None` if it is missing or altered.
    size: Option<u64>,
    users: i64,
}

impl Survey<'_> {
    fn damaged(&mut self, what: String) {
        self.summary.findings += 1;
        self.observer.found(Finding::Damaged(what));
    }

    fn lost(&mut self, what: String) {
        self.summary.findings += 1;
        self.observer.found(Finding::Lost(what));
    }

    fn save(&mut self, save: impl FnOnce(&mut Salvage) -> Result<()>) -> Result<()> {
        self.salvage.as_mut().map_or(Ok(()), save)
    }

    /// Visits what can be read of a table. `visit` says whether its row is sound, and this whether all were.
    fn table(
        &mut self,
        (table, columns): (&str, &str),
        starts: &[i64],
        mut visit: impl FnMut(&mut Self, &Row) -> Result<bool>,
    ) -> Result<bool> {
        let (mut seen, mut unsound) = (0_u64, 0_u64);
        let whole = scan::scan(self.database, (table, columns), starts, |row| {
            if seen.is_multiple_of(1024) && self.observer.interrupted() {
                return Err(Error::Closed);
            }
            seen += 1;
            unsound += u64::from(!visit(self, row)?);
            Ok(())
        })?;
        if !whole {
            self.damaged(format!("the table {table} has pages that cannot be read"));
        }
        if unsound > 0 {
            self.damaged(format!("the table {table} has rows that are not as they were written: {unsound}"));
        }
        Ok(whole && unsound == 0)
    }

    fn pages(&mut self) {
        let verdict = self.database.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        let verdict = verdict.unwrap_or_else(|error| error.to_string());
        if verdict != "ok" {
            self.damaged(format!("the database fails SQLite's check: {}", verdict.lines().last().unwrap_or_default()));
        }
    }

    fn states(&mut self) -> Result<()> {
        let mut read = Vec::new();
        let whole = self.table(("states", "component, entries"), &[], |survey, row| {
            let Ok((_, id, entries)) = <(i64, String, String)>::try_from(row) else { return Ok(false) };
            let (id, Ok(state)) = (Id::from(id), serde_json::from_str(&entries)) else { return Ok(false) };
            if survey.flow.items.contains_key(&id) {
                survey.summary.states += 1;
                survey.save(|salvage| salvage.state(&id, state))?;
            } else {
                survey.save(|salvage| salvage.set_aside_state(&id, &entries))?;
            }
            read.push(id);
            Ok(true)
        })?;
        if !whole {
            // A source that has forgotten its place would start over.
            self.summary.incomplete = true;
            let items = self.flow.items.values().filter(|item| item.kind.is_configurable() && !read.contains(&item.id));
            for component in items.map(super::Item::component).collect::<Vec<_>>() {
                self.lost(format!("any state of {component}"));
            }
        }
        if self.summary.incomplete
            && let Some(salvage) = &mut self.salvage
        {
            salvage.stop_all(&self.flow);
        }
        Ok(())
    }

    fn counters(&mut self) -> Result<()> {
        let whole = self.table(("counters", "component, name, total"), &[], |survey, row| {
            let Ok((_, id, name, total)) = <(i64, String, String, i64)>::try_from(row) else { return Ok(false) };
            if survey.flow.items.contains_key(id.as_str()) {
                survey.summary.counters += 1;
                survey.save(|salvage| salvage.counter(&id, &name, total))?;
            }
            Ok(true)
        })?;
        if !whole {
            self.lost(format!("every counter but {}", self.summary.counters));
        }
        Ok(())
    }

    /// Says whether every row was read.
    fn provenance(&mut self) -> Result<bool> {
        let shelf = if self.format().is_some_and(|format| format < 3) { "NULL" } else { "shelf" };
        let (mut total, columns) = (0_i64, format!("time, weight, file, component, events, contents, {shelf}"));
        let whole = self.table(("provenance", &columns), &[], |survey, row| {
            let Ok((number, time, weight, file, component, events, contents, shelf)) =
                <(i64, i64, i64, Option<i64>, String, Vec<u8>, Vec<u8>, Option<Vec<u8>>)>::try_from(row)
            else {
                return Ok(false);
            };
            let stored = shelf.map_or(Ok(Some((events, contents))), |shelf| survey.shelved(&shelf))?;
            let Some((events, contents)) = stored else { return Ok(false) };
            let Some(count) = count_events(&events) else { return Ok(false) };
            total = total.saturating_add(weight);
            survey.summary.events += count as u64;
            let file = file.map(|file| file as u64);
            let size = file.map(|file| survey.use_file(file)).transpose()?.flatten();
            if file.is_some() && size.is_none() {
                survey.lost(format!("the large content of the provenance events of {}", Moment(time).timestamp()));
            }
            let (number, time, component) = (number as u64, Moment(time), component.into());
            let batch = Batch { number, time, component, events, contents: vec![contents.into()], ..Batch::default() };
            survey.save(|salvage| salvage.provenance(batch, file.zip(size))).map(|()| true)
        })?;
        if !whole {
            self.lost(format!("all provenance but {} events", self.summary.events));
        }
        let query = "SELECT provenance_weight, next_batch FROM totals";
        match self.database.query_row(query, [], |row| <(i64, i64)>::try_from(row)) {
            Ok((stored, next_batch)) => {
                if whole && stored != total {
                    self.damaged(format!("provenance is counted as {stored} bytes, and has {total}"));
                }
                self.save(|salvage| salvage.reserve_batches(next_batch as u64))?;
            }
            Err(error) => self.damaged(format!("the table totals cannot be read: {error}")),
        }
        Ok(whole)
    }

    /// A batch's events and contents, if their file is sound.
    fn shelved(&mut self, record: &[u8]) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let Ok(shelf) = unpack::<Shelf>(record) else { return Ok(None) };
        let is_sound = self.use_file(shelf.file)?.is_some();
        let read = |content: Content| content.bytes().ok().filter(|_| is_sound).map(Vec::from);
        Ok(read(shelf.events(&self.vault)).zip(read(shelf.contents(&self.vault))))
    }

    fn format(&self) -> Option<i32> {
        self.database.pragma_query_value(None, "user_version", |row| row.get(0)).ok()
    }

    /// Counts a user of a content file, which is verified for the first. Gives its size if it is sound.
    fn use_file(&mut self, file: u64) -> Result<Option<u64>> {
        if !self.files.contains_key(&file) {
            if self.observer.interrupted() {
                return Err(Error::Closed);
            }
            let size = self.vault.verify(file);
            let size = size.inspect_err(|error| self.damaged(format!("content/{file:016x}: {error}"))).ok();
            self.files.insert(file, ContentFile { size, users: 0 });
        }
        let known = self.files.get_mut(&file).expect("it was added above");
        known.users += 1;
        Ok(known.size)
    }

    /// A file that is counted too low would be deleted too early. One that no row names is a crash's harmless rest.
    fn content_users(&mut self, all_rows_read: bool) -> Result<()> {
        let mut stored = BTreeMap::new();
        let whole = self.table(("content", "users"), &[], |_, row| {
            Ok(<(i64, i64)>::try_from(row).map(|(file, users)| stored.insert(file as u64, users)).is_ok())
        })?;
        if whole && all_rows_read {
            self.files.keys().for_each(|file| _ = stored.entry(*file).or_default());
            for (file, counted) in stored {
                let users = self.files.get(&file).map_or(0, |file| file.users);
                if users != counted {
                    self.damaged(format!("content/{file:016x} is counted as having {counted} users, and has {users}"));
                }
            }
        }
        Ok(())
    }
}

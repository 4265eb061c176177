//! Reads provenance: searches, lineages and content.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use bytes::Bytes;
use memchr::memmem;
use rusqlite::{Connection, OptionalExtension, Row};

use super::page::Encoded;
use super::{Event, EventKind, INDEX_BITS};
use crate::component::ComponentRef;
use crate::engine::durable::entry::{Claim, Place};
use crate::engine::durable::store::{Shelf, Vault, damaged, unpack};
use crate::engine::durable::{Error, Id, Moment, Result};
use crate::flowfile::{Content, Text};

/// Rows are read this many at a time, since a long read would keep the database's log from being folded in.
const ROWS_PER_READ: i64 = 64;
const ALL: RangeInclusive<i64> = 0..=i64::MAX;

/// A reader of committed provenance.
pub struct Provenance {
    database: Connection,
    vault: Arc<Vault>,
}

/// An event must meet every condition that is given.
#[derive(Default)]
pub struct Query {
    pub component: Option<Id>,
    pub kind: Option<EventKind>,
    /// The FlowFile itself, or one of the event's parents or children.
    pub uuid: Option<Text>,
    pub attributes: Vec<(Text, Text)>,
    pub since: Option<Moment>,
    pub until: Option<Moment>,
}

pub struct Found {
    pub id: u64,
    pub time: Moment,
    pub component: ComponentRef,
    pub event: Event,
}

/// Before an event, or after it.
#[derive(Clone, Copy)]
pub enum Side {
    Input,
    Output,
}

#[derive(Clone, Copy)]
enum Order {
    OldestFirst,
    NewestFirst,
}

/// What a scan asks of its reader.
trait Visitor {
    /// Whether a row's encoded events can hold any that are wanted. It saves decoding them.
    fn may_match(&self, encoded: &[u8]) -> bool;

    fn visit(&mut self, found: Found) -> ControlFlow<()>;
}

impl Provenance {
    pub(in crate::engine::durable) fn new(database: Connection, vault: Arc<Vault>) -> Self {
        Self { database, vault }
    }

    /// The newest events that meet the query and `also`, newest first.
    pub fn search(&self, query: &Query, also: &dyn Fn(&Found) -> bool, limit: usize) -> Result<Vec<Found>> {
        let mut search = Search { query, also, limit, found: Vec::new() };
        self.scan(ALL, Order::NewestFirst, query, &mut search)?;
        search.found.truncate(limit);
        Ok(search.found)
    }

    pub fn event(&self, id: u64) -> Result<Found> {
        let (query, batch) = (Query::default(), (id >> INDEX_BITS) as i64);
        let mut search = Search { query: &query, also: &|found| found.id == id, limit: 1, found: Vec::new() };
        self.scan(batch..=batch, Order::OldestFirst, &query, &mut search)?;
        search.found.pop().ok_or_else(|| Error::NotFound(format!("provenance event {id}")))
    }

    /// The events of a FlowFile, of its ancestors and of its descendants, oldest first: at most `limit` each way.
    pub fn lineage(&self, uuid: &str, limit: usize) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for order in [Order::NewestFirst, Order::OldestFirst] {
            let mut family = Family { uuids: HashSet::from([uuid.into()]), order, limit, found: Vec::new() };
            self.scan(ALL, order, &Query::default(), &mut family)?;
            found.append(&mut family.found);
        }
        found.sort_by_key(|found| found.id);
        found.dedup_by_key(|found| found.id);
        Ok(found)
    }

    /// The content before or after an event, if it is still kept.
    pub fn content(&self, event: &Event, side: Side) -> Result<Option<Content>> {
        let claim = match side {
            Side::Input => event.source.as_ref().map(|(_, claim)| *claim),
            Side::Output => Some(event.lineage.claim),
        };
        let Some(Claim { size, place }) = claim else { return Ok(None) };
        Ok(match place {
            Place::Nowhere => (size == 0).then(Content::default),
            Place::Archive { batch, offset } => self.archived(batch, offset, size)?,
            Place::Vault { file, offset } => {
                Some(self.vault.content(file, offset, size)).filter(|_| self.vault.path(file).exists())
            }
        })
    }

    fn archived(&self, batch: u64, offset: u64, size: u64) -> Result<Option<Content>> {
        let query = "SELECT substr(contents, ?2 + 1, ?3), shelf FROM provenance WHERE batch = ?1";
        let read = |row: &Row| <(Option<Vec<u8>>, Option<Vec<u8>>)>::try_from(row);
        let row = self.database.query_row(query, [batch, offset, size].map(|it| it as i64), read).optional()?;
        let Some((inline, shelf)) = row else { return Ok(None) };
        let Some(shelf) = shelf else { return Ok(inline.map(Content::from)) };
        let contents = unpack::<Shelf>(&shelf)?.contents(&self.vault);
        if offset.saturating_add(size) > contents.len() {
            return Err(damaged("provenance"));
        }
        Ok(unless_pruned(&contents.slice(offset..offset + size))?.map(Content::from))
    }

    /// When the oldest event that is kept happened.
    pub fn oldest(&self) -> Result<Option<Moment>> {
        let query = "SELECT time FROM provenance ORDER BY batch LIMIT 1";
        Ok(self.database.query_row(query, [], |row| row.get(0).map(Moment)).optional()?)
    }

    fn scan(&self, batches: RangeInclusive<i64>, order: Order, query: &Query, visitor: &mut dyn Visitor) -> Result<()> {
        let mut statement = self.database.prepare_cached(&format!(
            "SELECT batch, time, component, events, shelf FROM provenance
             WHERE batch BETWEEN ?1 AND ?2 AND time BETWEEN ?3 AND ?4 AND (?5 IS NULL OR component = ?5)
             ORDER BY batch {} LIMIT {ROWS_PER_READ}",
            if matches!(order, Order::NewestFirst) { "DESC" } else { "ASC" }
        ))?;
        let (since, until) = (query.since.unwrap_or_default().0, query.until.unwrap_or(Moment::NEVER).0);
        let (mut first, mut last) = batches.into_inner();
        loop {
            let rows = statement.query_map((first, last, since, until, query.component.as_deref()), |row| {
                <(i64, i64, String, Vec<u8>, Option<Vec<u8>>)>::try_from(row)
            })?;
            let rows = rows.collect::<Result<Vec<_>, _>>()?;
            match (rows.last(), order) {
                (None, _) => return Ok(()),
                (Some((batch, ..)), Order::OldestFirst) => first = batch + 1,
                (Some((batch, ..)), Order::NewestFirst) => last = batch - 1,
            }
            for (batch, time, id, inline, shelf) in rows {
                let events =
                    shelf.map_or(Ok(inline.into()), |shelf| unpack(&shelf).map(|it: Shelf| it.events(&self.vault)));
                let Some(stored) = unless_pruned(&events?)? else { continue };
                let encoded = Encoded::of(&stored).ok_or_else(|| damaged("provenance"))?;
                if !visitor.may_match(&encoded.bytes) {
                    continue;
                }
                let page = encoded.decode().ok_or_else(|| damaged("provenance"))?;
                let component =
                    ComponentRef { type_name: page.component_type, name: page.component_name, id: id.into() };
                let mut events = page.events.into_iter().enumerate();
                let mut visit = |(index, event)| {
                    let id = (batch as u64) << INDEX_BITS | index as u64;
                    visitor.visit(Found { id, time: Moment(time), component: component.clone(), event })
                };
                let flow = match order {
                    Order::OldestFirst => events.try_for_each(&mut visit),
                    Order::NewestFirst => events.rev().try_for_each(&mut visit),
                };
                if flow.is_break() {
                    return Ok(());
                }
            }
        }
    }
}

/// A row's file can be deleted after the row has been read.
fn unless_pruned(content: &Content) -> Result<Option<Bytes>> {
    match content.bytes() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

struct Search<'a> {
    query: &'a Query,
    also: &'a dyn Fn(&Found) -> bool,
    limit: usize,
    found: Vec<Found>,
}

impl Visitor for Search<'_> {
    fn may_match(&self, encoded: &[u8]) -> bool {
        let mut texts = self.query.uuid.iter().chain(self.query.attributes.iter().map(|(_, value)| value));
        texts.all(|text| memmem::find(encoded, text.as_bytes()).is_some())
    }

    fn visit(&mut self, found: Found) -> ControlFlow<()> {
        let (Query { kind, uuid, attributes, .. }, event) = (self.query, &found.event);
        let involves =
            |uuid: &Text| event.uuid() == uuid || event.parents.contains(uuid) || event.children.contains(uuid);
        if kind.is_none_or(|kind| kind == event.kind)
            && uuid.as_ref().is_none_or(involves)
            && attributes.iter().all(|(name, value)| event.attributes.text(name) == Some(value))
            && (self.also)(&found)
        {
            self.found.push(found);
        }
        until(self.found.len() >= self.limit)
    }
}

/// Gathers ancestors when it goes back in time, and descendants when it goes forward.
struct Family {
    uuids: HashSet<Text>,
    order: Order,
    limit: usize,
    found: Vec<Found>,
}

impl Visitor for Family {
    fn may_match(&self, encoded: &[u8]) -> bool {
        self.uuids.len() > 16 || self.uuids.iter().any(|uuid| memmem::find(encoded, uuid.as_bytes()).is_some())
    }

    fn visit(&mut self, found: Found) -> ControlFlow<()> {
        let Event { parents, children, .. } = &found.event;
        let (near, far) =
            if matches!(self.order, Order::NewestFirst) { (children, parents) } else { (parents, children) };
        let related = near.iter().any(|uuid| self.uuids.contains(uuid));
        if related {
            self.uuids.extend(far.iter().cloned());
        }
        if related || self.uuids.contains(found.event.uuid()) {
            self.found.push(found);
        }
        until(self.found.len() >= self.limit)
    }
}

fn until(done: bool) -> ControlFlow<()> {
    if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

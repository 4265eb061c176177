//! Collects the events of one task, and the content that they name.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;

use super::page::PageWriter;
use super::{Batch, EventKind, INDEX_BITS, Particulars};
use crate::component::ComponentRef;
use crate::engine::durable::entry::{Claim, Entry, Lineage, Place};
use crate::engine::durable::shared::Shared;
use crate::engine::durable::store::Lease;
use crate::engine::durable::{Id, Moment};
use crate::flowfile::{Content, Custody, FlowFile};

/// A batch is closed when its content reaches this size, or its events the most that ids allow.
const BATCH_CONTENT: usize = 4 << 20;

pub struct Recorder<'a> {
    shared: &'a Shared,
    component: &'a ComponentRef,
    pub now: Moment,
    /// How many FlowFiles it has seen made. Each is made a nanosecond after the last, so that they can be ordered.
    made: i64,
    number: Option<u64>,
    /// The events are encoded as they come, while their FlowFiles are at hand.
    page: Option<PageWriter>,
    expected_events: usize,
    contents: Vec<Bytes>,
    contents_size: usize,
    file: Option<(Arc<Lease>, u64)>,
    batches: Vec<Batch>,
}

impl<'a> Recorder<'a> {
    /// `file` is what [`Vault::keep`](crate::engine::durable::store::Vault::keep) gave for the task.
    pub fn new(shared: &'a Shared, component: &'a ComponentRef, file: Option<(Arc<Lease>, u64)>) -> Self {
        let (made, number, page, expected_events, contents, contents_size, batches) = Default::default();
        let (now, file) = (Moment::now(), file.filter(|_| shared.retention.content));
        Self { shared, component, now, made, number, page, expected_events, contents, contents_size, file, batches }
    }

    /// Makes room for about so many events.
    pub fn expecting(self, events: usize) -> Self {
        Self { expected_events: events.min(1 << INDEX_BITS), ..self }
    }

    /// The lineage of a FlowFile that was made from these, if any.
    pub fn descend<'e>(&mut self, file: &FlowFile, parents: impl Iterator<Item = &'e Entry> + Clone) -> Lineage {
        self.made += 1;
        let entered = Moment(self.now.0 + self.made);
        let began = parents.clone().map(|parent| parent.lineage.began).min().unwrap_or(entered);
        Lineage { entered, began, claim: self.claim(file.content(), parents.take(1).next()) }
    }

    /// The lineage of a FlowFile that was taken as `before`.
    pub fn carry(&mut self, file: &FlowFile, before: &Entry) -> Lineage {
        Lineage { claim: self.claim(file.content(), Some(before)), ..before.lineage }
    }

    /// Adds an event, unless none are kept. `source` is the connection and the entry that the FlowFile was taken as.
    pub fn record(
        &mut self,
        (kind, file, lineage): (EventKind, &FlowFile, Lineage),
        source: Option<(&Id, &Entry)>,
        particulars: Particulars,
    ) {
        if self.shared.retention.bytes == 0 {
            return;
        }
        if self.page.as_ref().is_some_and(|page| page.events() == 1 << INDEX_BITS) {
            self.close();
        }
        let page = self.page.get_or_insert_with(|| PageWriter::new(self.component, self.expected_events));
        page.push((kind, file.attributes(), lineage), source, particulars);
    }

    /// Adds an event that leaves a queued FlowFile as it is.
    pub fn note(&mut self, kind: EventKind, source: (&Id, &Entry), particulars: Particulars) {
        self.record((kind, &source.1.file, source.1.lineage), Some(source), particulars);
    }

    /// Makes a FlowFile's clone for a further connection, and records that.
    pub fn clone_of(&mut self, file: &FlowFile, lineage: Lineage, source: Option<(&Id, &Entry)>) -> FlowFile {
        let mut copy = file.copy();
        copy.hand_over(Custody::Queued);
        self.record((EventKind::Clone, file, lineage), source, Particulars::family(&[file.uuid()], &[copy.uuid()]));
        copy
    }

    pub fn finish(mut self) -> Vec<Batch> {
        self.close();
        self.batches
    }

    fn claim(&mut self, content: &Content, relative: Option<&Entry>) -> Claim {
        if let Some(relative) = relative.filter(|relative| relative.file.content().is(content)) {
            return relative.lineage.claim;
        }
        let retention = self.shared.retention;
        let place = match content.as_slice().and_then(|_| content.bytes().ok()) {
            Some(bytes) if retention.content && retention.bytes > 0 && (1..BATCH_CONTENT).contains(&bytes.len()) => {
                if self.contents_size >= BATCH_CONTENT {
                    self.close();
                }
                let place = Place::Archive { batch: self.number(), offset: self.contents_size as u64 };
                self.contents_size += bytes.len();
                self.contents.push(bytes);
                place
            }
            _ => self.shared.vault.place(content).unwrap_or_default(),
        };
        Claim { size: content.len(), place }
    }

    fn number(&mut self) -> u64 {
        *self.number.get_or_insert_with(|| self.shared.next_batch.fetch_add(1, Ordering::Relaxed))
    }

    fn close(&mut self) {
        if self.page.is_none() && self.contents.is_empty() {
            return;
        }
        let events = self.page.take().unwrap_or_else(|| PageWriter::new(self.component, 0)).finish();
        let (number, component) = (self.number(), self.component.id.clone());
        let (contents, file) = (std::mem::take(&mut self.contents), self.file.take());
        self.batches.push(Batch { number, time: self.now, component, events, contents, file, ..Batch::default() });
        (self.number, self.contents_size) = (None, 0);
    }
}

//! Collects the events of one task, and the content that they name.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Batch, Event, EventKind, INDEX_BITS, Page};
use crate::component::ComponentRef;
use crate::engine::durable::entry::{Claim, Entry, Lineage, Place};
use crate::engine::durable::shared::Shared;
use crate::engine::durable::store::Lease;
use crate::engine::durable::{Id, Moment};
use crate::flowfile::{Content, FlowFile, Text};

/// A batch is closed when its content reaches this size, or its events the most that ids allow.
const BATCH_CONTENT: usize = 4 << 20;

pub struct Recorder<'a> {
    shared: &'a Shared,
    component: &'a ComponentRef,
    pub now: Moment,
    /// How many FlowFiles it has seen made. Each is made a nanosecond after the last, so that they can be ordered.
    made: i64,
    number: Option<u64>,
    events: Vec<Event>,
    contents: Vec<u8>,
    file: Option<(Arc<Lease>, u64)>,
    batches: Vec<Batch>,
}

impl<'a> Recorder<'a> {
    /// `file` is what [`Vault::keep`](crate::engine::durable::store::Vault::keep) gave for the task.
    pub fn new(shared: &'a Shared, component: &'a ComponentRef, file: Option<(Arc<Lease>, u64)>) -> Self {
        let (events, contents, batches) = Default::default();
        let file = file.filter(|_| shared.retention.content);
        Self { shared, component, now: Moment::now(), made: 0, number: None, events, contents, file, batches }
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

    /// Adds an event for the caller to complete, unless none are kept. `source` is the connection and the entry that
    /// the FlowFile was taken as.
    pub fn record(
        &mut self,
        kind: EventKind,
        file: &FlowFile,
        lineage: Lineage,
        source: Option<(&Id, &Entry)>,
    ) -> Option<&mut Event> {
        if self.shared.retention.bytes == 0 {
            return None;
        }
        if self.events.len() == 1 << INDEX_BITS {
            self.close();
        }
        self.events.push(Event {
            kind,
            attributes: file.attributes().clone(),
            previous: source.map(|(_, before)| differences(&before.file, file)).unwrap_or_default(),
            lineage,
            source: source.map(|(connection, before)| (connection.clone(), before.lineage.claim)),
            parents: Vec::new(),
            children: Vec::new(),
            relationship: None,
            transit_uri: None,
            details: None,
        });
        self.events.last_mut()
    }

    /// Records that a queued FlowFile, unchanged, had these children.
    pub fn fork(&mut self, kind: EventKind, source: (&Id, &Entry), children: Vec<Text>) {
        let parent = source.1;
        if let Some(event) = self.record(kind, &parent.file, parent.lineage, Some(source)) {
            (event.parents, event.children) = (vec![parent.file.uuid()], children);
        }
    }

    /// Records the end of a queued FlowFile.
    pub fn end(&mut self, kind: EventKind, source: (&Id, &Entry), details: &'static str) {
        if let Some(event) = self.record(kind, &source.1.file, source.1.lineage, Some(source)) {
            event.details = Some(Text::new_static(details));
        }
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
        let place = match content.as_slice() {
            Some(bytes) if retention.content && retention.bytes > 0 && (1..BATCH_CONTENT).contains(&bytes.len()) => {
                if self.contents.len() >= BATCH_CONTENT {
                    self.close();
                }
                let place = Place::Archive { batch: self.number(), offset: self.contents.len() as u64 };
                self.contents.extend_from_slice(bytes);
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
        if self.events.is_empty() && self.contents.is_empty() {
            return;
        }
        let ComponentRef { type_name: component_type, name: component_name, id: component } = self.component.clone();
        let page = Page { component_type, component_name, events: std::mem::take(&mut self.events) };
        let encoded = Vec::with_capacity(page.events.len() * 512);
        let encoded = postcard::to_extend(&page, encoded).expect("an event has only plain data");
        let (number, events) = (self.number(), lz4_flex::compress_prepend_size(&encoded));
        let (contents, file) = (std::mem::take(&mut self.contents), self.file.take());
        self.batches.push(Batch { number, time: self.now, component, events, contents, file });
        self.number = None;
    }
}

fn differences(before: &FlowFile, after: &FlowFile) -> Vec<(Text, Option<Text>)> {
    let (before, after) = (before.attributes(), after.attributes());
    let (mut differences, mut common) = (Vec::new(), 0);
    for (name, value) in after.iter() {
        let former = before.text(name);
        common += usize::from(former.is_some());
        if former != Some(value) {
            differences.push((name.clone(), former.cloned()));
        }
    }
    if common < before.len() {
        let removed = before.iter().filter(|(name, _)| after.get(name).is_none());
        differences.extend(removed.map(|(name, value)| (name.clone(), Some(value.clone()))));
    }
    differences
}

//! Collects the events of one task, and the content that they name.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use serde::Serialize;

use super::{Batch, EventKind, INDEX_BITS};
use crate::component::ComponentRef;
use crate::engine::durable::entry::{Claim, Entry, Lineage, Place};
use crate::engine::durable::shared::Shared;
use crate::engine::durable::store::Lease;
use crate::engine::durable::{Id, Moment};
use crate::flowfile::{Content, FlowFile, Text};

/// A batch is closed when its content reaches this size, or its events the most that ids allow.
const BATCH_CONTENT: usize = 4 << 20;
/// About how many bytes an event takes, before compression.
const USUAL_EVENT: usize = 600;

pub struct Recorder<'a> {
    shared: &'a Shared,
    component: &'a ComponentRef,
    pub now: Moment,
    /// How many FlowFiles it has seen made. Each is made a nanosecond after the last, so that they can be ordered.
    made: i64,
    number: Option<u64>,
    /// The events are encoded as they come, while their FlowFiles are at hand.
    encoded: Vec<u8>,
    events: usize,
    /// The end of the latest event, which the caller may still fill in.
    particulars: Option<Particulars>,
    contents: Vec<Bytes>,
    contents_size: usize,
    file: Option<(Arc<Lease>, u64)>,
    batches: Vec<Batch>,
}

/// The last fields of an [`Event`](super::Event).
#[derive(Default, Serialize)]
pub struct Particulars {
    pub parents: Vec<Text>,
    pub children: Vec<Text>,
    pub relationship: Option<Text>,
    pub transit_uri: Option<String>,
    pub details: Option<Text>,
}

impl<'a> Recorder<'a> {
    /// `file` is what [`Vault::keep`](crate::engine::durable::store::Vault::keep) gave for the task.
    pub fn new(shared: &'a Shared, component: &'a ComponentRef, file: Option<(Arc<Lease>, u64)>) -> Self {
        let (made, number, encoded, events, particulars, contents, contents_size, batches) = Default::default();
        let file = file.filter(|_| shared.retention.content);
        Self {
            shared,
            component,
            now: Moment::now(),
            made,
            number,
            encoded,
            events,
            particulars,
            contents,
            contents_size,
            file,
            batches,
        }
    }

    /// Makes room for about so many events.
    pub fn expecting(mut self, events: usize) -> Self {
        self.encoded.reserve(if self.shared.retention.bytes > 0 {
            events.min(1 << INDEX_BITS) * USUAL_EVENT
        } else {
            0
        });
        self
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
    ) -> Option<&mut Particulars> {
        if self.shared.retention.bytes == 0 {
            return None;
        }
        if self.events == 1 << INDEX_BITS {
            self.close();
        }
        self.end_event();
        let previous =
            source.map(|(_, before)| file.attributes().changes(before.file.attributes())).unwrap_or_default();
        let source = source.map(|(connection, before)| (connection, before.lineage.claim));
        encode(&(kind, file.attributes(), &previous[..], lineage, source), &mut self.encoded);
        self.events += 1;
        Some(self.particulars.insert(Particulars::default()))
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

    fn end_event(&mut self) {
        if let Some(particulars) = self.particulars.take() {
            encode(&particulars, &mut self.encoded);
        }
    }

    fn close(&mut self) {
        if self.events == 0 && self.contents.is_empty() {
            return;
        }
        self.end_event();
        // With this in front they are a `Page`.
        let (mut head, component) = (Vec::new(), self.component.id.clone());
        encode(&(&self.component.type_name, &self.component.name, self.events), &mut head);
        self.encoded.splice(..0, head);
        let (number, events) = (self.number(), lz4_flex::compress_prepend_size(&self.encoded));
        let (contents, file) = (std::mem::take(&mut self.contents), self.file.take());
        self.batches.push(Batch { number, time: self.now, component, events, contents, file, ..Batch::default() });
        self.encoded.clear();
        (self.number, self.events, self.contents_size) = (None, 0, 0);
    }
}

fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    *out = postcard::to_extend(value, std::mem::take(out)).expect("an event has only plain data");
}

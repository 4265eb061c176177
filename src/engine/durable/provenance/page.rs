//! The events of one batch as bytes.
//!
//! The events of a task are much alike, so each is written as its difference from the one before, which leaves the
//! compressor less to do. Each distinct text is still there in full, for a search to find without decoding.
//! `docs/operations.md` has the layout.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Event, EventKind, Particulars};
use crate::component::ComponentRef;
use crate::engine::durable::entry::{Claim, Entry, Lineage};
use crate::engine::durable::{Id, Moment};
use crate::flowfile::{Attributes, Text};

/// What a stored page starts with. One of format 3 or earlier starts with its size, which is never zero.
const MARK: [u8; 4] = [0; 4];
/// About how many bytes an event takes, before compression.
const USUAL_EVENT: usize = 200;

/// What stands in a text's place.
mod tag {
    /// The list ends.
    pub const END: usize = 0;
    pub const ABSENT: usize = 1;
    /// The text that this place had last.
    pub const SAME: usize = 2;
    /// The text that was last written out, as `filename` is the `uuid`.
    pub const ECHO: usize = 3;
    /// This place has a new name, which follows. Then comes its value.
    pub const NAME: usize = 4;
    /// The text follows. Its length is added to this.
    pub const LITERAL: usize = 5;
}

#[derive(Deserialize)]
pub struct Page {
    pub component_type: Text,
    pub component_name: Text,
    pub events: Vec<Event>,
}

/// An event's start. The moments are relative to the last event's.
#[derive(Serialize, Deserialize)]
struct Head {
    kind: EventKind,
    entered: i64,
    began: i64,
    claim: Claim,
    /// The claim before the event, if that was another.
    former: Option<Claim>,
}

/// What each place had last.
#[derive(Default)]
struct Places<T> {
    lineage: Lineage,
    attributes: Vec<(Text, T)>,
    previous: Vec<(Text, T)>,
    /// The source, the relationship, the transit URI and the details.
    notes: [T; 4],
}

pub struct PageWriter {
    output: Output,
    places: Places<Range<usize>>,
    events: usize,
}

struct Output {
    bytes: Vec<u8>,
    latest: Range<usize>,
}

impl PageWriter {
    pub fn new(component: &ComponentRef, expected_events: usize) -> Self {
        let mut output = Output { bytes: Vec::with_capacity(expected_events * USUAL_EVENT), latest: 0..0 };
        output.literal(&component.type_name);
        output.literal(&component.name);
        Self { output, places: Places::default(), events: 0 }
    }

    pub fn events(&self) -> usize {
        self.events
    }

    pub fn push(
        &mut self,
        (kind, attributes, lineage): (EventKind, &Attributes, Lineage),
        source: Option<(&Id, &Entry)>,
        particulars: Particulars,
    ) {
        let Self { output, places, events } = self;
        let last = std::mem::replace(&mut places.lineage, lineage);
        let head = Head {
            kind,
            entered: lineage.entered.0.wrapping_sub(last.entered.0),
            began: lineage.began.0.wrapping_sub(last.began.0),
            claim: lineage.claim,
            former: source.map(|(_, before)| before.lineage.claim).filter(|former| *former != lineage.claim),
        };
        output.bytes.extend_from_slice(postcard::to_slice(&head, &mut [0; 128]).expect("a head is eleven numbers"));

        output.pairs(&mut places.attributes, attributes.iter().map(|(name, value)| (name, Some(value))));
        match source {
            Some((_, before)) => output.pairs(&mut places.previous, attributes.changes(before.file.attributes())),
            None => output.number(tag::END),
        }
        let Particulars { parents, children, relationship, transit_uri, details } = particulars;
        let notes = [source.map(|(connection, _)| connection.as_str()), relationship, transit_uri, details];
        places.notes.iter_mut().zip(notes).for_each(|(place, note)| output.value(place, note));
        for relatives in [parents, children] {
            relatives.iter().for_each(|uuid| output.literal(uuid));
            output.number(tag::END);
        }
        *events += 1;
    }

    pub fn finish(self) -> Vec<u8> {
        [&MARK[..], &lz4_flex::compress_prepend_size(&self.output.bytes)].concat()
    }
}

impl Output {
    fn pairs<'a>(
        &mut self,
        places: &mut Vec<(Text, Range<usize>)>,
        pairs: impl IntoIterator<Item = (&'a Text, Option<&'a Text>)>,
    ) {
        pairs.into_iter().enumerate().for_each(|(index, (name, value))| {
            if places.get(index).is_none_or(|(known, _)| known != name) {
                self.number(tag::NAME);
                self.literal(name);
                rename(places, index, name.clone());
            }
            self.value(&mut places[index].1, value.map(Text::as_str));
        });
        self.number(tag::END);
    }

    #[inline(always)]
    fn value(&mut self, place: &mut Range<usize>, text: Option<&str>) {
        let Some(text) = text else { return self.number(tag::ABSENT) };
        if self.has(place, text) {
            return self.number(tag::SAME);
        }
        if self.has(&self.latest, text) {
            self.number(tag::ECHO);
        } else {
            self.literal(text);
        }
        *place = self.latest.clone();
    }

    #[inline(always)]
    fn has(&self, range: &Range<usize>, text: &str) -> bool {
        let (known, text) = (&self.bytes[range.clone()], text.as_bytes());
        // Most that differ are told apart without a call.
        known.len() == text.len() && known.last() == text.last() && known == text
    }

    #[inline(always)]
    fn literal(&mut self, text: &str) {
        self.number(tag::LITERAL + text.len());
        self.latest = self.bytes.len()..self.bytes.len() + text.len();
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// As `postcard` writes one.
    #[inline(always)]
    fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

fn rename<T: Default>(places: &mut Vec<(Text, T)>, index: usize, name: Text) {
    match places.get_mut(index) {
        Some((known, _)) => *known = name,
        None => places.push((name, T::default())),
    }
}

/// A stored page, decompressed.
pub struct Encoded {
    pub bytes: Vec<u8>,
    /// Up to format 3, a page is a [`Page`] in `postcard`.
    is_early: bool,
}

impl Encoded {
    /// `None` if it is damaged.
    pub fn of(stored: &[u8]) -> Option<Self> {
        let (block, is_early) = stored.strip_prefix(&MARK).map_or((stored, true), |block| (block, false));
        let (size, block) = lz4_flex::block::uncompressed_size(block).ok()?;
        // LZ4 cannot compress further than this, so a larger size is not worth its memory.
        let bytes = lz4_flex::decompress(block, size.min(block.len() * 255)).ok()?;
        Some(Self { bytes, is_early })
    }

    /// `None` if it is damaged.
    pub fn decode(&self) -> Option<Page> {
        if self.is_early {
            return postcard::from_bytes(&self.bytes).ok();
        }
        let (mut input, mut places) = (Input { rest: &self.bytes, latest: Text::default() }, Places::default());
        let mut page = Page { component_type: input.text()?, component_name: input.text()?, events: Vec::new() };
        while !input.rest.is_empty() {
            page.events.push(input.event(&mut places)?);
        }
        Some(page)
    }
}

struct Input<'a> {
    rest: &'a [u8],
    latest: Text,
}

impl<'a> Input<'a> {
    fn event(&mut self, places: &mut Places<Text>) -> Option<Event> {
        let (Head { kind, entered, began, claim, former }, last) = (self.take()?, places.lineage);
        let (entered, began) = (last.entered.0.wrapping_add(entered), last.began.0.wrapping_add(began));
        places.lineage = Lineage { entered: Moment(entered), began: Moment(began), claim };

        let attributes = self.pairs(&mut places.attributes)?.into_iter().map(|(name, value)| Some((name, value?)));
        let attributes = Attributes::of_distinct(attributes.collect::<Option<_>>()?);
        let previous = self.pairs(&mut places.previous)?;
        let [source, relationship, transit_uri, details] =
            places.notes.each_mut().map(|place| self.take().and_then(|tag| self.value(tag, place)));
        Some(Event {
            kind,
            attributes,
            previous,
            lineage: places.lineage,
            source: source?.map(|connection| (connection, former.unwrap_or(claim))),
            parents: self.list(|input, tag, _| input.literal(tag))?,
            children: self.list(|input, tag, _| input.literal(tag))?,
            relationship: relationship?,
            transit_uri: transit_uri?.map(String::from),
            details: details?,
        })
    }

    fn pairs(&mut self, places: &mut Vec<(Text, Text)>) -> Option<Vec<(Text, Option<Text>)>> {
        self.list(|input, mut tag, index| {
            if tag == tag::NAME {
                rename(places, index, input.text()?);
                tag = input.take()?;
            }
            let (name, place) = places.get_mut(index)?;
            Some((name.clone(), input.value(tag, place)?))
        })
    }

    /// `item` is given an item's first tag and its index.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self, usize, usize) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        loop {
            match self.take()? {
                tag::END => return Some(items),
                tag => items.push(item(self, tag, items.len())?),
            }
        }
    }

    fn value(&mut self, tag: usize, place: &mut Text) -> Option<Option<Text>> {
        match tag {
            tag::ABSENT => return Some(None),
            tag::SAME => {}
            tag::ECHO => *place = self.latest.clone(),
            _ => *place = self.literal(tag)?,
        }
        Some(Some(place.clone()))
    }

    fn text(&mut self) -> Option<Text> {
        self.take().and_then(|tag| self.literal(tag))
    }

    fn literal(&mut self, tag: usize) -> Option<Text> {
        self.latest = str::from_utf8(self.rest.split_off(..tag.checked_sub(tag::LITERAL)?)?).ok()?.into();
        Some(self.latest.clone())
    }

    fn take<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let value;
        (value, self.rest) = postcard::take_from_bytes(self.rest).ok()?;
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::engine::durable::entry::Place;
    use crate::flowfile::{Content, FlowFile};

    /// Few enough that they often repeat.
    fn text(random: &mut Rng, longest: usize) -> Text {
        ["", "a", "é", "ab"][random.usize(..4)].repeat([1, 2, longest][random.usize(..3)]).into()
    }

    fn entry(random: &mut Rng, longest: usize) -> Entry {
        let attributes = (0..random.u8(..5)).map(|_| (text(random, 3), text(random, longest))).collect();
        let place = Place::Archive { batch: random.u64(..2), offset: u64::MAX };
        let (entered, began) = (Moment(random.i64(..)), Moment(random.i64(..3)));
        let lineage = Lineage { entered, began, claim: Claim { size: u64::MAX, place } };
        Entry::arriving(FlowFile::restored(attributes, Content::default(), lineage.dates()), lineage, began)
    }

    /// A stored page, and the events that it was given.
    fn page(random: &mut Rng, longest: usize) -> (Vec<u8>, Vec<Event>) {
        let component = ComponentRef { type_name: "Type".into(), name: "name".into(), id: "id".into() };
        let mut writer = PageWriter::new(&component, 0);
        let events = (0..random.u8(..20)).map(|_| {
            let (after, before) = (entry(random, longest), entry(random, longest));
            let (attributes, lineage) = (after.file.attributes().clone(), after.lineage);
            let [connection, relationship, uri, details] = [(); 4].map(|()| random.bool().then(|| text(random, 3)));
            let [parents, children] = [(); 2].map(|()| vec![text(random, 3); random.usize(..3)]);
            let (kind, source) = (EventKind::Join, connection.as_ref().map(|connection| (connection, &before)));
            let particulars = Particulars {
                parents: &parents,
                children: &children,
                relationship: relationship.as_deref(),
                transit_uri: uri.as_deref(),
                details: details.as_deref(),
            };
            writer.push((kind, &attributes, lineage), source, particulars);
            let changes = attributes.changes(before.file.attributes()).into_iter().filter(|_| source.is_some());
            let previous = changes.map(|(name, value)| (name.clone(), value.cloned())).collect();
            let (source, transit_uri) = (connection.map(|id| (id, before.lineage.claim)), uri.map(String::from));
            Event { kind, attributes, previous, lineage, source, parents, children, relationship, transit_uri, details }
        });
        let events = events.collect();
        (writer.finish(), events)
    }

    #[rstest::rstest]
    fn events_come_back_as_they_were_written(#[values(3, 500)] longest: usize) {
        let mut random = Rng::with_seed(1);
        for _ in 0..200 {
            let (stored, events) = page(&mut random, longest);
            let page = Encoded::of(&stored).unwrap().decode().unwrap();
            assert_eq!((page.component_type.as_str(), page.component_name.as_str()), ("Type", "name"));
            assert_eq!(format!("{:?}", page.events), format!("{events:?}"));
        }
    }

    #[test]
    fn a_damaged_page_is_refused_or_read_without_a_panic() {
        let mut random = Rng::with_seed(2);
        let refused = (0..2000).filter(|round| {
            let (mut stored, _) = page(&mut random, [3, 500][round % 2]);
            let at = random.usize(..stored.len());
            stored[at] = random.u8(..);
            Encoded::of(&stored).and_then(|encoded| encoded.decode()).is_none()
        });
        assert!(refused.count() > 0);
    }
}

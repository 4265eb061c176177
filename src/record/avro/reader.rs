//! Reads the items of a data file, or bare ones.

use std::io::Read;
use std::sync::Arc;

use super::binary::{Cursor, damaged};
use super::codec::check_size;
use super::decode::Decoder;
use super::{Blocks, Codec, Header, Layout};
use crate::flowfile::{Content, ContentReader};
use crate::record::{Error, Record, RecordReader, Result, Schema, Value};

/// How many values that take no bytes any content may have, beyond one for each of its bytes.
const FREE_EMPTY_ITEMS: usize = 1 << 20;

/// The items of some content, which need not be records.
pub struct Items {
    layout: Arc<Layout>,
    source: Source,
    window: Vec<u8>,
    position: usize,
    allowance: usize,
}

enum Source {
    File { blocks: Blocks, codec: Codec, left: usize },
    Bare(ContentReader),
}

impl Items {
    pub fn of_file(content: &Content) -> Result<Self> {
        let blocks = Blocks::open(content)?;
        let (layout, codec) = (Layout::parse(&blocks.header.schema()?)?, blocks.header.codec()?);
        Ok(Self::new(layout, Source::File { blocks, codec, left: 0 }))
    }

    pub fn bare(content: &Content, layout: Arc<Layout>) -> Result<Self> {
        Ok(Self::new(layout, Source::Bare(content.reader()?)))
    }

    fn new(layout: Arc<Layout>, source: Source) -> Self {
        Self { layout, source, window: Vec::new(), position: 0, allowance: FREE_EMPTY_ITEMS }
    }

    pub fn header(&self) -> Option<&Header> {
        if let Source::File { blocks, .. } = &self.source { Some(&blocks.header) } else { None }
    }

    /// The next item as it is stored, with no logical types, and its bytes.
    pub fn next_plain(&mut self) -> Result<Option<(Value, &[u8])>> {
        self.next(true, |decoder| decoder.item(decoder.layout.root, 0))
    }

    #[inline]
    fn next<T>(&mut self, plain: bool, mut read: impl FnMut(&mut Decoder) -> Result<T>) -> Result<Option<(T, &[u8])>> {
        if !self.advance()? {
            return Ok(None);
        }
        loop {
            let input = Cursor::new(&self.window[self.position..]);
            let mut decoder = Decoder { layout: &self.layout, input, plain, allowance: self.allowance };
            let outcome = read(&mut decoder);
            let (end, ran_out) = (self.window.len() - decoder.input.rest.len(), decoder.input.ran_out);
            let allowance = decoder.allowance;
            if !(ran_out && self.read_more()?) {
                self.allowance = allowance;
                let start = std::mem::replace(&mut self.position, end);
                return Ok(Some((outcome?, &self.window[start..end])));
            }
        }
    }

    /// Makes sure that the window holds the start of an item, unless there are no more.
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        let Source::File { blocks, codec, left } = &mut self.source else {
            return Ok(self.position < self.window.len() || self.read_more()?);
        };
        while *left == 0 {
            if self.position < self.window.len() {
                return Err(damaged("a block has more bytes than its items"));
            }
            let Some((count, block)) = blocks.next_block()? else {
                return Ok(false);
            };
            (*left, self.window, self.position) = (count, codec.expand(block)?, 0);
            self.allowance += self.window.len();
        }
        *left -= 1;
        Ok(true)
    }

    /// Doubles what the window holds of bare items, so that a large one is decoded only a few times.
    fn read_more(&mut self) -> Result<bool> {
        let Source::Bare(input) = &mut self.source else {
            return Ok(false);
        };
        let held = self.window.len() - self.position;
        check_size(held)?;
        let read = input.take(held.max(1 << 16) as u64).read_to_end(&mut self.window)?;
        if read > 0 {
            self.window.drain(..std::mem::take(&mut self.position));
            self.allowance += read;
        }
        Ok(read > 0)
    }
}

pub struct AvroReader {
    items: Items,
    schema: Arc<Schema>,
    count: u64,
}

impl AvroReader {
    /// Reads a data file by its own schema.
    pub fn embedded(content: &Content) -> Result<Self> {
        let items = Items::of_file(content)?;
        Ok(Self { schema: items.layout.schema()?.clone(), items, count: 0 })
    }

    /// Reads bare records, or a data file that has this very schema.
    pub fn explicit(content: &Content, schema: Arc<Schema>) -> Result<Self> {
        let layout = Layout::of(&schema)?;
        if !Header::starts(content)? {
            return Ok(Self { items: Items::bare(content, layout)?, schema, count: 0 });
        }
        let items = Items::of_file(content)?;
        if items.layout.canonical_form() != layout.canonical_form() || items.layout.schema()? != layout.schema()? {
            let error = Error::data("the data file's own schema differs from the given one");
            return Err(error.advise("set Schema Access Strategy to Use Embedded Avro Schema"));
        }
        Ok(Self { items, schema, count: 0 })
    }
}

impl RecordReader for AvroReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.count += 1;
        let read = self.items.next(false, |decoder| decoder.record(decoder.layout.root, &self.schema, record, 0));
        Ok(read.map_err(|error| error.in_record(self.count))?.is_some())
    }
}

//! Avro data files: a header, then blocks of items.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use indexmap::IndexMap;

use super::Codec;
use super::binary::{Cursor, LONGEST_NUMBER, cut_off, damaged, put_bytes, put_long};
use super::codec::check_size;
use crate::flowfile::{Content, ContentReader, ContentWriter, Text};
use crate::record::{Error, Result};

const MAGIC: &[u8; 4] = b"Obj\x01";
const SCHEMA: &str = "avro.schema";
const CODEC: &str = "avro.codec";
/// The size at which Avro's own library ends a block.
const BLOCK_SIZE: usize = 64_000;

#[derive(Clone)]
pub struct Header {
    pub metadata: IndexMap<Text, Vec<u8>>,
    marker: [u8; 16],
}

impl Header {
    pub fn new(schema: &str, codec: Codec) -> Self {
        let metadata = [(SCHEMA.into(), schema.into()), (CODEC.into(), codec.name().into())].into();
        Self { metadata, marker: fastrand::u128(..).to_le_bytes() }
    }

    /// Whether the content starts as a data file does.
    pub fn starts(content: &Content) -> io::Result<bool> {
        Ok(*content.slice(0..content.len().min(MAGIC.len() as u64)).bytes()? == *MAGIC)
    }

    pub fn text(&self, key: &str) -> Option<Cow<'_, str>> {
        self.metadata.get(key).map(|value| String::from_utf8_lossy(value))
    }

    pub fn schema(&self) -> Result<Cow<'_, str>> {
        self.text(SCHEMA).ok_or_else(|| Error::data("the Avro data file has no schema"))
    }

    pub fn codec(&self) -> Result<Codec> {
        self.text(CODEC).map_or(Ok(Codec::Null), |name| Codec::named(&name))
    }

    /// Whether the key is one of Avro's own.
    pub fn is_reserved(key: &str) -> bool {
        key.starts_with("avro.")
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let mut bytes = MAGIC.to_vec();
        put_long(self.metadata.len() as i64, &mut bytes);
        for (key, value) in &self.metadata {
            put_bytes(key.as_bytes(), &mut bytes);
            put_bytes(value, &mut bytes);
        }
        put_long(0, &mut bytes);
        bytes.extend(self.marker);
        output.write_all(&bytes)
    }

    /// Writes a block, already compressed, of the file that has this header.
    pub fn write_block(&self, count: usize, block: &[u8], output: &mut impl Write) -> io::Result<()> {
        let mut sizes = Vec::with_capacity(2 * LONGEST_NUMBER);
        put_long(count as i64, &mut sizes);
        put_long(block.len() as i64, &mut sizes);
        [&sizes, block, &self.marker].into_iter().try_for_each(|part| output.write_all(part))
    }
}

/// Reads a data file as far as its blocks, which it leaves compressed.
pub struct Blocks {
    pub header: Header,
    input: io::Take<ContentReader>,
}

impl Blocks {
    pub fn open(content: &Content) -> Result<Self> {
        if !Header::starts(content)? {
            return Err(Error::data("it is not an Avro data file"));
        }
        let header = Header { metadata: IndexMap::new(), marker: [0; 16] };
        let mut file = Self { header, input: content.reader()?.take(content.len()) };
        file.array::<4>()?;
        while let count @ (..=-1 | 1..) = file.long()? {
            if count < 0 {
                file.long()?;
            }
            for _ in 0..count.unsigned_abs() {
                let (key, value) = (file.bytes()?, file.bytes()?);
                file.header.metadata.insert(String::from_utf8_lossy(&key).into(), value);
            }
        }
        file.header.marker = file.array()?;
        Ok(file)
    }

    /// The next block, after the number of its items.
    pub fn next_block(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        if self.input.limit() == 0 {
            return Ok(None);
        }
        let block = (self.length()?, self.bytes()?);
        if self.array()? != self.header.marker {
            return Err(damaged("a block does not end with the file's marker"));
        }
        Ok(Some(block))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.expect(N)?;
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn long(&mut self) -> Result<i64> {
        let mut bytes = [0; LONGEST_NUMBER];
        for byte in &mut bytes {
            [*byte] = self.array()?;
            if *byte < 0x80 {
                break;
            }
        }
        Cursor::new(&bytes).long()
    }

    fn length(&mut self) -> Result<usize> {
        self.long()?.try_into().map_err(|_| damaged("a length is negative"))
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.length()?;
        self.expect(length).and(check_size(length))?;
        let mut bytes = vec![0; length];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn expect(&self, length: usize) -> Result<()> {
        if length as u64 <= self.input.limit() { Ok(()) } else { Err(cut_off()) }
    }
}

/// Collects encoded items into a data file or, with no header, one after another.
pub struct FileWriter {
    output: ContentWriter,
    framing: Option<(Header, Codec)>,
    block: Vec<u8>,
    count: usize,
}

impl FileWriter {
    pub fn new(header: Option<Header>) -> Result<Self> {
        let mut writer = Self { output: ContentWriter::default(), framing: None, block: Vec::new(), count: 0 };
        if let Some(header) = header {
            header.write(&mut writer.output)?;
            writer.framing = Some(header.codec().map(|codec| (header, codec))?);
        }
        Ok(writer)
    }

    /// Adds the item that `encode` appends. If that fails, nothing is added.
    #[inline]
    pub fn add(&mut self, encode: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let start = self.block.len();
        encode(&mut self.block).inspect_err(|_| self.block.truncate(start))?;
        self.count += 1;
        if self.block.len() >= BLOCK_SIZE { self.end_block() } else { Ok(()) }
    }

    pub fn size(&self) -> u64 {
        self.output.written() + self.block.len() as u64
    }

    pub fn finish(mut self) -> Result<Content> {
        if self.count > 0 {
            self.end_block()?;
        }
        Ok(self.output.finish()?)
    }

    fn end_block(&mut self) -> Result<()> {
        check_size(self.block.len())?;
        match &self.framing {
            Some((header, codec)) => header.write_block(self.count, &codec.compress(&self.block)?, &mut self.output)?,
            None => self.output.write_all(&self.block)?,
        }
        self.block.clear();
        self.count = 0;
        Ok(())
    }
}

//! FlowFiles as a transaction's body has them, one after the other.
//!
//! Each is a count of attributes, their names and values, and the content. A length comes before each text and before
//! the content, and numbers are big-endian. The checksum is of these bytes, before any compression.

use std::io::{self, BufRead, Chain, Cursor, ErrorKind, Read, Take};
use std::iter::Fuse;

use crc32fast::Hasher;

use super::chunks;
use crate::flowfile::{Attributes, Content, ContentReader, FlowFile};

const BLOCK: usize = 64 << 10;
/// NiFi's limit.
const MAX_ATTRIBUTES: u32 = 25_000;
/// For the names and values of one FlowFile.
const MAX_ATTRIBUTE_BYTES: u64 = 16 << 20;
/// For what a transaction keeps in memory: attributes, and content that is too small to go to a file.
const MAX_RESIDENT: u64 = 512 << 20;
const RESIDENT_CONTENT: u64 = 32 << 10;
/// What a FlowFile or a text takes up, however short it is.
const OVERHEAD: u64 = 32;

type Packet = Take<Chain<Cursor<Vec<u8>>, ContentReader>>;

/// Writes a body, and asks for each FlowFile only when the one before is through.
pub struct Encoder<I> {
    files: Fuse<I>,
    compressed: bool,
    packet: Option<Packet>,
    unread: Cursor<Vec<u8>>,
    checksum: Hasher,
}

impl<I: Iterator<Item = FlowFile>> Encoder<I> {
    pub fn new(files: I, compressed: bool) -> Self {
        Self { files: files.fuse(), compressed, packet: None, unread: Cursor::default(), checksum: Hasher::new() }
    }

    /// The next part of the body. It is empty at the end.
    pub fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let mut block = Vec::new();
        while block.len() < BLOCK {
            let next = self.packet.take().map(Ok).or_else(|| self.files.next().map(|file| packet(&file)));
            let Some(mut packet) = next.transpose()? else { break };
            let mut plain = vec![0; packet.limit().min(BLOCK as u64) as usize];
            packet.read_exact(&mut plain)?;
            self.checksum.update(&plain);
            self.packet = (packet.limit() > 0).then_some(packet);
            if self.compressed {
                chunks::write(&mut block, &plain, self.packet.is_some())?;
            } else {
                block.append(&mut plain);
            }
        }
        Ok(block)
    }

    pub fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }
}

impl<I: Iterator<Item = FlowFile>> Read for Encoder<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.fill_buf()?.is_empty() {
            self.unread = Cursor::new(self.next_block()?);
        }
        self.unread.read(buffer)
    }
}

fn packet(file: &FlowFile) -> io::Result<Packet> {
    let mut head = (file.attributes().len() as u32).to_be_bytes().to_vec();
    for text in file.attributes().iter().flat_map(|(name, value)| [name, value]) {
        head.extend((text.len() as u32).to_be_bytes());
        head.extend(text.as_bytes());
    }
    head.extend(file.size().to_be_bytes());
    let length = head.len() as u64 + file.size();
    Ok(Cursor::new(head).chain(file.content().reader()?).take(length))
}

/// The FlowFiles of a body, each with a `uuid` of its own.
pub struct Decoded {
    pub files: Vec<FlowFile>,
    pub checksum: u32,
}

/// Reads a whole body. One that breaks the format or a limit gives [`ErrorKind::InvalidData`].
pub fn decode(input: &mut dyn BufRead, compressed: bool) -> io::Result<Decoded> {
    let (mut files, mut checksum, mut resident) = (Vec::new(), Hasher::new(), 0);
    while !input.fill_buf()?.is_empty() {
        let file = if compressed {
            let mut input = chunks::Reader::new(input);
            let file = read_file(&mut Summed(&mut input, &mut checksum), &mut resident);
            file.and_then(|file| match input.read(&mut [0])? {
                0 => Ok(file),
                _ => Err(malformed("a FlowFile is longer than it says")),
            })
        } else {
            read_file(&mut Summed(input, &mut checksum), &mut resident)
        };
        files.push(file.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => malformed("they end in the middle of one"),
            _ => error,
        })?);
        if resident > MAX_RESIDENT {
            let problem = format!("the transaction takes over {MAX_RESIDENT} bytes of memory; set a batch count");
            return Err(malformed(problem));
        }
    }
    Ok(Decoded { files, checksum: checksum.finalize() })
}

fn read_file(input: &mut dyn Read, resident: &mut u64) -> io::Result<FlowFile> {
    let count = u32::from_be_bytes(read_array(input)?);
    if count > MAX_ATTRIBUTES {
        return Err(malformed(format!("one has {count} attributes, and the limit is {MAX_ATTRIBUTES}")));
    }
    let (mut attributes, mut total) = (Attributes::default(), 0);
    let mut read_text = || {
        let length = u32::from_be_bytes(read_array(input)?);
        total += u64::from(length);
        if total > MAX_ATTRIBUTE_BYTES {
            return Err(malformed(format!("one has attributes of over {MAX_ATTRIBUTE_BYTES} bytes")));
        }
        let mut bytes = vec![0; length as usize];
        input.read_exact(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    for _ in 0..count {
        attributes.set(read_text()?, read_text()?);
    }
    let size = u64::from_be_bytes(read_array(input)?);
    let content = Content::read_from(&mut input.take(size))?;
    if content.len() < size {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    *resident += total + OVERHEAD * (8 + 2 * u64::from(count)) + if size < RESIDENT_CONTENT { size } else { 0 };
    Ok(FlowFile::from_parts(attributes, content))
}

pub(super) fn read_array<const N: usize>(input: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

pub(super) fn malformed(problem: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("the FlowFiles cannot be read: {problem}"))
}

/// Adds what is read through it to a checksum.
struct Summed<'a>(&'a mut dyn Read, &'a mut Hasher);

impl Read for Summed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(&buffer[..count]);
        Ok(count)
    }
}

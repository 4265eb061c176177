//! The protocol as bytes on a worker's sockets. Both ends are this same code.
//!
//! Numbers are 64-bit little-endian, and text and content follow their length. Nothing is buffered whole, so
//! content of any size can cross.

use std::borrow::Cow;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::protocol::{Delivery, Outcome, Output, Remarks, Upcall};
use crate::flowfile::{Attributes, Content, ContentWriter, FlowFile, Text, text_of};
use crate::platform::files::path_of;

pub const BUFFER_SIZE: usize = 64 << 10;
/// Most messages fit, and so wake the other side only once.
const SEND_SIZE: usize = 384 << 10;
/// No count that is read makes room for more than this in advance.
const MOST_RESERVED: u64 = 1024;

const ABSENT: u64 = 0;
const INLINE: u64 = 1;
const IN_FILE: u64 = 2;

const DONE: u64 = 0;
const RAISED: u64 = 1;
const UPCALL: u64 = 2;
const ANSWER: u64 = 3;

/// A FlowFile as a processor gets it.
pub struct Input {
    pub attributes: Attributes,
    pub body: Body,
}

pub enum Body {
    Here(Content),
    /// A part of one of the engine's files, which is opened only if the processor reads it.
    InFile(PathBuf, Range<u64>),
}

/// A request as a worker gets it.
pub struct Order {
    pub instance: u64,
    /// A [`Request`](super::protocol::Request), as JSON.
    pub request: String,
    pub inputs: Vec<Input>,
    /// Whether another may be right behind it, so that nothing else can be sent to the worker on this connection.
    pub is_followed: bool,
}

/// What a worker sends.
pub enum Message {
    Outcome(Outcome),
    Upcall(u64, Upcall),
    Answer(String),
}

pub struct Encoder<W: Write>(BufWriter<W>);

impl<W: Write> Encoder<W> {
    /// Sends all that the function writes.
    pub fn send(writer: W, write: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let mut encoder = Self(BufWriter::with_capacity(SEND_SIZE, writer));
        let sent = write(&mut encoder).and_then(|()| encoder.0.flush());
        // Dropping the buffer would try once more to write it.
        let _ = encoder.0.into_parts();
        sent
    }

    pub fn request(&mut self, instance: u64, request: &str, files: &[FlowFile], is_followed: bool) -> io::Result<()> {
        self.number(instance)?;
        self.bytes(request)?;
        self.number(files.len() as u64)?;
        for file in files {
            self.pairs(file.attributes().len(), file.attributes().iter())?;
            match file.content().as_file() {
                None => self.content(Some(file.content()))?,
                Some((path, range)) => {
                    [IN_FILE, range.start, range.end].into_iter().try_for_each(|number| self.number(number))?;
                    self.bytes(path.as_os_str().as_encoded_bytes())?;
                }
            }
        }
        self.number(is_followed.into())
    }

    pub fn outcome(&mut self, outcome: &Outcome) -> io::Result<()> {
        match outcome {
            Outcome::Raised { traceback, .. } => self.number(RAISED).and_then(|()| self.bytes(traceback)),
            Outcome::Done(outputs) => {
                self.number(DONE)?;
                self.number(outputs.len() as u64)?;
                outputs.iter().try_for_each(|Output { relationship, attributes, content, remarks }| {
                    self.bytes(relationship.as_str())?;
                    self.pairs(attributes.len(), attributes.iter().map(|(name, value)| (name, value)))?;
                    self.content(content.as_ref())?;
                    let flags = [remarks.penalized, remarks.failed, remarks.sent, remarks.messages.is_some()];
                    self.0.write_all(&flags.map(u8::from))?;
                    self.bytes(remarks.uri.as_str())?;
                    remarks.messages.as_ref().map_or(Ok(()), |messages| self.deliveries(messages))
                })
            }
        }
    }

    pub fn upcall(&mut self, instance: u64, upcall: &Upcall) -> io::Result<()> {
        self.number(UPCALL)?;
        self.number(instance)?;
        self.bytes(serde_json::to_vec(upcall)?)
    }

    pub fn answer(&mut self, answer: &str) -> io::Result<()> {
        self.number(ANSWER)?;
        self.bytes(answer)
    }

    fn deliveries(&mut self, all: &[Delivery]) -> io::Result<()> {
        self.number(all.len() as u64)?;
        all.iter().try_for_each(|Delivery { attributes, content }| {
            self.pairs(attributes.len(), attributes.iter().map(|(name, value)| (name, value)))?;
            self.number(content.len())?;
            content.copy_to(&mut self.0)
        })
    }

    fn number(&mut self, number: u64) -> io::Result<()> {
        self.0.write_all(&number.to_le_bytes())
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.number(bytes.as_ref().len() as u64)?;
        self.0.write_all(bytes.as_ref())
    }

    fn pairs<'a>(&mut self, count: usize, mut pairs: impl Iterator<Item = (&'a Text, &'a Text)>) -> io::Result<()> {
        self.number(count as u64)?;
        pairs.try_for_each(|(name, value)| self.bytes(name.as_str()).and_then(|()| self.bytes(value.as_str())))
    }

    fn content(&mut self, content: Option<&Content>) -> io::Result<()> {
        let Some(content) = content else {
            return self.number(ABSENT);
        };
        self.number(INLINE)?;
        self.number(content.len())?;
        content.copy_to(&mut self.0)
    }
}

pub struct Decoder<R>(pub R);

impl<R: BufRead> Decoder<R> {
    pub fn request(&mut self) -> io::Result<Order> {
        let (instance, request, inputs) = (self.number()?, self.string()?, self.list(Self::input)?);
        Ok(Order { instance, request, inputs, is_followed: self.number()? != 0 })
    }

    pub fn message(&mut self) -> io::Result<Message> {
        Ok(match self.number()? {
            DONE => Message::Outcome(Outcome::Done(self.list(Self::output)?)),
            RAISED => Message::Outcome(Outcome::Raised { traceback: self.string()?, exception: Some(Arc::new(())) }),
            UPCALL => Message::Upcall(self.number()?, serde_json::from_str(&self.string()?)?),
            ANSWER => Message::Answer(self.string()?),
            _ => return Err(garbled()),
        })
    }

    fn input(&mut self) -> io::Result<Input> {
        let attributes = Attributes::of_distinct(self.pairs()?);
        let body = match self.number()? {
            INLINE => Body::Here(self.with_bytes(|bytes| Ok(bytes.into_owned()))?.into()),
            IN_FILE => {
                let range = self.number()?..self.number()?;
                Body::InFile(self.with_bytes(|path| path_of(&path))?, range)
            }
            _ => return Err(garbled()),
        };
        Ok(Input { attributes, body })
    }

    fn output(&mut self) -> io::Result<Output> {
        let (relationship, attributes) = (self.text()?, self.pairs()?);
        let content = match self.number()? {
            ABSENT => None,
            INLINE => Some(self.content()?),
            _ => return Err(garbled()),
        };
        let mut flags = [0; 4];
        self.0.read_exact(&mut flags)?;
        let [penalized, failed, sent, has_messages] = flags.map(|flag| flag != 0);
        let uri = self.text()?;
        let messages = if has_messages { Some(Arc::new(self.list(Self::delivery)?)) } else { None };
        Ok(Output { relationship, attributes, content, remarks: Remarks { penalized, failed, sent, uri, messages } })
    }

    fn delivery(&mut self) -> io::Result<Delivery> {
        Ok(Delivery { attributes: self.pairs()?, content: self.content()? })
    }

    fn content(&mut self) -> io::Result<Content> {
        let length = self.number()?;
        let mut writer = ContentWriter::with_capacity(length);
        while writer.written() < length {
            let available = self.0.fill_buf()?;
            let count = (length - writer.written()).min(available.len() as u64) as usize;
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            writer.write_all(&available[..count])?;
            self.0.consume(count);
        }
        writer.finish()
    }

    fn pairs(&mut self) -> io::Result<Vec<(Text, Text)>> {
        self.list(|decoder| Ok((decoder.text()?, decoder.text()?)))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        let count = self.number()?;
        let mut items = Vec::with_capacity(count.min(MOST_RESERVED) as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn text(&mut self) -> io::Result<Text> {
        self.with_bytes(|bytes| str::from_utf8(&bytes).map(text_of).map_err(|_| garbled()))
    }

    fn string(&mut self) -> io::Result<String> {
        self.text().map(String::from)
    }

    /// Reads a length and that many bytes, which are used where they lie if the buffer holds them all.
    fn with_bytes<T>(&mut self, convert: impl FnOnce(Cow<[u8]>) -> io::Result<T>) -> io::Result<T> {
        let length = self.number()?;
        if length == 0 {
            return convert(Cow::default());
        }
        if let Some(bytes) = self.0.fill_buf()?.get(..length as usize) {
            let converted = convert(bytes.into());
            self.0.consume(length as usize);
            return converted;
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize).map_err(|_| garbled())?;
        if self.0.by_ref().take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        convert(bytes.into())
    }

    fn number(&mut self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.0.read_exact(&mut bytes)?;
        Ok(u64::from_le_bytes(bytes))
    }
}

fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a message is garbled")
}

//! A queue's entry as a row: its key, size, checksum, record and content.
//!
//! If the content is on a shelf, the row has none, and its record is followed by the [`Spot`] and the content's CRC-32.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use rusqlite::{Row, Statement};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::shelf::Spot;
use super::{Vault, damaged};
use crate::engine::durable::entry::{Claim, Entry, Key, Lineage, Place};
use crate::engine::durable::{Moment, Result};
use crate::flowfile::{Attributes, Content, FlowFile};

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    attributes: Cow<'a, Attributes>,
    lineage: Lineage,
    queued: Moment,
    penalized_until: Moment,
}

pub const INSERT: &str = "INSERT INTO queued (key, size, checksum, record, content) VALUES (?1, ?2, ?3, ?4, ?5)";

pub fn insert(statement: &mut Statement, entry: &Entry, spot: Option<Spot>) -> Result<()> {
    let Entry { key, ref file, lineage, queued, penalized_until, .. } = *entry;
    let record = Record { attributes: Cow::Borrowed(file.attributes()), lineage, queued, penalized_until };
    let (record, content) = (encode(&record, Vec::with_capacity(512)), file.content().as_slice().unwrap_or_default());
    let (record, inline) = match spot {
        Some(spot) => (encode(&(spot, crc32fast::hash(content)), record), &[][..]),
        None => (record, content),
    };
    statement.execute((key.0, file.size() as i64, checksum(&record, inline), record, inline))?;
    Ok(())
}

/// A sound row.
pub struct Decoded {
    pub entry: Entry,
    /// Why its content could not be had from its shelf. The entry then has only the right size.
    pub flaw: Option<io::Error>,
}

/// Makes entries of rows.
pub struct Decoder {
    vault: Arc<Vault>,
    /// Rows that follow each other mostly use the same file.
    open: Option<(u64, File)>,
}

impl Decoder {
    pub fn new(vault: Arc<Vault>) -> Self {
        Self { vault, open: None }
    }

    /// `None` if the row is damaged.
    pub fn decode(&mut self, row: &Row) -> Option<Decoded> {
        let blob = |column| row.get_ref(column).ok()?.as_blob().ok();
        let (key, record, inline) = (Key(row.get(0).ok()?), blob(3)?, blob(4)?);
        if row.get(2).ok() != Some(checksum(record, inline)) {
            return None;
        }
        let (Record { attributes, lineage, queued, penalized_until }, rest) = postcard::take_from_bytes(record).ok()?;
        let (Claim { size, place }, mut shelved_in, mut flaw) = (lineage.claim, OnceLock::new(), None);
        let content = match place {
            Place::Vault { file, offset } => self.vault.content(file, offset, size),
            _ if rest.is_empty() => inline.to_vec().into(),
            _ => {
                let (spot, sum): (Spot, u32) = postcard::from_bytes(rest).ok()?;
                shelved_in = spot.file.into();
                self.read(spot, size, sum).unwrap_or_else(|error| {
                    flaw = Some(error);
                    self.vault.content(spot.file, spot.offset, size)
                })
            }
        };
        let file = FlowFile::restored(attributes.into_owned(), content, lineage.dates());
        Some(Decoded { entry: Entry { key, file, lineage, queued, penalized_until, shelved_in }, flaw })
    }

    fn read(&mut self, spot: Spot, size: u64, sum: u32) -> io::Result<Content> {
        let (_, file) = match &mut self.open {
            Some(open) if open.0 == spot.file => open,
            other => other.insert((spot.file, File::open(self.vault.path(spot.file))?)),
        };
        let mut bytes = vec![0; size as usize];
        file.seek(SeekFrom::Start(spot.offset))?;
        file.read_exact(&mut bytes)?;
        if crc32fast::hash(&bytes) != sum {
            return Err(io::Error::other("it does not match its checksum"));
        }
        Ok(bytes.into())
    }
}

fn encode(record: &impl Serialize, after: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(record, after).expect("a record has only plain data")
}

/// A small record, and then its CRC-32.
pub fn pack(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = encode(record, Vec::new());
    bytes.extend(checksum(&bytes, &[]).to_le_bytes());
    bytes
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let sound = bytes.split_last_chunk().filter(|(record, sum)| checksum(record, &[]).to_le_bytes() == **sum);
    sound
        .and_then(|(record, _)| postcard::from_bytes(record).ok())
        .ok_or_else(|| damaged("a record of a partition, a receipt or a shelf"))
}

fn checksum(record: &[u8], content: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(record);
    hasher.update(content);
    hasher.finalize()
}

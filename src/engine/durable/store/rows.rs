//! A queue's entry as a row: its key, size, checksum, record and content.
//!
//! If the content is on a shelf, the row has none, and its record is followed by the [`Spot`] and the content's CRC-32.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use rusqlite::{Row, Statement};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::shelf::Spot;
use super::{Vault, damaged};
use crate::engine::durable::entry::{Entry, Key, Lineage, Place};
use crate::engine::durable::{Moment, Result};
use crate::flowfile::{Attributes, FlowFile};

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
    let mut record = encode(&record, Vec::with_capacity(512));
    let mut content = file.content().as_slice().unwrap_or_default();
    if let Some(spot) = spot {
        record = encode(&(spot, checksum(&[], std::mem::take(&mut content))), record);
        entry.shelved_in.get_or_init(|| spot.file);
    }
    statement.execute((key.0, file.size() as i64, checksum(&record, content), record, content))?;
    Ok(())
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

    /// `None` if the row or its shelf is damaged. An error may pass, as a lack of file handles does.
    pub fn decode(&mut self, row: &Row) -> Result<Option<Entry>> {
        let blob = |column| row.get_ref(column).ok().and_then(|value| value.as_blob().ok());
        let sound = blob(3).zip(blob(4)).filter(|(record, inline)| row.get(2).ok() == Some(checksum(record, inline)));
        let parts = sound.and_then(|(record, inline)| Some((postcard::take_from_bytes(record).ok()?, inline)));
        let Some(((Record { attributes, lineage, queued, penalized_until }, rest), inline)) = parts else {
            return Ok(None);
        };
        let shelved_in = OnceLock::new();
        let content = match lineage.claim.place {
            Place::Vault { file, offset } => self.vault.content(file, offset, lineage.claim.size),
            _ if rest.is_empty() => inline.to_vec().into(),
            _ => {
                let Ok((spot, sum)) = postcard::from_bytes::<(Spot, u32)>(rest) else { return Ok(None) };
                shelved_in.get_or_init(|| spot.file);
                match self.read(spot, lineage.claim.size) {
                    Ok(bytes) if checksum(&[], &bytes) == sum => bytes.into(),
                    Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof) => {
                        return Err(error.into());
                    }
                    _ => return Ok(None),
                }
            }
        };
        let file = FlowFile::restored(attributes.into_owned(), content, lineage.dates());
        Ok(Some(Entry { key: Key(row.get(0)?), file, lineage, queued, penalized_until, shelved_in }))
    }

    fn read(&mut self, spot: Spot, size: u64) -> io::Result<Vec<u8>> {
        let (_, file) = match &mut self.open {
            Some(open) if open.0 == spot.file => open,
            other => other.insert((spot.file, File::open(self.vault.path(spot.file))?)),
        };
        let mut bytes = vec![0; size as usize];
        file.seek(SeekFrom::Start(spot.offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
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

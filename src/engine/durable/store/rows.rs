//! A queue's entry as a row: its key, size, checksum, record and content.

use std::borrow::Cow;
use std::sync::Arc;

use rusqlite::{Row, Statement};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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

pub fn insert(statement: &mut Statement, entry: &Entry) -> Result<()> {
    let Entry { key, ref file, lineage, queued, penalized_until } = *entry;
    let record = Record { attributes: Cow::Borrowed(file.attributes()), lineage, queued, penalized_until };
    let record = postcard::to_extend(&record, Vec::with_capacity(512)).expect("a record has only plain data");
    let content = file.content().as_slice().unwrap_or_default();
    statement.execute((key.0, file.size() as i64, checksum(&record, content), record, content))?;
    Ok(())
}

pub fn decode(row: &Row, vault: &Arc<Vault>) -> Result<Entry> {
    let key = Key(row.get(0)?);
    let damage = || damaged(&format!("a FlowFile of queue {}", key.queue()));
    let blob = |column| row.get_ref(column).ok().and_then(|value| value.as_blob().ok()).ok_or_else(damage);
    let (record, inline) = (blob(3)?, blob(4)?);
    if row.get(2).ok() != Some(checksum(record, inline)) {
        return Err(damage());
    }
    let Record { attributes, lineage, queued, penalized_until } = postcard::from_bytes(record).map_err(|_| damage())?;
    let content = match lineage.claim.place {
        Place::Vault { file, offset } => vault.content(file, offset, lineage.claim.size),
        Place::Archive { .. } | Place::Nowhere => inline.to_vec().into(),
    };
    Ok(Entry {
        key,
        file: FlowFile::restored(attributes.into_owned(), content, lineage.dates()),
        lineage,
        queued,
        penalized_until,
    })
}

/// A small record, and then its CRC-32.
pub fn pack(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(record, Vec::new()).expect("a record has only plain data");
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

//! How far a tailed file has been read, and the open file that this was true of.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::platform::files::{identity, read_at};
use crate::prelude::*;

const BUFFER_SIZE: usize = 64 << 10;
/// How many of the last bytes read are compared, to notice a file that was emptied and has grown again.
const MARK_SIZE: u64 = 256;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cursor {
    pub position: u64,
    /// The CRC-32 of all before the position. It finds the file again after a rollover or a restart.
    pub checksum: u32,
    pub length: u64,
    /// Rolled files that were modified before this, in epoch milliseconds, have been dealt with.
    pub timestamp: i64,
    /// The position is in a rolled file that may still grow.
    pub rolled: bool,
}

/// The cursors by file name, from state under NiFi's keys.
pub fn load(state: &StateMap) -> BTreeMap<String, Cursor> {
    let cursors = state.iter().filter_map(|(key, name)| {
        let prefix = key.strip_suffix("filename")?;
        let field = |name| state.get(&format!("{prefix}{name}")).map_or("", String::as_str);
        let cursor = Cursor {
            position: field("position").parse().ok()?,
            checksum: field("checksum").parse().unwrap_or(0),
            length: field("length").parse().ok()?,
            timestamp: field("timestamp").parse().ok()?,
            rolled: field("tailingPostRollover") == "true",
        };
        Some((name.clone(), cursor))
    });
    cursors.collect()
}

pub fn save(cursors: &BTreeMap<String, Cursor>) -> StateMap {
    let entries = cursors.iter().enumerate().flat_map(|(index, (name, cursor))| {
        let fields = [
            ("filename", name.clone()),
            ("position", cursor.position.to_string()),
            ("checksum", cursor.checksum.to_string()),
            ("length", cursor.length.to_string()),
            ("timestamp", cursor.timestamp.to_string()),
            ("tailingPostRollover", cursor.rolled.to_string()),
        ];
        fields.map(|(field, value)| (format!("file.{index}.{field}"), value))
    });
    entries.collect()
}

/// An open file, with what is known of its start.
pub struct Log {
    file: File,
    pub metadata: Metadata,
    /// A position and checksum that were true of it, with the bytes just before that position.
    known: Option<(u64, u32, Vec<u8>)>,
}

impl Log {
    /// Opens the file, if there is one. If it is the same as `earlier`, that goes on under its new name.
    pub fn open(path: &Path, earlier: &mut Option<Self>) -> io::Result<Option<Self>> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let metadata = file.metadata()?;
        let same = earlier.take_if(|log| identity(&log.metadata) == identity(&metadata));
        Ok(Some(Self { file, metadata, known: same.and_then(|log| log.known) }))
    }

    pub fn refresh(&mut self) -> io::Result<()> {
        self.file.metadata().map(|metadata| self.metadata = metadata)
    }

    /// Whether the file starts with what the cursor has read.
    pub fn continues(&mut self, cursor: &Cursor) -> io::Result<bool> {
        if self.metadata.len() < cursor.position {
            return Ok(false);
        }
        let claim = Some((cursor.position, cursor.checksum, self.mark(cursor.position)?));
        if self.known != claim && checksum(0, self.range(0, cursor.position)?)? == cursor.checksum {
            self.known.clone_from(&claim);
        }
        Ok(self.known == claim)
    }

    /// A cursor at the file's end.
    pub fn skip(&self) -> io::Result<Cursor> {
        let length = self.metadata.len();
        Ok(Cursor { position: length, length, checksum: checksum(0, self.range(0, length)?)?, ..Cursor::default() })
    }

    /// Copies what lies between the cursor and `end`, and moves the cursor there.
    pub fn take(&mut self, cursor: &mut Cursor, end: u64) -> io::Result<Content> {
        let content = Content::read_from(&mut self.range(cursor.position, end)?)?;
        cursor.checksum = checksum(cursor.checksum, content.reader()?)?;
        cursor.position += content.len();
        cursor.length = self.metadata.len();
        self.known = Some((cursor.position, cursor.checksum, self.mark(cursor.position)?));
        Ok(content)
    }

    pub fn range(&self, start: u64, end: u64) -> io::Result<BufReader<io::Take<&File>>> {
        (&self.file).seek(SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(BUFFER_SIZE, Read::take(&self.file, end.saturating_sub(start))))
    }

    fn mark(&self, position: u64) -> io::Result<Vec<u8>> {
        let mut mark = vec![0; position.min(MARK_SIZE) as usize];
        let count = read_at(&self.file, &mut mark, position.saturating_sub(MARK_SIZE))?;
        mark.truncate(count);
        Ok(mark)
    }
}

fn checksum(so_far: u32, mut reader: impl io::BufRead) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new_with_initial(so_far);
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
    Ok(hasher.finalize())
}

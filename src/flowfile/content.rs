//! Immutable content, in memory while it is small and in a file when it is not.

use std::any::Any;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use bytes::Bytes;

use super::once::{Once, SoleReader};
use crate::scratch::Scratch;

/// Written content goes to a file when it outgrows this.
const SPILL_SIZE: usize = 8 << 20;
/// Smaller content always stays in memory, uncounted.
const SMALL_SIZE: usize = 32 << 10;
/// Once the content between those sizes adds up to this, more of it goes to files.
const MEMORY_BUDGET: usize = 256 << 20;
const BUFFER_SIZE: usize = 128 << 10;

static MEMORY_USED: AtomicUsize = AtomicUsize::new(0);

/// A FlowFile's bytes. A clone or a slice copies nothing.
#[derive(Debug, Clone)]
pub struct Content(Place);

#[derive(Debug, Clone)]
enum Place {
    Memory(Bytes),
    File(Arc<Backing>, Range<u64>),
    Once(Arc<Once>),
}

#[derive(Debug)]
enum Backing {
    Spilled(Scratch),
    /// Somebody else's file, which must stay as it was when it became content.
    Borrowed {
        path: PathBuf,
        size: u64,
        modified: SystemTime,
    },
    /// A file that its keeper leaves as it is while the lease lives.
    Leased(PathBuf, Arc<dyn Any + Send + Sync>),
}

impl Content {
    /// Content that is read from the file when it is needed. Reading fails if the file has changed by then.
    pub fn borrow_file(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        // A pipe can be read only once, and the kernel's own files claim to be empty.
        if !metadata.is_file() || metadata.len() == 0 {
            return Self::read_from(&mut file);
        }
        let (size, modified) = (metadata.len(), metadata.modified()?);
        let backing = Backing::Borrowed { path: std::path::absolute(path)?, size, modified };
        Ok(Self(Place::File(Arc::new(backing), 0..size)))
    }

    /// The first bytes of a file that stays as it is for as long as the lease lives.
    pub fn leased(path: PathBuf, size: u64, lease: Arc<dyn Any + Send + Sync>) -> Self {
        Self(Place::File(Arc::new(Backing::Leased(path, lease)), 0..size))
    }

    /// The lease that it was made with, if that is a `T`.
    pub fn lease<T: Any>(&self) -> Option<&T> {
        let Place::File(backing, _) = &self.0 else { return None };
        let Backing::Leased(_, lease) = &**backing else { return None };
        (**lease).downcast_ref()
    }

    /// A copy of all that the reader has.
    pub fn read_from(reader: &mut (impl Read + ?Sized)) -> io::Result<Self> {
        Self::write(|writer| io::copy(reader, writer).map(drop))
    }

    /// What the function writes.
    pub fn write<E: From<io::Error>>(write: impl FnOnce(&mut ContentWriter) -> Result<(), E>) -> Result<Self, E> {
        let mut writer = ContentWriter::default();
        write(&mut writer)?;
        Ok(writer.finish()?)
    }

    /// The same content in the hands of `holder`, who can read it only if no other has.
    pub fn read_once(&self, holder: Option<&Arc<SoleReader>>) -> Self {
        let (content, first) = match &self.0 {
            _ if self.is_empty() => return self.clone(),
            Place::Once(once) => (once.content.clone(), once.first.clone()),
            _ => (self.clone(), Arc::default()),
        };
        Self(Place::Once(Arc::new(Once { content, first, holder: holder.cloned() })))
    }

    /// Whether both are the same bytes in the same place. Nothing is read.
    pub fn is(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Place::Once(once), _) => other.is(&once.content),
            (_, Place::Once(once)) => self.is(&once.content),
            (Place::Memory(a), Place::Memory(b)) => std::ptr::eq(&a[..], &b[..]) || (a.is_empty() && b.is_empty()),
            (Place::File(a, within_a), Place::File(b, within_b)) => Arc::ptr_eq(a, b) && within_a == within_b,
            _ => false,
        }
    }

    pub fn len(&self) -> u64 {
        match &self.0 {
            Place::Once(once) => once.content.len(),
            Place::Memory(bytes) => bytes.len() as u64,
            Place::File(_, range) => range.end - range.start,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of this content. The range must lie within it.
    pub fn slice(&self, range: Range<u64>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len(), "{range:?} lies outside the content");
        Self(match &self.0 {
            Place::Once(once) => once.claim().unwrap_or(&once.content).slice(range).0,
            Place::Memory(bytes) => Place::Memory(bytes.slice(range.start as usize..range.end as usize)),
            Place::File(file, own) => Place::File(file.clone(), own.start + range.start..own.start + range.end),
        })
    }

    /// The bytes, if they are in memory already.
    pub fn as_slice(&self) -> Option<&[u8]> {
        match &self.0 {
            Place::Memory(bytes) => Some(bytes),
            Place::File(..) => None,
            Place::Once(once) => once.claim().ok()?.as_slice(),
        }
    }

    /// The file and the range of it that hold the bytes, if they are not in memory.
    pub fn as_file(&self) -> Option<(&Path, Range<u64>)> {
        match &self.0 {
            Place::Memory(_) => None,
            Place::Once(once) => once.claim().ok()?.as_file(),
            Place::File(file, range) => Some((file.path(), range.clone())),
        }
    }

    /// All the bytes in memory at once. Where the work can stream, use [`Content::reader`].
    pub fn bytes(&self) -> io::Result<Bytes> {
        match &self.0 {
            Place::Memory(bytes) => Ok(bytes.clone()),
            Place::Once(once) => once.claim()?.bytes(),
            Place::File(file, range) => {
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(self.len() as usize)?;
                let read = file.open(range)?.read_to_end(&mut bytes)?;
                self.expect_whole(read as u64)?;
                Ok(bytes.into())
            }
        }
    }

    /// The same content, brought into memory if it is small enough, so that its many slices cost no file access.
    pub fn resident(&self) -> io::Result<Self> {
        match self.0 {
            Place::File(..) if !should_spill(self.len() as usize) => Self::read_from(&mut self.reader()?),
            Place::Once(ref once) => once.claim()?.resident(),
            _ => Ok(self.clone()),
        }
    }

    pub fn reader(&self) -> io::Result<ContentReader> {
        Ok(ContentReader(match &self.0 {
            Place::Once(once) => return once.claim()?.reader(),
            Place::Memory(bytes) => Source::Memory(Cursor::new(bytes.clone())),
            Place::File(file, range) => {
                let capacity = BUFFER_SIZE.min(self.len() as usize);
                let reader = BufReader::with_capacity(capacity, file.open(range)?);
                Source::File { reader, range: range.clone(), _keep: file.clone() }
            }
        }))
    }

    /// Writes all the bytes. Between two files the kernel does the copying.
    pub fn copy_to(&self, writer: &mut (impl Write + ?Sized)) -> io::Result<()> {
        match &self.0 {
            Place::Memory(bytes) => writer.write_all(bytes),
            Place::Once(once) => once.claim()?.copy_to(writer),
            Place::File(file, range) => self.expect_whole(io::copy(&mut file.open(range)?, writer)?),
        }
    }

    fn expect_whole(&self, read: u64) -> io::Result<()> {
        if read == self.len() { Ok(()) } else { Err(cut_short()) }
    }
}

fn cut_short() -> io::Error {
    io::Error::other("the content's file was cut short while it was being read")
}

impl Default for Content {
    fn default() -> Self {
        Bytes::new().into()
    }
}

impl From<Bytes> for Content {
    fn from(bytes: Bytes) -> Self {
        Self(Place::Memory(bytes))
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        if bytes.len() <= SMALL_SIZE {
            return Bytes::from(bytes).into();
        }
        MEMORY_USED.fetch_add(bytes.len(), Ordering::Relaxed);
        Bytes::from_owner(Counted(bytes)).into()
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Backing {
    fn path(&self) -> &Path {
        match self {
            Self::Spilled(scratch) => scratch.path(),
            Self::Borrowed { path, .. } | Self::Leased(path, _) => path,
        }
    }

    fn open(&self, range: &Range<u64>) -> io::Result<io::Take<File>> {
        let located = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", self.path().display()));
        let mut file = File::open(self.path()).map_err(located)?;
        if let Self::Borrowed { size, modified, .. } = self {
            let now: fs::Metadata = file.metadata()?;
            if now.len() != *size || now.modified()? != *modified {
                return Err(located(io::Error::other("the file has changed since it entered the flow")));
            }
        }
        file.seek(SeekFrom::Start(range.start))?;
        Ok(file.take(range.end - range.start))
    }
}

/// Bytes that count against the memory budget for as long as they live.
struct Counted(Vec<u8>);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        MEMORY_USED.fetch_sub(self.0.len(), Ordering::Relaxed);
    }
}

fn should_spill(size: usize) -> bool {
    size > SMALL_SIZE && (size > SPILL_SIZE || MEMORY_USED.load(Ordering::Relaxed) > MEMORY_BUDGET)
}

/// Reads content from its start. It can seek, and it keeps the content alive.
pub struct ContentReader(Source);

enum Source {
    Memory(Cursor<Bytes>),
    File { reader: BufReader<io::Take<File>>, range: Range<u64>, _keep: Arc<Backing> },
}

impl Read for ContentReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for ContentReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match &mut self.0 {
            Source::Memory(cursor) => cursor.fill_buf(),
            Source::File { reader, .. } => {
                if reader.fill_buf()?.is_empty() && reader.get_ref().limit() > 0 {
                    return Err(cut_short());
                }
                Ok(reader.buffer())
            }
        }
    }

    fn consume(&mut self, count: usize) {
        match &mut self.0 {
            Source::Memory(cursor) => cursor.consume(count),
            Source::File { reader, .. } => reader.consume(count),
        }
    }
}

impl Seek for ContentReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Source::Memory(cursor) => cursor.seek(to),
            Source::File { reader, range, .. } => {
                let length = range.end - range.start;
                let target = match to {
                    SeekFrom::Start(offset) => Some(offset),
                    SeekFrom::End(offset) => length.checked_add_signed(offset),
                    SeekFrom::Current(offset) => {
                        (length - reader.get_ref().limit() - reader.buffer().len() as u64).checked_add_signed(offset)
                    }
                };
                let target = target.ok_or(io::ErrorKind::InvalidInput)?.min(length);
                reader.consume(reader.buffer().len());
                reader.get_mut().get_mut().seek(SeekFrom::Start(range.start + target))?;
                reader.get_mut().set_limit(length - target);
                Ok(target)
            }
        }
    }
}

/// Collects new content, and moves it to a file when it grows large.
#[derive(Default)]
pub struct ContentWriter {
    memory: Vec<u8>,
    spill: Option<(BufWriter<File>, Scratch)>,
    length: u64,
}

impl ContentWriter {
    /// A writer for content of about this size.
    pub fn with_capacity(size: u64) -> Self {
        let fits = usize::try_from(size).ok().filter(|&size| size <= SPILL_SIZE);
        Self { memory: Vec::with_capacity(fits.unwrap_or(0)), ..Self::default() }
    }

    /// How many bytes have been written.
    pub fn written(&self) -> u64 {
        self.length
    }

    pub fn finish(self) -> io::Result<Content> {
        let Some((mut file, scratch)) = self.spill else {
            return Ok(self.memory.into());
        };
        file.flush()?;
        Ok(Content(Place::File(Arc::new(Backing::Spilled(scratch)), 0..self.length)))
    }

    #[cold]
    fn start_spilling(&mut self) -> io::Result<()> {
        let scratch = Scratch::reserve("content")?;
        let mut file = BufWriter::with_capacity(BUFFER_SIZE, File::create_new(scratch.path())?);
        file.write_all(&std::mem::take(&mut self.memory))?;
        self.spill = Some((file, scratch));
        Ok(())
    }
}

impl Write for ContentWriter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.spill.is_none() && should_spill(self.memory.len() + bytes.len()) {
            self.start_spilling()?;
        }
        match &mut self.spill {
            Some((file, _)) => file.write_all(bytes)?,
            None => self.memory.extend_from_slice(bytes),
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_content_spills_and_its_file_lives_as_long_as_a_slice() {
        let data = b"0123456789".repeat(SPILL_SIZE / 10 + 1);
        let content = Content::read_from(&mut &data[..]).unwrap();
        assert_eq!(content.bytes().unwrap(), data);

        let path = content.as_file().unwrap().0.to_owned();
        let slice = content.slice(12..28).slice(1..6);
        drop(content);
        assert_eq!(slice.bytes().unwrap(), "34567");
        drop(slice);
        assert!(!path.exists());
    }

    #[test]
    fn a_reader_seeks_within_its_slice_of_a_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "..abcdef..").unwrap();
        let mut reader = Content::borrow_file(file.path()).unwrap().slice(2..8).reader().unwrap();
        reader.read_exact(&mut [0; 2]).unwrap();
        assert_eq!(reader.seek(SeekFrom::Current(1)).unwrap(), 3);
        assert_eq!(io::read_to_string(&mut reader).unwrap(), "def");
        reader.seek(SeekFrom::End(-5)).unwrap();
        assert_eq!(io::read_to_string(&mut reader).unwrap(), "bcdef");
    }

    #[test]
    fn a_borrowed_file_that_changed_is_not_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "before").unwrap();
        let content = Content::borrow_file(file.path()).unwrap();
        fs::write(&file, "and after").unwrap();
        assert!(content.bytes().unwrap_err().to_string().contains("has changed"));
    }
}

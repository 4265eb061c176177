//! The content folder, for what is too large for a row.
//!
//! A file holds the large content of one task or some provenance, and then its CRC-32. It is synced before any row refers to it, and
//! deleted once no row does and no [`Lease`] lives.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::engine::durable::Result;
use crate::engine::durable::entry::Place;
use crate::entropy::random;
use crate::flowfile::{Content, FlowFile};
use crate::platform::files::sync_folder;
use crate::platform::uncache;

/// Content up to this size is stored in its FlowFile's row.
const INLINE: u64 = 64 << 10;
/// A task's small content goes to a file too, once it adds up to this.
const INLINE_PER_TASK: u64 = 64 << 20;

pub struct Vault {
    folder: PathBuf,
    leases: Mutex<HashMap<u64, Weak<Lease>>>,
    /// The files that may have lost their last user.
    released: Mutex<BTreeSet<u64>>,
    /// Whether a file has found the disk full since the writer last asked.
    starved: AtomicBool,
}

/// A new file, and the size of its content.
pub type Kept = (Arc<Lease>, u64);
type Writer = flate2::CrcWriter<BufWriter<File>>;

/// Keeps a file from being deleted.
pub struct Lease {
    pub file: u64,
    vault: Arc<Vault>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.vault.release(self.file);
    }
}

impl Vault {
    pub fn new(folder: PathBuf) -> Arc<Self> {
        Arc::new(Self { folder, leases: Mutex::default(), released: Mutex::default(), starved: AtomicBool::default() })
    }

    /// Makes each FlowFile's content fit to be queued. Gives the new file and its size, if one was needed.
    pub fn keep<'a>(self: &Arc<Self>, files: impl Iterator<Item = &'a mut FlowFile>) -> io::Result<Option<Kept>> {
        let (mut large, mut inline) = (Vec::new(), 0);
        for file in files.filter(|file| self.place(file.content()).is_none()) {
            if file.size() > INLINE || inline > INLINE_PER_TASK {
                large.push(file);
            } else {
                inline += file.size();
                if file.content().as_slice().is_none() {
                    file.set_content(file.content().bytes()?);
                }
            }
        }
        if large.is_empty() {
            return Ok(None);
        }
        self.write(large).map(Some).inspect_err(|error| self.note(error))
    }

    /// Reads contents of these sizes, one after the other, and keeps them as [`Vault::keep`] would.
    pub fn receive(
        self: &Arc<Self>,
        sizes: impl Iterator<Item = u64>,
        reader: &mut dyn BufRead,
    ) -> io::Result<(Vec<Content>, Option<Kept>)> {
        let receive = || -> io::Result<_> {
            let (mut contents, mut file, mut inline, mut offset) = (Vec::new(), None, 0, 0);
            for size in sizes {
                if size > INLINE || inline > INLINE_PER_TASK {
                    let (lease, writer) = match &mut file {
                        Some(file) => file,
                        none => none.insert(self.create()?),
                    };
                    copy_exactly(reader, writer, size)?;
                    contents.push(self.content(lease.file, offset, size));
                    offset += size;
                } else {
                    let mut bytes = Vec::with_capacity(size as usize);
                    copy_exactly(reader, &mut bytes, size)?;
                    contents.push(bytes.into());
                    inline += size;
                }
            }
            let kept = file.map(|(lease, writer)| self.finish(writer).map(|_| (lease, offset)));
            Ok((contents, kept.transpose()?))
        };
        receive().inspect_err(|error| self.note(error))
    }

    /// Writes a file of these bytes, whatever their size, that may well never be read.
    pub fn keep_bytes<'a>(self: &Arc<Self>, mut pieces: impl Iterator<Item = &'a [u8]>) -> io::Result<Arc<Lease>> {
        let written = self.create().and_then(|(lease, mut writer)| {
            let written = pieces.try_for_each(|piece| writer.write_all(piece)).and_then(|()| self.finish(writer));
            let written = written.map(|file| uncache(&file));
            // Half a file would hold the last of the space, which the commit is about to need.
            written.inspect_err(|_| drop(fs::remove_file(self.path(lease.file)))).map(|()| lease)
        });
        written.inspect_err(|error| self.note(error))
    }

    fn note(&self, error: &io::Error) {
        self.starved.fetch_or(error.kind() == io::ErrorKind::StorageFull, Ordering::Relaxed);
    }

    pub fn was_starved(&self) -> bool {
        self.starved.swap(false, Ordering::Relaxed)
    }

    fn create(self: &Arc<Self>) -> io::Result<(Arc<Lease>, Writer)> {
        // Provenance may name a file that is gone, so a name is never used twice.
        let lease = self.lease(u64::from_le_bytes(random()) >> 1);
        let file = BufWriter::with_capacity(256 << 10, File::create_new(self.path(lease.file))?);
        Ok((lease, flate2::CrcWriter::new(file)))
    }

    fn finish(&self, mut writer: Writer) -> io::Result<File> {
        writer.write_all(&writer.crc().sum().to_le_bytes())?;
        let file = writer.into_inner().into_inner()?;
        file.sync_data()?;
        sync_folder(&self.folder).map(|()| file)
    }

    fn write(self: &Arc<Self>, large: Vec<&mut FlowFile>) -> io::Result<Kept> {
        let (lease, mut writer) = self.create()?;
        let (mut offsets, mut size) = (Vec::with_capacity(large.len()), 0);
        for (index, file) in large.iter().enumerate() {
            if index > 0 && file.content().is(large[index - 1].content()) {
                offsets.push(offsets[index - 1]);
            } else {
                file.content().copy_to(&mut writer)?;
                offsets.push(size);
                size += file.size();
            }
        }
        self.finish(writer)?;

        let whole = Content::leased(self.path(lease.file), size, lease.clone());
        for (file, offset) in large.into_iter().zip(offsets) {
            file.set_content(whole.slice(offset..offset + file.size()));
        }
        Ok((lease, size))
    }

    /// Where the content is, if this vault has lent it. An earlier engine's lease keeps no file from being deleted.
    pub fn place(&self, content: &Content) -> Option<Place> {
        let lease = content.lease::<Lease>().filter(|lease| std::ptr::eq(&*lease.vault, self))?;
        Some(Place::Vault { file: lease.file, offset: content.as_file()?.1.start })
    }

    /// Content that was kept. Reading it fails if its file is gone.
    pub fn content(self: &Arc<Self>, file: u64, offset: u64, size: u64) -> Content {
        Content::leased(self.path(file), offset + size, self.lease(file)).slice(offset..offset + size)
    }

    pub fn path(&self, file: u64) -> PathBuf {
        self.folder.join(format!("{file:016x}"))
    }

    /// Reads a whole file, and gives the size of its content if that matches its CRC.
    pub fn verify(&self, file: u64) -> io::Result<u64> {
        let file = File::open(self.path(file))?;
        let size = file.metadata()?.len().saturating_sub(4);
        let (mut reader, mut stored) = (flate2::CrcReader::new((&file).take(size)), [0; 4]);
        io::copy(&mut reader, &mut io::sink())?;
        if (&file).read_exact(&mut stored).is_err() || u32::from_le_bytes(stored) != reader.crc().sum() {
            return Err(io::Error::other("it does not match its checksum"));
        }
        Ok(size)
    }

    pub fn release(&self, file: u64) {
        self.released.lock().insert(file);
    }

    /// Has every file looked at, since a crash leaves some that no row came to use.
    pub fn release_all(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            self.released.lock().extend(number(&entry?.file_name()));
        }
        Ok(())
    }

    pub fn reclaim(&self, mut is_stored: impl FnMut(u64) -> Result<bool>) -> Result<()> {
        let released = std::mem::take(&mut *self.released.lock());
        for file in released {
            let mut leases = self.leases.lock();
            if leases.get(&file).is_none_or(|lease| lease.strong_count() == 0) {
                leases.remove(&file);
                if !is_stored(file)? {
                    let _ = fs::remove_file(self.path(file));
                }
            }
        }
        Ok(())
    }

    pub fn lease(self: &Arc<Self>, file: u64) -> Arc<Lease> {
        let mut leases = self.leases.lock();
        leases.get(&file).and_then(Weak::upgrade).unwrap_or_else(|| {
            let lease = Arc::new(Lease { file, vault: self.clone() });
            leases.insert(file, Arc::downgrade(&lease));
            lease
        })
    }
}

fn copy_exactly(reader: &mut dyn BufRead, writer: &mut impl Write, mut size: u64) -> io::Result<()> {
    while size > 0 {
        let bytes = reader.fill_buf()?;
        let count = size.min(bytes.len() as u64) as usize;
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        writer.write_all(&bytes[..count])?;
        reader.consume(count);
        size -= count as u64;
    }
    Ok(())
}

fn number(name: &std::ffi::OsStr) -> Option<u64> {
    u64::from_str_radix(name.to_str().filter(|name| name.len() == 16)?, 16).ok()
}

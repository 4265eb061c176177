//! Content that only one processor may read, as if it were a stream.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::Content;

/// One processor, as a reader of such content.
#[derive(Debug, Default)]
pub struct SoleReader {
    refused: AtomicBool,
}

impl SoleReader {
    /// Fails if it has tried to read what another had read, whatever it made of the error.
    pub fn check(&self) -> io::Result<()> {
        if self.refused.load(Ordering::Relaxed) { Err(already_read()) } else { Ok(()) }
    }
}

#[derive(Debug)]
pub(super) struct Once {
    pub content: Content,
    /// Who read it, shared by every copy of the FlowFile.
    pub first: Arc<OnceLock<Arc<SoleReader>>>,
    /// Who has this copy. `None` is the engine, which may always read.
    pub holder: Option<Arc<SoleReader>>,
}

impl Once {
    pub fn claim(&self) -> io::Result<&Content> {
        match &self.holder {
            Some(holder) if !Arc::ptr_eq(holder, self.first.get_or_init(|| holder.clone())) => {
                holder.refused.store(true, Ordering::Relaxed);
                Err(already_read())
            }
            _ => Ok(&self.content),
        }
    }
}

fn already_read() -> io::Error {
    io::Error::other(
        "another processor has read this content, and with materializeContent false it can be read only once",
    )
}

//! The caches that processors share.

use super::{Result, Service, Session};

/// What becomes of an entry.
pub enum Change {
    Keep,
    Put(Vec<u8>),
    Remove,
}

/// Bytes by key.
pub trait DistributedMapCacheClient: Send + Sync {
    /// Shows `decide` the entry and makes its change, as one step. A client may ask again after a conflict.
    fn update(&self, key: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()>;

    /// Like `update`, for marking data as seen. A crash can leave the mark and undo the step that made it, so an entry
    /// that the FlowFile with this `uuid` made before the cache was last started counts as absent.
    fn claim(&self, key: &str, _uuid: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()> {
        self.update(key, decide)
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let mut value = None;
        self.update(key, &mut |found| {
            value = found.map(<[u8]>::to_vec);
            Ok(Change::Keep)
        })?;
        Ok(value)
    }

    /// Whether the key was free, and now has this value.
    fn put_if_absent(&self, key: &str, value: &[u8]) -> Result<bool> {
        let mut absent = false;
        self.update(key, &mut |found| {
            absent = found.is_none();
            Ok(if absent { Change::Put(value.to_vec()) } else { Change::Keep })
        })?;
        Ok(absent)
    }
}

/// No component calls one.
pub trait DistributedSetCacheClient: Send + Sync {}

/// Keys that mark data as seen. Unless the session commits they are taken out of the cache again, or the data would
/// count as its own duplicate when it is sent once more.
pub struct Claims {
    cache: Service<dyn DistributedMapCacheClient>,
    keys: Vec<String>,
}

impl Claims {
    pub fn new(cache: &Service<dyn DistributedMapCacheClient>) -> Self {
        Self { cache: cache.clone(), keys: Vec::new() }
    }

    pub fn add(&mut self, key: impl Into<String>) {
        self.keys.push(key.into());
    }

    pub fn keep_on_commit(mut self, session: &mut Session) {
        if !self.keys.is_empty() {
            session.on_commit(move || {
                self.keep();
                Ok(())
            });
        }
    }

    fn keep(&mut self) {
        self.keys.clear();
    }
}

impl Drop for Claims {
    fn drop(&mut self) {
        for key in &self.keys {
            if let Err(error) = self.cache.update(key, &mut |_| Ok(Change::Remove)) {
                tracing::warn!("data that was rolled back is still marked as seen in a cache: {error}");
                return;
            }
        }
    }
}

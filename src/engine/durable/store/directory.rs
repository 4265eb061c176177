//! The files of a data directory, its lock and its format version.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use crate::engine::durable::{Error, Result};

pub const FORMAT_VERSION: i32 = 1;

const DATABASE: &str = "headrace.db";
/// Each commit is synced. The log is folded into the database at 32 MB, and cut back to twice that.
const SETTINGS: &str = "
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA wal_autocheckpoint = 2048;
    PRAGMA journal_size_limit = 67108864;
    PRAGMA cache_size = -65536;
    PRAGMA temp_store = MEMORY;";

/// A data directory that this process has to itself.
pub struct Directory {
    path: PathBuf,
    _lock: File,
}

impl Directory {
    pub fn lock(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        fs::DirBuilder::new().recursive(true).mode(0o700).create(path.join("content"))?;
        let lock = File::create(path.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::Store("another Headrace is using it".into())),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    pub fn is_new(&self) -> bool {
        !self.path.join(DATABASE).exists()
    }

    pub fn key_file(&self) -> PathBuf {
        self.path.join("key")
    }

    pub fn content(&self) -> PathBuf {
        self.path.join("content")
    }

    pub fn open_for_writing(&self) -> Result<Connection> {
        let database = Connection::open(self.path.join(DATABASE))?;
        let version: i32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version > FORMAT_VERSION {
            let problem = format!("it has format version {version}, and this Headrace reads up to {FORMAT_VERSION}");
            return Err(Error::Store(format!("{problem}; upgrade Headrace")));
        }
        database.execute_batch(SETTINGS)?;
        database.set_prepared_statement_cache_capacity(32);
        if version == 0 {
            let schema = include_str!("schema.sql");
            database.execute_batch(&format!("BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"))?;
            self.path.ancestors().take(2).try_for_each(sync_folder)?;
        }
        Ok(database)
    }

    /// A view of what has been committed, beside the writer.
    pub fn open_for_reading(path: &Path) -> Result<Connection> {
        Ok(Connection::open_with_flags(path.join(DATABASE), OpenFlags::SQLITE_OPEN_READ_ONLY)?)
    }
}

/// Makes the names in a folder survive a power loss.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

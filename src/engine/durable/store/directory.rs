//! The files of a data directory, its lock and its format version.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::engine::durable::{Error, Result};
use crate::platform::files::{SQLITE_WITHOUT_LOCKS, create_folders, sync_file, sync_folder};

/// What takes a database from each format to the next, starting from an empty one.
const MIGRATIONS: [&str; 4] = [
    include_str!("schema.sql"),
    include_str!("partitions.sql"),
    include_str!("shelves.sql"),
    include_str!("shared_shelves.sql"),
];
const FORMAT_VERSION: i32 = MIGRATIONS.len() as i32;

const DATABASE: &str = "headrace.db";
const LOG: &str = "headrace.db-wal";
/// Setting these is a write, which a start on a full disk must do without.
const LAYOUT: &str = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL;";
/// Each commit is synced. The log is folded into the database at 32 MB, and cut back to twice that.
const SETTINGS: &str = "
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
    _lock: Option<File>,
}

impl Directory {
    pub fn lock(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        create_folders(&path.join("content"), 0o700)?;
        let lock = File::create(path.join("lock"))?;
        lock.try_lock().map_err(refusal)?;
        let directory = Self { path, _lock: Some(lock) };
        // Taking it for a new one would delete all that is left.
        if directory.is_new() && (directory.has(LOG) || fs::read_dir(directory.content())?.next().is_some()) {
            return Err(Error::Store(format!("its database {DATABASE} is missing or empty; restore it from a backup")));
        }
        Ok(directory)
    }

    /// Keeps an engine out, and writes nothing.
    pub fn lock_to_inspect(path: &Path) -> Result<Self> {
        let lock = path.join("lock");
        let lock = lock.exists().then(|| File::open(lock)).transpose()?;
        lock.iter().try_for_each(File::try_lock_shared).map_err(refusal)?;
        let directory = Self { path: path.canonicalize()?, _lock: lock };
        if directory.is_new() {
            return Err(Error::Store(format!("its database {DATABASE} is missing or empty")));
        }
        Ok(directory)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_new(&self) -> bool {
        !self.has(DATABASE)
    }

    fn has(&self, name: &str) -> bool {
        fs::metadata(self.path.join(name)).is_ok_and(|file| file.len() > 0)
    }

    pub fn key_file(&self) -> PathBuf {
        self.path.join("key")
    }

    pub fn content(&self) -> PathBuf {
        self.path.join("content")
    }

    pub fn open_for_writing(&self) -> Result<Connection> {
        // A killed process can leave a commit that is written and not synced. Nothing may be done on the strength of it.
        if self.has(LOG) {
            sync_file(&self.path.join(LOG))?;
            sync_folder(&self.path)?;
        }
        let database = Connection::open(self.path.join(DATABASE))?;
        let version = format_version(&database)?;
        if version == 0 {
            database.execute_batch(LAYOUT)?;
        }
        database.execute_batch(SETTINGS)?;
        database.set_prepared_statement_cache_capacity(32);
        if version == 0 {
            self.path.ancestors().take(2).try_for_each(sync_folder)?;
        }
        if let Some(steps @ [_, ..]) = MIGRATIONS.get(version as usize..) {
            let schema = steps.concat();
            database.execute_batch(&format!("BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"))?;
            if version > 0 {
                tracing::info!(
                    "upgraded the data from format {version} to {FORMAT_VERSION}; earlier releases refuse it"
                );
            }
        }
        Ok(database)
    }

    /// Reads the database and its log, even if they are cut short, and neither makes nor changes a file.
    pub fn open_to_inspect(&self) -> Result<Connection> {
        let path = self.path.join(DATABASE);
        let path: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        // With no locks and exclusive access, SQLite keeps the log's index in memory.
        let options = if self.has(LOG) { &format!("vfs={SQLITE_WITHOUT_LOCKS}") } else { "immutable=1" };
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let database = Connection::open_with_flags(format!("file:{path}?{options}"), flags)?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        database.execute_batch(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON;",
        )?;
        format_version(&database)?;
        Ok(database)
    }

    /// A view of what has been committed, beside the writer.
    pub fn open_for_reading(path: &Path) -> Result<Connection> {
        Ok(Connection::open_with_flags(path.join(DATABASE), OpenFlags::SQLITE_OPEN_READ_ONLY)?)
    }
}

fn refusal(error: TryLockError) -> Error {
    match error {
        TryLockError::WouldBlock => Error::Store("another Headrace is using it".into()),
        TryLockError::Error(error) => error.into(),
    }
}

fn format_version(database: &Connection) -> Result<i32> {
    let version: i32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > FORMAT_VERSION {
        let problem = format!("it has format version {version}, and this Headrace reads up to {FORMAT_VERSION}");
        return Err(Error::Store(format!("{problem}; upgrade Headrace")));
    }
    Ok(version)
}

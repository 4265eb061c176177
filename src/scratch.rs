//! The process's private folder under the system's temporary one, for spilled content and Python environments.
//!
//! The folder exists while something in it is in use. A lock file marks it as alive, so that the next process can
//! tell what a killed one left behind, and delete it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::platform::files::temporary;

const PREFIX: &str = "headrace-scratch-";
const LOCK: &str = "lock";

/// A name in the scratch folder. The file or folder that is made under it is deleted on drop.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    root: Arc<Root>,
}

impl Scratch {
    /// Reserves a new name, and creates nothing under it.
    pub fn reserve(label: &str) -> io::Result<Self> {
        let root = Root::current()?;
        let path = root.path.join(format!("{label}-{}", root.names.fetch_add(1, Ordering::Relaxed)));
        Ok(Self { path, root })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.root.is_ours() {
            let _ = fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path));
        }
    }
}

#[derive(Debug)]
struct Root {
    path: PathBuf,
    owner: u32,
    names: AtomicU64,
    _lock: File,
}

impl Root {
    fn current() -> io::Result<Arc<Self>> {
        static CURRENT: Mutex<Weak<Root>> = Mutex::new(Weak::new());
        let mut current = CURRENT.lock();
        if let Some(root) = current.upgrade().filter(|root| root.is_ours()) {
            return Ok(root);
        }
        let root = Arc::new(Self::create()?);
        *current = Arc::downgrade(&root);
        Ok(root)
    }

    fn create() -> io::Result<Self> {
        static SWEPT: std::sync::Once = std::sync::Once::new();
        SWEPT.call_once(|| sweep(&std::env::temp_dir()));

        let path = temporary(0o700).prefix(PREFIX).tempdir()?.keep();
        // The lock gets its name only once it is held, or another process's sweep could take it first.
        let lock = File::create(path.join("new"))?;
        lock.lock()?;
        fs::rename(path.join("new"), path.join(LOCK))?;
        Ok(Self { path, owner: std::process::id(), names: AtomicU64::new(0), _lock: lock })
    }

    /// False in a forked child, which must leave its parent's files alone.
    fn is_ours(&self) -> bool {
        self.owner == std::process::id()
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        if self.is_ours() {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

/// Deletes the scratch folders whose process is gone.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let abandoned = || File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && abandoned() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_made_goes_with_its_name() {
        let scratch = Scratch::reserve("test").unwrap();
        let path = scratch.path().to_owned();
        fs::create_dir_all(path.join("nested")).unwrap();
        drop(scratch);
        assert!(!path.exists());
    }

    #[test]
    fn a_sweep_takes_abandoned_folders_and_leaves_living_ones() {
        let temporary = tempfile::tempdir().unwrap();
        let [dead, alive] = ["dead", "alive"].map(|name| temporary.path().join(format!("{PREFIX}{name}")));
        let [_, held] = [&dead, &alive].map(|folder| {
            fs::create_dir(folder).unwrap();
            File::create(folder.join(LOCK)).unwrap()
        });
        held.lock().unwrap();
        sweep(temporary.path());
        assert_eq!((dead.exists(), alive.exists()), (false, true));
    }
}

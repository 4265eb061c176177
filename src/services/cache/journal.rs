//! A cache's Persistence Directory: a line of JSON for each change, `[key, entry]` or `[key, null]`.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use crate::prelude::*;

/// A journal is written afresh once it has this many lines more than twice its entries.
const SLACK: usize = 1000;

pub struct Journal {
    path: PathBuf,
    file: File,
    lines: usize,
    lock: File,
}

impl Journal {
    pub fn open(directory: &Path, context: &Context) -> Result<Self> {
        let at = Error::at(directory);
        fs::create_dir_all(directory).map_err(&at)?;
        let lock = File::create(directory.join("entries.lock")).map_err(&at)?;
        lock.try_lock().map_err(|_| Error::outside(format_args!("another cache uses {}", directory.display())))?;
        let path = directory.join("entries.jsonl");
        if !path.exists() && ["checkpoint", "snapshot"].iter().any(|name| directory.join(name).exists()) {
            context
                .log(Level::Warn, format_args!("the entries that NiFi left in {} are not read", directory.display()));
        }
        let file = File::options().create(true).append(true).open(&path).map_err(&at)?;
        Ok(Self { path, file, lines: 0, lock })
    }

    /// A last line with no end was cut short by a crash, and is left out.
    pub fn read(&self) -> Result<StateMap> {
        let (bytes, mut entries) = (fs::read(&self.path).map_err(Error::at(&self.path))?, StateMap::new());
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        for (line, number) in lines.zip(1..) {
            let damaged = |_| Error::outside(format_args!("line {number} of {} is damaged", self.path.display()));
            match serde_json::from_slice::<(String, Option<String>)>(line).map_err(damaged)? {
                (key, Some(entry)) => entries.insert(key, entry),
                (key, None) => entries.remove(&key),
            };
        }
        Ok(entries)
    }

    pub fn append(&mut self, key: &str, entry: Option<&str>) -> Result<()> {
        self.lines += 1;
        self.file.write_all(line(key, entry).as_bytes()).map_err(Error::at(&self.path))
    }

    pub fn is_bloated(&self, entries: usize) -> bool {
        self.lines > 2 * entries + SLACK
    }

    pub fn rewrite(&mut self, entries: &StateMap) -> Result<()> {
        let partial = self.path.with_extension("partial");
        let write = || -> io::Result<File> {
            let mut writer = BufWriter::new(File::create(&partial)?);
            entries.iter().try_for_each(|(key, entry)| writer.write_all(line(key, Some(entry)).as_bytes()))?;
            let file = writer.into_inner()?;
            file.sync_all()?;
            fs::rename(&partial, &self.path).map(|()| file)
        };
        (self.file, self.lines) = (write().map_err(Error::at(&self.path))?, entries.len());
        Ok(())
    }

    /// Syncs, and lets another cache open the folder.
    pub fn release(&self) -> Result<()> {
        self.lock.unlock().and(self.file.sync_all()).map_err(Error::at(&self.path))
    }
}

fn line(key: &str, entry: Option<&str>) -> String {
    format!("{}\n", serde_json::json!([key, entry]))
}

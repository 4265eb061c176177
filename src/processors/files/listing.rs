//! Finds the files that GetFile and ListFile are set to take.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::require_folder;
use super::source::modified;
use crate::component::file_facts::{self, ABSOLUTE_PATH, MODIFIED};
use crate::java::regex::Regex;
use crate::platform::files::check_readable;
use crate::prelude::*;

const DIRECTORY: &str = "Input Directory";

properties!(pub Selection {
    /// The folder to look in.
    directory: Env<PathBuf> = key(DIRECTORY),
    /// Whether to look in its folders too, at any depth.
    recurse: bool = key("Recurse Subdirectories").default("true"),
    /// Must match the whole of a file's name.
    file_filter: Regex = key("File Filter").default(r"[^\.].*"),
    /// When recursing, must match the whole path of a file's folder, counted from the Input Directory.
    path_filter: Option<Regex> = key("Path Filter"),
    /// Whether to pass over files whose name starts with a dot.
    ignore_hidden: bool = key("Ignore Hidden Files").default("true"),
    /// A file that was modified more recently is passed over.
    min_age: Duration = key("Minimum File Age").default("0 sec"),
    /// A file that was modified longer ago is passed over.
    max_age: Option<Duration> = key("Maximum File Age"),
    /// A smaller file is passed over.
    min_size: DataSize = key("Minimum File Size").default("0 B"),
    /// A larger file is passed over.
    max_size: Option<DataSize> = key("Maximum File Size"),
});

pub struct Found {
    /// Absolute.
    pub path: PathBuf,
    /// Its folder, counted from the Input Directory. Empty for that itself.
    pub folder: Text,
    pub metadata: Metadata,
}

impl Found {
    pub fn name(&self) -> Text {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_text()
    }

    pub fn parent(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// A FlowFile that says which file this is. `top` is its `path` if it is in the Input Directory itself.
    pub fn flowfile(&self, top: &str, content: Content) -> FlowFile {
        let attributes = [
            (FILENAME, self.name().into()),
            (PATH, if self.folder.is_empty() { top.to_owned() } else { format!("{}/", self.folder) }),
            (ABSOLUTE_PATH, format!("{}/", self.parent().display())),
            (MODIFIED, file_facts::format_time(modified(&self.metadata))),
        ];
        FlowFile::from_parts(Attributes::from_iter(attributes), content)
    }
}

impl Selection {
    pub fn validate(&self, config: &mut Config) {
        require_folder(config, DIRECTORY, &self.directory);
    }

    /// The readable, regular files that pass the filters, oldest first. Links are followed, but not in circles.
    pub fn list(&self, session: &Session) -> Result<Vec<Found>> {
        let top = std::env::current_dir()
            .map(|here| here.join(&*self.directory))
            .unwrap_or_else(|_| self.directory.to_path_buf());
        fs::metadata(&top).map_err(Error::at(&top))?;
        // A folder may have no real path, as one in another container has none.
        let real_path = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut folders = vec![(top.clone(), vec![real_path(&top)])];
        let mut found = Vec::new();
        while let Some((folder, ancestry)) = folders.pop() {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let entries = match fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
                Ok(entries) => entries,
                Err(error) if folder == top => return Err(Error::at(&top)(error)),
                Err(error) => {
                    session.log(Level::Warn, format_args!("cannot list {}: {error}", folder.display()));
                    continue;
                }
            };
            let relative = folder.strip_prefix(&top).unwrap_or(&folder).to_string_lossy().into_text();
            let wanted = self.path_filter().map_or(Ok(true), |filter| filter.matches(&relative))?;
            for path in entries.iter().map(fs::DirEntry::path) {
                // An entry may be gone already, or be a link to nothing.
                let Ok(metadata) = fs::metadata(&path) else { continue };
                if metadata.is_dir() && self.recurse {
                    let real = Some(real_path(&path)).filter(|real| !ancestry.contains(real));
                    folders.extend(real.map(|real| (path, [&ancestry[..], &[real]].concat())));
                } else if metadata.is_file() && wanted {
                    let file = Found { path, folder: relative.clone(), metadata };
                    if self.admits(&file, session.now())? {
                        found.push(file);
                    }
                }
            }
        }
        found.sort_by(|a, b| (a.metadata.modified().ok(), &a.path).cmp(&(b.metadata.modified().ok(), &b.path)));
        Ok(found)
    }

    pub fn path_filter(&self) -> Option<&Regex> {
        self.path_filter.as_ref().filter(|_| self.recurse)
    }

    fn admits(&self, file: &Found, now: Timestamp) -> Result<bool> {
        let (name, size) = (file.name(), DataSize(file.metadata.len()));
        // A file from the future, as another machine's clock can make one, has no age yet.
        let age = Duration::try_from(now.duration_since(modified(&file.metadata))).unwrap_or_default();
        Ok((self.min_size..=self.max_size.unwrap_or(size)).contains(&size)
            && (self.min_age..=self.max_age.unwrap_or(age)).contains(&age)
            && !(self.ignore_hidden && name.starts_with('.'))
            && self.file_filter.matches(&name)?
            && check_readable(&file.path).is_ok())
    }
}

/// The files that have been handed over in transactions that are still open.
#[derive(Default)]
pub struct Claims(Arc<Mutex<HashSet<PathBuf>>>);

/// Ends when it is dropped, by a commit or by a rollback.
pub struct Claim {
    claims: Arc<Mutex<HashSet<PathBuf>>>,
    path: PathBuf,
}

impl Claims {
    /// A claim on the file, unless there is one.
    pub fn claim(&self, path: &Path) -> Option<Claim> {
        let fresh = self.0.lock().insert(path.to_owned());
        fresh.then(|| Claim { claims: self.0.clone(), path: path.to_owned() })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.claims.lock().remove(&self.path);
    }
}

//! `headrace run --state`: a file that has the components' committed state.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::component::{Context, ServiceHandle, StateMap, StateScope};
use crate::flow::{Graph, state_keys};
use crate::platform::files::sync_folder;

const FORMAT: u32 = 1;

pub struct StateFile<'a> {
    path: PathBuf,
    /// It keeps what it has of components that are not in this flow.
    document: Document,
    /// Each with its key, and its state as it was last seen.
    components: Vec<(String, &'a Context, Arc<StateMap>)>,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    state_format: u32,
    components: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// For whoever reads the file.
    #[serde(default)]
    name: String,
    state: StateMap,
}

impl<'a> StateFile<'a> {
    /// Gives each component what the file has for it, in place of what the flow's export had.
    pub fn open(path: &Path, graph: &'a Graph) -> io::Result<Self> {
        let refuse = |cause: &dyn Display| io::Error::other(format!("the state file {}: {cause}", path.display()));
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(|error| refuse(&error))?;
        let lock = lock(&path).map_err(|error| refuse(&error))?;
        let document = read(&path).map_err(|error| refuse(&error))?;
        let contexts = graph.processors().map(|context| &**context);
        let contexts = contexts.chain(graph.services.iter().map(ServiceHandle::context));
        let components = state_keys(contexts).into_iter().map(|(key, context)| {
            let stored = document.components.get(&key).map(|entry| Arc::new(entry.state.clone()));
            let state = stored.unwrap_or_else(|| context.state().committed(StateScope::Local));
            context.state().restore(state.clone());
            (key, context, state)
        });
        let components = components.collect();
        Ok(Self { path, document, components, _lock: lock })
    }

    /// Writes the file, if a commit has changed any state.
    pub fn save(&mut self) -> io::Result<()> {
        let mut changed = false;
        for (key, context, seen) in &mut self.components {
            let state = context.state().committed(StateScope::Local);
            if !Arc::ptr_eq(&state, seen) && state != *seen {
                let entry = Entry { name: context.component().label().to_owned(), state: StateMap::clone(&state) };
                self.document.components.insert(key.clone(), entry);
                changed = true;
            }
            *seen = state;
        }
        let located = |error| io::Error::other(format!("cannot write {}: {error}", self.path.display()));
        if changed { self.write().map_err(located) } else { Ok(()) }
    }

    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut partial = tempfile::Builder::new().prefix(".partial").tempfile_in(folder)?;
        writeln!(partial, "{}", serde_json::to_string_pretty(&self.document)?)?;
        partial.as_file().sync_all()?;
        partial.persist(&self.path)?;
        sync_folder(folder)
    }
}

/// The file itself is replaced by each write, so the lock is on one beside it.
fn lock(path: &Path) -> io::Result<File> {
    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    let file = File::create(name)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another run is using it")),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn read(path: &Path) -> io::Result<Document> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other?,
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(io::Error::other("it is not UTF-8 text"));
    }
    if text.trim().is_empty() {
        return Ok(Document { state_format: FORMAT, components: BTreeMap::new() });
    }
    match serde_json::from_str::<Document>(&text) {
        Ok(document) if document.state_format == FORMAT => Ok(document),
        Ok(document) => Err(io::Error::other(format!("its format is {}, and not {FORMAT}", document.state_format))),
        Err(error) => Err(io::Error::other(format!("it is damaged, or was not written by --state: {error}"))),
    }
}

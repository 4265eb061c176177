//! Where the FlowFiles that leave a run are stored: standard output, or a folder.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::engine::stateless::Output;
use crate::flow::Graph;
use crate::flowfile::{FILENAME, FlowFile};
use crate::platform::files::sync_folder;

/// Most file systems take 255 bytes, and a number may be added.
const LONGEST_NAME: usize = 230;

pub struct Sink {
    folder: Option<Folder>,
    json: bool,
    /// Standard output has content whose last line has no end.
    line_is_open: bool,
}

impl Sink {
    pub fn new(folder: Option<Folder>, json: bool) -> Self {
        Self { folder, json, line_is_open: false }
    }

    pub fn store(&mut self, graph: &Graph, outputs: Vec<Output>, continuous: bool) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for Output { port, files } in outputs {
            let port = graph.nodes[port].component.name.as_str();
            for file in files {
                let path = self.folder.as_mut().map(|folder| folder.write(port, &file)).transpose()?;
                if self.json {
                    writeln!(out, "{}", Output::to_json(port, &file, path)?)?;
                } else if path.is_none() {
                    self.end_line(&mut out)?;
                    file.content().copy_to(&mut out)?;
                    let last = file.content().slice(file.size().saturating_sub(1)..file.size()).bytes()?;
                    self.line_is_open = !matches!(&last[..], b"" | b"\n");
                }
            }
        }
        // One FlowFile through a pipe stays exactly as it is. A reader of lines must not wait for the next.
        if continuous || io::stdout().is_terminal() {
            self.end_line(&mut out)?;
        }
        out.flush()?;
        self.folder.as_mut().map_or(Ok(()), Folder::sync)
    }

    fn end_line(&mut self, out: &mut impl Write) -> io::Result<()> {
        if std::mem::take(&mut self.line_is_open) { writeln!(out) } else { Ok(()) }
    }
}

/// Writes `ROOT/PORT/filename`. A second FlowFile with a name gets a number, so that none is lost.
pub struct Folder {
    root: PathBuf,
    /// Whether a source is waiting to be acknowledged, so that the files must survive a power cut.
    durable: bool,
    /// What this run has written. Without it, no file that exists is replaced.
    written: Option<HashSet<PathBuf>>,
    numbers: HashMap<PathBuf, u64>,
    unsynced: BTreeSet<PathBuf>,
}

impl Folder {
    pub fn create(root: &Path, durable: bool, replace_earlier: bool) -> io::Result<Self> {
        fs::create_dir_all(root).map_err(located(root))?;
        let (written, unsynced) = (replace_earlier.then(HashSet::new), [root.to_owned()].into());
        Ok(Self { root: root.to_owned(), durable, written, numbers: HashMap::new(), unsynced })
    }

    fn write(&mut self, port: &str, file: &FlowFile) -> io::Result<PathBuf> {
        let folder = self.root.join(plain_name(port));
        let path = self.free_path(folder.join(plain_name(file.get(FILENAME).unwrap_or_default())));
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut partial =
                tempfile::Builder::new().prefix(".partial").make_in(&folder, |path| File::create_new(path))?;
            file.content().copy_to(partial.as_file_mut())?;
            if self.durable {
                partial.as_file().sync_all()?;
            }
            Ok(partial.persist(&path).map(drop)?)
        };
        write().map_err(located(&path))?;
        self.unsynced.extend([folder, self.root.clone()]);
        Ok(path)
    }

    fn free_path(&mut self, wanted: PathBuf) -> PathBuf {
        let mut path = wanted.clone();
        while self.written.as_mut().map_or_else(|| path.exists(), |written| !written.insert(path.clone())) {
            let number = self.numbers.entry(wanted.clone()).and_modify(|number| *number += 1).or_insert(2);
            let mut name = wanted.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            name.extend(wanted.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]));
            path = wanted.with_file_name(name);
        }
        path
    }

    fn sync(&mut self) -> io::Result<()> {
        let mut folders = std::mem::take(&mut self.unsynced).into_iter().filter(|_| self.durable);
        folders.try_for_each(|folder| sync_folder(&folder).map_err(located(&folder)))
    }
}

/// A name that stays within its folder.
fn plain_name(name: &str) -> String {
    let mut name = name.replace(['/', '\\', '\0'], "_");
    while name.len() > LONGEST_NAME {
        name.pop();
    }
    if matches!(&*name, "" | "." | "..") { format!("_{name}") } else { name }
}

fn located(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(format!("cannot write {}: {error}", path.display()))
}

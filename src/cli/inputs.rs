//! Files, folders and standard input, fed to a run.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::engine::stateless::{Feed, Input};
use crate::flow::NodeId;
use crate::flowfile::{Attributes, Content, FILENAME, PATH};

const STANDARD_INPUT: &str = "-";

pub struct Feeder {
    pub feed: Feed,
    pub port: NodeId,
    /// Make a FlowFile of each line that is not empty.
    pub lines: bool,
    pub attributes: Vec<(String, String)>,
}

impl Feeder {
    /// Feeds until the inputs are used up or the run takes no more.
    pub fn feed(&self, inputs: &[PathBuf]) -> io::Result<()> {
        for input in inputs {
            let files = if input.is_dir() { files_under(input)? } else { vec![input.clone()] };
            for file in files {
                let folder = file.strip_prefix(input).ok().and_then(Path::parent).filter(|folder| *folder != "");
                if self.feed_file(&file, folder).map_err(located(&file))?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn feed_file(&self, path: &Path, folder: Option<&Path>) -> io::Result<ControlFlow<()>> {
        let mut attributes = Attributes::default();
        let piped = path == STANDARD_INPUT;
        attributes.extend(path.file_name().filter(|_| !piped).map(|name| (FILENAME, name.to_string_lossy())));
        attributes.extend(folder.map(|folder| (PATH, format!("{}/", folder.display()))));
        attributes.extend(self.attributes.iter().map(|(name, value)| (name, value)));
        attributes.share();
        match (self.lines, piped) {
            (true, true) => self.feed_lines(io::stdin().lock(), &attributes),
            (true, false) => self.feed_lines(BufReader::new(File::open(path)?), &attributes),
            (false, true) => Ok(self.push(attributes, Content::read_from(&mut io::stdin().lock())?)),
            (false, false) => Ok(self.push(attributes, Content::borrow_file(path)?)),
        }
    }

    fn feed_lines(&self, reader: impl BufRead, attributes: &Attributes) -> io::Result<ControlFlow<()>> {
        for (index, line) in reader.split(b'\n').enumerate() {
            let mut line = line?;
            line.pop_if(|last| *last == b'\r');
            if index == 0 && line.starts_with(b"\xEF\xBB\xBF") {
                line.drain(..3);
            }
            if !line.is_empty() && self.push(attributes.clone(), line.into()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn push(&self, attributes: Attributes, content: Content) -> ControlFlow<()> {
        match self.feed.wait_for_room() && self.feed.push(self.port, [Input { attributes, content }]) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}

/// Refuses a missing input before anything has run.
pub fn check_exist(inputs: &[PathBuf]) -> io::Result<()> {
    let mut paths = inputs.iter().filter(|input| *input != STANDARD_INPUT);
    paths.try_for_each(|path| fs::metadata(path).map(drop).map_err(located(path)))
}

/// In the order of their names. Hidden entries are left out, and links to folders are not followed.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries =
        fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(located(folder))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?);
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}

fn located(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(format!("cannot read {}: {error}", path.display()))
}

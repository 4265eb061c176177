mod cursor;
mod follow;
mod lines;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::require_folder;
use super::source::modified;
use crate::java::regex::{self, Regex};
use crate::prelude::*;
use cursor::Log;
use follow::Follower;
use lines::Lines;

const FILES: &str = "Files to Tail";
const BASE: &str = "Base Directory";
const ROLLING: &str = "Rolling Filename Pattern";
const ORIGINAL_PATH: &str = "tailfile.original.path";

processor! {
    /// Follows growing text files, and makes a FlowFile of the whole lines that each has gained.
    ///
    /// Unlike NiFi, it notices a file that was emptied and has grown past its old size between two looks, it reads the
    /// rest of a renamed file even with no Rolling Filename Pattern, and it keeps its place in a file that has been
    /// idle for longer than the Maximum Age.
    TailFile = spec(STANDARD)
        .source()
        .keeps_state(StateScope::Local, "Each file's position and checksum. Kept by the cluster if the State Location is Remote.")
        .writes(FILENAME, "The file's name, with the range of bytes before its ending. A rolled file's name is unchanged.")
        .writes(MIME_TYPE, "`text/plain`.")
        .writes(ORIGINAL_PATH, "The path of the file that is followed.");
    properties {
        /// How the files are named.
        mode: Mode = key("Tailing Mode").formerly("tail-mode").default("Single file"),
        /// One file's path or, for several, a regular expression for their paths from the Base Directory.
        files: Env<Text> = key(FILES).formerly("File to Tail").non_empty(),
        /// A glob for the names that a file gets in its folder when it rolls over. `${filename}` is its name less the ending.
        rolling: Option<Text> = key(ROLLING).non_empty(),
        /// A rolled file is followed further, until it has not changed for this long.
        post_rollover: Duration = key("Post-Rollover Tail Period").default("0 sec"),
        /// Where to look for several files.
        base: Option<Env<PathBuf>> = key(BASE).formerly("tail-base-directory"),
        /// Where to start in a file that has not been followed before.
        start: Start = key("Initial Start Position").default("Beginning of File"),
        /// Who keeps the state.
        location: Location = key("State Location").formerly("File Location").default("Local"),
        /// Whether to look in the Base Directory's folders too.
        recursive: bool = key("Recursive Lookup").formerly("tailfile-recursive-lookup").default("false"),
        /// The least time between two searches for files.
        lookup_interval: Duration = key("Lookup Frequency").formerly("tailfile-lookup-frequency").default("10 minutes"),
        /// The search passes over a file that has not changed for this long.
        max_age: Duration = key("Maximum Age").formerly("tailfile-maximum-age").default("24 hours"),
        lines: Lines = group(),
        /// Has no effect.
        _buffer: DataSize = key("Preallocated Buffer Size").formerly("pre-allocated-buffer-size").default("65536 B"),
    }
    relationships {
        /// The new lines.
        SUCCESS = "success",
    }
    state {
        /// The Base Directory and the pattern, if there are several files.
        search: Option<(PathBuf, Regex)>,
        followed: Mutex<Followed>,
    }
}

choices!(Mode {
    /// One file, which need not exist yet.
    Single = "Single file",
    /// All that match a pattern.
    Multiple = "Multiple files",
});

choices!(Start {
    /// With the oldest rolled file.
    Oldest = "Beginning of Time",
    /// At the start of the file.
    Beginning = "Beginning of File",
    /// At the end of the file.
    End = "Current Time",
});

choices!(Location {
    /// Each node.
    Local = "Local",
    /// The cluster.
    Remote = "Remote",
});

#[derive(Default)]
struct Followed {
    names: Vec<String>,
    next_search: Option<Timestamp>,
    open: HashMap<String, Log>,
}

impl Processor for TailFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        config.accept(Some(ROLLING), self.rolled_names(Path::new("")).map_err(Cause::from));
        match (self.mode, &self.base) {
            (Mode::Single, _) => {}
            (Mode::Multiple, None) => config.report(Some(BASE), Cause::Required),
            (Mode::Multiple, Some(base)) => {
                require_folder(config, BASE, base);
                self.search =
                    config.accept(Some(FILES), Regex::parse(&self.files)).map(|pattern| (base.to_path_buf(), pattern));
            }
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let scope = if self.location == Location::Local { StateScope::Local } else { StateScope::Cluster };
        let (Followed { names, next_search, open }, now) = (&mut *self.followed.lock(), session.now());
        let before = cursor::load(&session.state(scope));
        let mut cursors = before.clone();
        if next_search.is_none_or(|next| next <= now) {
            *names = self.find(now)?;
            *next_search = Some(now.saturating_add(self.lookup_interval).unwrap_or(Timestamp::MAX));
            cursors.retain(|name, _| names.contains(name) || self.search.is_some() && Path::new(name).exists());
            open.retain(|name, _| names.contains(name));
        }
        for name in &*names {
            let mut follower = Follower::new(self, name, cursors.get(name).copied(), open.remove(name))?;
            follower.advance(session)?;
            cursors.insert(name.clone(), follower.cursor);
            open.extend(follower.log.map(|log| (name.clone(), log)));
        }
        if cursors == before {
            session.back_off();
        } else {
            session.set_state(scope, cursor::save(&cursors));
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.followed = Mutex::default();
    }
}

impl TailFile {
    fn find(&self, now: Timestamp) -> Result<Vec<String>> {
        let Some((base, pattern)) = &self.search else {
            return Ok(vec![self.files.to_string()]);
        };
        let (mut folders, mut names) = (vec![base.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            for (path, metadata) in entries(&folder).map_err(Error::at(&folder))? {
                if metadata.is_dir() && self.recursive && !path.is_symlink() {
                    folders.push(path);
                } else if metadata.is_file()
                    && idle_for(&metadata, now) < self.max_age
                    && pattern.matches(&path.strip_prefix(base).unwrap_or(&path).to_string_lossy())?
                {
                    names.push(path.display().to_string());
                }
            }
        }
        names.sort();
        Ok(names)
    }

    fn rolled_names(&self, file: &Path) -> Result<Option<Regex>, regex::Error> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        self.rolling.as_ref().map(|glob| regex::from_glob(&glob.replace("${filename}", &stem))).transpose()
    }
}

/// A folder's entries, less those that are gone already.
fn entries(folder: &Path) -> io::Result<impl Iterator<Item = (PathBuf, fs::Metadata)> + use<>> {
    Ok(fs::read_dir(folder)?.flatten().filter_map(|entry| Some((entry.path(), fs::metadata(entry.path()).ok()?))))
}

fn idle_for(metadata: &fs::Metadata, now: Timestamp) -> Duration {
    now.duration_since(modified(metadata)).try_into().unwrap_or_default()
}

//! One look at one tailed file, and at what it has rolled over into.

use std::io;
use std::path::{Path, PathBuf};

use super::cursor::{Cursor, Log};
use super::{ORIGINAL_PATH, SUCCESS, Start, TailFile, entries, idle_for};
use crate::prelude::*;
use crate::processors::files::report;
use crate::processors::files::source::modified;

pub struct Follower<'a> {
    settings: &'a TailFile,
    path: &'a Path,
    pub cursor: Cursor,
    /// The file that the cursor is in, kept open so that a renaming cannot hide it.
    pub log: Option<Log>,
}

impl<'a> Follower<'a> {
    pub fn new(settings: &'a TailFile, name: &'a str, cursor: Option<Cursor>, log: Option<Log>) -> Result<Self> {
        let mut follower = Self { settings, path: Path::new(name), cursor: cursor.unwrap_or_default(), log };
        if cursor.is_none() && settings.start != Start::Oldest {
            let timestamp = follower.rolled_files()?.last().map_or(0, |(time, _)| time + 1);
            if settings.start == Start::End
                && let Some(log) = follower.open(follower.path)?
            {
                follower.cursor = log.skip()?;
            }
            follower.cursor.timestamp = timestamp;
        }
        Ok(follower)
    }

    pub fn advance(&mut self, session: &mut Session) -> Result<()> {
        let mut current = self.open(self.path)?;
        let in_current = match &mut current {
            Some(log) if self.cursor.position > 0 && !self.cursor.rolled => log.continues(&self.cursor)?,
            _ => false,
        };
        if !in_current && !self.finish_rolled(current.is_some(), session)? {
            return Ok(());
        }
        self.log = None;
        let Some(mut log) = current else {
            return Ok(());
        };
        let start = self.cursor.position;
        let content = self.take_lines(&mut log)?;
        if !content.is_empty() {
            self.cursor.timestamp = self.cursor.timestamp.max(modified(&log.metadata).as_millisecond());
            let name = file_name(self.path);
            let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            self.emit(content, &format!("{stem}.{start}-{}{ending}", self.cursor.position), self.path, session);
        }
        self.log = Some(log);
        Ok(())
    }

    /// Takes what is left in rolled files, and says whether the cursor has moved on to the start of the current file.
    fn finish_rolled(&mut self, replaced: bool, session: &mut Session) -> Result<bool> {
        let mut rolled = self.rolled_files()?;
        let mut holder = None;
        for (index, (_, path)) in rolled.iter().enumerate() {
            if let Some(mut log) = self.open(path)?
                && log.continues(&self.cursor)?
            {
                holder = Some((index, path.clone(), log));
                break;
            }
        }
        if let Some((index, path, log)) = holder {
            rolled.drain(..=index);
            if !self.finish(log, &path, rolled.is_empty(), session)? {
                return Ok(false);
            }
        } else if let Some(mut log) = self.log.take() {
            log.refresh()?;
            if log.continues(&self.cursor)? && !self.finish(log, self.path, rolled.is_empty(), session)? {
                return Ok(false);
            }
        } else if !replaced && rolled.is_empty() {
            // The file may only be out of reach for a while.
            return Ok(false);
        }
        self.rewind();
        for (index, (_, path)) in rolled.iter().enumerate() {
            if let Some(log) = self.open(path)?
                && !self.finish(log, path, index + 1 == rolled.len(), session)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes the rest of a rolled file. Of the newest, while it may grow, takes only whole lines and returns false.
    fn finish(&mut self, mut log: Log, path: &Path, newest: bool, session: &mut Session) -> Result<bool> {
        let growing = newest && idle_for(&log.metadata, session.now()) < self.settings.post_rollover;
        let (length, time) = (log.metadata.len(), modified(&log.metadata).as_millisecond());
        let content = if growing { self.take_lines(&mut log)? } else { log.take(&mut self.cursor, length)? };
        if !content.is_empty() {
            self.emit(content, &file_name(path), path, session);
        }
        if growing {
            (self.cursor.rolled, self.log) = (true, Some(log));
        } else {
            self.cursor.timestamp = self.cursor.timestamp.max(time + 1);
            self.rewind();
        }
        Ok(!growing)
    }

    fn rewind(&mut self) {
        self.cursor = Cursor { timestamp: self.cursor.timestamp, ..Cursor::default() };
    }

    fn take_lines(&mut self, log: &mut Log) -> Result<Content> {
        let start = self.cursor.position;
        let ready = self.settings.lines.ready(log.range(start, log.metadata.len())?)?;
        Ok(log.take(&mut self.cursor, start + ready)?)
    }

    fn open(&mut self, path: &Path) -> Result<Option<Log>> {
        Log::open(path, &mut self.log).map_err(Error::at(path))
    }

    /// The rolled files that have not been dealt with, oldest first, each with its time.
    fn rolled_files(&self) -> Result<Vec<(i64, PathBuf)>> {
        let Some(pattern) = self.settings.rolled_names(self.path)? else {
            return Ok(Vec::new());
        };
        let folder = Path::new(".").join(self.path.parent().unwrap_or(self.path));
        let entries = match entries(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(Error::at(&folder))?,
        };
        let mut rolled = Vec::new();
        for (path, metadata) in
            entries.filter(|(path, metadata)| metadata.is_file() && path.file_name() != self.path.file_name())
        {
            let time = modified(&metadata).as_millisecond();
            if time >= self.cursor.timestamp && pattern.matches(&file_name(&path))? {
                rolled.push((time, path));
            }
        }
        rolled.sort();
        Ok(rolled)
    }

    fn emit(&self, content: Content, name: &str, source: &Path, session: &mut Session) {
        let file = FlowFile::new(content)
            .with(FILENAME, name)
            .with(MIME_TYPE, "text/plain")
            .with(ORIGINAL_PATH, self.path.to_string_lossy());
        report(session, TransitKind::Receive, &file, source);
        session.route(file, SUCCESS);
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

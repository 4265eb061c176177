use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use super::accounts::{group_id, user_id};
use super::report;
use crate::component::file_facts::{parse_mode, parse_time};
use crate::expression;
use crate::platform::files::{HAS_OWNERS, chown, create_folders, set_mode, sync_folder, temporary};
use crate::prelude::*;

processor! {
    /// Writes each FlowFile's content to a file named by its `filename`.
    ///
    /// The file appears whole or not at all, and is safe on the disk before its FlowFile goes to `success`.
    ///
    /// Unlike NiFi, it fails a FlowFile whose `filename` is a path, or whose attributes lead, by `..`, out of the
    /// folder that the Directory names before its first expression. A file that is replaced is never missing meanwhile.
    PutFile = spec(STANDARD).needs_input();
    properties {
        /// The folder to write in.
        directory: Expr<Text> = key("Directory").non_empty(),
        /// What to do if the file exists.
        conflict: Conflict = key("Conflict Resolution Strategy").default("fail"),
        /// Whether to create the folder if it is missing.
        create: bool = key("Create Missing Directories").default("true"),
        /// Nothing is written in a folder that holds this many other entries.
        most_files: Option<i32> = key("Maximum File Count"),
        /// The file's time, such as `2024-05-01T09:30:00+0200`.
        modified: Option<Expr<Text>> = key("Last Modified Time").non_empty(),
        /// Such as `rw-r-----` or `640`. A folder that is created gets them too, and may be entered by whoever has any.
        permissions: Option<Expr<Text>> = key("Permissions"),
        /// The owner of the file, and of folders that are created.
        owner: Option<Expr<Text>> = key("Owner").non_empty(),
        /// The group of the file, and of folders that are created.
        group: Option<Expr<Text>> = key("Group").non_empty(),
    }
    relationships {
        /// FlowFiles that were written, or ignored as the strategy asks.
        SUCCESS = "success",
        /// FlowFiles that could not be written.
        FAILURE = "failure",
    }
}

choices!(Conflict {
    /// Replace the file.
    Replace = "replace",
    /// Keep the file, and route to `success`.
    Ignore = "ignore",
    /// Keep the file, and route to `failure`.
    Fail = "fail",
});

impl Processor for PutFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        for (key, value) in [("Permissions", &self.permissions), ("Owner", &self.owner), ("Group", &self.group)] {
            if !HAS_OWNERS && value.as_ref().is_some_and(|value| value.constant().is_none_or(|it| !it.is_empty())) {
                config.report(Some(key), Cause::unsupported("it cannot be set on Windows", "leave it unset"));
            }
        }
        if let Some(text) = self.permissions.as_ref().and_then(Expr::constant).filter(|text| parse_mode(text).is_none())
        {
            config.report(Some("Permissions"), Cause::malformed(text, "permissions such as rw-r----- or 640"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut written = Vec::new();
        for file in session.take_batch() {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let mut changed = BTreeSet::new();
            match self.put(&file, &mut changed, session) {
                Ok(()) => written.push((file, changed)),
                Err(cause) => session.fail_penalized(file, cause),
            }
        }
        let mut synced = BTreeMap::new();
        for (file, changed) in written {
            let failure = changed.into_iter().find_map(|folder| {
                let sync = |folder: &PathBuf| sync_folder(folder).map_err(Error::at(folder));
                synced.entry(folder).or_insert_with_key(sync).as_ref().err().map(Error::to_string)
            });
            match failure {
                None => session.route(file, SUCCESS),
                Some(cause) => session.fail_penalized(file, cause),
            }
        }
        Ok(())
    }
}

impl PutFile {
    /// Writes one file, and adds the folders whose entries it has changed to `changed`.
    fn put(&self, file: &FlowFile, changed: &mut BTreeSet<PathBuf>, session: &mut Session) -> Result<()> {
        let (folder, name) = (self.folder(file)?, plain_name(file)?);
        let (path, dress) = (folder.join(name), self.dress(file, session)?);
        if !folder.exists() {
            if !self.create {
                return Err(Error::Data(format!(
                    "{} does not exist, and Create Missing Directories is off",
                    folder.display()
                )));
            }
            dress.create_folder(&folder, changed, session).map_err(Error::at(&folder))?;
        }
        if let Some(most) = self.most_files {
            let others =
                fs::read_dir(&folder).map_err(Error::at(&folder))?.flatten().filter(|entry| entry.file_name() != name);
            if others.count() as i64 >= most.into() {
                return Err(Error::Data(format!("{} has reached the Maximum File Count of {most}", folder.display())));
            }
        }
        match self.write(file, &folder, &path, &dress, session) {
            Ok(()) => report(session, TransitKind::Send, file, &path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && self.conflict == Conflict::Ignore => {}
            Err(error) => return Err(Error::at(&path)(error)),
        }
        changed.insert(folder);
        Ok(())
    }

    fn write(&self, file: &FlowFile, folder: &Path, path: &Path, dress: &Dress, session: &Session) -> io::Result<()> {
        if self.conflict != Conflict::Replace && path.exists() {
            return Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                "the file exists; see the Conflict Resolution Strategy",
            ));
        }
        // The name starts with a dot, so that those who watch the folder pass it over.
        let mut hidden = temporary(dress.mode.unwrap_or(0o666)).tempfile_in(folder)?;
        file.content().copy_to(hidden.as_file_mut())?;
        let handle = hidden.as_file();
        dress.modified.inspect(|&time| warn(session, "set the time", handle.set_modified(time)));
        dress.mode.inspect(|&mode| {
            warn(session, "set the permissions", set_mode(handle, mode));
        });
        dress.give_away(hidden.path(), session);
        handle.sync_all()?;
        if self.conflict == Conflict::Replace { hidden.persist(path) } else { hidden.persist_noclobber(path) }?;
        Ok(())
    }

    fn folder(&self, file: &FlowFile) -> Result<PathBuf> {
        let folder = self.directory.eval(file)?;
        if self.directory.constant().is_none() && folder.contains("..") {
            let marked = expression::Context { decorator: Some(&|_| "\0".into()), ..file.into() };
            let marked = self.directory.eval_with(marked)?;
            let fixed = marked.split('\0').next().and_then(|literal| literal.rfind(std::path::is_separator));
            if fixed.is_some_and(|end| climbs_out(Path::new(&folder[end + 1..]))) {
                return Err(Error::Data(format!("its attributes lead out of the Directory, to {folder:?}")));
            }
        }
        let folder = Path::new(".").join(folder);
        std::path::absolute(&folder).map_err(Error::at(&folder))
    }

    fn dress(&self, file: &FlowFile, session: &Session) -> Result<Dress> {
        Ok(Dress {
            modified: setting(&self.modified, "time", |text| parse_time(text)?.try_into().ok(), file, session)?,
            mode: setting(&self.permissions, "permissions", parse_mode, file, session)?,
            owner: setting(&self.owner, "user", user_id, file, session)?,
            group: setting(&self.group, "group", group_id, file, session)?,
        })
    }
}

/// What a new file is given besides its content. What cannot be given is warned of, and fails nothing.
struct Dress {
    modified: Option<SystemTime>,
    mode: Option<u32>,
    owner: Option<u32>,
    group: Option<u32>,
}

impl Dress {
    fn create_folder(&self, folder: &Path, changed: &mut BTreeSet<PathBuf>, session: &Session) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        let enterable = |mode: u32| mode | (mode >> 1 | mode >> 2) & 0o111;
        create_folders(folder, self.mode.map_or(0o777, enterable))?;
        for created in missing {
            self.give_away(created, session);
            changed.extend(created.parent().map(Path::to_owned));
        }
        Ok(())
    }

    fn give_away(&self, path: &Path, session: &Session) {
        self.owner.inspect(|_| warn(session, "set the owner", chown(path, self.owner, None)));
        self.group.inspect(|_| warn(session, "set the group", chown(path, None, self.group)));
    }
}

fn setting<T>(
    property: &Option<Expr<Text>>,
    what: &str,
    parse: fn(&str) -> Option<T>,
    file: &FlowFile,
    session: &Session,
) -> Result<Option<T>> {
    let text = property.as_ref().map(|property| property.eval(file)).transpose()?;
    Ok(text.filter(|text| !text.trim().is_empty()).and_then(|text| {
        parse(&text).or_else(|| {
            session.log_about(Level::Warn, file, format_args!("{text:?} is not understood as the file's {what}"));
            None
        })
    }))
}

fn warn(session: &Session, what: &str, outcome: io::Result<()>) {
    if let Err(error) = outcome {
        session.log(Level::Warn, format_args!("could not {what}: {error}"));
    }
}

fn plain_name(file: &FlowFile) -> Result<&str> {
    let name = file.get(FILENAME).unwrap_or_default().trim_start_matches("./");
    if name.contains('/') || ["", ".", ".."].contains(&name) {
        return Err(Error::Data(format!("{name:?} is not a plain file name; folders belong in the Directory")));
    }
    Ok(name)
}

fn climbs_out(path: &Path) -> bool {
    let step = |depth: usize, step| match step {
        Component::ParentDir => depth.checked_sub(1),
        Component::Normal(_) => Some(depth + 1),
        _ => Some(depth),
    };
    path.components().try_fold(0, step).is_none()
}

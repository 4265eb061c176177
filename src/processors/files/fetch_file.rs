use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::report;
use super::source::Source;
use crate::component::LogLevel;
use crate::flowfile::new_uuid;
use crate::platform::files::{check_writable, sync_folder};
use crate::prelude::*;

const DESTINATION: &str = "Move Destination Directory";

processor! {
    /// Replaces a FlowFile's content with that of a file. The file is moved or deleted only once all that came of it is
    /// safe.
    ///
    /// Unlike NiFi, it leaves a file where it is if that has changed since it was read.
    FetchFile = spec(STANDARD).needs_input();
    properties {
        /// The file's path.
        path: Expr<Text> = key("File to Fetch").default("${absolute.path}/${filename}").non_empty(),
        /// What becomes of the file.
        completion: Completion = key("Completion Strategy").default("None"),
        /// The folder that the file is moved to. It is created if need be.
        destination: Option<Expr<PathBuf>> = key(DESTINATION),
        /// What to do if that folder has a file of the same name.
        conflict: Conflict = key("Move Conflict Strategy").default("Rename"),
        /// How a missing file is logged.
        not_found_level: LogLevel = key("File not Found Log Level").formerly("Log level when file not found").default("ERROR"),
        /// How a file that may not be read is logged.
        denied_level: LogLevel = key("Permission Denied Log Level").formerly("Log level when permission denied").default("ERROR"),
    }
    relationships {
        /// FlowFiles that now have their file's content.
        SUCCESS = "success",
        /// The file does not exist.
        NOT_FOUND = "not.found",
        /// The file may not be read.
        DENIED = "permission.denied",
        /// The file could not be read for another reason, or could not be moved as asked.
        FAILURE = "failure",
    }
    state {
        context: Option<Arc<Context>>,
    }
}

choices!(Completion {
    None = "None",
    Move = "Move File",
    Delete = "Delete File",
});

choices!(Conflict {
    /// Add a random part to the name.
    Rename = "Rename",
    /// Replace the file that is there.
    Replace = "Replace File",
    /// Keep the file that is there, and delete the fetched one.
    Keep = "Keep Existing",
    /// Fetch nothing, and route to `failure`.
    Fail = "Fail",
});

impl Processor for FetchFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.context = Some(config.context().clone());
        if self.completion == Completion::Move && self.destination.is_none() {
            config.report(Some(DESTINATION), Cause::Required);
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let path = PathBuf::from(&*self.path.eval(&file)?);
        let (source, content) = match Source::read(&path) {
            Ok(read) => read,
            Err(error) => {
                let (level, relationship) = match error.kind() {
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => (self.not_found_level, NOT_FOUND),
                    io::ErrorKind::PermissionDenied if path.exists() => (self.denied_level, DENIED),
                    _ => (LogLevel::Error, FAILURE),
                };
                level.level().inspect(|&level| session.log_about(level, &file, Error::at(&path)(error)));
                session.route_penalized(file, relationship);
                return Ok(());
            }
        };
        let target = match self.target(&file, &path) {
            Ok(target) => target,
            Err(cause) => {
                session.fail(file, cause);
                return Ok(());
            }
        };
        file.set_content(content);
        report(session, TransitKind::Fetch, &file, &path);
        session.route(file, SUCCESS);
        if let Some(context) = self.context.clone().filter(|_| self.completion != Completion::None) {
            let conflict = self.conflict;
            session.on_commit(move || {
                source.dispose(&context, |path| {
                    target.map_or_else(|| fs::remove_file(path), |target| relocate(path, &target, conflict))
                });
                Ok(())
            });
        }
        Ok(())
    }
}

impl FetchFile {
    /// Where the file is to be moved, once it is sure that it can be.
    fn target(&self, file: &FlowFile, path: &Path) -> Result<Option<PathBuf>> {
        let Some(folder) = self.destination.as_ref().filter(|_| self.completion == Completion::Move) else {
            return Ok(None);
        };
        let folder = folder.eval(file)?;
        fs::create_dir_all(&folder).and_then(|()| check_writable(&folder)).map_err(Error::at(&folder))?;
        let target = folder.join(path.file_name().unwrap_or_default());
        if self.conflict == Conflict::Fail && target.exists() {
            return Err(Error::Data(format!("{} exists, and the Move Conflict Strategy is Fail", target.display())));
        }
        Ok(Some(target))
    }
}

fn relocate(path: &Path, target: &Path, conflict: Conflict) -> io::Result<()> {
    match conflict {
        _ if !target.exists() => move_file(path, target),
        Conflict::Replace => move_file(path, target),
        // The file may be in its destination already, and is then the one to keep.
        Conflict::Keep if path.canonicalize()? == target.canonicalize()? => Ok(()),
        Conflict::Keep => fs::remove_file(path),
        Conflict::Fail => Err(io::Error::other(format!("{} exists", target.display()))),
        Conflict::Rename => {
            let name = target.file_name().unwrap_or_default().to_string_lossy();
            let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            move_file(path, &target.with_file_name(format!("{stem}-{}{ending}", new_uuid())))
        }
    }
}

fn move_file(path: &Path, target: &Path) -> io::Result<()> {
    match fs::rename(path, target) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let folder = target.parent().unwrap_or(target);
            let copy = tempfile::NamedTempFile::new_in(folder)?;
            fs::copy(path, &copy)?;
            copy.as_file().set_modified(fs::metadata(path)?.modified()?)?;
            copy.as_file().sync_all()?;
            copy.persist(target)?;
            sync_folder(folder)?;
            fs::remove_file(path)
        }
        outcome => outcome,
    }
}

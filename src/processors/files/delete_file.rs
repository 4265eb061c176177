use std::path::Path;
use std::{fs, io};

use super::require_folder;
use crate::prelude::*;

const DIRECTORY: &str = "Directory Path";

processor! {
    /// Deletes a file, at once: a later failure of the run does not bring it back.
    ///
    /// Unlike NiFi, it deletes a symbolic link itself, and not the file that the link leads to.
    DeleteFile = spec(STANDARD).needs_input();
    properties {
        /// The file's folder.
        directory: Expr<Text> = key(DIRECTORY).default("${absolute.path}"),
        /// The file's name. It must lie directly in that folder.
        name: Expr<Text> = key("Filename").default("${filename}").non_empty(),
    }
    relationships {
        /// The file was deleted.
        SUCCESS = "success",
        /// There was no such file.
        NOT_FOUND = "not found",
        /// The file could not be deleted.
        FAILURE = "failure",
    }
}

impl Processor for DeleteFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.directory.constant().inspect(|folder| require_folder(config, DIRECTORY, folder.as_ref()));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let folder = Path::new(".").join(self.directory.eval(&file)?);
        let path = folder.join(self.name.eval(&file)?);
        match delete(&folder, &path) {
            Ok(()) => session.route(file, SUCCESS),
            Err(error) if error.kind() == io::ErrorKind::NotFound => session.route(file, NOT_FOUND),
            Err(error) => session.fail_penalized(file, Error::at(&path)(error)),
        }
        Ok(())
    }
}

fn delete(folder: &Path, path: &Path) -> io::Result<()> {
    let is_folder = fs::symlink_metadata(path)?.is_dir();
    let parent = path.parent().filter(|_| path.file_name().is_some()).map(Path::canonicalize).transpose()?;
    if parent != Some(folder.canonicalize()?) {
        return Err(io::Error::other("it does not lie directly in the Directory Path"));
    }
    if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) }
}

//! A file whose content has been taken into the flow.

use std::fs::{self, File, Metadata};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use crate::platform::files::identity;
use crate::prelude::*;

const BUFFER_SIZE: u64 = 256 << 10;

pub struct Source {
    pub path: PathBuf,
    /// As it was when the file was opened.
    pub metadata: Metadata,
}

impl Source {
    /// Copies the file, since it may be changed or deleted while its FlowFile lives.
    pub fn read(path: &Path) -> io::Result<(Self, Content)> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let mut content = ContentWriter::with_capacity(metadata.len());
        io::copy(&mut BufReader::with_capacity(metadata.len().min(BUFFER_SIZE) as usize, file), &mut content)?;
        Ok((Self { path: path.to_owned(), metadata }, content.finish()?))
    }

    /// Deletes or moves the file, unless it now holds something that the flow has not seen.
    pub fn dispose(&self, context: &Context, dispose: impl FnOnce(&Path) -> io::Result<()>) {
        let version = |file: &Metadata| (identity(file), file.len(), file.modified().ok());
        let outcome = match fs::metadata(&self.path) {
            Ok(now) if version(&now) == version(&self.metadata) => dispose(&self.path),
            Ok(_) => Err(io::Error::other("it has changed since it was read")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            context.log(Level::Warn, format_args!("{} is left where it is: {error}", self.path.display()));
        }
    }
}

pub fn modified(metadata: &Metadata) -> Timestamp {
    metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or(Timestamp::UNIX_EPOCH)
}

//! Properties that hold either a document or the place where it is kept.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Cause, Error, Result, Value};
use crate::flowfile::Text;

/// A document given in the property itself, or by the path of a file.
#[derive(Debug, Clone)]
pub enum Resource {
    Text(Text),
    File(PathBuf),
}

impl Resource {
    /// The document, without a byte order mark.
    pub fn read(&self) -> Result<Cow<'_, str>> {
        Ok(match self {
            Self::Text(text) => text.as_str().into(),
            Self::File(path) => {
                let bytes = std::fs::read(path).map_err(Error::at(path))?;
                encoding_rs::UTF_8.decode(&bytes).0.into_owned().into()
            }
        })
    }

    /// [`Resource::read`], for a component that needs the document to be valid.
    pub fn load(&self) -> Result<Cow<'_, str>, Cause> {
        self.read().map_err(Self::unreadable)
    }

    pub fn unreadable(error: Error) -> Cause {
        Cause::environment(error, "put a readable file there, or correct the path")
    }
}

impl Value for Resource {
    fn parse(text: &str) -> Result<Self, Cause> {
        let trimmed = text.trim();
        let path = Path::new(trimmed.strip_prefix("file://").or(trimmed.strip_prefix("file:")).unwrap_or(trimmed));
        // A document may open with a comment, which looks like an absolute path.
        let is_comment = trimmed.starts_with("//") || trimmed.starts_with("/*");
        if trimmed.is_empty() {
            Err(Cause::Empty)
        } else if trimmed.starts_with("http://") || trimmed.starts_with("https://") {
            Err(Cause::unsupported("the document is given by a URL", "download it, and give its path or its text"))
        } else if path.is_file() {
            Ok(Self::File(path.into()))
        } else if path.is_absolute() && !is_comment {
            Err(Cause::environment(format!("there is no file {trimmed:?}"), "create it, or give its text instead"))
        } else {
            Ok(Self::Text(text.into()))
        }
    }
}

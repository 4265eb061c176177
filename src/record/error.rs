//! Why records could not be read, changed or written.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The code that fails states the cause. Its callers add the field, the line and the remedy as they know them.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data does not fit its format or its schema. Trying again will not help.
    #[error("{0}")]
    Data(String),
    /// The schema is missing or is not valid.
    #[error("{0}")]
    Schema(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub fn data(cause: impl Display) -> Self {
        Self::Data(cause.to_string())
    }

    pub fn schema(cause: impl Display) -> Self {
        Self::Schema(cause.to_string())
    }

    pub fn in_field(self, name: &str) -> Self {
        self.reword(|cause| format!("field {:?}: {cause}", excerpt(name)))
    }

    pub fn at_line(self, line: u64) -> Self {
        self.reword(|cause| format!("line {line}: {cause}"))
    }

    /// For a format that has no lines. Records count from 1.
    pub fn in_record(self, number: u64) -> Self {
        self.reword(|cause| format!("record {number}: {cause}"))
    }

    /// Adds what the user can do about it.
    pub fn advise(self, remedy: impl Display) -> Self {
        self.reword(|cause| format!("{cause}; {remedy}"))
    }

    fn reword(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Data(cause) => Self::Data(reword(cause)),
            other => other,
        }
    }
}

/// Runs a library that may panic on a damaged file, and blames the file.
pub(super) fn contain<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(Error::data("the file is damaged")))
}

/// As much of a user's text as a message should quote.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Tells the user, once, of something in the data that was read but is probably not what they meant.
///
/// Keep a clone for each kind of doubt. The default tells nobody.
#[derive(Clone, Default)]
pub struct Warning(Option<Arc<dyn Fn(String) + Send + Sync>>);

impl Warning {
    pub fn new(tell: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(tell)))
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.0.is_some()
    }

    /// The message names the line, the cause and the property to set.
    pub fn once(&mut self, message: impl FnOnce() -> String) {
        if let Some(tell) = self.0.take() {
            tell(message());
        }
    }
}

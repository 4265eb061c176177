use std::io;

use crate::component::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the durable engine did not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no {0}")]
    NotFound(String),
    /// The request could never be met.
    #[error("{0}")]
    Invalid(String),
    /// It could be met in another state, such as once a processor has stopped.
    #[error("{0}")]
    Conflict(String),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// The data directory cannot be read or written.
    #[error("{0}")]
    Store(String),
    #[error("the data directory's disk is full")]
    DiskFull,
    #[error("the engine is closed")]
    Closed,
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::StorageFull { Self::DiskFull } else { Self::Store(error.to_string()) }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::DiskFull,
            _ => Self::Store(error.to_string()),
        }
    }
}

//! The level of a message, where a property chooses it.

use super::{Level, choices};

choices!(pub LogLevel {
    Trace = "TRACE",
    Debug = "DEBUG",
    Info = "INFO",
    Warn = "WARN",
    Error = "ERROR",
    /// The same as `ERROR`.
    Fatal = "FATAL",
    /// Nothing is logged.
    None = "NONE",
});

impl LogLevel {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Trace => Some(Level::Trace),
            Self::Debug => Some(Level::Debug),
            Self::Info => Some(Level::Info),
            Self::Warn => Some(Level::Warn),
            Self::Error | Self::Fatal => Some(Level::Error),
            Self::None => None,
        }
    }
}

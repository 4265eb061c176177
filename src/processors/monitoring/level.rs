use crate::prelude::*;

choices!(pub LevelName {
    Trace = "trace",
    Debug = "debug",
    Info = "info",
    Warn = "warn",
    Error = "error",
});

impl From<LevelName> for Level {
    fn from(name: LevelName) -> Self {
        match name {
            LevelName::Trace => Self::Trace,
            LevelName::Debug => Self::Debug,
            LevelName::Info => Self::Info,
            LevelName::Warn => Self::Warn,
            LevelName::Error => Self::Error,
        }
    }
}

/// A level's name in any letter case.
impl Value for Level {
    fn parse(text: &str) -> Result<Self, Cause> {
        LevelName::parse(&text.to_ascii_lowercase()).map(Self::from)
    }
}

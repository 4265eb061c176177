//! RecordPaths as properties.

use crate::component::{Cause, Value, closest};
use crate::record::path::{RecordPath, SyntaxError};

impl Value for RecordPath {
    const COSTLY: bool = true;

    fn parse(text: &str) -> Result<Self, Cause> {
        Self::parse(text).map_err(Cause::from)
    }
}

impl From<SyntaxError> for Cause {
    fn from(error: SyntaxError) -> Self {
        let meant = match &error {
            SyntaxError::Regex(error) => return error.clone().into(),
            SyntaxError::TooLarge => return Self::unsupported(error, "do the work in several steps"),
            SyntaxError::UnknownFunction(name) => closest(name, RecordPath::function_names()),
            SyntaxError::Malformed { .. } => None,
        };
        match meant {
            Some(name) => Self::invalid(error, format_args!("did you mean {name:?}?")),
            None => Self::invalid(error, "give a path such as /items[*]/sku or toUpperCase(/name)"),
        }
    }
}

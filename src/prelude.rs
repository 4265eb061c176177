//! What nearly every processor and service imports.

pub use std::io::{BufRead as _, Read as _, Write as _};
pub use std::num::NonZeroU32;
pub use std::sync::Arc;
pub use std::time::Duration;

pub use jiff::Timestamp;
pub use parking_lot::Mutex;

pub use crate::component::{
    Cause, Config, Context, ControllerService, DataSize, Dynamic, Env, Error, Expr, Fragments, Held, Level, Processor,
    Relationship, Result, STANDARD, Secret, Service, Session, StateMap, StateScope, Supply, TransitKind, Value,
    dynamic, group, key, spec,
};
pub(crate) use crate::component::{choices, processor, properties, service};
pub use crate::flowfile::{Attributes, Content, ContentWriter, FILENAME, FlowFile, IntoText, MIME_TYPE, PATH, Text};

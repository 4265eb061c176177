//! Why something could not be read as a flow.

use std::io;
use std::path::PathBuf;

use super::{MAX_BYTES, MAX_DEPTH};
use crate::component::{Cause, ComponentRef, Problem, ProblemKind};

/// Why a file, a download or a document is not a flow definition.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("cannot read {}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the flow's address is not an http or https URL")]
    Url,
    #[error("cannot download the flow from {host}: {cause}")]
    Download { host: String, cause: String },
    #[error("the flow is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the flow is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("the gzip data is damaged or cut off: {0}")]
    Gzip(io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("line {line} is not UTF-8 text")]
    Encoding { line: usize },
    #[error("the file is cut off: it ends on line {line}, before the flow does")]
    CutOff { line: usize },
    #[error("not valid JSON: {0}")]
    Json(serde_json::Error),
    #[error("not valid XML: {cause} at line {line}")]
    Xml { line: usize, cause: String },
    #[error("not a NiFi flow definition: {0}")]
    NotAFlow(&'static str),
    #[error("{path} is malformed: {cause}")]
    Malformed { path: String, cause: String },
}

impl Unreadable {
    pub(super) fn from_syntax(error: serde_json::Error) -> Self {
        if error.is_eof() {
            Self::CutOff { line: error.line() }
        } else if error.to_string().starts_with("recursion limit") {
            Self::TooDeep
        } else {
            Self::Json(error)
        }
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::File { .. } => "check the path and its permissions",
            Self::Url | Self::Download { .. } => "check the URL, or download the flow and give its path",
            Self::TooLarge | Self::TooDeep => "export one process group at a time",
            Self::Gzip(_) | Self::Empty | Self::CutOff { .. } => "copy or export the flow again",
            Self::Encoding { .. } => "save the file as UTF-8",
            Self::Json(_) | Self::Xml { .. } | Self::Malformed { .. } => "correct that place, or export the flow again",
            Self::NotAFlow(_) => "in NiFi, right-click the process group and choose \"Download flow definition\"",
        }
    }
}

impl From<Unreadable> for Problem {
    fn from(unreadable: Unreadable) -> Self {
        let flow = ComponentRef { type_name: "flow".into(), ..ComponentRef::default() };
        Self::new(&flow, Cause::stated(ProblemKind::Unreadable, &unreadable, unreadable.remedy()))
    }
}

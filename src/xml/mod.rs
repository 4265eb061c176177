//! XML as a stream of tokens or as a tree. It knows no entities but XML's own, so a document can neither expand nor
//! reach for a file.

mod element;
mod encoding;
mod parser;
pub mod syntax;

use std::io;

pub use element::Element;
pub use parser::{Parser, Tag, Token};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: not well-formed XML: {cause}")]
    Malformed { line: u64, cause: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

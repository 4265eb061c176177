//! Records as JSON: an array of objects, or objects one after another.

mod decode;
mod lenient;
mod reader;
mod source;
mod writer;

pub use decode::{Decoder, remember_remaining};
pub use reader::{JsonReader, SelfTypedReader, infer};
pub use source::{Objects, Reading};
pub(super) use writer::compact;
pub use writer::{JsonWriter, Nulls, Writing};

/// How deeply a record's arrays and objects may nest. Every walk over a value or a type recurses this far.
pub const MAX_DEPTH: usize = 128;

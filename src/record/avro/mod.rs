//! Avro's binary encoding, bare or in a data file.
//!
//! A [`Layout`] is a schema as the wire sees it. Parquet goes through the same layouts, as it does in NiFi.

mod binary;
mod codec;
mod container;
mod decode;
mod encode;
mod layout;
mod notation;
mod reader;
mod scalar;
mod writer;

pub(super) use binary::Cursor;
pub use codec::Codec;
pub use container::{Blocks, FileWriter, Header};
pub use layout::Layout;
pub(super) use layout::{Id, Kind, Logical, Node};
pub use notation::{crc_64, print};
pub use reader::{AvroReader, Items};
pub(super) use scalar::Scalar;
pub use writer::AvroWriter;

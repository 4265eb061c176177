//! Parquet files, whose types are mapped through Avro's as they are in NiFi.
//!
//! The `parquet` crate reads and writes columns. Taking records apart into them, and putting them together, is here.

mod column;
mod footer;
mod from_avro;
mod plan;
mod reader;
mod to_avro;
mod writer;

pub use from_avro::Mapping;
pub use parquet::basic::Compression;
pub use parquet::file::properties::{WriterProperties, WriterVersion};
pub use reader::{ParquetReader, Selection};
pub use writer::{ParquetWriter, Writing};

use super::Error;

/// The key of the file's metadata under which Parquet's Avro binding keeps the schema.
const AVRO_SCHEMA: &str = "parquet.avro.schema";

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::data(error)
    }
}

#[cold]
fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::data(format_args!("the Parquet file is damaged: {cause}"))
}

//! Records: typed rows under a shared schema, read and written as streams.
//!
//! - A [`Schema`] is an immutable list of [`Field`]s, each with a [`DataType`], shared as `Arc<Schema>`. It comes from
//!   Avro text ([`Schema::from_avro`]), from the data ([`Inference`]) or from code ([`Schema::new`]).
//! - A [`Record`] holds a [`Value`] for each position of its schema. Look a position up once, then use [`Record::at`]
//!   and [`Record::set_at`]. [`Record::set`], [`Record::remove`] and [`Record::rename`] change the record's schema
//!   too, and rows that get the same edits share the new one. After editing a nested record, [`Record::retype`] its
//!   parent's field.
//! - A value need not have its field's type. [`Value::parse`], [`Value::convert`] and [`Value::coerce`] convert as
//!   NiFi does, [`Value::fits`] says whether they could, and [`Value::choose`] resolves a choice. `Display` is Java's
//!   `toString`, and [`Value::to_text`] is NiFi's `getAsString`.
//! - A [`path::RecordPath`] selects fields at any depth, and changes them.
//! - [`Formats`] holds the patterns for dates and times. Without one, they are epoch milliseconds.
//! - A format implements [`RecordReader`], which fills one reused record, and [`RecordWriter`]. Its controller
//!   service, in `services::records`, only turns properties into these. A reader is given an [`Input`], whose
//!   [`Warning`] is for settings that do not seem to fit the data. Text formats work in a [`TextInput`] and a
//!   [`TextOutput`], and one that parses to a tree fits it to the schema with [`json::Decoder::adopt`].
//!
//! ```text
//! let mut record = Record::default();
//! while reader.read(&mut record)? {
//!     record.set("seen", true.into());
//!     writer.write(&record)?;
//! }
//! let written = writer.finish()?;
//! ```

mod ahead;
pub mod avro;
mod avro_schema;
pub mod cef;
mod convert;
pub mod csv;
pub mod decimal;
mod error;
pub mod excel;
pub mod grok;
mod infer;
pub mod json;
mod lines;
pub mod parquet;
mod parts;
pub mod path;
mod row;
mod schema;
mod stream;
pub mod syslog;
mod temporal;
#[cfg(test)]
mod tests;
mod text;
mod types;
pub mod validate;
mod value;
pub mod xml;
pub mod yaml;

pub use ahead::ReadAhead;
pub use error::{Error, Result, Warning, excerpt};
pub use infer::{Inference, Shape, doubt_date};
pub use parts::{Divisible, TextWriter, rewrite_in_parts};
pub use row::Record;
pub use schema::{Field, Identity, Schema};
pub use stream::{Input, ReadOptions, RecordReader, RecordWriter, Written};
pub use temporal::Formats;
pub use text::{TextInput, TextOutput};
pub use types::{DataType, Element};
pub use value::{Map, Value};

//! JSON as NiFi's libraries read, query and print it.
//!
//! [`parse`] reads what Jackson reads, [`Value`] prints what Jackson prints, and [`JsonPath`] is Jayway's dialect.

pub mod flatten;
pub mod jolt;
mod parse;
mod path;
mod print;
#[cfg(test)]
mod tests;
mod value;

pub use parse::{Fault, Label, MAX_DEPTH, ParseError, Reader, Syntax, decode, parse};
pub use path::{JsonPath, PathError, PathSet};
pub use print::{Escapes, Style, quote};
pub use value::{IndexTooFar, Map, Value};

/// A path or a transform may make values of this [weight](Value::weight), and of [`MAX_GROWTH`] times its input's.
const FREE_WEIGHT: usize = 4_000_000;
const MAX_GROWTH: usize = 100;

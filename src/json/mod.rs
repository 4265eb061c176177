//! JSON as NiFi's libraries read, query and print it.
//!
//! [`parse`] reads what Jackson reads, [`Value`] prints what Jackson prints, and [`JsonPath`] is Jayway's dialect.

mod parse;
mod path;
mod print;
mod value;

pub use parse::{Fault, MAX_DEPTH, ParseError, Reader, Syntax, decode, parse};
pub use path::{JsonPath, PathError, PathSet, PathSyntaxError};
pub use print::{Style, quote};
pub use value::{Map, Value};

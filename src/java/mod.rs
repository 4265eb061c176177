//! Java's behaviour, wherever a flow can observe it.

pub mod base64;
pub mod charset;
pub mod datetime;
pub mod decimal;
pub mod digest;
pub mod number;
pub mod random;
#[cfg(test)]
mod recorded;
pub mod regex;
pub mod text;

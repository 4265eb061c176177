//! Java's behaviour, wherever a flow can observe it.

pub mod number;
pub mod text;

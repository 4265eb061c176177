//! Flow definitions, from a file to a validated graph.

mod graph;

pub use graph::*;

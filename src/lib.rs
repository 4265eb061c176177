//! Headrace's engine. The crate is internal: its users are the `headrace` Python package and command.
//!
//! Each group of modules uses only the groups below it; `docs/architecture.md` has the picture.

// Only the bindings use the crate, so only with them can the compiler tell what is dead.
#![cfg_attr(not(feature = "python"), allow(dead_code, unused_imports))]

#[cfg(feature = "python")]
mod python;

mod cli;

mod server;

mod cluster;
mod launch;

mod engine;

mod flow;

mod processors;
mod services;

mod component;
mod prelude;

mod compression;
mod entropy;
mod expression;
mod flowfile;
mod java;
mod json;
mod net;
mod platform;
mod record;
mod scratch;
mod site_to_site;
mod sql;
mod xml;

/// Threads that work on FlowFiles have the stack of a main thread, which the limits on nesting are set for.
const STACK_SIZE: usize = 8 << 20;

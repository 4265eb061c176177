//! The stateless runner: nothing is stored on the way, and a source is acknowledged once its outputs are.
//!
//! Inputs enter in *batches*. A *task* is some FlowFiles of one batch at one node, and running it gives further tasks.
//! Tasks are ordered as one thread would run them, depth first. Any number of threads work through that order: pure
//! nodes as soon as a thread is free, the others only when no earlier task can still reach them. So memory stays
//! small, and the result does not depend on the number of threads.
//!
//! | File | Knows |
//! |---|---|
//! | `plan` | what follows what |
//! | `agenda` | which task may run |
//! | `crew` | how to start, trigger and stop the processors |
//! | `dispatch` | where a task's FlowFiles go |
//! | `intake`, `waiting` | what is not in a batch yet, or no longer |
//! | `expiry` | how old each FlowFile is, where a connection asks |
//! | `scheduler` | when inputs enter, timers fire and input has ended |
//! | `ledger` | what may be delivered and acknowledged |
//! | `run` | threads, and the caller's side |

mod agenda;
mod crew;
mod dispatch;
mod expiry;
mod failure;
mod intake;
mod ledger;
mod plan;
mod report;
mod run;
mod scheduler;
mod waiting;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine as _;
use jiff::Timestamp;
use serde_json::json;

pub use failure::{Failure, Fault};
pub use report::{Report, Sent, Tally, TraceStep};
pub use run::{Event, Feed, Handover, Run};

use crate::flow::NodeId;
use crate::flowfile::{Attributes, Content, FlowFile};

/// The most FlowFiles in a batch, unless the caller says otherwise, and in a task that others may run beside.
pub const BATCH_FILES: usize = 256;
/// A batch or such a task is also closed when its content reaches this size.
const BATCH_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct RunOptions {
    pub commit: Commit,
    /// Trigger sources on their schedules until the run is drained, and not just for what is waiting.
    pub continuous: bool,
    /// When a continuous run drains by itself. Until then it waits for timers, even with no source or input.
    pub drain_at: Option<Timestamp>,
    /// Whether the feed may pause. If it will not, a lull in it is no reason to let go of a part-filled bin.
    pub live_feed: bool,
    pub batch_size: usize,
    /// Let only one processor read each content.
    pub read_once: bool,
    pub timeout: Option<Duration>,
    /// With `trace`: report a step only once it has committed, and each delivery at once.
    pub trace_on_commit: bool,
    /// Keep every FlowFile as it was at every step.
    pub trace: bool,
    /// Start no threads, even if no processor asks for that.
    pub on_caller_thread: bool,
    /// Set if the run is part of another's transaction. It commits nothing, and ends with a [`Handover`].
    pub inner: Option<Inner>,
}

/// How much a run inside another may take in. Each source is triggered once, and again only for a processor that
/// holds FlowFiles.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inner {
    /// Once the sources have given this many FlowFiles, or bytes, they are asked for no more.
    pub most_files: Option<u64>,
    pub most_bytes: Option<u64>,
    /// Ask the caller too, with [`Event::Hungry`].
    pub asks_caller: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            commit: Commit::AtEnd,
            continuous: false,
            drain_at: None,
            live_feed: false,
            batch_size: BATCH_FILES,
            read_once: false,
            timeout: None,
            trace_on_commit: false,
            trace: false,
            on_caller_thread: false,
            inner: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Commit {
    /// The whole run is one transaction.
    AtEnd,
    /// Batches commit one after another, and a failure keeps the earlier ones.
    EachBatch,
}

/// What a caller feeds in.
#[derive(Debug, Clone)]
pub struct Input {
    pub attributes: Attributes,
    pub content: Content,
}

/// FlowFiles that left by one output port.
pub struct Output {
    pub port: NodeId,
    pub files: Vec<FlowFile>,
}

impl Output {
    /// One FlowFile, with its content or else the path where that was written.
    pub fn to_json(port: &str, file: &FlowFile, path: Option<PathBuf>) -> io::Result<serde_json::Value> {
        let (key, value) = match path {
            Some(path) => ("path", path.to_string_lossy().into_owned()),
            None => match String::from_utf8(file.content().bytes()?.into()) {
                Ok(text) => ("content", text),
                Err(binary) => ("content_base64", base64::prelude::BASE64_STANDARD.encode(binary.as_bytes())),
            },
        };
        Ok(json!({ "port": port, "attributes": file.attributes().iter().collect::<BTreeMap<_, _>>(), key: value }))
    }
}

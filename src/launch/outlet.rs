//! The way to a flow that takes reports.
//!
//! It runs on a thread of its own, and has no reports itself, so nothing feeds back. If it falls behind, reports are
//! dropped and counted: the flow that they are about never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;

use super::warm::Warm;
use super::{Backoff, Error, Launch, Launched, Result};
use crate::component::Catalog;
use crate::engine::stateless::Input;
use crate::flowfile::{Attributes, MIME_TYPE};

/// The most reports of one kind that may wait, and the most in one FlowFile.
const WAITING: usize = 100_000;
const PER_FLOWFILE: usize = 1000;
/// How long a reporting flow may take over one FlowFile.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Dropping it waits for the last reports to be handed over.
pub struct Outlet {
    running: Option<(SyncSender<String>, JoinHandle<()>)>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    dropped: AtomicU64,
    is_closing: Mutex<bool>,
    closing: Condvar,
}

impl Outlet {
    pub fn open(kind: &'static str, subject: &str, launch: &Launch, catalog: &Catalog) -> Result<Self> {
        let ready = Launched::load(launch, catalog).and_then(|flow| {
            let warm = Warm::new(&flow)?;
            flow.entrance(&warm.graph)?;
            Ok((flow, warm))
        });
        let (flow, warm) = ready.map_err(|error| Error::Failed(format!("{kind}Flow: {error}")))?;
        let mut attributes = Attributes::default();
        for (name, value) in [(MIME_TYPE, "application/x-ndjson"), ("report.type", kind), ("report.flow", subject)] {
            attributes.set(name, value);
        }
        let ((sender, lines), shared) = (mpsc::sync_channel(WAITING), Arc::new(Shared::default()));
        let courier = Courier { kind, warm, flow, attributes, shared: shared.clone() };
        Ok(Self { running: Some((sender, spawn(kind, move || courier.serve(&lines))?)), shared })
    }

    pub fn send(&self, report: &Value) {
        if self.running.as_ref().is_some_and(|(sender, _)| sender.try_send(format!("{report}\n")).is_err()) {
            self.shared.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        *self.shared.is_closing.lock() = true;
        self.shared.closing.notify_all();
        if let Some((sender, courier)) = self.running.take() {
            drop(sender);
            let _ = courier.join();
        }
    }
}

struct Courier {
    kind: &'static str,
    warm: Warm,
    flow: Launched,
    attributes: Attributes,
    shared: Arc<Shared>,
}

impl Courier {
    fn serve(mut self, lines: &Receiver<String>) {
        while let Ok(first) = lines.recv() {
            let batch: Vec<_> = std::iter::once(first).chain(lines.try_iter()).take(PER_FLOWFILE).collect();
            let lost = if self.deliver(batch.concat()) { 0 } else { batch.len() + lines.iter().count() };
            let dropped = self.shared.dropped.swap(0, Ordering::Relaxed) + lost as u64;
            if dropped > 0 {
                tracing::warn!("{}Flow did not take {dropped} reports, which are dropped", self.kind);
            }
        }
    }

    /// Tries until it succeeds or, once the outlet closes, one more time.
    fn deliver(&mut self, lines: String) -> bool {
        let input = Input { attributes: self.attributes.clone(), content: lines.into() };
        let mut backoff = Backoff::default();
        loop {
            let was_closing = *self.shared.is_closing.lock();
            match self.warm.call(&self.flow, vec![input.clone()], Some(TIMEOUT), |_, _| Ok(())) {
                Ok(()) => return true,
                Err(error) => tracing::warn!("{}Flow: {error}", self.kind),
            }
            if was_closing {
                return false;
            }
            let until = Instant::now() + backoff.next_pause();
            self.shared.closing.wait_while_until(&mut self.shared.is_closing.lock(), |closing| !*closing, until);
        }
    }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    thread::Builder::new().name(name.into()).spawn(work).map_err(Error::failed)
}

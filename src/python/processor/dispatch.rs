//! Spreads one trigger's FlowFiles over a processor's threads and processes, and sees them through crashes.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::description::Manner;
use super::instance::{Failure, Instance, Receipt};
use super::process::Lost;
use super::protocol::{Outcome, Settings};
use super::transport::Transport;
use crate::component::{Error, Level, Result, StateMap};
use crate::flowfile::{FILENAME, FlowFile};

/// A request holds about this much work: enough to make the crossing cheap, and little to repeat after a crash.
const CHUNK_TIME: Duration = Duration::from_millis(20);
/// After this long a trigger starts on no more FlowFiles, so that slow work is committed as it goes.
const TRIGGER_TIME: Duration = Duration::from_secs(1);
/// How often a FlowFile may be alone in a worker that dies.
const MOST_CRASHES: usize = 3;

pub struct Dispatcher {
    pub instance: Arc<Instance>,
    pub settings: Settings,
    pub manner: Manner,
    /// How many FlowFiles fit in [`CHUNK_TIME`], going by the latest request.
    chunk_size: AtomicUsize,
}

/// What came of some FlowFiles.
#[derive(Default)]
pub struct Done {
    /// One for each FlowFile, in order, or one for a source.
    pub outcomes: Vec<Outcome>,
    pub state: Option<StateMap>,
    pub receipts: Vec<Receipt>,
}

/// One of the calls that can be in progress at once.
struct Lane<'a> {
    dispatcher: &'a Dispatcher,
    slot: usize,
    cancelled: &'a AtomicBool,
    state: Option<StateMap>,
    done: Done,
}

impl Dispatcher {
    pub fn new(instance: Arc<Instance>, settings: Settings, manner: Manner) -> Self {
        Self { instance, settings, manner, chunk_size: AtomicUsize::new(1) }
    }

    pub fn lanes(&self) -> usize {
        let Manner { source, stateful, .. } = self.manner;
        if source || stateful { 1 } else { self.settings.tasks * self.instance.python_type.transport.interpreters() }
    }

    /// Works through the FlowFiles, or through as many of the first ones as there is time for.
    pub fn run(&self, files: &[FlowFile], state: Option<StateMap>, cancelled: &AtomicBool) -> Result<Done> {
        let interpreters = self.instance.python_type.transport.interpreters();
        let lane = |number: usize, state| Lane {
            dispatcher: self,
            slot: number % interpreters,
            cancelled,
            state,
            done: Done::default(),
        };
        if self.manner.source {
            let mut lane = lane(0, state);
            return lane.work(&[]).map(|()| lane.done);
        }

        let lanes = self.lanes().min(files.len());
        let (start, claimed, failed) = (Instant::now(), Mutex::new(0), AtomicBool::new(false));
        let claim = || {
            let size = self
                .manner
                .batch_size
                .unwrap_or_else(|| self.chunk_size.load(Relaxed).min(files.len().div_ceil(lanes)));
            let mut claimed = claimed.lock();
            let chunk = *claimed..files.len().min(*claimed + size);
            let go_on =
                !chunk.is_empty() && !failed.load(Relaxed) && (chunk.start == 0 || start.elapsed() < TRIGGER_TIME);
            go_on.then(|| {
                *claimed = chunk.end;
                chunk
            })
        };
        let drive = |mut lane: Lane| -> Result<Vec<(Range<usize>, Done)>> {
            let mut finished = Vec::new();
            while let Some(chunk) = claim() {
                lane.work(&files[chunk.clone()]).inspect_err(|_| failed.store(true, Relaxed))?;
                finished.push((chunk, std::mem::take(&mut lane.done)));
            }
            Ok(finished)
        };

        let mut chunks = thread::scope(|scope| {
            let (drive, lane) = (&drive, &lane);
            let others: Vec<_> = (1..lanes).map(|number| scope.spawn(move || drive(lane(number, None)))).collect();
            let mut chunks = drive(lane(0, state))?;
            for other in others {
                chunks.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok::<_, Error>(chunks)
        })?;
        chunks.sort_by_key(|(chunk, _)| chunk.start);
        Ok(chunks.into_iter().map(|(_, done)| done).reduce(Done::followed_by).unwrap_or_default())
    }
}

impl Done {
    fn followed_by(mut self, later: Self) -> Self {
        self.outcomes.extend(later.outcomes);
        self.receipts.extend(later.receipts);
        Self { state: later.state.or(self.state), ..self }
    }
}

impl Lane<'_> {
    /// Gets an outcome for each FlowFile. After a crash they go one at a time, to find the one that causes it.
    fn work(&mut self, files: &[FlowFile]) -> Result<()> {
        match self.attempt(files, false)? {
            None => Ok(()),
            Some(_) if files.is_empty() => self.isolate(files),
            Some(_) => files.chunks(1).try_for_each(|file| self.isolate(file)),
        }
    }

    fn isolate(&mut self, file: &[FlowFile]) -> Result<()> {
        let mut last = String::new();
        for _ in 0..MOST_CRASHES {
            match self.attempt(file, true)? {
                None => return Ok(()),
                Some(how) => last = how,
            }
        }
        let name = file.first().map(|file| format!(" on FlowFile {:?}", file.get(FILENAME).unwrap_or_default()));
        Err(Error::Outside(format!(
            "its worker process died {MOST_CRASHES} times in a row{} ({last})",
            name.unwrap_or_default()
        )))
    }

    /// Makes one request, and says how the worker died if it did.
    fn attempt(&mut self, files: &[FlowFile], alone: bool) -> Result<Option<String>> {
        let Dispatcher { instance, settings, chunk_size, .. } = self.dispatcher;
        let turn = match &instance.python_type.transport {
            Transport::Workers(workers) => Some(&workers.slots[self.slot].turn),
            Transport::InProcess(_) => None,
        };
        let _turn = turn.map(|turn| (alone.then(|| turn.write()), (!alone).then(|| turn.read())));
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }

        let start = Instant::now();
        let (triggered, outcomes) =
            match instance.trigger(self.slot, settings, self.state.as_ref(), files, self.cancelled) {
                Err(Failure::Lost(Lost::Died(_))) if self.cancelled.load(Relaxed) => return Err(Error::Cancelled),
                Err(Failure::Lost(Lost::Cancelled)) => {
                    // Ctrl-C reaches only one lane.
                    self.cancelled.store(true, Relaxed);
                    return Err(Error::Cancelled);
                }
                Err(Failure::Lost(Lost::Died(how))) => {
                    instance.site.context.log(Level::Warn, format_args!("its worker process died ({how})"));
                    return Ok(Some(how));
                }
                other => other?,
            };
        if outcomes.len() != files.len().max(1) {
            return Err(Error::Contract(format!("it gave {} outcomes for {} FlowFiles", outcomes.len(), files.len())));
        }
        let fitting = CHUNK_TIME.div_duration_f64(start.elapsed()) * files.len() as f64;
        chunk_size.store((fitting as usize).max(1), Relaxed);

        if triggered.state.is_some() {
            self.state.clone_from(&triggered.state);
        }
        let receipts = triggered.receipt.into_iter().map(|number| instance.receipt(self.slot, number)).collect();
        let done = Done { outcomes, state: triggered.state, receipts };
        self.done = std::mem::take(&mut self.done).followed_by(done);
        Ok(None)
    }
}

//! Spreads one trigger's FlowFiles over a processor's threads and processes, and sees them through crashes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::description::Manner;
use super::instance::{Failure, Instance, Receipt};
use super::process::Lost;
use super::protocol::{Call, OnSent, Outcome, Settings, Triggered};
use super::proxy::MOST_FILES;
use super::script::Ledger;
use super::transport::Transport;
use crate::component::{Error, Level, Overlap, Result, StateMap};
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
    /// How many FlowFiles fit in [`CHUNK_TIME`], going by the latest request. It may be none.
    chunk_size: AtomicUsize,
    /// The latest trigger has this locked until it ends.
    latest: Mutex<Arc<Mutex<()>>>,
    /// One for each interpreter. A trigger holds a clone of the one that it starts with.
    loads: Vec<Arc<()>>,
}

/// What came of some FlowFiles.
#[derive(Default)]
pub struct Done {
    /// One for each FlowFile, in order, or one for a source.
    pub outcomes: Vec<Outcome>,
    pub state: Option<StateMap>,
    pub receipts: Vec<Receipt>,
    pub ledger: Option<Ledger>,
    pub has_more: bool,
}

/// One trigger's FlowFiles, which its lanes claim a chunk at a time.
struct Job<'a> {
    files: &'a [FlowFile],
    /// A call that takes the place of a trigger, and has one outcome for all the FlowFiles.
    together: Option<Call<'a>>,
    lanes: usize,
    began: Instant,
    claimed: Mutex<usize>,
    failed: AtomicBool,
    overlap: OnSent<'a>,
    /// What the trigger before this one has locked until it ends.
    earlier: Arc<Mutex<()>>,
    /// How many of the FlowFiles have yet to be sent.
    unsent: AtomicUsize,
}

/// One of the calls that can be in progress at once.
struct Lane<'a> {
    dispatcher: &'a Dispatcher,
    job: &'a Job<'a>,
    slot: usize,
    state: Option<StateMap>,
}

enum Attempt {
    Answered(Done),
    /// How the worker died.
    Crashed(String),
}

impl Dispatcher {
    pub fn new(instance: Arc<Instance>, settings: Settings, manner: Manner) -> Self {
        let loads = (0..instance.python_type.transport.interpreters()).map(|_| Arc::default()).collect();
        Self { instance, settings, manner, chunk_size: AtomicUsize::new(0), latest: Mutex::default(), loads }
    }

    pub fn lanes(&self) -> usize {
        let Manner { source, stateful, .. } = self.manner;
        if source || stateful { 1 } else { self.settings.tasks * self.instance.python_type.transport.interpreters() }
    }

    /// Works through the FlowFiles, or through as many of the first ones as there is time for.
    ///
    /// Only quick work overlaps with the next trigger. Slow work would gain nothing, and be late to heed a yield or a stop.
    /// Nor does work that calls a service: such a call can wait for another, and the uplink carries one at a time.
    pub fn run(&self, files: &[FlowFile], state: Option<StateMap>, overlap: Overlap) -> Result<Done> {
        let lanes = self.lanes().min(files.len());
        let is_quick = (1..=lanes * self.chunk_size.load(Relaxed)).contains(&files.len());
        let is_plain = self.settings.tasks == 1
            && state.is_none()
            && self.manner.batch_size.is_none()
            && self.instance.site.services.lock().is_empty();
        let own = Arc::new(Mutex::new(()));
        let (_running, earlier) = (own.lock(), std::mem::replace(&mut *self.latest.lock(), own.clone()));
        let (overlap, interpreters) = (overlap.filter(|_| is_quick && is_plain), self.loads.len());
        // A full batch has others behind it to keep the other workers busy, and dividing it would only cost.
        let goes_whole = overlap.is_some() && (MOST_FILES..=self.chunk_size.load(Relaxed)).contains(&files.len());
        let (lanes, first) = if goes_whole { (1, self.least_loaded()) } else { (lanes, 0) };
        let _load = self.loads[first].clone();
        let let_next_in = || overlap.into_iter().for_each(|allow| allow(if goes_whole { 2 * interpreters } else { 2 }));
        let job = Job { overlap: overlap.map(|_| &let_next_in as _), earlier, ..Job::new(files, None, lanes) };
        let lane = |number, state| Lane { dispatcher: self, job: &job, slot: (first + number) % interpreters, state };
        if self.manner.source {
            return lane(0, state).work(&[]);
        }

        let results: Vec<_> = thread::scope(|scope| {
            let others = (1..lanes).map(|number| lane(number, None));
            let others: Vec<_> = others.map(|lane| scope.spawn(|| lane.drive())).collect();
            let own = lane(0, state).drive();
            let others = others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            [own].into_iter().chain(others).collect()
        });
        // The lanes that gave up because of another's error come last.
        let (given_up, rest): (Vec<_>, _) =
            results.into_iter().partition(|result| matches!(result, Err(Error::Cancelled)));
        let chunks: Vec<_> = rest.into_iter().chain(given_up).collect::<Result<_>>()?;
        let in_order: BTreeMap<_, _> = chunks.into_iter().flatten().collect();
        Ok(in_order.into_values().reduce(Done::followed_by).unwrap_or_default())
    }

    fn least_loaded(&self) -> usize {
        (0..self.loads.len()).min_by_key(|&slot| Arc::strong_count(&self.loads[slot])).unwrap_or(0)
    }

    /// Makes one call with all the FlowFiles.
    pub fn run_together(&self, files: &[FlowFile], call: Call) -> Result<Done> {
        Lane { dispatcher: self, job: &Job::new(files, Some(call), 1), slot: 0, state: None }.isolate(files)
    }
}

impl<'a> Job<'a> {
    fn new(files: &'a [FlowFile], together: Option<Call<'a>>, lanes: usize) -> Self {
        let (claimed, failed, overlap, earlier) = Default::default();
        Self {
            files,
            together,
            lanes,
            began: Instant::now(),
            claimed,
            failed,
            overlap,
            earlier,
            unsent: files.len().into(),
        }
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
    /// What came of each chunk that this lane got, with the index of the chunk's first FlowFile.
    fn drive(mut self) -> Result<Vec<(usize, Done)>> {
        let (job, mut finished) = (self.job, Vec::new());
        while let Some(chunk) = self.claim() {
            let done = self.work(&job.files[chunk.clone()]).inspect_err(|_| job.failed.store(true, Relaxed))?;
            finished.push((chunk.start, done));
        }
        Ok(finished)
    }

    fn claim(&self) -> Option<Range<usize>> {
        let (Dispatcher { manner, chunk_size, .. }, Job { files, lanes, began, claimed, .. }) =
            (self.dispatcher, self.job);
        let size = manner.batch_size.unwrap_or_else(|| chunk_size.load(Relaxed).min(files.len().div_ceil(*lanes)));
        let mut claimed = claimed.lock();
        let chunk = *claimed..files.len().min(*claimed + size.max(1));
        if chunk.is_empty() || (chunk.start > 0 && began.elapsed() > TRIGGER_TIME) {
            return None;
        }
        *claimed = chunk.end;
        Some(chunk)
    }

    /// Gets an outcome for each FlowFile. After a crash they go one at a time, to find the one that causes it.
    fn work(&mut self, files: &[FlowFile]) -> Result<Done> {
        match self.attempt(files, false)? {
            Attempt::Answered(done) => Ok(done),
            Attempt::Crashed(_) if files.is_empty() => self.isolate(files),
            Attempt::Crashed(_) => {
                files.chunks(1).try_fold(Done::default(), |done, file| Ok(done.followed_by(self.isolate(file)?)))
            }
        }
    }

    fn isolate(&mut self, file: &[FlowFile]) -> Result<Done> {
        let mut last = String::new();
        for _ in 0..MOST_CRASHES {
            match self.attempt(file, true)? {
                Attempt::Answered(done) => return Ok(done),
                Attempt::Crashed(how) => last = how,
            }
        }
        let name = match file {
            [file] => format!(" on FlowFile {:?}", file.get(FILENAME).unwrap_or_default()),
            _ => String::new(),
        };
        Err(Error::Outside(format!("its worker process died {MOST_CRASHES} times in a row{name} ({last})")))
    }

    fn attempt(&mut self, files: &[FlowFile], alone: bool) -> Result<Attempt> {
        let Dispatcher { instance, settings, chunk_size, .. } = self.dispatcher;
        let (transport, context) = (&instance.python_type.transport, &instance.site.context);
        // After a crash, the earlier trigger repeats its FlowFiles first.
        if self.dispatcher.lanes() == 1 && !instance.has_open_line(self.slot) {
            drop(self.job.earlier.lock());
        }
        let turn = match transport {
            Transport::Workers(workers) => Some(&workers.slots[self.slot].turn),
            Transport::InProcess(_) => None,
        };
        let _turn = turn.map(|turn| (alone.then(|| turn.write()), (!alone).then(|| turn.read())));
        let is_unwanted = || context.is_cancelled() || self.job.failed.load(Relaxed);
        if is_unwanted() {
            return Err(Error::Cancelled);
        }

        let began = Instant::now();
        let job = self.job;
        let sent = || {
            let is_last = job.unsent.fetch_sub(files.len(), Relaxed) == files.len();
            job.overlap.into_iter().filter(|_| is_last).for_each(|let_next_in| let_next_in());
        };
        let overlap: OnSent = if job.overlap.is_some() && !alone { Some(&sent) } else { None };
        let call = job.together.unwrap_or(Call::Trigger { state: self.state.as_ref(), overlap });
        let (triggered, outcomes) = match instance.trigger(self.slot, settings, call, files) {
            Err(Failure::Lost(Lost::Died(_))) if is_unwanted() => return Err(Error::Cancelled),
            Err(Failure::Lost(Lost::Died(how))) => {
                context.log(Level::Warn, format_args!("its worker process died ({how})"));
                return Ok(Attempt::Crashed(how));
            }
            Err(interrupt @ Failure::Interrupted(_)) => {
                // Ctrl-C reaches only this lane, and the others may hang too.
                self.job.failed.store(true, Relaxed);
                transport.kill();
                return Err(interrupt.into());
            }
            other => other?,
        };
        if self.job.together.is_none() && outcomes.len() != files.len().max(1) {
            return Err(Error::Contract(format!("it gave {} outcomes for {} FlowFiles", outcomes.len(), files.len())));
        }
        // One that overlaps spends half its time behind the one before.
        let allowed = if overlap.is_some() { 2 * CHUNK_TIME } else { CHUNK_TIME };
        let fitting = allowed.div_duration_f64(began.elapsed()) * files.len() as f64;
        chunk_size.store(fitting as usize, Relaxed);

        if triggered.state.is_some() {
            self.state.clone_from(&triggered.state);
        }
        let receipts = triggered.receipt.into_iter().map(|number| instance.receipt(self.slot, number)).collect();
        let Triggered { state, ledger, has_more, .. } = triggered;
        Ok(Attempt::Answered(Done { outcomes, state, receipts, ledger, has_more }))
    }
}

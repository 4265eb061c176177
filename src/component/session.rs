//! A processor's view of its transaction.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::{Context, Error, Level, Relationship, Result, StateMap, StateScope};
use crate::flowfile::{Custody, FILENAME, FlowFile, Origin, Text};

const FAILURE: Relationship = Relationship::fixed("failure");

/// Whether more input will follow what a session can take now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Supply {
    /// More may be right behind. A processor that holds FlowFiles is triggered again when that stops.
    Flowing,
    /// Nothing more is waiting. This is NiFi's empty queue.
    Paused,
    /// Nothing more will come: let go of what is held, or ask for a wake-up.
    Ended,
}

/// What to call to let a processor's next trigger begin, if it may before this one has ended. It is told how many
/// triggers may be under way at once.
pub type Overlap<'a> = Option<&'a (dyn Fn(usize) + Sync)>;

/// What a runner lends to a session.
pub struct Shift<'a> {
    pub context: &'a Context,
    pub relationships: &'a [Relationship],
    pub input: &'a mut VecDeque<FlowFile>,
    pub supply: Supply,
    /// The runner's mark for what is held in this session. It gets the mark back when that is resumed.
    pub ticket: u64,
    /// How many FlowFiles a processor that can work on many at once should take.
    pub batch: usize,
    /// Where to keep each FlowFile as it was when taken or resumed, if a rollback, a retry or a trace needs that.
    pub originals: Option<&'a mut Vec<FlowFile>>,
    /// Where to keep only the `uuid` of each, which is cheaper, and enough for provenance.
    pub uuids: Option<&'a mut Vec<Text>>,
    pub overlap: Overlap<'a>,
    /// The relationships whose FlowFiles are only counted: nothing takes, traces or retries them.
    pub unseen: &'a [Relationship],
}

/// All that a session did. It takes effect together or not at all.
#[derive(Default)]
pub struct Work {
    pub taken: usize,
    pub routed: Vec<Routed>,
    pub held: usize,
    /// The tickets of what was resumed, each with how many FlowFiles had it.
    pub resumed: Vec<(u64, usize)>,
    pub state: Vec<(StateScope, Arc<StateMap>)>,
    /// What the components of a flow inside the processor wrote.
    pub inner_state: Vec<StateWrite>,
    /// Whether a flow inside the processor got on, although nothing may have left it.
    pub inner_progress: bool,
    pub counters: Vec<(Text, i64)>,
    pub acknowledgements: Vec<Acknowledgement>,
    pub wake_at: Option<Timestamp>,
    pub yielded: bool,
    pub has_more: bool,
    /// The shift's originals, once the runner has moved them here.
    pub originals: Vec<FlowFile>,
    /// Where originals or their `uuid` are kept: the `uuid` of what was removed.
    pub removed: Vec<Text>,
    /// Likewise: what crossed the flow's border.
    pub transits: Vec<Transit>,
}

impl Work {
    /// Moves in what a later session did. What it asked of the schedule, and its originals, stay behind.
    pub fn append(&mut self, later: &mut Self) {
        (self.taken, self.held) = (self.taken + later.taken, self.held + later.held);
        self.inner_progress |= later.inner_progress;
        self.routed.append(&mut later.routed);
        self.resumed.append(&mut later.resumed);
        self.state.append(&mut later.state);
        self.inner_state.append(&mut later.inner_state);
        self.counters.append(&mut later.counters);
        self.acknowledgements.append(&mut later.acknowledgements);
        self.removed.append(&mut later.removed);
        self.transits.append(&mut later.transits);
    }
}

pub type Acknowledgement = Box<dyn FnOnce() -> Result<()> + Send>;

/// A component's state that is staged, and waits for a commit.
#[derive(Clone)]
pub struct StateWrite {
    pub context: Arc<Context>,
    pub scope: StateScope,
    pub state: Arc<StateMap>,
}

impl StateWrite {
    pub fn commit(&self) {
        self.context.state().commit(self.scope, self.state.clone());
    }
}

pub struct Routed {
    pub file: FlowFile,
    /// An index into the session's relationships.
    pub relationship: usize,
    /// What it was made from, if it is new.
    pub origin: Option<Origin>,
    pub penalized: bool,
}

#[derive(Debug, Clone)]
pub struct Transit {
    pub kind: TransitKind,
    pub flowfile: Text,
    pub uri: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransitKind {
    Receive,
    Fetch,
    Send,
}

/// A FlowFile that a processor keeps from one trigger to a later one. Its source is not acknowledged meanwhile.
#[must_use = "a held FlowFile is resumed"]
pub struct Held {
    file: FlowFile,
    ticket: u64,
}

impl Deref for Held {
    type Target = FlowFile;

    fn deref(&self) -> &FlowFile {
        &self.file
    }
}

/// Every FlowFile that a processor takes or resumes must be routed, held, put back or removed. New FlowFiles come
/// from [`FlowFile::new`] and [`FlowFile::child`], and exist for the flow once they are routed.
pub struct Session<'a> {
    shift: Shift<'a>,
    work: Work,
    outstanding: usize,
    unknown_relationship: Option<Relationship>,
}

impl<'a> Session<'a> {
    pub fn new(shift: Shift<'a>) -> Self {
        Self { shift, work: Work::default(), outstanding: 0, unknown_relationship: None }
    }

    pub fn take(&mut self) -> Option<FlowFile> {
        let file = self.shift.input.pop_front()?;
        self.work.taken += 1;
        Some(self.lend(file))
    }

    pub fn take_up_to(&mut self, limit: usize) -> Vec<FlowFile> {
        std::iter::from_fn(|| self.take()).take(limit).collect()
    }

    /// Takes as many as the runner likes one trigger to work on, where NiFi's processor would take one.
    pub fn take_batch(&mut self) -> Vec<FlowFile> {
        self.take_up_to(self.batch_size())
    }

    pub fn batch_size(&self) -> usize {
        self.shift.batch
    }

    /// How many FlowFiles can be taken now.
    pub fn waiting(&self) -> usize {
        self.shift.input.len()
    }

    pub fn supply(&self) -> Supply {
        self.shift.supply
    }

    /// Returns a FlowFile to the head of the input, for a later trigger.
    pub fn put_back(&mut self, mut file: FlowFile) {
        if let Some(originals) = &mut self.shift.originals
            && let Some(index) = originals.iter().rposition(|original| original.uuid() == file.uuid())
        {
            drop(originals.remove(index));
        }
        if let Some(uuids) = &mut self.shift.uuids
            && let Some(index) = uuids.iter().rposition(|uuid| uuid == file.uuid_str())
        {
            uuids.remove(index);
        }
        self.work.taken = self.work.taken.saturating_sub(1);
        self.reclaim(&mut file);
        self.shift.input.push_front(file);
    }

    pub fn route(&mut self, file: FlowFile, relationship: Relationship) {
        self.transfer(file, relationship, false);
    }

    /// Whether anybody will see what is routed there. If not, it need not be made with care.
    pub fn is_seen(&self, relationship: Relationship) -> bool {
        !self.shift.unseen.contains(&relationship)
    }

    /// Makes room for so many FlowFiles to be routed.
    pub fn reserve(&mut self, count: usize) {
        self.work.routed.reserve(count);
    }

    /// Routes a FlowFile that the next processor must not see until this one's penalty has passed.
    pub fn route_penalized(&mut self, file: FlowFile, relationship: Relationship) {
        self.transfer(file, relationship, true);
    }

    /// Logs the cause and routes to `failure`.
    pub fn fail(&mut self, file: FlowFile, cause: impl Display) {
        self.log_about(Level::Error, &file, cause);
        self.route(file, FAILURE);
    }

    /// [`Session::fail`], but a cancellation is no fault of the FlowFile's, and rolls the trigger back.
    pub fn fail_unless_cancelled(&mut self, file: FlowFile, error: Error) -> Result<()> {
        if matches!(error, Error::Cancelled) {
            return Err(error);
        }
        self.fail(file, error);
        Ok(())
    }

    pub fn fail_penalized(&mut self, file: FlowFile, cause: impl Display) {
        self.log_about(Level::Error, &file, cause);
        self.route_penalized(file, FAILURE);
    }

    /// Routes by the outcome of the work on a FlowFile, and to `failure` if there was an error.
    pub fn route_or_fail(&mut self, file: FlowFile, outcome: Result<Relationship>) {
        match outcome {
            Ok(relationship) => self.route(file, relationship),
            Err(cause) => self.fail(file, cause),
        }
    }

    /// A FlowFile for each target: the first gets the FlowFile itself and the others copies. With none, it is removed.
    pub fn fan_out<T>(&mut self, file: FlowFile, targets: Vec<T>) -> impl Iterator<Item = (FlowFile, T)> + use<T> {
        let copies: Vec<_> = targets.iter().skip(1).map(|_| file.copy()).collect();
        let first = if targets.is_empty() {
            self.remove(file);
            None
        } else {
            Some(file)
        };
        first.into_iter().chain(copies).zip(targets)
    }

    /// Ends a FlowFile's life on purpose.
    pub fn remove(&mut self, mut file: FlowFile) {
        if self.reclaim(&mut file).is_none() && self.is_traced() {
            self.work.removed.push(file.uuid());
        }
    }

    pub fn hold(&mut self, mut file: FlowFile) -> Held {
        self.reclaim(&mut file);
        self.work.held += 1;
        Held { file, ticket: self.shift.ticket }
    }

    pub fn resume(&mut self, Held { file, ticket }: Held) -> FlowFile {
        match self.work.resumed.last_mut() {
            Some((last, count)) if *last == ticket => *count += 1,
            _ => self.work.resumed.push((ticket, 1)),
        }
        self.lend(file)
    }

    /// The state as this transaction sees it.
    pub fn state(&self, scope: StateScope) -> Arc<StateMap> {
        let written = self.work.state.iter().find(|(written, _)| *written == scope);
        written.map_or_else(|| self.context().state().get(scope), |(_, state)| state.clone())
    }

    /// Sets state that commits with the FlowFiles.
    pub fn set_state(&mut self, scope: StateScope, state: StateMap) {
        self.work.state.retain(|(written, _)| *written != scope);
        self.work.state.push((scope, Arc::new(state)));
    }

    /// Commits, with this session, the state of components that run inside the processor.
    pub fn adopt_state(&mut self, writes: Vec<StateWrite>) {
        self.work.inner_state.extend(writes);
    }

    /// Says that a source is not idle, although it may route nothing.
    pub fn note_progress(&mut self) {
        self.work.inner_progress = true;
    }

    /// Adjusts a counter, on commit.
    pub fn count(&mut self, counter: Text, delta: i64) {
        match self.work.counters.iter_mut().find(|(name, _)| *name == counter) {
            Some((_, total)) => *total = total.wrapping_add(delta),
            None => self.work.counters.push((counter, delta)),
        }
    }

    /// Acknowledges a source once all that came of this session is safe. On a rollback it is dropped uncalled.
    pub fn on_commit(&mut self, acknowledge: impl FnOnce() -> Result<()> + Send + 'static) {
        self.work.acknowledgements.push(Box::new(acknowledge));
    }

    /// Records, for provenance, that a FlowFile's content came from or went to a place outside.
    pub fn report(&mut self, kind: TransitKind, file: &FlowFile, uri: impl Display) {
        if self.is_traced() {
            let uri = self.context().redact(uri.to_string());
            if kind == TransitKind::Send {
                self.context().immediate().deliver(file, &uri, self.now());
            }
            self.work.transits.push(Transit { kind, flowfile: file.uuid(), uri });
        }
    }

    /// Asks for a trigger after this long, with or without input. Only a processor that is not pure may ask.
    pub fn wake_after(&mut self, delay: Duration) {
        self.wake_at(self.now().saturating_add(delay).unwrap_or(Timestamp::MAX));
    }

    pub fn wake_at(&mut self, moment: Timestamp) {
        self.work.wake_at = Some(self.work.wake_at.map_or(moment, |asked| asked.min(moment)));
    }

    /// Leaves the rest of the input for a wake-up or, if none was asked for, for after the yield duration.
    pub fn back_off(&mut self) {
        self.work.yielded = true;
    }

    /// Says that a source has more ready than this trigger took. A run that happens once triggers it again only then.
    pub fn has_more(&mut self) {
        self.work.has_more = true;
    }

    /// Whether the run has been given up. A trigger that can take long looks now and then.
    pub fn is_cancelled(&self) -> bool {
        self.context().is_cancelled()
    }

    /// For a processor that keeps the order of its work by itself, once it has taken all its input: what to call to let
    /// its next trigger begin while this one waits. It must then put nothing back. Not every runner offers it.
    pub fn overlap(&self) -> Overlap<'a> {
        self.shift.overlap.filter(|_| self.shift.input.is_empty())
    }

    pub fn now(&self) -> Timestamp {
        self.context().now()
    }

    pub fn context(&self) -> &'a Context {
        self.shift.context
    }

    pub fn log(&self, level: Level, message: impl Display) {
        self.context().log(level, message);
    }

    pub fn log_about(&self, level: Level, file: &FlowFile, message: impl Display) {
        let name = file.get(FILENAME).unwrap_or_default();
        self.context().log_about(level, format_args!("FlowFile {name:?}: {message}"), Some(file.uuid()), None);
    }

    /// What has been done so far. For the runner.
    pub fn work(&self) -> &Work {
        &self.work
    }

    /// Checks that nothing was lost, and hands the work to the runner.
    pub fn finish(self) -> Result<Work> {
        if let Some(relationship) = self.unknown_relationship {
            let (name, known) = (relationship.name(), self.shift.relationships.iter().map(Relationship::name));
            let known: Vec<_> = known.collect();
            return Err(Error::Contract(format!("it has no relationship {name:?} to route to, only {known:?}")));
        }
        match self.outstanding {
            0 => Ok(self.work),
            lost => Err(Error::Contract(format!("it took {lost} FlowFiles that it neither routed nor removed"))),
        }
    }

    fn is_traced(&self) -> bool {
        self.shift.originals.is_some() || self.shift.uuids.is_some()
    }

    fn lend(&mut self, mut file: FlowFile) -> FlowFile {
        if let Some(uuids) = &mut self.shift.uuids {
            uuids.push(file.uuid());
        }
        if let Some(originals) = &mut self.shift.originals {
            originals.push(file.snapshot());
        }
        file.hand_over(Custody::Taken);
        self.outstanding += 1;
        file
    }

    /// Takes a FlowFile back from the processor, and says what it was made from if it is new.
    fn reclaim(&mut self, file: &mut FlowFile) -> Option<Origin> {
        match file.hand_over(Custody::Queued) {
            Custody::New(origin) => return Some(origin),
            Custody::Taken => self.outstanding -= 1,
            Custody::Queued => {}
        }
        None
    }

    fn transfer(&mut self, mut file: FlowFile, relationship: Relationship, penalized: bool) {
        let origin = self.reclaim(&mut file);
        match self.shift.relationships.iter().position(|known| *known == relationship) {
            Some(relationship) => self.work.routed.push(Routed { file, relationship, origin, penalized }),
            None => self.unknown_relationship = Some(relationship),
        }
    }
}

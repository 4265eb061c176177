//! Triggers a processor on a batch, outside the lock.
//!
//! Each trigger is a session of its own, so that one which fails takes no other FlowFile back with it.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::board::Active;
use super::entry::{Entry, QueueId};
use super::provenance::Batch;
use super::routing::Routing;
use super::shared::Shared;
use super::worker::complain;
use super::{Id, Moment};
use crate::component::{Acknowledgement, Error, Shift, StateMap, StateScope, StateWrite, Supply, Work};
use crate::engine::nested::{forget_way_in, mark_way_in};
use crate::engine::retry;
use crate::engine::stateless::BATCH_FILES;
use crate::engine::step::{Rollback, attempt};
use crate::flowfile::{FlowFile, Text};

/// A task ends after this long, so that what it has finished moves on.
const TIME: Duration = Duration::from_millis(50);
/// It also ends once it has routed this many FlowFiles.
const ROUTED: u64 = 2000;

/// What a processor holds, by `uuid`.
pub type Held = HashMap<Text, Arc<Entry>, foldhash::fast::RandomState>;

pub struct Task {
    pub active: Arc<Active>,
    pub input: Arc<[Arc<Entry>]>,
    pub held: Arc<Held>,
    pub supply: Supply,
    /// Whether the schedule allows one trigger only.
    pub paced: bool,
    /// How many FlowFiles the connections onward take before one pushes back.
    pub room: u64,
    /// For each relationship, the queues that take it.
    pub exits: Vec<Vec<QueueId>>,
    /// The connection of each incoming queue.
    pub sources: BTreeMap<QueueId, Id>,
}

#[derive(Default)]
pub struct Outcome {
    /// One for each entry that was lent or resumed.
    pub fates: Vec<(Arc<Entry>, Fate)>,
    pub arrivals: BTreeMap<QueueId, Vec<Entry>>,
    pub provenance: Vec<Batch>,
    /// The processor's, and those of the components inside a stateless group.
    pub states: Vec<StateWrite>,
    /// Whether a flow inside the processor got on.
    pub inner_progress: bool,
    pub counters: Vec<(Text, i64)>,
    pub receipts: Vec<Acknowledgement>,
    pub not_before: Moment,
    pub wake_at: Moment,
    /// Whether the processor remembers work that was rolled back.
    pub unsettled: bool,
    /// Whether it left input that it could not use yet.
    pub choosy: bool,
    pub triggers: u64,
    pub busy: Duration,
}

pub enum Fate {
    Done,
    Held,
    /// It goes back to its place, penalized until then.
    Returned(Moment),
    Replaced(Box<Entry>),
}

/// The sessions of one task.
#[derive(Default)]
pub struct Sessions {
    /// Those that succeeded, as if they were one.
    pub finished: Work,
    /// The `uuid` of what they took or resumed.
    pub uuids: Vec<Text>,
    /// What goes back for another try, each with its pause.
    pub retries: Vec<(FlowFile, Duration)>,
    /// The `uuid` of what the last session took, if it failed.
    pub failed: Vec<Text>,
    /// What no session took.
    pub left: VecDeque<FlowFile>,
}

impl Task {
    pub fn perform(self, shared: &Shared) -> Outcome {
        let (station, began) = (&self.active.station, Instant::now());
        let mut outcome = Outcome { wake_at: Moment::NEVER, ..Outcome::default() };
        let state = station.recipe.context.state();
        let before = [StateScope::Local, StateScope::Cluster].map(|scope| (scope, state.get(scope)));
        let mut sessions = self.run(&mut outcome, began);
        if station.encloses.is_some() {
            sessions.left.iter_mut().for_each(forget_way_in);
        }
        if let Err(error) = Routing::route(shared, &self, sessions, &mut outcome) {
            complain(station, "its work could not be stored, and is rolled back", &error);
            state.revert();
            // What it wrote outside its transaction may count the FlowFiles that are now gone.
            for (scope, before) in before.iter().filter(|(scope, before)| state.get(*scope) != *before) {
                state.set(*scope, StateMap::clone(before));
            }
            let fates = self.input.iter().map(|entry| (entry.clone(), Fate::Returned(Moment::default()))).collect();
            let not_before = Moment::now() + station.settings.yield_duration;
            outcome = Outcome { fates, not_before, wake_at: not_before, unsettled: true, ..Outcome::default() };
        }
        outcome.counters.extend(station.recipe.context.immediate().take_counters());
        Outcome { busy: began.elapsed(), ..outcome }
    }

    fn run(&self, outcome: &mut Outcome, began: Instant) -> Sessions {
        let Active { processor, station } = &*self.active;
        let (context, settings) = (&*station.recipe.context, &station.settings);
        let one_by_one = settings.retry.as_ref().is_some_and(|retry| retry.yields);
        let mut sessions = Sessions {
            left: self.input.iter().map(|entry| entry.file.draft()).collect(),
            finished: Work { routed: Vec::with_capacity(self.input.len()), ..Work::default() },
            uuids: Vec::with_capacity(self.input.len()),
            ..Sessions::default()
        };
        if station.encloses.is_some() {
            for (file, entry) in sessions.left.iter_mut().zip(self.input.iter()) {
                mark_way_in(file, &self.sources[&entry.key.queue()]);
            }
        }
        let mut routed = 0;
        loop {
            let (waiting, first, mut originals) = (sessions.left.len(), sessions.uuids.len(), Vec::new());
            let shift = Shift {
                context,
                relationships: &station.relationships,
                input: &mut sessions.left,
                supply: self.supply,
                ticket: 0,
                batch: if self.paced || one_by_one { 1 } else { BATCH_FILES },
                originals: settings.retry.is_some().then_some(&mut originals),
                uuids: Some(&mut sessions.uuids),
                overlap: None,
                unseen: &[],
            };
            outcome.triggers += 1;
            let mut work = match attempt(&**processor, shift, |_| false) {
                Ok(work) => work,
                Err(Rollback { error, unsettled }) => {
                    if !matches!(error, Error::Cancelled) {
                        complain(station, "a trigger was rolled back", &error);
                    }
                    outcome.not_before = Moment::now() + settings.yield_duration;
                    (outcome.wake_at, outcome.unsettled) = (outcome.not_before, unsettled);
                    sessions.failed = sessions.uuids.split_off(first);
                    return sessions;
                }
            };

            work.originals = originals;
            let wake_at = work.wake_at.map(Moment::from);
            outcome.wake_at = outcome.wake_at.min(wake_at.unwrap_or(Moment::NEVER));
            // One that holds FlowFiles must learn when its supply pauses, even if no further input comes to tell it.
            if work.held > 0 && self.supply == Supply::Flowing {
                outcome.wake_at = outcome.wake_at.min(Moment::now() + TIME);
            }
            let stuck = waiting > 0 && sessions.left.len() >= waiting && work.routed.is_empty();
            let mut pause = (work.yielded || stuck).then(|| wake_at.unwrap_or(Moment::now() + settings.yield_duration));
            for (file, delay) in settings.retry.iter().flat_map(|retry| retry::withdraw(&mut work, station, retry)) {
                pause = pause.max(one_by_one.then(|| Moment::now() + delay));
                sessions.retries.push((file, if one_by_one { Duration::ZERO } else { delay }));
            }
            outcome.choosy = (work.yielded || stuck) && !sessions.left.is_empty();
            routed += work.routed.len() as u64;
            let more = if station.is_source() { !work.routed.is_empty() } else { !sessions.left.is_empty() };
            sessions.finished.append(&mut work);

            outcome.not_before = pause.unwrap_or_default();
            let enough = self.paced || routed >= ROUTED.min(self.room) || began.elapsed() > TIME;
            if pause.is_some() || !more || enough || context.is_cancelled() {
                return sessions;
            }
        }
    }
}

//! A processor from its start until it has stopped: when it may run, and what comes of a run.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::Board;
use crate::component::{Acknowledgement, Processor, StateMap, StateWrite, Supply};
use crate::engine::durable::entry::Entry;
use crate::engine::durable::shared::Shared;
use crate::engine::durable::task::{Fate, Held, Outcome, Task};
use crate::engine::durable::{Id, Moment, Size};
use crate::engine::step::guarded;
use crate::flow::{Schedule, Station};

/// The most that one task is lent.
const BATCH: Size = Size { files: 1000, bytes: 16 << 20 };
/// The most for a processor that runs several tasks at once, so that they all get some.
const SHARE: u64 = 256;
/// The pause after a start that failed.
const RESTART: Duration = Duration::from_secs(10);
/// A source that finds nothing, and does not yield, is asked ever less often, down to this.
const BORED: Duration = Duration::from_millis(100);

pub struct Post {
    pub station: Arc<Station>,
    pub wish: Wish,
    active: Option<Arc<Active>>,
    /// The jobs under way, each with what it was lent.
    jobs: Vec<Arc<[Arc<Entry>]>>,
    held: Arc<Held>,
    /// Each with the commit that it waits for.
    receipts: VecDeque<(u64, Acknowledgement)>,
    /// It must be stopped and built afresh, because it remembers work that was rolled back.
    unsettled: bool,
    /// It left input that it could not use yet, so it is shown all that is behind that too.
    choosy: bool,
    /// What it has written outside its transaction, during a job that has yet to end.
    unsaved: Option<Arc<StateMap>>,
    restart_at: Moment,
    not_before: Moment,
    /// When it is triggered even with no input.
    wake_at: Moment,
    boredom: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Run,
    RunOnce,
    Stop,
}

/// A processor that has been started. It is stopped by whoever lets go of it last, which must not be under a lock.
pub struct Active {
    pub processor: Box<dyn Processor>,
    pub station: Arc<Station>,
}

impl Drop for Active {
    fn drop(&mut self) {
        let stop = || {
            self.processor.stop(&self.station.recipe.context);
            Ok(())
        };
        drop(guarded(stop));
    }
}

/// What a worker does outside the lock.
pub enum Job {
    Start(Arc<Station>),
    Trigger(Task),
    Acknowledge(Arc<Station>, Vec<Acknowledgement>),
    Stop(Arc<Active>),
}

impl Post {
    pub fn new(station: Station, wish: Wish) -> Self {
        let now = Moment::now();
        let not_before = match &station.settings.schedule {
            Schedule::Cron(_) if wish == Wish::Run => next_trigger(&station, now),
            _ => now,
        };
        let wake_at = if station.recipe.spec.watchful || wish == Wish::RunOnce { now } else { Moment::NEVER };
        let (active, jobs, held, receipts, unsettled, unsaved, choosy, restart_at, boredom) = Default::default();
        let station = Arc::new(station);
        Self {
            station,
            wish,
            active,
            jobs,
            held,
            receipts,
            unsettled,
            unsaved,
            choosy,
            restart_at,
            not_before,
            wake_at,
            boredom,
        }
    }

    pub fn threads(&self) -> usize {
        self.jobs.len()
    }

    /// Whether the processor has not been started, or has been stopped again.
    pub fn is_dormant(&self) -> bool {
        self.active.is_none() && self.jobs.is_empty()
    }

    /// Only a pure processor has several triggers at once.
    fn most_jobs(&self) -> usize {
        if self.station.pure { self.station.recipe.configuration.concurrent_tasks.max(1) } else { 1 }
    }

    fn begin(&mut self, job: Job) -> Option<Job> {
        self.jobs.push(if let Job::Trigger(task) = &job { task.input.clone() } else { Arc::new([]) });
        Some(job)
    }
}

fn next_trigger(station: &Station, now: Moment) -> Moment {
    match &station.settings.schedule {
        Schedule::Every(period) => now + *period,
        Schedule::Cron(cron) => cron.after(now.timestamp()).map_or(Moment::NEVER, Moment::from),
    }
}

impl Board {
    pub(super) fn claim_post(&mut self, shared: &Shared, id: &Id, now: Moment) -> Option<Job> {
        let node = self.nodes.get_mut(id)?;
        let (is_barred, post) = (node.plan.primary_only && !self.sharing.leads(), node.post.as_mut()?);
        if is_barred {
            // What it has in memory would be out of date by the time that this node is primary again.
            post.unsettled |= post.active.is_some();
            post.wish = if post.wish == Wish::RunOnce { Wish::Stop } else { post.wish };
        }
        if post.jobs.len() >= post.most_jobs() {
            return None;
        }
        let due = post.receipts.iter().take_while(|(commit, _)| *commit <= self.commits.done).count();
        if due > 0 {
            let receipts = post.receipts.drain(..due).map(|(_, receipt)| receipt).collect();
            if post.receipts.is_empty() {
                self.awaiting.remove(id);
            }
            return post.begin(Job::Acknowledge(post.station.clone(), receipts));
        }
        if post.wish == Wish::Stop || post.unsettled {
            return (post.jobs.is_empty() && post.receipts.is_empty()).then(|| self.wind_down(id))?;
        }
        if is_barred {
            return None;
        }
        if post.active.is_none() {
            if post.restart_at > now {
                self.agenda.poke_at(id, post.restart_at);
                return None;
            }
            return post.jobs.is_empty().then(|| post.begin(Job::Start(post.station.clone())))?;
        }
        self.claim_trigger(shared, id, now)
    }

    fn wind_down(&mut self, id: &Id) -> Option<Job> {
        let node = self.nodes.get_mut(id)?;
        let post = node.post.as_mut()?;
        let held = std::mem::take(&mut post.held);
        let job = post.active.take().and_then(|active| post.begin(Job::Stop(active)));
        post.unsettled = false;
        node.post.take_if(|post| job.is_none() && post.wish == Wish::Stop);
        held.values().for_each(|entry| self.restore(entry.clone(), Moment::default()));
        self.agenda.poke(id);
        job
    }

    fn claim_trigger(&mut self, shared: &Shared, id: &Id, now: Moment) -> Option<Job> {
        let node = &self.nodes[id];
        let post = node.post.as_ref()?;
        let (station, once, wake_at) = (post.station.clone(), post.wish == Wish::RunOnce, post.wake_at);
        if post.not_before > now {
            self.agenda.poke_at(id, post.not_before);
            return None;
        }
        let paced = once || !matches!(station.settings.schedule, Schedule::Every(Duration::ZERO));
        let room = self.room(node);
        let most = Size { files: room.min(if post.most_jobs() > 1 { SHARE } else { BATCH.files }), ..BATCH };
        let most = if post.choosy { Size { files: u64::MAX, bytes: u64::MAX } } else { most };
        let incoming = node.incoming.clone();
        let due = station.is_source() || wake_at <= now;
        if room == 0 || !(self.has_input(id, now) || due) || self.stalls(id) {
            if !due {
                self.agenda.poke_at(id, wake_at);
            }
            if once && room == 0 {
                self.nodes.get_mut(id)?.post.as_mut()?.wish = Wish::Stop;
                self.agenda.poke(id);
            }
            return None;
        }

        let input = self.poll(shared, &incoming, most, now).into();
        let swapped = incoming.iter().any(|queue| self.link(*queue).queue.local().unread().is_some());
        let supply = if self.has_input(id, now) || swapped { Supply::Flowing } else { Supply::Paused };
        let node = self.nodes.get_mut(id)?;
        let exits = station.relationships.iter().map(|relationship| {
            node.outgoing
                .iter()
                .copied()
                .filter(|queue| self.links[queue].relationships.contains(relationship))
                .collect()
        });
        let exits = exits.collect();
        let sources = incoming.iter().map(|queue| (*queue, self.links[queue].connection.id.clone())).collect();
        if !incoming.is_empty() {
            node.incoming.rotate_left(1);
        }
        let post = node.post.as_mut()?;
        post.wish = if once { Wish::Stop } else { post.wish };
        post.wake_at = if wake_at <= now { Moment::NEVER } else { wake_at };
        if post.jobs.len() + 1 < post.most_jobs() {
            post.not_before = next_trigger(&station, now);
            self.agenda.poke(id);
        }
        let (active, held) = (post.active.clone()?, post.held.clone());
        post.begin(Job::Trigger(Task { active, input, held, supply, paced, room, exits, sources }))
    }

    /// Stores state that was written outside a transaction. A busy processor's waits for the end of its job, so that a
    /// source's position is never on disk before the FlowFiles that it has passed.
    pub fn keep_state(&mut self, id: &Id, state: Arc<StateMap>) {
        match self.nodes.get_mut(id).and_then(|node| node.post.as_mut()).filter(|post| !post.jobs.is_empty()) {
            Some(post) => post.unsaved = Some(state),
            None => self.set_state(id, state),
        }
    }

    /// Ends the pause of a source that had nothing.
    pub fn rouse(&mut self, id: &Id) {
        if let Some(post) = self.nodes.get_mut(id).and_then(|node| node.post.as_mut())
            && matches!(post.station.settings.schedule, Schedule::Every(Duration::ZERO))
            && !post.boredom.is_zero()
        {
            post.not_before = Moment::default();
            self.agenda.poke(id);
        }
    }

    /// Ends a job that was lent nothing. `None` if the processor has been terminated since.
    pub fn finish(&mut self, station: &Arc<Station>) -> Option<&mut Post> {
        self.finish_with(station, |lent| lent.is_empty())
    }

    fn finish_with(&mut self, station: &Arc<Station>, is_it: impl Fn(&Arc<[Arc<Entry>]>) -> bool) -> Option<&mut Post> {
        let id = &station.recipe.context.component().id;
        let post = self.nodes.get_mut(id)?.post.as_mut().filter(|post| Arc::ptr_eq(&post.station, station))?;
        post.jobs.swap_remove(post.jobs.iter().position(is_it)?);
        if let Some(state) = post.unsaved.take() {
            self.states.insert(id.clone(), state.clone());
            self.journal.states.insert(id.clone(), state);
        }
        self.sharing.end_job(id, true);
        self.agenda.poke(id);
        Some(post)
    }

    /// Ends a start. What is not wanted any more comes back, to be dropped outside the lock.
    pub fn finish_start(&mut self, station: &Arc<Station>, started: Option<Active>) -> Option<Active> {
        let Some(post) = self.finish(station) else { return started };
        post.active = started.map(Arc::new);
        post.restart_at = Moment::now() + if post.active.is_some() { Duration::ZERO } else { RESTART };
        post.wish = if post.active.is_none() && post.wish == Wish::RunOnce { Wish::Stop } else { post.wish };
        None
    }

    /// Makes all that a task did take effect, unless its processor has been terminated. Says whether it did.
    pub fn settle(&mut self, station: &Arc<Station>, lent: &Arc<[Arc<Entry>]>, outcome: Outcome) -> bool {
        let (id, now) = (&station.recipe.context.component().id, Moment::now());
        let is_it = |job: &Arc<[Arc<Entry>]>| Arc::ptr_eq(job, lent) || (job.is_empty() && lent.is_empty());
        let Some(post) = self.finish_with(station, is_it) else { return false };

        let (idle, source) =
            (outcome.fates.is_empty() && outcome.arrivals.is_empty() && !outcome.inner_progress, station.is_source());
        let bored = idle && source && !station.recipe.context.bell().has_rung();
        post.boredom = if bored { (post.boredom * 2).clamp(BORED / 100, BORED) } else { Duration::ZERO };
        // A wake-up that found no input uses up none of the schedule.
        let scheduled = if idle && !source { now } else { next_trigger(station, now) };
        let not_before = scheduled.max(now + post.boredom).max(outcome.not_before);
        // One that need not wait must not be held up by a clock that is set back.
        post.not_before = if not_before > now { not_before } else { Moment::default() };
        post.unsettled |= outcome.unsettled;
        post.choosy = outcome.choosy;
        post.wake_at = post.wake_at.min(outcome.wake_at);
        let held = Arc::make_mut(&mut post.held);
        for (entry, fate) in &outcome.fates {
            if matches!(fate, Fate::Held) {
                held.insert(entry.file.uuid(), entry.clone());
            } else if !held.is_empty() {
                held.remove(&entry.file.uuid());
            }
        }

        let mut done = Vec::with_capacity(outcome.fates.len());
        for (entry, fate) in outcome.fates {
            match fate {
                Fate::Done => done.push(entry),
                Fate::Held => {}
                Fate::Returned(penalized_until) => self.restore(entry, penalized_until),
                Fate::Replaced(new) => self.replace(entry, *new),
            }
        }
        let output: Size = outcome.arrivals.into_iter().map(|(queue, entries)| self.put(queue, entries)).sum();
        let input = self.acknowledge(done);
        self.journal.record(outcome.provenance);
        for StateWrite { context, scope, state } in outcome.states {
            if context.state().is_shared(scope) {
                self.share_state(&context.component().id, state, false);
            } else {
                self.set_state(&context.component().id, state);
            }
        }
        for (name, delta) in outcome.counters {
            let total = self.counters.entry((id.clone(), name.clone())).or_default();
            *total = total.wrapping_add(delta);
            self.journal.counters.insert((id.clone(), name), *total);
        }

        let node = self.nodes.get_mut(id).expect("it has a post");
        let tally = &mut node.tally;
        (tally.input, tally.output) = (tally.input + input, tally.output + output);
        (tally.triggers, tally.busy) = (tally.triggers + outcome.triggers, tally.busy + outcome.busy);
        if let Some(post) = node.post.as_mut().filter(|_| !outcome.receipts.is_empty()) {
            let commit = self.commits.demand(&self.journal);
            post.receipts.extend(outcome.receipts.into_iter().map(|receipt| (commit, receipt)));
            self.awaiting.insert(id.clone());
        }
        true
    }

    /// Gives up on a processor's jobs, and requeues their FlowFiles. The post must be dropped outside the lock.
    pub fn terminate(&mut self, id: &Id) -> Option<Post> {
        let post = self.nodes.get_mut(id)?.post.take()?;
        let lent = post.jobs.iter().flat_map(|lent| lent.iter()).chain(post.held.values());
        lent.for_each(|entry| self.restore(entry.clone(), Moment::default()));
        self.awaiting.remove(id);
        self.sharing.end_job(id, false);
        Some(post)
    }
}

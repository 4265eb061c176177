//! A run's state, and what happens next. It does no work and never waits: `run` keeps it behind one lock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::agenda::{Agenda, Key, Task};
use super::crew::{Crew, Outcome};
use super::dispatch::shares;
use super::expiry::Expiry;
use super::intake::Intake;
use super::ledger::Ledger;
use super::waiting::Waiting;
use super::{Commit, Fault, Inner, Output, Report, RunOptions, TraceStep};
use crate::component::Supply;
use crate::engine::nested::mark_way_in;
use crate::flow::{NodeId, Role, Schedule, Settings};
use crate::flowfile::FlowFile;

/// No more input enters while the caller has this many batches to store.
const OPEN_BATCHES: usize = 16;
/// Nor while this many FlowFiles wait for a penalty or a processor. It is NiFi's default for back pressure.
const WAITING_FILES: usize = 10_000;
/// How often sources are asked for more on behalf of a processor that holds FlowFiles, in a run that happens once.
const EXTRA_ROUNDS: usize = 10_000;
/// How long a source that had nothing is left alone, if its schedule does not say.
const IDLE_SOURCE_PAUSE: Duration = Duration::from_millis(10);
/// In a run that is never idle, a processor that holds FlowFiles sees a pause at least this often.
const LONGEST_FLOW: Duration = Duration::from_secs(1);

pub struct Scheduler {
    pub options: RunOptions,
    pub agenda: Agenda,
    pub ledger: Ledger,
    pub intake: Intake,
    pub waiting: Waiting,
    pub report: Report,
    /// The fault of the earliest batch that had one.
    pub fault: Option<(u64, Box<Fault>)>,
    /// Sources are triggered no more.
    pub draining: bool,
    /// Nothing is left to do, and nothing more will come.
    pub finished: bool,
    /// A processor needs more, and the caller has yet to say whether it has any.
    pub starving: bool,
    pub harvest: Harvest,
    expiry: Option<Expiry>,
    sources_gave: bool,
    extra_rounds: usize,
}

/// What the sources of a run inside another have done.
#[derive(Debug, Clone, Copy, Default)]
pub struct Harvest {
    pub files: u64,
    bytes: u64,
    /// One has more ready than it gave.
    pub has_more: bool,
    pub yielded: bool,
}

impl Scheduler {
    pub fn new(crew: &Crew, options: RunOptions) -> Self {
        let mut waiting = Waiting::new(crew.graph.nodes.len());
        for (source, station) in crew.graph.stations().filter(|(_, station)| station.is_source()) {
            let first = match &station.settings.schedule {
                Schedule::Cron(cron) if options.continuous => cron.after(crew.graph.host.clock.now()),
                _ => Some(Timestamp::MIN),
            };
            first.into_iter().for_each(|moment| waiting.wake(source, moment));
        }
        if options.continuous || options.live_feed {
            let watchers = crew.graph.stations().filter(|(_, station)| station.recipe.spec.watchful);
            watchers.for_each(|(node, _)| waiting.wake(node, Timestamp::MIN));
        }
        Self {
            agenda: Agenda::default(),
            ledger: Ledger::default(),
            intake: Intake::new(options.batch_size),
            waiting,
            report: Report::new(&crew.graph, &crew.plan),
            fault: None,
            draining: false,
            finished: false,
            starving: false,
            harvest: Harvest::default(),
            expiry: Expiry::of(&crew.graph),
            sources_gave: false,
            extra_rounds: 0,
            options,
        }
    }

    /// The first batch that is not ready for the caller.
    pub fn frontier(&self) -> u64 {
        self.agenda
            .first_batch()
            .into_iter()
            .chain(self.fault.as_ref().map(|(batch, _)| *batch))
            .min()
            .unwrap_or(u64::MAX)
    }

    /// Gives up this batch and all later ones or, if the run is one transaction, all.
    pub fn fail(&mut self, batch: u64, fault: Box<Fault>) {
        let batch = if self.options.commit == Commit::AtEnd { 0 } else { batch };
        if self.fault.as_ref().is_none_or(|(earlier, _)| batch < *earlier) {
            self.fault = Some((batch, fault));
            self.agenda.abandon_from(batch);
        }
    }

    /// Starts whatever is due.
    pub fn advance(&mut self, crew: &Crew) {
        if self.fault.is_some() || self.finished {
            return;
        }
        self.draining |= self.options.drain_at.take_if(|moment| *moment <= crew.graph.host.clock.now()).is_some();
        self.fire_timers(crew);
        while self.has_room() && self.waiting.files() < WAITING_FILES {
            // A part-filled batch goes on filling only while there is other work to do.
            let Some((node, inputs)) = self.intake.next(self.agenda.is_empty()) else { break };
            let inputs = Arc::new(inputs);
            let batch = self.ledger.begin(inputs.clone());
            self.agenda.add(Key::root(batch), Task { inputs: Some(inputs), ..Task::new(node, VecDeque::new(), batch) });
        }
        if self.agenda.is_empty() && self.has_room() {
            self.settle(crew);
        }
    }

    pub fn has_room(&self) -> bool {
        self.ledger.open() < OPEN_BATCHES
    }

    fn fire_timers(&mut self, crew: &Crew) {
        if self.waiting.next_timer().is_none() {
            return;
        }
        let now = crew.graph.host.clock.now();
        while self.has_room()
            && let Some(delayed) = self.waiting.take_due_files(now)
        {
            let batch = self.ledger.begin(Arc::default());
            self.ledger.release(delayed.ticket, delayed.files.len(), batch);
            self.agenda.add(Key::root(batch), delayed);
        }
        while self.has_room()
            && let Some(node) = self.waiting.take_due_node(now)
        {
            let is_source = crew.plan.sources.contains(&node);
            if is_source && self.waiting.files() >= WAITING_FILES {
                self.waiting.wake(node, later(now, IDLE_SOURCE_PAUSE));
            } else if !(is_source && self.draining) {
                let unprompted = if self.may_pause() { Supply::Paused } else { Supply::Flowing };
                self.prompt(node, self.waiting.told(node).max(unprompted));
            }
        }
    }

    fn may_pause(&self) -> bool {
        self.options.live_feed || self.options.continuous
    }

    /// Triggers a node with no new input, in a batch of its own.
    fn prompt(&mut self, node: NodeId, supply: Supply) {
        let batch = self.ledger.begin(Arc::default());
        self.waiting.tell(node, supply);
        self.agenda.add(Key::root(batch), Task { supply, ..Task::new(node, VecDeque::new(), batch) });
    }

    /// With no task left: tells a processor that holds FlowFiles how its supply stands, or ends the run.
    fn settle(&mut self, crew: &Crew) {
        let plan = &crew.plan;
        let sources_run = self.options.continuous && !self.draining && !plan.sources.is_empty();
        let ended = self.intake.is_exhausted() && !sources_run && self.options.drain_at.is_none();
        if !ended && !self.may_pause() {
            return;
        }
        let mut holders = self.waiting.holders();
        holders.sort_by_key(|&node| plan.stages[node].rank);
        if let Some(&node) = holders.iter().find(|&&node| self.waiting.told(node) == Supply::Flowing) {
            return self.prompt(node, Supply::Paused);
        }
        self.starving = !holders.is_empty() && self.options.inner.is_some_and(|inner| inner.asks_caller);
        if !ended || self.starving || self.ask_sources_for_more(crew, &holders) {
            return;
        }
        let awaited = plan.reach(self.waiting.destinations());
        match holders.iter().find(|&&node| !awaited[node] && self.waiting.told(node) != Supply::Ended) {
            Some(&node) => self.prompt(node, Supply::Ended),
            None if self.waiting.files() > 0 || holders.iter().any(|&node| self.waiting.will_wake(node)) => {}
            None => match holders.first() {
                Some(&node) => {
                    let component = crew.graph.nodes[node].component.clone();
                    self.fail(u64::MAX, Box::new(Fault::Stuck { component, count: self.waiting.held(node) }));
                }
                None => self.finished = true,
            },
        }
    }

    fn ask_sources_for_more(&mut self, crew: &Crew, holders: &[NodeId]) -> bool {
        let Inner { most_files, most_bytes, .. } = self.options.inner.unwrap_or_default();
        if holders.is_empty()
            || most_files.is_some_and(|most| self.harvest.files >= most)
            || most_bytes.is_some_and(|most| self.harvest.bytes >= most)
            || self.draining
            || self.extra_rounds == EXTRA_ROUNDS
            || !std::mem::take(&mut self.sources_gave)
        {
            return false;
        }
        self.extra_rounds += 1;
        for &source in &crew.plan.sources {
            let reached = crew.plan.reach([source]);
            if holders.iter().any(|&holder| reached[holder]) {
                self.prompt(source, Supply::Flowing);
            }
        }
        !self.agenda.is_empty()
    }

    /// The next task to run, with what its processor left waiting in front.
    pub fn claim(&mut self, crew: &Crew) -> Option<(Key, Task)> {
        loop {
            let (key, mut task) = self.agenda.claim(&crew.plan)?;
            if !self.waiting.is_blocked(task.node) || task.inputs.is_some() {
                if let Some(mut parked) = self.waiting.unpark(task.node) {
                    self.ledger.release(parked.ticket, parked.files.len(), key.batch);
                    parked.files.append(&mut task.files);
                    task = Task { files: parked.files, ticket: parked.ticket.min(task.ticket), ..task };
                }
                if let Some(expiry) = &self.expiry {
                    expiry.drop_expired(&mut task, &crew.graph);
                }
                return Some((key, task));
            }
            self.agenda.finish(&key);
            self.park(task, key.batch);
            self.advance(crew);
        }
    }

    fn park(&mut self, mut task: Task, batch: u64) {
        if let Some(mut parked) = self.waiting.unpark(task.node) {
            self.ledger.release(parked.ticket, parked.files.len(), batch);
            parked.files.append(&mut task.files);
            task = Task::new(task.node, parked.files, parked.ticket.min(task.ticket));
        }
        self.ledger.claim(task.ticket, task.files.len());
        self.waiting.park(task);
    }

    /// Takes in what a task gave. `ticket` is the one that the task had.
    pub fn complete(&mut self, crew: &Crew, key: Key, node: NodeId, ticket: u64, outcome: Result<Outcome, Box<Fault>>) {
        if !self.agenda.finish(&key) {
            return;
        }
        let mut outcome = match outcome {
            Ok(outcome) => outcome,
            Err(fault) => return self.fail(key.batch, fault),
        };
        let reported = self.report.trace.len();
        self.record(crew, node, &mut outcome);
        if self.options.trace_on_commit {
            self.ledger.batch(key.batch).steps.extend(self.report.trace.drain(reported..));
        }
        if let Some(fault) = outcome.dispatch.fault(&crew.graph) {
            return self.fail(key.batch, fault);
        }
        let mut rest = None;
        let mut output_ticket = ticket;
        if let Role::Processor(station) = &crew.graph.nodes[node].role {
            let work = &mut outcome.work;
            self.ledger.batch(key.batch).defer(node, &station.recipe.context, work);
            self.ledger.claim(ticket, work.held);
            for &(resumed, count) in &work.resumed {
                self.ledger.release(resumed, count, key.batch);
                output_ticket = output_ticket.min(resumed);
            }
            rest = self.reschedule(crew, node, &station.settings, (key.batch, ticket, output_ticket), &mut outcome);
        }
        self.forward(crew, key, output_ticket, outcome, rest);
    }

    fn record(&mut self, crew: &Crew, node: NodeId, Outcome { work, dispatch, busy, .. }: &mut Outcome) {
        let tally = &mut self.report.nodes[node];
        tally.taken += work.taken as u64;
        tally.busy += *busy;
        tally.routed.iter_mut().zip(&dispatch.routed).for_each(|(total, count)| *total += count);
        for load in &dispatch.loads {
            self.report.connections[load.connection] += load.files.len() as u64;
            if matches!(crew.graph.nodes[load.destination].role, Role::Output | Role::Failure) {
                self.report.nodes[load.destination].taken += load.files.len() as u64;
            }
        }
        if self.options.trace && !(work.originals.is_empty() && dispatch.sent.is_empty()) {
            use std::mem::take;
            let (taken, sent) = (take(&mut work.originals), take(&mut dispatch.sent));
            let (removed, transits) = (take(&mut work.removed), take(&mut work.transits));
            self.report.trace.push(TraceStep { node, at: crew.graph.host.clock.now(), taken, sent, removed, transits });
        }
    }

    /// Settles when a processor is next triggered. Gives the rest of its task, if that can go on at once.
    fn reschedule(
        &mut self,
        crew: &Crew,
        node: NodeId,
        settings: &Settings,
        (batch, ticket, output_ticket): (u64, u64, u64),
        Outcome { work, dispatch, left, blocked, retries, .. }: &mut Outcome,
    ) -> Option<Task> {
        let now = crew.graph.host.clock.now();
        let mut wake_at = work.wake_at;
        let yields = settings.retry.as_ref().is_some_and(|retry| retry.yields);
        let mut rest = Task::new(node, std::mem::take(left), ticket);
        for (file, pause) in retries.drain(..) {
            if yields {
                rest.files.push_front(file);
                (*blocked, wake_at, rest.ticket) = (true, Some(later(now, pause)), output_ticket);
            } else {
                self.delay(Task::new(node, [file].into(), output_ticket), later(now, pause));
            }
        }

        let resumed = work.resumed.iter().map(|(_, count)| count).sum();
        self.waiting.adjust_held(node, work.held, resumed);
        if work.taken > 0 {
            self.waiting.tell(node, Supply::Flowing);
        }
        if work.held > 0 && self.may_pause() {
            self.waiting.wake(node, later(now, LONGEST_FLOW));
        }
        if crew.plan.sources.contains(&node) {
            let files = dispatch.routed.iter().sum::<u64>().max(work.inner_progress.into());
            let gave = files > 0;
            self.sources_gave |= gave;
            if self.options.inner.is_some() {
                let sent = dispatch.loads.iter().flat_map(|load| &load.files);
                self.harvest.bytes += sent.map(FlowFile::size).sum::<u64>();
                self.harvest.files += files;
                self.harvest.has_more |= std::mem::take(&mut work.has_more);
                self.harvest.yielded |= work.yielded;
            }
            wake_at = match &settings.schedule {
                _ if work.has_more && !self.options.continuous => Some(now),
                _ if !self.options.continuous => None,
                Schedule::Cron(cron) => cron.after(now),
                Schedule::Every(period) => {
                    let least =
                        if work.yielded { settings.yield_duration } else { IDLE_SOURCE_PAUSE * u32::from(!gave) };
                    Some(wake_at.unwrap_or(later(now, least)).max(later(now, *period)))
                }
            };
        }

        if *blocked && !rest.files.is_empty() {
            self.waiting.block(node, wake_at.unwrap_or(later(now, settings.yield_duration)));
            self.park(rest, batch);
            return None;
        }
        wake_at.into_iter().for_each(|moment| self.waiting.wake(node, moment));
        Some(rest).filter(|rest| !rest.files.is_empty())
    }

    fn delay(&mut self, task: Task, until: Timestamp) {
        self.ledger.claim(task.ticket, task.files.len());
        self.waiting.delay(task, until);
    }

    /// Puts a task's successors in its place: downstream first, so that FlowFiles leave before more are made.
    fn forward(&mut self, crew: &Crew, key: Key, ticket: u64, outcome: Outcome, rest: Option<Task>) {
        let mut loads = outcome.dispatch.loads;
        loads.sort_by_key(|load| (std::cmp::Reverse(crew.plan.stages[load.destination].rank), load.connection));
        let mut tasks = Vec::new();
        for mut load in loads {
            if let Some(expiry) = &mut self.expiry {
                expiry.enqueue(&load, ticket, &crew.graph, &self.ledger);
            }
            if let Role::Processor(station) = &crew.graph.nodes[load.destination].role
                && station.encloses.is_some()
            {
                load.files.iter_mut().for_each(|file| mark_way_in(file, &crew.graph.connections[load.connection].id));
            }
            let task = |files| Task::new(load.destination, files, ticket);
            let is_processor = matches!(crew.graph.nodes[load.destination].role, Role::Processor(_));
            if !load.delay.is_zero() {
                self.delay(task(load.files), later(crew.graph.host.clock.now(), load.delay));
            } else if is_processor && !crew.plan.stages[load.destination].serial {
                tasks.extend(shares(load.files).into_iter().map(task));
            } else {
                tasks.push(task(load.files));
            }
        }
        tasks.extend(rest);
        for (key, task) in key.successors(tasks.len()).zip(tasks) {
            match crew.graph.nodes[task.node].role {
                Role::Output => {
                    self.ledger.batch(key.batch).emit(key, Output { port: task.node, files: task.files.into() });
                }
                _ => self.agenda.add(key, task),
            }
        }
    }
}

fn later(now: Timestamp, by: Duration) -> Timestamp {
    now.saturating_add(by).unwrap_or(Timestamp::MAX)
}

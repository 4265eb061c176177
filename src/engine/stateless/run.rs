//! A run's threads, and what its caller does with it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::agenda::Key;
use super::crew::Crew;
use super::ledger::Batch;
use super::scheduler::{Harvest, Scheduler};
use super::{Commit, Failure, Fault, Input, Output, Report, RunOptions, Tally};
use crate::component::{Acknowledgement, StateWrite};
use crate::engine::step::guarded;
use crate::flow::{Graph, NodeId, Role, Schedule};
use crate::flowfile::Text;

/// Threads beyond one a core, for processors that spend their triggers waiting.
const SPARE_THREADS: usize = 8;
/// How long a cancelled run waits for triggers to return. A later one stops the processors itself.
const CANCEL_PATIENCE: Duration = Duration::from_secs(2);

/// One run of a graph. The caller feeds it, and polls it until it has finished or failed. Dropping it cancels it.
pub struct Run {
    shared: Arc<Shared>,
    crew: Arc<Crew>,
    began: Instant,
    acknowledged: u64,
    /// The outputs of a run that is one transaction, which the caller gets only if all of it succeeds.
    withheld: Vec<Output>,
    handover: Handover,
}

/// What a run inside another leaves for that one's commit.
#[derive(Default)]
pub struct Handover {
    pub acknowledgements: Vec<Acknowledgement>,
    pub state: Vec<StateWrite>,
    pub counters: Vec<(Text, i64)>,
    pub harvest: Harvest,
}

pub enum Event {
    /// The time is up, with nothing to say.
    Pending,
    /// There is room for more input. Only a caller that says it has some is told.
    ///
    /// A run inside another says this when a processor needs more, and waits for [`Run::supply`].
    Hungry,
    /// The caller stores these. Its next poll says that it has.
    Outputs(Vec<Output>),
    /// Everything is committed.
    Finished,
    Failed(Box<Failure>),
}

struct Shared {
    state: Mutex<State>,
    /// The threads wait here for a task, the caller for an event, and a feeder for room.
    task_ready: Condvar,
    event_ready: Condvar,
    room_ready: Condvar,
}

struct State {
    scheduler: Scheduler,
    phase: Phase,
    threads: Vec<JoinHandle<()>>,
    /// With 0 the caller's thread does all the work, while it polls.
    thread_limit: usize,
    idle_threads: usize,
    live_threads: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Starting,
    Running,
    Over,
}

impl Run {
    /// No other run of the graph may be going on.
    pub fn start(graph: Arc<Graph>, options: RunOptions) -> Self {
        if options.trace_on_commit {
            graph.stations().for_each(|(_, station)| station.recipe.context.immediate().keep_deliveries());
        }
        graph.set_cancelled(false);
        let mut crew = Crew::new(graph, options.trace).reading_once(options.read_once);
        crew.adopts_inputs = options.inner.is_some();
        let crew = Arc::new(crew);
        let waiting_stages = crew.plan.stages.iter().filter(|stage| stage.serial).count();
        let asked = crew.graph.stations().any(|(_, station)| station.recipe.factory.needs_caller_thread());
        let thread_limit = match asked || options.on_caller_thread {
            true => 0,
            false => thread::available_parallelism().map_or(1, usize::from) + waiting_stages.min(SPARE_THREADS),
        };
        let scheduler = Scheduler::new(&crew, options);
        let state =
            State { scheduler, phase: Phase::New, threads: Vec::new(), thread_limit, idle_threads: 0, live_threads: 0 };
        let (task_ready, event_ready, room_ready) = Default::default();
        let shared = Arc::new(Shared { state: Mutex::new(state), task_ready, event_ready, room_ready });
        shared.answer_bells(&crew.graph);
        Self {
            shared,
            crew,
            began: Instant::now(),
            acknowledged: 0,
            withheld: Vec::new(),
            handover: Handover::default(),
        }
    }

    /// After [`Event::Finished`]: a further run, on the same threads and with no stop or start of the processors.
    pub fn again(mut self, options: RunOptions) -> Self {
        assert!(self.crew.clean.swap(false, Ordering::Relaxed), "only a run that has finished goes on");
        self.shared.state.lock().scheduler = Scheduler::new(&self.crew, options);
        (self.began, self.acknowledged) = (Instant::now(), 0);
        self
    }

    pub fn feed(&self) -> Feed {
        Feed(self.shared.clone())
    }

    /// Gives a hungry run inside another one more input, or says that there is none.
    pub fn supply(&self, input: Option<(NodeId, Input)>) {
        let scheduler = &mut self.shared.state.lock().scheduler;
        scheduler.starving = false;
        match input {
            Some((node, input)) => _ = scheduler.intake.push(node, input),
            None => scheduler.options.inner.iter_mut().for_each(|inner| inner.asks_caller = false),
        }
    }

    /// After [`Event::Finished`] of a run inside another.
    pub fn hand_over(&mut self) -> Handover {
        Handover { harvest: self.shared.state.lock().scheduler.harvest, ..std::mem::take(&mut self.handover) }
    }

    /// Waits for the next event, but no longer than `patience`.
    pub fn poll(&mut self, patience: Duration, has_input: bool) -> Event {
        let deadline = Instant::now() + patience;
        let shared = self.shared.clone();
        let mut state = shared.state.lock();
        loop {
            self.store(&mut state);
            let overdue = |timeout: &Duration| !state.scheduler.finished && self.began.elapsed() >= *timeout;
            if let Some(timeout) = state.scheduler.options.timeout.filter(overdue) {
                state.scheduler.fail(0, Box::new(Fault::TimedOut(timeout)));
            }
            state.scheduler.advance(&self.crew);
            shared.rouse(&mut state, &self.crew);

            let scheduler = &mut state.scheduler;
            if scheduler.fault.is_none() && (scheduler.starving || (has_input && scheduler.intake.wants_more())) {
                return Event::Hungry;
            }
            if scheduler.ledger.can_deliver(scheduler.frontier()) {
                let outputs = scheduler.ledger.deliver(scheduler.frontier());
                if scheduler.options.commit == Commit::EachBatch && !outputs.is_empty() {
                    return Event::Outputs(outputs);
                }
                self.withheld.extend(outputs);
                match Instant::now() < deadline {
                    true => continue,
                    false => return Event::Pending,
                }
            }
            if let Some(event) = self.conclude(&mut state) {
                return event;
            }
            if Instant::now() >= deadline {
                return Event::Pending;
            }
            if state.thread_limit > 0 || !work(&mut state, &self.crew, |_| (), |_, _| ()) {
                self.wait(&mut state, deadline, has_input);
            }
        }
    }

    /// Stops triggering sources and taking input. The run finishes what it has.
    pub fn drain(&self) {
        self.shared.state.lock().scheduler.draining = true;
        self.feed().close();
    }

    pub fn tallies(&self) -> Vec<Tally> {
        self.shared.state.lock().scheduler.report.nodes.clone()
    }

    /// Ends the run, cancelling it if it has not finished, and stops its processors.
    pub fn finish(self) -> Report {
        self.shut_down();
        self.take_report()
    }

    /// What has happened since the last call.
    pub fn take_report(&self) -> Report {
        let blank = Report::new(&self.crew.graph, &self.crew.plan);
        let mut report = std::mem::replace(&mut self.shared.state.lock().scheduler.report, blank);
        for (node, station) in self.crew.graph.stations() {
            let immediate = station.recipe.context.immediate();
            report.count(immediate.take_counters());
            report.deliveries.extend(immediate.take_deliveries().into_iter().map(|delivery| (node, delivery)));
        }
        report
    }

    fn wait(&self, state: &mut MutexGuard<State>, deadline: Instant, has_input: bool) {
        let (scheduler, clock) = (&state.scheduler, &self.crew.graph.host.clock);
        let timer = scheduler.waiting.next_timer().into_iter().chain(scheduler.options.drain_at).min();
        let timer = timer.filter(|_| scheduler.fault.is_none() && scheduler.has_room());
        let until_timer = timer.map(|moment| clock.now().duration_until(moment).try_into().unwrap_or(Duration::ZERO));
        let only_time_can_help =
            state.phase == Phase::Running && scheduler.agenda.is_empty() && (scheduler.intake.is_closed() || has_input);
        match until_timer {
            Some(pause) if clock.is_manual() && only_time_can_help => clock.advance(pause),
            _ => {
                let left = deadline.saturating_duration_since(Instant::now());
                let until_timeout =
                    scheduler.options.timeout.map(|timeout| timeout.saturating_sub(self.began.elapsed()));
                let pause = until_timer.into_iter().chain(until_timeout).fold(left, Duration::min);
                self.shared.event_ready.wait_for(state, pause);
            }
        }
    }

    /// The caller has stored what it was given, so whatever waited only for that commits.
    fn store(&mut self, state: &mut MutexGuard<State>) {
        state.scheduler.ledger.store();
        if state.scheduler.options.commit == Commit::EachBatch {
            self.commit(state);
        }
    }

    /// NiFi's order: sources are acknowledged, the last first, and then state is written.
    fn commit(&mut self, state: &mut MutexGuard<State>) {
        let mut batches = state.scheduler.ledger.committable();
        if batches.is_empty() {
            return;
        }
        if state.scheduler.options.inner.is_some() {
            for mut batch in batches {
                self.handover.acknowledgements.extend(batch.acknowledgements.into_iter().map(|(_, call)| call));
                self.handover.state.append(&mut batch.state);
                self.handover.counters.append(&mut batch.counters);
            }
            return;
        }
        let context = |node: NodeId| match &self.crew.graph.nodes[node].role {
            Role::Processor(station) => &station.recipe.context,
            _ => unreachable!("only a processor has a session"),
        };
        let acknowledged = MutexGuard::unlocked(state, || {
            let mut acknowledgements = batches.iter_mut().flat_map(|batch| batch.acknowledgements.drain(..)).rev();
            acknowledgements.try_for_each(|(node, call)| guarded(call).map_err(|error| Fault::of(context(node), error)))
        });
        if let Err(fault) = acknowledged {
            state.scheduler.ledger.refuse(batches);
            return state.scheduler.fail(0, fault);
        }
        for Batch { inputs, state: writes, counters, steps, .. } in &mut batches {
            self.acknowledged += inputs.len() as u64;
            writes.drain(..).for_each(|write| write.commit());
            state.scheduler.report.count(counters.drain(..));
            state.scheduler.report.trace.append(steps);
        }
        MutexGuard::unlocked(state, || drop(batches));
    }

    fn conclude(&mut self, state: &mut MutexGuard<State>) -> Option<Event> {
        if state.scheduler.finished && state.scheduler.fault.is_none() && state.phase == Phase::Running {
            if !self.withheld.is_empty() {
                return Some(Event::Outputs(std::mem::take(&mut self.withheld)));
            }
            self.commit(state);
            if state.scheduler.fault.is_none() {
                self.crew.clean.store(true, Ordering::Relaxed);
                return Some(Event::Finished);
            }
        }
        if !state.scheduler.agenda.is_empty() {
            return None;
        }
        let (_, fault) = state.scheduler.fault.take()?;
        state.phase = Phase::Over;
        let Scheduler { ledger, intake, .. } = &state.scheduler;
        let unacknowledged = ledger.uncommitted().chain(intake.inputs()).cloned().collect();
        Some(Event::Failed(Box::new(Failure { fault: *fault, acknowledged: self.acknowledged, unacknowledged })))
    }

    fn shut_down(&self) {
        let mut state = self.shared.state.lock();
        state.phase = Phase::Over;
        self.shared.task_ready.notify_all();
        self.shared.room_ready.notify_all();
        let threads = std::mem::take(&mut state.threads);
        if !threads.is_empty() {
            self.crew.graph.set_cancelled(!self.crew.clean.load(Ordering::Relaxed));
            self.shared.event_ready.wait_while_for(&mut state, |state| state.live_threads > 0, CANCEL_PATIENCE);
            if state.live_threads == 0 {
                drop(state);
                threads.into_iter().for_each(|thread| drop(thread.join()));
                // Stopping the processors is work that must not be cancelled.
                self.crew.graph.set_cancelled(false);
            }
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.shut_down();
    }
}

impl Shared {
    /// Lets each source that has no timer end its own pause, in a continuous run.
    fn answer_bells(self: &Arc<Self>, graph: &Graph) {
        for (node, station) in graph.stations().filter(|(_, station)| station.is_source()) {
            let (run, eager) =
                (Arc::downgrade(self), matches!(station.settings.schedule, Schedule::Every(Duration::ZERO)));
            station.recipe.context.bell().answer_with(move || {
                let Some(shared) = run.upgrade().filter(|_| eager) else { return };
                let scheduler = &mut shared.state.lock().scheduler;
                if scheduler.options.continuous {
                    scheduler.waiting.wake(node, jiff::Timestamp::MIN);
                    shared.event_ready.notify_one();
                }
            });
        }
    }

    /// Lets a waiting feeder go on, and finds a thread for work that nobody is doing.
    fn rouse(self: &Arc<Self>, state: &mut State, crew: &Arc<Crew>) {
        if state.scheduler.intake.wants_more() {
            self.room_ready.notify_all();
        }
        let has_work = match state.phase {
            Phase::New => state.threads.is_empty(),
            Phase::Running => state.scheduler.agenda.runnable(&crew.plan).is_some(),
            Phase::Starting | Phase::Over => false,
        };
        if has_work && state.idle_threads > 0 {
            self.task_ready.notify_one();
        } else if has_work && state.threads.len() < state.thread_limit {
            let (shared, crew) = (self.clone(), crew.clone());
            match thread::Builder::new()
                .name("headrace".into())
                .stack_size(crate::STACK_SIZE)
                .spawn(move || shared.serve(&crew))
            {
                Ok(thread) => {
                    state.threads.push(thread);
                    state.live_threads += 1;
                }
                Err(_) => state.thread_limit = state.threads.len(),
            }
        }
    }

    fn serve(self: &Arc<Self>, crew: &Arc<Crew>) {
        let mut state = self.state.lock();
        while state.phase != Phase::Over {
            let timer = state.scheduler.waiting.next_timer();
            let overlap = |key: &Key, most| {
                let mut state = self.state.lock();
                state.scheduler.agenda.overlap(key, most);
                state.thread_limit = state.thread_limit.max(most + 1);
                self.rouse(&mut state, crew);
            };
            let worked = work(&mut state, crew, |state| self.rouse(state, crew), overlap);
            let scheduler = &state.scheduler;
            if scheduler.agenda.is_empty()
                || scheduler.ledger.can_deliver(scheduler.frontier())
                || scheduler.waiting.next_timer() != timer
            {
                self.event_ready.notify_one();
            }
            if !worked {
                state.idle_threads += 1;
                self.task_ready.wait(&mut state);
                state.idle_threads -= 1;
            }
        }
        state.live_threads -= 1;
        self.event_ready.notify_one();
    }
}

/// Does one piece of work, with the lock released, or says that there is none. `rouse` is called whenever this
/// thread is about to be busy, and `overlap` if the task lets the next begin.
fn work(
    state: &mut MutexGuard<State>,
    crew: &Crew,
    rouse: impl Fn(&mut State),
    overlap: impl Fn(&Key, usize) + Sync,
) -> bool {
    match state.phase {
        Phase::New => {
            state.phase = Phase::Starting;
            match MutexGuard::unlocked(state, || crew.start()) {
                Ok(()) if state.phase == Phase::Starting => state.phase = Phase::Running,
                Ok(()) => {}
                Err(fault) => state.scheduler.fail(0, fault),
            }
        }
        Phase::Running => {
            let Some((key, task)) = state.scheduler.claim(crew) else {
                return false;
            };
            rouse(state);
            let (node, ticket) = (task.node, task.ticket);
            let mut outcome = MutexGuard::unlocked(state, || crew.perform(task, Some(&|most| overlap(&key, most))));
            let ended = outcome.as_mut().map(|outcome| std::mem::take(&mut outcome.work.routed)).unwrap_or_default();
            if state.phase == Phase::Running {
                state.scheduler.complete(crew, key, node, ticket, outcome);
                state.scheduler.advance(crew);
            }
            if !ended.is_empty() {
                rouse(state);
                MutexGuard::unlocked(state, || drop(ended));
            }
        }
        Phase::Starting | Phase::Over => return false,
    }
    true
}

/// Where inputs enter a run. It may be used from any thread.
#[derive(Clone)]
pub struct Feed(Arc<Shared>);

impl Feed {
    /// Adds inputs at a node, whether or not there is room. False, with nothing added, if the run takes no more.
    pub fn push(&self, node: NodeId, inputs: impl IntoIterator<Item = Input>) -> bool {
        let mut state = self.0.state.lock();
        if state.phase == Phase::Over || state.scheduler.intake.is_closed() {
            return false;
        }
        let scheduler = &mut state.scheduler;
        let mut filled = false;
        for input in inputs {
            filled |= scheduler.intake.push(node, input);
        }
        if filled || scheduler.agenda.is_empty() {
            self.0.event_ready.notify_one();
        }
        true
    }

    pub fn has_room(&self) -> bool {
        self.0.state.lock().scheduler.intake.wants_more()
    }

    /// Waits until there is room. False if the run takes no more.
    pub fn wait_for_room(&self) -> bool {
        let is_open = |state: &State| state.phase != Phase::Over && !state.scheduler.intake.is_closed();
        let mut state = self.0.state.lock();
        self.0.room_ready.wait_while(&mut state, |state| is_open(state) && !state.scheduler.intake.wants_more());
        is_open(&state)
    }

    /// Says that no more input will come.
    pub fn close(&self) {
        self.0.state.lock().scheduler.intake.close();
        self.0.event_ready.notify_one();
        self.0.room_ready.notify_all();
    }
}

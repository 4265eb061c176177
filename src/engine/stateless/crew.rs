//! A run's processors and services, from their start to their stop.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use super::agenda::Task;
use super::dispatch::Dispatch;
use super::plan::Plan;
use super::{BATCH_FILES, Fault};
use crate::component::{Error, Overlap, Processor, Routed, ServiceHandle, Shift, Work};
use crate::engine::retry;
use crate::engine::step::{guarded, trigger};
use crate::flow::{Graph, NodeId, Role, Station};
use crate::flowfile::{Custody, Dates, FlowFile, SoleReader};

/// A task ends once it has routed this many FlowFiles, so that they move on before more are made.
const ROUTED_PER_TASK: usize = 4 * BATCH_FILES;
/// It also ends after this long, so that what a slow processor has finished does not wait for the rest.
const TIME_PER_TASK: Duration = Duration::from_millis(50);

pub struct Crew {
    pub graph: Arc<Graph>,
    pub plan: Plan,
    /// Whether all that the run took has been committed, so that its processors hold nothing and can serve again.
    pub clean: AtomicBool,
    processors: Vec<RwLock<Option<Box<dyn Processor>>>>,
    enabled_services: AtomicUsize,
    trace: bool,
    /// Whether the inputs are FlowFiles already, and keep their `uuid`.
    pub adopts_inputs: bool,
    /// One for each node, if content may be read only once.
    readers: Vec<Arc<SoleReader>>,
}

/// What running a task gave.
pub struct Outcome {
    /// Its `routed` has moved into `dispatch`, but for FlowFiles that go nowhere and are yet to be freed.
    pub work: Work,
    pub dispatch: Dispatch,
    /// What the node did not take.
    pub left: VecDeque<FlowFile>,
    /// Whether it left that because it cannot go on now.
    pub blocked: bool,
    pub retries: Vec<(FlowFile, Duration)>,
    pub busy: Duration,
}

impl Crew {
    pub fn new(graph: Arc<Graph>, trace: bool) -> Self {
        let (plan, processors) = (Plan::of(&graph), graph.nodes.iter().map(|_| RwLock::default()).collect());
        let (clean, enabled_services, readers) = Default::default();
        Self { graph, plan, clean, processors, enabled_services, trace, adopts_inputs: false, readers }
    }

    /// Lets only one processor read each content.
    pub fn reading_once(mut self, wanted: bool) -> Self {
        self.readers = self.graph.nodes.iter().filter(|_| wanted).map(|_| Arc::default()).collect();
        self
    }

    pub fn start(&self) -> Result<(), Box<Fault>> {
        for service in &self.graph.services {
            guarded(|| service.enable()).map_err(|error| Fault::of(service.context(), error))?;
            self.enabled_services.fetch_add(1, Ordering::Relaxed);
        }
        for (node, station) in self.graph.stations() {
            let context = &station.recipe.context;
            let started = guarded(|| {
                let mut processor = station.take_processor()?;
                processor.start(context).map(|()| processor)
            });
            *self.processors[node].write() = Some(started.map_err(|error| Fault::of(context, error))?);
        }
        Ok(())
    }

    pub fn perform(&self, mut task: Task, overlap: Overlap) -> Result<Outcome, Box<Fault>> {
        let began = Instant::now();
        for input in task.inputs.take().iter().flat_map(|inputs| inputs.iter()) {
            let (attributes, content) = (input.attributes.draft(), input.content.clone());
            let mut file = match self.adopts_inputs {
                true => FlowFile::restored(attributes, content, Dates::now()),
                false => FlowFile::from_parts(attributes, content),
            };
            file.hand_over(Custody::Queued);
            task.files.push_back(file);
        }
        let mut outcome = match &self.graph.nodes[task.node].role {
            Role::Processor(station) => {
                let reader = self.readers.get(task.node);
                if reader.is_some() {
                    task.files.iter_mut().for_each(|file| file.set_content(file.content().read_once(reader)));
                }
                let outcome = self.process(station, task, began, overlap);
                let checked = reader.map_or(Ok(()), |reader| reader.check()).map_err(Error::from);
                checked.and(outcome).map_err(|error| Fault::of(&station.recipe.context, error))?
            }
            _ => self.pass_on(task),
        };
        outcome.busy = began.elapsed();
        Ok(outcome)
    }

    fn process(&self, station: &Station, mut task: Task, began: Instant, overlap: Overlap) -> Result<Outcome, Error> {
        let (retry, waiting) = (station.settings.retry.as_ref(), task.files.len());
        let one_by_one = retry.is_some_and(|retry| retry.yields);
        let (mut originals, stage) = (Vec::new(), &self.plan.stages[task.node]);
        let keeps_originals = self.trace || retry.is_some();
        let shift = Shift {
            context: &station.recipe.context,
            relationships: &station.relationships,
            input: &mut task.files,
            supply: task.supply,
            ticket: task.ticket,
            batch: if one_by_one { 1 } else { BATCH_FILES },
            originals: keeps_originals.then_some(&mut originals),
            uuids: None,
            unseen: if keeps_originals { &[] } else { &stage.unconnected },
            overlap: overlap.filter(|_| retry.is_none() && !self.plan.is_in_loop(task.node)),
        };
        // Reading the clock costs as much as a quick trigger, so it is read ever more seldom.
        let mut triggers = 0_u32;
        let wanted = |work: &Work| {
            triggers += 1;
            let overdue = triggers.is_power_of_two() && began.elapsed() > TIME_PER_TASK;
            !one_by_one && !overdue && work.routed.len() < ROUTED_PER_TASK
        };
        let processor = self.processors[task.node].read();
        let mut work = trigger(processor.as_deref().expect("tasks run after the start"), shift, wanted)?;
        work.originals = originals;

        let blocked = work.yielded || task.files.len() >= waiting;
        if blocked && !task.files.is_empty() && !stage.serial {
            return Err(Error::Contract("it is pure, and yet it left its input waiting".into()));
        }
        let retries = retry.map(|retry| retry::withdraw(&mut work, station, retry)).unwrap_or_default();
        let mut onward = std::mem::take(&mut work.routed);
        // Freeing many FlowFiles would hold up the node's next task.
        if stage.serial && !self.trace && onward.len() > BATCH_FILES {
            let leading_on = onward.extract_if(.., |routed| !stage.exits[routed.relationship].is_empty()).collect();
            work.routed = std::mem::replace(&mut onward, leading_on);
        }
        let mut dispatch = self.dispatch(task.node, onward.into_iter(), station.settings.penalty);
        work.routed.iter().for_each(|ended| dispatch.routed[ended.relationship] += 1);
        Ok(Outcome { work, dispatch, left: task.files, blocked, retries, busy: Duration::ZERO })
    }

    fn pass_on(&self, Task { node, files, .. }: Task) -> Outcome {
        let originals = if self.trace { files.iter().map(FlowFile::snapshot).collect() } else { Vec::new() };
        let work = Work { taken: files.len(), originals, ..Work::default() };
        let routed = files.into_iter().map(|file| Routed { file, relationship: 0, origin: None, penalized: false });
        let dispatch = self.dispatch(node, routed, Duration::ZERO);
        Outcome { work, dispatch, left: VecDeque::new(), blocked: false, retries: Vec::new(), busy: Duration::ZERO }
    }

    fn dispatch(&self, node: NodeId, routed: impl ExactSizeIterator<Item = Routed>, penalty: Duration) -> Dispatch {
        let routed = routed.map(|mut routed| {
            if !self.readers.is_empty() {
                routed.file.set_content(routed.file.content().read_once(None));
            }
            routed
        });
        Dispatch::of(routed, &self.graph, &self.plan.stages[node], penalty, self.trace)
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        for (node, station) in self.graph.stations() {
            let context = &station.recipe.context;
            if let Some(mut processor) = self.processors[node].get_mut().take() {
                processor.stop(context);
                *station.idle.lock() = self.clean.get_mut().then_some(processor);
            }
            context.state().revert();
        }
        self.graph.services[..*self.enabled_services.get_mut()].iter().rev().for_each(ServiceHandle::disable);
    }
}

//! `RunFromRegistry`: once, or again and again.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::POLL;
use crate::cli::outputs::Sink;
use crate::cli::{Interpreter, Stop};
use crate::component::Catalog;
use crate::engine::stateless::{Commit, Event, Input, Run, RunOptions};
use crate::flow::Graph;
use crate::launch::{Backoff, Error, Launch, Launched};

pub fn once(launch: &Launch, catalog: &Catalog, interpreter: &dyn Interpreter) -> Result<(), Stop> {
    match Job::load(launch, catalog, false)?.attempt(interpreter)? {
        Ending::Finished | Ending::Stopped(Ok(())) => Ok(()),
        Ending::Failed(error) | Ending::Stopped(Err(error)) => Err(error.into()),
    }
}

pub fn continuously(launch: &Launch, catalog: &Catalog, interpreter: &dyn Interpreter) -> Result<(), Stop> {
    let mut backoff = Backoff::default();
    let mut job = loop {
        match Job::load(launch, catalog, true) {
            Ok(job) => break job,
            Err(error @ Error::Configuration(_)) => return Err(error.into()),
            Err(error) => back_off(&mut backoff, error, interpreter)?,
        }
    };
    let mut backoff = Backoff::default();
    loop {
        let began = Instant::now();
        match job.attempt(interpreter)? {
            Ending::Stopped(outcome) => return Ok(outcome?),
            Ending::Failed(error) => {
                if began.elapsed() > Backoff::LONGEST {
                    backoff = Backoff::default();
                }
                back_off(&mut backoff, error, interpreter)?;
            }
            // Whatever keeps a service running would restart one that ends, and its FlowFiles would be fed again.
            Ending::Finished => {
                tracing::info!("the flow has no source, and so nothing more to do");
                is_interrupted_within(Duration::MAX, interpreter);
                return Ok(());
            }
        }
    }
}

/// If a signal ends the pause, the failure is the last word.
fn back_off(backoff: &mut Backoff, error: Error, interpreter: &dyn Interpreter) -> Result<(), Stop> {
    let pause = backoff.next_pause();
    tracing::error!("{error}; trying again in {pause:?}");
    if is_interrupted_within(pause, interpreter) { Err(Stop::Reported) } else { Ok(()) }
}

fn is_interrupted_within(pause: Duration, interpreter: &dyn Interpreter) -> bool {
    let began = Instant::now();
    while !interpreter.interrupted() {
        match pause.checked_sub(began.elapsed()) {
            Some(left) => thread::sleep(left.min(POLL)),
            None => return false,
        }
    }
    true
}

struct Job {
    /// It holds the processors' state from one attempt to the next.
    graph: Arc<Graph>,
    flow: Launched,
    unacknowledged: Vec<Input>,
    continuous: bool,
}

enum Ending {
    Finished,
    Failed(Error),
    /// A signal asked for the end, and this is how the last batches fared.
    Stopped(Result<(), Error>),
}

impl Job {
    fn load(launch: &Launch, catalog: &Catalog, continuous: bool) -> Result<Self, Error> {
        let flow = Launched::load(launch, catalog)?;
        let graph = flow.compile()?;
        if !launch.flow_files.is_empty() {
            flow.entrance(&graph)?;
        }
        Ok(Self { graph, flow, unacknowledged: launch.flow_files.clone(), continuous })
    }

    fn attempt(&mut self, interpreter: &dyn Interpreter) -> Result<Ending, Stop> {
        let (graph, flow, continuous) = (&self.graph, &self.flow, &self.continuous);
        let commit = if *continuous { Commit::EachBatch } else { Commit::AtEnd };
        let mut run = Run::start(graph.clone(), RunOptions { commit, continuous: *continuous, ..flow.run_options() });
        flow.feed(&run, graph, std::mem::take(&mut self.unacknowledged))?;
        let (mut sink, mut is_draining) = (Sink::new(None, true), false);
        let outcome = loop {
            let event = run.poll(POLL, false);
            flow.reports.observe(graph, &run);
            match event {
                Event::Pending | Event::Hungry => {}
                Event::Outputs(outputs) => sink.store(graph, outputs, *continuous)?,
                Event::Finished => break Ok(()),
                Event::Failed(failure) => {
                    self.unacknowledged = failure.unacknowledged;
                    break Err(Error::Failed(failure.fault.to_string()));
                }
            }
            if interpreter.interrupted() {
                if !continuous || std::mem::replace(&mut is_draining, true) {
                    return Err(Stop::Interrupted);
                }
                tracing::info!("finishing what has been taken; interrupt again to roll it back");
                run.drain();
            }
        };
        Ok(match outcome.inspect_err(|error| flow.reports.rolled_back(error)) {
            outcome if is_draining => Ending::Stopped(outcome),
            Ok(()) => Ending::Finished,
            Err(error) => Ending::Failed(error),
        })
    }
}

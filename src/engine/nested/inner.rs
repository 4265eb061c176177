//! A flow whose processors stay started from one transaction to the next.

use std::time::Instant;

use crate::component::StateWrite;
use crate::engine::stateless::{Event, Fault, Handover, Inner, Input, Output, Run, RunOptions, Tally};
use crate::flow::{Graph, NodeId};
use crate::prelude::*;

/// How long the cancellation of the flow around it may have to wait.
const POLL: Duration = Duration::from_millis(20);
/// How long the processors may take to start. That is no part of a transaction's time.
const START_TIMEOUT: Duration = Duration::from_secs(600);

pub struct InnerFlow {
    /// `None` at first and after a failure, which may have left a processor holding FlowFiles.
    run: Option<Run>,
    pub graph: Arc<Graph>,
}

pub struct Transaction<'a> {
    pub inputs: Vec<(NodeId, Input)>,
    /// Gives a further input, for a processor that needs one.
    pub more: &'a mut dyn FnMut(&mut Session) -> Option<(NodeId, Input)>,
    pub triggers_sources: bool,
    pub timeout: Option<Duration>,
    pub limits: Inner,
}

/// What a transaction gave. Its acknowledgements and counters are in the session already.
pub struct Done {
    pub outputs: Vec<Output>,
    pub state: Vec<StateWrite>,
    pub tallies: Vec<Tally>,
    /// Whether the sources had nothing, and one of them asked for a pause.
    pub is_idle: bool,
}

impl InnerFlow {
    pub fn new(graph: Graph) -> Self {
        Self { run: None, graph: Arc::new(graph) }
    }

    pub fn is_started(&self) -> bool {
        self.run.is_some()
    }

    /// Whether a trigger of a transaction that was given up has yet to return. Until then it cannot start again.
    pub fn is_stuck(&self) -> bool {
        self.run.is_none() && Arc::strong_count(&self.graph) > 1
    }

    /// Also takes the processors' state back to what is committed.
    pub fn stop(&mut self) {
        self.run = None;
    }

    /// The outer error is one for which the session must roll back. The inner one leaves no trace in the session.
    pub fn transact(&mut self, session: &mut Session, transaction: Transaction) -> Result<Result<Done, Box<Fault>>> {
        let Transaction { inputs, more, triggers_sources, timeout, limits } = transaction;
        let started = self.run.take().map_or_else(|| self.start(session), Ok)?;
        let mut run = started.again(RunOptions { timeout, inner: Some(limits), ..RunOptions::default() });
        let feed = run.feed();
        for (node, input) in inputs {
            feed.push(node, [input]);
        }
        if triggers_sources {
            feed.close();
        } else {
            run.drain();
        }

        let mut outputs = Vec::new();
        let fault = loop {
            match run.poll(POLL, false) {
                _ if session.is_cancelled() => return Err(Error::Cancelled),
                Event::Pending => {}
                Event::Hungry => run.supply(more(session)),
                Event::Outputs(all) => outputs = all,
                Event::Finished => break None,
                Event::Failed(failure) => break Some(failure.fault),
            }
        };
        let report = run.take_report();
        report.counters.into_iter().for_each(|(name, delta)| session.context().immediate().count(name, delta));
        if let Some(fault) = fault {
            return Ok(Err(Box::new(fault)));
        }

        let Handover { acknowledgements, state, counters, harvest } = run.hand_over();
        self.run = Some(run);
        acknowledgements.into_iter().for_each(|acknowledge| session.on_commit(acknowledge));
        counters.into_iter().for_each(|(name, delta)| session.count(name, delta));
        if harvest.has_more {
            session.has_more();
        }
        if harvest.files > 0 {
            session.note_progress();
        }
        Ok(Ok(Done { outputs, state, tallies: report.nodes, is_idle: harvest.yielded && harvest.files == 0 }))
    }

    /// Starts the processors, by a run that has nothing to do.
    fn start(&self, session: &Session) -> Result<Run> {
        if self.is_stuck() {
            return Err(Error::outside("a processor is still busy with a transaction that was cancelled"));
        }
        let options = RunOptions { inner: Some(Inner::default()), ..RunOptions::default() };
        let (mut run, began) = (Run::start(self.graph.clone(), options), Instant::now());
        run.drain();
        loop {
            match run.poll(POLL, false) {
                Event::Finished => return Ok(run),
                Event::Failed(failure) => return Err(Error::outside(failure.fault)),
                _ if session.is_cancelled() => return Err(Error::Cancelled),
                _ if began.elapsed() > START_TIMEOUT => return Err(Error::outside(Fault::TimedOut(START_TIMEOUT))),
                _ => {}
            }
        }
    }
}

pub fn input_of(file: FlowFile) -> Input {
    let (attributes, content) = file.into_parts();
    Input { attributes, content }
}

/// Gives a FlowFile of the session the content and the attributes of one that left the inner flow.
pub fn overlay(mut file: FlowFile, output: FlowFile) -> FlowFile {
    let (attributes, content) = output.into_parts();
    attributes.iter().for_each(|(name, value)| file.set(name, value));
    file.set_content(content);
    file
}

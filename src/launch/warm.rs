//! Runs one transaction after another, with the processors left started in between.

use std::sync::Arc;
use std::time::Duration;

use super::{Error, Launched, Result};
use crate::engine::stateless::{Event, Input, Output, Run, RunOptions};
use crate::flow::Graph;

const POLL: Duration = Duration::from_millis(250);

pub struct Warm {
    /// `None` at first and after a failure, which may have left a processor holding FlowFiles.
    run: Option<Run>,
    pub graph: Arc<Graph>,
}

impl Warm {
    pub fn new(flow: &Launched) -> Result<Self> {
        Ok(Self { run: None, graph: flow.compile()? })
    }

    /// One transaction. It commits only if `store` can make something of the outputs.
    pub fn call<T: Default>(
        &mut self,
        flow: &Launched,
        inputs: Vec<Input>,
        timeout: Option<Duration>,
        store: fn(&Graph, Vec<Output>) -> std::io::Result<T>,
    ) -> Result<T> {
        let options = RunOptions { timeout, ..flow.run_options() };
        let mut run = match self.run.take() {
            Some(run) => run.again(options),
            None => Run::start(self.graph.clone(), options),
        };
        flow.feed(&run, &self.graph, inputs)?;
        let mut stored = T::default();
        let outcome = loop {
            match run.poll(POLL, false) {
                Event::Pending | Event::Hungry => flow.reports.observe(&self.graph, &run),
                Event::Outputs(outputs) => stored = store(&self.graph, outputs).map_err(Error::failed)?,
                Event::Finished => break Ok(stored),
                Event::Failed(failure) => break Err(Error::failed(failure.fault)),
            }
        };
        flow.reports.observe(&self.graph, &run);
        self.run = outcome.is_ok().then_some(run);
        outcome
    }
}

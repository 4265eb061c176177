//! A shipped service in a worker of its own, for native components to call.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value as Json;

use super::PythonType;
use super::environment::{Environment, Source};
use super::instance::{Failure, Instance};
use super::protocol::{Call, Outcome, Settings};
use super::transport::Transport;
use crate::component::{Context, Error, Remote, Result};
use crate::flowfile::{Content, FlowFile};

pub struct RemoteService {
    source: Source,
    host_environment: bool,
    settings: Settings,
    context: Arc<Context>,
    running: Mutex<Option<Arc<Running>>>,
}

/// It is stopped when its last call has ended.
struct Running(Instance);

impl RemoteService {
    pub fn new(source: Source, host_environment: bool, settings: Settings, context: &Arc<Context>) -> Self {
        Self { source, host_environment, settings, context: context.clone(), running: Mutex::default() }
    }

    fn running(&self) -> Result<Arc<Running>> {
        let mut running = self.running.lock();
        if let Some(running) = &*running {
            return Ok(running.clone());
        }
        let environment =
            Environment::create(self.source.clone(), self.host_environment, None).map_err(Error::outside)?;
        let (declaration, transport) = (self.source.declaration.clone(), Transport::workers(environment, 1));
        let instance = Instance::new(Arc::new(PythonType { declaration, transport }), &self.context);
        instance.start(&self.settings).map_err(|failure| self.error(failure))?;
        Ok(running.insert(Arc::new(Running(instance))).clone())
    }

    fn error(&self, failure: Failure) -> Error {
        match failure {
            Failure::Refused(it, _) if it.blames_data() => Error::Data(self.context.redact(it.problem)),
            Failure::Refused(it, _) => Error::Outside(self.context.redact(it.problem)),
            other => other.into(),
        }
    }
}

impl Remote for RemoteService {
    fn call(&self, method: &str, arguments: &[Json], contents: &[Content]) -> Result<(Json, Vec<Content>)> {
        let files: Vec<_> = contents.iter().cloned().map(FlowFile::new).collect();
        let reply = self.running()?.0.trigger(0, &self.settings, Call::Invoke { method, arguments }, &files);
        let (triggered, outcomes) = reply.map_err(|failure| self.error(failure))?;
        let outputs = outcomes.into_iter().flat_map(|outcome| match outcome {
            Outcome::Done(outputs) => outputs,
            Outcome::Raised { .. } => Vec::new(),
        });
        Ok((triggered.returned, outputs.filter_map(|output| output.content).collect()))
    }

    fn close(&self) {
        let _running = self.running.lock().take();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.stop();
    }
}

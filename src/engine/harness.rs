//! One processor on its own, triggered by hand. `headrace.testing.Runner` is this.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::step::{guarded, trigger};
use crate::component::{
    Cause, Configuration, Context, Factory, Input, Problem, Processor, Recipe, Relationship, Result, ServiceHandle,
    Shift, Supply, Work,
};
use crate::flow::definition::model::Component;
use crate::flow::{Options, services_alone};
use crate::flowfile::{FlowFile, Text};

pub struct Harness {
    factory: Result<Arc<dyn Factory>, Cause>,
    configuration: Configuration,
    context: Arc<Context>,
    services: Vec<ServiceHandle>,
    service_problems: Vec<Problem>,
    ready: Option<Ready>,
    pub queue: VecDeque<FlowFile>,
    pub counters: BTreeMap<Text, i64>,
}

struct Ready {
    processor: Box<dyn Processor>,
    relationships: Vec<Relationship>,
    started: bool,
}

impl Harness {
    pub fn new(
        factory: Result<Arc<dyn Factory>, Cause>,
        configuration: Configuration,
        context: Arc<Context>,
        services: &[Component],
        options: &Options,
    ) -> Self {
        let (finder, services, service_problems) = services_alone(services, &configuration.bindings, options);
        let configuration = Configuration { services: finder, ..configuration };
        let (queue, counters) = Default::default();
        Self { factory, configuration, context, services, service_problems, ready: None, queue, counters }
    }

    /// Configures the processor, unless it is running, and gives its relationships or its problems.
    pub fn validate(&mut self) -> Result<&[Relationship], Vec<Problem>> {
        if !self.ready.as_ref().is_some_and(|ready| ready.started) {
            self.ready = None;
            self.ready = Some(self.configure()?);
        }
        Ok(self.relationships())
    }

    pub fn relationships(&self) -> &[Relationship] {
        self.ready.as_ref().map_or(&[], |ready| &ready.relationships)
    }

    fn configure(&self) -> Result<Ready, Vec<Problem>> {
        let located = |cause| vec![Problem::new(self.context.component(), cause)];
        let recipe = |factory| Recipe::new(factory, self.configuration.clone(), self.context.clone());
        let mut recipe = self.factory.clone().and_then(recipe).map_err(located)?;
        recipe.configuration.has_input = recipe.spec.input == Input::Required || !self.queue.is_empty();
        let processor = match recipe.build() {
            Ok(processor) if self.service_problems.is_empty() => processor,
            built => return Err([self.service_problems.clone(), built.err().unwrap_or_default()].concat()),
        };
        Ok(Ready { relationships: recipe.relationships(&*processor), processor, started: false })
    }

    /// Triggers once and commits. After an error the queue is as it was. Call [`Harness::validate`] first.
    pub fn trigger(&mut self, supply: Supply) -> Result<Work> {
        let Self { ready, context, queue, .. } = self;
        let ready = ready.as_mut().expect("the processor has been validated");
        if !ready.started {
            self.services.iter().try_for_each(ServiceHandle::enable)?;
            guarded(|| ready.processor.start(context))?;
            ready.started = true;
        }
        let mut originals = Vec::new();
        let relationships = &ready.relationships;
        let shift = Shift {
            context,
            relationships,
            input: queue,
            supply,
            ticket: 0,
            batch: 1,
            originals: Some(&mut originals),
            uuids: None,
            unseen: &[],
            overlap: None,
        };
        let mut work = match trigger(&*ready.processor, shift, |_| false) {
            Ok(work) => work,
            Err(error) => {
                originals.into_iter().rev().for_each(|file| queue.push_front(file));
                return Err(error);
            }
        };
        work.acknowledgements.drain(..).rev().try_for_each(|acknowledge| acknowledge())?;
        for (scope, state) in work.state.drain(..) {
            context.state().commit(scope, state);
        }
        for (name, delta) in work.counters.drain(..).chain(context.immediate().take_counters()) {
            let total = self.counters.entry(name).or_default();
            *total = total.wrapping_add(delta);
        }
        work.originals = originals;
        Ok(work)
    }

    /// Stops the processor. The next trigger starts it afresh.
    pub fn stop(&mut self) {
        if let Some(mut ready) = self.ready.take_if(|ready| ready.started) {
            ready.processor.stop(&self.context);
            self.services.iter().rev().for_each(ServiceHandle::disable);
        }
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        self.stop();
    }
}

//! The engine side of `headrace.testing.Runner`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::errors::{HeadraceError, PyProblem, invalid, problems, rolled_back};
use super::flowfile::PyFlowFile;
use super::setup::{PySetup, bindings, texts};
use crate::component::{ComponentRef, Configuration, Context, Problem, StateMap, StateScope, Supply};
use crate::engine::{Harness, ServiceSetup};
use crate::flowfile::{FlowFile, new_uuid};

type Properties = Vec<(String, String)>;

#[pyclass(frozen, name = "Runner", module = "headrace._core")]
pub struct PyRunner {
    harness: Mutex<Option<Harness>>,
    context: Arc<Context>,
    setup: Py<PySetup>,
}

#[pymethods]
impl PyRunner {
    #[new]
    fn new(
        setup: Bound<PySetup>,
        type_name: &str,
        properties: Properties,
        services: Vec<(String, String, Properties)>,
        parameters: HashMap<String, Option<String>>,
        annotation_data: Option<String>,
        concurrent_tasks: usize,
    ) -> PyResult<Self> {
        let PySetup { catalog, host, .. } = setup.get();
        let bindings = Arc::new(bindings(parameters));
        let configure = |properties: Properties| Configuration {
            properties: texts(properties),
            bindings: bindings.clone(),
            ..Configuration::default()
        };
        let context_of =
            |class: &str, name: &str, id: &str| Context::new(ComponentRef::of_class(class, name, id), host);
        let unknown = |context: &Context, cause| invalid(vec![Problem::new(context.component(), cause)]);

        let set_up = |(class, id, properties): (String, String, Properties)| {
            let context = context_of(&class, &id, &id);
            let kind = catalog.service(&class).map_err(|cause| unknown(&context, cause))?;
            Ok(ServiceSetup { kind, configuration: configure(properties), context })
        };
        let services = services.into_iter().map(set_up).collect::<PyResult<_>>()?;
        let context = context_of(type_name, type_name, &new_uuid());
        let configuration = Configuration { annotation_data, concurrent_tasks, ..configure(properties) };
        let harness =
            setup.py().detach(|| match catalog.clone().installing().processor(type_name, None, &context) {
                Err(cause) if catalog.extension(type_name).is_none() => Err(unknown(&context, cause)),
                factory => Ok(Harness::new(factory, configuration, context.clone(), services)),
            })?;
        Ok(Self { harness: Mutex::new(Some(harness)), context, setup: setup.unbind() })
    }

    /// The relationships, and the problems.
    fn validate(&self, py: Python) -> PyResult<(Vec<String>, Vec<PyProblem>)> {
        self.with(py, |harness| match harness.validate() {
            Ok(relationships) => (relationships.iter().map(ToString::to_string).collect(), Vec::new()),
            Err(found) => (Vec::new(), problems(found)),
        })
    }

    fn enqueue(&self, py: Python, file: &PyFlowFile) -> PyResult<()> {
        let file = FlowFile::from_parts(file.attributes.clone(), file.content.clone());
        self.with(py, |harness| harness.queue.push_back(file))
    }

    fn queued(&self, py: Python) -> PyResult<Vec<PyFlowFile>> {
        self.with(py, |harness| harness.queue.iter().map(|file| file.snapshot().into()).collect())
    }

    /// Triggers a valid processor once. Gives what it routed, and how many FlowFiles are still queued.
    fn trigger(&self, py: Python, input_ended: bool) -> PyResult<(Vec<(String, PyFlowFile)>, usize)> {
        let supply = if input_ended { Supply::Ended } else { Supply::Paused };
        let outcome = self.with(py, |harness| {
            let routed = harness.trigger(supply)?.routed.into_iter();
            let routed =
                routed.map(|routed| (harness.relationships()[routed.relationship].to_string(), routed.file.into()));
            Ok((routed.collect(), harness.queue.len()))
        })?;
        outcome.map_err(|error| rolled_back(py, &self.context, &error))
    }

    fn counters(&self, py: Python) -> PyResult<BTreeMap<String, i64>> {
        self.with(py, |harness| harness.counters.iter().map(|(name, total)| (name.to_string(), *total)).collect())
    }

    fn state(&self, scope: &str) -> PyResult<StateMap> {
        Ok(StateMap::clone(&self.context.state().get(state_scope(scope)?)))
    }

    fn set_state(&self, scope: &str, state: StateMap) -> PyResult<()> {
        self.context.state().set(state_scope(scope)?, state);
        Ok(())
    }

    fn stop(&self, py: Python) -> PyResult<()> {
        self.with(py, Harness::stop)
    }

    fn close(&self, py: Python) -> PyResult<()> {
        py.detach(|| drop(self.harness.lock().take()));
        self.setup.get().journal.flush(py)
    }
}

impl PyRunner {
    fn with<T: Send>(&self, py: Python, action: impl FnOnce(&mut Harness) -> T + Send) -> PyResult<T> {
        let result = py.detach(|| self.harness.lock().as_mut().map(action));
        self.setup.get().journal.flush(py)?;
        result.ok_or_else(|| HeadraceError::new_err("the runner is closed"))
    }
}

pub fn state_scope(name: &str) -> PyResult<StateScope> {
    match name {
        "local" => Ok(StateScope::Local),
        "cluster" => Ok(StateScope::Cluster),
        _ => Err(PyValueError::new_err(format!("a scope is \"local\" or \"cluster\", not {name:?}"))),
    }
}

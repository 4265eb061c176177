//! The engine side of `headrace.testing.Runner`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::errors::{HeadraceError, PyProblem, invalid, problems, rolled_back};
use super::flowfile::PyFlowFile;
use super::report;
use super::setup::{PySetup, bindings, texts};
use crate::component::{ComponentRef, Configuration, Context, Problem, Routed, StateMap, StateScope, Supply};
use crate::engine::Harness;
use crate::flow::definition::model::Component;
use crate::flow::{Options, Substitute};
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
        let unknown = |component: &ComponentRef, cause| invalid(vec![Problem::new(component, cause)]);
        let define = |(type_name, id, properties): (String, String, Properties)| {
            catalog
                .service(&type_name)
                .map_err(|cause| unknown(&ComponentRef::of_class(&type_name, &id, &id), cause))?;
            let place = Component { identifier: id.clone(), name: id, ..Component::default() };
            Ok(Substitute { type_name, properties }.for_component(&place))
        };
        let services = services.into_iter().map(define).collect::<PyResult<Vec<_>>>()?;
        let options = Options { host: host.clone(), ..Options::new(catalog.clone()) };
        let context = Context::new(ComponentRef::of_class(type_name, type_name, &new_uuid()), host);
        let (properties, bindings) = (texts(properties), Arc::new(bindings(parameters)));
        let configuration =
            Configuration { properties, bindings, annotation_data, concurrent_tasks, ..Configuration::default() };
        let harness =
            setup.py().detach(|| match catalog.clone().installing().processor(type_name, None, &context) {
                Err(cause) if catalog.extension(type_name).is_none() => Err(unknown(context.component(), cause)),
                factory => Ok(Harness::new(factory, configuration, context.clone(), &services, &options)),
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

    /// Triggers a valid processor once. Gives the step as a report would, its time, and how many FlowFiles are queued.
    fn trigger<'py>(&self, py: Python<'py>, input_ended: bool) -> PyResult<(Bound<'py, PyAny>, i64, usize)> {
        let supply = if input_ended { Supply::Ended } else { Supply::Paused };
        let outcome = self.with(py, |harness| {
            harness.trigger(supply).map(|work| (work, harness.relationships().to_vec(), harness.queue.len()))
        })?;
        let (work, relationships, queued) = outcome.map_err(|error| rolled_back(py, &self.context, &error))?;
        let taken: Vec<_> = work.originals.into_iter().map(PyFlowFile::from).collect();
        let sent = work.routed.iter().map(|Routed { file, relationship, origin, penalized }| {
            let (origin, parents) = report::lineage(origin.as_ref());
            let file = PyFlowFile::from(file.snapshot());
            (file, relationships[*relationship].name(), None::<usize>, origin, parents, *penalized)
        });
        let transits = work.transits.iter().map(|it| (report::word(it.kind), it.flowfile.as_str(), &it.uri));
        let step = (0, taken, Vec::from_iter(sent), report::texts(&work.removed), Vec::from_iter(transits));
        Ok((step.into_pyobject(py)?.into_any(), self.context.now().as_microsecond(), queued))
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

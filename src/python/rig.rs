//! The engine side of `headrace.testing.FlowRunner`: a flow with stand-ins, and a way into every connection.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;

use super::errors::{HeadraceError, PyProblem, invalid, problems};
use super::flow::PyFlow;
use super::run::PyRun;
use super::runner::state_scope;
use super::setup::PySetup;
use super::stand_in;
use crate::component::{Catalog, ComponentRef, Context, Host, Problem, StateMap, StateScope};
use crate::engine::stateless::{Run, RunOptions};
use crate::flow::{
    Connection, Graph, Node, NodeId, Options, Outline, ProcessorStandIn, Role, Schedule, ServiceStandIn, StandIns,
    Substitute, compile,
};

/// The timer of a source whose schedule is "as often as possible", which would never let a test's clock move.
const BUSY_SOURCE_PERIOD: Duration = Duration::from_secs(1);

type Properties = Vec<(String, String)>;
/// The state of a node, in one scope.
type States = Vec<(NodeId, String, StateMap)>;

#[pyclass(frozen, name = "Rig", module = "headrace._core")]
pub struct PyRig {
    flow: Py<PyFlow>,
    /// Gives the log and the clock.
    setup: Py<PySetup>,
    stand_ins: Mutex<StandIns>,
    graph: Mutex<Option<Arc<Graph>>>,
}

#[pymethods]
impl PyRig {
    #[new]
    fn new(flow: Py<PyFlow>, setup: Py<PySetup>) -> Self {
        Self { flow, setup, stand_ins: Mutex::default(), graph: Mutex::default() }
    }

    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let outline = py.detach(|| Outline::of(self.flow.get().definition(), &self.options(|catalog| catalog)));
        Ok(pythonize::pythonize(py, &outline)?)
    }

    /// `home` is the setup that knows the type.
    fn replace_processor(
        &self,
        py: Python,
        node: NodeId,
        home: &PySetup,
        type_name: String,
        properties: Properties,
        spare_relationships: Vec<String>,
    ) -> PyResult<()> {
        let substitute = Substitute { type_name, properties };
        let stand_in = ProcessorStandIn { substitute, catalog: home.catalog.clone(), spare_relationships };
        self.stand_ins.lock().processors.insert(node, stand_in);
        self.reset(py)
    }

    fn replace_service(&self, py: Python, id: String, type_name: String, properties: Properties) -> PyResult<()> {
        self.stand_ins.lock().services.insert(id, ServiceStandIn::Configured(Substitute { type_name, properties }));
        self.reset(py)
    }

    /// Lets `answer` speak for a service.
    fn imitate_service(&self, py: Python, id: String, name: &str, answer: Py<PyAny>, by_key: bool) -> PyResult<()> {
        let context = Context::new(ComponentRef::of_class("stand-in", name, &id), &self.setup.get().host);
        self.stand_ins.lock().services.insert(id, ServiceStandIn::Ready(stand_in::service(answer, by_key, context)));
        self.reset(py)
    }

    /// Makes a place for a service that the flow does not declare.
    fn add_service(&self, id: String) {
        let added = &mut self.stand_ins.lock().added_services;
        if !added.contains(&id) {
            added.push(id);
        }
    }

    fn validate(&self, py: Python) -> PyResult<Vec<PyProblem>> {
        let found = py.detach(|| compile(self.flow.get().definition(), &self.options(|catalog| catalog)).err());
        self.setup.get().journal.flush(py)?;
        Ok(problems(found.unwrap_or_default()))
    }

    /// With a duration, sources follow their timers for that long.
    fn start(
        &self,
        py: Python,
        states: States,
        duration: Option<Duration>,
        timeout: Option<Duration>,
    ) -> PyResult<PyRun> {
        let graph = py.detach(|| self.compiled());
        let PySetup { journal, host, .. } = self.setup.get();
        journal.flush(py)?;
        let graph = graph.map_err(invalid)?;
        // One reference is the rig's, and one is this.
        if Arc::strong_count(&graph) > 2 {
            return Err(HeadraceError::new_err("the flow is still running"));
        }
        for (node, scope, state) in states {
            if let Role::Processor(station) = &graph.nodes[node].role {
                station.recipe.context.state().set(state_scope(&scope)?, state);
            }
        }
        let is_imitated = |service: &ServiceStandIn| matches!(service, ServiceStandIn::Ready(_));
        let options = RunOptions {
            continuous: duration.is_some(),
            drain_at: duration
                .map(|duration| host.clock.now().saturating_add(duration).unwrap_or(jiff::Timestamp::MAX)),
            on_caller_thread: self.stand_ins.lock().services.values().any(is_imitated),
            timeout,
            trace: true,
            ..RunOptions::default()
        };
        Ok(PyRun::new(Run::start(graph.clone(), options), graph, journal.clone()))
    }

    /// Every state that has been written.
    fn states(&self) -> States {
        let mut states = States::new();
        for (node, station) in self.graph.lock().iter().flat_map(|graph| graph.stations()) {
            for (scope, name) in [(StateScope::Local, "local"), (StateScope::Cluster, "cluster")] {
                let (state, writes) = station.recipe.context.state().versioned(scope);
                states.extend((writes > 0).then(|| (node, name.to_owned(), StateMap::clone(&state))));
            }
        }
        states
    }

    /// Removes the processors. The next run makes new ones.
    fn reset(&self, py: Python) -> PyResult<()> {
        let graph = self.graph.lock().take();
        py.detach(|| drop(graph));
        self.setup.get().journal.flush(py)
    }
}

impl PyRig {
    /// `permit` says what the catalogs may do.
    fn options(&self, permit: fn(Catalog) -> Catalog) -> Options {
        let mut stand_ins = self.stand_ins.lock().clone();
        stand_ins.processors.values_mut().for_each(|it| it.catalog = permit(it.catalog.clone()));
        let options = self.flow.get().options();
        let host = Host { cancelled: Arc::default(), ..self.setup.get().host.clone() };
        Options { catalog: permit(options.catalog), host, stand_ins: Some(Arc::new(stand_ins)), ..options }
    }

    fn compiled(&self) -> Result<Arc<Graph>, Vec<Problem>> {
        if let Some(graph) = self.graph.lock().clone() {
            return Ok(graph);
        }
        let mut graph = compile(self.flow.get().definition(), &self.options(Catalog::installing))?;
        add_feeders(&mut graph);
        for node in &mut graph.nodes {
            if let Role::Processor(station) = &mut node.role
                && matches!(station.settings.schedule, Schedule::Every(Duration::ZERO))
            {
                station.settings.schedule = Schedule::Every(BUSY_SOURCE_PERIOD);
            }
        }
        Ok(self.graph.lock().insert(Arc::new(graph)).clone())
    }
}

/// Gives each connection a twin from an input port of its own. Both come after the flow's own, in the same order.
fn add_feeders(graph: &mut Graph) {
    for index in 0..graph.connections.len() {
        let Connection { id, name, destination, expiration, .. } = &graph.connections[index];
        let (id, name, destination, expiration) = (id.clone(), name.clone(), *destination, *expiration);
        let component = ComponentRef::of_class("feeder", &name, &id);
        graph.connections.push(Connection {
            id,
            name,
            source: graph.nodes.len(),
            relationships: Vec::new(),
            destination,
            expiration,
        });
        graph.nodes.push(Node { component, instance_id: None, role: Role::Input });
    }
}

//! The engine side of `headrace.Flow`: a definition with its parameters, and the graphs compiled from it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;

use super::definition::PyDefinition;
use super::errors::{HeadraceError, PyProblem, invalid, problems};
use super::run::PyRun;
use super::setup::PySetup;
use crate::component::{Catalog, Host, Problem};
use crate::engine::stateless::{Commit, Run, RunOptions};
use crate::flow::{Definition, Graph, Options, Parameters, compile};

#[pyclass(frozen, name = "Flow", module = "headrace._core")]
pub struct PyFlow {
    definition: Py<PyDefinition>,
    pub setup: Py<PySetup>,
    parameters: Parameters,
    failure_ports: Vec<String>,
    /// A graph keeps its state and its Python workers between runs. Runs that overlap get one each.
    graphs: Mutex<Graphs>,
}

struct Graphs {
    compiled: Vec<Arc<Graph>>,
    process: u32,
}

impl Graphs {
    /// A forked child leaves its parent's workers alone.
    fn own(&mut self) -> &mut Vec<Arc<Graph>> {
        if std::mem::replace(&mut self.process, std::process::id()) != self.process {
            std::mem::forget(std::mem::take(&mut self.compiled));
        }
        &mut self.compiled
    }
}

#[pymethods]
impl PyFlow {
    #[new]
    fn new(
        definition: Py<PyDefinition>,
        setup: Py<PySetup>,
        parameters: HashMap<String, String>,
        parameter_file: Option<PathBuf>,
        failure_ports: Vec<String>,
    ) -> PyResult<Self> {
        let mut supplied = Parameters::from_environment();
        if let Some(file) = parameter_file {
            supplied.read_file(&file).map_err(|error| HeadraceError::new_err(error.to_string()))?;
        }
        parameters.into_iter().for_each(|(name, value)| supplied.set(name, value));
        let graphs = Mutex::new(Graphs { compiled: Vec::new(), process: std::process::id() });
        Ok(Self { definition, setup, parameters: supplied, failure_ports, graphs })
    }

    fn validate(&self, py: Python) -> PyResult<Vec<PyProblem>> {
        let found = py.detach(|| self.compile(self.setup.get().catalog.clone()).err());
        self.setup.get().journal.flush(py)?;
        Ok(problems(found.unwrap_or_default()))
    }

    #[pyo3(signature = (*, one_transaction, live_feed, batch_size, timeout, trace))]
    fn start(
        &self,
        py: Python,
        one_transaction: bool,
        live_feed: bool,
        batch_size: usize,
        timeout: Option<Duration>,
        trace: bool,
    ) -> PyResult<PyRun> {
        let graph = py.detach(|| self.idle_graph());
        let journal = self.setup.get().journal.clone();
        journal.flush(py)?;
        let graph = graph.map_err(invalid)?;
        let commit = if one_transaction { Commit::AtEnd } else { Commit::EachBatch };
        let options = RunOptions { commit, live_feed, batch_size, timeout, trace, ..RunOptions::default() };
        Ok(PyRun::new(Run::start(graph.clone(), options), graph, journal))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        py.detach(|| drop(std::mem::take(self.graphs.lock().own())));
        self.setup.get().journal.flush(py)
    }
}

impl PyFlow {
    pub fn definition(&self) -> &Definition {
        &self.definition.get().0
    }

    pub fn options(&self) -> Options {
        let PySetup { catalog, host, .. } = self.setup.get();
        let host = Host { cancelled: Arc::default(), ..host.clone() };
        let (parameters, failure_ports) = (self.parameters.clone(), self.failure_ports.clone());
        Options { catalog: catalog.clone(), parameters, failure_ports, host, stand_ins: None }
    }

    fn compile(&self, catalog: Catalog) -> Result<Graph, Vec<Problem>> {
        compile(self.definition(), &Options { catalog, ..self.options() })
    }

    /// A graph that no run holds.
    fn idle_graph(&self) -> Result<Arc<Graph>, Vec<Problem>> {
        if let Some(graph) = self.graphs.lock().own().iter().find(|graph| Arc::strong_count(graph) == 1) {
            return Ok(graph.clone());
        }
        let graph = Arc::new(self.compile(self.setup.get().catalog.clone().installing())?);
        self.graphs.lock().own().push(graph.clone());
        Ok(graph)
    }
}

impl Drop for PyFlow {
    fn drop(&mut self) {
        self.graphs.get_mut().own();
    }
}

//! One run of a flow, polled from Python.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyString};

use super::errors::{HeadraceError, failed, invalid};
use super::flowfile::PyFlowFile;
use super::journal::Journal;
use super::report::PyReport;
use crate::engine::stateless::{BATCH_FILES, Event, Feed, Input, Output, Run};
use crate::flow::{Graph, NodeId, Role};
use crate::flowfile::FlowFile;

/// How long Ctrl-C and log messages may have to wait.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

#[pyclass(name = "Run", module = "headrace._core")]
pub struct PyRun {
    active: Option<(Mutex<Run>, Arc<Graph>)>,
    journal: Arc<Journal>,
    /// What `poll` draws inputs from, on the caller's thread. The feed is closed when the last is used up.
    drawn: Option<VecDeque<(NodeId, Py<PyIterator>)>>,
}

impl PyRun {
    pub fn new(run: Run, graph: Arc<Graph>, journal: Arc<Journal>) -> Self {
        Self { active: Some((Mutex::new(run), graph)), journal, drawn: None }
    }

    fn active(&self) -> PyResult<&(Mutex<Run>, Arc<Graph>)> {
        self.active.as_ref().ok_or_else(|| HeadraceError::new_err("the run is over"))
    }

    fn draw(&mut self, py: Python) -> PyResult<()> {
        let feed = self.active()?.0.lock().feed();
        let Some((node, items)) = self.drawn.as_ref().and_then(VecDeque::front) else {
            self.drawn = None;
            feed.close();
            return Ok(());
        };
        let inputs = items.bind(py).clone().take(BATCH_FILES).map(|item| Ok(PyFlowFile::of(&item?)?.into()));
        let inputs = inputs.collect::<PyResult<Vec<Input>>>()?;
        let used_up = inputs.len() < BATCH_FILES;
        feed.push(*node, inputs);
        self.drawn.iter_mut().filter(|_| used_up).for_each(|drawn| drop(drawn.pop_front()));
        Ok(())
    }
}

#[pymethods]
impl PyRun {
    /// The node of the input port with this name, or of the only one.
    fn input_port(&self, name: Option<&str>) -> PyResult<NodeId> {
        self.active()?.1.input_port(name).map_err(|problem| invalid(vec![problem]))
    }

    fn output_ports(&self) -> PyResult<Vec<&str>> {
        let ports = self.active()?.1.nodes.iter().filter(|node| matches!(node.role, Role::Output));
        Ok(ports.map(|port| port.component.name.as_str()).collect())
    }

    /// Makes these the run's whole input. They must not block for long.
    fn draw_from(&mut self, sources: Vec<(NodeId, Py<PyIterator>)>) {
        self.drawn = Some(sources.into());
    }

    /// How often any node has taken a FlowFile so far.
    fn taken(&self) -> PyResult<u64> {
        Ok(self.active()?.0.lock().tallies().iter().map(|tally| tally.taken).sum())
    }

    /// The way in for other threads.
    fn feed(&self) -> PyResult<PyFeed> {
        Ok(PyFeed(self.active()?.0.lock().feed()))
    }

    /// The next outputs, often none, or `None` once all is committed.
    fn poll(&mut self, py: Python) -> PyResult<Option<PyOutputs>> {
        let ((run, graph), has_input) = (self.active()?, self.drawn.is_some());
        let event = py.detach(|| run.lock().poll(SIGNAL_POLL, has_input));
        self.journal.flush(py)?;
        py.check_signals()?;
        let mut by_port = VecDeque::new();
        match event {
            Event::Pending => {}
            Event::Hungry => self.draw(py)?,
            Event::Outputs(outputs) => {
                for Output { port, files } in outputs {
                    let port = PyString::new(py, &graph.nodes[port].component.name);
                    by_port.push_back((port.unbind(), files.into_iter()));
                }
            }
            Event::Finished => return Ok(None),
            Event::Failed(failure) => return Err(failed(py, *failure)),
        }
        Ok(Some(PyOutputs(by_port)))
    }

    /// How many FlowFiles each node has taken and sent so far, and the seconds that it has worked.
    fn progress(&self) -> PyResult<Vec<(u64, u64, f64)>> {
        let tallies = self.active()?.0.lock().tallies();
        Ok(tallies.iter().map(|tally| (tally.taken, tally.routed.iter().sum(), tally.busy.as_secs_f64())).collect())
    }

    /// Ends the run, cancelling it if it has not finished.
    fn finish(&mut self, py: Python) -> PyResult<PyReport> {
        let (run, graph) = self.active.take().ok_or_else(|| HeadraceError::new_err("the run is over"))?;
        let report = py.detach(|| PyReport::new(run.into_inner().finish(), &graph));
        self.journal.flush(py)?;
        Ok(report)
    }
}

/// Pairs of port and FlowFile. They are made one at a time, since a list would keep Python's garbage collector busy.
#[pyclass(name = "Outputs", module = "headrace._core")]
struct PyOutputs(VecDeque<(Py<PyString>, std::vec::IntoIter<FlowFile>)>);

#[pymethods]
impl PyOutputs {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> Option<(Py<PyString>, PyFlowFile)> {
        loop {
            let (port, files) = self.0.front_mut()?;
            match files.next() {
                Some(file) => return Some((port.clone_ref(py), file.into())),
                None => drop(self.0.pop_front()),
            }
        }
    }
}

#[pyclass(frozen, name = "Feed", module = "headrace._core")]
pub struct PyFeed(Feed);

#[pymethods]
impl PyFeed {
    /// Feeds each item as it comes, until there are no more or the run takes no more.
    fn pump(&self, py: Python, node: NodeId, mut items: Bound<PyIterator>) -> PyResult<()> {
        while self.0.has_room() || py.detach(|| self.0.wait_for_room()) {
            let Some(item) = items.next() else { break };
            if !self.0.push(node, [PyFlowFile::of(&item?)?.into()]) {
                break;
            }
        }
        Ok(())
    }

    fn close(&self) {
        self.0.close();
    }
}

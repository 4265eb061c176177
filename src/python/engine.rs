//! The engine side of `headrace.Engine`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pyo3::prelude::*;
use serde_json::json;

use super::errors::HeadraceError;
use super::flow::PyFlow;
use super::flowfile::PyFlowFile;
use super::journal::Journal;
use super::setup::PySetup;
use crate::component::{Cause, DataSize, StateMap, Value, closest};
use crate::engine::durable::provenance::Retention;
use crate::engine::durable::{
    Canvas, Contexts, Delivery, Engine, Error, Id, Item, Kind, Options, Result, Scheduled, Size, Upload,
};
use crate::flowfile::FlowFile;

/// How long Ctrl-C may have to wait.
const POLL: Duration = Duration::from_millis(100);
/// What provenance calls the program that embeds the engine.
const URI: &str = "python:headrace.Engine";
const DELIVERY_BYTES: u64 = 64 << 20;

#[pyclass(frozen, name = "Engine", module = "headrace._core")]
pub struct PyEngine {
    engine: Arc<Engine>,
    journal: Arc<Journal>,
}

#[pymethods]
impl PyEngine {
    #[new]
    #[pyo3(signature = (directory, setup, *, key_file, provenance_size, provenance_age, provenance_content))]
    fn new(
        py: Python,
        directory: PathBuf,
        setup: &PySetup,
        key_file: Option<PathBuf>,
        provenance_size: &str,
        provenance_age: &str,
        provenance_content: bool,
    ) -> PyResult<Self> {
        let refuse = |cause: Cause| HeadraceError::new_err(cause.to_string());
        let (bytes, age) =
            (DataSize::parse(provenance_size).map_err(refuse)?.0, Duration::parse(provenance_age).map_err(refuse)?);
        let journal = setup.journal.clone();
        let options = Options {
            log: journal.clone(),
            retention: Retention { bytes, age, content: provenance_content },
            key_file,
            ..Options::new(setup.catalog.clone())
        };
        Ok(Self { engine: py.detach(|| Engine::open(&directory, options))?, journal })
    }

    fn folders(&self, py: Python) -> PyResult<Vec<String>> {
        self.edit(py, |canvas| Ok(canvas.root().texts(Item::EXTENSIONS).map(str::to_owned).collect()))
    }

    /// Lets flows use another set of Python types, and remembers all the folders.
    fn adopt(&self, py: Python, setup: &PySetup, folders: Vec<String>) -> PyResult<()> {
        let extensions = setup.extensions.clone();
        self.edit(py, |canvas| {
            canvas.set_catalog(canvas.catalog().clone().preferring(extensions));
            canvas.update("root", json!({Item::EXTENSIONS: folders}))
        })
    }

    fn resume(&self, py: Python) {
        py.detach(|| self.engine.canvas().converge());
    }

    fn groups(&self, py: Python) -> PyResult<Vec<String>> {
        self.edit(py, |canvas| {
            let groups = canvas.children(&canvas.root().id).filter(|item| item.kind == Kind::ProcessGroup);
            Ok(groups.map(|group| group.id.to_string()).collect())
        })
    }

    fn name(&self, py: Python, group: &str) -> PyResult<String> {
        self.edit(py, |canvas| Ok(canvas.get_as(Kind::ProcessGroup, group)?.name().to_owned()))
    }

    fn upload(&self, py: Python, flow: &PyFlow, name: Option<&str>) -> PyResult<String> {
        let (definition, parameters) = (flow.definition(), &flow.options().parameters);
        let fields = json!({"name": name.unwrap_or(definition.name())});
        let upload = Upload { definition, fields, contexts: Contexts::Separate, parameters };
        self.edit(py, |canvas| canvas.upload("root", upload).map(String::from))
    }

    fn replace(&self, py: Python, group: &str, flow: &PyFlow) -> PyResult<()> {
        let (definition, parameters) = (flow.definition(), &flow.options().parameters);
        let upload = Upload { definition, fields: json!({}), contexts: Contexts::Overwrite, parameters };
        self.edit(py, |canvas| canvas.replace(group, upload))
    }

    fn remove(&self, py: Python, group: &str) -> PyResult<()> {
        self.edit(py, |canvas| canvas.remove(group))
    }

    fn export(&self, py: Python, group: &str, include_state: bool) -> PyResult<String> {
        self.edit(py, |canvas| Ok(canvas.export(group, include_state, true)?.to_string()))
    }

    fn start(&self, py: Python, group: &str) -> PyResult<()> {
        self.edit(py, |canvas| canvas.start_group(group))
    }

    fn stop(&self, py: Python, group: &str, timeout: Option<Duration>) -> PyResult<()> {
        let nodes = self.edit(py, |canvas| canvas.stop_group(group))?;
        patiently(py, timeout, |slice| Ok(self.engine.await_stopped(&nodes, slice)?.then_some(())))?;
        self.edit(py, |canvas| {
            within(canvas, group, Kind::Processor)
                .iter()
                .try_for_each(|processor| canvas.terminate(processor).map(drop))?;
            canvas.schedule(&within(canvas, group, Kind::ControllerService), Scheduled::Stopped)
        })
    }

    /// Waits until all that is left in the group is at its own output ports.
    fn wait(&self, py: Python, group: &str, timeout: Option<Duration>) -> PyResult<bool> {
        let inner = self.edit(py, |canvas| {
            let is_exit = |node: &Arc<Item>| node.kind == Kind::OutputPort && node.group.as_deref() == Some(group);
            let leads_out =
                |id: &Id| canvas.get(id).and_then(|it| canvas.get(it.end("destination"))).is_ok_and(is_exit);
            Ok(within(canvas, group, Kind::Connection).into_iter().filter(|id| !leads_out(id)).collect::<Vec<_>>())
        })?;
        Ok(patiently(py, timeout, |slice| Ok(self.engine.await_empty(&inner, slice)?.then_some(())))?.is_some())
    }

    #[pyo3(signature = (group, name, *, output))]
    fn port(&self, py: Python, group: &str, name: Option<&str>, output: bool) -> PyResult<String> {
        let kind = if output { Kind::OutputPort } else { Kind::InputPort };
        self.edit(py, |canvas| {
            the_one(canvas.children(group).filter(|it| it.kind == kind), kind.word(), name).map(String::from)
        })
    }

    fn send(&self, py: Python, port: &str, items: Vec<Bound<PyAny>>, timeout: Option<Duration>) -> PyResult<bool> {
        let (port, inputs) = (Id::from(port), items.iter().map(PyFlowFile::of).collect::<PyResult<Vec<_>>>()?);
        if patiently(py, timeout, |slice| Ok(self.engine.await_room(&port, slice)?.then_some(())))?.is_none() {
            return Ok(false);
        }
        let files = inputs.into_iter().map(|input| FlowFile::from_parts(input.attributes, input.content));
        py.detach(|| self.engine.send(&port, files.collect(), URI))?;
        Ok(true)
    }

    fn take(&self, py: Python, port: &str, most: u64, timeout: Option<Duration>) -> PyResult<Option<PyDelivery>> {
        let (port, most) = (Id::from(port), Size { files: most, bytes: DELIVERY_BYTES });
        let delivery = patiently(py, timeout, |slice| self.engine.take(&port, most, slice))?;
        Ok(delivery.map(|delivery| PyDelivery(Mutex::new(Some(delivery)))))
    }

    /// As JSON.
    fn totals(&self, py: Python, group: &str) -> PyResult<String> {
        Ok(json!(py.detach(|| self.engine.totals(group, true))?).to_string())
    }

    fn queued(&self, py: Python, group: &str) -> PyResult<u64> {
        self.edit(py, |canvas| {
            let status = self.engine.status();
            Ok(within(canvas, group, Kind::Connection)
                .iter()
                .map(|id| status.queues[id].diagnostics.size().files)
                .sum())
        })
    }

    fn state(&self, py: Python, group: &str, component: &str) -> PyResult<StateMap> {
        self.edit(py, |canvas| {
            let candidates = canvas.descendants(group).filter(|item| item.kind.is_configurable());
            Ok(StateMap::clone(&canvas.state(&the_one(candidates, "processor or service", Some(component))?)))
        })
    }

    fn counters(&self, py: Python, group: &str) -> PyResult<BTreeMap<String, i64>> {
        self.edit(py, |canvas| {
            let counts = |id: &Id| id == group || canvas.descendants(group).any(|item| item.id == *id);
            let mut totals = BTreeMap::new();
            for (_, name, total) in self.engine.counters().into_iter().filter(|(id, ..)| counts(id)) {
                totals.entry(name.into()).and_modify(|sum: &mut i64| *sum = sum.wrapping_add(total)).or_insert(total);
            }
            Ok(totals)
        })
    }

    /// How many commits there have been, and the seconds that they took.
    fn commits(&self, py: Python) -> (u64, f64) {
        let commits = py.detach(|| self.engine.status()).commits;
        (commits.done, commits.time.as_secs_f64())
    }

    fn flush_log(&self, py: Python) -> PyResult<()> {
        self.journal.flush(py)
    }

    fn close(&self, py: Python) -> PyResult<()> {
        Ok(py.detach(|| self.engine.close())?)
    }
}

impl PyEngine {
    fn edit<T: Send>(&self, py: Python, edit: impl FnOnce(&mut Canvas) -> Result<T> + Send) -> PyResult<T> {
        Ok(py.detach(|| edit(&mut self.engine.canvas()))?)
    }
}

/// Waits in slices, so that Ctrl-C is heard. `None` if the time ran out.
fn patiently<T: Send>(
    py: Python,
    timeout: Option<Duration>,
    wait: impl Fn(Duration) -> Result<Option<T>> + Sync,
) -> PyResult<Option<T>> {
    let began = Instant::now();
    loop {
        let left = timeout.map_or(Duration::MAX, |timeout| timeout.saturating_sub(began.elapsed()));
        let answer = py.detach(|| wait(left.min(POLL)))?;
        if answer.is_some() || left <= POLL {
            return Ok(answer);
        }
        py.check_signals()?;
    }
}

fn within(canvas: &Canvas, group: &str, kind: Kind) -> Vec<Id> {
    canvas.descendants(group).filter(|item| item.kind == kind).map(|item| item.id.clone()).collect()
}

/// The candidate with this name or identifier or, if none is given, the only one.
fn the_one<'a>(candidates: impl Iterator<Item = &'a Arc<Item>>, kind: &str, name: Option<&str>) -> Result<Id> {
    let candidates: Vec<_> = candidates.collect();
    let is_meant =
        |item: &&&Arc<Item>| name.is_none_or(|name| [item.name(), item.text("identifier"), &item.id].contains(&name));
    let names = || candidates.iter().map(|item| item.name());
    Err(Error::Invalid(match (&candidates.iter().filter(is_meant).collect::<Vec<_>>()[..], name) {
        ([only], _) => return Ok(only.id.clone()),
        ([], None) => format!("the group has no {kind}"),
        ([], Some(name)) => match closest(name, names()) {
            Some(close) => format!("the group has no {kind} {name:?}; did you mean {close:?}?"),
            None => format!("the group has no {kind} {name:?}; it has {:?}", names().collect::<Vec<_>>()),
        },
        (_, None) => format!("name the {kind}, one of {:?}", names().collect::<Vec<_>>()),
        (_, Some(name)) => format!("more than one {kind} is named {name:?}; give its identifier"),
    }))
}

#[pyclass(frozen, name = "Delivery", module = "headrace._core")]
pub struct PyDelivery(Mutex<Option<Delivery>>);

#[pymethods]
impl PyDelivery {
    fn files(&self) -> Vec<PyFlowFile> {
        self.0.lock().iter().flat_map(Delivery::files).map(|file| file.snapshot().into()).collect()
    }

    #[pyo3(signature = (*, acknowledge))]
    fn end(&self, py: Python, acknowledge: bool) {
        let delivery = self.0.lock().take();
        py.detach(|| delivery.into_iter().filter(|_| acknowledge).for_each(|delivery| delivery.acknowledge(URI)));
    }
}

//! A flow definition, in and out of Python.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::{Value, json};

use super::errors::invalid;
use super::setup::PySetup;
use crate::flow::Definition;
use crate::flow::definition::model::{Component, Group, Port, RemoteGroup};
use crate::flow::definition::remote;

#[pyclass(frozen, name = "Definition", module = "headrace._core")]
pub struct PyDefinition(pub Definition);

#[pymethods]
impl PyDefinition {
    /// Reads a path or a URL.
    #[staticmethod]
    fn load(py: Python, source: PathBuf) -> PyResult<Self> {
        py.detach(|| Definition::load(&source)).map(Self).map_err(|problem| invalid(vec![problem]))
    }

    #[staticmethod]
    fn parse(py: Python, text: &str) -> PyResult<Self> {
        py.detach(|| Definition::from_bytes(text.as_bytes())).map(Self).map_err(|error| invalid(vec![error.into()]))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    fn text_with_secrets(&self) -> String {
        self.0.to_text()
    }

    /// The JSON document, without its sensitive values.
    fn document<'py>(&self, py: Python<'py>, setup: &PySetup) -> PyResult<Bound<'py, PyAny>> {
        let document =
            py.detach(|| self.0.to_complete_json(&setup.catalog)).map_err(|problem| invalid(vec![problem]))?;
        Ok(pythonize::pythonize(py, &document)?)
    }

    /// What a picture needs of the top group, whatever document it came in.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &outline(&self.0.flow().root))?)
    }
}

/// Lists nodes in the order of the compiled graph, which is all that tells apart the copies of a group.
fn outline(group: &Group) -> Value {
    let node = |kind: &str, id: &str, name: &str, type_name: &str, state: Option<&str>| {
        let disabled = state == Some("DISABLED");
        json!({ "kind": kind, "id": id, "name": name, "type": type_name, "disabled": disabled })
    };
    let port = |kind: &str, it: &Port| node(kind, &it.identifier, &it.name, "", it.scheduled_state.as_deref());
    let output =
        |it: &Port| port(if it.port_function.as_deref() == Some("FAILURE") { "failure" } else { "output" }, it);
    let owns = |remote: &RemoteGroup, it: &Component| {
        let mut ports = remote.input_ports.iter().chain(&remote.output_ports);
        remote::is_port(&it.type_name) && ports.any(|port| port.identifier == it.identifier)
    };
    let processor = |it: &Component| match group.remote_process_groups.iter().find(|remote| owns(remote, it)) {
        Some(remote) => node("remote", &it.identifier, &remote.name, &it.name, it.scheduled_state.as_deref()),
        None => node("processor", &it.identifier, &it.name, &it.type_name, it.scheduled_state.as_deref()),
    };
    let nodes = (group.input_ports.iter().map(|it| port("input", it)))
        .chain(group.output_ports.iter().map(output))
        .chain(group.processors.iter().map(processor))
        .chain(group.funnels.iter().map(|it| port("funnel", it)));
    let unconnected = |remote: &&RemoteGroup| !group.processors.iter().any(|it| owns(remote, it));
    let remotes = group.remote_process_groups.iter().filter(unconnected).map(|remote| remote.name.as_str());
    let connections = group.connections.iter().map(|it| {
        let [source, destination] = [&it.source, &it.destination].map(|end| json!([end.group_id, end.id]));
        let relationships = &it.selected_relationships;
        json!({ "id": it.identifier, "source": source, "destination": destination, "relationships": relationships })
    });
    json!({
        "id": group.identifier,
        "name": group.name,
        "nodes": Value::from_iter(nodes),
        "groups": Value::from_iter(group.process_groups.iter().map(outline)),
        "remotes": Value::from_iter(remotes),
        "connections": Value::from_iter(connections),
    })
}

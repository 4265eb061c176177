//! What a run tells about itself, as the tuples that `headrace._report` gives names to.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::flowfile::PyFlowFile;
use crate::component::{ComponentRef, Relationship, TransitKind};
use crate::engine::stateless::{Report, Sent, TraceStep};
use crate::flow::{Graph, Role};
use crate::flowfile::{Origin, Text};

/// It keeps what it needs of the graph, and so keeps no worker alive.
#[pyclass(frozen, name = "Report", module = "headrace._core")]
pub struct PyReport {
    report: Report,
    /// Each node with its relationships. A port or a funnel has one, with no name.
    nodes: Vec<(ComponentRef, Vec<Relationship>)>,
    connections: Vec<(Text, usize, usize)>,
}

impl PyReport {
    pub fn new(report: Report, graph: &Graph) -> Self {
        let relationships = |role: &Role| match role {
            Role::Processor(station) => station.relationships.clone(),
            _ => vec![Relationship::fixed("")],
        };
        let nodes = graph.nodes.iter().map(|node| (node.component.clone(), relationships(&node.role))).collect();
        let connections =
            graph.connections.iter().map(|edge| (edge.id.clone(), edge.source, edge.destination)).collect();
        Self { report, nodes, connections }
    }

    fn sent<'a>(&'a self, node: usize, sent: &'a Sent) -> impl for<'py> IntoPyObject<'py> + 'a {
        let (origin, parents) = lineage(sent.origin.as_ref());
        let relationship = self.nodes[node].1[sent.relationship].name();
        (PyFlowFile::from(sent.file.snapshot()), relationship, sent.connection, origin, parents, sent.penalized)
    }
}

#[pymethods]
impl PyReport {
    fn counters(&self) -> BTreeMap<&str, i64> {
        self.report.counters.iter().map(|(name, total)| (name.as_str(), *total)).collect()
    }

    fn nodes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let rows = self.nodes.iter().zip(&self.report.nodes).map(|((node, relationships), tally)| {
            let routed: BTreeMap<_, _> = relationships.iter().map(Relationship::name).zip(&tally.routed).collect();
            (node.id.as_str(), node.label(), node.type_name.as_str(), tally.taken, routed, tally.busy.as_secs_f64())
        });
        rows.collect::<Vec<_>>().into_pyobject(py)
    }

    fn connections(&self) -> Vec<(&str, usize, usize, u64)> {
        let counted = self.connections.iter().zip(&self.report.connections);
        counted.map(|((id, source, destination), count)| (id.as_str(), *source, *destination, *count)).collect()
    }

    /// When each step ended, in microseconds since the epoch.
    fn moments(&self) -> Vec<i64> {
        self.report.trace.iter().map(|step| step.at.as_microsecond()).collect()
    }

    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let rows = self.report.trace.iter().map(|TraceStep { node, taken, sent, removed, transits, .. }| {
            let taken: Vec<_> = taken.iter().map(|file| PyFlowFile::from(file.snapshot())).collect();
            let sent: Vec<_> = sent.iter().map(|sent| self.sent(*node, sent)).collect();
            let transits = transits.iter().map(|transit| (word(transit.kind), transit.flowfile.as_str(), &transit.uri));
            (*node, taken, sent, texts(removed), transits.collect::<Vec<_>>())
        });
        rows.collect::<Vec<_>>().into_pyobject(py)
    }
}

/// How a new FlowFile was made, and from which.
pub fn lineage(origin: Option<&Origin>) -> (Option<&'static str>, Vec<&str>) {
    match origin {
        None => (None, Vec::new()),
        Some(Origin::Created) => (Some("create"), Vec::new()),
        Some(Origin::Forked(parent)) => (Some("fork"), vec![parent.as_str()]),
        Some(Origin::Cloned(parent)) => (Some("clone"), vec![parent.as_str()]),
        Some(Origin::Joined(parents)) => (Some("join"), texts(parents)),
    }
}

pub fn texts(texts: &[Text]) -> Vec<&str> {
    texts.iter().map(Text::as_str).collect()
}

pub fn word(kind: TransitKind) -> &'static str {
    match kind {
        TransitKind::Receive => "receive",
        TransitKind::Fetch => "fetch",
        TransitKind::Send => "send",
    }
}

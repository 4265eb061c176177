//! The FlowFiles of one request, and the outcomes that a driver gives for them.

use std::io::Write;
use std::sync::Arc;

use bytes::Bytes;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyString};

use super::channel::Channel;
use super::flowfile::InputFlowFile;
use super::messages::Messages;
use crate::flowfile::{Attributes, Content, ContentWriter, Text};
use crate::python::flowfile::PyFlowFile;
use crate::python::processor::protocol::{Outcome, Output, Remarks};
use crate::python::processor::wire::{BUFFER_SIZE, Input};

/// Each sending wakes the engine, which then takes a core from a worker.
const MOST_UNSENT: u64 = 512 << 10;

#[pyclass(module = "headrace._core")]
pub struct Batch {
    inputs: std::vec::IntoIter<Input>,
    current: Option<Py<InputFlowFile>>,
    outcomes: Vec<Outcome>,
    /// In a worker, outcomes leave as they mount up, so that the engine reads them while the rest are being made.
    engine: Option<Arc<Channel>>,
    unsent_bytes: u64,
}

impl Batch {
    pub fn new(inputs: Vec<Input>, engine: Option<Arc<Channel>>) -> Self {
        let outcomes = Vec::with_capacity(inputs.len());
        Self { inputs: inputs.into_iter(), current: None, outcomes, engine, unsent_bytes: 0 }
    }

    pub fn finish(&mut self) -> Vec<Outcome> {
        self.current = None;
        std::mem::take(&mut self.outcomes)
    }

    fn push(&mut self, py: Python<'_>, outcome: Outcome) -> PyResult<()> {
        if let Outcome::Done(outputs) = &outcome {
            self.unsent_bytes +=
                outputs.iter().filter_map(|output| output.content.as_ref()).map(Content::len).sum::<u64>();
        }
        self.outcomes.push(outcome);
        if let Some(engine) = self.engine.as_deref()
            && self.unsent_bytes >= MOST_UNSENT
        {
            let outcomes = &self.outcomes;
            py.detach(|| engine.send(|encoder| outcomes.iter().try_for_each(|each| encoder.outcome(each))))?;
            self.outcomes.clear();
            self.unsent_bytes = 0;
        }
        Ok(())
    }
}

#[pymethods]
impl Batch {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Py<InputFlowFile>>> {
        self.current = self.inputs.next().map(|input| Py::new(py, InputFlowFile::new(input))).transpose()?;
        Ok(self.current.as_ref().map(|file| file.clone_ref(py)))
    }

    /// One output, for the FlowFile that was taken last.
    #[pyo3(signature = (relationship, attributes, contents, /))]
    fn put(&mut self, relationship: &Bound<PyAny>, attributes: &Bound<PyAny>, contents: &Bound<PyAny>) -> PyResult<()> {
        let unchanged = self.current.as_ref().is_some_and(|file| file.get().has_given(contents));
        let output = output(relationship, attributes, Some(contents).filter(|_| !unchanged))?;
        self.push(relationship.py(), Outcome::Done(vec![output]))
    }

    /// Any number of outputs, for the next FlowFile that has no outcome.
    fn put_all(&mut self, py: Python<'_>, outputs: Vec<(Bound<PyAny>, Bound<PyAny>, Bound<PyAny>)>) -> PyResult<()> {
        let outputs =
            outputs.iter().map(|(relationship, attributes, contents)| output(relationship, attributes, Some(contents)));
        self.push(py, Outcome::Done(outputs.collect::<PyResult<_>>()?))
    }

    /// As `put_all`, for the `Output`s of a shipped processor.
    fn put_shipped(&mut self, py: Python<'_>, outputs: Vec<Bound<PyAny>>, failed: bool) -> PyResult<()> {
        let outputs = outputs.iter().map(|made| shipped_output(made, failed));
        self.push(py, Outcome::Done(outputs.collect::<PyResult<_>>()?))
    }

    fn fail(&mut self, py: Python<'_>, traceback: String, exception: Bound<PyAny>) -> PyResult<()> {
        let exception = self.engine.is_none().then(|| Arc::new(PyErr::from_value(exception)) as _);
        self.push(py, Outcome::Raised { traceback, exception })
    }
}

fn output(relationship: &Bound<PyAny>, attributes: &Bound<PyAny>, contents: Option<&Bound<PyAny>>) -> PyResult<Output> {
    Ok(Output {
        relationship: text(relationship, || "the relationship".into())?,
        attributes: pairs(attributes)?,
        content: contents.map(content).transpose()?.flatten(),
        remarks: Remarks::default(),
    })
}

fn shipped_output(made: &Bound<PyAny>, failed: bool) -> PyResult<Output> {
    let py = made.py();
    let sent_to = made.getattr(intern!(py, "sent_to"))?;
    let sent = !sent_to.is_none();
    let uri = if sent { sent_to } else { made.getattr(intern!(py, "came_from"))? };
    let uri = if uri.is_none() { Text::default() } else { text(&uri, || "a URI".into())? };
    let penalized = made.getattr(intern!(py, "penalize"))?.is_truthy()?;
    let (relationship, attributes) = (intern!(py, "relationship"), intern!(py, "attributes"));
    let content = made.getattr(intern!(py, "content"))?;
    let messages = content.cast_exact::<Messages>().ok().map(|messages| messages.get().0.clone());
    let content = messages.is_none().then_some(&content);
    let remarks = Remarks { penalized, failed, sent, uri, messages };
    Ok(Output { remarks, ..output(&made.getattr(relationship)?, &made.getattr(attributes)?, content)? })
}

/// The entries of a mapping from strings to strings, without those whose value is `None`.
pub fn pairs(mapping: &Bound<PyAny>) -> PyResult<Vec<(Text, Text)>> {
    let mut pairs = Vec::new();
    let mut add = |(name, value): (Bound<PyAny>, Bound<PyAny>)| -> PyResult<()> {
        if !value.is_none() {
            let name = text(&name, || "an attribute's name".into())?;
            let value = text(&value, || format!("the attribute {name:?}"))?;
            pairs.push((name, value));
        }
        Ok(())
    };
    if let Ok(dict) = mapping.cast::<PyDict>() {
        dict.iter().try_for_each(add)?;
    } else if !mapping.is_none() {
        let items = mapping.call_method0("items").map_err(|_| mistyped("the attributes", "a dict", mapping))?;
        items.try_iter()?.try_for_each(|item| add(item?.extract()?))?;
    }
    Ok(pairs)
}

pub fn text(value: &Bound<PyAny>, what: impl FnOnce() -> String) -> PyResult<Text> {
    let string = value.cast::<PyString>().map_err(|_| mistyped(&what(), "a str", value))?;
    Ok(Text::new(string.to_string_lossy()))
}

pub fn content(contents: &Bound<PyAny>) -> PyResult<Option<Content>> {
    if contents.is_none() || contents.is_exact_instance_of::<InputFlowFile>() {
        return Ok(None);
    }
    if let Ok(file) = contents.cast_exact::<PyFlowFile>() {
        return Ok(Some(file.get().content.clone()));
    }
    let bytes = bytes(contents, "the contents")?;
    Ok(Some(if bytes.len() < BUFFER_SIZE { bytes.to_vec().into() } else { Bytes::from_owner(bytes).into() }))
}

fn bytes(value: &Bound<PyAny>, what: &str) -> PyResult<PyBackedBytes> {
    value.extract().map_err(|_| mistyped(what, "str or bytes", value))
}

fn mistyped(what: &str, expected: &str, value: &Bound<PyAny>) -> PyErr {
    let actual = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("{what} must be {expected}, not {actual}"))
}

/// Collects content a piece at a time, into a file if it is large.
#[pyfunction]
pub fn spool(pieces: &Bound<PyAny>) -> PyResult<PyFlowFile> {
    let mut writer = ContentWriter::default();
    for piece in pieces.try_iter()? {
        let piece = piece?;
        match piece.cast::<PyString>() {
            Ok(text) => writer.write_all(text.to_str()?.as_bytes())?,
            Err(_) => writer.write_all(&bytes(&piece, "a piece of content")?)?,
        }
    }
    Ok(PyFlowFile::from_parts(Attributes::default(), writer.finish()?))
}

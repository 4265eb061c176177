//! The FlowFile that `transform` is given.

use std::io;
use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyBytes, PyType};

use crate::flowfile::{Attributes, Content, FILENAME, UUID};
use crate::java::text::hash_order;
use crate::python::flowfile::PyFlowFile;
use crate::python::large_bytes;
use crate::python::processor::wire::{Body, Input};

#[pyclass(frozen, module = "headrace._core")]
pub struct InputFlowFile {
    pub attributes: Attributes,
    body: Body,
    /// Kept so that content which comes back as it was is known at a glance.
    bytes: OnceLock<Py<PyBytes>>,
}

impl InputFlowFile {
    pub fn new(Input { attributes, body }: Input) -> Self {
        Self { attributes, body, bytes: OnceLock::new() }
    }

    /// Whether this is the very object that `getContentsAsBytes` gave.
    pub fn has_given(&self, object: &Bound<PyAny>) -> bool {
        self.bytes.get().is_some_and(|bytes| object.is(bytes))
    }

    fn content(&self) -> io::Result<Content> {
        match &self.body {
            Body::Here(content) => Ok(content.clone()),
            Body::InFile(path, range) => match Content::borrow_file(path)? {
                whole if whole.len() >= range.end => Ok(whole.slice(range.clone())),
                _ => Err(io::Error::other(format!("{} has changed since it entered the flow", path.display()))),
            },
        }
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        if let Body::Here(content) = &self.body
            && let Some(bytes) = content.as_slice()
        {
            return Ok(PyBytes::new(py, bytes));
        }
        Ok(large_bytes::read(py, &py.detach(|| self.content())?)??)
    }
}

#[pymethods]
impl InputFlowFile {
    #[pyo3(name = "getContentsAsBytes")]
    fn bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        if let Some(bytes) = self.bytes.get() {
            return Ok(bytes.bind(py).clone());
        }
        let bytes = self.read(py)?;
        Ok(self.bytes.get_or_init(|| bytes.unbind()).bind(py).clone())
    }

    #[pyo3(name = "getContentsAsReader")]
    fn reader<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let stream = Bound::new(py, self._as_flowfile(false)?)?.call_method0("open")?;
        py.import("headrace._host.readers")?.call_method1("BufferedReader", (stream,))
    }

    #[pyo3(name = "getSize")]
    fn size(&self) -> u64 {
        match &self.body {
            Body::Here(content) => content.len(),
            Body::InFile(_, range) => range.end - range.start,
        }
    }

    #[pyo3(name = "getAttribute", signature = (name, /))]
    fn attribute(&self, name: Option<&str>) -> Option<&str> {
        self.attributes.get(name?)
    }

    #[pyo3(name = "getAttributes")]
    fn all_attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        static MAP: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let mut entries: Vec<_> = self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        hash_order(&mut entries, |(name, _)| name);
        MAP.import(py, "headrace._host.java", "Map")?.call1((entries.into_py_dict(py)?,))
    }

    #[pyo3(name = "toString")]
    fn java_string(&self) -> String {
        let [uuid, filename] = [UUID, FILENAME].map(|name| self.attributes.get(name).unwrap_or_default());
        format!("FlowFile[id={uuid}, filename={filename}, size={}]", self.size())
    }

    #[pyo3(signature = (*, guarded = false))]
    fn _as_flowfile(&self, guarded: bool) -> PyResult<PyFlowFile> {
        Ok(PyFlowFile::from_parts(self.attributes.clone(), self.content()?).guarded(guarded))
    }

    fn __repr__(&self) -> String {
        self.java_string()
    }
}

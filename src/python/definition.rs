//! A flow definition, in and out of Python.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::errors::invalid;
use super::processor::{Options, PythonExtensions};
use crate::flow::Definition;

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

    /// The JSON document, without its sensitive values.
    fn document<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let shipped = PythonExtensions::new(py, Vec::new(), Options::default())?;
        let catalog = crate::processors::catalog().with_extensions(std::sync::Arc::new(shipped));
        Ok(pythonize::pythonize(py, &self.0.to_json(&catalog))?)
    }
}

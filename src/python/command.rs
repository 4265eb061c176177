//! The `headrace` command's way into the interpreter that it runs in.

use std::ffi::OsString;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::errors::HeadraceError;
use super::processor::{Options, PythonExtensions};
use crate::cli::{self, Interpreter, PythonOptions};
use crate::component::Catalog;

struct Embedding;

impl Interpreter for Embedding {
    fn catalog(&self, options: &PythonOptions) -> Result<Catalog, String> {
        let processes = options.processes.iter().cloned().collect();
        let settings = Options { host_environment: options.host_environment, processes };
        let extensions = Python::attach(|py| {
            PythonExtensions::new(py, options.extensions.clone(), settings).map_err(|error| error.value(py).to_string())
        })?;
        for warning in extensions.warnings() {
            eprintln!("warning: {warning}");
        }
        Ok(crate::processors::catalog().with_extensions(Arc::new(extensions)))
    }

    fn interrupted(&self) -> bool {
        Python::attach(|py| py.check_signals().is_err())
    }

    fn call(&self, module: &str, function: &str, arguments: serde_json::Value) -> Result<String, String> {
        let call = |py: Python| -> PyResult<String> {
            let keywords = pythonize::pythonize(py, &arguments)?.cast_into::<PyDict>()?;
            py.import(module)?.call_method(function, (), Some(&keywords))?.extract()
        };
        Python::attach(|py| {
            call(py).map_err(|error| match error.is_instance_of::<HeadraceError>(py) {
                true => error.value(py).to_string(),
                // Any other exception makes little sense without its type.
                false => error.to_string(),
            })
        })
    }
}

/// Runs the command, and gives its exit status.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| cli::main(arguments, &Embedding))
}

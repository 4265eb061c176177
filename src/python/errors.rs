//! The engine's errors as the exceptions of `headrace._errors`.

use std::any::Any;
use std::sync::Arc;

use pyo3::prelude::*;

use super::flowfile::PyFlowFile;
use crate::component::{Context, Error, Problem};
use crate::engine::durable;
use crate::engine::stateless::{Failure, Fault};

pyo3::import_exception!(headrace._errors, HeadraceError);
pyo3::import_exception!(headrace._errors, InvalidFlow);
pyo3::import_exception!(headrace._errors, FlowFailed);
pyo3::import_exception!(headrace._errors, ExpressionError);

/// One reason that a flow cannot run.
#[pyclass(frozen, name = "Problem", module = "headrace")]
pub struct PyProblem(pub Problem);

#[pymethods]
impl PyProblem {
    /// The name of the component that has the problem.
    #[getter]
    fn component(&self) -> &str {
        self.0.component.label()
    }

    #[getter]
    fn component_id(&self) -> &str {
        &self.0.component.id
    }

    #[getter]
    fn property(&self) -> Option<&str> {
        self.0.property.as_deref()
    }

    /// `unreadable`, `unsupported`, `environment` or `invalid`.
    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    #[getter]
    fn cause(&self) -> String {
        self.0.cause.to_string()
    }

    #[getter]
    fn fix(&self) -> String {
        self.0.cause.remedy()
    }

    /// The place, the cause and the fix together.
    #[getter]
    fn message(&self) -> String {
        self.0.to_string()
    }

    fn __str__(&self) -> String {
        self.message()
    }

    fn __repr__(&self) -> String {
        format!("<Problem {}: {}>", self.kind(), self.0.to_string().replace("\n ", ";"))
    }
}

pub fn problems(problems: Vec<Problem>) -> Vec<PyProblem> {
    problems.into_iter().map(PyProblem).collect()
}

impl From<durable::Error> for PyErr {
    fn from(error: durable::Error) -> Self {
        match error {
            durable::Error::Problems(problems) => invalid(problems),
            other => HeadraceError::new_err(other.to_string()),
        }
    }
}

pub fn invalid(found: Vec<Problem>) -> PyErr {
    InvalidFlow::new_err((problems(found),))
}

/// The exception that a user's code raised in this process, out of the engine's wrapping.
pub fn unwrap_exception(py: Python, exception: Option<&Arc<dyn Any + Send + Sync>>) -> Option<PyErr> {
    let exception = exception?;
    let object = exception.downcast_ref::<Py<PyAny>>().map(|object| PyErr::from_value(object.bind(py).clone()));
    object.or_else(|| Some(exception.downcast_ref::<PyErr>()?.clone_ref(py)))
}

/// Chains the user's own exception, if there is one. An interrupt or an exit is no failure, and comes out as itself.
pub fn caused_by(py: Python, failure: PyErr, error: &Error) -> PyErr {
    let Error::UserCode { exception, .. } = error else {
        return failure;
    };
    match unwrap_exception(py, exception.as_ref()) {
        Some(interrupt) if !interrupt.is_instance_of::<pyo3::exceptions::PyException>(py) => interrupt,
        cause => {
            failure.set_cause(py, cause);
            failure
        }
    }
}

pub fn failed(py: Python, failure: Failure) -> PyErr {
    let (message, Failure { fault, acknowledged, unacknowledged }) = (failure.to_string(), failure);
    let component = fault.component().map(|component| component.label().to_owned());
    let (cause, port, file) = match &fault {
        Fault::FailurePort { file, .. } => {
            (fault.to_string(), component.clone(), Some(PyFlowFile::from(file.snapshot())))
        }
        Fault::Component { cause, .. } => (cause.clone(), None, None),
        _ => (fault.to_string(), None, None),
    };
    let inputs: Vec<_> = unacknowledged.into_iter().map(PyFlowFile::from).collect();
    let id = fault.component().map(|component| component.id.as_str().to_owned());
    let exception = FlowFailed::new_err((message, cause, component, port, file, acknowledged, inputs, id));
    match &fault {
        Fault::Component { error, .. } => caused_by(py, exception, error),
        _ => exception,
    }
}

pub fn rolled_back(py: Python, context: &Context, error: &Error) -> PyErr {
    let (component, cause) = (context.component(), context.redact(error.to_string()));
    let failure = FlowFailed::new_err((format!("{component}: {cause}"), cause, component.label().to_owned()));
    caused_by(py, failure, error)
}

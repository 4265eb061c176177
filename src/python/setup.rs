//! What a `Flow` and a `Runner` both stand on: a catalog with its Python types, a log and a clock.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::errors::invalid;
use super::journal::Journal;
use super::processor::{Options, PythonExtensions};
use crate::component::{Catalog, Clock, ComponentRef, Configuration, Context, Host, Problem, Recipe};
use crate::expression::{Bindings, Parameter};
use crate::flowfile::Text;

#[pyclass(frozen, name = "Setup", module = "headrace._core")]
pub struct PySetup {
    pub catalog: Catalog,
    pub host: Host,
    pub journal: Arc<Journal>,
    pub extensions: Arc<PythonExtensions>,
}

#[pymethods]
impl PySetup {
    #[new]
    #[pyo3(signature = (extensions, on_log, *, host_environment, processes, clock = None))]
    fn new(
        py: Python,
        extensions: Vec<PathBuf>,
        on_log: Py<PyAny>,
        host_environment: bool,
        processes: HashMap<String, usize>,
        clock: Option<&PyClock>,
    ) -> PyResult<Self> {
        let extensions = Arc::new(PythonExtensions::new(py, extensions, Options { host_environment, processes })?);
        let catalog = crate::processors::catalog().with_extensions(extensions.clone());
        let journal = Arc::new(Journal::new(on_log));
        let clock = clock.map(|clock| clock.0.clone()).unwrap_or_default();
        Ok(Self { catalog, host: Host { clock, logs: journal.clone(), ..Host::default() }, journal, extensions })
    }

    fn add_class(&self, class: &Bound<PyAny>) -> PyResult<String> {
        self.extensions.add_class(class)
    }

    fn warnings(&self) -> Vec<String> {
        self.extensions.warnings()
    }

    /// A type's spec; its relationships, if these properties settle them; and whether the type could be loaded.
    #[pyo3(signature = (type_name, properties, *, service))]
    fn describe<'py>(
        &self,
        py: Python<'py>,
        type_name: &str,
        properties: Vec<(String, String)>,
        service: bool,
    ) -> PyResult<(Bound<'py, PyAny>, Option<Vec<String>>, bool)> {
        let context = Context::new(ComponentRef::of_class(type_name, "", ""), &self.host);
        let configuration = Configuration { properties: texts(properties), ..Configuration::default() };
        let described = py.detach(|| {
            if service {
                return Ok((self.catalog.service(type_name)?.spec, None, true));
            }
            let factory = self.catalog.processor(type_name, None, &context);
            match factory.and_then(|factory| Recipe::new(factory, configuration, context.clone())) {
                Ok(recipe) => {
                    let relationships = recipe.build().ok().map(|processor| recipe.relationships(&*processor));
                    Ok((recipe.spec, relationships.map(|all| all.iter().map(ToString::to_string).collect()), true))
                }
                Err(cause) => self.catalog.extension(type_name).map(|spec| (spec, None, false)).ok_or(cause),
            }
        });
        let (spec, relationships, loaded) =
            described.map_err(|cause| invalid(vec![Problem::new(context.component(), cause)]))?;
        Ok((pythonize::pythonize(py, &spec)?, relationships, loaded))
    }

    fn set_log_level(&self, level: u32) {
        self.journal.set_threshold(level);
    }
}

/// A clock that moves only when it is told to.
#[pyclass(frozen, name = "Clock", module = "headrace._core")]
pub struct PyClock(Clock);

#[pymethods]
impl PyClock {
    /// Moments are microseconds since the epoch.
    #[new]
    fn new(start: i64) -> PyResult<Self> {
        let start =
            jiff::Timestamp::from_microsecond(start).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self(Clock::manual(start)))
    }

    fn now(&self) -> i64 {
        self.0.now().as_microsecond()
    }

    fn advance(&self, by: Duration) {
        self.0.advance(by);
    }
}

pub fn texts(properties: Vec<(String, String)>) -> IndexMap<Text, Text> {
    properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

pub fn bindings(parameters: HashMap<String, Option<String>>) -> Bindings {
    let parameters = parameters.into_iter().map(|(name, value)| (name, Parameter { value, sensitive: false }));
    Bindings { parameters: parameters.collect(), ..Bindings::default() }
}

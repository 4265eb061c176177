//! A property's value as a processor reads it. Its expressions are parsed once, when the processor is scheduled.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString};

use super::batch::pairs;
use super::flowfile::InputFlowFile;
use crate::component::{DataSize, Value};
use crate::expression::{self, Expression, Parameter};
use crate::flowfile::Attributes;
use crate::java::regex::Regex;

/// The parameters and variables of one processor.
#[pyclass(frozen, module = "headrace._core")]
pub struct Bindings(expression::Bindings);

#[pymethods]
impl Bindings {
    #[new]
    fn new(parameters: HashMap<String, Option<String>>, variables: HashMap<String, String>) -> Self {
        let parameters = parameters.into_iter().map(|(name, value)| (name, Parameter { value, sensitive: false }));
        Self(expression::Bindings { parameters: parameters.collect(), variables })
    }

    fn compile(
        &self,
        py: Python<'_>,
        text: Option<&str>,
        evaluates: bool,
        referent: Py<PyAny>,
    ) -> PyResult<PropertyValue> {
        let Some(text) = text else {
            return Ok(PropertyValue::plain(None, Some(referent)));
        };
        let parsed = Expression::parse(text, &self.0);
        let expression = if evaluates { Some(parsed.map_err(value_error)?) } else { parsed.ok() };
        let expression = expression.filter(|expression| expression.constant().is_none());
        // Only the text of `newPropertyValue` can name a parameter that is not here, and NiFi leaves that as it is.
        let value = PyString::new(py, self.0.substitute(text).as_deref().unwrap_or(text));
        Ok(PropertyValue {
            has_expression: expression.is_some(),
            expression: expression.filter(|_| evaluates),
            ..PropertyValue::plain(Some(value.unbind()), Some(referent))
        })
    }
}

#[pyclass(frozen, module = "headrace._core")]
pub struct PropertyValue {
    #[pyo3(get)]
    value: Option<Py<PyString>>,
    has_expression: bool,
    /// Absent too where the property's scope makes an expression plain text.
    expression: Option<Expression>,
    /// A `headrace._host.context.Referent`.
    referent: Option<Py<PyAny>>,
}

impl PropertyValue {
    fn plain(value: Option<Py<PyString>>, referent: Option<Py<PyAny>>) -> Self {
        Self { value, has_expression: false, expression: None, referent }
    }

    fn text<'a>(&'a self, py: Python<'a>) -> PyResult<Option<&'a str>> {
        self.value.as_ref().map(|value| value.to_str(py)).transpose()
    }

    fn parse<T: Value>(&self, py: Python<'_>) -> PyResult<Option<T>> {
        self.text(py)?.map(|text| T::parse(text).map_err(value_error)).transpose()
    }

    fn resolve(&self, py: Python<'_>, method: &str) -> PyResult<Option<Py<PyAny>>> {
        self.referent.as_ref().map(|referent| referent.call_method1(py, method, (&self.value,))).transpose()
    }
}

#[pymethods]
impl PropertyValue {
    #[new]
    fn new(value: Option<Py<PyString>>) -> Self {
        Self::plain(value, None)
    }

    #[pyo3(name = "getValue")]
    fn java_value(&self) -> Option<&Py<PyString>> {
        self.value.as_ref()
    }

    #[pyo3(name = "isSet")]
    fn is_set(&self) -> bool {
        self.value.is_some()
    }

    #[pyo3(name = "isExpressionLanguagePresent")]
    fn has_expression(&self) -> bool {
        self.has_expression
    }

    #[pyo3(name = "evaluateAttributeExpressions", signature = (attributeMap = None))]
    #[allow(non_snake_case)]
    fn evaluate<'py>(this: &Bound<'py, Self>, attributeMap: Option<&Bound<PyAny>>) -> PyResult<Bound<'py, Self>> {
        let (py, Self { expression, referent, .. }) = (this.py(), this.get());
        let Some(expression) = expression else {
            return Ok(this.clone());
        };
        let text = match attributeMap {
            None => expression.evaluate(expression::Context::default()),
            Some(source) => match source.cast_exact::<InputFlowFile>() {
                Ok(file) => expression.evaluate(&file.get().attributes),
                Err(_) => expression.evaluate(&attributes_of(source)?),
            },
        };
        let value = PyString::new(py, &text.map_err(value_error)?).unbind();
        Bound::new(py, Self::plain(Some(value), referent.as_ref().map(|referent| referent.clone_ref(py))))
    }

    #[pyo3(name = "asInteger")]
    fn integer<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.value.as_ref().map(|value| py.get_type::<PyInt>().call1((value,))).transpose()
    }

    #[pyo3(name = "asFloat")]
    fn float<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.value.as_ref().map(|value| py.get_type::<PyFloat>().call1((value,))).transpose()
    }

    #[pyo3(name = "asBoolean")]
    fn boolean(&self, py: Python<'_>) -> PyResult<Option<bool>> {
        Ok(self.text(py)?.map(|text| text.eq_ignore_ascii_case("true")))
    }

    #[pyo3(name = "asTimePeriod")]
    fn time_period(&self, time_unit: &Bound<PyAny>) -> PyResult<Option<u128>> {
        let nanoseconds = match time_unit.getattr("name")?.extract()? {
            "NANOSECONDS" => 1,
            "MICROSECONDS" => 1_000,
            "MILLISECONDS" => 1_000_000,
            "SECONDS" => 1_000_000_000,
            "MINUTES" => 60_000_000_000,
            "HOURS" => 3_600_000_000_000,
            "DAYS" => 86_400_000_000_000,
            _ => return Err(value_error("the unit is not a TimeUnit")),
        };
        Ok(self._nanoseconds(time_unit.py())?.map(|period| period / nanoseconds))
    }

    #[pyo3(name = "asDataSize")]
    fn data_size(&self, data_unit: &Bound<PyAny>) -> PyResult<Option<f64>> {
        let name: String = data_unit.getattr("name")?.extract()?;
        let unit = DataSize::parse(&format!("1 {name}")).map_err(|_| value_error("the unit is not a DataUnit"))?;
        Ok(self._bytes(data_unit.py())?.map(|size| size as f64 / unit.0 as f64))
    }

    #[pyo3(name = "asResource")]
    fn resource(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.resolve(py, "resource")
    }

    #[pyo3(name = "asResources")]
    fn resources(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.resolve(py, "resources")
    }

    #[pyo3(name = "asControllerService")]
    fn service(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.resolve(py, "service")
    }

    fn _nanoseconds(&self, py: Python<'_>) -> PyResult<Option<u128>> {
        Ok(self.parse::<Duration>(py)?.map(|period| period.as_nanos()))
    }

    fn _bytes(&self, py: Python<'_>) -> PyResult<Option<u64>> {
        Ok(self.parse::<DataSize>(py)?.map(|size| size.0))
    }

    fn _regex_groups(&self, py: Python<'_>) -> PyResult<usize> {
        match Regex::new(self.text(py)?.unwrap_or_default()) {
            Ok(regex) => Ok(regex.group_count()),
            // Java accepts it, and it is the processor that will run it.
            Err(error) if error.is_unsupported() => Ok(0),
            Err(error) => Err(value_error(error)),
        }
    }
}

/// Reads a mapping, or anything that has `getAttributes`.
fn attributes_of(source: &Bound<PyAny>) -> PyResult<Attributes> {
    let mapping = source.getattr_opt("getAttributes")?.map(|getter| getter.call0()).transpose()?;
    Ok(pairs(mapping.as_ref().unwrap_or(source))?.into_iter().collect())
}

fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

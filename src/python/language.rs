//! NiFi's small languages, tried on their own.

use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::errors::ExpressionError;
use super::flowfile::read_attributes;
use super::setup::bindings;
use crate::expression::Expression;

#[pyfunction]
pub fn parameter_references(text: &str) -> Vec<String> {
    crate::expression::parameter_references(text)
}

#[pyfunction]
pub fn evaluate(
    py: Python,
    expression: &str,
    attributes: &Bound<PyMapping>,
    parameters: HashMap<String, Option<String>>,
) -> PyResult<String> {
    let attributes = read_attributes(attributes)?;
    py.detach(|| {
        let expression = Expression::parse(expression, &bindings(parameters))
            .map_err(|error| ExpressionError::new_err(format!("{error}\n  fix: {}", error.remedy())))?;
        expression.evaluate(&attributes).map(String::from).map_err(|error| ExpressionError::new_err(error.to_string()))
    })
}

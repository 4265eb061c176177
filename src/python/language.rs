//! NiFi's small languages, tried on their own.

use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::errors::ExpressionError;
use super::flowfile::read_attributes;
use super::records::{record_from_python, value_to_python};
use super::setup::bindings;
use crate::expression::Expression;
use crate::record::path::{RecordPath, Selected};
use crate::record::{self, Formats, Inference, ReadOptions, Record, Schema, Value, json};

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

#[pyfunction]
pub fn record_path<'py>(
    py: Python<'py>,
    path: &str,
    record: &Bound<PyMapping>,
    schema: Option<&str>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let path = <RecordPath as crate::component::Value>::parse(path)
        .map_err(|cause| ExpressionError::new_err(format!("{cause}\n  fix: {}", cause.remedy())))?;
    let record = record_from_python(record)?;
    let values = py.detach(|| select(&path, record, schema));
    let values = values.map_err(|error| ExpressionError::new_err(error.to_string()))?;
    values.iter().map(|value| value_to_python(py, value)).collect()
}

/// Selects from the record as a JSON reader would have read it.
fn select(path: &RecordPath, mut record: Record, schema: Option<&str>) -> record::Result<Vec<Value>> {
    let schema = match schema {
        Some(text) => Schema::from_avro(text)?,
        None => {
            let mut inference = Inference::default();
            record.iter().for_each(|(field, value)| inference.field(&field.name).value(value));
            inference.schema()
        }
    };
    remember_json(&mut record);
    let record = json::Decoder::new(Formats::default(), ReadOptions::default()).adopt_record(record, &schema)?;
    Ok(path.select(&record)?.into_iter().map(Selected::into_value).collect())
}

/// Makes each record that holds no null print as JSON, as one does that was read from JSON. Says whether this one does.
fn remember_json(record: &mut Record) -> bool {
    fn is_whole(value: &mut Value) -> bool {
        match value {
            Value::Record(record) => remember_json(record),
            Value::Array(items) => items.iter_mut().fold(true, |whole, item| whole & is_whole(item)),
            other => !other.is_null(),
        }
    }
    let whole = (0..record.values().len()).fold(true, |whole, position| whole & is_whole(record.at_mut(position)));
    if whole {
        record.remember_json(&record.to_json().to_string());
    }
    whole
}

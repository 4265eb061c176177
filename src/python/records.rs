//! Record values to and from Python.
//!
//! | A record's value | In Python |
//! |---|---|
//! | record, map | `dict`; any mapping becomes a record, which `json::Decoder::adopt` can make a map of |
//! | array, bytes | `list`, `bytes` |
//! | timestamp, date, time | `datetime` in UTC, `date`, `time`; a `datetime` with no zone is in the machine's |
//! | decimal | `Decimal` |
//! | UUID, enum, character | `str` |

use jiff::{Timestamp, civil, tz::TimeZone};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDate, PyDateTime, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTime,
    PyTuple, PyType, PyTzInfo,
};

use crate::flowfile::Text;
use crate::record::json::MAX_DEPTH;
use crate::record::{Record, Value, decimal};

/// The fields that the record was given.
pub fn record_to_python<'py>(py: Python<'py>, record: &Record) -> PyResult<Bound<'py, PyAny>> {
    dict(py, record.given())
}

pub fn value_to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Boolean(flag) => flag.into_bound_py_any(py),
        Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => value.as_long().into_bound_py_any(py),
        Value::BigInt(number) => py.get_type::<PyInt>().call1((number.to_string(),)),
        // By its digits, so that 0.1 does not become 0.10000000149011612.
        Value::Float(number) => number.to_string().parse::<f64>()?.into_bound_py_any(py),
        Value::Double(number) => number.into_bound_py_any(py),
        Value::Decimal(_) => decimal_type(py)?.call1((value.to_string(),)),
        Value::Timestamp(instant) => {
            let at = TimeZone::UTC.to_datetime(*instant);
            let [month, day, hour, minute, second] =
                [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(i8::unsigned_abs);
            let (micros, utc) = (micros(at.time()), PyTzInfo::utc(py)?);
            Ok(PyDateTime::new(py, at.year().into(), month, day, hour, minute, second, micros, Some(&utc))?.into_any())
        }
        Value::Date(date) => Ok(PyDate::new(py, date.year().into(), date.month() as u8, date.day() as u8)?.into_any()),
        Value::Time(time) => {
            let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(i8::unsigned_abs);
            Ok(PyTime::new(py, hour, minute, second, micros(*time), None)?.into_any())
        }
        Value::String(text) => text.as_str().into_bound_py_any(py),
        Value::Uuid(_) | Value::Char(_) => value.to_string().into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::Array(items) => {
            items.iter().map(|item| value_to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Map(map) => dict(py, map.iter()),
        Value::Record(record) => record_to_python(py, record),
    }
}

fn dict<'py, 'v>(py: Python<'py>, members: impl Iterator<Item = (&'v Text, &'v Value)>) -> PyResult<Bound<'py, PyAny>> {
    let dict = PyDict::new(py);
    for (name, value) in members {
        dict.set_item(name.as_str(), value_to_python(py, value)?)?;
    }
    Ok(dict.into_any())
}

fn micros(time: civil::Time) -> u32 {
    time.subsec_nanosecond().unsigned_abs() / 1000
}

fn decimal_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    DECIMAL.import(py, "decimal", "Decimal")
}

/// A record whose schema follows its values.
pub fn record_from_python(mapping: &Bound<PyMapping>) -> PyResult<Record> {
    read_record(mapping, 0)
}

pub fn value_from_python(object: &Bound<PyAny>) -> PyResult<Value> {
    read_value(object, 0)
}

fn read_record(mapping: &Bound<PyMapping>, depth: usize) -> PyResult<Record> {
    let member = |item: Bound<PyAny>| {
        let (name, value): (Bound<PyString>, Bound<PyAny>) = item.extract()?;
        Ok((Text::new(name.to_str()?), read_value(&value, depth + 1)?))
    };
    Ok(Record::from_pairs(mapping.items()?.iter().map(member).collect::<PyResult<Vec<_>>>()?))
}

fn read_value(object: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err(format!("a record may nest {MAX_DEPTH} deep")));
    }
    let out_of_range = || PyValueError::new_err(format!("a record cannot hold the value {object}"));
    let iso = || object.call_method0("isoformat")?.extract::<String>();
    Ok(if object.is_none() {
        Value::Null
    } else if let Ok(text) = object.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(flag) = object.cast::<PyBool>() {
        flag.is_true().into()
    } else if object.is_instance_of::<PyInt>() {
        match object.extract::<i64>() {
            Ok(long) => i32::try_from(long).map_or(Value::Long(long), Value::Int),
            Err(_) => decimal::parse_integer(object.str()?.to_str()?).ok_or_else(out_of_range)?.into(),
        }
    } else if let Ok(number) = object.cast::<PyFloat>() {
        number.value().into()
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        Value::Array(object.try_iter()?.map(|item| read_value(&item?, depth + 1)).collect::<PyResult<_>>()?)
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        read_record(mapping, depth)?.into()
    } else if object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>() {
        object.extract::<Vec<u8>>()?.into()
    } else if object.is_instance_of::<PyDateTime>() {
        let aware: String = object.call_method0("astimezone")?.call_method0("isoformat")?.extract()?;
        aware.parse::<Timestamp>().map_err(|_| out_of_range())?.into()
    } else if object.is_instance_of::<PyDate>() {
        iso()?.parse::<civil::Date>().map_err(|_| out_of_range())?.into()
    } else if object.is_instance_of::<PyTime>() {
        iso()?.parse::<civil::Time>().map_err(|_| out_of_range())?.into()
    } else if let Ok(record) = object.cast::<super::processor::PyRecord>() {
        record.get().0.clone().into()
    } else if object.is_instance(decimal_type(object.py())?)? {
        decimal::parse(object.str()?.to_str()?).ok_or_else(out_of_range)?.into()
    } else {
        return Err(PyTypeError::new_err(format!(
            "a record cannot hold a value of type {}",
            object.get_type().name()?
        )));
    })
}

//! Records as shipped types handle them: they stay native, and become Python values only on request.

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::component;
use crate::component::records::{self, Finished};
use crate::python::flowfile::PyFlowFile;
use crate::python::records::{record_from_python, record_to_python, value_to_python};
use crate::record::json::{Decoder, JsonReader, JsonWriter, Reading, Writing};
use crate::record::{self, Formats, Inference, Input, ReadOptions, RecordReader, RecordWriter, Schema, Value, path};

pyo3::create_exception!(headrace._core, RecordError, pyo3::exceptions::PyException);

pub fn refusal(cause: impl ToString) -> PyErr {
    RecordError::new_err(cause.to_string())
}

#[pyclass(frozen, module = "headrace._core")]
pub struct Record(pub record::Record);

#[pymethods]
impl Record {
    #[new]
    #[pyo3(signature = (values, schema = None))]
    fn new(values: &Bound<PyMapping>, schema: Option<&str>) -> PyResult<Self> {
        let record = record_from_python(values)?;
        let Some(schema) = schema else { return Ok(Self(record)) };
        fit(record, &parsed(schema)?)
    }

    #[staticmethod]
    fn alike(rows: &Bound<PyAny>) -> PyResult<Vec<Self>> {
        let records = rows.try_iter()?.map(|row| record_from_python(row?.cast()?)).collect::<PyResult<Vec<_>>>()?;
        let mut inference = Inference::default();
        for (name, value) in records.iter().flat_map(record::Record::given) {
            match value {
                Value::Bytes(_) => inference.field(name).add(&value.data_type()),
                _ => inference.field(name).value(value),
            }
        }
        let schema = inference.schema();
        records.into_iter().map(|record| fit(record, &schema)).collect()
    }

    #[getter]
    fn schema(&self) -> String {
        self.0.schema().to_avro_text().into()
    }

    fn has_schema_of(&self, other: &Self) -> bool {
        self.0.schema() == other.0.schema()
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        record_to_python(py, &self.0)
    }

    fn to_json(&self) -> PyResult<String> {
        let writing = Writing { lines: true, ..Writing::default() };
        let mut writer = Box::new(JsonWriter::new(self.0.schema().clone(), writing));
        let written = writer.write(&self.0).and_then(|()| writer.finish()).map_err(refusal)?;
        Ok(String::from_utf8_lossy(&written.content.bytes()?).into_owned())
    }

    fn get<'py>(&self, py: Python<'py>, field: &str) -> PyResult<Bound<'py, PyAny>> {
        value_to_python(py, self.0.get(field))
    }

    fn text(&self, field: &str) -> Option<String> {
        Some(self.0.get(field).non_null()?.to_text(&self.0.schema().identity().formats).into_owned())
    }

    fn record(&self, field: &str) -> Option<Self> {
        self.0.get(field).as_record().cloned().map(Self)
    }

    fn with_fields(&self, values: &Bound<PyMapping>) -> PyResult<Self> {
        let mut record = self.0.clone();
        record_from_python(values)?.into_given().for_each(|(name, value)| record.set(&name, value));
        Ok(Self(record))
    }
}

/// Rows come with one schema's text again and again.
fn parsed(text: &str) -> PyResult<std::sync::Arc<Schema>> {
    static LATEST: Mutex<Option<(String, std::sync::Arc<Schema>)>> = Mutex::new(None);
    match &mut *LATEST.lock() {
        Some((known, schema)) if known == text => Ok(schema.clone()),
        latest => Ok(latest.insert((text.into(), Schema::from_lax_avro(text).map_err(refusal)?)).1.clone()),
    }
}

fn fit(record: record::Record, schema: &std::sync::Arc<Schema>) -> PyResult<Record> {
    Decoder::new(Formats::default(), ReadOptions::default()).adopt_record(record, schema).map(Record).map_err(refusal)
}

#[pyclass(frozen, module = "headrace._core")]
pub struct RecordPath(path::RecordPath);

#[pymethods]
impl RecordPath {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        path::RecordPath::parse(text).map(Self).map_err(refusal)
    }

    fn select<'py>(&self, py: Python<'py>, record: &Record) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let selection = self.0.select(&record.0).map_err(refusal)?;
        selection.into_iter().map(|selected| value_to_python(py, &selected.into_value())).collect()
    }
}

#[pyclass(frozen, module = "headrace._core")]
pub struct Records(pub Mutex<Box<dyn RecordReader>>);

#[pymethods]
impl Records {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self) -> PyResult<Option<Record>> {
        Ok(self.0.lock().next_record().map_err(refusal)?.map(Record))
    }
}

/// The records that the engine has written as JSON for a sink.
#[pyfunction]
pub fn crossed_records(file: &PyFlowFile, schema: &str) -> PyResult<Records> {
    let input = Input { content: file.content.clone(), ..Input::default() };
    let reading = Reading { max_string_length: usize::MAX, ..Reading::default() };
    Ok(Records(Mutex::new(Box::new(JsonReader::new(input, &reading, parsed(schema)?).map_err(refusal)?))))
}

#[pyclass(frozen, module = "headrace._core")]
pub struct RecordSet(pub Mutex<Option<records::RecordSet>>);

#[pymethods]
impl RecordSet {
    #[getter]
    fn count(&self) -> u64 {
        self.0.lock().as_ref().map_or(0, records::RecordSet::count)
    }

    fn write(&self, record: &Record) -> PyResult<()> {
        self.0.lock().as_mut().ok_or_else(finished)?.write(&record.0).map_err(failure)
    }

    fn finish(&self) -> PyResult<PyFlowFile> {
        Finished::of(self.0.lock().take().ok_or_else(finished)?).map(file_of).map_err(failure)
    }
}

pub fn file_of(Finished { count, written }: Finished) -> PyFlowFile {
    let mut attributes = written.attributes;
    attributes.extend([(records::RECORD_COUNT, &*count.to_string()), (crate::flowfile::MIME_TYPE, written.mime_type)]);
    PyFlowFile::from_parts(attributes, written.content)
}

fn finished() -> PyErr {
    pyo3::exceptions::PyValueError::new_err("the set is finished")
}

/// A registry that is down says nothing about the data.
pub fn failure(error: component::Error) -> PyErr {
    match error {
        component::Error::Outside(cause) => pyo3::exceptions::PyConnectionError::new_err(cause),
        other => refusal(other),
    }
}

//! A controller service whose answers come from a test. It is of whatever kind its users take it for.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping};

use super::flowfile::PyFlowFile;
use super::records::{record_from_python, record_to_python, value_from_python, value_to_python};
use crate::component::cache::{Change, DistributedMapCacheClient};
use crate::component::lookup::{Coordinates, KEY, LookupService, RecordLookupService, StringLookupService};
use crate::component::records::{
    RecordReaderFactory, RecordSet, RecordSetWriterFactory, RecordSinkService, SchemaRegistry,
};
use crate::component::{Context, ControllerService, Error, Result, ServiceHandle};
use crate::flowfile::{Attributes, FlowFile};
use crate::record::{
    self, Formats, Inference, ReadOptions, Record, RecordReader, RecordWriter, Schema, Value, Written, json,
};

/// `answer` is called with the kind of question, and its subject. `by_key` says that a lookup is by [`KEY`].
pub fn service(answer: Py<PyAny>, by_key: bool, context: Arc<Context>) -> ServiceHandle {
    let stand_in = Arc::new(StandIn { answer: Arc::new(answer), by_key, context: context.clone() });
    ServiceHandle::new(stand_in.clone(), context)
        .providing::<dyn DistributedMapCacheClient>(stand_in.clone())
        .providing::<dyn RecordSinkService>(stand_in.clone())
        .providing::<dyn LookupService>(stand_in.clone())
        .providing::<dyn StringLookupService>(stand_in.clone())
        .providing::<dyn RecordLookupService>(stand_in.clone())
        .providing::<dyn RecordReaderFactory>(stand_in.clone())
        .providing::<dyn RecordSetWriterFactory>(stand_in.clone())
        .providing::<dyn SchemaRegistry>(stand_in)
}

#[derive(Clone)]
struct StandIn {
    answer: Arc<Py<PyAny>>,
    by_key: bool,
    context: Arc<Context>,
}

impl StandIn {
    fn ask<T>(&self, question: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        let answer = Python::attach(|py| question(self.answer.bind(py)).map_err(|error| error.to_string()));
        answer.map_err(|error| Error::outside(format_args!("the stand-in for {:?}: {error}", self.name())))
    }

    fn name(&self) -> &str {
        self.context.component().label()
    }
}

impl ControllerService for StandIn {}

impl LookupService for StandIn {
    fn lookup(&self, Coordinates(coordinates): Coordinates, _: &Attributes) -> Result<Option<Value>> {
        self.ask(|answer| {
            let named = PyDict::new(answer.py());
            for (name, value) in coordinates {
                named.set_item(name.as_str(), value_to_python(answer.py(), value)?)?;
            }
            Ok(Some(value_from_python(&answer.call1(("lookup", named))?)?).filter(|value| !value.is_null()))
        })
    }

    fn required_keys(&self) -> &[&str] {
        if self.by_key { &[KEY] } else { &[] }
    }

    fn is_pure(&self) -> bool {
        false
    }
}

impl StringLookupService for StandIn {}

impl RecordLookupService for StandIn {}

impl DistributedMapCacheClient for StandIn {
    fn update(&self, key: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()> {
        let found: Option<Vec<u8>> = self.ask(|answer| answer.call1(("get", key))?.extract())?;
        match decide(found.as_deref())? {
            Change::Keep => Ok(()),
            Change::Put(value) => self.ask(|it| it.call1(("put", (key, PyBytes::new(it.py(), &value)))).map(drop)),
            Change::Remove => self.ask(|answer| answer.call1(("remove", key)).map(drop)),
        }
    }
}

impl RecordSinkService for StandIn {
    fn send(&self, reader: &mut dyn RecordReader, _: &Attributes, even_none: bool) -> Result<u64> {
        let records = std::iter::from_fn(|| reader.next_record().transpose()).collect::<record::Result<Vec<_>>>()?;
        if even_none || !records.is_empty() {
            self.ask(|answer| answer.call1(("send", rows(answer.py(), &records)?)).map(drop))?;
        }
        Ok(records.len() as u64)
    }
}

fn rows<'py>(py: Python<'py>, records: &[Record]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    records.iter().map(|record| record_to_python(py, record)).collect()
}

impl SchemaRegistry for StandIn {
    fn retrieve(&self, name: &str, _: Option<i32>, _: Option<&str>) -> Result<Arc<Schema>> {
        let text: Option<String> = self.ask(|answer| answer.call1(("schema", name))?.extract())?;
        let unknown = || Error::data(format_args!("the stand-in for {:?} has no schema {name:?}", self.name()));
        Ok(Schema::from_avro(&text.ok_or_else(unknown)?)?)
    }
}

impl RecordReaderFactory for StandIn {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let given: Vec<Record> = self.ask(|answer| {
            let rows = answer.call1(("read", PyFlowFile::from(file.snapshot())))?;
            rows.try_iter()?.map(|row| record_from_python(row?.cast::<PyMapping>()?)).collect()
        })?;
        let mut inference = Inference::default();
        for (field, value) in given.iter().flat_map(Record::iter) {
            inference.field(&field.name).value(value);
        }
        let (schema, decoder) = (inference.schema(), json::Decoder::new(Formats::default(), options));
        let records = given.into_iter().map(|record| decoder.adopt_record(record, &schema));
        let records = records.collect::<record::Result<Vec<_>>>()?.into_iter();
        Ok(Box::new(Reader { schema, records }))
    }
}

struct Reader {
    schema: Arc<Schema>,
    records: std::vec::IntoIter<Record>,
}

impl RecordReader for Reader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> record::Result<bool> {
        Ok(self.records.next().map(|next| *record = next).is_some())
    }
}

impl RecordSetWriterFactory for StandIn {
    fn schema(&self, _: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        Ok(read.clone())
    }

    fn create(&self, _: &Attributes, _: Arc<Schema>) -> Result<RecordSet> {
        Ok(RecordSet::new(Writer { stand_in: self.clone(), records: Vec::new() }))
    }
}

struct Writer {
    stand_in: StandIn,
    records: Vec<Record>,
}

impl RecordWriter for Writer {
    fn write(&mut self, record: &Record) -> record::Result<()> {
        self.records.push(record.clone());
        Ok(())
    }

    /// Nothing is written before the end.
    fn size(&self) -> u64 {
        0
    }

    fn finish(self: Box<Self>) -> record::Result<Written> {
        let file = self.stand_in.ask(|it| PyFlowFile::of(&it.call1(("write", rows(it.py(), &self.records)?))?));
        let PyFlowFile { attributes, content, .. } = file.map_err(record::Error::data)?;
        Ok(Written { content, mime_type: "application/octet-stream", attributes })
    }
}

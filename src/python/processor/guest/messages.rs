//! A source's messages by the thousand, with no Python running for a single one.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList};

use super::batch::{content, pairs, text};
use crate::component::records::{Finished, RecordReaderFactory, RecordSet, RecordSetWriterFactory};
use crate::component::{Error, Result};
use crate::flowfile::{Attributes, FlowFile, IntoText, Text};
use crate::python::processor::protocol::Delivery;
use crate::record::{Record, Schema};

/// The messages of any further schemas wait for their turn, and are then read again.
const MOST_OPEN_SETS: usize = 64;

#[pyclass(frozen, module = "headrace._core")]
pub struct Messages(pub Arc<Vec<Delivery>>);

#[pymethods]
impl Messages {
    #[new]
    #[pyo3(signature = (contents, columns, others = None))]
    fn new(contents: &Bound<PyList>, columns: &Bound<PyDict>, others: Option<&Bound<PyList>>) -> PyResult<Self> {
        let mut all: Vec<Delivery> = Vec::with_capacity(contents.len());
        for body in contents.iter() {
            let attributes = Vec::with_capacity(columns.len());
            all.push(Delivery { attributes, content: content(&body)?.unwrap_or_default() });
        }
        for (name, column) in columns.iter() {
            let (name, column) = (text(&name, || "an attribute's name".into())?, column.cast::<PyList>()?);
            check_length(column, contents)?;
            for (message, cell) in all.iter_mut().zip(column.iter()) {
                let value: Text = if cell.is_none() {
                    continue;
                } else if cell.is_exact_instance_of::<PyInt>() {
                    cell.extract::<i64>()?.into_text()
                } else {
                    text(&cell, || format!("the attribute {name:?}"))?
                };
                message.attributes.push((name.clone(), value));
            }
        }
        if let Some(others) = others {
            check_length(others, contents)?;
            for (message, mapping) in all.iter_mut().zip(others.iter()) {
                message.attributes.extend(pairs(&mapping)?);
            }
        }
        Ok(Self(Arc::new(all)))
    }
}

fn check_length(column: &Bound<PyList>, contents: &Bound<PyList>) -> PyResult<()> {
    if column.len() == contents.len() {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("{} values do not fit {} messages", column.len(), contents.len())))
}

/// Reads messages into one set of records for each schema. A bad message leaves no record in any.
pub struct Conversion<'a> {
    pub reader: &'a dyn RecordReaderFactory,
    pub writer: &'a dyn RecordSetWriterFactory,
    pub messages: &'a [Delivery],
    pub shared: Attributes,
    /// Each set, with the positions of its messages.
    pub sets: Vec<(Finished, Vec<usize>)>,
    /// The position of each bad message, with the cause.
    pub refused: Vec<(usize, String)>,
}

/// The messages of one schema.
struct Shelf {
    schema: Arc<Schema>,
    positions: Vec<usize>,
    /// `None` while it waits for its turn.
    set: Option<Result<RecordSet>>,
}

impl Conversion<'_> {
    /// If the writer refuses a record, its message is found by halving.
    pub fn run(&mut self, positions: &[usize]) -> Result<()> {
        for Shelf { positions, set, .. } in self.shelve(positions)? {
            match set.map(|set| set.and_then(Finished::of)) {
                None => self.run(&positions)?,
                Some(Ok(finished)) => self.sets.push((finished, positions)),
                Some(Err(error)) if positions.len() == 1 || matches!(error, Error::Outside(_)) => {
                    self.refuse(positions[0], error)?;
                }
                Some(Err(_)) => {
                    let (first, second) = positions.split_at(positions.len() / 2);
                    self.run(first)?;
                    self.run(second)?;
                }
            }
        }
        Ok(())
    }

    fn shelve(&mut self, positions: &[usize]) -> Result<Vec<Shelf>> {
        let (mut shelves, mut buffer) = (Vec::<Shelf>::new(), Vec::<Record>::new());
        for &position in positions {
            let file = self.messages[position].clone().into_file(&self.shared);
            let records = match self.read(&file, &mut buffer) {
                Ok(0) => continue,
                Ok(count) => &buffer[..count],
                Err(error) => {
                    self.refuse(position, error)?;
                    continue;
                }
            };
            let schema = records[0].schema();
            let at = shelves.iter().position(|shelf| *shelf.schema == **schema).unwrap_or(shelves.len());
            if at == shelves.len() {
                let set = (at < MOST_OPEN_SETS).then(|| self.writer.open(file.attributes(), schema));
                shelves.push(Shelf { schema: schema.clone(), positions: Vec::new(), set });
            }
            let shelf = &mut shelves[at];
            shelf.positions.push(position);
            if let Some(Ok(set)) = &mut shelf.set
                && let Err(error) = records.iter().try_for_each(|record| set.write(record))
            {
                shelf.set = Some(Err(error));
            }
        }
        Ok(shelves)
    }

    /// Puts all of a message's records at the start of the buffer, whose memory is reused, and counts them.
    fn read(&self, file: &FlowFile, buffer: &mut Vec<Record>) -> Result<usize> {
        let (mut reader, mut count) = (self.reader.open(file)?, 0);
        loop {
            if count == buffer.len() {
                buffer.push(Record::default());
            }
            if !reader.read(&mut buffer[count])? {
                return Ok(count);
            }
            count += 1;
        }
    }

    /// A registry that is down says nothing about the message.
    fn refuse(&mut self, position: usize, error: Error) -> Result<()> {
        if matches!(error, Error::Outside(_)) {
            return Err(error);
        }
        self.refused.push((position, error.to_string()));
        Ok(())
    }
}

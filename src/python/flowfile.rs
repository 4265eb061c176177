//! `headrace.FlowFile`: what goes into a flow and what comes out.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use bytes::Bytes;
use parking_lot::Mutex;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyMapping, PyMemoryView, PyString, PyType};

use super::errors::HeadraceError;
use crate::engine::stateless::Input;
use crate::flowfile::{Attributes, Content, ContentReader, FILENAME, FlowFile};

/// From this size on, `bytes` are shared with the interpreter instead of copied.
const SHARED_SIZE: usize = 64 << 10;

/// FlowFile(content=b"", attributes=None)
///
/// Content with attributes. It is immutable.
///
/// The content is text, which is stored as UTF-8; bytes; a pandas DataFrame, which is stored as a JSON array of its rows;
/// or a `Path`, which is read only when it is needed and gives the `filename` attribute.
#[pyclass(frozen, name = "FlowFile", module = "headrace")]
#[derive(Clone)]
pub struct PyFlowFile {
    pub attributes: Attributes,
    pub content: Content,
    /// Whether setting an item of `attributes` raises, since a function's author would expect it to take effect.
    guarded: bool,
}

impl From<FlowFile> for PyFlowFile {
    fn from(file: FlowFile) -> Self {
        let (attributes, content) = file.into_parts();
        Self::from_parts(attributes, content)
    }
}

impl From<Input> for PyFlowFile {
    fn from(Input { attributes, content }: Input) -> Self {
        Self::from_parts(attributes, content)
    }
}

impl From<PyFlowFile> for Input {
    fn from(PyFlowFile { attributes, content, .. }: PyFlowFile) -> Self {
        Self { attributes, content }
    }
}

impl PyFlowFile {
    pub fn from_parts(attributes: Attributes, content: Content) -> Self {
        Self { attributes, content, guarded: false }
    }

    pub fn guarded(self, guarded: bool) -> Self {
        Self { guarded, ..self }
    }

    /// What a flow takes as an input: a FlowFile, or what one can be made from.
    pub fn of(item: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(file) = item.cast::<Self>() {
            return Ok(file.get().clone().guarded(false));
        }
        let mut attributes = Attributes::default();
        let content = if let Ok(text) = item.cast::<PyString>() {
            text.to_str()?.into()
        } else if let Ok(bytes) = item.cast::<PyBytes>() {
            match bytes.as_bytes() {
                small if small.len() < SHARED_SIZE => small.to_vec().into(),
                _ => Bytes::from_owner(PyBackedBytes::from(bytes.clone())).into(),
            }
        } else if item.is_instance_of::<PyByteArray>() || item.is_instance_of::<PyMemoryView>() {
            PyByteArray::from(item)?.to_vec().into()
        } else if let Ok(path) = item.extract::<PathBuf>() {
            attributes.extend(path.file_name().map(|name| (FILENAME, name.to_string_lossy())));
            let unreadable = |error| HeadraceError::new_err(format!("cannot read {}: {error}", path.display()));
            Content::borrow_file(&path).map_err(unreadable)?
        } else if frames(item.py())?.call_method1("is_frame", (item,))?.is_truthy()? {
            return Self::of(&frames(item.py())?.call_method1("flowfile_of", (item,))?);
        } else {
            let kind = item.get_type().name()?;
            return Err(PyTypeError::new_err(format!("expected str, bytes, Path or FlowFile, not {kind}")));
        };
        Ok(Self::from_parts(attributes, content))
    }
}

#[pymethods]
impl PyFlowFile {
    #[new]
    #[pyo3(signature = (content = None, attributes = None))]
    fn new(content: Option<&Bound<PyAny>>, attributes: Option<&Bound<PyMapping>>) -> PyResult<Self> {
        let empty = || Ok(Self::from_parts(Attributes::default(), Content::default()));
        let mut file = content.map_or_else(empty, Self::of)?;
        if let Some(attributes) = attributes {
            file.attributes.extend(read_attributes(attributes)?.iter());
        }
        Ok(file)
    }

    /// All the bytes. For more than fits in memory, use `open`.
    #[getter]
    fn content<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        match self.content.as_slice() {
            Some(bytes) => Ok(PyBytes::new(py, bytes)),
            None => super::large_bytes::read(py, &self.content)?.map_err(unreadable),
        }
    }

    /// The content, decoded as UTF-8.
    #[getter]
    fn text<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        PyString::from_encoded_object(self.content(py)?.as_any(), None, None)
    }

    /// A new dict of the attributes.
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        self.attributes.iter().try_for_each(|(name, value)| dict.set_item(name.as_str(), value.as_str()))?;
        if !self.guarded {
            return Ok(dict);
        }
        static GUARDED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        Ok(GUARDED.import(py, "headrace._function", "InputAttributes")?.call1((dict,))?.cast_into()?)
    }

    /// The content's length in bytes.
    #[getter]
    fn size(&self) -> u64 {
        self.content.len()
    }

    /// The content, parsed as JSON.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.content(py)?,))
    }

    /// The content as a binary file that can be read and can seek.
    fn open<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let reader = PyContentReader(Mutex::new(self.content.reader().map_err(unreadable)?));
        py.import("headrace._content")?.call_method1("buffered", (reader,))
    }

    /// The content's records as a pandas DataFrame. It is JSON, CSV or Parquet.
    fn to_pandas<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        frames(this.py())?.call_method1("records_frame", ([this],))
    }

    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        let bytes = |file: &Self| file.content.bytes().map_err(unreadable);
        Ok(self.attributes == other.attributes && self.size() == other.size() && bytes(self)? == bytes(other)?)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        Ok((this.get_type(), (this.get().content(this.py())?, this.get().attributes(this.py())?)))
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("headrace._display.flowfiles")?.call_method1("flowfile_html", (this,))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        const SHOWN: u64 = 80;
        let start = self.content.slice(0..self.size().min(SHOWN)).bytes().unwrap_or_default();
        let rest = if self.size() > SHOWN { format!("... {} bytes", self.size()) } else { String::new() };
        Ok(format!("FlowFile({}{rest}, {})", PyBytes::new(py, &start).repr()?, self.attributes(py)?.repr()?))
    }
}

pub fn read_attributes(mapping: &Bound<PyMapping>) -> PyResult<Attributes> {
    let read = |item: Bound<PyAny>| {
        let not_text = |_| PyTypeError::new_err(format!("an attribute's name and value are strings, unlike {item}"));
        item.extract::<(String, String)>().map_err(not_text)
    };
    mapping.items()?.into_iter().map(read).collect()
}

fn frames(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("headrace._frames")
}

fn unreadable(error: io::Error) -> PyErr {
    HeadraceError::new_err(format!("cannot read the content: {error}"))
}

#[pyclass(frozen, name = "ContentReader", module = "headrace._core")]
pub struct PyContentReader(Mutex<ContentReader>);

#[pymethods]
impl PyContentReader {
    fn read(&self, py: Python, size: u64) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        py.detach(|| self.0.lock().by_ref().take(size).read_to_end(&mut bytes))?;
        Ok(bytes)
    }

    fn seek(&self, py: Python, offset: i64, whence: u8) -> PyResult<u64> {
        let to = match whence {
            0 => SeekFrom::Start(offset.try_into()?),
            1 => SeekFrom::Current(offset),
            _ => SeekFrom::End(offset),
        };
        Ok(py.detach(|| self.0.lock().seek(to))?)
    }
}

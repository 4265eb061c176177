//! Components' messages on their way to Python's `logging`.
//!
//! They wait here for the caller's thread to collect them, so that no thread of the engine needs the interpreter.

use parking_lot::Mutex;
use pyo3::prelude::*;

use super::errors::{FlowFailed, unwrap_exception};
use crate::component::{Level, LogRecord, LogSink};

/// Python's number for each level. It has none for `Trace`.
const LEVELS: [(Level, u32); 5] =
    [(Level::Trace, 5), (Level::Debug, 10), (Level::Info, 20), (Level::Warn, 30), (Level::Error, 40)];

pub struct Journal {
    threshold: Mutex<Level>,
    records: Mutex<Vec<LogRecord>>,
    /// Called with each record's level, component, message, FlowFile `uuid` and exception.
    handler: Py<PyAny>,
}

impl Journal {
    pub fn new(handler: Py<PyAny>) -> Self {
        Self { threshold: Mutex::new(Level::Trace), records: Mutex::default(), handler }
    }

    pub fn set_threshold(&self, python_level: u32) {
        let lowest = LEVELS.iter().find(|(_, number)| *number >= python_level);
        *self.threshold.lock() = lowest.map_or(Level::Error, |(level, _)| *level);
    }

    pub fn flush(&self, py: Python) -> PyResult<()> {
        let records = std::mem::take(&mut *self.records.lock());
        for LogRecord { level, component, message, flowfile, exception } in records {
            // What was raised in a worker is known only by its traceback, which is in the message.
            let from_worker = || exception.as_ref().map(|_| FlowFailed::new_err((format!("{component}: {message}"),)));
            let exception = unwrap_exception(py, exception.as_ref()).or_else(from_worker).map(|it| it.into_value(py));
            let record = (LEVELS[level as usize].1, component.label(), message, flowfile.as_deref(), exception);
            self.handler.call1(py, record)?;
        }
        Ok(())
    }
}

impl LogSink for Journal {
    fn threshold(&self) -> Level {
        *self.threshold.lock()
    }

    fn log(&self, record: LogRecord) {
        self.records.lock().push(record);
    }
}

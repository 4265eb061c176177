//! An instance's way back to the engine, for its log and its state.

use std::cell::RefCell;
use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::component::StateMap;
use crate::python::processor::protocol::{Site, Upcall, Versioned};
use crate::python::processor::wire::{Decoder, Encoder, Message};

thread_local! {
    /// The connection that this thread serves. Upcalls go over it, and so arrive before the reply that they led to.
    pub static SERVING: RefCell<Option<Arc<UnixStream>>> = const { RefCell::new(None) };
}

#[pyclass(frozen, module = "headrace._core")]
pub struct Link(Route);

enum Route {
    Here(Arc<Site>),
    Remote { instance: u64, uplink: Arc<Mutex<UnixStream>> },
}

impl Link {
    pub fn here(site: Arc<Site>) -> Self {
        Self(Route::Here(site))
    }

    pub fn remote(instance: u64, uplink: Arc<Mutex<UnixStream>>) -> Self {
        Self(Route::Remote { instance, uplink })
    }

    fn send(&self, py: Python<'_>, upcall: Upcall) -> PyResult<Versioned> {
        Ok(py.detach(|| match &self.0 {
            Route::Here(site) => Ok(site.answer(upcall)),
            Route::Remote { instance, uplink } => match SERVING.with_borrow(Clone::clone) {
                Some(connection) => exchange(&connection, *instance, &upcall),
                None => exchange(&uplink.lock(), *instance, &upcall),
            },
        })?)
    }
}

fn exchange(engine: &UnixStream, instance: u64, upcall: &Upcall) -> io::Result<Versioned> {
    Encoder::send(engine, |encoder| encoder.upcall(instance, upcall))?;
    if !upcall.is_answered() {
        return Ok(Versioned::default());
    }
    let answer = match Decoder(BufReader::new(engine)).message()? {
        Message::Answer(answer) => serde_json::from_str(&answer)?,
        _ => None,
    };
    answer.ok_or_else(|| io::Error::other("the processor has been removed"))
}

#[pymethods]
impl Link {
    fn log(&self, py: Python<'_>, level: usize, message: String) {
        let _ = self.send(py, Upcall::Log { level, message });
    }

    fn back_off(&self, py: Python<'_>) -> PyResult<()> {
        self.send(py, Upcall::BackOff).map(drop)
    }

    fn get_state(&self, py: Python<'_>, cluster: bool) -> PyResult<Versioned> {
        self.send(py, Upcall::GetState { cluster })
    }

    fn set_state(&self, py: Python<'_>, cluster: bool, state: StateMap, if_written: Option<u64>) -> PyResult<()> {
        self.send(py, Upcall::SetState { cluster, state, if_written }).map(drop)
    }
}

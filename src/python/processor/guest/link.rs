//! An instance's way back to the engine, for its log, its state and its services.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value as Json;

use super::channel::Channel;
use crate::component::StateMap;
use crate::python::processor::protocol::{Site, Upcall};
use crate::python::processor::wire::Message;

thread_local! {
    /// The connection that this thread serves. Upcalls go over it, and so arrive before the reply that they led to.
    pub static SERVING: RefCell<Option<Serving>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct Serving {
    pub channel: Arc<Channel>,
    /// If so, an answer would arrive behind the next request, and must come by the uplink.
    pub is_followed: bool,
}

#[pyclass(frozen, module = "headrace._core")]
pub struct Link(Route);

enum Route {
    Here(Arc<Site>),
    Remote { instance: u64, uplink: Arc<Uplink> },
}

impl Link {
    pub fn here(site: Arc<Site>) -> Self {
        Self(Route::Here(site))
    }

    pub fn remote(instance: u64, uplink: Arc<Uplink>) -> Self {
        Self(Route::Remote { instance, uplink })
    }

    fn send(&self, py: Python<'_>, upcall: Upcall) -> PyResult<Json> {
        Ok(py.detach(|| match &self.0 {
            Route::Here(site) => Ok(site.answer(upcall)),
            Route::Remote { instance, uplink } => uplink.send(*instance, &upcall).inspect_err(|_| {
                if let Upcall::Log { message, .. } = upcall {
                    let _ = writeln!(io::stderr(), "{message}");
                }
            }),
        })?)
    }
}

/// The channel for the upcalls of threads that serve no connection.
pub struct Uplink {
    channel: Channel,
    turn: Mutex<()>,
}

impl Uplink {
    pub fn new(channel: Channel) -> Self {
        Self { channel, turn: Mutex::default() }
    }

    fn send(&self, instance: u64, upcall: &Upcall) -> io::Result<Json> {
        if let Some(Serving { channel, is_followed }) = SERVING.with_borrow(Clone::clone)
            && !(is_followed && upcall.is_answered())
        {
            return exchange(&channel, instance, upcall);
        }
        // A fork may have copied the lock while it was held.
        self.channel.check_owner()?;
        let _turn = self.turn.lock();
        exchange(&self.channel, instance, upcall)
    }
}

fn exchange(engine: &Channel, instance: u64, upcall: &Upcall) -> io::Result<Json> {
    engine.send(|encoder| encoder.upcall(instance, upcall))?;
    if !upcall.is_answered() {
        return Ok(Json::Null);
    }
    let answer = match engine.decoder().message()? {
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

    /// The state, and how often it has been written.
    fn get_state<'py>(&self, py: Python<'py>, cluster: bool) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.send(py, Upcall::GetState { cluster })?)?)
    }

    fn set_state(&self, py: Python<'_>, cluster: bool, state: StateMap, if_written: Option<u64>) -> PyResult<bool> {
        Ok(self.send(py, Upcall::SetState { cluster, state, if_written })? == true)
    }

    /// Calls the service that a property names. The arguments are a JSON array.
    fn call_service<'py>(
        &self,
        py: Python<'py>,
        property: &str,
        method: String,
        arguments: &str,
    ) -> PyResult<Bound<'py, PyAny>> {
        let arguments = serde_json::from_str(arguments).map_err(io::Error::from)?;
        let answer = self.send(py, Upcall::Service { property: property.into(), method, arguments })?;
        let answer: Result<Json, String> = serde_json::from_value(answer).map_err(io::Error::from)?;
        Ok(pythonize::pythonize(py, &answer.map_err(PyRuntimeError::new_err)?)?)
    }
}

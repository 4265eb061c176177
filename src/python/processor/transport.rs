//! The two ways to reach a processor's host.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use super::environment::Environment;
use super::process::{Process, Sites};

pub enum Transport {
    /// A `headrace._host.host.Host` in this interpreter.
    InProcess(Py<PyAny>),
    Workers(Workers),
}

/// The fields drop in this order, so the processes end before their environment is deleted.
pub struct Workers {
    pub slots: Vec<Slot>,
    pub sites: Sites,
    environment: Environment,
}

/// A place for a worker process, which is filled when it is needed and filled again after a crash.
#[derive(Default)]
pub struct Slot {
    process: Mutex<Option<Arc<Process>>>,
    /// Triggers share it. One that is suspected of a crash has it alone, so that the next crash proves whose it is.
    pub turn: RwLock<()>,
}

impl Transport {
    pub fn workers(environment: Environment, processes: usize) -> Self {
        let slots = (0..processes).map(|_| Slot::default()).collect();
        Self::Workers(Workers { slots, sites: Sites::default(), environment })
    }

    /// In how many interpreters an instance has a copy.
    pub fn interpreters(&self) -> usize {
        match self {
            Self::InProcess(_) => 1,
            Self::Workers(workers) => workers.slots.len(),
        }
    }
}

impl Workers {
    pub fn running(&self, slot: usize) -> Option<Arc<Process>> {
        self.slots[slot].process.lock().clone().filter(|process| process.is_alive())
    }

    pub fn running_or_started(&self, slot: usize) -> io::Result<Arc<Process>> {
        match &mut *self.slots[slot].process.lock() {
            Some(process) if process.is_alive() => Ok(process.clone()),
            vacancy => {
                Ok(vacancy.insert(Arc::new(Process::spawn(self.environment.command(), self.sites.clone())?)).clone())
            }
        }
    }
}

thread_local! {
    /// Whether this thread came from Python. The engine's own threads never wait for the interpreter.
    pub static IS_CALLER: Cell<bool> = const { Cell::new(false) };
}

/// Whether Ctrl-C is pending. Only the main thread can tell.
pub fn is_interrupted() -> bool {
    IS_CALLER.get()
        && Python::try_attach(|py| py.check_signals().inspect_err(repeat_interrupt).is_err()).unwrap_or(false)
}

/// Makes a `KeyboardInterrupt` pending again, where it has no way to travel to the caller.
pub fn repeat_interrupt(error: &PyErr) {
    Python::attach(|py| {
        if error.is_instance_of::<PyKeyboardInterrupt>(py) {
            let _ = py.import("_thread").and_then(|module| module.call_method0("interrupt_main"));
        }
    });
}

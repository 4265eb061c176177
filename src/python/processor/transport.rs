//! The two ways to reach a processor's host.

use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use pyo3::prelude::*;

use super::environment::Environment;
use super::process::{Process, Sites};

pub enum Transport {
    /// A `headrace._host.host.Host` in this interpreter.
    InProcess(Py<PyAny>),
    Workers(Box<Workers>),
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
        Self::Workers(Box::new(Workers { slots, sites: Sites::default(), environment }))
    }

    /// Kills the workers, whatever they are doing.
    pub fn kill(&self) {
        if let Self::Workers(workers) = self {
            workers.all_running().for_each(|process| _ = process.kill());
        }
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
    pub fn all_running(&self) -> impl Iterator<Item = Arc<Process>> {
        self.slots.iter().filter_map(|slot| slot.process.lock().clone()).filter(|process| process.is_alive())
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

//! One Python processor in a flow: how it is described, validated, started, stopped and removed.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use super::PythonType;
use super::guest;
use super::patience::{Patience, repeat_interrupt};
use super::process::{Errand, Lost, Process};
use super::protocol::{Answer, Call, Exception, LEVELS, Objection, Outcome, Reply, Request, Settings, Site, Triggered};
use super::transport::Transport;
use crate::component::{Cause, Context, Error, Level};
use crate::flowfile::FlowFile;

pub struct Instance {
    number: u64,
    pub python_type: Arc<PythonType>,
    pub site: Arc<Site>,
    /// How many proxies have started it and not stopped it.
    users: Mutex<usize>,
    /// For each of the type's slots, the process in which `onScheduled` has run.
    scheduled_in: Vec<Mutex<Weak<Process>>>,
}

/// Why a request was not met.
pub enum Failure {
    Refused(Objection, Exception),
    Lost(Lost),
    /// A signal handler raised, or a processor in this interpreter raised something that is no `Exception`.
    Interrupted(PyErr),
}

impl Instance {
    pub fn new(python_type: Arc<PythonType>, context: &Arc<Context>) -> Self {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let number = NUMBERS.fetch_add(1, Ordering::Relaxed);
        let site = Arc::new(Site::new(context.clone()));
        if let Transport::Workers(workers) = &python_type.transport {
            workers.sites.lock().insert(number, site.clone());
        }
        let scheduled_in = (0..python_type.transport.interpreters()).map(|_| Mutex::default()).collect();
        Self { number, python_type, site, users: Mutex::default(), scheduled_in }
    }

    /// Asks the first interpreter, for all of them.
    pub fn ask<T: DeserializeOwned>(&self, call: Call) -> Result<T, Failure> {
        Ok(self.send(self.process(0)?.as_deref(), call, &[])?.0)
    }

    pub fn start(&self, settings: &Settings) -> Result<(), Failure> {
        let mut users = self.users.lock();
        if *users == 0 {
            if let Transport::InProcess(_) = self.python_type.transport {
                self.ask::<()>(Call::Schedule { settings })?;
            }
            // All are spawned before any is waited for, so that they boot side by side.
            let slots = 0..self.scheduled_in.len();
            slots.clone().try_for_each(|slot| self.process(slot).map(drop))?;
            let scheduled = slots.into_iter().try_for_each(|slot| self.scheduled(slot, settings).map(drop));
            scheduled.inspect_err(|_| self.stop_workers())?;
        }
        *users += 1;
        Ok(())
    }

    pub fn trigger(
        &self,
        slot: usize,
        settings: &Settings,
        call: Call,
        files: &[FlowFile],
    ) -> Result<(Triggered, Vec<Outcome>), Failure> {
        let process = self.scheduled(slot, settings)?;
        self.send(process.as_deref(), call, files)
    }

    /// Whether a trigger that is sent now would queue behind the last.
    pub fn has_open_line(&self, slot: usize) -> bool {
        let process = self.scheduled_in[slot].lock().upgrade();
        process.is_some_and(|process| process.lines.is_open(self.number) && process.is_alive())
    }

    /// Call it straight after the trigger that gave the number.
    pub fn receipt(self: &Arc<Self>, slot: usize, number: u64) -> Receipt {
        Receipt { instance: self.clone(), asker: self.scheduled_in[slot].lock().clone(), number: Some(number) }
    }

    pub fn stop(&self) {
        let mut users = self.users.lock();
        *users -= 1;
        match self.python_type.transport {
            _ if *users > 0 => {}
            Transport::InProcess(_) => self.part(None, Call::Stop),
            Transport::Workers(_) => self.stop_workers(),
        }
    }

    fn stop_workers(&self) {
        for scheduled_in in &self.scheduled_in {
            let process = std::mem::take(&mut *scheduled_in.lock()).upgrade();
            if let Some(process) = process.filter(|process| process.is_alive()) {
                self.part(Some(&process), Call::Stop);
            }
        }
    }

    /// Makes a request whose failure can only be logged.
    fn part(&self, process: Option<&Process>, call: Call) {
        let context = &self.site.context;
        match self.send::<()>(process, call, &[]) {
            Ok(_) => {}
            Err(Failure::Refused(objection, exception)) => {
                context.log_about(Level::Error, objection.problem, None, exception);
            }
            Err(Failure::Lost(Lost::Abandoned)) if process.is_some() => {
                context.log(Level::Error, "it took too long to stop, and its worker process was killed");
            }
            Err(failure) => context.log(Level::Error, format_args!("while stopping: {}", Cause::from(failure))),
        }
    }

    /// The slot's process, or `None` for this interpreter.
    fn process(&self, slot: usize) -> Result<Option<Arc<Process>>, Failure> {
        match &self.python_type.transport {
            Transport::InProcess(_) => Ok(None),
            Transport::Workers(workers) => Ok(Some(workers.running_or_started(slot)?)),
        }
    }

    /// The slot's process, once `onScheduled` has run in it.
    fn scheduled(&self, slot: usize, settings: &Settings) -> Result<Option<Arc<Process>>, Failure> {
        let mut scheduled_in = self.scheduled_in[slot].lock();
        let process = self.process(slot)?;
        if let Some(process) = &process
            && scheduled_in.as_ptr() != Arc::as_ptr(process)
        {
            self.send::<()>(Some(process), Call::Schedule { settings }, &[])?;
            *scheduled_in = Arc::downgrade(process);
        }
        Ok(process)
    }

    fn send<T: DeserializeOwned>(
        &self,
        process: Option<&Process>,
        call: Call,
        files: &[FlowFile],
    ) -> Result<(T, Vec<Outcome>), Failure> {
        let context = &self.site.context;
        let threshold = LEVELS.partition_point(|&level| !context.logs(level));
        let request = Request { instance: self.number, identifier: &context.component().id, threshold, call };
        let request = serde_json::to_string(&request).map_err(io::Error::from)?;
        let Reply { outcomes, answer, exception } = match (process, &self.python_type.transport) {
            (Some(process), _) => {
                let patience = Patience::new(context, call);
                let overlap = if let Call::Trigger { overlap, .. } = call { overlap } else { None };
                let reply =
                    process.call(&Errand { instance: self.number, request: &request, files, overlap }, &patience);
                reply.map_err(|lost| patience.into_interrupt().map_or(Failure::Lost(lost), Failure::Interrupted))?
            }
            (None, Transport::InProcess(host)) => {
                let reply = Python::try_attach(|py| guest::call_here(host.bind(py), &request, &self.site, files));
                reply.ok_or(Failure::Lost(Lost::Abandoned))?.map_err(Failure::Interrupted)?
            }
            (None, Transport::Workers(_)) => unreachable!("a request for a worker names its process"),
        };
        match serde_json::from_str(&answer).map_err(io::Error::from)? {
            Answer::Ok(value) => Ok((value, outcomes)),
            Answer::Error(objection) => Err(Failure::Refused(objection, exception)),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Transport::Workers(workers) = &self.python_type.transport else {
            return self.part(None, Call::Remove);
        };
        for process in workers.all_running() {
            self.part(Some(&process), Call::Remove);
        }
        workers.sites.lock().remove(&self.number);
    }
}

/// A processor's wish to hear when its outputs are safe. If it is dropped instead, they never will be.
pub struct Receipt {
    instance: Arc<Instance>,
    asker: Weak<Process>,
    number: Option<u64>,
}

impl Receipt {
    pub fn commit(mut self) -> Result<(), Error> {
        Ok(self.settle(true)?)
    }

    fn settle(&mut self, committed: bool) -> Result<(), Failure> {
        let process = self.asker.upgrade().filter(|process| process.is_alive());
        // The wish of a worker that has died went with it.
        let reachable = process.is_some() || matches!(self.instance.python_type.transport, Transport::InProcess(_));
        if let Some(receipt) = self.number.take().filter(|_| reachable) {
            self.instance.send::<()>(process.as_deref(), Call::Settle { receipt, committed }, &[])?;
        }
        Ok(())
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let _ = self.settle(false);
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Lost(Lost::Io(error))
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(objection, exception) => Self::UserCode { message: objection.problem, exception },
            Failure::Interrupted(error) => {
                Self::UserCode { message: error.to_string(), exception: Some(Arc::new(error)) }
            }
            Failure::Lost(Lost::Abandoned) => Self::Cancelled,
            Failure::Lost(Lost::Died(how)) => Self::Outside(format!("its worker process died ({how})")),
            Failure::Lost(Lost::Io(error)) => Self::Outside(format!("its worker process cannot be used: {error}")),
        }
    }
}

impl From<Failure> for Cause {
    fn from(failure: Failure) -> Self {
        if let Failure::Interrupted(error) = &failure {
            repeat_interrupt(error);
        }
        match failure {
            Failure::Refused(objection, _) => objection.into(),
            other => Self::environment(Error::from(other), "look at what the processor wrote to standard error"),
        }
    }
}

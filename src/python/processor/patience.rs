//! How long the engine waits for a worker, and how Ctrl-C ends the wait.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use super::protocol::Call;
use crate::component::Context;

/// How long a busy worker has after its run is cancelled. One that answers in time lives, and gets `onStopped`.
const AFTER_CANCEL: Duration = Duration::from_millis(500);
/// How long `onStopped`, and an instance's finalizers, may take.
const FOR_PARTING: Duration = Duration::from_secs(30);

thread_local! {
    static IS_CALLER: Cell<bool> = const { Cell::new(false) };
}

/// Notes that this thread came from Python. The engine's own threads never wait for the interpreter.
pub fn mark_caller_thread() {
    IS_CALLER.set(true);
}

/// The wait for one reply.
pub struct Patience<'a> {
    context: &'a Context,
    call: Call<'a>,
    deadline: OnceCell<Instant>,
    interrupt: OnceCell<PyErr>,
}

impl<'a> Patience<'a> {
    pub fn new(context: &'a Context, call: Call<'a>) -> Self {
        Self { context, call, deadline: OnceCell::new(), interrupt: OnceCell::new() }
    }

    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method is not general over the lifetime")]
    pub fn has_run_out(&self) -> bool {
        if IS_CALLER.get()
            && let Some(Err(interrupt)) = Python::try_attach(|py| py.check_signals())
        {
            let _ = self.interrupt.set(interrupt);
            return true;
        }
        let allowed = match self.call {
            Call::Schedule { .. } | Call::Trigger { .. } | Call::Run { .. } | Call::Invoke { .. }
                if self.context.is_cancelled() =>
            {
                AFTER_CANCEL
            }
            Call::Stop | Call::Remove => FOR_PARTING,
            _ => return false,
        };
        Instant::now() >= *self.deadline.get_or_init(|| Instant::now() + allowed)
    }

    /// What a signal handler raised, if that is what ended the wait.
    pub fn into_interrupt(self) -> Option<PyErr> {
        self.interrupt.into_inner()
    }
}

/// Makes a `KeyboardInterrupt` pending again, where it has no way to travel to the caller.
pub fn repeat_interrupt(error: &PyErr) {
    Python::try_attach(|py| {
        if error.is_instance_of::<PyKeyboardInterrupt>(py) {
            let _ = py.import("_thread").and_then(|module| module.call_method0("interrupt_main"));
        }
    });
}

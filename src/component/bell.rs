//! How a source's own threads say that something has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

type Answer = Arc<dyn Fn() + Send + Sync>;

/// Ends the pause of a source that had nothing. It does not shorten the source's schedule.
#[derive(Default)]
pub struct Bell {
    rung: AtomicBool,
    answer: Mutex<Option<Answer>>,
}

impl Bell {
    /// Call it once the data can be taken, and with no lock held that a trigger needs.
    pub fn ring(&self) {
        if !self.rung.swap(true, Ordering::SeqCst) {
            let answer = self.answer.lock().clone();
            answer.inspect(|answer| answer());
        }
    }

    /// For the runner: what to do at the first ring after each trigger has begun.
    pub fn answer_with(&self, answer: impl Fn() + Send + Sync + 'static) {
        *self.answer.lock() = Some(Arc::new(answer));
    }

    /// For the runner, before a trigger.
    pub fn reset(&self) {
        self.rung.store(false, Ordering::SeqCst);
    }

    pub fn has_rung(&self) -> bool {
        self.rung.load(Ordering::SeqCst)
    }
}

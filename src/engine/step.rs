//! One session of one processor: what every runner does the same way.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::component::{Error, Processor, Result, Session, Shift, Work};
use crate::expression::PinnedTime;

/// Triggers the processor once, and again for as long as it gets on with its input and `wanted` agrees.
///
/// On success its state is staged. On an error nothing has happened, except that the input it took is gone.
pub fn trigger(processor: &dyn Processor, shift: Shift, wanted: impl FnMut(&Work) -> bool) -> Result<Work> {
    attempt(processor, shift, wanted).map_err(|rollback| rollback.error)
}

/// A session that failed.
pub struct Rollback {
    pub error: Error,
    /// Whether it held or resumed FlowFiles, so that what the processor remembers no longer agrees with its runner.
    pub unsettled: bool,
}

/// [`trigger`], for a runner that goes on after an error.
pub fn attempt(
    processor: &dyn Processor,
    shift: Shift,
    mut wanted: impl FnMut(&Work) -> bool,
) -> Result<Work, Rollback> {
    let context = shift.context;
    let _time = context.has_manual_clock().then(|| PinnedTime::at(context.now()));
    context.bell().reset();
    let mut session = Session::new(shift);
    let triggered = guarded(|| {
        loop {
            let waiting = session.waiting();
            processor.trigger(&mut session)?;
            let progressing = (1..waiting).contains(&session.waiting()) && !session.work().yielded;
            if !progressing || session.is_cancelled() || !wanted(session.work()) {
                return Ok(());
            }
        }
    });
    let unsettled = session.work().held > 0 || !session.work().resumed.is_empty();
    let work = triggered.and_then(|()| session.finish()).map_err(|error| Rollback { error, unsettled })?;
    for (scope, state) in &work.state {
        context.state().stage(*scope, state.clone());
    }
    Ok(work)
}

/// Turns a component's panic into a rollback, so that it cannot take the embedding program down.
pub fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::Contract(format!("a fault in Headrace itself: {}", message.unwrap_or("unknown"))))
    })
}

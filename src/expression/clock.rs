//! The time that `now()` gives.

use std::cell::Cell;

use jiff::Timestamp;

thread_local! {
    static PINNED: Cell<Option<Timestamp>> = const { Cell::new(None) };
}

pub(super) fn now() -> Timestamp {
    PINNED.get().unwrap_or_else(Timestamp::now)
}

/// While it lives, `now()` on this thread gives one moment: that of a test's clock.
pub struct PinnedTime(Option<Timestamp>);

impl PinnedTime {
    pub fn at(moment: Timestamp) -> Self {
        Self(PINNED.replace(Some(moment)))
    }
}

impl Drop for PinnedTime {
    fn drop(&mut self) {
        PINNED.set(self.0);
    }
}

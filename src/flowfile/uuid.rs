use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};

use super::Text;

thread_local! {
    /// One generator for each half, so that threads and processes collide no sooner than 122 random bits would.
    static HALVES: RefCell<[fastrand::Rng; 2]> = RefCell::new(seeded());
}

fn seeded() -> [fastrand::Rng; 2] {
    // `RandomState` is keyed by the operating system. A fork copies those keys, so the process id goes in too.
    [0, 1].map(|half| fastrand::Rng::with_seed(RandomState::new().hash_one((half, std::process::id()))))
}

/// Gives this thread a sequence of its own again, after a fork has copied its parent's.
pub fn reseed_uuids() {
    HALVES.set(seeded());
}

/// A random (version 4) UUID. It is unique, not secret.
pub fn new_uuid() -> Text {
    let [high, low] = HALVES.with_borrow_mut(|halves| halves.each_mut().map(|half| half.u64(..)));
    let uuid = uuid::Builder::from_random_bytes((u128::from(high) << 64 | u128::from(low)).to_ne_bytes()).into_uuid();
    Text::new(uuid.hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))
}

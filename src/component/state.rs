//! What a component remembers from one run to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub type StateMap = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StateScope {
    Local,
    Cluster,
}

/// One component's state. Its triggers see the working state, which runs ahead of the committed one.
#[derive(Debug, Default)]
pub struct StateStore([Mutex<Slot>; 2]);

#[derive(Debug, Default)]
struct Slot {
    working: Arc<StateMap>,
    committed: Arc<StateMap>,
    writes: u64,
}

impl StateStore {
    pub fn get(&self, scope: StateScope) -> Arc<StateMap> {
        self.versioned(scope).0
    }

    /// The state, and how often it has been written.
    pub fn versioned(&self, scope: StateScope) -> (Arc<StateMap>, u64) {
        let slot = self.0[scope as usize].lock();
        (slot.working.clone(), slot.writes)
    }

    /// Writes at once and for good, whatever becomes of the transaction.
    pub fn set(&self, scope: StateScope, state: StateMap) {
        self.replace(scope, None, state);
    }

    /// Like [`StateStore::set`], but where a version is given, only if the state still has it.
    pub fn replace(&self, scope: StateScope, version: Option<u64>, state: StateMap) -> bool {
        let mut slot = self.0[scope as usize].lock();
        let current = version.is_none_or(|version| version == slot.writes);
        if current {
            let state = Arc::new(state);
            *slot = Slot { working: state.clone(), committed: state, writes: slot.writes + 1 };
        }
        current
    }

    /// Changes some entries at once and for good, without copying the others. `change` is told the version that it
    /// finds, and leaves the next one.
    pub fn edit<T>(&self, scope: StateScope, change: impl FnOnce(&mut StateMap, u64) -> T) -> T {
        let slot = &mut *self.0[scope as usize].lock();
        slot.committed = Arc::default();
        let result = change(Arc::make_mut(&mut slot.working), slot.writes);
        slot.committed = slot.working.clone();
        slot.writes += 1;
        result
    }

    /// Shows later triggers a state that is not committed yet.
    pub fn stage(&self, scope: StateScope, state: Arc<StateMap>) {
        let mut slot = self.0[scope as usize].lock();
        slot.working = state;
        slot.writes += 1;
    }

    pub fn commit(&self, scope: StateScope, state: Arc<StateMap>) {
        self.0[scope as usize].lock().committed = state;
    }

    /// Forgets what was staged and never committed.
    pub fn revert(&self) {
        for mut slot in self.0.iter().map(Mutex::lock) {
            slot.working = slot.committed.clone();
        }
    }
}

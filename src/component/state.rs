//! What a component remembers from one run to the next.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

pub type StateMap = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StateScope {
    Local,
    Cluster,
}

/// One component's state. Its triggers see the working state, which runs ahead of the committed one.
#[derive(Default)]
pub struct StateStore {
    slots: [Mutex<Slot>; 2],
    keeper: OnceLock<Keeper>,
}

type Keeper = Box<dyn Fn(Arc<StateMap>) + Send + Sync>;

#[derive(Debug, Default)]
struct Slot {
    working: Arc<StateMap>,
    committed: Arc<StateMap>,
    writes: u64,
}

impl StateStore {
    /// Starts from a stored state, and tells `keep` of each write outside a transaction.
    ///
    /// Both scopes are then one, as they are on a NiFi that is in no cluster.
    pub fn keep_with(&self, stored: Arc<StateMap>, keep: impl Fn(Arc<StateMap>) + Send + Sync + 'static) {
        self.keeper.get_or_init(|| Box::new(keep));
        *self.slot(StateScope::Local) = Slot { working: stored.clone(), committed: stored, writes: 0 };
    }

    /// Starts from a state that was stored elsewhere. Both scopes are then one.
    pub fn restore(&self, stored: Arc<StateMap>) {
        self.keep_with(stored, drop);
    }

    fn slot(&self, scope: StateScope) -> MutexGuard<'_, Slot> {
        self.slots[if self.keeper.get().is_some() { 0 } else { scope as usize }].lock()
    }

    pub fn get(&self, scope: StateScope) -> Arc<StateMap> {
        self.versioned(scope).0
    }

    pub fn committed(&self, scope: StateScope) -> Arc<StateMap> {
        self.slot(scope).committed.clone()
    }

    /// The state, and how often it has been written.
    pub fn versioned(&self, scope: StateScope) -> (Arc<StateMap>, u64) {
        let slot = self.slot(scope);
        (slot.working.clone(), slot.writes)
    }

    /// Writes at once and for good, whatever becomes of the transaction.
    pub fn set(&self, scope: StateScope, state: StateMap) {
        self.replace(scope, None, state);
    }

    /// Like [`StateStore::set`], but where a version is given, only if the state still has it.
    pub fn replace(&self, scope: StateScope, version: Option<u64>, state: StateMap) -> bool {
        let mut slot = self.slot(scope);
        let current = version.is_none_or(|version| version == slot.writes);
        if current {
            let state = Arc::new(state);
            self.keeper.get().inspect(|keep| keep(state.clone()));
            *slot = Slot { working: state.clone(), committed: state, writes: slot.writes + 1 };
        }
        current
    }

    /// Changes some entries at once and for good, without copying the others. `change` is told the version that it
    /// finds, and leaves the next one.
    pub fn edit<T>(&self, scope: StateScope, change: impl FnOnce(&mut StateMap, u64) -> T) -> T {
        let slot = &mut *self.slot(scope);
        slot.committed = Arc::default();
        let result = change(Arc::make_mut(&mut slot.working), slot.writes);
        slot.committed = slot.working.clone();
        self.keeper.get().inspect(|keep| keep(slot.working.clone()));
        slot.writes += 1;
        result
    }

    /// Shows later triggers a state that is not committed yet.
    pub fn stage(&self, scope: StateScope, state: Arc<StateMap>) {
        let mut slot = self.slot(scope);
        slot.working = state;
        slot.writes += 1;
    }

    pub fn commit(&self, scope: StateScope, state: Arc<StateMap>) {
        self.slot(scope).committed = state;
    }

    /// Forgets what was staged and never committed.
    pub fn revert(&self) {
        for mut slot in self.slots.iter().map(Mutex::lock) {
            slot.working = slot.committed.clone();
        }
    }
}

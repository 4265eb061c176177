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
    /// In a cluster, it stands for the second slot.
    share: OnceLock<Share>,
}

struct Share {
    state: Arc<SharedState>,
    keep: Keeper,
    swap: Box<dyn Fn(u64, StateMap) -> bool + Send + Sync>,
}

type Keeper = Box<dyn Fn(Arc<StateMap>) + Send + Sync>;

#[derive(Debug, Default)]
struct Slot {
    working: Arc<StateMap>,
    committed: Arc<StateMap>,
    writes: u64,
}

/// A component's cluster-scoped state, as one node sees it.
pub struct SharedState {
    slot: Mutex<Slot>,
    /// What the cluster has, and under which revision.
    stored: Mutex<(Arc<StateMap>, i64)>,
}

impl Default for SharedState {
    fn default() -> Self {
        Self::new(Arc::default(), None, 0)
    }
}

impl SharedState {
    fn new(stored: Arc<StateMap>, unshared: Option<Arc<StateMap>>, revision: i64) -> Self {
        let state = unshared.unwrap_or_else(|| stored.clone());
        Self {
            slot: Mutex::new(Slot { working: state.clone(), committed: state, writes: 0 }),
            stored: Mutex::new((stored, revision)),
        }
    }

    /// One that a trigger which has been given up cannot reach. `unshared` is what is on its way to the cluster.
    pub fn renewed(&self, unshared: Option<Arc<StateMap>>) -> Self {
        let (stored, revision) = self.known();
        Self::new(stored, unshared, revision)
    }

    pub fn known(&self) -> (Arc<StateMap>, i64) {
        self.stored.lock().clone()
    }

    pub fn version(&self) -> u64 {
        self.slot.lock().writes
    }

    /// The cluster has taken a state from here.
    pub fn stored(&self, state: &Arc<StateMap>, revision: i64) {
        *self.stored.lock() = (state.clone(), revision);
    }

    /// Takes another node's write. What has been written here since the last one counts as later.
    pub fn follow(&self, state: Arc<StateMap>, revision: i64) {
        let Slot { working, committed, writes } = &mut *self.slot.lock();
        let (former, _) = std::mem::replace(&mut *self.stored.lock(), (state.clone(), revision));
        *writes += 1;
        [working, committed].into_iter().filter(|it| Arc::ptr_eq(it, &former)).for_each(|it| *it = state.clone());
    }

    pub fn reset(&self, state: Arc<StateMap>, revision: i64) {
        let mut slot = self.slot.lock();
        self.stored(&state, revision);
        *slot = Slot { working: state.clone(), committed: state, writes: slot.writes + 1 };
    }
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

    /// Sets the cluster scope apart again. `keep` is told of its writes outside a transaction, and `swap` makes those
    /// that depend on a version.
    pub fn share(
        &self,
        state: Arc<SharedState>,
        keep: impl Fn(Arc<StateMap>) + Send + Sync + 'static,
        swap: impl Fn(u64, StateMap) -> bool + Send + Sync + 'static,
    ) {
        self.share.get_or_init(|| Share { state, keep: Box::new(keep), swap: Box::new(swap) });
    }

    pub fn is_shared(&self, scope: StateScope) -> bool {
        self.shared(scope).is_some()
    }

    fn shared(&self, scope: StateScope) -> Option<&Share> {
        self.share.get().filter(|_| scope == StateScope::Cluster)
    }

    fn keep(&self, scope: StateScope, state: &Arc<StateMap>) {
        self.shared(scope).map(|share| &share.keep).or(self.keeper.get()).inspect(|keep| keep(state.clone()));
    }

    fn slot(&self, scope: StateScope) -> MutexGuard<'_, Slot> {
        if let Some(share) = self.shared(scope) {
            return share.state.slot.lock();
        }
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
        if let Some((share, version)) = self.shared(scope).zip(version) {
            return (share.swap)(version, state);
        }
        let mut slot = self.slot(scope);
        let current = version.is_none_or(|version| version == slot.writes);
        if current {
            let state = Arc::new(state);
            self.keep(scope, &state);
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
        self.keep(scope, &slot.working);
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
        for scope in [StateScope::Local, StateScope::Cluster] {
            let mut slot = self.slot(scope);
            slot.working = slot.committed.clone();
        }
    }
}

//! Components' cluster-scoped state. It reaches etcd only once the FlowFiles that it accounts for are on disk.

use std::sync::{Arc, Weak};
use std::thread;

use super::etcd::{Entry, Guard, Lease, Step};
use super::members::{LIVE, PRIMARY};
use super::{Bell, Cluster, Error, RETRY, Result};
use crate::component::StateMap;
use crate::engine::durable::{Commons, Id, Unshared};

const STATE: &str = "state/";
/// No key has this lease. One that is not there compares as having the lease 0.
const NO_LEASE: Lease = -1;

pub(super) fn key_of(component: &str) -> String {
    format!("{STATE}{component}")
}

pub(super) struct Keeper {
    pub cluster: Weak<Cluster>,
    pub written: Arc<Bell>,
}

impl Commons for Keeper {
    fn notice(&self) {
        self.written.ring();
    }

    fn swap(&self, component: &Id, version: u64, state: StateMap) -> bool {
        let Some(cluster) = self.cluster.upgrade() else { return false };
        cluster.swap_state(component, version, state).unwrap_or_else(|error| {
            cluster.engine.warn(component, &format!("its state cannot be stored: {error}"));
            false
        })
    }
}

impl Cluster {
    pub(super) fn publish_states(&self) {
        if self.written.wait(RETRY * 10) && self.flush_states().is_err() {
            thread::sleep(RETRY);
            self.written.ring();
        }
    }

    /// Writes what this node's components have committed.
    pub(super) fn flush_states(&self) -> Result<()> {
        let (_held, unshared) = (self.states.lock(), self.engine.unshared());
        if !unshared.is_empty() {
            self.engine.sync()?;
        }
        for unshared in &unshared {
            let Unshared { component, state, primary_only } = unshared;
            match self.put_state(component, state, *primary_only, None) {
                Ok(Some(revision)) => self.engine.mark_shared(unshared, Some(revision)),
                Ok(None) => {
                    self.engine.warn(component, "its latest state was refused, as this node has lost its lease");
                    self.reread(component)?;
                }
                Err(error @ Error::Unavailable(_)) => return Err(error),
                Err(error) => {
                    self.engine.warn(component, &format!("its state cannot be stored: {error}"));
                    self.engine.mark_shared(unshared, None);
                }
            }
        }
        Ok(())
    }

    /// Reads what other nodes have written.
    pub(super) fn load_states(&self) -> Result<()> {
        let mut read = self.states.lock();
        let done = self.etcd.run(Step::List(STATE, *read))?;
        for entry in &done.entries {
            let component = entry.key[STATE.len()..].into();
            if self.engine.with_shared_state(&component, |shared| shared.known().1 < entry.modified) {
                let state = Arc::new(self.open_state(entry)?);
                self.engine.with_shared_state(&component, |shared| shared.follow(state, entry.modified));
            }
        }
        *read = done.revision;
        Ok(())
    }

    /// What etcd had for a component, when this node last looked.
    pub fn state(&self, component: &str) -> Arc<StateMap> {
        self.engine.with_shared_state(&component.into(), |shared| shared.known().0)
    }

    fn swap_state(&self, component: &Id, version: u64, state: StateMap) -> Result<bool> {
        let _held = self.states.lock();
        let (present, revision) = self.engine.with_shared_state(component, |it| (it.version(), it.known().1));
        if present != version {
            return Ok(false);
        }
        match self.put_state(component, &state, self.engine.is_primary_only(component), Some(revision))? {
            Some(revision) => self.engine.reset_shared_state(component, state, revision),
            None => return self.reread(component).map(|()| false),
        }
        Ok(true)
    }

    /// Gives the new revision, unless this node is fenced or the state's revision is not the `expected` one.
    fn put_state(
        &self,
        component: &Id,
        state: &StateMap,
        as_primary: bool,
        expected: Option<i64>,
    ) -> Result<Option<i64>> {
        let (key, live, members) = (key_of(component), format!("{LIVE}{}", self.id), self.members.lock());
        let (fence, lease) = if as_primary { (PRIMARY, members.term) } else { (&*live, members.last_lease()) };
        drop(members);
        let mut guards = vec![Guard::Leased(fence, lease.unwrap_or(NO_LEASE))];
        guards.extend(expected.map(|revision| Guard::Modified(&key, revision)));
        Ok(self.etcd.transact(&guards, &[Step::Put(&key, &self.key.seal(&key, state), 0)])?.map(|done| done.revision))
    }

    /// Puts etcd's state in the place of whatever this node has.
    fn reread(&self, component: &Id) -> Result<()> {
        let (state, revision) = match self.etcd.get(&key_of(component))? {
            Some(entry) => (self.open_state(&entry)?, entry.modified),
            None => Default::default(),
        };
        self.engine.reset_shared_state(component, state, revision);
        Ok(())
    }

    fn open_state(&self, entry: &Entry) -> Result<StateMap> {
        self.key
            .open(&entry.key, &entry.value)
            .ok_or_else(|| Error::conflict(format!("etcd's {} is damaged", entry.key)))
    }
}

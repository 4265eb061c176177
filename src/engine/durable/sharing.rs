//! What a cluster does with an engine's processors: it keeps their cluster-scoped state, and says when this node is primary.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Engine, Id, Result};
use crate::component::{Level, SharedState, StateMap};

/// Where cluster-scoped state is kept.
pub trait Commons: Send + Sync {
    /// Something has been added to [`Engine::unshared`]. It is called under the board's lock.
    fn notice(&self);

    /// Stores a state at once, unless the present one has another version or is out of date. Says whether it did.
    fn swap(&self, component: &Id, version: u64, state: StateMap) -> bool;
}

/// Cluster-scoped state that a component has committed, and that the cluster does not have yet.
#[derive(Clone)]
pub struct Unshared {
    pub component: Id,
    pub state: Arc<StateMap>,
    pub primary_only: bool,
}

impl Engine {
    /// Makes this engine a cluster's node. It must come before any component is used.
    pub fn share(&self, commons: Arc<dyn Commons>) {
        self.shared.board.lock().sharing.commons = Some(commons);
    }

    /// Lets primary-only processors run until then or, with `None`, stops them.
    pub fn lead_until(&self, until: Option<Instant>) {
        self.shared.change(|board| board.lead_until(until));
    }

    /// Waits until no primary-only processor is at work, and says whether that came about in time.
    pub fn await_abdication(&self, timeout: Duration) -> Result<bool> {
        Ok(self.shared.wait(timeout, |board| Ok(board.has_abdicated().then_some(())))?.is_some())
    }

    pub fn is_primary_only(&self, component: &Id) -> bool {
        let board = self.shared.board.lock();
        board.nodes.get(board.doer(component)).is_some_and(|node| node.plan.primary_only)
    }

    /// After a [`sync`](Self::sync), the FlowFiles that these account for are on disk.
    pub fn unshared(&self) -> Vec<Unshared> {
        self.shared.board.lock().sharing.unshared.values().cloned().collect()
    }

    /// A component's instance gives up its shared state only between two of these calls.
    pub fn with_shared_state<T>(&self, component: &Id, work: impl FnOnce(&SharedState) -> T) -> T {
        work(self.shared.cluster_states.lock().entry(component.clone()).or_default())
    }

    /// Takes it off the list. The cluster has stored it under this revision, or never will.
    pub fn mark_shared(&self, Unshared { component, state, .. }: &Unshared, revision: Option<i64>) {
        self.with_shared_state(component, |shared| {
            revision.inspect(|revision| shared.stored(state, *revision));
            let unshared = &mut self.shared.board.lock().sharing.unshared;
            if unshared.get(component).is_some_and(|latest| Arc::ptr_eq(&latest.state, state)) {
                unshared.remove(component);
            }
        });
    }

    /// Puts the cluster's state in the place of all that a component has written here.
    pub fn reset_shared_state(&self, component: &Id, state: StateMap, revision: i64) {
        self.with_shared_state(component, |shared| {
            shared.reset(Arc::new(state), revision);
            self.shared.board.lock().sharing.forget(component);
        });
    }

    /// Posts a bulletin for a component, without waiting for the canvas.
    pub fn warn(&self, component: &Id, message: &str) {
        let station =
            self.shared.board.lock().nodes.get(component).and_then(|it| Some(it.post.as_ref()?.station.clone()));
        match station {
            Some(station) => station.recipe.context.log(Level::Warn, message),
            None => tracing::warn!("component {component}: {message}"),
        }
    }
}

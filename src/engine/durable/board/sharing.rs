//! The board's part in a cluster: the gate before primary-only processors, and the state that waits to be shared.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::{Board, Post};
use crate::component::StateMap;
use crate::engine::durable::{Commons, Id, Unshared};

#[derive(Default)]
pub struct Sharing {
    /// `None` on an engine that is in no cluster.
    pub commons: Option<Arc<dyn Commons>>,
    pub unshared: HashMap<Id, Unshared>,
    /// What was written outside a transaction, each with the node whose job must end first.
    deferred: HashMap<Id, (Id, Unshared)>,
    leads_until: Option<Instant>,
}

impl Sharing {
    pub fn forget(&mut self, component: &Id) {
        self.unshared.remove(component);
        self.deferred.remove(component);
    }

    /// Lets go of what has waited for a node's job, which has either ended or been given up.
    pub(super) fn end_job(&mut self, node: &Id, is_done: bool) {
        let ended: Vec<_> = self.deferred.extract_if(|_, (doer, _)| doer == node).collect();
        ended.into_iter().filter(|_| is_done).for_each(|(_, (_, unshared))| self.offer(unshared));
    }

    fn offer(&mut self, unshared: Unshared) {
        self.unshared.insert(unshared.component.clone(), unshared);
        self.commons.iter().for_each(|commons| commons.notice());
    }

    /// It goes by the clock, so that a node which was frozen does not begin with a lease that has run out.
    pub(super) fn leads(&self) -> bool {
        self.commons.is_none() || self.leads_until.is_some_and(|until| Instant::now() < until)
    }
}

impl Board {
    /// With `defer`, a busy processor's waits for the end of its job, as in [`Board::keep_state`].
    pub fn share_state(&mut self, component: &Id, state: Arc<StateMap>, defer: bool) {
        let doer = self.doer(component).clone();
        let node = self.nodes.get(&doer);
        let primary_only = node.is_some_and(|node| node.plan.primary_only);
        let unshared = Unshared { component: component.clone(), state, primary_only };
        if defer && node.and_then(|node| node.post.as_ref()).is_some_and(|post| post.threads() > 0) {
            self.sharing.deferred.insert(component.clone(), (doer, unshared));
        } else {
            self.sharing.offer(unshared);
        }
    }

    pub fn lead_until(&mut self, until: Option<Instant>) {
        let led = self.sharing.leads();
        self.sharing.leads_until = until;
        if led != self.sharing.leads() || until.is_none() {
            self.nodes.iter().filter(|(_, node)| node.plan.primary_only).for_each(|(id, _)| self.agenda.poke(id));
        }
    }

    pub fn has_abdicated(&self) -> bool {
        self.nodes
            .values()
            .filter(|node| node.plan.primary_only)
            .filter_map(|node| node.post.as_ref())
            .all(Post::is_dormant)
    }
}

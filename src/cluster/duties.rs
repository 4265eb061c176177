//! Makes this node do what the cluster wants of it: follow the flow, stand for primary, stand back, or offload.

use std::thread;
use std::time::Duration;

use super::etcd::Lease;
use super::members::{LIVE, PRIMARY, Presence};
use super::{Cluster, Error, RETRY, Result, State};

/// How long a primary's processors may take to stop, before it resigns all the same.
const GRACE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Duties {
    /// Why the last round failed.
    trouble: Option<String>,
    retired: bool,
}

impl Cluster {
    pub(super) fn attend(&self) {
        let rung = self.bell.wait(RETRY);
        let mut duties = self.duties.lock();
        let is_offloading = self.members.lock().wish == Some(State::Offloading);
        if duties.retired || !(rung || is_offloading || duties.trouble.is_some()) {
            return;
        }
        let trouble = self.fulfil(duties.trouble.is_some()).err().map(|error| error.to_string());
        if let Some(trouble) = trouble.as_ref().filter(|now| Some(*now) != duties.trouble.as_ref()) {
            tracing::warn!("this node cannot keep up with the cluster, and keeps trying: {trouble}");
        }
        duties.trouble = trouble;
        drop(duties);
        // A stream of writes to components' state is read in batches.
        thread::sleep(RETRY / 25);
    }

    pub(super) fn retire(&self) {
        let mut duties = self.duties.lock();
        duties.retired = true;
        self.engine.canvas().hold(true);
        if let Err(error) = self.flush_states() {
            tracing::warn!("the latest cluster-scoped state was not stored, so some work may be done again: {error}");
        }
    }

    fn fulfil(&self, is_retry: bool) -> Result<()> {
        let (lease, wish, holder, term) = {
            let members = self.members.lock();
            (
                members.lease(),
                members.wish,
                members.entry(PRIMARY).map(|entry| entry.lease),
                members.term.filter(|_| members.leading),
            )
        };
        let (is_wanted, holds) = (wish == Some(State::Connected), lease.is_some() && holder == lease);
        if matches!(wish, Some(State::Offloading | State::Offloaded)) {
            self.engine.canvas().hold(true);
        }
        if term.is_some() && !(is_wanted && holds && term == lease) {
            self.step_down();
        }
        let Some(lease) = lease else { return Ok(()) };
        self.end_forgotten_turn(lease)?;
        if !is_wanted {
            self.resign(lease, holds)?;
            self.report(lease, State::Disconnected, None)?;
            let is_empty = || self.engine.status().queues.values().all(|queue| queue.diagnostics.size().is_empty());
            if wish == Some(State::Offloading) && is_empty() {
                self.engine.sync()?;
                self.finish_offload()?;
            }
            return Ok(());
        }

        if self.roster().own_state() != State::Connected && !is_retry {
            self.report(lease, State::Connecting, None)?;
        }
        if let Err(error) = self.follow() {
            if matches!(error, Error::Engine(_)) {
                self.resign(lease, holds)?;
                self.report(lease, State::Connecting, Some(error.to_string()))?;
            }
            return Err(error);
        }
        self.engine.canvas().hold(false);
        if self.report(lease, State::Connected, None)? {
            // An edit that was made meanwhile has not waited for this node.
            self.follow()?;
        }
        if !self.members.lock().leading && (holds || holder.is_none()) {
            self.stand(lease)?;
        }
        Ok(())
    }

    /// The first to claim the key is primary, for as long as its lease lasts.
    fn stand(&self, lease: Lease) -> Result<()> {
        if !self.engine.await_abdication(RETRY)? {
            return Err(Error::Unavailable("a processor is still at work from when this node was last primary".into()));
        }
        // What is left from an earlier term is stored now, or fenced for good.
        self.flush_states()?;
        if self.etcd.claim(PRIMARY, self.id.as_bytes(), lease)? {
            self.load_states()?;
            self.refresh()?;
            self.revise(|members| (members.term, members.leading) = (Some(lease), true));
            tracing::info!("this node is now primary");
        }
        Ok(())
    }

    fn resign(&self, lease: Lease, holds: bool) -> Result<()> {
        if holds {
            self.step_down();
            self.engine.await_abdication(GRACE)?;
            self.flush_states()?;
            self.etcd.release(PRIMARY, lease)?;
        }
        Ok(())
    }

    fn step_down(&self) {
        self.revise(|members| {
            if std::mem::take(&mut members.leading) {
                tracing::info!("this node is no longer primary");
            }
        });
    }

    /// Says whether this is news.
    fn report(&self, lease: Lease, state: State, trouble: Option<String>) -> Result<bool> {
        let (key, members) = (format!("{LIVE}{}", self.id), self.members.lock());
        let mut presence = Presence { address: members.address.clone(), state, trouble };
        let is_own = members.entry(&key).is_some_and(|entry| entry.lease == lease);
        if members.wish.is_none() || (is_own && self.presence(&members, &self.id).as_ref() == Some(&presence)) {
            return Ok(false);
        }
        drop(members);
        presence.trouble = presence.trouble.map(|trouble| hex::encode(self.key.seal(&key, &trouble)));
        if !self.etcd.claim(&key, &serde_json::to_vec(&presence).expect("it has only text"), lease)? {
            return Err(Error::Unavailable("another process has this node's id, from a copy of its data".into()));
        }
        self.refresh().map(|()| true)
    }
}

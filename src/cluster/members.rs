//! Who is in the cluster.
//!
//! A node's *record* stays until it is removed, and says what an operator wants of it. Its *presence* lasts as long as
//! its lease, and says how far it has come. Its state follows from the two.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::credential::CREDENTIAL;
use super::etcd::{Done, Entry, Guard, Lease, Step};
use super::{Cluster, Credential, Error, Node, RETRY, Result, Roster, State};
use crate::engine::durable;

const MEMBERS: &str = "members/";
const RECORDS: &str = "members/nodes/";
pub(super) const LIVE: &str = "members/live/";
pub(super) const PRIMARY: &str = "members/primary";

#[derive(Serialize, Deserialize)]
struct Record {
    address: String,
    /// Connected, Disconnected, Offloading or Offloaded.
    wish: State,
}

/// It is in the clear, so that a node without the key can find one to ask.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Presence {
    pub address: String,
    pub state: State,
    /// This alone is sealed, in hexadecimal, since it names parts of the flow.
    pub trouble: Option<String>,
}

type Listener = Box<dyn Fn(&Roster) + Send>;

/// What this node last learnt.
#[derive(Default)]
pub(super) struct Members {
    pub address: String,
    /// With the time until which it is sure to last.
    lease: Option<(Lease, Instant)>,
    /// The lease under which this node last became primary. It fences what the primary's processors write.
    pub term: Option<Lease>,
    /// Whether they have the cluster's state, and have not been told to stop since.
    pub leading: bool,
    revision: i64,
    entries: Vec<Entry>,
    pub roster: Arc<Roster>,
    /// `None` once this node is removed.
    pub wish: Option<State>,
    pub credential: Option<Arc<Credential>>,
    listeners: Vec<Listener>,
}

impl Members {
    /// This node's lease, while it is sure to last.
    pub fn lease(&self) -> Option<Lease> {
        self.lease.filter(|(_, until)| Instant::now() < *until).map(|(lease, _)| lease)
    }

    /// The same, even if only etcd can tell whether it lasts.
    pub fn last_lease(&self) -> Option<Lease> {
        self.lease.map(|(lease, _)| lease)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }
}

fn state(wish: State, reached: Option<State>) -> State {
    match (wish, reached) {
        (State::Offloading | State::Offloaded, _) => wish,
        (_, None) => State::Disconnected,
        (State::Connected, Some(reached)) if reached != wish => State::Connecting,
        (State::Disconnected, Some(State::Connected)) => State::Disconnecting,
        _ => wish,
    }
}

impl Cluster {
    pub fn roster(&self) -> Arc<Roster> {
        self.members.lock().roster.clone()
    }

    /// Tells `listener` of the roster now, and after each change, in order. It must neither block nor call the cluster.
    pub fn on_change(&self, listener: impl Fn(&Roster) + Send + 'static) {
        let mut members = self.members.lock();
        listener(&members.roster);
        members.listeners.push(Box::new(listener));
    }

    /// With its trouble opened.
    pub(super) fn presence(&self, members: &Members, id: &str) -> Option<Presence> {
        let key = format!("{LIVE}{id}");
        let presence: Presence = serde_json::from_slice(&members.entry(&key)?.value).ok()?;
        let trouble = presence.trouble.and_then(|sealed| self.key.open(&key, &hex::decode(sealed).ok()?));
        Some(Presence { trouble, ..presence })
    }

    /// Reads the members afresh.
    pub fn refresh(&self) -> Result<()> {
        let Done { revision, mut entries } = self.etcd.run(Step::List(MEMBERS, 0))?;
        entries.sort_by_key(|entry| entry.created);
        self.revise(|members| {
            if revision > members.revision {
                (members.revision, members.entries) = (revision, entries);
            }
        });
        Ok(())
    }

    /// Changes what is known, and draws the consequences.
    pub(super) fn revise(&self, change: impl FnOnce(&mut Members)) {
        let mut members = self.members.lock();
        change(&mut members);
        self.conclude(&mut members);
    }

    fn conclude(&self, members: &mut Members) {
        let holds = |key: &str| members.entry(key).is_some_and(|entry| Some(entry.lease) == members.lease());
        let leads = members.leading && holds(PRIMARY) && members.term == members.lease();
        self.engine.lead_until(members.lease.filter(|_| leads).map(|(_, until)| until));

        let (mut nodes, mut own_wish) = (Vec::new(), None);
        for entry in &members.entries {
            let Some(id) = entry.key.strip_prefix(RECORDS) else { continue };
            let Some(Record { address, wish }) = self.key.open(&entry.key, &entry.value) else { continue };
            let presence = self.presence(members, id).filter(|_| id != self.id || holds(&format!("{LIVE}{id}")));
            let (state, alive) = (state(wish, presence.as_ref().map(|it| it.state)), presence.is_some());
            nodes.push(Node { id: id.into(), address, state, alive, trouble: presence.and_then(|it| it.trouble) });
            own_wish = own_wish.or((id == self.id).then_some(wish));
        }
        let primary = members.entry(PRIMARY).map(|entry| String::from_utf8_lossy(&entry.value).into());
        let primary = primary.filter(|primary| *primary != self.id || holds(PRIMARY));
        let credential = members.entry(CREDENTIAL).and_then(|entry| self.key.open(CREDENTIAL, &entry.value));
        members.credential = credential.map(Arc::new).or(members.credential.take());

        let roster = Roster { nodes, own: self.id.clone(), primary };
        if (&roster, own_wish) != (&*members.roster, members.wish) {
            for node in roster.nodes.iter().filter(|it| members.roster.get(&it.id).map(|it| it.state) != Some(it.state))
            {
                tracing::info!("node {} at {} is {:?}", node.id, node.authority(), node.state);
            }
            members.listeners.iter().for_each(|listener| listener(&roster));
            (members.roster, members.wish) = (Arc::new(roster), own_wish);
            self.bell.ring();
        }
    }

    /// As in NiFi, a node that starts connects, whatever it was told before.
    pub(super) fn enrol(&self, address: String) -> Result<()> {
        // The lock on the data directory shows that the process which held this lease is gone.
        if let Some(former) = self.etcd.get(&format!("{LIVE}{}", self.id))? {
            drop(self.etcd.revoke(former.lease));
        }
        let key = format!("{RECORDS}{}", self.id);
        let record = Record { address: address.clone(), wish: State::Connected };
        self.etcd.run(Step::Put(&key, &self.key.seal(&key, &record), 0))?;
        self.members.lock().address = address;
        self.renew_lease()
    }

    pub(super) fn keep_lease(&self) {
        let had = self.members.lock().lease().is_some();
        thread::sleep(if had { self.timeout / 5 } else { RETRY });
        if self.left.load(Ordering::Relaxed) {
            return;
        }
        if let Err(error) = self.renew_lease() {
            self.revise(|_| ());
            if had {
                tracing::warn!("this node's lease cannot be renewed: {error}");
            }
        }
    }

    fn renew_lease(&self) -> Result<()> {
        // Counted from before the request, and cut by a tenth, it ends here before it ends in etcd.
        let until = Instant::now() + self.timeout * 9 / 10;
        let (held, was_sure) = {
            let members = self.members.lock();
            (members.last_lease(), members.lease().is_some())
        };
        let lease = match held {
            Some(lease) if self.etcd.renew(lease, self.timeout / 3)? => lease,
            _ => {
                self.revise(|members| members.lease = None);
                self.etcd.grant(self.timeout)?
            }
        };
        self.revise(|members| members.lease = Some((lease, until)));
        if held != Some(lease) || !was_sure {
            self.bell.ring();
            self.refresh()?;
        }
        Ok(())
    }

    pub(super) fn end_lease(&self) -> Result<()> {
        let mut lease = None;
        self.revise(|members| lease = members.lease.take());
        lease.map_or(Ok(()), |(lease, _)| self.etcd.revoke(lease))
    }

    /// An event only says what to read again, so none needs to be replayed.
    pub(super) fn watch(&self) {
        let watched = self.etcd.watch(|keys| {
            let concerns_members = keys.is_empty() || keys.iter().any(|key| key.starts_with(MEMBERS));
            if self.left.load(Ordering::Relaxed) || (concerns_members && self.refresh().is_err()) {
                return ControlFlow::Break(());
            }
            self.bell.ring();
            ControlFlow::Continue(())
        });
        thread::sleep(if watched.is_ok() { RETRY / 10 } else { RETRY });
    }

    /// Tells a node to connect, to disconnect or to offload or, with `None`, removes it.
    pub fn order(&self, id: &str, wish: Option<State>) -> Result<()> {
        let key = format!("{RECORDS}{id}");
        loop {
            self.refresh()?;
            let (roster, entry) = {
                let members = self.members.lock();
                (members.roster.clone(), members.entry(&key).cloned())
            };
            let (node, entry) =
                roster.get(id).zip(entry).ok_or_else(|| durable::Error::NotFound(format!("node {id}")))?;
            let others = roster.connected().filter(|other| other.id != id).count();
            let is_out = !node.alive || matches!(node.state, State::Disconnected | State::Offloaded);
            let obstacle = match (wish, node.state) {
                (Some(State::Offloading), State::Offloading | State::Offloaded)
                | (Some(State::Disconnected), State::Offloaded) => return Ok(()),
                (Some(State::Connected | State::Offloading), _) if !node.alive => Some("is not running"),
                (Some(State::Disconnected), State::Connected) if others == 0 => Some("is the only one connected"),
                (Some(State::Offloading) | None, _) if !is_out => Some("is not disconnected"),
                (Some(State::Offloading), _) if others == 0 => Some("has no connected node to offload to"),
                _ => None,
            };
            if let Some(obstacle) = obstacle {
                return Err(Error::conflict(format!("node {} {obstacle}", node.authority())));
            }
            let sealed = wish.map(|wish| self.key.seal(&key, &Record { address: node.address.clone(), wish }));
            let step = sealed.as_ref().map_or(Step::Delete(&key), |sealed| Step::Put(&key, sealed, 0));
            if self.etcd.transact(&[Guard::Modified(&key, entry.modified)], &[step])?.is_some() {
                return self.refresh();
            }
        }
    }

    /// Records that this node has offloaded, unless it has been told otherwise meanwhile.
    pub(super) fn finish_offload(&self) -> Result<()> {
        let (key, members) = (format!("{RECORDS}{}", self.id), self.members.lock());
        let Some(entry) = members.entry(&key).filter(|_| members.wish == Some(State::Offloading)) else {
            return Ok(());
        };
        let guard = Guard::Modified(&key, entry.modified);
        let record = self.key.seal(&key, &Record { address: members.address.clone(), wish: State::Offloaded });
        drop(members);
        self.etcd.transact(&[guard], &[Step::Put(&key, &record, 0)])?;
        self.refresh()
    }
}

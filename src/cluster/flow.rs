//! The cluster's flow: one sealed value in etcd, which nodes take turns to change.
//!
//! The node that is asked makes the edit on its own canvas, knowing what the others are busy with, and then stores the
//! whole flow. The others make their canvases match it.

use std::thread;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::etcd::{Guard, Lease, Step};
use super::state::key_of;
use super::{Cluster, Error, Node, Result, State, for_each};
use crate::component::StateMap;
use crate::engine::durable::{Activity, Carried, Chore, Elsewhere, Id, Item, Moment, Tree};
use crate::flowfile::Text;

const FLOW: &str = "flow";
const TURN: &str = "turn";
/// Local state that an upload has for a node, until the node takes it.
const SEEDS: &str = "seeds/";
/// How long an edit waits for its turn, and for another node to follow.
const PATIENCE: Duration = Duration::from_secs(60);
const SURVEY_TIMEOUT: Duration = Duration::from_secs(15);

/// What a node is busy with.
#[derive(Serialize, Deserialize)]
pub struct Survey {
    busy: Vec<Id>,
    holding: Vec<Id>,
    pub files: u64,
    pub bytes: u64,
    pub threads: usize,
    pub started: Moment,
}

/// This node's turn to change the flow.
struct Turn<'a> {
    cluster: &'a Cluster,
    lease: Lease,
    held: MutexGuard<'a, bool>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.cluster.engine.canvas().end_edit();
        *self.held = self.cluster.etcd.release(TURN, self.lease).is_err();
    }
}

impl Cluster {
    /// Lets `change` edit the canvas, stores the flow, and waits for the connected nodes to follow.
    pub fn edit<T>(&self, change: impl FnOnce() -> T) -> Result<T> {
        let turn = self.take_turn()?;
        let mut revision = self.flow.lock();
        self.follow_from(&mut revision)?;
        self.refresh()?;
        let roster = self.roster();
        let ordinal = roster.connected().position(|node| node.id == self.id).ok_or_else(disconnected)?;
        let nodes: Vec<_> = roster.connected().map(|node| node.id.clone()).collect();
        let absent = roster.absent().map(|node| node.authority().to_owned());
        let mut elsewhere = Elsewhere { nodes: nodes.len(), ordinal, absent, ..Elsewhere::default() };
        for survey in for_each(&roster.connected_peers(), &|node| self.survey_of(node)) {
            let Survey { busy, holding, .. } = survey?;
            elsewhere.busy.extend(busy);
            elsewhere.holding.extend(holding);
        }

        let before = self.engine.canvas().begin_edit(elsewhere);
        let outcome = change();
        let (after, Elsewhere { carried, chores, discarded, .. }) = self.engine.canvas().end_edit();
        let changed = !after.is(&before);
        if changed {
            let stored = self.sow(&carried, &nodes).and_then(|()| self.store(&after, Some(turn.lease), *revision));
            *revision = stored.inspect_err(|_| {
                // The write may have landed all the same, so the flow is read again.
                *revision = 0;
                self.bell.ring();
                drop(self.engine.canvas().adopt(before.portable(), discarded));
            })?;
            for gone in before.items().filter(|item| item.kind.is_configurable() && after.get(&item.id).is_err()) {
                drop(self.etcd.run(Step::Delete(&key_of(&gone.id))));
            }
        }
        drop(revision);
        for chore in &chores {
            if let Chore::ClearState(id) = chore {
                self.settle()?;
                self.etcd.run(Step::Put(&key_of(id), &self.key.seal(&key_of(id), &StateMap::new()), 0))?;
                self.load_states()?;
            }
        }
        drop(turn);

        // The flow is stored, and a node that does not follow now says so in its state.
        let told = if changed || !chores.is_empty() { self.tell(&chores) } else { Ok(()) };
        told.or_else(|error| if chores.is_empty() { Ok(()) } else { Err(error) }).map(|()| outcome)
    }

    /// Has every connected node write its components' state, and then reads it.
    pub fn settle(&self) -> Result<()> {
        self.flush_states()?;
        self.tell(&[])?;
        self.load_states()
    }

    /// What another node asks after an edit.
    pub fn catch_up(&self, chores: Vec<Chore>) -> Result<()> {
        self.refresh()?;
        self.flush_states()?;
        self.follow()?;
        Ok(chores.into_iter().try_for_each(|chore| self.engine.canvas().do_chore(chore))?)
    }

    pub fn survey(&self) -> Survey {
        let (status, started) = (self.engine.status(), self.engine.history().first().map(|status| status.time));
        let busy = status.nodes.iter().filter(|(_, node)| node.activity != Activity::Stopped);
        let sizes = || status.queues.iter().map(|(id, queue)| (id, queue.diagnostics.size()));
        Survey {
            busy: busy.map(|(id, _)| id.clone()).collect(),
            holding: sizes().filter(|(_, size)| !size.is_empty()).map(|(id, _)| id.clone()).collect(),
            files: sizes().map(|(_, size)| size.files).sum(),
            bytes: sizes().map(|(_, size)| size.bytes).sum(),
            threads: status.nodes.values().map(|node| node.threads).sum(),
            started: started.unwrap_or_else(Moment::now),
        }
    }

    pub fn survey_of(&self, node: &Node) -> Result<Survey> {
        let answer = self.peers.ask(node, "/nifi-api/cluster/survey", &json!({}), SURVEY_TIMEOUT)?;
        serde_json::from_value(answer).map_err(|error| Error::silent(node, error))
    }

    /// The first node's flow becomes the cluster's. A later node must have that one, or none.
    pub(super) fn share_flow(&self) -> Result<()> {
        let own = Tree::clone(&self.engine.canvas());
        if self.etcd.get(FLOW)?.is_none() {
            let carried = self.engine.canvas().state_to_share();
            self.sow(&carried, &[])?;
            match self.store(&own, None, 0) {
                Ok(_) => carried.iter().try_for_each(|it| self.engine.canvas().forget_local_state(&it.component))?,
                // Another node may have come first.
                Err(Error::Unavailable(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let (items, _) = self.read_flow(0)?.ok_or_else(|| Error::Unavailable("the flow cannot be stored".into()))?;
        if own.items().count() > 1 && items.first().is_none_or(|root| root.id != own.root().id) {
            return Err(Error::conflict(
                "the data directory has a flow that is not the cluster's; export it, and join with an empty directory",
            ));
        }
        Ok(())
    }

    /// Brings the canvas, and components' state, up to date.
    pub(super) fn follow(&self) -> Result<()> {
        self.follow_from(&mut self.flow.lock())
    }

    pub(super) fn end_forgotten_turn(&self, lease: Lease) -> Result<()> {
        if let Some(mut held) = self.turn.try_lock().filter(|held| **held) {
            self.etcd.release(TURN, lease)?;
            *held = false;
        }
        Ok(())
    }

    fn follow_from(&self, revision: &mut i64) -> Result<()> {
        // State is read after the flow and before anything starts, since it was written before the flow.
        let newer = self.read_flow(*revision)?;
        self.load_states()?;
        let Some((items, modified)) = newer else { return Ok(()) };
        let under = format!("{SEEDS}{}/", self.id);
        let mut seeds = self.etcd.run(Step::List(&under, 0))?.entries;
        seeds.retain(|seed| seed.modified < modified);
        let states =
            seeds.iter().filter_map(|it| Some((it.key[under.len()..].into(), self.key.open(&it.key, &it.value)?)));
        self.engine.canvas().adopt(items, states.collect())?;
        *revision = modified;
        seeds.iter().try_for_each(|seed| self.etcd.run(Step::Delete(&seed.key)).map(drop))
    }

    fn read_flow(&self, since: i64) -> Result<Option<(Vec<Item>, i64)>> {
        let Some(entry) = self.etcd.run(Step::Get(FLOW, since))?.entries.pop() else { return Ok(None) };
        let items = self.key.open(FLOW, &entry.value).ok_or_else(|| Error::conflict("the flow in etcd is damaged"))?;
        Ok(Some((items, entry.modified)))
    }

    fn take_turn(&self) -> Result<Turn<'_>> {
        let (mut held, began) = (self.turn.lock(), Instant::now());
        let lease = self.members.lock().lease();
        let lease = lease.filter(|_| self.roster().own_state() == State::Connected).ok_or_else(disconnected)?;
        *held = true;
        while !self.etcd.claim(TURN, self.id.as_bytes(), lease)? {
            if began.elapsed() > PATIENCE {
                return Err(Error::Unavailable("another node has been changing the flow for a minute".into()));
            }
            thread::sleep(Duration::from_millis(fastrand::u64(10..50)));
        }
        Ok(Turn { cluster: self, lease, held })
    }

    /// Writes the state that an upload has brought.
    fn sow(&self, carried: &[Carried], nodes: &[Text]) -> Result<()> {
        for Carried { component, cluster, local } in carried {
            let others = nodes.iter().zip(local).filter(|(node, _)| **node != self.id);
            let seeds = others.map(|(node, state)| (format!("{SEEDS}{node}/{component}"), state));
            for (key, state) in seeds.chain([(key_of(component), cluster)]).filter(|(_, state)| !state.is_empty()) {
                self.etcd.transact(&[Guard::Modified(&key, 0)], &[Step::Put(&key, &self.key.seal(&key, state), 0)])?;
            }
        }
        Ok(())
    }

    fn store(&self, tree: &Tree, turn: Option<Lease>, revision: i64) -> Result<i64> {
        let guards = [Guard::Modified(FLOW, revision)].into_iter().chain(turn.map(|lease| Guard::Leased(TURN, lease)));
        let sealed = self.key.seal(FLOW, &tree.portable());
        match self.etcd.transact(&guards.collect::<Vec<_>>(), &[Step::Put(FLOW, &sealed, 0)]) {
            Ok(Some(done)) => Ok(done.revision),
            Ok(None) => Err(Error::Unavailable("this node lost its lease, and the change was undone".into())),
            Err(Error::Engine(cause)) => Err(Error::invalid(format!("the flow cannot be stored: {cause}"))),
            Err(error) => Err(error),
        }
    }

    fn tell(&self, chores: &[Chore]) -> Result<()> {
        let (roster, body) = (self.roster(), json!({"chores": chores}));
        let tell = |node: &Node| self.peers.ask(node, "/nifi-api/cluster/catch-up", &body, PATIENCE);
        for_each(&roster.connected_peers(), &tell).into_iter().collect::<Result<Vec<Value>>>().map(drop)
    }
}

fn disconnected() -> Error {
    Error::conflict("this node is not connected to its cluster, so the flow cannot be changed here")
}

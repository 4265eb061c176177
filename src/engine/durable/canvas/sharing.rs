//! A canvas in a cluster: it is edited with the other nodes in mind, and follows what is edited there.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Canvas, Edit, Item, Kind, Scheduled, Tree};
use crate::component::{StateMap, StateScope};
use crate::engine::durable::{Error, Id, Result};

/// What an edit must know of the other nodes, and what it leaves for them.
#[derive(Default)]
pub struct Elsewhere {
    /// How many nodes are connected, and which of them this is.
    pub nodes: usize,
    pub ordinal: usize,
    /// The components that have not stopped on another node.
    pub busy: Vec<Id>,
    /// The connections that hold FlowFiles there.
    pub holding: Vec<Id>,
    /// A node that cannot be asked.
    pub absent: Option<String>,
    pub carried: Vec<Carried>,
    pub chores: Vec<Chore>,
    /// The local state of what was removed, for an edit that has to be undone.
    pub discarded: Vec<(Id, StateMap)>,
}

/// The state that a component brings into the cluster.
#[derive(Clone)]
pub struct Carried {
    pub component: Id,
    pub cluster: StateMap,
    /// By the nodes' ordinals.
    pub local: Vec<StateMap>,
}

/// What each node must do, and the flow does not say.
#[derive(Serialize, Deserialize)]
pub enum Chore {
    RunOnce(Id),
    Terminate(Id),
    ClearState(Id),
}

impl Tree {
    /// Whether nothing has been edited between the two.
    pub fn is(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.items().zip(other.items()).all(|(a, b)| Arc::ptr_eq(a, b))
    }

    /// The items, without what only this node's store knows.
    pub fn portable(&self) -> Vec<Item> {
        self.items().map(|item| Item { queue: None, ..Item::clone(item) }).collect()
    }
}

impl Canvas {
    /// While it is held, no processor runs and no service is enabled, whatever the flow says.
    pub fn hold(&mut self, held: bool) {
        match (std::mem::replace(&mut self.held, held), held) {
            (false, true) => self.halt(&self.tree.0.keys().cloned().collect::<Vec<_>>()),
            (true, false) => self.converge(),
            _ => {}
        }
    }

    pub fn begin_edit(&mut self, elsewhere: Elsewhere) -> Tree {
        self.elsewhere = Some(elsewhere);
        self.tree.clone()
    }

    pub fn end_edit(&mut self) -> (Tree, Elsewhere) {
        (self.tree.clone(), self.elsewhere.take().unwrap_or_default())
    }

    /// Makes the canvas match another node's. The components that are new here take their `states`.
    pub fn adopt(&mut self, mut items: Vec<Item>, mut states: Vec<(Id, StateMap)>) -> Result<()> {
        let (mut starting, mut new, mut must_pause) = (Vec::new(), Vec::new(), false);
        for item in &mut items {
            let Some(before) = self.tree.0.get(&item.id) else {
                new.push(item.id.clone());
                continue;
            };
            item.queue = before.queue;
            if item.scheduled == Scheduled::Running && before.scheduled != Scheduled::Running {
                starting.push(item.id.clone());
            }
            // After several changes, something may have been stopped and started again in between.
            must_pause |= item.revision > before.revision + 1;
            must_pause |= item.kind == Kind::ParameterContext && !before.works_like(item);
        }
        states.retain(|(id, _)| new.contains(id));
        let kept: std::collections::HashSet<_> = items.iter().map(|item| &item.id).collect();
        let remove = self.tree.0.keys().filter(|id| !kept.contains(id)).cloned().collect();
        let edit = Edit { put: items, remove, states, adopted: true, ..Edit::default() };
        match (!must_pause).then(|| self.apply(edit.clone())) {
            None | Some(Err(Error::Conflict(_))) => self.apply_pausing(edit)?,
            Some(applied) => applied?,
        }
        self.instantiate(&new);
        self.await_stopping(&starting)?;
        self.converge();
        Ok(())
    }

    pub fn do_chore(&mut self, chore: Chore) -> Result<()> {
        // An edit that this node has begun meanwhile must not pass it on.
        let elsewhere = self.elsewhere.take();
        let done = match chore {
            Chore::RunOnce(id) => self.run_once(&id),
            Chore::Terminate(id) => self.terminate(&id).map(drop),
            Chore::ClearState(id) => self.set_state(&id, StateMap::new()),
        };
        self.elsewhere = elsewhere;
        done
    }

    /// Of an engine that has been alone: the state that belongs to the cluster from now on.
    pub fn state_to_share(&mut self) -> Vec<Carried> {
        let states: Vec<_> = self.shared.board.lock().states.clone().into_iter().collect();
        let shared = states.into_iter().filter(|(id, state)| !state.is_empty() && self.keeps_cluster_state(id));
        shared
            .map(|(component, state)| Carried { component, cluster: StateMap::clone(&state), local: Vec::new() })
            .collect()
    }

    /// Takes in the state of components that have been uploaded.
    pub(super) fn carry(&mut self, carried: Vec<Carried>) -> Result<()> {
        for mut it in carried {
            // An engine that is alone exports cluster-scoped state as its one node's.
            if it.cluster.is_empty() && it.local.len() == 1 && self.keeps_cluster_state(&it.component) {
                it.cluster = it.local.remove(0);
                self.forget_local_state(&it.component)?;
            }
            let mut states = self.shared.cluster_states.lock();
            states.entry(it.component.clone()).or_default().reset(Arc::new(it.cluster.clone()), 0);
            self.elsewhere.iter_mut().for_each(|elsewhere| elsewhere.carried.push(it.clone()));
        }
        Ok(())
    }

    pub fn forget_local_state(&mut self, id: &str) -> Result<()> {
        let item = self.get(id)?.clone();
        self.instance(&item)?.context.state().set(StateScope::Local, StateMap::new());
        Ok(())
    }

    pub(super) fn leave_chore(&mut self, chore: Chore) {
        if let Some(elsewhere) = &mut self.elsewhere {
            elsewhere.chores.push(chore);
        }
    }

    pub(super) fn is_busy_elsewhere(&self, id: &Id) -> bool {
        self.elsewhere.as_ref().is_some_and(|elsewhere| elsewhere.busy.contains(id))
    }

    pub(super) fn expect_empty_elsewhere(&self, item: &Item) -> Result<()> {
        let obstacle = match self.elsewhere.as_ref().filter(|_| item.kind == Kind::Connection) {
            Some(elsewhere) if elsewhere.holding.contains(&item.id) => "it holds FlowFiles on another node".into(),
            Some(Elsewhere { absent: Some(node), .. }) => {
                format!(
                    "node {node} is not connected, and may hold its FlowFiles; connect, offload or remove that node"
                )
            }
            _ => return Ok(()),
        };
        Err(Error::Conflict(format!("{} cannot be removed: {obstacle}", item.component())))
    }

    /// ListFile and TailFile choose their scope by a property.
    fn keeps_cluster_state(&mut self, id: &str) -> bool {
        let is_remote = |(key, value): (&str, &str)| key.ends_with(" Location") && value == "Remote";
        let verdict = self.verdict(id).unwrap_or_default();
        verdict.spec.as_ref().and_then(|spec| spec.state.as_ref()).is_some_and(|declared| {
            declared.scope == StateScope::Cluster || self.get(id).is_ok_and(|item| item.properties().any(is_remote))
        })
    }
}

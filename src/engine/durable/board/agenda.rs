//! The nodes that may have something to do, now or later.
//!
//! Whatever could let a node work pokes it. Nothing polls.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use crate::engine::durable::{Id, Moment};

#[derive(Default)]
pub struct Agenda {
    ready: VecDeque<Id>,
    listed: HashSet<Id>,
    timers: BTreeSet<(Moment, Id)>,
    /// Each node's one timer. When that fires, the node sets the next that it needs.
    alarms: HashMap<Id, Moment>,
    /// When the worker that minds the timers will wake, if one does.
    pub minded_until: Option<Moment>,
}

impl Agenda {
    pub fn poke(&mut self, node: &Id) {
        if self.listed.insert(node.clone()) {
            self.ready.push_back(node.clone());
        }
    }

    pub fn poke_at(&mut self, node: &Id, moment: Moment) {
        if self.alarms.get(node).is_none_or(|set| moment < *set) && moment != Moment::NEVER {
            if let Some(later) = self.alarms.insert(node.clone(), moment) {
                self.timers.remove(&(later, node.clone()));
            }
            self.timers.insert((moment, node.clone()));
        }
    }

    pub fn next(&mut self, now: Moment) -> Option<Id> {
        while self.timers.first().is_some_and(|(moment, _)| *moment <= now) {
            let (_, node) = self.timers.pop_first()?;
            self.alarms.remove(&node);
            self.poke(&node);
        }
        self.ready.pop_front().inspect(|node| _ = self.listed.remove(node))
    }

    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// The next timer, if no worker will be awake for it.
    pub fn unminded_timer(&self) -> Option<Moment> {
        let next = self.timers.first().map(|(moment, _)| *moment);
        next.filter(|next| self.minded_until.is_none_or(|minded| *next < minded))
    }

    pub fn needs_worker(&self) -> bool {
        self.has_ready() || self.unminded_timer().is_some()
    }
}

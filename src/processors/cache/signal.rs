//! What Notify leaves in a cache for Wait, in NiFi's JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::component::cache::Change;
use crate::prelude::*;

pub const IDENTIFIER: &str = "Release Signal Identifier";
pub const COUNTER: &str = "Signal Counter Name";
/// The counter that goes below zero when signals are used up without a counter's name.
const CONSUMED: &str = "consumed";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Signal {
    pub counts: BTreeMap<Text, i64>,
    pub attributes: BTreeMap<Text, Text>,
    /// How many more FlowFiles the signals already used up may release.
    releasable_count: i64,
}

impl Signal {
    pub fn read(entry: Option<&[u8]>) -> Result<Option<Self>> {
        let foreign = |_| Error::data("the cache's entry under its identifier was not written by Notify");
        entry.map(serde_json::from_slice).transpose().map_err(foreign)
    }

    pub fn store(&self) -> Result<Change> {
        serde_json::to_vec(self).map(Change::Put).map_err(Error::data)
    }

    /// One counter or, with no name, the sum of all.
    pub fn count(&self, counter: &str) -> i64 {
        match counter {
            "" => self.counts.values().fold(0, |sum, count| sum.saturating_add(*count)),
            _ => self.counts.get(counter).copied().unwrap_or(0),
        }
    }

    /// Trades every `price` signals for `passes` FlowFiles, if need be, and says how many of `wanted` may go.
    pub fn spend(&mut self, counter: &str, price: i64, passes: i64, wanted: usize) -> usize {
        if price == 0 {
            return wanted;
        }
        if self.releasable_count < wanted as i64 {
            let lots = (self.count(counter) / price).max(0);
            self.releasable_count = self.releasable_count.saturating_add(lots.saturating_mul(passes));
            let spent = self.counts.entry(if counter.is_empty() { CONSUMED } else { counter }.into()).or_default();
            *spent = spent.saturating_sub(lots * price);
        }
        let released = self.releasable_count.clamp(0, wanted as i64);
        self.releasable_count -= released;
        released as usize
    }

    pub fn is_used_up(&self) -> bool {
        self.count("") == 0 && self.releasable_count == 0
    }
}

//! Which batches may be delivered, and which acknowledged.
//!
//! A batch is delivered when it and all before it have no task left. It commits once the caller has stored it and
//! nothing that came of it is anywhere else: held by a processor, waiting out a penalty, or in a later batch that is
//! not stored yet. Whatever outlives its batch carries a *ticket*, the number of the oldest batch that it came from.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::agenda::Key;
use super::{Input, Output, TraceStep};
use crate::component::{Acknowledgement, Context, StateWrite, Work};
use crate::flow::NodeId;
use crate::flowfile::Text;

#[derive(Default)]
pub struct Ledger {
    /// Not yet stored by the caller, in order. The first `delivered` are in its hands.
    open: VecDeque<Batch>,
    delivered: usize,
    /// Stored, but not yet committed.
    stored: VecDeque<Batch>,
    /// How many FlowFiles that are in no batch carry each ticket.
    claims: BTreeMap<u64, usize>,
    next_number: u64,
}

#[derive(Default)]
pub struct Batch {
    number: u64,
    /// The oldest ticket of all that passed through it.
    ticket: u64,
    pub inputs: Arc<Vec<Input>>,
    outputs: Vec<(Key, Output)>,
    pub acknowledgements: Vec<(NodeId, Acknowledgement)>,
    pub state: Vec<StateWrite>,
    pub counters: Vec<(Text, i64)>,
    pub steps: Vec<TraceStep>,
}

impl Batch {
    pub fn carries(&mut self, ticket: u64) {
        self.ticket = self.ticket.min(ticket);
    }

    pub fn emit(&mut self, key: Key, output: Output) {
        self.outputs.push((key, output));
    }

    /// Takes from a session's work what must wait for the commit.
    pub fn defer(&mut self, node: NodeId, context: &Arc<Context>, work: &mut Work) {
        self.acknowledgements.extend(work.acknowledgements.drain(..).map(|acknowledge| (node, acknowledge)));
        self.state.extend(work.state.drain(..).map(|(scope, state)| StateWrite {
            context: context.clone(),
            scope,
            state,
        }));
        self.state.append(&mut work.inner_state);
        self.counters.append(&mut work.counters);
    }

    fn has_effects(&self) -> bool {
        !(self.inputs.is_empty()
            && self.acknowledgements.is_empty()
            && self.state.is_empty()
            && self.steps.is_empty()
            && self.counters.is_empty())
    }
}

impl Ledger {
    pub fn begin(&mut self, inputs: Arc<Vec<Input>>) -> u64 {
        let number = self.next_number;
        self.next_number += 1;
        self.open.push_back(Batch { number, ticket: number, inputs, ..Batch::default() });
        number
    }

    /// How many batches the caller has yet to store.
    pub fn open(&self) -> usize {
        self.open.len()
    }

    pub fn batch(&mut self, number: u64) -> &mut Batch {
        let first = self.open[0].number;
        &mut self.open[(number - first) as usize]
    }

    pub fn claim(&mut self, ticket: u64, count: usize) {
        if count > 0 {
            *self.claims.entry(ticket).or_default() += count;
        }
    }

    /// Ends claims whose FlowFiles have joined a batch, which carries their ticket from now on.
    pub fn release(&mut self, ticket: u64, count: usize, into: u64) {
        self.batch(into).carries(ticket);
        let claims = self.claims.get_mut(&ticket).expect("only what was claimed is released");
        *claims -= count;
        if *claims == 0 {
            self.claims.remove(&ticket);
        }
    }

    pub fn can_deliver(&self, before: u64) -> bool {
        self.open.get(self.delivered).is_some_and(|batch| batch.number < before)
    }

    /// The outputs of the batches before this one that the caller has not had, in order.
    pub fn deliver(&mut self, before: u64) -> Vec<Output> {
        let mut outputs = Vec::new();
        while self.can_deliver(before) {
            outputs.append(&mut self.open[self.delivered].outputs);
            self.delivered += 1;
        }
        outputs.sort_by(|(a, _), (b, _)| a.cmp(b));
        outputs.into_iter().map(|(_, output)| output).collect()
    }

    /// Notes that the caller has stored all that was delivered.
    pub fn store(&mut self) {
        let delivered = self.open.drain(..std::mem::take(&mut self.delivered));
        self.stored.extend(delivered.filter(Batch::has_effects));
    }

    /// No FlowFile in the run has a lower ticket.
    pub fn oldest_in_flight(&self) -> u64 {
        let tickets = self.open.iter().map(|batch| batch.ticket).chain(self.claims.keys().next().copied());
        tickets.min().unwrap_or(u64::MAX)
    }

    /// Takes out the batches that may commit, in order.
    pub fn committable(&mut self) -> Vec<Batch> {
        let oldest_in_flight = self.oldest_in_flight();
        let count = self.stored.partition_point(|batch| batch.number < oldest_in_flight);
        self.stored.drain(..count).collect()
    }

    /// Takes back batches whose commit failed. Neither they nor any later one will commit.
    pub fn refuse(&mut self, batches: Vec<Batch>) {
        self.claim(0, 1);
        batches.into_iter().rev().for_each(|batch| self.stored.push_front(batch));
    }

    /// The inputs of every batch that has not been taken out to commit, in order.
    pub fn uncommitted(&self) -> impl Iterator<Item = &Input> {
        self.stored.iter().chain(&self.open).flat_map(|batch| batch.inputs.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(ledger: &mut Ledger) -> u64 {
        ledger.begin(Arc::new(vec![Input { attributes: Default::default(), content: Default::default() }]))
    }

    fn commit_before(ledger: &mut Ledger, batch: u64) -> Vec<u64> {
        ledger.deliver(batch);
        ledger.store();
        ledger.committable().iter().map(|batch| batch.number).collect()
    }

    #[test]
    fn a_batch_commits_only_when_what_was_held_of_it_is_stored() {
        let mut ledger = Ledger::default();
        let [first, second, third] = [(); 3].map(|()| begin(&mut ledger));
        ledger.claim(second, 2);
        assert_eq!(commit_before(&mut ledger, third), [first]);

        ledger.release(second, 2, third);
        ledger.claim(third, 1);
        assert_eq!(commit_before(&mut ledger, third), [0; 0]);
        assert_eq!(commit_before(&mut ledger, third + 1), [second]);
        assert_eq!(ledger.uncommitted().count(), 1);
    }
}

//! Inputs that have been fed and are not in a batch yet.

use std::collections::VecDeque;

use super::{BATCH_BYTES, Input};
use crate::flow::NodeId;

/// How many full batches may wait before the feeder has to.
const FULL_BATCHES: usize = 4;

pub struct Intake {
    /// Each with the node where it enters. All but the last are full.
    batches: VecDeque<(NodeId, Vec<Input>)>,
    last_is_full: bool,
    last_bytes: u64,
    batch_size: usize,
    closed: bool,
}

impl Intake {
    pub fn new(batch_size: usize) -> Self {
        Self { batches: VecDeque::new(), last_is_full: true, last_bytes: 0, batch_size, closed: false }
    }

    /// Says whether that filled a batch.
    pub fn push(&mut self, node: NodeId, input: Input) -> bool {
        if self.last_is_full || self.batches.back().is_none_or(|(last, _)| *last != node) {
            self.batches.push_back((node, Vec::new()));
            self.last_bytes = 0;
        }
        let (_, batch) = self.batches.back_mut().expect("there is a batch to fill");
        self.last_bytes += input.content.len();
        batch.push(input);
        self.last_is_full = batch.len() >= self.batch_size || self.last_bytes >= BATCH_BYTES;
        self.last_is_full
    }

    pub fn next(&mut self, even_if_part_filled: bool) -> Option<(NodeId, Vec<Input>)> {
        let ready = self.batches.len() > 1 || self.last_is_full || self.closed || even_if_part_filled;
        if ready { self.batches.pop_front() } else { None }
    }

    pub fn wants_more(&self) -> bool {
        !self.closed && self.batches.len() <= FULL_BATCHES
    }

    pub fn close(&mut self) {
        self.closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn is_exhausted(&self) -> bool {
        self.closed && self.batches.is_empty()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.batches.iter().flat_map(|(_, inputs)| inputs)
    }
}

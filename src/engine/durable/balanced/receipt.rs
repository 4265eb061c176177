//! What a receiver remembers of one sender's batches, so that it takes none twice and none out of order.

use serde::{Deserialize, Serialize};

use crate::engine::durable::Size;

/// What names a batch. Its numbers rise, for each connection, sender and receiver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub number: u64,
    /// The batch before it, if that was still under way. This one is taken only after that.
    pub after: Option<u64>,
    /// The sender has stored the fate of every batch below this, and will never ask about them.
    pub oldest: u64,
}

/// A receiver's answer about a batch. It is final.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub taken: bool,
    /// The highest number that has been decided.
    pub latest: u64,
    /// What its local partition takes before it is full, or `None` if it is in no state to receive.
    pub room: Option<Size>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// Every batch up to this one is decided: it is in `taken`, or will never be.
    pub latest: u64,
    taken: Vec<u64>,
}

impl Receipt {
    pub fn has_taken(&self, number: u64) -> bool {
        self.taken.contains(&number)
    }

    /// Whether the batch has overtaken the one before it.
    pub fn is_early(&self, ticket: Ticket) -> bool {
        ticket.after.is_some_and(|after| after > self.latest)
    }

    pub fn can_take(&self, ticket: Ticket) -> bool {
        ticket.number > self.latest && ticket.after.is_none_or(|after| self.has_taken(after))
    }

    pub fn take(&mut self, ticket: Ticket) {
        self.taken.retain(|number| *number >= ticket.oldest);
        self.taken.push(ticket.number);
        self.latest = ticket.number;
    }
}

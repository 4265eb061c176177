//! Catches a FlowFile as it enters a connection. A queue that keeps up is empty whenever one looks into it.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::entry::{Entry, QueueId};
use super::{Engine, Id, Result};
use crate::flowfile::{Attributes, Content};

type Sample = (Attributes, Content);

/// Those who wait for a FlowFile. Each gets one, so the flow pays for a sample, and not for being watched.
#[derive(Default)]
pub struct Taps(Vec<(QueueId, Weak<SyncSender<Sample>>)>);

impl Taps {
    pub fn offer(&mut self, queue: QueueId, entry: &Entry) {
        self.0.retain(|(tapped, sender)| {
            let Some(sender) = sender.upgrade() else { return false };
            if *tapped == queue {
                drop(sender.try_send((entry.file.attributes().clone(), entry.file.content().clone())));
            }
            *tapped != queue
        });
    }
}

impl Engine {
    /// The next FlowFile that enters a connection, if one does in time. It stays in the flow.
    pub fn sample(&self, connection: &Id, timeout: Duration) -> Result<Option<Sample>> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let (sender, mut board) = (Arc::new(sender), self.shared.board.lock());
        let queue = board.queue_of(connection)?;
        board.taps.0.retain(|(_, sender)| sender.strong_count() > 0);
        board.taps.0.push((queue, Arc::downgrade(&sender)));
        drop(board);
        Ok(receiver.recv_timeout(timeout).ok())
    }
}

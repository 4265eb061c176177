//! What an operator does to a connection's queue: list it, look into it, empty it, and replay into it.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::balanced::LoadBalancedQueue;
use super::board::Board;
use super::entry::Entry;
use super::provenance::{EventKind, Particulars, Recorder, Side};
use super::{Engine, Error, Id, Moment, Result, Size};
use crate::flowfile::{Custody, FlowFile};

/// How long a listing waits for a queue's head to be swapped in.
const SWAP_WAIT: Duration = Duration::from_secs(10);

/// A FlowFile in a listing.
pub struct Listed {
    pub entry: Arc<Entry>,
    pub penalized_until: Moment,
}

impl Engine {
    /// The head of a queue, in the order in which it would be polled, and then those of its other partitions.
    pub fn list(&self, connection: &Id, limit: usize) -> Result<Vec<Listed>> {
        let listed = self.shared.wait(SWAP_WAIT, |board| {
            let queue = queue(board, connection)?;
            queue.local().has_ready(Moment::now());
            let head = queue
                .list()
                .take(limit)
                .map(|(entry, penalized_until)| Listed { entry: entry.clone(), penalized_until });
            let head: Vec<_> = head.collect();
            Ok((head.len() == limit || queue.hunger().next().is_none()).then_some(head))
        });
        listed?.ok_or_else(|| Error::Store("the queue could not be read in time".into()))
    }

    /// One FlowFile of a queue's head, and its position there from 0.
    pub fn queued(&self, connection: &Id, uuid: &str) -> Result<(usize, Listed)> {
        let mut head = self.list(connection, usize::MAX)?.into_iter().enumerate();
        let found = head.find(|(_, listed)| listed.entry.file.uuid() == uuid);
        found.ok_or_else(|| Error::NotFound(format!("FlowFile {uuid} at the head of the queue")))
    }

    /// Drops what is in a queue now, except what a processor has and what is on the wire.
    ///
    /// `progress` is told how much has gone, and can end it.
    pub fn empty(&self, connection: &Id, mut progress: impl FnMut(Size) -> ControlFlow<()>) -> Result<Size> {
        let mut mark = queue(&mut self.shared.board.lock(), connection)?.mark();
        let (mut dropped, mut finished) = (Size::default(), false);
        while !finished && progress(dropped).is_continue() {
            self.shared.wait(Duration::from_secs(1), |board| {
                if board.journal.is_full() {
                    return Ok(None);
                }
                let id = board.queue_of(connection)?;
                board.link(id).queue.renew(&mut mark);
                let entries = board.extract(id, |entry| mark.covers(entry.key));
                finished = !board.link(id).queue.has_unread(&mark);
                dropped += entries.iter().map(|entry| entry.size()).sum();
                let progressed = finished || !entries.is_empty();
                board.discard(&self.shared, id, entries, EventKind::Drop, "Its queue was emptied");
                Ok(progressed.then_some(()))
            })?;
        }
        self.shared.sync().map(|()| dropped)
    }

    /// Queues a copy of a FlowFile as it was before an event, on the connection that it came from. Gives its `uuid`.
    pub fn replay(&self, event: u64) -> Result<Id> {
        let provenance = self.provenance()?;
        let found = provenance.event(event)?;
        let refuse = |why: &str| Error::Conflict(format!("the event cannot be replayed: {why}"));
        let (connection, _) =
            found.event.source.as_ref().ok_or_else(|| refuse("its FlowFile came from no connection"))?;
        let content =
            provenance.content(&found.event, Side::Input)?.ok_or_else(|| refuse("its content is no longer kept"))?;

        let mut file = FlowFile::from_parts(found.event.attributes_before(), content).with("flowfile.replay", true);
        file.set(
            "flowfile.replay.timestamp",
            jiff::ZonedDateTime::now().strftime("%a %b %d %H:%M:%S %Z %Y").to_string(),
        );
        file.hand_over(Custody::Queued);
        let mut recorder = Recorder::new(&self.shared, &found.component, None);
        let mut lineage = recorder.descend(&file, std::iter::empty());
        lineage.began = found.event.lineage.began;
        let uuid = file.uuid();
        let (parents, children) = ([found.event.uuid().into()], [uuid.clone()]);
        recorder.record((EventKind::Replay, &file, lineage), None, Particulars::family(&parents, &children));
        self.shared.change(|board| {
            let queue = board.queue_of(connection).map_err(|_| refuse("its connection is gone"))?;
            board.put(queue, [Entry::arriving(file, lineage, recorder.now)]);
            board.journal.record(recorder.finish());
            Ok::<_, Error>(())
        })?;
        self.shared.sync().map(|()| uuid)
    }
}

fn queue<'a>(board: &'a mut Board, connection: &Id) -> Result<&'a mut LoadBalancedQueue> {
    Ok(&mut board.link(board.queue_of(connection)?).queue)
}

//! Ports as the flow's border: a program sends FlowFiles in by one, and takes them out by another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::board::{Board, Node};
use super::entry::{Entry, QueueId};
use super::provenance::{EventKind, Particulars, Recorder};
use super::shared::Shared;
use super::{Engine, Error, Id, Moment, Result, Size};
use crate::component::ComponentRef;
use crate::flowfile::{Custody, FlowFile};

/// FlowFiles that were taken from a port. Unless they are acknowledged, they go back to their queues.
pub struct Delivery {
    shared: Arc<Shared>,
    port: ComponentRef,
    entries: Vec<Arc<Entry>>,
    connections: BTreeMap<QueueId, Id>,
}

impl Engine {
    /// Waits until no connection onward from a port pushes back, and says whether that came about in time.
    pub fn await_room(&self, port: &Id, timeout: Duration) -> Result<bool> {
        let has_room =
            |board: &mut Board| Ok((board.room(border(board, port)?) > 0 && !board.journal.is_full()).then_some(()));
        Ok(self.shared.wait(timeout, has_room)?.is_some())
    }

    /// Sends new FlowFiles on from a port, all or none, and returns once they are on disk. `uri` says where they are from.
    pub fn send(&self, port: &Id, mut files: Vec<FlowFile>, uri: &str) -> Result<()> {
        let component = border(&self.shared.board.lock(), port)?.plan.component.clone();
        let kept = self.shared.vault.keep(files.iter_mut())?;
        let mut recorder = Recorder::new(&self.shared, &component, kept).expecting(files.len());
        let mut entries = Vec::with_capacity(files.len());
        for mut file in files {
            file.hand_over(Custody::Queued);
            let lineage = recorder.descend(&file, std::iter::empty());
            recorder.record((EventKind::Receive, &file, lineage), None, Particulars::transit(uri));
            entries.push(Entry::arriving(file, lineage, recorder.now));
        }
        let provenance = recorder.finish();

        self.shared.change(|board| {
            if border(board, port)?.outgoing.is_empty() {
                return Err(Error::Conflict(format!("no connection leads on from {component}")));
            }
            board.journal.record(provenance);
            board.fan_out(&self.shared, port, entries);
            Ok(())
        })?;
        self.shared.sync()
    }

    /// Takes what waits at a port that leads nowhere, as soon as something does. `None` if nothing did in time.
    pub fn take(&self, port: &Id, most: Size, timeout: Duration) -> Result<Option<Delivery>> {
        self.shared.wait(timeout, |board| {
            let node = border(board, port)?;
            let (port, incoming) = (node.plan.component.clone(), node.incoming.clone());
            if !node.outgoing.is_empty() {
                return Err(Error::Conflict(format!("a connection leads on from {port}, and takes its FlowFiles")));
            }
            // A penalty holds a FlowFile back from more work, and leaving the flow is none.
            incoming.iter().for_each(|queue| _ = board.link(*queue).queue.local().has_ready(Moment::NEVER));
            let entries = board.poll(&self.shared, &incoming, most, Moment::now());
            let connections = incoming.iter().map(|queue| (*queue, board.links[queue].connection.id.clone())).collect();
            Ok((!entries.is_empty()).then(|| Delivery { shared: self.shared.clone(), port, entries, connections }))
        })
    }
}

fn border<'a>(board: &'a Board, port: &Id) -> Result<&'a Node> {
    let node = board.nodes.get(port).filter(|node| !node.plan.is_processor);
    match node.ok_or_else(|| Error::NotFound(format!("port {port}")))? {
        _ if board.closing => Err(Error::Closed),
        Node { plan, .. } if plan.valve.is_some() => Err(Error::Invalid(format!(
            "{} is in a group with FlowFile Concurrency, and needs a connection",
            plan.component
        ))),
        node => Ok(node),
    }
}

impl Delivery {
    pub fn files(&self) -> impl ExactSizeIterator<Item = &FlowFile> {
        self.entries.iter().map(|entry| &entry.file)
    }

    /// Lets the FlowFiles go. `uri` says where to. A crash before the next commit delivers them again.
    pub fn acknowledge(mut self, uri: &str) {
        let entries = std::mem::take(&mut self.entries);
        let mut recorder = Recorder::new(&self.shared, &self.port, None).expecting(entries.len());
        for entry in &entries {
            recorder.note(EventKind::Send, (&self.connections[&entry.key.queue()], entry), Particulars::transit(uri));
        }
        let provenance = recorder.finish();
        self.shared.change(|board| {
            board.journal.record(provenance);
            let size = board.acknowledge(entries);
            board.nodes.entry(self.port.id.clone()).and_modify(|node| node.tally.input += size);
        });
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        if !self.entries.is_empty() {
            self.shared
                .change(|board| self.entries.drain(..).for_each(|entry| board.restore(entry, Moment::default())));
        }
    }
}

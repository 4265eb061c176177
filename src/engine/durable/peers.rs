//! What a cluster does with an engine's queues: it says who the peers are, and carries batches between them.

use std::io::{self, BufRead};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::balanced::{Compression, Member, Outcome, PartitionStatus, Request, Roster, Standing, Ticket, Verdict};
use super::entry::{Entry, Lineage, QueueId};
use super::provenance::{Batch, EventKind, Particulars, Recorder};
use super::{Engine, Error, Id, Moment, Result};
use crate::component::ComponentRef;
use crate::flowfile::{Attributes, FlowFile, UUID, new_uuid};

/// How long a batch waits for the one before it, and for the store to catch up, before it is left undecided.
const TURN: Duration = Duration::from_secs(10);

/// A request for a peer. It must be given to [`Engine::run_errand`].
pub struct Errand {
    pub peer: Member,
    pub connection: ComponentRef,
    pub compression: Compression,
    pub request: Request,
    /// Of the batch that is delivered, or asked about.
    pub entries: Vec<Arc<Entry>>,
    pub(super) queue: QueueId,
}

/// All of a FlowFile that travels, besides its content.
#[derive(Serialize, Deserialize)]
pub struct Passport<A = Attributes> {
    attributes: A,
    size: u64,
    entered: Moment,
    began: Moment,
    penalized_until: Moment,
}

impl<'a> Passport<&'a Attributes> {
    pub fn of(entry: &'a Entry) -> Self {
        let Entry { ref file, lineage: Lineage { entered, began, .. }, penalized_until, .. } = *entry;
        Self { attributes: file.attributes(), size: file.size(), entered, began, penalized_until }
    }
}

impl Engine {
    /// Rebalances every queue for these nodes. This node's own standing starts, stops, offloads and resets them.
    pub fn set_roster(&self, mut roster: Roster) {
        if roster.is_known() && roster.get(&roster.me).is_none() {
            let (id, address) = (roster.me.clone(), String::new());
            roster.members.push(Member { id, address, standing: Standing::Disconnected });
        }
        self.shared.change(|board| board.set_roster(roster));
    }

    pub fn partitions(&self, connection: &Id) -> Result<Vec<PartitionStatus>> {
        let board = self.shared.board.lock();
        Ok(board.links[&board.queue_of(connection)?].queue.queue_diagnostics())
    }

    /// The next request for a peer, if one comes up in time. One thread asks.
    pub fn next_errand(&self, timeout: Duration) -> Result<Option<Errand>> {
        let (mut board, deadline) = (self.shared.board.lock(), Instant::now() + timeout);
        while !board.closing {
            let (now, left) = (Moment::now(), deadline.saturating_duration_since(Instant::now()));
            let errand = board.claim_errand(now);
            if errand.is_some() || left.is_zero() {
                self.shared.announce(&board);
                return Ok(errand);
            }
            let pause = board.balancing.retry_at.map_or(left, |retry| retry.since(now).min(left));
            self.shared.for_courier.wait_for(&mut board, pause);
        }
        Err(Error::Closed)
    }

    /// Has `carry` take the request to the peer, and acts on what came of it.
    pub fn run_errand(&self, errand: &Errand, carry: impl FnOnce() -> Outcome) {
        // Unless the batch is on disk, a crash could deal its FlowFiles to another node, or make them again.
        let may_leave = matches!(errand.request, Request::Ask(_)) || self.shared.sync().is_ok();
        let outcome = if may_leave { carry() } else { Outcome::Unsent };
        let is_taken = matches!(outcome, Outcome::Answered(Verdict { taken: true, .. }));
        let provenance = if is_taken { self.record_sends(errand) } else { Vec::new() };
        self.shared.change(|board| {
            board.journal.record(provenance);
            board.settle_errand(errand, outcome);
        });
    }

    /// Keeps the FlowFiles of a batch whose content cannot be read from holding up the others, and names the first.
    pub fn set_aside_unreadable(&self, Errand { peer, entries, queue, .. }: &Errand) -> Option<String> {
        let fault = |entry: &Entry| entry.file.content().copy_to(&mut io::sink()).err();
        let unreadable: Vec<_> = entries.iter().filter_map(|entry| Some((entry, fault(entry)?))).collect();
        let keys = unreadable.iter().map(|(entry, _)| entry.key).collect();
        if let Some(link) = self.shared.board.lock().links.get_mut(queue) {
            link.queue.set_aside(&peer.id, keys, Moment::now());
        }
        let (entry, cause) = unreadable.first()?;
        let uuid = entry.file.attributes().text(UUID).map_or("", |uuid| uuid);
        Some(format!("FlowFile {uuid} stays behind, as its content cannot be read: {cause}"))
    }

    fn record_sends(&self, Errand { connection, peer, entries, .. }: &Errand) -> Vec<Batch> {
        let (mut recorder, uri) = (Recorder::new(&self.shared, connection, None), transit_uri(peer, connection));
        for entry in entries {
            let source = (&connection.id, &**entry);
            recorder.note(EventKind::Send, source, Particulars::transit(&uri));
            recorder.note(EventKind::Drop, source, Particulars::because("It went to another node"));
        }
        recorder.finish()
    }

    /// Queues a peer's batch, unless it is known or refused, and answers once that is on disk.
    ///
    /// `content` has that of each FlowFile in turn. Nothing is taken unless it then comes to a clean end.
    pub fn receive_from_peer(
        &self,
        (sender, connection): (&Member, &Id),
        ticket: Ticket,
        passports: Vec<Passport>,
        content: &mut dyn BufRead,
    ) -> Result<Verdict> {
        let component = {
            let board = self.shared.board.lock();
            board.links[&board.queue_of(connection)?].connection.clone()
        };
        let (contents, kept) = self.shared.vault.receive(passports.iter().map(|it| it.size), content)?;
        if !content.fill_buf()?.is_empty() {
            return Err(Error::Invalid("the batch has more content than its FlowFiles".into()));
        }

        let (mut recorder, uri) = (Recorder::new(&self.shared, &component, kept), transit_uri(sender, &component));
        let mut entries = Vec::with_capacity(passports.len());
        for (Passport { attributes, entered, began, penalized_until, .. }, content) in
            passports.into_iter().zip(contents)
        {
            // As in NiFi it gets a new `uuid`, so that one which is repeated is no twin of the first.
            let former = attributes.text(UUID).cloned();
            let file = FlowFile::restored(attributes, content, Lineage::default().dates()).with_uuid(new_uuid());
            let lineage = Lineage { entered, began, ..recorder.descend(&file, std::iter::empty()) };
            let particulars = Particulars { details: former.as_deref(), ..Particulars::transit(&uri) };
            recorder.record((EventKind::Receive, &file, lineage), None, particulars);
            entries.push(Entry { penalized_until, ..Entry::arriving(file, lineage, recorder.now) });
        }

        let mut batch = Some((entries, recorder.finish()));
        let had_turn = self.shared.wait(TURN, |board| {
            let queue = board.queue_of(connection)?;
            if board.journal.is_full() || board.links[&queue].queue.is_early(&sender.id, ticket) {
                return Ok(None);
            }
            Ok(batch.take().map(|(entries, provenance)| {
                board.change_queue(queue, |queue, journal| {
                    if queue.receive_from_peer(&sender.id, ticket, entries, journal) {
                        journal.record(provenance);
                    }
                });
            }))
        })?;
        had_turn.ok_or_else(|| Error::Conflict("an earlier batch has yet to be stored".into()))?;
        self.answer_peer((&sender.id, connection), ticket.number)
    }

    /// Says for good whether a batch was taken, once that is on disk. With zero, it only says how much room there is.
    pub fn answer_peer(&self, (sender, connection): (&Id, &Id), number: u64) -> Result<Verdict> {
        let verdict = || {
            self.shared.change(|board| {
                let queue = board.queue_of(connection)?;
                let link = board.links.get_mut(&queue).expect("it was found above");
                Ok::<_, Error>(link.queue.verdict(sender, number, &mut board.journal))
            })
        };
        let decided = verdict()?;
        if number == 0 {
            return Ok(decided);
        }
        self.shared.sync()?;
        // The destination has made room in the meantime.
        Ok(Verdict { room: verdict()?.room, ..decided })
    }
}

fn transit_uri(peer: &Member, connection: &ComponentRef) -> String {
    let host = peer.address.rsplit("://").next().unwrap_or_default();
    format!("nifi://{host}/loadbalance/{}", connection.id)
}

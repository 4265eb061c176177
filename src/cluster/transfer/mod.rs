//! Carries load-balanced queues' batches between nodes. What to send, and what an answer means, is the queues' affair.

mod frames;
mod message;

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ureq::SendBody;
use ureq::http::StatusCode;

pub use self::message::answer;
use self::message::compose;
use super::{Cluster, Node, Peers, Roster, State};
use crate::engine::durable::{self, Engine, Errand, Id, Member, Outcome, Standing};
use crate::net;

/// How long a transfer may stall. A peer gets a second more for each so many bytes, which it must sync.
const PATIENCE: Duration = Duration::from_secs(30);
const SYNCED_PER_SECOND: u64 = 16 << 20;
/// A peer's trouble is logged at most this often.
const REMINDER: Duration = Duration::from_secs(60);

impl Cluster {
    /// Keeps the queues told of the roster, and runs their errands until the engine closes.
    pub(super) fn start_transfers(&self) -> io::Result<()> {
        let engine = self.engine.clone();
        self.on_change(move |roster| engine.set_roster(roster.into()));
        let courier = Courier { engine: self.engine.clone(), peers: self.peers.clone(), warned: Mutex::default() };
        thread::Builder::new().name("headrace-courier".into()).spawn(move || Arc::new(courier).run()).map(drop)
    }
}

impl From<&Roster> for durable::Roster {
    fn from(roster: &Roster) -> Self {
        Self { me: roster.own.clone(), members: roster.nodes.iter().map(Member::from).collect() }
    }
}

impl From<&Node> for Member {
    fn from(node: &Node) -> Self {
        let standing = match node.state {
            State::Connected => Standing::Connected,
            State::Offloading | State::Offloaded => Standing::Offloading,
            State::Connecting | State::Disconnecting | State::Disconnected => Standing::Disconnected,
        };
        Self { id: node.id.clone(), address: node.address.clone(), standing }
    }
}

struct Courier {
    engine: Arc<Engine>,
    peers: Peers,
    warned: Mutex<HashMap<Id, Instant>>,
}

impl Courier {
    /// Each errand has a thread, so that a slow peer holds up no other. The engine bounds their number.
    fn run(self: Arc<Self>) {
        while let Ok(errand) = self.engine.next_errand(Duration::from_secs(1)) {
            let Some(errand) = errand.map(Arc::new) else { continue };
            let (courier, own) = (self.clone(), errand.clone());
            let work = move || courier.engine.run_errand(&own, || courier.carry(&own));
            if let Err(error) = thread::Builder::new().name("headrace-errand".into()).spawn(work) {
                self.warn(&errand, &error.to_string());
                self.engine.run_errand(&errand, || Outcome::Unsent);
            }
        }
    }

    fn carry(&self, errand: &Errand) -> Outcome {
        let mut message = compose(errand);
        self.post(errand, &mut message).unwrap_or_else(|cause| {
            let unreadable = message.has_failed().then(|| self.engine.set_aside_unreadable(errand)).flatten();
            self.warn(errand, &unreadable.unwrap_or(cause));
            if message.has_ended() { Outcome::Unanswered } else { Outcome::Unsent }
        })
    }

    fn post(&self, Errand { peer, connection, entries, .. }: &Errand, body: &mut dyn Read) -> Result<Outcome, String> {
        let path = format!("/nifi-api/cluster/queues/{}", net::path_segment(&connection.id));
        let bytes: u64 = entries.iter().map(|entry| entry.file.size()).sum();
        let patience = PATIENCE + Duration::from_secs(bytes / SYNCED_PER_SECOND);
        let mut response = self.peers.stream(peer, &path, SendBody::from_reader(body), patience)?;
        let text = response.body_mut().read_to_string().map_err(|error| net::explain(&error))?;
        match (response.status(), serde_json::from_str(&text)) {
            (StatusCode::OK, Ok(verdict)) => Ok(Outcome::Answered(verdict)),
            (StatusCode::NOT_FOUND, _) => Ok(Outcome::NoConnection),
            _ => Err(format!("{text:.500}")),
        }
    }

    fn warn(&self, Errand { peer, connection, .. }: &Errand, cause: &str) {
        let mut warned = self.warned.lock();
        warned.retain(|_, when| when.elapsed() < REMINDER);
        warned.entry(peer.id.clone()).or_insert_with(|| {
            let (id, address) = (&connection.id, &peer.address);
            tracing::warn!("connection {id} cannot send to the node at {address}, and keeps trying: {cause}");
            Instant::now()
        });
    }
}

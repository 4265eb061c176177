//! Replays on the engine's session what a script did with its own, in `headrace._shipped.script._session`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Deserialize;

use super::dispatch::Dispatcher;
use super::protocol::{Call, Outcome, Output};
use super::proxy::check_unchanged;
use crate::component::{Error, Relationship, Result, Session, StateMap, StateScope};
use crate::flowfile::{Attributes, Content, FlowFile, Text};

/// The most FlowFiles that a script finds in its queue, and the most content, unless one FlowFile has more.
const MOST_FILES: usize = 10_000;
const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct Script {
    /// Whether it has never asked for more than one FlowFile in a run, and so needs to see no more than that.
    takes_one: AtomicBool,
}

/// What the runs of one trigger committed. An input that it does not mention stays queued.
#[derive(Deserialize)]
pub struct Ledger {
    /// One for each output.
    transfers: Vec<Transfer>,
    removed: Vec<usize>,
    counters: Vec<(Text, i64)>,
    states: Vec<(StateScope, StateMap)>,
    takes_one: bool,
}

/// The numbers are those of inputs.
#[derive(Deserialize)]
struct Transfer {
    uuid: Text,
    itself: Option<usize>,
    parents: Vec<usize>,
    /// Whose content it has, if none comes with it.
    content_of: Option<usize>,
    penalized: bool,
}

impl Script {
    pub fn trigger(&self, dispatcher: &Dispatcher, session: &mut Session) -> Result<()> {
        let runs = session.batch_size().min(session.waiting()).max(1);
        let most = if self.takes_one.load(Relaxed) { runs.min(MOST_FILES) } else { MOST_FILES };
        let (mut files, mut bytes) = (Vec::new(), 0);
        while files.len() < most
            && bytes < MOST_BYTES
            && let Some(file) = session.take()
        {
            bytes += file.size();
            files.push(file);
        }
        check_unchanged(&files)?;

        let [local, cluster] = [StateScope::Local, StateScope::Cluster].map(|scope| session.state(scope));
        let call = Call::Run { runs, local: &local, cluster: &cluster };
        let done = dispatcher.run_together(&files, call)?;
        let (Some(ledger), Some(Outcome::Done(outputs))) = (done.ledger, done.outcomes.into_iter().next()) else {
            return Err(Error::Contract("its script gave no account of its session".into()));
        };
        self.takes_one.store(ledger.takes_one, Relaxed);
        ledger.replay(files, outputs, session);
        Ok(())
    }
}

impl Ledger {
    fn replay(self, files: Vec<FlowFile>, outputs: Vec<Output>, session: &mut Session) {
        let originals: Vec<_> = files.iter().map(FlowFile::snapshot).collect();
        let mut files: Vec<_> = files.into_iter().map(Some).collect();
        let mut requeued = Vec::new();
        for (transfer, Output { relationship, attributes, content, .. }) in self.transfers.into_iter().zip(outputs) {
            let mut file = match (transfer.itself.and_then(|at| files[at].take()), &transfer.parents[..]) {
                (Some(file), _) => file,
                (None, []) => FlowFile::new(Content::default()).with_uuid(transfer.uuid),
                (None, &[parent]) => originals[parent].child(Content::default()).with_uuid(transfer.uuid),
                (None, parents) => {
                    let parents = parents.iter().map(|&at| &originals[at]);
                    FlowFile::join(parents, Attributes::default(), Content::default()).with_uuid(transfer.uuid)
                }
            };
            file.retain(|_| false);
            attributes.into_iter().for_each(|(name, value)| file.set(name, value));
            file.set_content(
                content.or_else(|| Some(originals[transfer.content_of?].content().clone())).unwrap_or_default(),
            );
            match (relationship.is_empty(), transfer.penalized) {
                (true, _) => requeued.push(file),
                (false, true) => session.route_penalized(file, Relationship::named(relationship)),
                (false, false) => session.route(file, Relationship::named(relationship)),
            }
        }
        self.removed.into_iter().filter_map(|at| files[at].take()).for_each(|file| session.remove(file));
        files.into_iter().flatten().chain(requeued).rev().for_each(|file| session.put_back(file));
        self.counters.into_iter().for_each(|(name, delta)| session.count(name, delta));
        self.states.into_iter().for_each(|(scope, state)| session.set_state(scope, state));
    }
}

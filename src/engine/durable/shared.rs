//! What an engine's threads share, and how they wait for each other.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::board::Board;
use super::provenance::Retention;
use super::store::Vault;
use super::{Error, Id, Result};
use crate::component::SharedState;

pub struct Shared {
    pub board: Mutex<Board>,
    pub for_workers: Condvar,
    pub for_writer: Condvar,
    /// For the thread that hands out requests for peers.
    pub for_courier: Condvar,
    for_callers: Condvar,
    pub vault: Arc<Vault>,
    pub retention: Retention,
    /// The number of the next batch of provenance.
    pub next_batch: AtomicU64,
    /// It is locked before a component's state, and that before the board.
    pub cluster_states: Mutex<HashMap<Id, Arc<SharedState>>>,
}

impl Shared {
    pub fn new(board: Board, vault: Arc<Vault>, retention: Retention, next_batch: u64) -> Self {
        let (for_workers, for_writer, for_courier, for_callers) = Default::default();
        let (board, next_batch) = (Mutex::new(board), AtomicU64::new(next_batch));
        Self {
            board,
            for_workers,
            for_writer,
            for_courier,
            for_callers,
            vault,
            retention,
            next_batch,
            cluster_states: Mutex::default(),
        }
    }

    /// Changes the board, and wakes whom that concerns.
    pub fn change<T>(&self, change: impl FnOnce(&mut Board) -> T) -> T {
        let mut board = self.board.lock();
        let outcome = change(&mut board);
        self.announce(&board);
        outcome
    }

    pub fn announce(&self, board: &Board) {
        self.for_callers.notify_all();
        self.call_for_work(board);
    }

    /// Tries again after each change of the board, until there is an answer or the time is up.
    pub fn wait<T>(
        &self,
        timeout: Duration,
        mut attempt: impl FnMut(&mut Board) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let deadline = Instant::now() + timeout.min(Duration::from_secs(u32::MAX.into()));
        let mut board = self.board.lock();
        loop {
            let answer = attempt(&mut board)?;
            self.call_for_work(&board);
            if answer.is_none() && board.closed {
                return Err(Error::Closed);
            }
            if answer.is_some() || self.for_callers.wait_until(&mut board, deadline).timed_out() {
                return Ok(answer);
            }
        }
    }

    /// Waits until all that has been done so far is on disk.
    pub fn sync(&self) -> Result<()> {
        let (commit, failures) = self.change(|board| (board.commits.demand(&board.journal), board.commits.failures));
        let synced = self.wait(Duration::MAX, |board| match &board.commits.trouble {
            _ if board.commits.done >= commit => Ok(Some(())),
            Some(trouble) if board.commits.failures > failures => Err(Error::Store(format!(
                "the data directory cannot be written, and the engine keeps trying: {trouble}"
            ))),
            _ => Ok(None),
        });
        synced.map(drop)
    }

    pub fn await_stopped(&self, processors: &[Id], timeout: Duration) -> Result<bool> {
        let has_post = |board: &Board, id: &Id| board.nodes.get(board.doer(id)).is_some_and(|node| node.post.is_some());
        Ok(self.wait(timeout, |board| Ok((!processors.iter().any(|id| has_post(board, id))).then_some(())))?.is_some())
    }

    fn call_for_work(&self, board: &Board) {
        if board.agenda.needs_worker() {
            self.for_workers.notify_one();
        }
        if board.needs_writer() {
            self.for_writer.notify_one();
        }
        if board.balancing.is_due() {
            self.for_courier.notify_one();
        }
    }
}

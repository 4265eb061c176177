//! The thread that owns the store: it commits the journal, swaps queues in, and gives space back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::board::Board;
use super::journal::Journal;
use super::provenance::Batch;
use super::shared::Shared;
use super::store::Store;
use super::{Error, Result};

/// A change that nobody waits for waits this long for company. FlowFiles that move on meanwhile are never written.
const LINGER: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_millis(500);
/// How often an idle engine looks for provenance and content that it no longer needs.
const TIDY: Duration = Duration::from_secs(5);

/// How far the store has come. Commits are numbered from 1.
#[derive(Debug, Clone, Default)]
pub struct Commits {
    begun: u64,
    pub done: u64,
    /// The latest that somebody waits for.
    demanded: u64,
    /// The time that the finished ones took.
    pub time: Duration,
    pub failures: u64,
    /// Why the last one failed, until one succeeds.
    pub trouble: Option<String>,
    /// Whether the writer waits for the journal's first change.
    pub idle: bool,
}

impl Commits {
    /// Hurries the commit that covers all that has been done so far, and gives its number.
    pub fn demand(&mut self, journal: &Journal) -> u64 {
        // A journal can become empty again, and whoever demanded it before still waits.
        self.demanded = self.demanded.max(self.begun + u64::from(!journal.is_empty()));
        self.demanded
    }

    pub fn is_demanded(&self) -> bool {
        self.demanded > self.begun
    }
}

pub fn run(shared: Arc<Shared>, store: Store) {
    let (mut untidy, mut recent) = (true, Vec::new());
    loop {
        let mut board = shared.board.lock();
        await_work(&shared, &mut board, untidy);
        let (mut journal, hunger, closing) = (board.take_journal(), board.take_hunger(), board.closing);
        board.commits.begun += u64::from(!journal.is_empty() || board.commits.is_demanded());
        shared.announce(&board);
        drop(board);

        // A commit that failed at its sync may yet be found by the next start, so its content must not be reclaimed.
        if !persist(&shared, &store, || commit(&shared, &store, &journal, &recent)) {
            break;
        }
        let idle = journal.is_empty();
        recent = std::mem::take(&mut journal.provenance);
        drop(journal);
        for (queue, hunger) in hunger {
            persist(&shared, &store, || {
                let stretch = store.swap_in(hunger)?;
                shared.change(|board| board.swap_in(queue, hunger, stretch));
                Ok(())
            });
        }
        // The database has room to spare in its own files, so its commits go on when content no longer fits.
        if store.vault.was_starved() {
            drop(store.shed_provenance());
        }
        let tidied = store.reclaim().and_then(|()| if idle { store.vacuum() } else { Ok(true) });
        untidy =
            tidied.inspect_err(|error| tracing::debug!("space cannot be given back now: {error}")).unwrap_or(false);
        if closing {
            break;
        }
    }
    drop(store);
    shared.change(|board| board.closed = true);
    shared.for_workers.notify_all();
}

fn await_work(shared: &Shared, board: &mut MutexGuard<Board>, untidy: bool) {
    if board.journal.is_empty() && !board.presses_writer() {
        board.commits.idle = true;
        shared.for_writer.wait_for(board, if untidy { LINGER } else { TIDY });
        board.commits.idle = false;
    }
    if !board.journal.is_empty() {
        shared.for_writer.wait_while_for(board, |board| !board.presses_writer(), LINGER);
    }
}

fn commit(shared: &Shared, store: &Store, journal: &Journal, recent: &[Batch]) -> Result<()> {
    let began = Instant::now();
    store.commit(journal, recent)?;
    shared.change(|board| {
        if board.commits.done < board.commits.begun {
            board.commits.time += began.elapsed();
            board.commits.done = board.commits.begun;
            board.remind_sources();
        }
    });
    Ok(())
}

/// Tries until it works, or the engine closes. Nothing is acknowledged meanwhile, so nothing is lost either way.
fn persist(shared: &Shared, store: &Store, mut attempt: impl FnMut() -> Result<()>) -> bool {
    loop {
        let error = attempt().err();
        let trouble = error.as_ref().map(ToString::to_string);
        let (before, closing) = shared.change(|board| {
            board.commits.failures += u64::from(trouble.is_some());
            (std::mem::replace(&mut board.commits.trouble, trouble.clone()), board.closing)
        });
        match (before, trouble) {
            (None, None) => return true,
            (Some(_), None) => {
                tracing::info!("the data directory works again");
                return true;
            }
            (None, Some(trouble)) => {
                tracing::error!("the data directory has failed, and the flow waits for it: {trouble}");
            }
            (Some(_), Some(_)) if closing => return false,
            (Some(_), Some(_)) => {}
        }
        if matches!(error, Some(Error::DiskFull)) {
            drop(store.shed_provenance());
        }
        std::thread::sleep(RETRY);
    }
}

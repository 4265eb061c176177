//! The durable runner: every step is committed to a data directory, and a source is acknowledged once it is synced.
//!
//! | File | Knows |
//! |---|---|
//! | `canvas` | the flow as it is edited, started and stopped, imported and exported |
//! | `board` | the running flow: which node may work, and what comes of its work |
//! | `balanced`, `queue` | one connection's FlowFiles, and those of one of its partitions |
//! | `worker`, `task`, `routing` | how a processor is triggered, outside the board's lock |
//! | `journal`, `writer`, `store` | what is written, when, and where |
//! | `sharing` | cluster-scoped state and the primary node, in a cluster |
//! | `check` | whether a stopped data directory is sound, and what can be saved of it |
//! | `provenance`, `status`, `bulletins` | what happened |
//! | `ports`, `queues`, `peers` | what a program, an operator and a cluster do with FlowFiles |

mod balanced;
mod board;
mod bulletins;
mod canvas;
pub mod check;
mod entry;
mod error;
mod journal;
mod measures;
mod peers;
mod ports;
pub mod provenance;
mod queue;
mod queues;
mod routing;
mod shared;
mod sharing;
mod status;
mod store;
mod tap;
mod task;
mod totals;
mod worker;
mod writer;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

pub use self::balanced::{Compression, Member, Outcome, PartitionStatus, Request, Role, Roster, Standing, Verdict};
use self::board::Board;
pub use self::bulletins::Bulletin;
use self::bulletins::Bulletins;
pub use self::canvas::{Canvas, Carried, Chore, Contexts, Elsewhere, Item, Kind, Scheduled, Tree, UNDECLARED, Upload};
pub use self::entry::Entry;
pub use self::error::{Error, Result};
pub use self::measures::{Moment, Size};
pub use self::peers::{Errand, Passport};
pub use self::ports::Delivery;
use self::provenance::{Provenance, Retention};
pub use self::queue::{Diagnostics, Prioritizer};
pub use self::queues::Listed;
use self::shared::Shared;
pub use self::sharing::{Commons, Unshared};
pub use self::status::{Activity, Status};
pub use self::store::Cipher;
use self::store::{Directory, Store};
pub use self::totals::{ComponentTotals, Totals};
use crate::component::{Catalog, LogSink, Tracing};
use crate::flowfile::Text;

/// A component's instance identifier.
pub type Id = Text;

const TICK: Duration = Duration::from_secs(1);
/// What should run and could not is tried again after this many ticks.
const RETRY_TICKS: u64 = 30;
/// The status is kept once in this many ticks, and this many are kept.
const HISTORY_TICKS: u64 = 60;
const HISTORY: usize = 360;

pub struct Options {
    pub catalog: Catalog,
    pub log: Arc<dyn LogSink>,
    pub retention: Retention,
    /// Where the key is that encrypts the flow, if not in the data directory.
    pub key_file: Option<PathBuf>,
    /// How many triggers can run at once.
    pub threads: usize,
    /// How long a stop that must end waits for a processor before it terminates it.
    pub grace: Duration,
    /// Whether it waits for [`Engine::set_roster`]. One that is alone takes back what was bound for other nodes.
    pub clustered: bool,
}

impl Options {
    pub fn new(catalog: Catalog) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from).max(5) * 2;
        let (log, grace) = (Arc::new(Tracing), Duration::from_secs(20));
        Self {
            catalog: catalog.installing(),
            log,
            retention: Retention::default(),
            key_file: None,
            threads,
            grace,
            clustered: false,
        }
    }
}

/// An open data directory, and the flow that runs in it.
pub struct Engine {
    path: PathBuf,
    process: u32,
    shared: Arc<Shared>,
    canvas: Mutex<Canvas>,
    bulletins: Arc<Bulletins>,
    history: Mutex<VecDeque<Arc<Status>>>,
}

impl Engine {
    /// Opens or makes a data directory. Nothing runs until [`Canvas::converge`] starts what was running before.
    pub fn open(path: &Path, options: Options) -> Result<Arc<Self>> {
        let opened = Self::assemble(std::path::absolute(path)?, options);
        opened.map_err(|error| Error::Store(format!("the data directory {} cannot be opened: {error}", path.display())))
    }

    fn assemble(path: PathBuf, options: Options) -> Result<Arc<Self>> {
        let store = Store::open(&path, options.key_file.as_deref(), options.retention)?;
        let recovered = store.recover()?;
        let shared =
            Arc::new(Shared::new(Board::default(), store.vault.clone(), options.retention, recovered.next_batch));
        let (bulletins, threads) = (Arc::<Bulletins>::default(), options.threads);
        let roster = if options.clustered { Roster::default() } else { Roster::alone() };
        let canvas = Canvas::recover(shared.clone(), bulletins.clone(), options, &recovered.components)?;
        shared.change(|board| {
            (board.states, board.counters) = (recovered.states, recovered.counters);
            board.recover(recovered.queues).map(|()| board.set_roster(roster))
        })?;

        let history = Mutex::new([Arc::new(shared.board.lock().status())].into());
        let writing = shared.clone();
        thread::Builder::new().name("headrace-writer".into()).spawn(move || writer::run(writing, store))?;
        let engine = Arc::new(Self {
            path,
            process: std::process::id(),
            shared,
            canvas: Mutex::new(canvas),
            bulletins,
            history,
        });
        (0..threads).try_for_each(|_| worker::spawn(&engine.shared))?;
        let keeping = Arc::downgrade(&engine);
        thread::Builder::new().name("headrace-keeper".into()).spawn(move || keep_house(&keeping))?;
        engine.canvas().found()?;
        Ok(engine)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The flow, to read or to change. FlowFiles go on moving while it is held.
    pub fn canvas(&self) -> MutexGuard<'_, Canvas> {
        self.canvas.lock()
    }

    pub fn status(&self) -> Status {
        self.shared.board.lock().status()
    }

    /// The status at the start and at each minute since, oldest first, for six hours.
    pub fn history(&self) -> Vec<Arc<Status>> {
        self.history.lock().iter().cloned().collect()
    }

    pub fn bulletins(&self) -> Vec<Bulletin> {
        self.bulletins.recent()
    }

    /// Each counter's component, name and total, in that order.
    pub fn counters(&self) -> Vec<(Id, Text, i64)> {
        let board = self.shared.board.lock();
        let mut counters: Vec<_> =
            board.counters.iter().map(|((id, name), total)| (id.clone(), name.clone(), *total)).collect();
        counters.sort();
        counters
    }

    pub fn reset_counter(&self, component: &Id, name: &str) -> Result<()> {
        let key = (component.clone(), Text::from(name));
        self.shared.change(|board| {
            *board.counters.get_mut(&key).ok_or_else(|| Error::NotFound(format!("counter {name:?}")))? = 0;
            board.journal.counters.insert(key, 0);
            Ok::<_, Error>(())
        })?;
        self.shared.sync()
    }

    /// A reader that sees all that has happened until now.
    pub fn provenance(&self) -> Result<Provenance> {
        // With a full disk, what was committed before can still be read.
        drop(self.shared.sync());
        Ok(Provenance::new(Directory::open_for_reading(&self.path)?, self.shared.vault.clone()))
    }

    /// Waits until none of the processors runs, and says whether that came about in time.
    pub fn await_stopped(&self, processors: &[Id], timeout: Duration) -> Result<bool> {
        self.shared.await_stopped(processors, timeout)
    }

    /// Waits until none of the connections holds a FlowFile, and says whether that came about in time.
    pub fn await_empty(&self, connections: &[Id], timeout: Duration) -> Result<bool> {
        let empty = self.shared.wait(timeout, |board| {
            let mut links = board.links.values().filter(|link| !link.queue.size().is_empty());
            Ok((!links.any(|link| connections.contains(&link.connection.id))).then_some(()))
        });
        Ok(empty?.is_some())
    }

    /// Waits until all that has been done so far is on disk.
    pub fn sync(&self) -> Result<()> {
        self.shared.sync()
    }

    /// Lets processors finish, commits, and unlocks the directory. What was running runs again when it is next opened.
    pub fn close(&self) -> Result<()> {
        self.canvas().close();
        self.shared.change(|board| board.closing = true);
        let trouble =
            self.shared.wait(Duration::MAX, |board| Ok(board.closed.then(|| board.commits.trouble.clone())))?;
        let unwritten =
            |trouble| Error::Store(format!("the last steps were not stored, and will be done again: {trouble}"));
        trouble.flatten().map(unwritten).map_or(Ok(()), Err)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A forked child has none of the threads that closing waits for.
        if self.process == std::process::id() {
            drop(self.close());
        }
    }
}

fn keep_house(engine: &Weak<Engine>) {
    for tick in 1_u64.. {
        thread::sleep(TICK);
        let Some(engine) = engine.upgrade().filter(|engine| !engine.shared.board.lock().closing) else { return };
        engine.shared.change(|board| board.expire(&engine.shared, Moment::now()));
        if tick % HISTORY_TICKS == 0 {
            let (status, mut history) = (Arc::new(engine.status()), engine.history.lock());
            if history.len() == HISTORY {
                history.pop_front();
            }
            history.push_back(status);
        }
        if let Some(mut canvas) = engine.canvas.try_lock().filter(|_| tick % RETRY_TICKS == 0) {
            canvas.reconsider();
        }
    }
}

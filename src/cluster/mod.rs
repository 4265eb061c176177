//! Several durable engines that run one flow. etcd decides all that they must agree on.
//!
//! | File | Knows |
//! |---|---|
//! | `admission`, `key`, `peers` | who may join, and how nodes call each other |
//! | `members`, `roster` | who is in the cluster, by leases and by an operator's orders |
//! | `duties` | what this node runs: the election, connecting and offloading |
//! | `flow` | how an edit on one node reaches the others |
//! | `state` | components' cluster-scoped state |
//! | `transfer` | how load-balanced queues reach each other |
//! | `credential` | the password and the tokens that all nodes accept |
//! | `etcd` | the JSON gateway |

mod admission;
mod credential;
mod duties;
mod etcd;
mod flow;
mod key;
mod members;
mod peers;
mod roster;
mod state;
pub mod transfer;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

pub use self::credential::Credential;
use self::duties::Duties;
use self::etcd::Etcd;
pub use self::flow::Survey;
use self::key::Key;
use self::members::Members;
pub use self::peers::{Peers, SIGNATURE, for_each};
pub use self::roster::{Node, Roster, State};
use self::state::Keeper;
use crate::engine::durable::{self, Engine};
use crate::flowfile::Text;
use crate::net::Tls;

pub const KEY_ROUTE: &str = "/nifi-api/controller/cluster/key";
/// The pause before what has failed is tried again.
const RETRY: Duration = Duration::from_millis(500);

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// etcd or a node does not answer, and may later.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Engine(#[from] durable::Error),
}

impl Error {
    fn invalid(message: impl Display) -> Self {
        durable::Error::Invalid(message.to_string()).into()
    }

    fn conflict(message: impl Display) -> Self {
        durable::Error::Conflict(message.to_string()).into()
    }

    pub fn silent(node: &Node, cause: impl Display) -> Self {
        Self::Unavailable(format!("node {} does not answer: {cause}", node.authority()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Engine(error.into())
    }
}

pub struct Options {
    pub etcd: Vec<String>,
    pub etcd_tls: Tls,
    /// Without one, nodes trust each other by mutual TLS.
    pub secret: Option<String>,
    /// For calls to other nodes.
    pub tls: Tls,
    /// The life of this node's lease, in whole seconds.
    pub timeout: Duration,
    pub key_file: Option<PathBuf>,
}

/// This node's part in a cluster. Its locks are taken in the order of their fields, and before the canvas.
pub struct Cluster {
    engine: Arc<Engine>,
    etcd: Etcd,
    key: Key,
    id: Text,
    peers: Peers,
    has_secret: bool,
    timeout: Duration,
    /// Held by the one edit on this node that has, or waits for, the cluster's turn. Whether it may still have it.
    turn: Mutex<bool>,
    duties: Mutex<Duties>,
    /// The revision in etcd of the flow on the canvas.
    flow: Mutex<i64>,
    /// The revision up to which components' state has been read. Held while it is read or written.
    states: Mutex<i64>,
    members: Mutex<Members>,
    /// Rings when there may be something to do in `duties`.
    bell: Bell,
    /// Rings when there is state to write.
    written: Arc<Bell>,
    left: AtomicBool,
}

impl Cluster {
    /// Founds the cluster, or is admitted to it. From now on the engine runs nothing until [`Cluster::join`].
    pub fn open(engine: Arc<Engine>, options: &Options) -> Result<Arc<Self>> {
        engine.canvas().hold(true);
        let etcd = Etcd::new(&options.etcd, &options.etcd_tls)?;
        let began = Instant::now();
        let (id, key) = loop {
            match admission::admit(&etcd, engine.path(), options) {
                Err(Error::Unavailable(_)) if began.elapsed() < options.timeout => thread::sleep(RETRY),
                outcome => break outcome?,
            }
        };
        let (turn, duties, flow, states, members, bell, written, left) = Default::default();
        let (peers, has_secret, timeout) =
            (Peers::new(&options.tls, key.clone(), id.clone()), options.secret.is_some(), options.timeout);
        let cluster = Self {
            engine,
            etcd,
            key,
            id,
            peers,
            has_secret,
            timeout,
            turn,
            duties,
            flow,
            states,
            members,
            bell,
            written,
            left,
        };
        let cluster = Arc::new(cluster);
        cluster.engine.share(Arc::new(Keeper { cluster: Arc::downgrade(&cluster), written: cluster.written.clone() }));
        cluster.share_flow()?;
        cluster.refresh()?;
        Ok(cluster)
    }

    /// Becomes a member that other nodes reach at `address`, and starts what the cluster's flow says.
    pub fn join(self: &Arc<Self>, address: String) -> Result<()> {
        self.start_transfers()?;
        self.enrol(address)?;
        let threads = [
            ("lease", Self::keep_lease as fn(&Self)),
            ("watch", Self::watch),
            ("duties", Self::attend),
            ("state", Self::publish_states),
        ];
        for (name, round) in threads {
            let cluster = self.clone();
            thread::Builder::new().name(format!("headrace-{name}")).stack_size(crate::STACK_SIZE).spawn(move || {
                while !cluster.left.load(Ordering::Relaxed) {
                    round(&cluster);
                }
            })?;
        }
        self.bell.ring();
        Ok(())
    }

    /// Stops the processors, writes their state, and ends the lease, so that another node can be primary at once.
    pub fn leave(&self) {
        self.retire();
        self.left.store(true, Ordering::Relaxed);
        self.written.ring();
        self.bell.ring();
        if let Err(error) = self.end_lease() {
            tracing::warn!("the other nodes will notice only later that this one has left: {error}");
        }
    }

    pub fn peers(&self) -> &Peers {
        &self.peers
    }

    /// Whether an operator has left this node in the cluster, be it able to reach etcd or not.
    pub fn is_wanted(&self) -> bool {
        self.members.lock().wish == Some(State::Connected)
    }

    /// Whether a data directory has been a node's.
    pub fn knows(data: &Path) -> bool {
        data.join(admission::FILE).exists()
    }

    /// The key, for a new node of a cluster that trusts by mutual TLS.
    pub fn key_to_hand_out(&self) -> Option<String> {
        (!self.has_secret).then(|| hex::encode(self.key.0))
    }

    pub fn needs_certificates(&self) -> bool {
        !self.has_secret
    }
}

#[derive(Default)]
struct Bell(Mutex<bool>, Condvar);

impl Bell {
    fn ring(&self) {
        *self.0.lock() = true;
        self.1.notify_one();
    }

    /// Says whether it has rung since the last wait.
    fn wait(&self, timeout: Duration) -> bool {
        let mut rung = self.0.lock();
        self.1.wait_while_for(&mut rung, |rung| !*rung, timeout);
        std::mem::take(&mut rung)
    }
}

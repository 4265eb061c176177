//! Finds a remote port and the nodes that serve it, and opens transactions with them in turn.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use ureq::Proxy;
use ureq::http::Uri;

use super::link::{Failure, Link};
use super::{Credentials, PortKind, Transaction};

/// How long what is known of a remote instance holds, unless an exchange fails.
const REFRESH: Duration = Duration::from_secs(60);

pub struct Settings {
    /// From [`api_url`]. The first that answers names the nodes.
    pub targets: Vec<String>,
    pub kind: PortKind,
    pub port_id: String,
    /// Used if no port has the identifier.
    pub port_name: String,
    pub compressed: bool,
    pub batch: Batch,
    /// For a connection, and for each read and write.
    pub timeout: Duration,
    /// How long a node that is full, or has failed, comes after the others.
    pub penalty: Duration,
    pub proxy: Option<Proxy>,
}

/// A transaction ends once it reaches any of these.
#[derive(Clone, Copy)]
pub struct Batch {
    pub count: Option<u64>,
    pub bytes: Option<u64>,
    pub duration: Option<Duration>,
}

/// The address of the REST API, from that of an instance, of its canvas or of the API itself.
pub fn api_url(target: &str) -> Option<String> {
    let uri: Uri = target.trim().parse().ok()?;
    let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
    let authority = uri.authority().filter(|it| !it.host().is_empty() && !it.as_str().contains('@'))?;
    let path = uri.path().trim_end_matches('/');
    let path = path.strip_suffix("/nifi").or_else(|| path.strip_suffix("/nifi-api")).unwrap_or(path);
    Some(format!("{scheme}://{authority}{path}/nifi-api"))
}

/// One node of a remote instance.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Peer {
    pub hostname: String,
    pub port: u16,
    secure: bool,
}

impl Peer {
    pub fn api(&self) -> String {
        let (scheme, host) = (if self.secure { "https" } else { "http" }, self.hostname.trim_matches(['[', ']']));
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        format!("{scheme}://{host}:{}/nifi-api", self.port)
    }
}

pub struct Client {
    settings: Settings,
    link: Arc<Link>,
    site: Option<Site>,
    penalized: HashMap<Peer, Instant>,
}

struct Site {
    port: String,
    peers: VecDeque<Peer>,
    found: Instant,
}

#[derive(Deserialize)]
struct Details {
    controller: Controller,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Controller {
    remote_site_http_listening_port: Option<u16>,
    input_ports: Option<Vec<Port>>,
    output_ports: Option<Vec<Port>>,
}

#[derive(Deserialize)]
struct Port {
    id: String,
    name: String,
}

#[derive(Deserialize)]
struct Peers {
    peers: Vec<Peer>,
}

impl Client {
    /// It contacts nothing yet.
    pub fn new(settings: Settings, credentials: Credentials) -> Self {
        Self { link: Arc::new(Link::new(&settings, credentials)), settings, site: None, penalized: HashMap::new() }
    }

    /// A transaction with the next node that takes one. `None` if there is none, and a destination is full.
    pub fn open(&mut self) -> Result<Option<Transaction>, String> {
        let known = self.site.take().filter(|site| site.found.elapsed() < REFRESH);
        let mut site = known.map_or_else(|| self.discover(), Ok)?;
        let mut peers = Vec::from(site.peers.clone());
        peers.sort_by_key(|peer| self.is_penalized(peer));
        site.peers.rotate_left(1);

        let (mut opened, mut full, mut failures) = (None, false, Vec::new());
        for peer in peers {
            match Transaction::open(&self.link, &self.settings, &peer, &site.port) {
                Ok(transaction) => {
                    opened = Some(transaction);
                    break;
                }
                Err(Failure::Full) => full = true,
                Err(failure) => failures.push(format!("{}: {failure}", peer.api())),
            }
            self.penalize(peer);
        }
        if opened.is_none() && !full {
            return Err(failures.join("; "));
        }
        self.site = Some(site);
        Ok(opened)
    }

    pub fn penalize(&mut self, peer: Peer) {
        self.penalized.insert(peer, Instant::now());
    }

    /// Whether every node has lately been full, or has failed.
    pub fn should_pause(&self) -> bool {
        self.site.iter().flat_map(|site| &site.peers).all(|peer| self.is_penalized(peer))
    }

    fn is_penalized(&self, peer: &Peer) -> bool {
        self.penalized.get(peer).is_some_and(|since| since.elapsed() < self.settings.penalty)
    }

    fn discover(&self) -> Result<Site, String> {
        let mut failures = Vec::new();
        for target in &self.settings.targets {
            match self.ask(target) {
                Ok(site) => return Ok(site),
                Err(failure) => failures.push(format!("{target}: {failure}")),
            }
        }
        Err(failures.join("; "))
    }

    fn ask(&self, api: &str) -> Result<Site, Failure> {
        let Settings { kind, port_id, port_name, .. } = &self.settings;
        let Details { controller } = self.link.get(&format!("{api}/site-to-site"))?;
        if controller.remote_site_http_listening_port.is_none() {
            return Err(Failure::Other("it has Site-to-Site over HTTP turned off".into()));
        }
        let ports = if *kind == PortKind::Input { controller.input_ports } else { controller.output_ports };
        let ports = ports.unwrap_or_default();
        let port = ports.iter().find(|it| it.id == *port_id).or_else(|| ports.iter().find(|it| it.name == *port_name));
        let port = port.ok_or_else(|| {
            let names: Vec<_> = ports.iter().map(|port| &port.name).collect();
            Failure::Other(format!("it offers this client no {} port {port_name:?}, only {names:?}", kind.word()))
        })?;

        let Peers { peers } = self.link.get(&format!("{api}/site-to-site/peers"))?;
        if peers.is_empty() {
            return Err(Failure::Other("it names no node to exchange FlowFiles with".into()));
        }
        if api.starts_with("https:") && peers.iter().any(|peer| !peer.secure) {
            return Err(Failure::Other("it names a node that has no TLS".into()));
        }
        Ok(Site { port: port.id.clone(), peers: peers.into(), found: Instant::now() })
    }
}

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::node::NodeOptions;
use super::remote::{PASSWORD, failed, identity, trusted, variable};
use super::{FlowOptions, Interpreter, Stop};
use crate::cluster::{self, Cluster, State};
use crate::component::{DataSize, Value};
use crate::engine::durable::provenance::Retention;
use crate::engine::durable::{self, Engine, Item};
use crate::flow::Definition;
use crate::net::{ClientAuth, Listen, Tls};
use crate::server::{self, Login, PREFIX, USER};

/// How long Ctrl-C and SIGTERM may have to wait.
const POLL: Duration = Duration::from_millis(100);

/// Run flows as a durable service, behind NiFi's REST API
#[derive(Args)]
#[command(after_help = "The variable HEADRACE_PASSWORD sets the password of the user admin.")]
pub struct ServeCommand {
    /// A flow definition to upload and start, and to replace when it has changed
    flow: Option<PathBuf>,
    /// The data directory
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// A name by which plain HTTP clients or a proxy reach the server
    #[arg(long = "allowed-host", value_name = "NAME")]
    allowed_hosts: Vec<String>,
    /// Where the key is that encrypts the flow, if not in the data directory
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// How much provenance to keep; "0 B" records none
    #[arg(long, value_name = "SIZE", default_value = "1 GB", value_parser = |text: &str| DataSize::parse(text).map(|it| it.0))]
    provenance_size: u64,
    /// How long to keep provenance
    #[arg(long, value_name = "PERIOD", default_value = "30 days", value_parser = Duration::parse)]
    provenance_age: Duration,
    /// Keep no content beside provenance events, and so allow no replay
    #[arg(long)]
    no_provenance_content: bool,
    /// How long a Site-to-Site transaction may be silent before it is cancelled
    #[arg(long, value_name = "PERIOD", default_value = "30 sec", value_parser = Duration::parse)]
    transaction_ttl: Duration,
    /// The lowest level to log: error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: tracing::Level,
    /// How to write the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    #[command(flatten)]
    options: FlowOptions,
    #[command(flatten)]
    tls: TlsOptions,
    #[command(flatten)]
    node: NodeOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "TLS")]
struct TlsOptions {
    /// The server's certificate as PEM, or a PKCS12 or JKS keystore; HEADRACE_TLS_PASSWORD opens it
    #[arg(long, value_name = "FILE")]
    tls_certificate: Option<PathBuf>,
    /// The certificate's private key as PEM, if it is in a file of its own
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
    /// Let in clients whose certificates these authorities vouch for
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_client_ca: Option<PathBuf>,
    /// Of those, let in only a client with this subject, such as "CN=ops, O=Example"
    #[arg(long = "tls-client-subject", value_name = "NAME", requires = "tls_client_ca")]
    tls_client_subjects: Vec<String>,
    /// Speak plain HTTP off loopback, as behind a proxy that ends TLS
    #[arg(long, conflicts_with = "tls_certificate")]
    allow_plain_http: bool,
}

impl ServeCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        self.refuse_what_has_no_effect()?;
        self.start_log();
        let tls = self.tls.read()?;
        let listen = self.listen(&tls)?;
        let membership = self.node.resolve(tls, listen.address, self.key_file.clone())?;
        let definition = self.flow.as_deref().map(Definition::load).transpose()?;
        let flow_options = self.options.resolve(interpreter)?;
        let retention =
            Retention { bytes: self.provenance_size, age: self.provenance_age, content: !self.no_provenance_content };
        let options = durable::Options {
            retention,
            key_file: self.key_file.clone(),
            clustered: membership.is_some(),
            ..durable::Options::new(flow_options.catalog)
        };
        let engine = Engine::open(&self.data, options).map_err(failed)?;
        let queued: u64 = engine.status().queues.values().map(|queue| queue.diagnostics.size().files).sum();
        tracing::info!("opened the data directory {}; FlowFiles in its queues: {queued}", engine.path().display());
        self.adopt_remembered_folders(&engine, interpreter)?;

        let cluster = membership.map(|options| Cluster::open(engine.clone(), &options)).transpose().map_err(failed)?;
        if cluster.is_none() && Cluster::knows(engine.path()) {
            tracing::warn!(
                "this data directory has been a node's, and without --etcd it has none of the cluster's state"
            );
        }

        let login = self.login(&engine, cluster.as_ref())?;
        let scheme = if listen.tls.is_some() { "https" } else { "http" };
        let hosts = self.allowed_hosts.iter().chain([&self.host]).cloned().collect();
        let mut routes = server::site_to_site::routes(self.transaction_ttl)?;
        let page = interpreter.call("headrace._canvas", "folder", serde_json::json!({})).map_err(Stop::Failed)?;
        routes.extend(server::page::routes(Path::new(&page)));
        let (api, server) = server::start(engine.clone(), cluster.clone(), login, hosts, routes, listen)?;
        tracing::info!("serving {scheme}://{0}{PREFIX} and the canvas at {scheme}://{0}/", server.address());

        let deploy =
            definition.as_ref().map(|it| || server::deploy(&mut engine.canvas(), it, &flow_options.parameters));
        let started = match &cluster {
            None => deploy.map_or(Ok(()), |deploy| deploy()).map(|()| true).map_err(cluster::Error::from),
            Some(cluster) => join(cluster, self.node.address(scheme, server.address())?, deploy, interpreter),
        };
        if matches!(started, Ok(true)) {
            engine.canvas().converge();
            api.set_ready(true);
            while !interpreter.interrupted() {
                thread::sleep(POLL);
            }
            tracing::info!("stopping");
        }
        api.set_ready(false);
        cluster.inspect(|cluster| cluster.leave());
        drop(server);
        let closed = engine.close();
        started.and(closed.map_err(Into::into)).map_err(|error| match error {
            cluster::Error::Engine(durable::Error::Problems(problems)) => Stop::Invalid(problems),
            error => failed(error),
        })
    }

    fn login(&self, engine: &Engine, cluster: Option<&Arc<Cluster>>) -> Result<Login, Stop> {
        let (password, subjects) = (variable(PASSWORD), self.tls.tls_client_subjects.clone());
        let (login, generated) = match cluster {
            Some(cluster) => Login::join(cluster.clone(), engine.path(), password, subjects).map_err(failed)?,
            None => Login::open(engine.path(), password, subjects)?,
        };
        if let Some(password) = generated {
            // On standard output, to keep it out of the log.
            println!("The password of {USER} is {password}\nIt is shown only now. {PASSWORD} sets another.");
        }
        Ok(login)
    }

    /// Adds the folders of Python processors that flows brought along when a program uploaded them.
    fn adopt_remembered_folders(&self, engine: &Engine, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let (mut canvas, mut python) = (engine.canvas(), self.options.python.clone());
        let named: Vec<_> = python.extensions.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let remembered =
            canvas.root().texts(Item::EXTENSIONS).filter_map(|folder| Path::new(folder).canonicalize().ok());
        python.extensions.extend(remembered.filter(|folder| !named.contains(folder)));
        if python.extensions != self.options.python.extensions {
            canvas.set_catalog(interpreter.catalog(&python).map_err(Stop::Failed)?);
        }
        Ok(())
    }

    fn refuse_what_has_no_effect(&self) -> Result<(), Stop> {
        let FlowOptions { parameters, parameter_files, failure_ports, .. } = &self.options;
        if !failure_ports.is_empty() {
            Err(failed("--failure-port is for `headrace run`: a served flow has no run to fail"))
        } else if self.flow.is_none() && !(parameters.is_empty() && parameter_files.is_empty()) {
            Err(failed("parameters are for a FLOW; name one"))
        } else {
            Ok(())
        }
    }

    fn start_log(&self) {
        let log = tracing_subscriber::fmt().with_max_level(self.log_level).with_target(false).with_writer(io::stderr);
        // A second command in one process keeps the first one's log.
        let _ =
            if self.log_format == LogFormat::Json { log.json().flatten_event(true).try_init() } else { log.try_init() };
    }

    fn listen(&self, tls: &Tls) -> Result<Listen, Stop> {
        let unknown = |cause: &dyn std::fmt::Display| failed(format!("--host {} is no address: {cause}", self.host));
        let mut addresses = (self.host.as_str(), self.port).to_socket_addrs().map_err(|error| unknown(&error))?;
        let address: SocketAddr = addresses.next().ok_or_else(|| unknown(&"it resolves to none"))?;
        let tls = tls.identity.is_some().then(|| tls.server(ClientAuth::Wanted)).transpose().map_err(failed)?;
        if tls.is_none() && !address.ip().is_loopback() && !self.tls.allow_plain_http {
            return Err(failed(
                "off loopback, passwords and flows would cross the network in the clear: give --tls-certificate, \
                 or --allow-plain-http behind a proxy that ends TLS",
            ));
        }
        Ok(Listen { tls, ..Listen::on(address) })
    }
}

/// Waits until the node is connected and the flow is deployed, and says whether that came before Ctrl-C.
fn join(
    cluster: &Arc<Cluster>,
    address: String,
    deploy: Option<impl Fn() -> durable::Result<()>>,
    interpreter: &dyn Interpreter,
) -> cluster::Result<bool> {
    cluster.join(address)?;
    while !interpreter.interrupted() {
        if cluster.roster().own_state() == State::Connected {
            match deploy.as_ref().map_or(Ok(Ok(())), |deploy| cluster.edit(deploy)) {
                Err(cluster::Error::Unavailable(cause)) => {
                    tracing::warn!("the flow cannot be deployed yet: {cause}");
                    thread::sleep(POLL * 10);
                }
                deployed => return Ok(deployed?.map(|()| true)?),
            }
        }
        thread::sleep(POLL / 5);
    }
    Ok(false)
}

impl TlsOptions {
    fn read(&self) -> Result<Tls, Stop> {
        let identity = self.tls_certificate.as_deref().map(|it| identity(it, self.tls_key.as_deref())).transpose()?;
        let trusted = self.tls_client_ca.as_deref().map(trusted).transpose()?;
        Ok(Tls { identity, trusted, ..Tls::default() })
    }
}

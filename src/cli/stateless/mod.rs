//! `headrace stateless`, which takes the arguments of NiFi's own stateless runtime.

mod running;

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use clap::{Args, Subcommand, ValueEnum};

use super::progress::Progress;
use super::{Interpreter, PythonOptions, Stop};
use crate::component::{Catalog, ComponentRef, Context, Host, Problem};
use crate::flow::Definition;
use crate::launch::{self, Destination, Launch, openwhisk, yarn};
use crate::platform::files::own_user_name;

/// How long Ctrl-C may have to wait.
const POLL: Duration = Duration::from_millis(80);

/// Run a flow from a NiFi Registry, as an OpenWhisk action or as a YARN service
#[derive(Args)]
#[command(mut_args(|argument| argument.global(true)))]
pub struct StatelessCommand {
    #[command(subcommand)]
    form: Form,
    /// The lowest level to log: error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: tracing::Level,
    #[command(flatten)]
    python: PythonOptions,
}

#[derive(Subcommand)]
enum Form {
    /// Run the flow that a configuration names
    #[command(name = "RunFromRegistry")]
    Run {
        #[arg(ignore_case = true, default_value = "Once")]
        mode: Mode,
        #[command(flatten)]
        configuration: Configuration,
    },
    /// Serve OpenWhisk's action protocol
    #[command(name = "RunOpenwhiskActionServer")]
    Action {
        port: u16,
        /// The address to listen on [default: HEADRACE_HOST, or else 127.0.0.1]
        #[arg(long, value_name = "ADDRESS")]
        host: Option<IpAddr>,
        /// How many activations may run at once
        #[arg(long, value_name = "N", default_value = "16")]
        concurrency: NonZeroU16,
    },
    /// Submit a service whose containers run the flow continuously
    #[command(name = "RunYARNServiceFromRegistry")]
    Yarn(Yarn),
    /// Store a flow as the next version in a Registry, without state or secrets
    #[command(name = "CommitToRegistry")]
    Commit {
        /// The flow definition's path or URL
        flow: PathBuf,
        /// What has changed
        #[arg(long, value_name = "TEXT", default_value = "")]
        comments: String,
        #[command(flatten)]
        configuration: Configuration,
    },
    /// Install the Python processors' dependencies into HEADRACE_ENVIRONMENTS, for starts with no network
    #[command(name = "BakeEnvironments")]
    Bake {
        /// A built-in type that installs packages, such as TransformXml
        #[arg(value_name = "TYPE")]
        built_in: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
enum Mode {
    /// Process what is waiting, as one transaction
    Once,
    /// Commit batch by batch until stopped, and try again after a failure
    Continuous,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Configuration {
    /// The configuration itself
    #[arg(long, value_name = "JSON")]
    json: Option<String>,
    /// A file with the configuration
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Take it from HEADRACE_CONFIGURATION, as a YARN service's containers do
    #[arg(long)]
    from_environment: bool,
}

#[derive(Args)]
struct Yarn {
    /// The ResourceManager's URL
    url: String,
    /// The Docker image
    image: String,
    /// The service's name
    name: String,
    /// How many containers
    count: NonZeroU32,
    /// Virtual cores for each container
    #[arg(long, value_name = "N", default_value = "1")]
    cpus: NonZeroU32,
    /// Megabytes for each container
    #[arg(long, value_name = "MB", default_value = "512")]
    memory: NonZeroU32,
    /// The YARN queue
    #[arg(long, value_name = "NAME")]
    queue: Option<String>,
    #[command(flatten)]
    configuration: Configuration,
}

impl StatelessCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        Progress::start(self.log_level);
        let catalog = interpreter.catalog(&self.python).map_err(Stop::Failed)?;
        match &self.form {
            Form::Run { mode: Mode::Once, configuration } => {
                running::once(&Launch::parse(&configuration.read()?)?, &catalog, interpreter)
            }
            Form::Run { configuration, .. } => {
                running::continuously(&Launch::parse(&configuration.read()?)?, &catalog, interpreter)
            }
            Form::Action { port, host, concurrency } => {
                let address = SocketAddr::new(host.map_or_else(default_host, Ok)?, *port);
                let server = openwhisk::serve(address, catalog, concurrency.get().into())?;
                tracing::info!("listening on http://{}", server.address());
                while !interpreter.interrupted() {
                    thread::sleep(POLL);
                }
                Ok(())
            }
            Form::Yarn(yarn) => yarn.submit(),
            Form::Commit { flow, comments, configuration } => {
                let Destination { registry, bucket, flow: id } = Destination::parse(&configuration.read()?)?;
                let definition = Definition::load(flow)?;
                let id = id.map_or_else(|| registry.create_flow(&bucket, definition.name()), Ok)?;
                let version = registry.commit(&bucket, &id, &definition, &catalog, comments)?;
                let stored = serde_json::json!({ "bucketId": bucket, "flowId": id, "flowVersion": version });
                Ok(writeln!(io::stdout(), "{stored}")?)
            }
            Form::Bake { built_in } => bake(&catalog.installing(), built_in),
        }
    }
}

impl Configuration {
    fn read(&self) -> Result<Vec<u8>, Stop> {
        match (&self.json, &self.file) {
            (Some(json), _) => Ok(json.clone().into_bytes()),
            (_, Some(path)) => {
                let mut bytes = Vec::new();
                let read =
                    File::open(path).and_then(|file| file.take(Launch::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
                read.map(|_| bytes).map_err(|error| Stop::Failed(format!("cannot read {}: {error}", path.display())))
            }
            (None, None) => Ok(yarn::inherited_configuration()?),
        }
    }
}

impl Yarn {
    fn submit(&self) -> Result<(), Stop> {
        let configuration = self.configuration.read()?;
        Launch::parse(&configuration)?;
        let user = env::var("HADOOP_USER_NAME").ok().or_else(own_user_name);
        let user = user.ok_or_else(|| Stop::Failed("this user has no name: set HADOOP_USER_NAME".into()))?;
        let service = yarn::Service {
            image: &self.image,
            name: &self.name,
            containers: self.count.get(),
            cpus: self.cpus.get(),
            memory_mb: self.memory.get(),
            queue: self.queue.as_deref(),
            user: &user,
        };
        let answer = service.submit(&self.url, &configuration)?;
        tracing::info!("YARN has accepted the service {:?}", self.name);
        Ok(writeln!(io::stdout(), "{}", answer.trim_end())?)
    }
}

fn default_host() -> Result<IpAddr, Stop> {
    let host = env::var("HEADRACE_HOST").map_or(Ok(Ipv4Addr::LOCALHOST.into()), |host| host.parse());
    host.map_err(|_| Stop::Failed("HEADRACE_HOST is not an IP address".into()))
}

/// An environment is made when its type is first used, and stays if there is a folder to keep it in.
fn bake(catalog: &Catalog, built_in: &[String]) -> Result<(), Stop> {
    let folder = env::var_os("HEADRACE_ENVIRONMENTS").filter(|folder| !folder.is_empty());
    let folder = folder.ok_or_else(|| Stop::Failed("set HEADRACE_ENVIRONMENTS to the folder to bake into".into()))?;
    let writable = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    writable.map_err(|error| Stop::Failed(format!("cannot write to {}: {error}", folder.display())))?;
    let own = catalog.specs().into_iter().filter(|spec| spec.package.is_empty()).map(|spec| (spec.name, spec.version));
    for (name, version) in own.chain(built_in.iter().map(|name| (name.into(), None))) {
        let context = Context::new(ComponentRef::of_class(&name, "", ""), &Host::default());
        let factory = catalog.processor(&name, version.as_deref(), &context);
        let imported = factory.and_then(|factory| factory.spec(&Default::default()));
        imported.map_err(|cause| Problem::new(context.component(), cause))?;
        tracing::info!("{name} is ready");
    }
    Ok(())
}

impl From<launch::Error> for Stop {
    fn from(error: launch::Error) -> Self {
        match error {
            launch::Error::Invalid(problems) => Self::Invalid(problems),
            error => Self::Failed(error.to_string()),
        }
    }
}

//! The `headrace` command. Data goes to standard output; logs and progress go to standard error.

mod check;
mod cluster;
mod components;
mod export;
mod graph;
mod import;
mod inputs;
mod manual;
mod new;
mod node;
mod outputs;
mod package;
mod progress;
mod reference;
mod remote;
mod run;
mod serve;
mod state;
mod stateless;
mod tap;
mod terminal;
mod top;
mod validate;
mod watch;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use self::terminal::printable_lines;
use crate::component::{Catalog, Problem};
use crate::flow::{Options, Parameters};

/// What the command needs from the Python interpreter that it runs in.
pub trait Interpreter {
    /// The built-in types, and the Python ones that the options find.
    fn catalog(&self, options: &PythonOptions) -> Result<Catalog, String>;

    /// Whether Ctrl-C or SIGTERM has come since the last call.
    fn interrupted(&self) -> bool;

    /// Calls a function that returns text, with the fields of a JSON object as its keyword arguments. The error is the
    /// message of what it raised.
    fn call(&self, module: &str, function: &str, arguments: serde_json::Value) -> Result<String, String>;
}

/// Runs Apache NiFi flow definitions and Python processors, with no JVM.
#[derive(Parser)]
#[command(name = "headrace", bin_name = "headrace", version, no_binary_name = true)]
#[command(after_help = "Headrace is not affiliated with Apache NiFi.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::NewCommand),
    Package(package::PackageCommand),
    Run(run::RunCommand),
    Validate(validate::ValidateCommand),
    Components(components::ComponentsCommand),
    Graph(graph::GraphCommand),
    Check(check::CheckCommand),
    Serve(Box<serve::ServeCommand>),
    Cluster(cluster::ClusterCommand),
    Export(export::ExportCommand),
    Import(import::ImportCommand),
    Top(top::TopCommand),
    Tap(tap::TapCommand),
    Stateless(stateless::StatelessCommand),
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Python processors")]
pub struct PythonOptions {
    /// A folder of Python processors or NARs
    #[arg(long, short, value_name = "DIR")]
    pub extensions: Vec<PathBuf>,
    /// Let processors import this interpreter's packages, and install nothing
    #[arg(long)]
    pub host_environment: bool,
    /// Run a CPU-bound type in N worker processes
    #[arg(long, value_name = "TYPE=N", value_parser = pair::<usize>)]
    pub processes: Vec<(String, usize)>,
}

/// What decides whether a flow is valid.
#[derive(Args)]
struct FlowOptions {
    /// A parameter's value; the variable HEADRACE_PARAM_<NAME> keeps one off the command line
    #[arg(long = "param", short, value_name = "NAME=VALUE", value_parser = pair::<String>)]
    parameters: Vec<(String, String)>,
    /// A file of parameters: a JSON object, or NAME=VALUE lines
    #[arg(long = "param-file", value_name = "FILE")]
    parameter_files: Vec<PathBuf>,
    /// An output port that fails the run when a FlowFile reaches it
    #[arg(long = "failure-port", value_name = "PORT")]
    failure_ports: Vec<String>,
    #[command(flatten)]
    python: PythonOptions,
}

impl FlowOptions {
    fn resolve(&self, interpreter: &dyn Interpreter) -> Result<Options, Stop> {
        let mut parameters = Parameters::from_environment();
        for file in &self.parameter_files {
            parameters.read_file(file).map_err(|error| Stop::Failed(error.to_string()))?;
        }
        self.parameters.iter().for_each(|(name, value)| parameters.set(name, value));
        let catalog = interpreter.catalog(&self.python).map_err(Stop::Failed)?;
        Ok(Options { parameters, failure_ports: self.failure_ports.clone(), ..Options::new(catalog) })
    }
}

fn pair<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<(String, T), String> {
    let (name, value) = text.split_once('=').ok_or("it has no \"=\"")?;
    Ok((name.to_owned(), value.parse().map_err(|error: T::Err| error.to_string())?))
}

/// Why a command did not end with status 0.
#[derive(Debug)]
enum Stop {
    Failed(String),
    Invalid(Vec<Problem>),
    /// The reasons have been printed.
    Reported,
    Interrupted,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        // A reader such as `head` has had enough, and needs no telling.
        if error.kind() == io::ErrorKind::BrokenPipe { Self::Reported } else { Self::Failed(error.to_string()) }
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}

/// Runs the command, and gives its exit status.
pub fn main(arguments: Vec<OsString>, interpreter: &dyn Interpreter) -> u8 {
    let outcome = match Cli::try_parse_from(arguments) {
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
        Ok(Cli { command }) => match command {
            Command::New(command) => command.execute(interpreter),
            Command::Package(command) => command.execute(interpreter),
            Command::Run(command) => command.execute(interpreter),
            Command::Validate(command) => command.execute(interpreter),
            Command::Components(command) => command.execute(interpreter),
            Command::Graph(command) => command.execute(interpreter),
            Command::Check(command) => command.execute(interpreter),
            Command::Serve(command) => command.execute(interpreter),
            Command::Cluster(command) => command.execute(interpreter),
            Command::Export(command) => command.execute(),
            Command::Import(command) => command.execute(),
            Command::Top(command) => command.execute(interpreter),
            Command::Tap(command) => command.execute(interpreter),
            Command::Stateless(command) => command.execute(interpreter),
        },
    };
    match outcome {
        Ok(()) => return 0,
        Err(Stop::Failed(message)) => eprintln!("error: {}", printable_lines(&message)),
        Err(Stop::Invalid(problems)) => {
            for problem in problems {
                eprintln!("{}: {}", problem.kind().name(), printable_lines(&problem.to_string()));
            }
        }
        Err(Stop::Reported) => {}
        Err(Stop::Interrupted) => {
            eprintln!("interrupted: what was not committed has been rolled back");
            return 130;
        }
    }
    1
}

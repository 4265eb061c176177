use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use clap::Args;

use super::inputs::{Feeder, check_exist};
use super::outputs::{Folder, Sink};
use super::progress::Progress;
use super::state::StateFile;
use super::watch::watch;
use super::{FlowOptions, Interpreter, Stop, pair};
use crate::component::Value;
use crate::engine::stateless::{Commit, Event, Run, RunOptions};
use crate::flow::{Definition, Graph, compile};

/// How long Ctrl-C and the progress line may have to wait.
const POLL: Duration = Duration::from_millis(80);

/// Run a flow on files, folders or standard input, as one transaction
#[derive(Args)]
pub struct RunCommand {
    /// The flow definition's path or URL
    flow: PathBuf,
    /// A file, a folder, or - for standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write each output to DIR/PORT/filename, not to standard output
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print each output as a line of JSON: its port, attributes, and content or path
    #[arg(long)]
    json: bool,
    /// Commit batch by batch, and keep sources running until Ctrl-C
    #[arg(long)]
    continuous: bool,
    /// Keep the components' state in this file, from one run to the next
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Run again whenever the flow, a Python processor, an input file or a parameter file changes
    #[arg(long)]
    watch: bool,
    /// Make a FlowFile of each line of the inputs
    #[arg(long)]
    lines: bool,
    /// Give every input this attribute
    #[arg(long = "attribute", short, value_name = "NAME=VALUE", value_parser = pair::<String>)]
    attributes: Vec<(String, String)>,
    /// The input port, if the flow has several
    #[arg(long, value_name = "PORT")]
    input_port: Option<String>,
    /// Roll back if the run takes longer than this, such as 90s or 5min
    #[arg(long, value_name = "PERIOD", value_parser = Duration::parse)]
    timeout: Option<Duration>,
    /// The lowest level to log: error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: tracing::Level,
    #[command(flatten)]
    options: FlowOptions,
}

impl RunCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        if self.watch {
            return watch(&self.flow, &self.inputs, &self.options, interpreter);
        }
        let progress = Progress::start(self.log_level);
        let definition = Definition::load(&self.flow)?;
        check_exist(&self.inputs)?;
        let mut options = self.options.resolve(interpreter)?;
        options.catalog = options.catalog.installing();
        let graph = Arc::new(compile(&definition, &options).map_err(Stop::Invalid)?);
        let mut state = self.state.as_deref().map(|path| StateFile::open(path, &graph)).transpose()?;

        let has_sources = graph.stations().any(|(_, station)| station.is_source());
        if !has_sources && self.inputs.is_empty() {
            tracing::warn!("the flow has no source and was given no input; name files, folders or -");
        }
        let durable = has_sources || state.is_some();
        let folder = self.output.as_ref().map(|root| Folder::create(root, durable, !self.continuous)).transpose()?;
        let mut run = Run::start(
            graph.clone(),
            RunOptions {
                commit: if self.continuous { Commit::EachBatch } else { Commit::AtEnd },
                continuous: self.continuous,
                live_feed: self.continuous,
                timeout: self.timeout,
                ..RunOptions::default()
            },
        );
        let outcome = self.drive(&mut run, &graph, Sink::new(folder, self.json), &mut state, &progress, interpreter);
        let report = run.finish();
        progress.finish(&graph, &report.nodes);
        report.counters.iter().for_each(|(name, value)| tracing::info!("counter {name:?} is {value}"));
        // A processor may write state as it stops.
        outcome.and(state.iter_mut().try_for_each(StateFile::save).map_err(Stop::from))
    }

    fn drive(
        &self,
        run: &mut Run,
        graph: &Graph,
        mut sink: Sink,
        state: &mut Option<StateFile>,
        progress: &Progress,
        interpreter: &dyn Interpreter,
    ) -> Result<(), Stop> {
        let mut feeder = self.start_feeding(run, graph)?;
        let mut may_drain = self.continuous;
        loop {
            let event = run.poll(POLL, false);
            if self.continuous {
                state.iter_mut().try_for_each(StateFile::save)?;
            }
            match event {
                Event::Pending | Event::Hungry => {}
                Event::Outputs(outputs) => progress.suspend(|| sink.store(graph, outputs, self.continuous))?,
                Event::Finished => return Ok(()),
                Event::Failed(failure) => return Err(Stop::Failed(failure.to_string())),
            }
            if let Some(feeder) = feeder.take_if(|feeder| feeder.is_finished()) {
                feeder.join().expect("the feeder does not panic")?;
            }
            if interpreter.interrupted() {
                if !std::mem::take(&mut may_drain) {
                    return Err(Stop::Interrupted);
                }
                tracing::info!("finishing what has been taken; interrupt again to roll it back");
                run.drain();
            }
            if progress.is_shown() {
                progress.update(graph, &run.tallies());
            }
        }
    }

    /// Reading has a thread of its own, because it may block. After an error it leaves the feed open, so that the run
    /// cannot commit as if that had been all the input.
    fn start_feeding(&self, run: &Run, graph: &Graph) -> Result<Option<JoinHandle<io::Result<()>>>, Stop> {
        if self.inputs.is_empty() {
            run.feed().close();
            return Ok(None);
        }
        let port = graph.input_port(self.input_port.as_deref())?;
        let feeder = Feeder { feed: run.feed(), port, lines: self.lines, attributes: self.attributes.clone() };
        let inputs = self.inputs.clone();
        Ok(Some(thread::Builder::new().spawn(move || feeder.feed(&inputs).map(|()| feeder.feed.close()))?))
    }
}

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::dataflow::Place;
use super::inner::{Done, InnerFlow, Transaction, input_of, overlay};
use crate::component::{Catalog, Host, LogRecord, LogSink};
use crate::engine::stateless::{Fault, Inner, Input, Tally};
use crate::flow::{Definition, NodeId, Options, Parameters, compile, state_keys};
use crate::prelude::*;

const OUTPUT_PORT: &str = "output.port.name";
const FAILURE_PORT: &str = "failure.port.name";
const DEFAULT_NARS: &str = "./lib";

processor! {
    /// Runs another flow as one transaction for each FlowFile or, with no incoming connection, for each trigger.
    ///
    /// The inner flow's sources are acknowledged, and its state and counters kept, when this processor's own work
    /// commits. One that fails or times out emits nothing. The counters `Successful Invocations` and
    /// `Failed Invocations` tell how it went.
    ///
    /// Unlike NiFi, it runs Python processors, keeps the inner processors' state as its own, runs one transaction at a
    /// time, and adds nothing to the inner flow's counters after a failure.
    ExecuteStateless = spec("org.apache.nifi.processors.stateless")
        .bundle("nifi-stateless-processor-nar")
        .keeps_state(StateScope::Local, "The state of each inner processor, as JSON, under its identifier.")
        .writes(OUTPUT_PORT, "On `output`: the port by which the FlowFile left the inner flow.")
        .writes(FAILURE_PORT, "On `failure`: the failure port that was reached, if that was the cause.");
    properties {
        place: Place = group(),
        /// The input port that gets the FlowFile. It may be left out if the flow has only one.
        input_port: Option<Expr<Text>> = key("Input Port"),
        /// The names of the output ports that fail the transaction, with commas between them.
        failure_ports: Option<Text> = key("Failure Ports"),
        /// Whether the size of an input has a limit. Either way, small content stays in memory, and large content goes
        /// to the temporary folder.
        storage: Storage = key("Content Storage Strategy").default("Store Content on Disk"),
        /// A larger FlowFile goes to `failure`.
        largest_input: DataSize = key("Max Input FlowFile Size").default("1 MB").depends_on("Content Storage Strategy", [Storage::Heap]),
        /// After this long the inner flow is cancelled, and a busy Python worker is killed. The time that its
        /// processors take to start does not count.
        timeout: Expr<Duration> = key("Dataflow Timeout").default("60 sec"),
        /// A folder of Python processors or their NARs, which come before the outer flow's. The default need not exist.
        nars: PathBuf = key("NAR Directory").default(DEFAULT_NARS),
        /// More such folders, with commas between them.
        more_nars: Option<Text> = key("additional-nar-directories").formerly("Additional NAR Directories"),
        /// Once the inner sources have given this many FlowFiles, a merge that needs more gets no more.
        most_files: Option<NonZeroU32> = key("Max Ingest FlowFiles"),
        /// The same, for the size of their content.
        most_bytes: Option<DataSize> = key("Max Ingest Data Size"),
        /// It configures a JVM, so it has no meaning here, and a warning says so.
        kerberos: Option<Text> = key("Krb5 Conf File"),
        /// How often, at most, the inner processors' totals are logged. Without it, never.
        status_interval: Option<Duration> = key("Status Task Interval"),
        /// The value of the inner flow's parameter of that name.
        parameters: Dynamic<Secret> = dynamic(),
        context: Arc<Context> = group(),
    }
    relationships {
        /// The input, when the flow has succeeded.
        ORIGINAL = "original",
        /// What reached the flow's output ports.
        OUTPUT = "output",
        /// The input, when the flow has failed or could not take it.
        FAILURE = "failure",
        /// The input, when the flow has run out of time.
        TIMEOUT = "timeout",
    }
    state {
        catalog: Option<Catalog>,
        has_input: bool,
        loaded: Mutex<Option<Loaded>>,
    }
}

choices!(Storage {
    /// Inputs are limited by Max Input FlowFile Size.
    Heap = "Store Content on Heap",
    /// Inputs may have any size.
    Disk = "Store Content on Disk",
});

struct Loaded {
    definition: Definition,
    flow: InnerFlow,
    /// Each processor's state as the definition has it, and as it was last seen.
    initial: Vec<Arc<StateMap>>,
    seen: Vec<Arc<StateMap>>,
    totals: Vec<Tally>,
    reported: Instant,
}

impl Processor for ExecuteStateless {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        (self.catalog, self.has_input) = (config.catalog.clone(), config.configuration().has_input);
        if let Some(missing) = self.folders().iter().find(|folder| !folder.is_dir()) {
            let problem = format!("there is no NAR directory {}", missing.display());
            return Err(Cause::environment(problem, "create it, or correct the path"));
        }
        self.place.check()
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        if self.kerberos.is_some() {
            context.log(Level::Warn, "Krb5 Conf File has no meaning outside a JVM, and is not read");
        }
        let catalog = self.catalog()?;
        let definition = self.place.load(catalog, context)?;
        let mut loaded = self.loaded.lock();
        // A flow that has not changed keeps its Python workers and environments.
        if loaded.as_ref().is_none_or(|loaded| loaded.definition.parts() != definition.parts()) {
            *loaded = Some(self.compile(definition)?);
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let file = session.take();
        if file.is_none() && self.has_input {
            return Ok(());
        }
        let mut loaded = self.loaded.lock();
        let loaded = loaded.as_mut().expect("it has been started");
        if loaded.flow.is_stuck() {
            *loaded = self.compile(loaded.definition.clone())?;
        }
        let (timeout, inputs, file) = match (self.admit(file.as_ref(), loaded), file) {
            (Ok((timeout, inputs)), file) => (Some(timeout), inputs, file),
            (Err(cause), None) => return Err(cause),
            (Err(cause), Some(file)) => {
                session.fail(file, cause);
                return Ok(());
            }
        };
        if !loaded.flow.is_started() {
            loaded.restore_state(session)?;
        }
        let limits = Inner {
            most_files: self.most_files.map(|most| most.get().into()),
            most_bytes: self.most_bytes.map(|most| most.0),
            asks_caller: false,
        };
        let transaction = Transaction { inputs, more: &mut |_| None, triggers_sources: true, timeout, limits };
        match loaded.flow.transact(session, transaction)? {
            Ok(done) => self.succeed(session, file, done, loaded),
            Err(fault) => fail(session, file, &fault),
        }
        Ok(())
    }

    fn stop(&mut self, _context: &Context) {
        self.loaded.get_mut().iter_mut().for_each(|loaded| loaded.flow.stop());
    }
}

impl ExecuteStateless {
    fn catalog(&self) -> Result<&Catalog> {
        self.catalog.as_ref().ok_or_else(|| Error::Contract("it was made without a catalog".into()))
    }

    fn folders(&self) -> Vec<PathBuf> {
        let main =
            Some(self.nars.clone()).filter(|folder| folder.as_path() != Path::new(DEFAULT_NARS) || folder.is_dir());
        let all = main.into_iter().chain(list(self.more_nars.as_ref()).map(PathBuf::from));
        all.map(|folder| std::path::absolute(&folder).unwrap_or(folder)).collect()
    }

    fn compile(&self, definition: Definition) -> Result<Loaded> {
        let mut parameters = Parameters::default();
        parameters.extend(self.parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.value.expose())));
        let outer = self.context.host().apart();
        let tls = self.place.tls().or_else(|| outer.tls.clone());
        let options = Options {
            parameters,
            failure_ports: list(self.failure_ports.as_ref()).map(str::to_owned).collect(),
            host: Host { logs: Arc::new(Relay(self.context.clone())), tls, ..outer },
            ..Options::new(self.catalog()?.for_inner_flow(self.folders()).map_err(Error::outside)?)
        };
        let graph = compile(&definition, &options)
            .map_err(|problems| Error::outside(crate::flow::origin::Error::Invalid(problems)))?;
        let initial: Vec<_> = graph.processors().map(|context| context.state().get(StateScope::Local)).collect();
        let (seen, totals) = (initial.clone(), vec![Tally::default(); graph.nodes.len()]);
        Ok(Loaded { definition, flow: InnerFlow::new(graph), initial, seen, totals, reported: Instant::now() })
    }

    /// The time that the flow has, and its input.
    fn admit(&self, file: Option<&FlowFile>, loaded: &Loaded) -> Result<(Duration, Vec<(NodeId, Input)>)> {
        let Some(file) = file else {
            return Ok((*self.timeout.eval_with(&Attributes::default())?, Vec::new()));
        };
        let DataSize(most) = self.largest_input;
        if self.storage == Storage::Heap && file.size() > most {
            return Err(Error::data(format!("its {} bytes exceed the Max Input FlowFile Size of {most}", file.size())));
        }
        let name = self.input_port.as_ref().map(|name| name.eval(file)).transpose()?;
        let port = loaded.flow.graph.input_port(name.as_deref().filter(|name| !name.trim().is_empty()));
        Ok((self.timeout.eval(file)?, vec![(port.map_err(Error::data)?, input_of(file.copy()))]))
    }

    fn succeed(&self, session: &mut Session, file: Option<FlowFile>, done: Done, loaded: &mut Loaded) {
        for output in done.outputs {
            let port = &loaded.flow.graph.nodes[output.port].component.name;
            for result in output.files {
                let blank = file.as_ref().map_or_else(|| FlowFile::new(""), |parent| parent.child(""));
                session.route(overlay(blank, result).with(OUTPUT_PORT, port), OUTPUT);
            }
        }
        match file {
            Some(file) => session.route(file, ORIGINAL),
            None if done.is_idle => session.back_off(),
            None => {}
        }
        loaded.save_state(session);
        session.count(Text::new_static("Successful Invocations"), 1);
        if let Some(interval) = self.status_interval {
            loaded.report(&done.tallies, interval, session);
        }
    }
}

fn fail(session: &mut Session, file: Option<FlowFile>, fault: &Fault) {
    let relationship = if let Fault::TimedOut(_) = fault { TIMEOUT } else { FAILURE };
    if relationship == FAILURE {
        session.count(Text::new_static("Failed Invocations"), 1);
        session.back_off();
    }
    let message = format!("the inner flow was rolled back: {fault}");
    let Some(mut file) = file else {
        return session.log(Level::Error, message);
    };
    if let Fault::FailurePort { port, .. } = fault {
        file.set(FAILURE_PORT, &port.name);
    }
    session.log_about(Level::Error, &file, message);
    session.route(file, relationship);
}

impl Loaded {
    fn keys(&self) -> Vec<(String, &Context)> {
        state_keys(self.flow.graph.processors().map(|context| &**context))
    }

    /// Takes the inner processors back to where the last transaction that succeeded left them.
    fn restore_state(&mut self, session: &Session) -> Result<()> {
        let (own, mut seen) = (session.state(StateScope::Local), Vec::new());
        for ((key, context), initial) in self.keys().into_iter().zip(&self.initial) {
            let damaged = |_| Error::data(format!("its state under {key:?} is not a JSON object of texts"));
            let stored =
                own.get(&key).map(|json| serde_json::from_str::<StateMap>(json)).transpose().map_err(damaged)?;
            let state = stored.map_or_else(|| initial.clone(), Arc::new);
            context.state().restore(state.clone());
            seen.push(state);
        }
        self.seen = seen;
        Ok(())
    }

    fn save_state(&mut self, session: &mut Session) {
        let now: Vec<_> = self.flow.graph.processors().map(|context| context.state().get(StateScope::Local)).collect();
        let changed: Vec<_> = (0..now.len()).filter(|&index| !Arc::ptr_eq(&now[index], &self.seen[index])).collect();
        if !changed.is_empty() {
            let (keys, mut own) = (self.keys(), StateMap::clone(&session.state(StateScope::Local)));
            own.extend(
                changed.into_iter().map(|index| (keys[index].0.clone(), serde_json::json!(*now[index]).to_string())),
            );
            session.set_state(StateScope::Local, own);
        }
        self.seen = now;
    }

    fn report(&mut self, tallies: &[Tally], interval: Duration, session: &Session) {
        for (total, tally) in self.totals.iter_mut().zip(tallies) {
            total.taken += tally.taken;
            total.busy += tally.busy;
            total.routed = vec![total.routed.iter().chain(&tally.routed).sum()];
        }
        if self.reported.elapsed() >= interval {
            self.reported = Instant::now();
            for (node, station) in self.flow.graph.stations() {
                let (Tally { taken, routed, busy }, name) = (&self.totals[node], station.recipe.context.component());
                let sent: u64 = routed.iter().sum();
                session.log(Level::Info, format_args!("status of {name}: {taken} in, {sent} out, busy for {busy:.1?}"));
            }
        }
    }
}

fn list(text: Option<&Text>) -> impl Iterator<Item = &str> {
    text.into_iter().flat_map(|text| text.split(',')).map(str::trim).filter(|item| !item.is_empty())
}

/// Makes the inner components' messages this processor's, which keeps its parameters out of them.
struct Relay(Arc<Context>);

impl LogSink for Relay {
    fn threshold(&self) -> Level {
        self.0.host().logs.threshold()
    }

    fn log(&self, LogRecord { level, component, message, flowfile, exception }: LogRecord) {
        self.0.log_about(level, format_args!("{component}: {message}"), flowfile, exception);
    }
}

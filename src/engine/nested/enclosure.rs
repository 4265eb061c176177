//! A process group that works as one unit: one whose engine is Stateless, or that has FlowFile Concurrency.
//!
//! It is a processor whose relationships are the group's output ports.

use std::collections::HashMap;

use parking_lot::Condvar;

use super::inner::{InnerFlow, Transaction, input_of, overlay};
use crate::component::{Catalog, Configuration, Factory, Recipe, Spec, StateWrite};
use crate::engine::stateless::{Fault, Inner, Input, Output};
use crate::flow::{Graph, Node, NodeId, Regime, Role, Schedule, Settings, Station};
use crate::prelude::*;

/// A session does not know its connections, so a runner notes the one that a FlowFile came by. No processor sees it.
const WAY_IN: &str = "headrace.way.in";
/// Each is a copy of the group, with threads of its own.
const MOST_TASKS: usize = 32;

pub fn mark_way_in(file: &mut FlowFile, connection: &Text) {
    file.set(WAY_IN, connection.clone());
}

pub fn forget_way_in(file: &mut FlowFile) {
    file.unset(WAY_IN);
}

pub struct Enclosure {
    /// What is inside. Its services are enabled by the flow around it.
    pub graph: Graph,
    pub regime: Regime,
    /// The input port behind each connection that leads in.
    pub entrances: Vec<(Text, NodeId)>,
    /// The output and failure ports that lead out.
    pub exits: Vec<NodeId>,
    /// Where further copies of the processors come from, for concurrent transactions.
    pub catalog: Option<Catalog>,
}

#[derive(Clone)]
struct Group(Arc<Parts>);

struct Parts {
    regime: Regime,
    entrances: HashMap<Text, NodeId>,
    exits: HashMap<NodeId, Relationship>,
    has_sources: bool,
    needs_caller_thread: bool,
    /// The lanes that no trigger is using.
    lanes: Mutex<Vec<Lane>>,
    lane_free: Condvar,
}

/// One copy of the group.
struct Lane {
    flow: InnerFlow,
    /// Each processor's state after the last transaction that succeeded, which the flow around may not have committed.
    staged: Vec<StateWrite>,
}

impl Lane {
    /// A run that fails takes state back to the last commit, which is too far.
    fn restage(&self) {
        self.staged.iter().for_each(|write| write.context.state().stage(write.scope, write.state.clone()));
    }
}

impl Enclosure {
    pub fn station(self, context: Arc<Context>) -> Station {
        let Self { graph, regime, entrances, exits, catalog } = self;
        let tasks = if let Regime::Transactions { tasks, .. } = regime { tasks.min(MOST_TASKS) } else { 1 };
        let copies: Vec<_> = (1..tasks).map_while(|_| copy(&graph, catalog.as_ref()?)).collect();
        let (concurrent_tasks, settings) = (1 + copies.len(), settings(&graph));
        if concurrent_tasks < tasks {
            context.log(Level::Info, "it has a source or a processor with state, so it runs one task at a time");
        }
        let (members, has_sources) =
            (graph.processors().cloned().collect(), graph.stations().any(|(_, station)| station.is_source()));
        let exits = exits.into_iter().map(|port| (port, Relationship::named(&graph.nodes[port].component.name)));
        let exits = exits.collect();
        let needs_caller_thread = graph.stations().any(|(_, station)| station.recipe.factory.needs_caller_thread());
        let lanes = copies.into_iter().chain([graph]).map(|it| Lane { flow: InnerFlow::new(it), staged: Vec::new() });
        let group = Group(Arc::new(Parts {
            regime,
            entrances: entrances.into_iter().collect(),
            exits,
            has_sources,
            needs_caller_thread,
            lanes: Mutex::new(lanes.collect()),
            lane_free: Condvar::new(),
        }));
        let recipe = Recipe {
            factory: Arc::new(group.clone()),
            spec: Spec { pure: concurrent_tasks > 1, ..Spec::default() },
            configuration: Configuration { concurrent_tasks, has_input: !has_sources, ..Configuration::default() },
            context,
        };
        Station { encloses: Some(members), ..Station::new(recipe, Box::new(group), settings) }
    }
}

/// As in NiFi, the group follows the slowest schedule among its sources.
fn settings(graph: &Graph) -> Settings {
    let sources = graph.stations().filter(|(_, station)| station.is_source());
    let slowest = sources.map(|(_, station)| &station.settings).max_by_key(|settings| match settings.schedule {
        Schedule::Every(period) => period,
        Schedule::Cron(_) => Duration::MAX,
    });
    slowest.map_or_else(Settings::default, |source| Settings {
        schedule: source.schedule.clone(),
        yield_duration: source.yield_duration,
        ..Settings::default()
    })
}

/// The same flow with processors of its own, unless two of one of them would get in each other's way.
fn copy(graph: &Graph, catalog: &Catalog) -> Option<Graph> {
    let copy_station = |station: &Station| {
        let Recipe { spec, configuration, context, .. } = &station.recipe;
        if station.is_source() || station.encloses.is_some() || (spec.state.is_some() && !station.pure) {
            return None;
        }
        let context = context.twin();
        let factory = catalog.processor(&spec.class(), spec.version.as_deref(), &context).ok()?;
        let recipe = Recipe::new(factory, configuration.clone(), context).ok()?;
        let processor = recipe.build().ok()?;
        Some(Box::new(Station::new(recipe, processor, station.settings.clone())))
    };
    let nodes = graph.nodes.iter().map(|Node { component, instance_id, role }| {
        let role = match role {
            Role::Processor(station) => Role::Processor(copy_station(station)?),
            Role::Input => Role::Input,
            Role::Output => Role::Output,
            Role::Failure => Role::Failure,
            Role::Junction => Role::Junction,
            Role::Disabled => Role::Disabled,
        };
        Some(Node { component: component.clone(), instance_id: instance_id.clone(), role })
    });
    let (nodes, connections) = (nodes.collect::<Option<_>>()?, graph.connections.clone());
    Some(Graph { name: graph.name.clone(), nodes, connections, services: Vec::new(), host: graph.host.apart() })
}

impl Factory for Group {
    fn spec(&self, _: &Configuration) -> Result<Spec, Cause> {
        Ok(Spec::default())
    }

    fn read(&self, _: &mut Config) -> Option<Box<dyn Processor>> {
        Some(Box::new(self.clone()))
    }

    fn needs_caller_thread(&self) -> bool {
        self.0.needs_caller_thread
    }
}

impl Processor for Group {
    fn relationships(&self, _: Vec<Relationship>) -> Vec<Relationship> {
        let mut exits: Vec<_> = self.0.exits.iter().collect();
        exits.sort_by_key(|(port, _)| **port);
        exits.into_iter().map(|(_, relationship)| relationship.clone()).collect()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let parts = &*self.0;
        if session.waiting() == 0 && !parts.has_sources {
            return Ok(());
        }
        let mut lanes = parts.lanes.lock();
        parts.lane_free.wait_while(&mut lanes, |lanes| lanes.is_empty());
        let usable = lanes.iter().rposition(|lane| !lane.flow.is_stuck()).unwrap_or(0);
        let mut lane = lanes.remove(usable);
        drop(lanes);
        let outcome = crate::engine::step::guarded(|| parts.run(&mut lane, session));
        parts.lanes.lock().push(lane);
        parts.lane_free.notify_one();
        outcome
    }

    fn stop(&mut self, _: &Context) {
        for lane in self.0.lanes.lock().iter_mut() {
            lane.flow.stop();
            lane.staged.drain(..).for_each(|write| write.context.state().revert());
        }
    }
}

impl Parts {
    fn run(&self, lane: &mut Lane, session: &mut Session) -> Result<()> {
        let (timeout, wanted) = match self.regime {
            Regime::Transactions { timeout, .. } => (Some(timeout), 1),
            Regime::Turns { whole_batch, .. } => (None, if whole_batch { usize::MAX } else { 1 }),
        };
        let mut taken = Vec::new();
        let mut more = |session: &mut Session| {
            let (file, input) = self.take(session)?;
            taken.push(file);
            Some(input)
        };
        let inputs: Vec<_> = std::iter::from_fn(|| more(session)).take(wanted).collect();
        let (triggers_sources, limits) =
            (inputs.is_empty(), Inner { asks_caller: timeout.is_some(), ..Inner::default() });

        if lane.flow.is_started() {
            // What a processor has since written for good stands.
            lane.staged.retain(|write| Arc::ptr_eq(&write.context.state().get(write.scope), &write.state));
        } else {
            lane.restage();
        }
        let outcome =
            lane.flow.transact(session, Transaction { inputs, more: &mut more, triggers_sources, timeout, limits });
        if !lane.flow.is_started() {
            lane.restage();
        }
        match outcome? {
            Ok(done) => {
                for write in &done.state {
                    lane.staged.retain(|it| !Arc::ptr_eq(&it.context, &write.context) || it.scope != write.scope);
                    lane.staged.push(write.clone());
                }
                session.adopt_state(done.state);
                if done.is_idle && self.entrances.is_empty() {
                    session.back_off();
                }
                self.emit(session, taken, done.outputs);
                Ok(())
            }
            Err(fault) => self.fail(session, taken, &fault, &lane.flow.graph),
        }
    }

    fn take(&self, session: &mut Session) -> Option<(FlowFile, (NodeId, Input))> {
        let mut file = session.take()?;
        let port = self.entrances[file.get(WAY_IN).expect("the runner has marked it")];
        forget_way_in(&mut file);
        let input = input_of(file.snapshot());
        Some((file, (port, input)))
    }

    /// A FlowFile that went all the way through is the one that was taken. Any other descends from those.
    fn emit(&self, session: &mut Session, taken: Vec<FlowFile>, outputs: Vec<Output>) {
        let mut counts = Vec::new();
        if let Regime::Turns { batch_output: true, .. } = self.regime {
            for (port, relationship) in &self.exits {
                let count: usize = outputs.iter().filter(|it| it.port == *port).map(|it| it.files.len()).sum();
                counts.push((Text::from(format!("batch.output.{relationship}")), count as u64));
            }
        }
        let template = match &taken[..] {
            [] => FlowFile::new(Content::default()),
            [parent] => parent.child(Content::default()),
            parents => FlowFile::join(parents, Attributes::default(), Content::default()),
        };
        let mut taken: indexmap::IndexMap<_, _> = taken.into_iter().map(|file| (file.uuid(), file)).collect();
        for Output { port, files } in outputs {
            for output in files {
                let uuid = output.uuid();
                let mut file = taken.swap_remove(&uuid).unwrap_or_else(|| template.copy().with_uuid(uuid));
                file.retain(|_| false);
                let mut file = overlay(file, output);
                counts.iter().for_each(|(name, count)| file.set(name, *count));
                session.route(file, self.exits[&port].clone());
            }
        }
        taken.into_values().for_each(|file| session.remove(file));
    }

    /// A failure port gets the FlowFiles as they came in. After any other fault they go back to their queue.
    fn fail(&self, session: &mut Session, taken: Vec<FlowFile>, fault: &Fault, graph: &Graph) -> Result<()> {
        let is_it =
            |node: NodeId| matches!(fault, Fault::FailurePort { port, .. } if graph.nodes[node].component == *port);
        let (_, exit) = self.exits.iter().find(|(node, _)| is_it(**node)).ok_or_else(|| Error::outside(fault))?;
        session.log(Level::Warn, format_args!("a transaction was rolled back: {fault}"));
        if taken.is_empty() {
            session.back_off();
        }
        taken.into_iter().for_each(|file| session.route(file, exit.clone()));
        Ok(())
    }
}

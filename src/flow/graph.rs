//! A validated flow, flattened: what the runners take.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use md5::Digest as _;
use parking_lot::Mutex;

use super::Cron;
use crate::component::{
    Cause, ComponentRef, Context, Error, Host, Input, Problem, Processor, Recipe, Relationship, ServiceHandle,
};
use crate::flowfile::Text;

/// An index into [`Graph::nodes`].
pub type NodeId = usize;

pub struct Graph {
    pub name: Text,
    pub nodes: Vec<Node>,
    pub connections: Vec<Connection>,
    /// The services in use, each after those that it uses.
    pub services: Vec<ServiceHandle>,
    pub host: Host,
}

impl Graph {
    /// The top group's input port with this name or identifier or, if no name is given, the only one.
    pub fn input_port(&self, name: Option<&str>) -> Result<NodeId, Problem> {
        let ports = self.nodes.iter().enumerate().filter(|(_, node)| matches!(node.role, Role::Input));
        let (ids, names): (Vec<_>, Vec<_>) = ports.map(|(id, node)| (id, node.component.name.as_str())).unzip();
        let choose = format!("name one of {names:?}");
        let cause = match (name, &ids[..]) {
            (_, []) => {
                Cause::invalid("it has no input port to take inputs", "add one to its top group, or give no inputs")
            }
            (None, [only]) => return Ok(*only),
            (None, _) => Cause::invalid("it has several input ports", choose),
            (Some(name), _) => match ids.iter().find(|&&id| self.nodes[id].is_called(name)) {
                Some(&id) => return Ok(id),
                None => Cause::invalid(format!("it has no input port {name:?}"), choose),
            },
        };
        Err(Problem::new(
            &ComponentRef { type_name: "flow".into(), name: self.name.clone(), id: Text::default() },
            cause,
        ))
    }

    /// Every processor's context, also of those inside a station.
    pub fn processors(&self) -> impl Iterator<Item = &Arc<Context>> {
        self.stations().flat_map(|(_, station)| match &station.encloses {
            Some(members) => members.as_slice(),
            None => std::slice::from_ref(&station.recipe.context),
        })
    }

    /// Says whether the present run is being given up.
    pub fn set_cancelled(&self, cancelled: bool) {
        let hosts = self.stations().map(|(_, station)| station.recipe.context.host()).chain([&self.host]);
        hosts.for_each(|host| host.cancelled.store(cancelled, Ordering::Relaxed));
    }

    pub fn stations(&self) -> impl Iterator<Item = (NodeId, &Station)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| match &node.role {
            Role::Processor(station) => Some((id, &**station)),
            _ => None,
        })
    }
}

/// Each component with the key that its state is stored under: its identifier, numbered in the copies of a group.
pub fn state_keys<'a>(components: impl Iterator<Item = &'a Context>) -> Vec<(String, &'a Context)> {
    let mut seen = HashMap::new();
    let keyed = components.map(|context| {
        let id = &context.component().id;
        match *seen.entry(id).and_modify(|count| *count += 1).or_insert(1_usize) {
            1 => (id.to_string(), context),
            count => (format!("{id}#{count}"), context),
        }
    });
    keyed.collect()
}

pub struct Node {
    pub component: ComponentRef,
    /// The definition's `instanceIdentifier`.
    pub instance_id: Option<Text>,
    pub role: Role,
}

impl Node {
    /// Whether this is its name or one of its identifiers.
    pub fn is_called(&self, given: &str) -> bool {
        self.component.name == given || identifies(given, &self.component.id, self.instance_id.as_deref())
    }
}

/// Whether `given` is a component's versioned identifier, or the instance identifier that NiFi's canvas shows.
///
/// A Registry does not always keep the latter, but NiFi made the former from it.
pub(super) fn identifies(given: &str, versioned: &str, instance: Option<&str>) -> bool {
    let derived = || uuid::Builder::from_md5_bytes(md5::Md5::digest(given).into()).into_uuid().to_string();
    given == versioned || Some(given) == instance || derived() == versioned
}

pub enum Role {
    Processor(Box<Station>),
    /// An input port of the top group: where inputs enter.
    Input,
    /// An output port of the top group: where results leave.
    Output,
    /// A port, at any depth, that fails the run when a FlowFile reaches it.
    Failure,
    /// A funnel or a nested group's port, which passes FlowFiles on. With no way out, it is where they end.
    Junction,
    /// A disabled processor or port. Nothing could pass it, so a FlowFile that reaches it fails the run.
    Disabled,
}

/// A processor in its place.
pub struct Station {
    pub recipe: Recipe,
    /// A processor that is ready to start. A run takes it, and leaves it here again unless it failed.
    pub idle: Mutex<Option<Box<dyn Processor>>>,
    /// Those that no connection selects are auto-terminated.
    pub relationships: Vec<Relationship>,
    pub pure: bool,
    pub settings: Settings,
    /// If it stands for a group: the processors inside.
    pub encloses: Option<Vec<Arc<Context>>>,
}

impl Station {
    pub fn new(recipe: Recipe, processor: Box<dyn Processor>, settings: Settings) -> Self {
        let (relationships, pure) = (recipe.relationships(&*processor), processor.is_pure(recipe.spec.pure));
        Self { recipe, idle: Mutex::new(Some(processor)), relationships, pure, settings, encloses: None }
    }

    /// The idle processor or, if a failure took that, a new one.
    pub fn take_processor(&self) -> Result<Box<dyn Processor>, Error> {
        self.idle.lock().take().map_or_else(|| self.recipe.build(), Ok).map_err(|problems| {
            let problems: Vec<_> = problems.iter().map(ToString::to_string).collect();
            Error::Outside(format!("it is no longer valid:\n{}", problems.join("\n")))
        })
    }

    /// Whether it is triggered with no input.
    pub fn is_source(&self) -> bool {
        self.recipe.spec.input != Input::Required && !self.recipe.configuration.has_input
    }
}

/// What a flow says about running a processor, whatever its type.
#[derive(Debug, Clone)]
pub struct Settings {
    pub schedule: Schedule,
    pub penalty: Duration,
    pub yield_duration: Duration,
    pub retry: Option<Retry>,
}

impl Default for Settings {
    fn default() -> Self {
        let schedule = Schedule::Every(Duration::ZERO);
        Self { schedule, penalty: Duration::from_secs(30), yield_duration: Duration::from_secs(1), retry: None }
    }
}

#[derive(Debug, Clone)]
pub enum Schedule {
    Every(Duration),
    Cron(Cron),
}

/// A FlowFile that is routed to one of these relationships is tried again, from its state before the trigger.
#[derive(Debug, Clone)]
pub struct Retry {
    pub relationships: Vec<Relationship>,
    pub attempts: u32,
    /// The first pause is the penalty or, if this is set, the yield duration. Each later one is twice as long.
    pub yields: bool,
    pub longest_pause: Duration,
}

#[derive(Clone)]
pub struct Connection {
    pub id: Text,
    pub name: Text,
    pub source: NodeId,
    /// Empty unless the source is a processor.
    pub relationships: Vec<Relationship>,
    pub destination: NodeId,
    /// The age at which a FlowFile in it is dropped.
    pub expiration: Option<Duration>,
}

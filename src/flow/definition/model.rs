//! The parts of NiFi's versioned flow model that decide how a flow runs.
//!
//! Any field may be absent, as in trimmed and hand-written files. Settings stay text, so that a bad one is a problem of
//! its component, listed with the others, and does not make the whole file unreadable.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A flow, free of its envelope.
#[derive(Clone)]
pub struct Flow {
    pub root: Group,
    /// Parameter contexts by name.
    pub contexts: HashMap<String, ParameterContext>,
    /// The names, by identifier, of services that the flow uses and that were left out of the export.
    pub external_services: HashMap<String, String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a process group")]
pub struct Group {
    pub identifier: String,
    pub name: String,
    pub processors: Vec<Component>,
    pub controller_services: Vec<Component>,
    pub input_ports: Vec<Port>,
    pub output_ports: Vec<Port>,
    pub funnels: Vec<Port>,
    pub connections: Vec<Connection>,
    pub process_groups: Vec<Group>,
    pub remote_process_groups: Vec<RemoteGroup>,
    pub parameter_context_name: Option<String>,
    pub variables: IndexMap<String, Text>,
    pub versioned_flow_coordinates: Option<Value>,
    pub flow_file_concurrency: Option<String>,
    pub flow_file_outbound_policy: Option<String>,
    pub execution_engine: Option<String>,
    pub stateless_flow_timeout: Option<Text>,
    pub max_concurrent_tasks: Option<Text>,
}

impl Group {
    pub fn is_stateless(&self) -> bool {
        self.execution_engine.as_deref() == Some("STATELESS")
    }

    /// Whether the export left this group's content in a registry.
    pub fn is_only_coordinates(&self) -> bool {
        self.versioned_flow_coordinates.is_some()
            && self.processors.is_empty()
            && self.controller_services.is_empty()
            && self.connections.is_empty()
            && self.process_groups.is_empty()
    }
}

/// A processor or a controller service. A service has none of the scheduling fields.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a processor or a controller service")]
pub struct Component {
    pub identifier: String,
    pub instance_identifier: Option<String>,
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub bundle: Bundle,
    pub properties: IndexMap<String, Text>,
    pub property_descriptors: HashMap<String, Descriptor>,
    pub annotation_data: Option<String>,
    pub scheduled_state: Option<String>,
    pub scheduling_strategy: Option<String>,
    pub scheduling_period: Option<Text>,
    pub execution_node: Option<String>,
    pub concurrently_schedulable_task_count: Option<Text>,
    pub penalty_duration: Option<Text>,
    pub yield_duration: Option<Text>,
    pub auto_terminated_relationships: Vec<String>,
    pub retried_relationships: Vec<String>,
    pub retry_count: Option<Text>,
    pub backoff_mechanism: Option<String>,
    pub max_backoff_period: Option<Text>,
    pub component_state: Option<ComponentState>,
}

/// What an export with state says of one component.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a component's state")]
pub struct ComponentState {
    cluster_state: BTreeMap<String, Text>,
    local_node_states: Option<NodeStates>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a list of nodes' states")]
enum NodeStates {
    /// As NiFi writes them.
    Listed(Vec<NodeState>),
    /// As NiFi's proposal had them.
    Numbered(BTreeMap<String, BTreeMap<String, Text>>),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct NodeState {
    state: BTreeMap<String, Text>,
}

type Entries = BTreeMap<String, String>;

impl ComponentState {
    /// The cluster's and the node's entries together or, if several nodes have state, their number.
    pub fn for_one_node(&self) -> Result<Entries, usize> {
        let (cluster, nodes) = self.for_nodes(1)?;
        Ok(cluster.into_iter().chain(nodes.into_iter().flatten()).collect())
    }

    /// The cluster's entries and each node's, in order or, if more than `most` nodes have state, their number.
    pub fn for_nodes(&self, most: usize) -> Result<(Entries, Vec<Entries>), usize> {
        let nodes: Vec<_> = match &self.local_node_states {
            None => Vec::new(),
            Some(NodeStates::Listed(nodes)) => nodes.iter().map(|node| &node.state).collect(),
            Some(NodeStates::Numbered(nodes)) => {
                let mut nodes: Vec<_> = nodes.iter().collect();
                nodes.sort_by_key(|(ordinal, _)| ordinal.len());
                nodes.into_iter().map(|(_, state)| state).collect()
            }
        };
        if nodes.len() > most {
            return Err(nodes.len());
        }
        let plain =
            |state: &BTreeMap<String, Text>| state.iter().map(|(key, it)| (key.clone(), it.0.clone())).collect();
        Ok((plain(&self.cluster_state), nodes.into_iter().map(plain).collect()))
    }
}

/// The extension that a type came from.
#[derive(Clone, Default, Deserialize)]
#[serde(default, expecting = "a bundle")]
pub struct Bundle {
    pub artifact: String,
    pub version: Text,
}

/// What the exporting NiFi knew about a property.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a property descriptor")]
pub struct Descriptor {
    pub sensitive: bool,
    /// Older releases do not say.
    pub dynamic: Option<bool>,
}

/// A port or a funnel.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a port or a funnel")]
pub struct Port {
    pub identifier: String,
    pub instance_identifier: Option<String>,
    pub name: String,
    pub scheduled_state: Option<String>,
    pub port_function: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a remote process group")]
pub struct RemoteGroup {
    pub identifier: String,
    pub name: String,
    pub input_ports: Vec<Port>,
    pub output_ports: Vec<Port>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a connection")]
pub struct Connection {
    pub identifier: String,
    pub name: String,
    pub source: End,
    pub destination: End,
    pub selected_relationships: Vec<String>,
    pub flow_file_expiration: Option<Text>,
}

/// One end of a connection: an object, or in some files only the identifier.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Value")]
pub struct End {
    pub id: String,
    pub group_id: Option<String>,
}

impl From<Value> for End {
    fn from(end: Value) -> Self {
        let id = end.as_str().or(end["id"].as_str()).unwrap_or_default();
        Self { id: id.to_owned(), group_id: end["groupId"].as_str().map(str::to_owned) }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a parameter context")]
pub struct ParameterContext {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub inherited_parameter_contexts: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, expecting = "a parameter")]
pub struct Parameter {
    pub name: String,
    pub sensitive: bool,
    pub value: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a controller service reference")]
pub(super) struct ExternalService {
    pub identifier: String,
    pub name: String,
}

/// A string, or a number or a boolean written in its place, which NiFi reads as text too.
#[derive(Clone, Default)]
pub struct Text(String);

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text, unless it is encrypted with a key that only the NiFi that wrote it has.
    pub fn unencrypted(&self) -> Option<&str> {
        (!super::secrets::is_encrypted(&self.0)).then_some(&self.0)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            scalar @ (Value::Bool(_) | Value::Number(_)) => Ok(Self(scalar.to_string())),
            Value::Null | Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected a string")),
        }
    }
}

/// The parameter's name, if the text is one `#{name}` and nothing else.
pub fn sole_reference(text: &str) -> Option<&str> {
    let name = text.strip_prefix("#{")?.strip_suffix('}')?;
    (!name.contains(['{', '}'])).then(|| name.trim_matches('\''))
}

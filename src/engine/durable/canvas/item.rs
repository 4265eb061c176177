//! One thing on the canvas.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::component::ComponentRef;
use crate::engine::durable::entry::QueueId;
use crate::engine::durable::{Error, Id, Result};

/// Fields that may change while a component runs, and that its validity does not depend on.
const INCIDENTAL: [&str; 7] =
    [Item::NOTES, "position", "style", "comments", "bends", "bulletinLevel", "scheduledState"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Kind {
    ProcessGroup,
    Processor,
    ControllerService,
    InputPort,
    OutputPort,
    Funnel,
    Connection,
    Label,
    ParameterContext,
}

impl Kind {
    /// What a group holds, each with the name of its list in a flow definition.
    pub const LISTS: [(Self, &str); 8] = [
        (Self::ControllerService, "controllerServices"),
        (Self::Processor, "processors"),
        (Self::InputPort, "inputPorts"),
        (Self::OutputPort, "outputPorts"),
        (Self::Funnel, "funnels"),
        (Self::Label, "labels"),
        (Self::ProcessGroup, "processGroups"),
        (Self::Connection, "connections"),
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::ProcessGroup => "process group",
            Self::Processor => "processor",
            Self::ControllerService => "controller service",
            Self::InputPort => "input port",
            Self::OutputPort => "output port",
            Self::Funnel => "funnel",
            Self::Connection => "connection",
            Self::Label => "label",
            Self::ParameterContext => "parameter context",
        }
    }

    /// Whether connections end at it.
    pub fn is_node(self) -> bool {
        matches!(self, Self::Processor | Self::Funnel) || self.is_port()
    }

    pub fn is_port(self) -> bool {
        matches!(self, Self::InputPort | Self::OutputPort)
    }

    /// Whether it has a type, properties and state.
    pub fn is_configurable(self) -> bool {
        matches!(self, Self::Processor | Self::ControllerService)
    }

    /// What NiFi gives a new one.
    pub(super) fn defaults(self) -> Value {
        match self {
            Self::ProcessGroup => json!({
                "flowFileConcurrency": "UNBOUNDED",
                "flowFileOutboundPolicy": "STREAM_WHEN_AVAILABLE",
                "defaultFlowFileExpiration": "0 sec",
                "defaultBackPressureObjectThreshold": 10_000,
                "defaultBackPressureDataSizeThreshold": "1 GB",
                "executionEngine": "INHERITED",
                "position": {"x": 0.0, "y": 0.0},
            }),
            Self::Processor => json!({
                "properties": {},
                "style": {},
                "schedulingStrategy": "TIMER_DRIVEN",
                "schedulingPeriod": "0 sec",
                "executionNode": "ALL",
                "concurrentlySchedulableTaskCount": 1,
                "runDurationMillis": 0,
                "penaltyDuration": "30 sec",
                "yieldDuration": "1 sec",
                "bulletinLevel": "WARN",
                "autoTerminatedRelationships": [],
                "retriedRelationships": [],
                "retryCount": 10,
                "backoffMechanism": "PENALIZE_FLOWFILE",
                "maxBackoffPeriod": "10 mins",
                "position": {"x": 0.0, "y": 0.0},
            }),
            Self::ControllerService => json!({"properties": {}, "bulletinLevel": "WARN"}),
            Self::InputPort | Self::OutputPort => json!({
                "type": self,
                "concurrentlySchedulableTaskCount": 1,
                "allowRemoteAccess": false,
                "portFunction": "STANDARD",
                "position": {"x": 0.0, "y": 0.0},
            }),
            Self::Funnel | Self::Label => json!({"position": {"x": 0.0, "y": 0.0}}),
            Self::Connection => json!({
                "selectedRelationships": [],
                "backPressureObjectThreshold": 10_000,
                "backPressureDataSizeThreshold": "1 GB",
                "flowFileExpiration": "0 sec",
                "prioritizers": [],
                "bends": [],
                "labelIndex": 0,
                "zIndex": 0,
                "loadBalanceStrategy": "DO_NOT_LOAD_BALANCE",
                "loadBalanceCompression": "DO_NOT_COMPRESS",
            }),
            Self::ParameterContext => json!({"parameters": [], "inheritedParameterContexts": []}),
        }
    }
}

/// Whether a component is meant to run. A service is `Running` when it is enabled, and `Stopped` otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Scheduled {
    Running,
    #[default]
    Stopped,
    Disabled,
}

/// It has no `Debug`, because it may hold sensitive values.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: Id,
    pub kind: Kind,
    /// `None` for the root group and for parameter contexts.
    pub group: Option<Id>,
    /// It rises with each change.
    pub revision: u64,
    pub scheduled: Scheduled,
    /// An object, as in a flow definition, with no null fields. But a group lacks its lists, and a connection's ends
    /// and a property that names a service have instance identifiers. Sensitive values are in it.
    pub definition: Value,
    pub(in crate::engine::durable) queue: Option<QueueId>,
}

impl Item {
    /// The root group's field for the folders of Python processors that uploaded flows brought along.
    pub const EXTENSIONS: &str = "extensionFolders";

    /// A group's field for what the server notes about it. No export has it, and a replacement keeps it.
    pub const NOTES: &str = "serverNotes";

    pub(super) fn new(kind: Kind, group: Option<&Id>, definition: Value) -> Self {
        let (id, group) = (crate::flowfile::new_uuid(), group.cloned());
        let mut item =
            Self { id, kind, group, revision: 0, scheduled: Scheduled::Stopped, definition: json!({}), queue: None };
        item.definition["identifier"] = item.id.as_str().into();
        item.merge(kind.defaults());
        item.merge(definition);
        item
    }

    /// A field's text, or nothing.
    pub fn text(&self, field: &str) -> &str {
        self.definition[field].as_str().unwrap_or_default()
    }

    /// The texts in a field that is a list.
    pub fn texts(&self, field: &str) -> impl Iterator<Item = &str> {
        self.definition[field].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn name(&self) -> &str {
        self.text("name")
    }

    pub(super) fn is_primary_only(&self) -> bool {
        self.text("executionNode") == "PRIMARY" && self.scheduled != Scheduled::Disabled
    }

    /// The id at a connection's `source` or `destination`.
    pub fn end(&self, side: &str) -> &str {
        self.definition[side]["id"].as_str().unwrap_or_default()
    }

    /// The properties that are set to a text.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        let properties = self.definition["properties"].as_object().into_iter().flatten();
        properties.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
    }

    pub fn component(&self) -> ComponentRef {
        let class = if self.kind.is_configurable() { self.text("type") } else { self.kind.word() };
        ComponentRef::of_class(class, self.name(), &self.id)
    }

    /// Applies a JSON merge patch (RFC 7386): objects merge, a null removes, and all else replaces.
    pub(super) fn merge(&mut self, patch: Value) {
        merge(&mut self.definition, patch);
    }

    pub(super) fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        // serde quotes the value that it did not expect, which could be a sensitive one.
        serde_path_to_error::deserialize(&self.definition)
            .map_err(|error| Error::Invalid(format!("{}: {} has the wrong type", self.component(), error.path())))
    }

    pub(super) fn works_like(&self, other: &Self) -> bool {
        let fields = |item: &Self| {
            let mut fields = item.definition.as_object().cloned().unwrap_or_default();
            fields.retain(|field, _| !INCIDENTAL.contains(&field.as_str()));
            fields
        };
        self.group == other.group && fields(self) == fields(other)
    }
}

pub(super) fn merge(target: &mut Value, patch: Value) {
    let Value::Object(patch) = patch else {
        *target = patch;
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in patch {
        if value.is_null() {
            target.as_object_mut().map(|fields| fields.shift_remove(&key));
        } else {
            merge(&mut target[key], value);
        }
    }
}

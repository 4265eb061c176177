//! What the engine and a processor's host say to each other, whichever transport carries it.
//!
//! The engine sends a [`Request`], with FlowFiles if it is a trigger. The host may make any number of [`Upcall`]s,
//! gives an [`Outcome`] for each FlowFile, and ends with an [`Answer`].

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::script::Ledger;
use super::services::Offer;
use crate::component::{Blueprint, Cause, Context, Error, Level, ProblemKind, StateMap, StateScope};
use crate::flowfile::{Attributes, Content, FlowFile, Text};

/// The levels, in the order that gives their numbers.
pub const LEVELS: [Level; 5] = [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error];

/// A `PyErr`, where it was raised in this process.
pub type Exception = Option<Arc<dyn Any + Send + Sync>>;

/// What to call once a trigger has been sent, if the next may follow it unanswered.
pub type OnSent<'a> = Option<&'a (dyn Fn() + Sync)>;

#[derive(Serialize)]
pub struct Request<'a> {
    pub instance: u64,
    pub identifier: &'a str,
    /// The number of the lowest level that is logged.
    pub threshold: usize,
    #[serde(flatten)]
    pub call: Call<'a>,
}

/// Each is a method of `headrace._host.instance.Instance`.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "call", rename_all = "lowercase")]
pub enum Call<'a> {
    Describe {
        keys: &'a [&'a Text],
    },
    /// Settings are `complete` if the engine has found no problem with them.
    Validate {
        settings: &'a Settings,
        complete: bool,
    },
    Schedule {
        settings: &'a Settings,
    },
    Trigger {
        state: Option<&'a StateMap>,
        #[serde(skip)]
        overlap: OnSent<'a>,
    },
    /// Runs a script up to this often.
    Run {
        runs: usize,
        local: &'a StateMap,
        cluster: &'a StateMap,
    },
    /// Calls a service's method.
    Invoke {
        method: &'a str,
        arguments: &'a [Json],
    },
    Settle {
        receipt: u64,
        committed: bool,
    },
    Stop,
    Remove,
}

#[derive(Default, Serialize)]
pub struct Settings {
    pub name: Text,
    /// The properties whose dependencies are met, with parameter references as they are written.
    pub values: IndexMap<Text, Option<Text>>,
    pub parameters: HashMap<String, Option<String>>,
    pub variables: HashMap<String, String>,
    pub tasks: usize,
    pub annotation_data: Option<String>,
    /// For a shipped type, the services that its properties name.
    pub services: HashMap<String, Blueprint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer<T> {
    Ok(T),
    Error(Objection),
}

impl<T> Answer<T> {
    pub fn into_result(self) -> Result<T, Objection> {
        match self {
            Self::Ok(value) => Ok(value),
            Self::Error(objection) => Err(objection),
        }
    }
}

#[derive(Deserialize)]
pub struct Objection {
    kind: String,
    pub problem: String,
    fix: String,
    pub property: Option<String>,
}

impl Objection {
    pub fn blames_data(&self) -> bool {
        self.kind == "data"
    }
}

impl From<Objection> for Cause {
    fn from(Objection { kind, problem, fix, .. }: Objection) -> Self {
        let kind = match kind.as_str() {
            "environment" => ProblemKind::Environment,
            "unsupported" => ProblemKind::Unsupported,
            _ => ProblemKind::Invalid,
        };
        Self::stated(kind, problem, fix)
    }
}

/// What a trigger answers, beside its outcomes.
#[derive(Default, Deserialize)]
pub struct Triggered {
    /// The new state, if it has changed.
    pub state: Option<StateMap>,
    /// Present if the processor wants to hear whether its outputs were committed.
    pub receipt: Option<u64>,
    pub ledger: Option<Ledger>,
    #[serde(default)]
    pub has_more: bool,
    /// What a service's method gave.
    #[serde(default)]
    pub returned: Json,
}

/// What became of one FlowFile, or of one call of a source.
pub enum Outcome {
    Done(Vec<Output>),
    Raised { traceback: String, exception: Exception },
}

pub struct Output {
    pub relationship: Text,
    /// The attributes to add.
    pub attributes: Vec<(Text, Text)>,
    /// `None` keeps the input's.
    pub content: Option<Content>,
    pub remarks: Remarks,
}

/// What only a shipped processor can say of an output.
#[derive(Default)]
pub struct Remarks {
    pub penalized: bool,
    /// The input has failed, so no copy of it goes to `original`.
    pub failed: bool,
    /// The URI is where the content went, and not where it came from.
    pub sent: bool,
    /// Empty for none.
    pub uri: Text,
    /// A source's output may stand for a FlowFile of each of these. They share its attributes.
    pub messages: Option<Arc<Vec<Delivery>>>,
}

/// One of a source's messages, with the attributes that are its own.
#[derive(Clone)]
pub struct Delivery {
    pub attributes: Vec<(Text, Text)>,
    pub content: Content,
}

impl Delivery {
    pub fn into_file(self, shared: &Attributes) -> FlowFile {
        let mut attributes = shared.clone();
        attributes.extend(self.attributes);
        FlowFile::from_parts(attributes, self.content)
    }
}

/// A host's whole reply.
pub struct Reply {
    pub outcomes: Vec<Outcome>,
    /// An [`Answer`], as JSON.
    pub answer: String,
    pub exception: Exception,
}

/// What a processor asks of the engine.
#[derive(Serialize, Deserialize)]
pub enum Upcall {
    Log { level: usize, message: String },
    BackOff,
    GetState { cluster: bool },
    SetState { cluster: bool, state: StateMap, if_written: Option<u64> },
    Service { property: Text, method: String, arguments: Vec<Json> },
}

impl Upcall {
    pub fn is_answered(&self) -> bool {
        matches!(self, Self::GetState { .. } | Self::SetState { .. } | Self::Service { .. })
    }
}

/// An instance's place in its flow, where its upcalls end.
pub struct Site {
    pub context: Arc<Context>,
    pub backed_off: AtomicBool,
    /// The controller services that its properties name.
    pub services: Mutex<HashMap<Text, Arc<dyn Offer>>>,
}

impl Site {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, backed_off: AtomicBool::new(false), services: Mutex::default() }
    }

    /// The answer is null only if the upcall [takes none](Upcall::is_answered).
    pub fn answer(&self, upcall: Upcall) -> Json {
        let scope = |cluster| if cluster { StateScope::Cluster } else { StateScope::Local };
        match upcall {
            Upcall::Log { level, message } => self.context.log(*LEVELS.get(level).unwrap_or(&Level::Error), message),
            Upcall::BackOff => self.backed_off.store(true, Ordering::Relaxed),
            Upcall::SetState { cluster, state, if_written } => {
                return self.context.state().replace(scope(cluster), if_written, state).into();
            }
            Upcall::GetState { cluster } => {
                let (state, writes) = self.context.state().versioned(scope(cluster));
                return json!([*state, writes]);
            }
            Upcall::Service { property, method, arguments } => {
                let service = self.services.lock().get(&property).cloned();
                let service = service.ok_or_else(|| Error::data(format_args!("{property:?} names no service")));
                let answer = service.and_then(|service| service.call(&method, &arguments));
                return json!(answer.map_err(|error| self.context.redact(error.to_string())));
            }
        }
        Json::Null
    }
}

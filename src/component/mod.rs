//! The API that processors and controller services are written on.
//!
//! A component is declared once, with [`processor!`] or [`service!`]. The declaration gives its [`Spec`], from which
//! validation and the reference come, and a struct whose fields are its properties, already parsed.
//! `processors/attributes/route_on_attribute.rs` is a whole example.
//!
//! | A field's type | Is |
//! |---|---|
//! | any [`Value`]: `bool`, `u32`, `Duration`, `DataSize`, `Text`, a [`choices!`] enum | required, or has a default |
//! | [`Env<T>`] | Expression Language that sees the environment, evaluated once |
//! | [`Expr<T>`] | Expression Language that sees the FlowFile too |
//! | [`Service<dyn Interface>`] | a controller service |
//! | `Option<_>` of those | optional; also `None` while a `depends_on` is unmet |
//! | [`Dynamic<_>`] of those | the properties that the user names |
//! | a struct from [`properties!`] | a group that several components share |
//!
//! A trigger works through a [`Session`]. The engine commits on `Ok` and rolls back on `Err`, which fails a stateless
//! run. Bad data is no `Err`: it goes to `failure` through [`Session::fail`].

mod absent;
mod access;
mod bell;
mod bins;
mod blueprint;
pub mod cache;
mod catalog;
mod condition;
mod config;
mod context;
pub mod database;
mod error;
mod expr;
mod field;
pub mod file_facts;
mod fragments;
mod immediate;
mod inbox;
mod log_level;
pub mod lookup;
mod macros;
mod problem;
mod processor;
pub mod records;
mod remote;
mod resource;
mod service;
mod session;
mod spec;
mod state;
mod units;
mod value;
mod watched;

pub use access::{AccessToken, OAuth2AccessTokenProvider, ProxyConfigurationService};
pub use bell::Bell;
pub use bins::{AttributeStrategy, Bin, Bins, Closed, Closing, Fill};
pub use blueprint::Blueprint;
pub use catalog::{Catalog, Extensions, Factory, FoundService, ProcessorType, Recipe};
pub use condition::Condition;
pub use config::{Config, Configuration};
pub use context::{Clock, Context, Host, Level, LogRecord, LogSink, Tracing};
pub use error::{Error, Result};
pub use expr::{Env, Expr};
pub use field::{Dynamic, Field, Named, Setting};
pub use fragments::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, Fragments, SEGMENT_ORIGINAL_FILENAME};
pub use immediate::{Delivery, Immediate};
pub use inbox::Inbox;
pub use log_level::LogLevel;
pub(crate) use macros::{choices, processor, properties, service};
pub use problem::{Cause, ComponentRef, Problem, ProblemKind, closest};
pub use processor::{Processor, Relationship};
pub use remote::Remote;
pub use resource::Resource;
pub use service::{ControllerService, Service, ServiceHandle, ServiceType, Services};
pub use session::{
    Acknowledgement, Held, Overlap, Routed, Session, Shift, StateWrite, Supply, Transit, TransitKind, Work,
};
pub use spec::*;
pub use state::{SharedState, StateMap, StateScope, StateStore};
pub use units::{DataSize, Percentage, Port};
pub use value::{Secret, Value};
pub use watched::Watched;

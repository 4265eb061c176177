//! What a component has for as long as it is in a flow: its name, its state, a log and a clock.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Bell, ComponentRef, Immediate, StateStore};
use crate::flowfile::Text;
use crate::net::Tls;

/// A shorter secret would match ordinary words and numbers, and masking those would give it away.
const SHORTEST_MASKED: usize = 4;

/// What the program that embeds a flow lends to all its components.
#[derive(Clone)]
pub struct Host {
    pub clock: Clock,
    pub logs: Arc<dyn LogSink>,
    /// Set while the present run is being given up.
    pub cancelled: Arc<AtomicBool>,
    /// The engine's own key and trust, for Site-to-Site.
    pub tls: Option<Arc<Tls>>,
}

impl Host {
    /// For a flow that can be given up while this one goes on.
    pub fn apart(&self) -> Self {
        Self { cancelled: Arc::default(), ..self.clone() }
    }
}

impl Default for Host {
    fn default() -> Self {
        Self { clock: Clock::default(), logs: Arc::new(Tracing), cancelled: Arc::default(), tls: None }
    }
}

pub struct Context {
    component: ComponentRef,
    host: Host,
    state: Arc<StateStore>,
    secrets: Mutex<Vec<String>>,
    immediate: Immediate,
    bell: Arc<Bell>,
}

impl Context {
    pub fn new(component: ComponentRef, host: &Host) -> Arc<Self> {
        let (state, secrets, immediate) = Default::default();
        Arc::new(Self { component, host: host.clone(), state, secrets, immediate, bell: Arc::default() })
    }

    /// For another copy of the component, which shares its state and is cancelled on its own.
    pub fn twin(&self) -> Arc<Self> {
        let (component, state, (secrets, immediate)) = (self.component.clone(), self.state.clone(), Default::default());
        Arc::new(Self { component, host: self.host.apart(), state, secrets, immediate, bell: Arc::default() })
    }

    pub fn component(&self) -> &ComponentRef {
        &self.component
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Whether two components are in the same flow.
    pub fn shares_host(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.host.cancelled, &other.host.cancelled)
    }

    pub fn immediate(&self) -> &Immediate {
        &self.immediate
    }

    pub fn bell(&self) -> &Arc<Bell> {
        &self.bell
    }

    pub fn tls(&self) -> Option<&Tls> {
        self.host.tls.as_deref()
    }

    pub fn state(&self) -> &StateStore {
        &self.state
    }

    pub fn now(&self) -> Timestamp {
        self.host.clock.now()
    }

    pub fn has_manual_clock(&self) -> bool {
        self.host.clock.is_manual()
    }

    /// Whether the run has been given up. Whatever can take long looks now and then.
    pub fn is_cancelled(&self) -> bool {
        self.host.cancelled.load(Ordering::Relaxed)
    }

    /// The flag behind [`Context::is_cancelled`], for a library that keeps its callbacks.
    pub fn cancellation(&self) -> Arc<AtomicBool> {
        self.host.cancelled.clone()
    }

    pub fn logs(&self, level: Level) -> bool {
        level >= self.host.logs.threshold()
    }

    pub fn log(&self, level: Level, message: impl Display) {
        self.log_about(level, message, None, None);
    }

    /// Logs, naming the FlowFile by its `uuid` and keeping the exception of a user's code.
    pub fn log_about(
        &self,
        level: Level,
        message: impl Display,
        flowfile: Option<Text>,
        exception: Option<Arc<dyn Any + Send + Sync>>,
    ) {
        if self.logs(level) {
            let message = self.redact(message.to_string());
            self.host.logs.log(LogRecord { level, component: self.component.clone(), message, flowfile, exception });
        }
    }

    /// Keeps a sensitive value out of this component's messages from now on.
    pub fn conceal(&self, secret: &str) {
        let mut secrets = self.secrets.lock();
        if secret.len() >= SHORTEST_MASKED && !secrets.iter().any(|known| known == secret) {
            secrets.push(secret.to_owned());
            secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
    }

    /// Keeps another's sensitive values out too.
    pub fn conceal_those_of(&self, other: &Self) {
        let secrets = other.secrets.lock().clone();
        secrets.iter().for_each(|secret| self.conceal(secret));
    }

    pub fn redact(&self, message: String) -> String {
        self.secrets.lock().iter().fold(message, |message, secret| message.replace(secret, "********"))
    }
}

/// The system's clock, or one that moves only when it is told to.
#[derive(Debug, Clone, Default)]
pub struct Clock(Option<Arc<Mutex<Timestamp>>>);

impl Clock {
    pub fn manual(start: Timestamp) -> Self {
        Self(Some(Arc::new(Mutex::new(start))))
    }

    pub fn is_manual(&self) -> bool {
        self.0.is_some()
    }

    pub fn now(&self) -> Timestamp {
        self.0.as_ref().map_or_else(Timestamp::now, |now| *now.lock())
    }

    /// Moves a manual clock on. The system's clock moves by itself.
    pub fn advance(&self, by: Duration) {
        if let Some(mut now) = self.0.as_deref().map(Mutex::lock) {
            *now = now.saturating_add(by).unwrap_or(Timestamp::MAX);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Debug, Clone)]
pub struct LogRecord {
    pub level: Level,
    pub component: ComponentRef,
    pub message: String,
    pub flowfile: Option<Text>,
    pub exception: Option<Arc<dyn Any + Send + Sync>>,
}

/// Where components' messages go. It is called from any thread.
pub trait LogSink: Send + Sync {
    /// The lowest level that is wanted.
    fn threshold(&self) -> Level;

    fn log(&self, record: LogRecord);
}

/// Sends messages to the process's `tracing` subscriber.
pub struct Tracing;

impl LogSink for Tracing {
    fn threshold(&self) -> Level {
        match tracing::level_filters::LevelFilter::current().into_level() {
            Some(tracing::Level::TRACE) => Level::Trace,
            Some(tracing::Level::DEBUG) => Level::Debug,
            Some(tracing::Level::INFO) => Level::Info,
            Some(tracing::Level::WARN) => Level::Warn,
            _ => Level::Error,
        }
    }

    fn log(&self, LogRecord { level, component, message, .. }: LogRecord) {
        match level {
            Level::Trace => tracing::trace!("{component}: {message}"),
            Level::Debug => tracing::debug!("{component}: {message}"),
            Level::Info => tracing::info!("{component}: {message}"),
            Level::Warn => tracing::warn!("{component}: {message}"),
            Level::Error => tracing::error!("{component}: {message}"),
        }
    }
}

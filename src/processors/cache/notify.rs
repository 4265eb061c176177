use super::signal::{COUNTER, IDENTIFIER, Signal};
use super::{CACHE, Cache, identifier};
use crate::flowfile::UUID;
use crate::java::regex::Regex;
use crate::prelude::*;

const NOTIFIED: &str = "notified";
const DEFAULT_COUNTER: &str = "default";

processor! {
    /// Counts a signal in a map cache, where Wait finds it.
    Notify = spec(STANDARD).needs_input().writes(NOTIFIED, "Whether the signal was counted.");
    properties {
        /// The signal's key in the cache.
        identifier: Expr<Text> = key(IDENTIFIER).formerly("release-signal-id"),
        /// Which of the signal's counters is changed.
        counter: Expr<Text> = key(COUNTER).formerly("signal-counter-name").default(DEFAULT_COUNTER),
        /// What is added to it. 0 sets it to zero.
        delta: Expr<Text> = key("Signal Counter Delta").formerly("signal-counter-delta").default("1"),
        /// How many FlowFiles one trigger takes.
        batch: NonZeroU32 = key("Signal Buffer Count").formerly("signal-buffer-count").default("1"),
        /// The cache.
        cache: Cache = key(CACHE).formerly("distributed-cache-service"),
        /// The attributes whose whole names match go with the signal, to the FlowFiles that wait for it.
        shared: Option<Regex> = key("Attribute Cache Regular Expression").formerly("attribute-cache-regex"),
    }
    relationships {
        /// The signal was counted.
        SUCCESS = "success",
        /// The identifier is blank, or the delta is no whole number.
        FAILURE = "failure",
    }
}

impl Processor for Notify {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        for file in session.take_up_to(self.batch.get() as usize) {
            match self.notify(&file) {
                Ok(()) => session.route(file.with(NOTIFIED, true), SUCCESS),
                Err(cause @ Error::Data(_)) => session.fail(file.with(NOTIFIED, false), cause),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Notify {
    fn notify(&self, file: &FlowFile) -> Result<()> {
        let key = identifier(&self.identifier, file)?;
        let counter = Some(self.counter.eval(file)?).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_COUNTER.into());
        let delta: i32 = self.delta.eval(file)?.parse().map_err(|_| Error::data("its delta is no whole number"))?;
        self.cache.update(&key, &mut |entry| {
            let mut signal = Signal::read(entry)?.unwrap_or_default();
            let count = signal.counts.entry(counter.clone()).or_default();
            *count = if delta == 0 { 0 } else { count.saturating_add(delta.into()) };
            for (name, value) in file.attributes().iter().filter(|(name, _)| *name != UUID) {
                if self.shared.as_ref().map(|pattern| pattern.matches(name)).transpose()? == Some(true) {
                    signal.attributes.insert(name.clone(), value.clone());
                }
            }
            signal.store()
        })
    }
}

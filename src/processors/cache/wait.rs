use std::collections::HashMap;

use indexmap::IndexMap;

use super::signal::{COUNTER, IDENTIFIER, Signal};
use super::{CACHE, Cache, conclude, identifier};
use crate::component::cache::Change;
use crate::prelude::*;
use crate::processors::control::laps::Laps;

const STARTED: &str = "wait.start.timestamp";

processor! {
    /// Keeps FlowFiles back until Notify has counted enough signals for them. Connect `wait` back to the processor.
    Wait = spec(STANDARD)
        .needs_input()
        .writes(STARTED, "While it waits, when it began to, in epoch milliseconds.")
        .writes("wait.counter.<counterName>", "Each of the signal's counters, and their sum as `total`.");
    properties {
        /// The signal's key in the cache.
        identifier: Expr<Text> = key(IDENTIFIER).formerly("release-signal-id"),
        /// The count that releases.
        target: Expr<u64> = key("Target Signal Count").formerly("target-signal-count").default("1"),
        /// The counter that must reach it. Without one, the sum of all must.
        counter: Option<Expr<Text>> = key(COUNTER).formerly("signal-counter-name"),
        /// How many FlowFiles with the same identifier are decided together, by the properties of the first.
        batch: NonZeroU32 = key("Wait Buffer Count").formerly("wait-buffer-count").default("1"),
        /// How many FlowFiles pass each time the count is reached, which uses it up. With 0, all pass while it stands.
        passes: Expr<u32> = key("Releasable FlowFile Count").formerly("releasable-flowfile-count").default("1"),
        /// How long a FlowFile waits at most.
        patience: Duration = key("Expiration Duration").formerly("expiration-duration").default("10 min"),
        /// The cache.
        cache: Cache = key(CACHE).formerly("distributed-cache-service"),
        /// What happens when the signal brings an attribute that the FlowFile has.
        copying: Copying = key("Attribute Copy Mode").formerly("attribute-copy-mode").default("keeporiginal"),
        /// Where a FlowFile waits.
        mode: Mode = key("Wait Mode").formerly("wait-mode").default("wait"),
        /// How long a signal that released nothing is left alone.
        penalty: Option<Duration> = key("Wait Penalty Duration").formerly("wait-penalty-duration"),
    }
    relationships {
        /// Released FlowFiles.
        SUCCESS = "success",
        /// FlowFiles whose signal has not come.
        WAIT = "wait",
        /// FlowFiles that waited too long.
        EXPIRED = "expired",
        /// The identifier is blank, or a count or the start time is no number.
        FAILURE = "failure",
    }
    state {
        laps: Mutex<Laps>,
        /// Until when each identifier is left alone.
        penalized: Mutex<HashMap<Text, Timestamp>>,
    }
}

choices!(Copying {
    Replace = "replace" shown "Replace if present",
    Keep = "keeporiginal" shown "Keep original",
});

choices!(Mode {
    Route = "wait" shown "Transfer to wait relationship",
    Stay = "keep" shown "Keep in the upstream connection",
});

/// A FlowFile, after its position in the queue.
type Queued = (usize, FlowFile);

impl Processor for Wait {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut laps, mut penalized, now) = (self.laps.lock(), self.penalized.lock(), session.now());
        penalized.retain(|_, until| *until > now);
        let (mut by_signal, mut kept) = (IndexMap::<_, Vec<Queued>>::new(), Vec::new());
        for (position, file) in session.take_up_to(usize::MAX).into_iter().enumerate() {
            match identifier(&self.identifier, &file) {
                Ok(key) => by_signal.entry(key).or_default().push((position, file)),
                Err(cause) => fail(session, file, cause)?,
            }
        }
        for (key, files) in by_signal {
            let mut files = files.into_iter();
            while files.len() > 0 && !penalized.contains_key(&key) {
                let batch = files.by_ref().take(self.batch.get() as usize).collect();
                let (released, waiting) = self.decide(session, &key, batch)?;
                if released > 0 {
                    laps.hurry();
                } else if let Some(penalty) = self.penalty {
                    penalized.insert(key.clone(), now.saturating_add(penalty).unwrap_or(Timestamp::MAX));
                }
                for (position, file) in waiting {
                    let stays = if self.mode == Mode::Route { laps.send(session, file, WAIT) } else { Some(file) };
                    kept.extend(stays.map(|file| (position, file)));
                }
            }
            kept.extend(files);
        }
        kept.sort_unstable_by_key(|(position, _)| *position);
        laps.keep(session, kept.into_iter().map(|(_, file)| file).collect());
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.penalized.get_mut().clear();
    }
}

impl Wait {
    /// Routes what need not wait. Returns how many were released, and the rest.
    fn decide(&self, session: &mut Session, key: &str, batch: Vec<Queued>) -> Result<(usize, Vec<Queued>)> {
        let now = session.now().as_millisecond();
        let (mut candidates, mut expired, mut failed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, mut file) in batch {
            if file.get(STARTED).is_none() {
                file.set(STARTED, now);
            }
            match file.get(STARTED).and_then(|time| time.parse::<i64>().ok()) {
                None => failed.push((file, Error::data(format_args!("{STARTED} is no number")))),
                Some(time) if i128::from(now) - i128::from(time) > self.patience.as_millis() as i128 => {
                    expired.push(file);
                }
                Some(_) => candidates.push((position, file)),
            }
        }
        let (signal, released) = loop {
            match self.consult(key, &candidates) {
                Err(cause @ (Error::Property { .. } | Error::Data(_))) if !candidates.is_empty() => {
                    failed.push((candidates.remove(0).1, cause));
                }
                Err(Error::Data(_)) => break (None, 0),
                outcome => break outcome?,
            }
        };
        if let Some(signal) = &signal {
            let others = expired.iter_mut().chain(failed.iter_mut().map(|(file, _)| file));
            candidates.iter_mut().map(|(_, file)| file).chain(others).for_each(|file| self.inform(file, signal));
        }
        failed.into_iter().try_for_each(|(file, cause)| fail(session, file, cause))?;
        let done = candidates.drain(..released).map(|(_, file)| (file, SUCCESS));
        for (mut file, relationship) in done.chain(expired.into_iter().map(|file| (file, EXPIRED))) {
            file.unset(STARTED);
            session.route(file, relationship);
        }
        Ok((released, candidates))
    }

    /// The signal as it was, and how many of the candidates it releases.
    fn consult(&self, key: &str, candidates: &[Queued]) -> Result<(Option<Signal>, usize)> {
        let (mut found, mut released) = (None, 0);
        self.cache.update(key, &mut |entry| {
            (found, released) = (Signal::read(entry)?, 0);
            let (Some(mut signal), Some((_, first))) = (found.clone(), candidates.first()) else {
                return Ok(Change::Keep);
            };
            let counter = self.counter.as_ref().map(|counter| counter.eval(first)).transpose()?.unwrap_or_default();
            let (target, passes) = (self.target.eval(first)? as i64, self.passes.eval(first)?);
            if passes == 0 {
                released = if signal.count(&counter) >= target { candidates.len() } else { 0 };
                return Ok(Change::Keep);
            }
            released = signal.spend(&counter, target, passes.into(), candidates.len());
            match released {
                _ if signal.is_used_up() => Ok(Change::Remove),
                0 => Ok(Change::Keep),
                _ => signal.store(),
            }
        })?;
        Ok((found, released))
    }

    fn inform(&self, file: &mut FlowFile, signal: &Signal) {
        for (name, value) in &signal.attributes {
            if self.copying == Copying::Replace || file.get(name).is_none() {
                file.set(name, value);
            }
        }
        signal.counts.iter().for_each(|(name, count)| file.set(format!("wait.counter.{name}"), *count));
        file.set("wait.counter.total", signal.count(""));
    }
}

fn fail(session: &mut Session, mut file: FlowFile, cause: Error) -> Result<()> {
    file.unset(STARTED);
    conclude(session, file, Err(cause))
}

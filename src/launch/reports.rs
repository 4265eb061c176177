//! A flow's counters, metrics, logs and provenance, as lines of JSON for the flows that the user chose for them.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::outlet::{Outlet, spawn};
use super::{Error, Launch, Result, events};
use crate::component::{Catalog, ComponentRef, Level, LogRecord, LogSink, Tracing};
use crate::engine::stateless::Run;
use crate::flow::Graph;
use crate::flowfile::Text;

/// Dropping it reports the totals, and waits for the last reports to be handed over.
pub struct Reports {
    totals: Arc<Mutex<Totals>>,
    /// Wakes and ends the thread that reports the totals.
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    logs: Option<Arc<Outlet>>,
    provenance: Option<Outlet>,
}

impl Reports {
    pub(super) fn start(launch: &Launch, flow: &str, catalog: &Catalog) -> Result<Self> {
        let open =
            |kind, to: &Option<Box<Launch>>| to.as_ref().map(|to| Outlet::open(kind, flow, to, catalog)).transpose();
        let (logs, provenance) = (open("logs", &launch.logs)?.map(Arc::new), open("provenance", &launch.provenance)?);
        let (metrics, period) = (open("metrics", &launch.metrics)?, launch.metrics_period);
        let totals = Arc::new(Mutex::new(Totals::default()));
        let ((stop, stopped), watched) = (mpsc::channel(), totals.clone());
        let ticker = spawn("metrics", move || {
            loop {
                let is_last = stopped.recv_timeout(period) != Err(RecvTimeoutError::Timeout);
                watched.lock().report(metrics.as_ref());
                if is_last {
                    return;
                }
            }
        })?;
        Ok(Self { totals, ticker: Some((stop, ticker)), logs, provenance })
    }

    pub(super) fn wants_provenance(&self) -> bool {
        self.provenance.is_some()
    }

    pub(super) fn log_sink(&self) -> Arc<dyn LogSink> {
        Arc::new(Logs(self.logs.as_ref().map(Arc::downgrade).unwrap_or_default()))
    }

    /// Takes in what a run has done since it was last observed.
    pub fn observe(&self, graph: &Graph, run: &Run) {
        let news = run.take_report();
        if let Some(outlet) = &self.provenance {
            news.trace.iter().flat_map(|step| events::of_step(graph, step)).for_each(|event| outlet.send(&event));
            news.deliveries.iter().for_each(|(node, it)| outlet.send(&events::of_delivery(&graph.nodes[*node], it)));
        }
        let mut totals = self.totals.lock();
        if totals.components.is_empty() {
            totals.components = graph
                .nodes
                .iter()
                .map(|node| Activity { names: events::component(node), ..Activity::default() })
                .collect();
        }
        for (total, tally) in totals.components.iter_mut().zip(news.nodes) {
            total.taken += tally.taken;
            total.routed += tally.routed.iter().sum::<u64>();
            total.busy += tally.busy;
        }
        for (name, delta) in news.counters {
            let total = totals.counters.entry(name).or_default();
            *total = total.wrapping_add(delta);
        }
    }

    /// Counts a rollback, and tells the flow that takes the logs. Telling standard error is the caller's part.
    pub fn rolled_back(&self, cause: &Error) {
        self.totals.lock().rollbacks += 1;
        if let Some(outlet) = &self.logs {
            outlet.send(&log_line(Level::Error, &ComponentRef::of_class("flow", "", ""), &cause.to_string(), None));
        }
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}

/// Since the flow was loaded.
#[derive(Default)]
struct Totals {
    components: Vec<Activity>,
    counters: BTreeMap<Text, i64>,
    logged_counters: BTreeMap<Text, i64>,
    rollbacks: u64,
}

#[derive(Default)]
struct Activity {
    names: Value,
    taken: u64,
    routed: u64,
    busy: Duration,
}

impl Totals {
    fn report(&mut self, metrics: Option<&Outlet>) {
        for (name, value) in &self.counters {
            if self.logged_counters.insert(name.clone(), *value) != Some(*value) {
                tracing::info!("counter {name:?} is {value}");
            }
        }
        let Some(outlet) = metrics else { return };
        let component = |activity: &Activity| {
            let mut fields = activity.names.clone();
            fields["flowFilesIn"] = activity.taken.into();
            fields["flowFilesOut"] = activity.routed.into();
            fields["processingNanos"] = u64::try_from(activity.busy.as_nanos()).unwrap_or(u64::MAX).into();
            fields
        };
        outlet.send(&json!({
            "timestamp": Timestamp::now().to_string(),
            "counters": self.counters,
            "rollbacks": self.rollbacks,
            "components": self.components.iter().map(component).collect::<Vec<_>>(),
        }));
    }
}

/// Standard error and, while there is one, the flow that takes the logs.
struct Logs(Weak<Outlet>);

impl LogSink for Logs {
    fn threshold(&self) -> Level {
        Tracing.threshold()
    }

    fn log(&self, record: LogRecord) {
        if let Some(outlet) = self.0.upgrade() {
            outlet.send(&log_line(record.level, &record.component, &record.message, record.flowfile.as_ref()));
        }
        Tracing.log(record);
    }
}

fn log_line(level: Level, component: &ComponentRef, message: &str, flowfile: Option<&Text>) -> Value {
    json!({
        "timestamp": Timestamp::now().to_string(),
        "level": format!("{level:?}").to_uppercase(),
        "componentId": component.id,
        "componentName": component.name,
        "componentType": component.type_name,
        "flowFileUuid": flowfile,
        "message": message,
    })
}

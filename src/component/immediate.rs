//! What a component reports outside its transaction, so that it counts even after a rollback.

use std::collections::BTreeMap;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::flowfile::{FlowFile, Text};

/// It waits here until the runner collects it.
#[derive(Default)]
pub struct Immediate {
    counters: Mutex<BTreeMap<Text, i64>>,
    /// `None` while no runner collects them.
    deliveries: Mutex<Option<Vec<Delivery>>>,
}

/// A FlowFile was sent to a place outside. This is NiFi's forced SEND event.
#[derive(Debug)]
pub struct Delivery {
    pub file: FlowFile,
    pub uri: String,
    pub at: Timestamp,
}

impl Immediate {
    /// Adjusts a counter at once, where [`Session::count`](super::Session::count) waits for the commit.
    pub fn count(&self, counter: Text, delta: i64) {
        let mut counters = self.counters.lock();
        let total = counters.entry(counter).or_default();
        *total = total.wrapping_add(delta);
    }

    pub fn take_counters(&self) -> BTreeMap<Text, i64> {
        std::mem::take(&mut self.counters.lock())
    }

    pub fn keep_deliveries(&self) {
        self.deliveries.lock().get_or_insert_default();
    }

    pub(super) fn deliver(&self, file: &FlowFile, uri: &str, at: Timestamp) {
        if let Some(deliveries) = &mut *self.deliveries.lock() {
            deliveries.push(Delivery { file: file.snapshot(), uri: uri.to_owned(), at });
        }
    }

    pub fn take_deliveries(&self) -> Vec<Delivery> {
        self.deliveries.lock().as_mut().map(std::mem::take).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::component::{Catalog, ProcessorType};
    use crate::engine::stateless::{Event, Run, RunOptions};
    use crate::flow::{Definition, Options, compile};
    use crate::prelude::*;

    processor! {
        /// Counts in both ways, sends, and rolls back.
        Stumble = spec(STANDARD).source();
        properties {}
        relationships {}
    }

    impl Processor for Stumble {
        fn trigger(&self, session: &mut Session) -> Result<()> {
            session.count("on commit".into(), 1);
            session.context().immediate().count("at once".into(), 1);
            session.report(TransitKind::Send, &FlowFile::new(""), "there");
            Err(Error::outside("it stumbled"))
        }
    }

    #[test]
    fn only_what_is_immediate_outlives_a_rollback() {
        const TYPES: &[&[ProcessorType]] = &[&[Stumble::TYPE]];
        let flow = json!({ "flowContents": { "processors": [{ "type": "Stumble" }] } });
        let graph = compile(&Definition::from_json(flow).unwrap(), &Options::new(Catalog::new(TYPES, &[]))).unwrap();
        let mut run =
            Run::start(graph.into(), RunOptions { trace: true, trace_on_commit: true, ..RunOptions::default() });
        run.feed().close();
        assert!(matches!(run.poll(Duration::from_secs(30), false), Event::Failed(_)));

        let report = run.finish();
        assert_eq!(report.counters, [("at once".into(), 1)].into());
        assert_eq!((report.trace.len(), report.deliveries[0].1.uri.as_str()), (0, "there"));
    }
}

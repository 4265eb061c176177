//! The status of processors, ports, connections and groups.

use std::time::Duration;

use serde_json::{Value, json};

use super::{View, units};
use crate::engine::durable::{Activity, Item, Kind, Size, Status, Tree};
use crate::server::call::joined;

/// What an item holds at one moment, and what it has done since another.
#[derive(Default)]
pub struct Figures {
    pub input: Size,
    pub output: Size,
    pub queued: Size,
    pub threads: usize,
    pub triggers: u64,
    pub busy: Duration,
}

impl Figures {
    pub fn between(earlier: &Status, now: &Status, tree: &Tree, item: &Item) -> Self {
        if let Some(queue) = now.queues.get(&item.id) {
            let before = earlier.queues.get(&item.id).copied().unwrap_or_default();
            let (input, output) = (queue.entered - before.entered, queue.left - before.left);
            return Self { input, output, queued: queue.diagnostics.size(), ..Self::default() };
        }
        if let Some(node) = now.nodes.get(&item.id) {
            let before = earlier.nodes.get(&item.id).copied().unwrap_or_default().tally;
            return Self {
                input: node.tally.input - before.input,
                output: node.tally.output - before.output,
                queued: Size::default(),
                // Clients take a processor with no threads for one that has stopped.
                threads: node.threads.max(usize::from(node.activity == Activity::Stopping)),
                triggers: node.tally.triggers.saturating_sub(before.triggers),
                busy: node.tally.busy.saturating_sub(before.busy),
            };
        }
        let mut sum = Self::default();
        for inner in tree.descendants(&item.id).filter(|it| it.kind.is_node() || it.kind == Kind::Connection) {
            let figures = Self::between(earlier, now, tree, inner);
            match inner.kind {
                Kind::InputPort if inner.group.as_ref() == Some(&item.id) => sum.input += figures.input,
                Kind::OutputPort if inner.group.as_ref() == Some(&item.id) => sum.output += figures.output,
                _ => {}
            }
            sum.queued += figures.queued;
            sum.threads += figures.threads;
            sum.triggers += figures.triggers;
            sum.busy += figures.busy;
        }
        sum
    }
}

impl View<'_> {
    pub fn figures(&self, item: &Item) -> Figures {
        Figures::between(&self.earlier, &self.now, &self.tree, item)
    }

    /// A group's lists what is in it, down to `depth` levels.
    pub fn status(&self, item: &Item, depth: usize) -> Value {
        let (identity, snapshot) = (self.identity(item), self.snapshot(item, depth));
        joined(identity, json!({"statsLastRefreshed": units::time(self.now.time), "aggregateSnapshot": snapshot}))
    }

    pub(super) fn load_balance_status(&self, connection: &Item) -> &'static str {
        match connection.text("loadBalanceStrategy") {
            "DO_NOT_LOAD_BALANCE" | "" => "LOAD_BALANCE_NOT_CONFIGURED",
            _ if self.now.queues.get(&connection.id).is_some_and(|queue| queue.balancing) => "LOAD_BALANCE_ACTIVE",
            _ => "LOAD_BALANCE_INACTIVE",
        }
    }

    fn identity(&self, item: &Item) -> Value {
        let own = match item.kind {
            Kind::Connection => {
                let name = |side: &str| self.tree.get(item.end(side)).map_or("", |end| end.name());
                let relationships = item.texts("selectedRelationships").collect::<Vec<_>>().join(", ");
                json!({
                    "name": if item.name().is_empty() { relationships.as_str() } else { item.name() },
                    "sourceId": item.end("source"),
                    "sourceName": name("source"),
                    "destinationId": item.end("destination"),
                    "destinationName": name("destination"),
                })
            }
            Kind::Processor => json!({"runStatus": self.run_status(item), "type": item.component().type_name}),
            Kind::InputPort | Kind::OutputPort => json!({"runStatus": self.run_status(item)}),
            _ => Value::Null,
        };
        joined(json!({"id": item.id, "groupId": item.group, "name": item.name()}), own)
    }

    fn snapshot(&self, item: &Item, depth: usize) -> Value {
        let Figures { input, output, queued, threads, triggers, busy } = self.figures(item);
        let mut snapshot = json!({
            "flowFilesIn": input.files,
            "bytesIn": input.bytes,
            "input": units::size(input),
            "flowFilesOut": output.files,
            "bytesOut": output.bytes,
            "output": units::size(output),
        });
        if item.kind != Kind::Connection {
            snapshot = joined(snapshot, json!({"activeThreadCount": threads, "terminatedThreadCount": 0}));
        }
        let holding = json!({
            "flowFilesQueued": queued.files,
            "bytesQueued": queued.bytes,
            "queued": units::size(queued),
            "queuedCount": units::count(queued.files),
            "queuedSize": units::bytes(queued.bytes),
        });
        let own = match item.kind {
            Kind::Processor => json!({
                "taskCount": triggers,
                "tasks": units::count(triggers),
                "tasksDurationNanos": busy.as_nanos() as u64,
                "tasksDuration": units::duration(busy),
            }),
            Kind::Connection => {
                let limit = self.now.queues.get(&item.id).map(|queue| queue.limit).unwrap_or_default();
                let percent = |used: u64, limit: u64| used.saturating_mul(100).checked_div(limit).map(|it| it.min(100));
                let (files, bytes) = (percent(queued.files, limit.files), percent(queued.bytes, limit.bytes));
                let balance = self.load_balance_status(item);
                joined(
                    holding,
                    json!({"percentUseCount": files, "percentUseBytes": bytes, "loadBalanceStatus": balance}),
                )
            }
            Kind::ProcessGroup => {
                let holding = joined(holding, json!({"processingNanos": busy.as_nanos() as u64}));
                joined(holding, depth.checked_sub(1).map_or(Value::Null, |depth| self.members(item, depth)))
            }
            _ => Value::Null,
        };
        joined(joined(self.identity(item), snapshot), own)
    }

    fn members(&self, group: &Item, depth: usize) -> Value {
        let lists = [
            (Kind::Processor, "processor", "processor"),
            (Kind::Connection, "connection", "connection"),
            (Kind::InputPort, "inputPort", "port"),
            (Kind::OutputPort, "outputPort", "port"),
            (Kind::ProcessGroup, "processGroup", "processGroup"),
        ];
        let lists = lists.into_iter().map(|(kind, list, field)| {
            let members = self.tree.children(&group.id).filter(|child| child.kind == kind).map(|child| {
                json!({"id": child.id, "canRead": true, format!("{field}StatusSnapshot"): self.snapshot(child, depth)})
            });
            (format!("{list}StatusSnapshots"), members.collect::<Value>())
        });
        lists.collect()
    }
}

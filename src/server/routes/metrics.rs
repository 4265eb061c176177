//! The engine's figures in Prometheus's text format.

use std::fmt::Display;

use indexmap::IndexMap;

use crate::engine::durable::{Activity, Item, Kind, Tree};
use crate::platform::files::disk_space;
use crate::server::dto::status::Figures;
use crate::server::dto::window_start;
use crate::server::{Answer, Call, Reply, Route};

/// Each metric's name, type and help. Those that NiFi has too go by its names.
const METRICS: [(&str, &str, &str); 20] = [
    ("nifi_amount_items_queued", "gauge", "FlowFiles in a connection or a group"),
    ("nifi_size_content_queued_total", "gauge", "Bytes in a connection or a group"),
    ("nifi_amount_items_input", "gauge", "FlowFiles taken in during the last five minutes"),
    ("nifi_amount_items_output", "gauge", "FlowFiles passed on during the last five minutes"),
    ("nifi_size_content_input_total", "gauge", "Bytes taken in during the last five minutes"),
    ("nifi_size_content_output_total", "gauge", "Bytes passed on during the last five minutes"),
    ("nifi_amount_threads_active", "gauge", "Triggers in progress"),
    ("nifi_backpressure_enabled", "gauge", "1 while a connection is full"),
    ("nifi_processor_counters", "gauge", "A processor's counter"),
    ("headrace_queue_head_age_seconds", "gauge", "How long a connection's next FlowFile has waited"),
    ("headrace_running", "gauge", "1 while a processor or a port runs"),
    ("headrace_flowfiles_in_total", "counter", "FlowFiles taken in"),
    ("headrace_flowfiles_out_total", "counter", "FlowFiles passed on"),
    ("headrace_triggers_total", "counter", "A processor's triggers"),
    ("headrace_busy_seconds_total", "counter", "Time in a processor's triggers"),
    ("headrace_commits_total", "counter", "Synced commits to the data directory"),
    ("headrace_commit_seconds_total", "counter", "Time in those commits"),
    ("headrace_commit_failures_total", "counter", "Commits that failed"),
    ("headrace_disk_free_bytes", "gauge", "Room on the data directory's disk"),
    ("headrace_bulletins", "gauge", "Bulletins of the last five minutes"),
];

pub fn routes() -> Vec<Route> {
    vec![Route::new("GET /flow/metrics/prometheus", "Gives metrics for Prometheus", metrics)]
}

/// Each metric's lines, since the format wants them together.
struct Page(IndexMap<&'static str, String>);

impl Page {
    fn new() -> Self {
        Self(METRICS.map(|(name, kind, help)| (name, format!("# HELP {name} {help}.\n# TYPE {name} {kind}\n"))).into())
    }

    fn add(&mut self, name: &str, labels: &str, value: &dyn Display) {
        self.0[name].push_str(&format!("{name}{labels} {value}\n"));
    }
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let escape = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let pairs: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}=\"{}\"", escape(value))).collect();
    format!("{{{}}}", pairs.join(","))
}

fn labels_of(item: &Item) -> String {
    let kind = match item.kind {
        Kind::ProcessGroup if item.group.is_none() => "RootProcessGroup".into(),
        kind => format!("{kind:?}"),
    };
    let parent = item.group.as_deref().unwrap_or_default();
    labels(&[
        ("component_type", &kind),
        ("component_name", item.name()),
        ("component_id", &item.id),
        ("parent_id", parent),
    ])
}

fn metrics(call: &Call) -> Answer {
    let tree = Tree::clone(&call.canvas());
    let (now, history, mut page) = (call.engine().status(), call.engine().history(), Page::new());
    let earlier = window_start(&history, &now);
    for item in tree.items().filter(|it| it.kind.is_node() || matches!(it.kind, Kind::Connection | Kind::ProcessGroup))
    {
        let (figures, labels) = (Figures::between(earlier, &now, &tree, item), labels_of(item));
        let mut add = |name: &str, value: &dyn Display| page.add(name, &labels, value);
        add("nifi_amount_items_input", &figures.input.files);
        add("nifi_amount_items_output", &figures.output.files);
        add("nifi_size_content_input_total", &figures.input.bytes);
        add("nifi_size_content_output_total", &figures.output.bytes);
        if !item.kind.is_node() {
            add("nifi_amount_items_queued", &figures.queued.files);
            add("nifi_size_content_queued_total", &figures.queued.bytes);
        }
        if let Some(queue) = now.queues.get(&item.id) {
            add("nifi_backpressure_enabled", &u8::from(figures.queued.reaches(queue.limit)));
            add(
                "headrace_queue_head_age_seconds",
                &now.time.since(queue.head_queued.unwrap_or(now.time)).as_secs_f64(),
            );
            add("headrace_flowfiles_in_total", &queue.entered.files);
            add("headrace_flowfiles_out_total", &queue.left.files);
        } else {
            add("nifi_amount_threads_active", &figures.threads);
        }
        if let Some(node) = now.nodes.get(&item.id) {
            add("headrace_running", &u8::from(node.activity == Activity::Running));
            add("headrace_flowfiles_in_total", &node.tally.input.files);
            add("headrace_flowfiles_out_total", &node.tally.output.files);
            add("headrace_triggers_total", &node.tally.triggers);
            add("headrace_busy_seconds_total", &node.tally.busy.as_secs_f64());
        }
    }
    for (id, name, total) in call.engine().counters() {
        let processor = tree.get(&id).map_or("", |processor| processor.name());
        let labels = labels(&[("processor_name", processor), ("counter_name", &name), ("processor_id", &id)]);
        page.add("nifi_processor_counters", &labels, &total);
    }
    page.add("headrace_commits_total", "", &now.commits.done);
    page.add("headrace_commit_seconds_total", "", &now.commits.time.as_secs_f64());
    page.add("headrace_commit_failures_total", "", &now.commits.failures);
    page.add("headrace_disk_free_bytes", "", &disk_space(call.engine().path())?.0);
    page.add("headrace_bulletins", "", &call.api.bulletins().len());
    Ok(Reply::new("text/plain; version=0.0.4; charset=utf-8", page.0.into_values().collect::<String>()))
}

//! Status and its history, bulletins and counters.

use std::sync::Arc;

use jiff::Timestamp;
use regex::Regex;
use serde_json::{Value, json};

use crate::engine::durable::{Id, Item, Kind, Moment};
use crate::server::call::{Result, invalid, joined, list, missing, ok, text};
use crate::server::dto::status::Figures;
use crate::server::dto::{View, section, units, window_start};
use crate::server::{Answer, Call, Route};

/// A figure of the status history: its field, its label, its formatter and its value.
type Series = (&'static str, &'static str, &'static str, fn(&Figures) -> u64);

const TRAFFIC: [Series; 4] = [
    ("inputCount", "FlowFiles In (5 mins)", "COUNT", |it| it.input.files),
    ("inputBytes", "Bytes In (5 mins)", "DATA_SIZE", |it| it.input.bytes),
    ("outputCount", "FlowFiles Out (5 mins)", "COUNT", |it| it.output.files),
    ("outputBytes", "Bytes Out (5 mins)", "DATA_SIZE", |it| it.output.bytes),
];
const QUEUED: [Series; 2] = [
    ("queuedCount", "Queued Count", "COUNT", |it| it.queued.files),
    ("queuedBytes", "Queued Bytes", "DATA_SIZE", |it| it.queued.bytes),
];
const TASKS: [Series; 2] = [
    ("taskCount", "Tasks (5 mins)", "COUNT", |it| it.triggers),
    ("taskMillis", "Total Task Duration (5 mins)", "DURATION", |it| units::millis(it.busy)),
];

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("GET /flow/status", "Sums up the whole flow", overall),
        Route::new("GET /flow/bulletin-board", "Lists recent bulletins", board).query(&[
            "after",
            "sourceName",
            "message",
            "sourceId",
            "groupId",
            "limit",
        ]),
        Route::new("POST /flow/process-groups/{id}/bulletins/clear-requests", "Clears bulletins", |call| {
            clear(call, Kind::ProcessGroup)
        }),
        Route::new("GET /counters", "Lists the counters", |call| counters(&View::new(call))),
        Route::new("PUT /counters", "Resets every counter", |call| {
            call.engine().counters().iter().try_for_each(|(id, name, _)| call.engine().reset_counter(id, name))?;
            counters(&View::new(call))
        })
        .bodiless(),
        Route::new("PUT /counters/{id}", "Resets a counter", reset).bodiless(),
    ];
    let fields = [
        (Kind::ProcessGroup, "processGroupStatus"),
        (Kind::Processor, "processorStatus"),
        (Kind::Connection, "connectionStatus"),
        (Kind::InputPort, "portStatus"),
        (Kind::OutputPort, "portStatus"),
    ];
    for (kind, field) in fields {
        let line = format!("GET /flow/{}/{{id}}/status", section(kind));
        let status = move |call: &Call| {
            let (view, depth) = (View::new(call), if call.flag("recursive") { usize::MAX } else { 1 });
            ok(json!({"canRead": true, field: view.status(view.subject(kind)?, depth)}))
        };
        routes.extend([
            Route::new(&line, "Gets its status", status).query(&["recursive"]),
            Route::new(&format!("{line}/history"), "Gets its status by the minute", move |call| history(call, kind)),
        ]);
    }
    for kind in [Kind::Processor, Kind::ControllerService, Kind::InputPort, Kind::OutputPort] {
        let line = format!("POST /{}/{{id}}/bulletins/clear-requests", section(kind));
        routes.push(Route::new(&line, "Clears its bulletins", move |call| clear(call, kind)));
    }
    routes
}

fn overall(call: &Call) -> Answer {
    let view = View::new(call);
    let Figures { queued, threads, .. } = view.figures(view.tree.root());
    let figures = json!({
        "activeThreadCount": threads,
        "terminatedThreadCount": 0,
        "flowFilesQueued": queued.files,
        "bytesQueued": queued.bytes,
        "queued": units::ratio(queued),
    });
    ok(json!({"controllerStatus": joined(view.counts(view.tree.root()), figures)}))
}

fn history(call: &Call, kind: Kind) -> Answer {
    let (tree, mut history) = (crate::engine::durable::Tree::clone(&call.canvas()), call.engine().history());
    let item = tree.get_as(kind, call.id())?;
    history.push(Arc::new(call.engine().status()));
    let own: &[[Series; 2]] = match kind {
        Kind::Connection => &[QUEUED],
        Kind::ProcessGroup => &[QUEUED, TASKS],
        _ => &[TASKS],
    };
    let series: Vec<Series> = TRAFFIC.into_iter().chain(own.iter().flatten().copied()).collect();
    let snapshots = history.iter().map(|status| {
        let figures = Figures::between(window_start(&history, status), status, &tree, item);
        let metrics: Value = series.iter().map(|(field, .., value)| (*field, value(&figures))).collect();
        json!({"timestamp": units::epoch_millis(status.time), "statusMetrics": metrics})
    });
    let descriptors = series.iter().map(|(field, label, formatter, _)| {
        json!({"field": field, "label": label, "description": label, "formatter": formatter})
    });
    let history = json!({
        "generated": units::time(Moment::now()),
        "componentDetails": {"Id": item.id, "Group Id": item.group, "Name": item.name()},
        "fieldDescriptors": descriptors.collect::<Value>(),
        "aggregateSnapshots": snapshots.collect::<Value>(),
    });
    ok(json!({"canRead": true, "statusHistory": history}))
}

fn board(call: &Call) -> Answer {
    let filter = |name: &'static str| -> Result<Option<(&str, Regex)>> {
        let pattern = call.query(name).map(Regex::new).transpose();
        Ok(pattern.map_err(|_| invalid(format!("{name} is not a regular expression")))?.map(|it| (name, it)))
    };
    let filters =
        ["sourceName", "message", "sourceId", "groupId"].map(filter).into_iter().collect::<Result<Vec<_>>>()?;
    let (after, limit) = (call.number::<u64>("after")?, call.number("limit")?.unwrap_or(usize::MAX));
    let view = View::new(call);
    let newer = call.api.bulletins().into_iter().filter(|bulletin| after.is_none_or(|after| bulletin.id > after));
    let mut bulletins: Vec<_> = newer.map(|bulletin| view.bulletin(&bulletin)).collect();
    bulletins
        .retain(|it| filters.iter().flatten().all(|(name, pattern)| pattern.is_match(text(&it["bulletin"][name]))));
    let newest = &bulletins[bulletins.len().saturating_sub(limit)..];
    ok(json!({"bulletinBoard": {"bulletins": newest, "generated": units::time(view.now.time)}}))
}

fn clear(call: &Call, kind: Kind) -> Answer {
    let (body, view) = (call.json()?, View::new(call));
    let until = text(&body["fromTimestamp"]).parse::<Timestamp>();
    let until =
        Moment::from(until.map_err(|_| invalid("fromTimestamp must be a time as in ISO 8601"))?).min(view.now.time);
    let (item, named, mut bulletins) = (view.subject(kind)?, list(&body["components"]), call.api.bulletins());
    bulletins.retain(|it| {
        let id = it.component.id.as_str();
        it.time <= until && view.is_within(id, item) && (named.is_empty() || named.iter().any(|named| named == id))
    });
    call.api.cleared.lock().extend(bulletins.iter().map(|bulletin| (bulletin.component.id.clone(), until)));
    ok(json!({"componentId": item.id, "bulletinsCleared": bulletins.len()}))
}

/// As in NiFi, each counter is there for its processor, and again as the sum for the processor's type.
fn contexts(component: &Item) -> [String; 2] {
    [format!("{} ({})", component.name(), component.id), format!("All {}'s", component.component().type_name)]
}

/// A counter's DTO without its value, and the processors and totals that make it up.
type Counter = (Value, Vec<(Id, i64)>);

fn gather(view: &View) -> Vec<Counter> {
    let mut counters = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (id, name, total) in view.call.engine().counters() {
        for context in view.tree.get(&id).into_iter().flat_map(|component| contexts(component)) {
            counters.entry((context, name.clone())).or_default().push((id.clone(), total));
        }
    }
    let counters = counters.into_iter().map(|((context, name), parts)| {
        let id = crate::java::digest::uuid5(0, &format!("{context}-{name}")).to_string();
        (json!({"id": id, "context": context, "name": name}), parts)
    });
    counters.collect()
}

fn with_value(counter: Value, total: i64) -> Value {
    let shown = format!("{}{}", if total < 0 { "-" } else { "" }, units::count(total.unsigned_abs()));
    joined(counter, json!({"valueCount": total, "value": shown}))
}

fn counters(view: &View) -> Answer {
    let sum = |parts: &[(Id, i64)]| parts.iter().fold(0_i64, |sum, (_, total)| sum.wrapping_add(*total));
    let counters: Value = gather(view).into_iter().map(|(counter, parts)| with_value(counter, sum(&parts))).collect();
    ok(json!({"counters": {"aggregateSnapshot": {"generated": units::time(view.now.time), "counters": counters}}}))
}

fn reset(call: &Call) -> Answer {
    let found = gather(&View::new(call)).into_iter().find(|(counter, _)| counter["id"] == call.id());
    let (counter, parts) = found.ok_or_else(|| missing(format!("counter {}", call.id())))?;
    parts.iter().try_for_each(|(id, _)| call.engine().reset_counter(id, text(&counter["name"])))?;
    ok(json!({"counter": with_value(counter, 0)}))
}

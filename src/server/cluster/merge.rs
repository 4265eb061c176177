//! Makes one answer of the nodes' answers. A field's name says how its values combine, wherever it stands.

use std::cmp::Reverse;
use std::time::Duration;

use serde_json::{Value, json};

use super::identity;
use crate::cluster::Node;
use crate::engine::durable::Size;
use crate::server::call::{joined, list, text};
use crate::server::dto::units;

const SUMS: &str = "flowFilesIn bytesIn flowFilesOut bytesOut flowFilesQueued bytesQueued activeThreadCount taskCount \
    tasksDurationNanos processingNanos inputCount inputBytes outputCount outputBytes queuedCount queuedBytes taskMillis \
    valueCount objectCount byteCount originalCount originalSize droppedCount droppedSize currentCount currentSize \
    totalEntryCount totalCount bulletinsCleared availableProcessors freeSpaceBytes totalSpaceBytes usedSpaceBytes \
    filesIn filesOut busyMillis queued";
const HIGHEST: &str = "percentUseCount percentUseBytes invalidCount fill";
const LOWEST: &str = "percentCompleted runningCount stoppedCount";
/// Lists whose members each belong to one node.
const JOINED: &str = "bulletins flowFileSummaries provenanceEvents state nodeSnapshots nodes links eventsReplayed";
/// Fields that say how something stands, and the values that count if one node has them.
const STANDINGS: &str = "runStatus validationStatus physicalState state loadBalanceStatus";
const TELLING: [&str; 8] =
    ["Invalid", "INVALID", "Failed", "Dropping FlowFiles", "STOPPING", "ENABLING", "RUN_ONCE", "LOAD_BALANCE_ACTIVE"];

fn is_in(names: &str, field: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name == field)
}

/// Writes the node's name on all that is its own.
pub fn stamp(value: &mut Value, node: &Node, nodewise: bool) {
    stamp_field("", value, node, nodewise);
}

fn stamp_field(field: &str, value: &mut Value, node: &Node, nodewise: bool) {
    if let Value::Array(members) = value {
        return members.iter_mut().for_each(|member| stamp_field(field, member, node, nodewise));
    }
    let Value::Object(fields) = value else { return };
    // These have users' names for keys.
    let inner = fields.iter_mut().filter(|(field, _)| !is_in("descriptors searchTerms", field));
    inner.for_each(|(field, value)| stamp_field(field, value, node, nodewise));
    match field {
        "bulletins" | "bulletin" => value["nodeAddress"] = node.authority().into(),
        "flowFileSummaries" | "flowFile" | "provenanceEvents" | "provenanceEvent" | "state" => {
            (value["clusterNodeId"], value["clusterNodeAddress"]) = (json!(node.id), json!(node.authority()));
        }
        "nodes" if value["type"] == "EVENT" => {
            value["clusterNodeIdentifier"] = json!(node.id);
        }
        "statusHistory" => {
            let own = json!({"statusSnapshots": value["aggregateSnapshots"]});
            value["nodeSnapshots"] = json!([joined(identity(node), own)]);
        }
        _ if nodewise && value["aggregateSnapshot"].is_object() => {
            let name = if is_in("counters systemDiagnostics", field) { "snapshot" } else { "statusSnapshot" };
            value["nodeSnapshots"] = json!([joined(identity(node), json!({name: value["aggregateSnapshot"]}))]);
        }
        _ => {}
    }
}

pub fn add(whole: &mut Value, part: Value) {
    add_field("", whole, part);
}

fn add_field(field: &str, whole: &mut Value, part: Value) {
    match (whole, part) {
        (whole @ Value::Null, part) => *whole = part,
        (Value::Object(whole), Value::Object(part)) => {
            for (field, value) in part {
                add_field(&field, whole.entry(field.clone()).or_insert(Value::Null), value);
            }
        }
        (Value::Array(whole), Value::Array(part)) => add_members(field, whole, part),
        (Value::Number(whole), Value::Number(part)) => {
            if let Some((a, b)) = whole.as_i64().zip(part.as_i64()).filter(|_| is_in(SUMS, field)) {
                *whole = a.saturating_add(b).into();
            } else if is_in(if part.as_f64() > whole.as_f64() { HIGHEST } else { LOWEST }, field) {
                *whole = part;
            }
        }
        (Value::Bool(whole), Value::Bool(part)) if field == "finished" => *whole &= part,
        (Value::Bool(whole), Value::Bool(part)) if field == "eventAvailable" => *whole |= part,
        (Value::String(whole), Value::String(part)) if is_in(STANDINGS, field) => {
            if let Some(telling) = TELLING.into_iter().find(|it| it == whole || *it == part) {
                *whole = telling.into();
            }
        }
        _ => {}
    }
}

fn add_members(field: &str, whole: &mut Vec<Value>, part: Vec<Value>) {
    if is_in(JOINED, field) {
        whole.extend(part);
    } else if field == "validationErrors" {
        let more: Vec<_> = part.into_iter().filter(|error| !whole.contains(error)).collect();
        whole.extend(more);
    } else if field == "aggregateSnapshots" || field.ends_with("StorageUsage") {
        // Each node's history ends now, and has a snapshot for each minute before.
        whole.iter_mut().rev().zip(part.into_iter().rev()).for_each(|(whole, part)| add(whole, part));
    } else {
        for (index, member) in part.into_iter().enumerate().filter(|(_, member)| member["id"].is_string()) {
            let is_it = |known: &Value| known["id"] == member["id"];
            match if whole.get(index).is_some_and(is_it) { Some(index) } else { whole.iter().position(is_it) } {
                Some(known) => add(&mut whole[known], member),
                None => whole.push(member),
            }
        }
    }
}

/// Puts the joined lists in order, cuts them to length, and writes the figures for people afresh.
pub fn conclude(value: &mut Value, limit: Option<usize>) {
    match value {
        Value::Array(members) => members.iter_mut().for_each(|member| conclude(member, limit)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|value| conclude(value, limit));
            arrange(value, limit);
            rewrite(value);
        }
        _ => {}
    }
}

fn arrange(object: &mut Value, limit: Option<usize>) {
    let most = |it: &Value| it["maxResults"].as_u64().map(|most| most as usize);
    let (listed, found) = (most(object), most(&object["request"]).or(limit).unwrap_or(1000));
    if let Some(Value::Array(bulletins)) = object.get_mut("bulletins") {
        bulletins.sort_by_cached_key(|it| text(&it["timestampIso"]).to_owned());
        bulletins.drain(..bulletins.len().saturating_sub(limit.unwrap_or(usize::MAX)));
    }
    if let Some(Value::Array(summaries)) = object.get_mut("flowFileSummaries") {
        summaries.sort_by_key(|it| it["position"].as_u64());
        summaries.truncate(listed.unwrap_or(usize::MAX));
    }
    for path in ["/results/provenanceEvents", "/latestProvenanceEvents/provenanceEvents"] {
        if let Some(Value::Array(events)) = object.pointer_mut(path) {
            events.sort_by_cached_key(|it| Reverse(text(&it["eventTimestamp"]).to_owned()));
            events.truncate(found);
        }
    }
    if let Some(results) = object.get_mut("results").filter(|results| results["totalCount"].is_number()) {
        let count = list(&results["provenanceEvents"]).len();
        results["totalCount"] = count.into();
        results["total"] = format!("{}{}", units::count(count as u64), if count == found { "+" } else { "" }).into();
    }
}

fn rewrite(object: &mut Value) {
    let number = |field: &str| object[field].as_u64();
    let size = |files: &str, bytes: &str| Some(Size { files: number(files)?, bytes: number(bytes)? });
    let queued = size("flowFilesQueued", "bytesQueued");
    let (counter, space) = (object["valueCount"].as_i64(), number("usedSpaceBytes").zip(number("totalSpaceBytes")));
    let texts = [
        ("input", size("flowFilesIn", "bytesIn").map(units::size)),
        ("output", size("flowFilesOut", "bytesOut").map(units::size)),
        ("queued", queued.map(if object["queuedCount"].is_null() { units::ratio } else { units::size })),
        ("queuedCount", queued.map(|it| units::count(it.files))),
        ("queuedSize", queued.map(|it| units::bytes(it.bytes))),
        ("tasks", number("taskCount").map(units::count)),
        ("tasksDuration", number("tasksDurationNanos").map(|it| units::duration(Duration::from_nanos(it)))),
        ("original", size("originalCount", "originalSize").map(units::ratio)),
        ("dropped", size("droppedCount", "droppedSize").map(units::ratio)),
        ("current", size("currentCount", "currentSize").map(units::ratio)),
        ("value", counter.map(|it| format!("{}{}", if it < 0 { "-" } else { "" }, units::count(it.unsigned_abs())))),
        ("freeSpace", number("freeSpaceBytes").map(units::bytes)),
        ("totalSpace", number("totalSpaceBytes").map(units::bytes)),
        ("usedSpace", number("usedSpaceBytes").map(units::bytes)),
        ("utilization", space.map(|(used, total)| format!("{}.0%", used * 100 / total.max(1)))),
    ];
    for (field, text) in texts {
        if let (Some(Value::String(shown)), Some(text)) = (object.get_mut(field), text) {
            *shown = text;
        }
    }
}

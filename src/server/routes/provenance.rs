//! Provenance: searches, events, lineages, content and replay.

use std::collections::{BTreeSet, HashMap};

use axum::http::StatusCode;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::component::{DataSize, Value as _};
use crate::engine::durable::provenance::{Event, EventKind, Found, Provenance, Query, Side};
use crate::engine::durable::{Moment, Tree};
use crate::flowfile::FILENAME;
use crate::server::call::{Result, created, invalid, joined, missing, ok, text};
use crate::server::dto::units;
use crate::server::requests::{self, Ticket};
use crate::server::{Answer, Call, Reply, Route};

const MOST_EVENTS: usize = 1000;
/// The fields that NiFi indexes, by id and by label. Any other term is an attribute's name.
const FIELDS: [(&str, &str); 6] = [
    ("EventType", "Event Type"),
    ("FlowFileUUID", "FlowFile UUID"),
    ("Filename", "Filename"),
    ("ProcessorID", "Component ID"),
    ("Relationship", "Relationship"),
    ("TransitURI", "Transit URI"),
];

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("GET /provenance/search-options", "Lists the fields to search by", |_| {
            let fields = FIELDS.map(|(id, label)| json!({"id": id, "field": id, "label": label, "type": "STRING"}));
            ok(json!({"provenanceOptions": {"searchableFields": fields}}))
        }),
        Route::new("POST /provenance", "Searches provenance", search),
        Route::new("POST /provenance/lineage", "Traces a FlowFile's lineage", lineage),
        Route::new("GET /provenance-events/{id}", "Gets an event", |call| {
            let reader = Reader::new(call)?;
            ok(json!({"provenanceEvent": reader.detailed(&reader.provenance.event(event_id(&call.id().into())?)?)?}))
        }),
        Route::new("GET /provenance-events/{id}/content/input", "Gets the content before", |it| {
            content(it, Side::Input)
        }),
        Route::new("GET /provenance-events/{id}/content/output", "Gets the content after", |it| {
            content(it, Side::Output)
        }),
        Route::new("GET /provenance-events/latest/{componentId}", "Gets a component's latest events", latest)
            .query(&["limit"]),
        Route::new("POST /provenance-events/replays", "Queues an event's FlowFile again", replay),
        Route::new("POST /provenance-events/latest/replays", "Replays a component's latest event", replay_latest),
    ];
    routes.extend(requests::routes("/provenance", "a search"));
    routes.extend(requests::routes("/provenance/lineage", "a lineage"));
    routes
}

fn event_id(id: &Value) -> Result<u64> {
    id.as_u64().or_else(|| text(id).parse().ok()).ok_or_else(|| invalid("an event's id is a number"))
}

struct Reader {
    provenance: Provenance,
    tree: Tree,
}

impl Reader {
    fn new(call: &Call) -> Result<Self> {
        let tree = Tree::clone(&call.canvas());
        Ok(Self { provenance: call.engine().provenance()?, tree })
    }

    fn newest(&self, query: &Query, limit: usize) -> Result<Vec<Found>> {
        Ok(self.provenance.search(query, &|_| true, limit)?)
    }

    fn summary(&self, Found { id, time, component, event }: &Found) -> Value {
        let size = event.lineage.claim.size;
        json!({
            "id": id.to_string(),
            "eventId": id,
            "eventTime": units::date_time(*time),
            "eventTimestamp": units::iso(*time),
            "eventType": event.kind,
            "flowFileUuid": event.uuid(),
            "fileSize": units::bytes(size),
            "fileSizeBytes": size,
            "groupId": self.tree.get(&component.id).ok().and_then(|item| item.group.as_ref()),
            "componentId": component.id,
            "componentType": component.type_name,
            "componentName": component.label(),
        })
    }

    fn detailed(&self, found: &Found) -> Result<Value> {
        let (event, before) = (&found.event, found.event.attributes_before());
        let names: BTreeSet<_> = event.attributes.iter().chain(before.iter()).map(|(name, _)| name).collect();
        let attributes = names
            .into_iter()
            .map(|name| json!({"name": name, "value": event.attributes.get(name), "previousValue": before.get(name)}));
        let has_input = self.provenance.content(event, Side::Input)?.is_some();
        let obstacle = match &event.source {
            None => Some("Its FlowFile came from no connection"),
            Some((connection, _)) if self.tree.get(connection).is_err() => Some("Its connection is gone"),
            Some(_) => (!has_input).then_some("Its content is no longer kept"),
        };
        let input = event.source.as_ref().map(|(_, claim)| *claim);
        let details = json!({
            "attributes": attributes.collect::<Value>(),
            "lineageDuration": units::millis(found.time.since(event.lineage.began)),
            "parentUuids": event.parents,
            "childUuids": event.children,
            "transitUri": event.transit_uri,
            "relationship": event.relationship,
            "details": event.details,
            "sourceConnectionIdentifier": event.source.as_ref().map(|(connection, _)| connection),
            "contentEqual": input == Some(event.lineage.claim) && event.kind != EventKind::ContentModified,
            "inputContentAvailable": has_input,
            "inputContentClaimFileSizeBytes": input.map(|claim| claim.size),
            "outputContentAvailable": self.provenance.content(event, Side::Output)?.is_some(),
            "outputContentClaimFileSizeBytes": event.lineage.claim.size,
            "replayAvailable": obstacle.is_none(),
            "replayExplanation": obstacle,
        });
        Ok(joined(self.summary(found), details))
    }
}

/// A value to look for, in which `*` stands for any text and `?` for any letter. As in NiFi, case does not matter.
struct Term<'a> {
    field: &'a str,
    pattern: regex::Regex,
    inverse: bool,
}

impl Term<'_> {
    fn holds(&self, Found { component, event, .. }: &Found) -> bool {
        let is = |value: Option<&str>| value.is_some_and(|value| self.pattern.is_match(value));
        let matches = match self.field {
            "EventType" => is(json!(event.kind).as_str()),
            "FlowFileUUID" => {
                is(Some(event.uuid())) || event.parents.iter().chain(&event.children).any(|it| is(Some(it)))
            }
            "Filename" => is(event.attributes.get(FILENAME)),
            "ProcessorID" => is(Some(&component.id)),
            "Relationship" => is(event.relationship.as_deref()),
            "TransitURI" => is(event.transit_uri.as_deref()),
            name => is(event.attributes.get(name)),
        };
        matches != self.inverse
    }
}

/// The terms, with those that the store can apply itself put into the query as well.
fn terms<'a>(given: &'a Value, query: &mut Query) -> Result<Vec<Term<'a>>> {
    let mut terms = Vec::new();
    for (field, term) in given.as_object().into_iter().flatten() {
        let (value, inverse) = (term.as_str().unwrap_or(text(&term["value"])).trim(), term["inverse"] == true);
        let exact = Some(value.to_lowercase().into()).filter(|_| !inverse && !value.contains(['*', '?']));
        match field.as_str() {
            _ if value.is_empty() => continue,
            "ProcessorID" => query.component = exact,
            "FlowFileUUID" => query.uuid = exact,
            _ => {}
        }
        let pattern = format!("(?is)^{}$", regex::escape(value).replace(r"\*", ".*").replace(r"\?", "."));
        let pattern = regex::Regex::new(&pattern).map_err(|_| invalid(format!("the term for {field} is too long")))?;
        terms.push(Term { field, pattern, inverse });
    }
    Ok(terms)
}

fn moment(request: &Value, field: &str) -> Result<Option<Moment>> {
    let parse = |given: &str| {
        let (civil, zone) = given.rsplit_once(' ')?;
        let civil = DateTime::strptime("%m/%d/%Y %H:%M:%S", civil).ok()?;
        TimeZone::get(zone).ok()?.to_timestamp(civil).ok().map(Moment::from)
    };
    let malformed = || invalid(format!("{field} must be like 12/31/2025 23:59:59 UTC"));
    request[field].as_str().map(|given| parse(given).ok_or_else(malformed)).transpose()
}

fn size(request: &Value, field: &str) -> Result<Option<u64>> {
    let parse = |given: &str| DataSize::parse(given).map(|size| size.0).map_err(|it| invalid(format!("{field}: {it}")));
    request[field].as_str().map(parse).transpose()
}

fn finished(ticket: &Ticket, request: &Value, results: Value) -> Value {
    let submitted = units::date_time(Moment::now());
    let done = json!({"id": ticket.id, "uri": ticket.uri, "submissionTime": submitted, "finished": true});
    joined(done, json!({"percentCompleted": 100, "request": request, "results": results}))
}

fn search(call: &Call) -> Answer {
    let body = call.json()?;
    let request = &body["provenance"]["request"];
    let mut query =
        Query { since: moment(request, "startDate")?, until: moment(request, "endDate")?, ..Query::default() };
    let terms = terms(&request["searchTerms"], &mut query)?;
    let sizes = size(request, "minimumFileSize")?.unwrap_or(0)..=size(request, "maximumFileSize")?.unwrap_or(u64::MAX);
    let limit = request["maxResults"].as_u64().unwrap_or(MOST_EVENTS as u64) as usize;
    if limit > MOST_EVENTS {
        return Err(invalid(format!("maxResults is over the limit of {MOST_EVENTS}")));
    }
    let also =
        |found: &Found| sizes.contains(&found.event.lineage.claim.size) && terms.iter().all(|it| it.holds(found));
    let reader = Reader::new(call)?;
    let found = reader.provenance.search(&query, &also, limit)?;
    let describe = |it: &Found| if request["summarize"] == true { Ok(reader.summary(it)) } else { reader.detailed(it) };
    let results = json!({
        "provenanceEvents": found.iter().map(describe).collect::<Result<Value>>()?,
        "totalCount": found.len(),
        "total": format!("{}{}", units::count(found.len() as u64), if found.len() == limit { "+" } else { "" }),
        "generated": units::time(Moment::now()),
        "oldestEvent": reader.provenance.oldest()?.map(units::date_time),
        "timeOffset": 0,
    });
    let ticket = Ticket::new(call, "/provenance");
    Ok(ticket.finish(call, json!({"provenance": finished(&ticket, request, results)}))?.status(StatusCode::CREATED))
}

fn lineage(call: &Call) -> Answer {
    let (body, provenance) = (call.json()?, call.engine().provenance()?);
    let request = &body["lineage"]["request"];
    let event = || Ok::<_, crate::server::Refusal>(provenance.event(event_id(&request["eventId"])?)?.event);
    let uuids = match (text(&request["lineageRequestType"]), request["uuid"].as_str()) {
        ("FLOWFILE", Some(uuid)) => vec![uuid.into()],
        ("FLOWFILE", None) => vec![event()?.uuid().into()],
        ("PARENTS", _) => event()?.parents,
        ("CHILDREN", _) => event()?.children,
        _ => return Err(invalid("lineageRequestType must be FLOWFILE, PARENTS or CHILDREN")),
    };
    let mut events: Vec<Found> = Vec::new();
    for uuid in &uuids {
        if events.len() < MOST_EVENTS && events.iter().all(|found| found.event.uuid() != *uuid) {
            events.extend(provenance.lineage(uuid, MOST_EVENTS)?);
        }
    }
    events.sort_by_key(|found| found.id);
    events.dedup_by_key(|found| found.id);
    let ticket = Ticket::new(call, "/provenance/lineage");
    Ok(ticket.finish(call, json!({"lineage": finished(&ticket, request, graph(&events))}))?.status(StatusCode::CREATED))
}

/// A node for each event and each FlowFile. An event follows the one before it of its FlowFile, and leads to those it made.
fn graph(events: &[Found]) -> Value {
    let (mut nodes, mut links, mut last) = (Vec::new(), Vec::new(), HashMap::<&str, String>::new());
    for Found { id, time, component, event } in events {
        let Event { kind, parents, children, .. } = event;
        let (id, when) =
            (id.to_string(), json!({"millis": units::epoch_millis(*time), "timestamp": units::date_time(*time)}));
        let mut link = |source: &str, target: &str, uuid: &str| {
            links.push(joined(json!({"sourceId": source, "targetId": target, "flowFileUuid": uuid}), when.clone()));
        };
        let involved: BTreeSet<_> = parents.iter().chain(children).map(|uuid| &**uuid).chain([event.uuid()]).collect();
        for uuid in involved {
            let is_made =
                children.iter().any(|child| child == uuid) || matches!(kind, EventKind::Create | EventKind::Receive);
            match last.insert(uuid, id.clone()) {
                Some(before) => link(&before, &id, uuid),
                None if is_made => {
                    nodes.push(joined(json!({"id": uuid, "flowFileUuid": uuid, "type": "FLOWFILE"}), when.clone()));
                    link(&id, uuid, uuid);
                    last.insert(uuid, uuid.to_owned());
                }
                None => {}
            }
        }
        let node = json!({
            "id": id,
            "type": "EVENT",
            "eventType": kind,
            "flowFileUuid": event.uuid(),
            "parentUuids": parents,
            "childUuids": children,
            "componentType": component.type_name,
        });
        nodes.push(joined(node, when));
    }
    json!({"nodes": nodes, "links": links})
}

fn content(call: &Call, side: Side) -> Answer {
    let provenance = call.engine().provenance()?;
    let event = provenance.event(event_id(&call.id().into())?)?.event;
    let content = provenance.content(&event, side)?.ok_or_else(|| missing("such content, or it is no longer kept"))?;
    let attributes = if matches!(side, Side::Input) { event.attributes_before() } else { event.attributes };
    Ok(Reply::content(&attributes, content))
}

fn latest(call: &Call) -> Answer {
    let (reader, limit) = (Reader::new(call)?, call.number::<usize>("limit")?.unwrap_or(10).min(MOST_EVENTS));
    let found = reader.newest(&Query { component: Some(call.id().into()), ..Query::default() }, limit)?;
    let events = found.iter().map(|found| reader.detailed(found)).collect::<Result<Value>>()?;
    ok(json!({"latestProvenanceEvents": {"componentId": call.id(), "provenanceEvents": events}}))
}

fn replay(call: &Call) -> Answer {
    let uuid = call.engine().replay(event_id(&call.json()?["eventId"])?)?;
    let (reader, query) =
        (Reader::new(call)?, Query { uuid: Some(uuid), kind: Some(EventKind::Replay), ..Query::default() });
    let event = reader.newest(&query, 1)?.first().map(|found| reader.detailed(found)).transpose()?;
    created(json!({"provenanceEvent": event}))
}

fn replay_latest(call: &Call) -> Answer {
    let body = call.json()?;
    let query = Query { component: Some(text(&body["componentId"]).into()), ..Query::default() };
    let found = call.engine().provenance()?.search(&query, &|found| found.event.source.is_some(), 1)?;
    let failure = found.first().and_then(|found| call.engine().replay(found.id).err());
    let snapshot = json!({
        "eventAvailable": !found.is_empty(),
        "eventsReplayed": found.iter().filter(|_| failure.is_none()).map(|found| found.id).collect::<Value>(),
        "failureExplanation": failure.as_ref().map(ToString::to_string),
    });
    ok(json!({"componentId": body["componentId"], "nodes": body["nodes"], "aggregateSnapshot": snapshot}))
}

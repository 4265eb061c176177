//! Looking into queues, and emptying them.

use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Map, Value, json};

use crate::engine::durable::{Activity, Id, Kind, Listed, Moment, Size};
use crate::flowfile::{FILENAME, MIME_TYPE};
use crate::server::call::{joined, ok};
use crate::server::dto::{View, units};
use crate::server::requests::{self, Ticket};
use crate::server::{Answer, Api, Call, Reply, Route};

/// As in NiFi.
const LISTED: usize = 100;
/// A drop that is done by then is answered as finished.
const DROP_WAIT: Duration = Duration::from_millis(500);

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("POST /flowfile-queues/{id}/listing-requests", "Lists the head of a queue", list).bodiless(),
        Route::new("GET /flowfile-queues/{id}/flowfiles/{uuid}", "Gets a queued FlowFile", flowfile),
        Route::new("GET /flowfile-queues/{id}/flowfiles/{uuid}/content", "Gets a queued FlowFile's content", |call| {
            let (_, Listed { entry, .. }) = call.engine().queued(&call.id().into(), &call.parts[1])?;
            Ok(Reply::content(entry.file.attributes(), entry.file.content().clone()))
        }),
        Route::new("POST /flowfile-queues/{id}/drop-requests", "Empties a queue", |call| {
            let connection = call.canvas().get_as(Kind::Connection, call.id())?.id.clone();
            empty(call, &format!("/flowfile-queues/{connection}/drop-requests"), vec![connection])
        })
        .bodiless(),
        Route::new("POST /process-groups/{id}/empty-all-connections-requests", "Empties a group's queues", empty_all)
            .bodiless(),
    ];
    routes.extend(requests::routes("/flowfile-queues/{id}/listing-requests", "a listing"));
    routes.extend(requests::routes("/flowfile-queues/{id}/drop-requests", "a drop"));
    routes.extend(requests::routes("/process-groups/{id}/empty-all-connections-requests", "a group's drop"));
    routes
}

fn list(call: &Call) -> Answer {
    let view = View::new(call);
    let connection = view.subject(Kind::Connection)?.clone();
    let queued = view.figures(&connection).queued;
    let [source, destination] = ["source", "destination"]
        .map(|side| view.tree.get(connection.end(side)).is_ok_and(|end| view.activity(end) == Activity::Running));
    drop(view);
    let (head, now) = (call.engine().list(&connection.id, LISTED)?, Moment::now());
    let ticket = Ticket::new(call, &format!("/flowfile-queues/{}/listing-requests", connection.id));
    let listing = json!({
        "id": ticket.id,
        "uri": ticket.uri,
        "submissionTime": units::date_time(now),
        "lastUpdated": units::time(now),
        "finished": true,
        "percentCompleted": 100,
        "state": "Completed successfully",
        "maxResults": LISTED,
        "queueSize": {"objectCount": queued.files, "byteCount": queued.bytes},
        "sourceRunning": source,
        "destinationRunning": destination,
        "flowFileSummaries": head.iter().enumerate().map(|(index, it)| summary(call, index, it)).collect::<Value>(),
    });
    Ok(ticket.finish(call, json!({"listingRequest": listing}))?.status(StatusCode::ACCEPTED))
}

fn summary(call: &Call, index: usize, Listed { entry, penalized_until }: &Listed) -> Value {
    let (now, file) = (Moment::now(), &entry.file);
    json!({
        "uri": format!("{}/flowfile-queues/{}/flowfiles/{}", call.base, call.id(), file.uuid()),
        "uuid": file.uuid(),
        "filename": file.get(FILENAME),
        "mimeType": file.get(MIME_TYPE),
        "position": index + 1,
        "size": file.size(),
        "queuedDuration": units::millis(now.since(entry.queued)),
        "lineageDuration": units::millis(now.since(entry.lineage.began)),
        "penalized": *penalized_until > now,
        "penaltyExpiresIn": units::millis(penalized_until.since(now)),
    })
}

fn flowfile(call: &Call) -> Answer {
    let (index, listed) = call.engine().queued(&call.id().into(), &call.parts[1])?;
    let attributes: Map<_, _> =
        listed.entry.file.attributes().iter().map(|(name, it)| (name.to_string(), json!(it))).collect();
    ok(json!({"flowFile": joined(summary(call, index, &listed), json!({"attributes": attributes}))}))
}

fn empty_all(call: &Call) -> Answer {
    let canvas = call.canvas();
    let group = canvas.get_as(Kind::ProcessGroup, call.id())?.id.clone();
    let connections =
        canvas.descendants(&group).filter(|it| it.kind == Kind::Connection).map(|it| it.id.clone()).collect();
    drop(canvas);
    empty(call, &format!("/process-groups/{group}/empty-all-connections-requests"), connections)
}

fn empty(call: &Call, path: &str, connections: Vec<Id>) -> Answer {
    let status = call.engine().status();
    let original = connections.iter().filter_map(|id| status.queues.get(id)).map(|it| it.diagnostics.size()).sum();
    let dropping =
        Dropping { api: call.api.clone(), ticket: Ticket::new(call, path), submitted: status.time, original };
    let (id, (running, ended)) = (dropping.ticket.id.clone(), mpsc::channel::<()>());
    call.api.requests.add(&id, dropping.entity(Size::default(), None), false);
    thread::Builder::new().name("headrace-drop".into()).spawn(move || {
        dropping.run(&connections);
        drop(running);
    })?;
    let _ = ended.recv_timeout(DROP_WAIT);
    Ok(call.api.requests.get(&id)?.status(StatusCode::ACCEPTED))
}

/// It ends early when its request is deleted.
struct Dropping {
    api: Arc<Api>,
    ticket: Ticket,
    submitted: Moment,
    original: Size,
}

impl Dropping {
    fn run(&self, connections: &[Id]) {
        let (requests, mut done) = (&self.api.requests, Size::default());
        let outcome = connections.iter().try_for_each(|connection| {
            let dropped = self.api.engine.empty(connection, |dropped| {
                match requests.update(&self.ticket.id, self.entity(done + dropped, None), false) {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                }
            });
            dropped.map(|dropped| done += dropped).map_err(|error| error.to_string())
        });
        requests.update(&self.ticket.id, self.entity(done, Some(outcome)), true);
    }

    fn entity(&self, dropped: Size, outcome: Option<Result<(), String>>) -> Value {
        let (state, percent) = match outcome {
            None => ("Dropping FlowFiles", (dropped.files * 100 / self.original.files.max(1)).min(99)),
            Some(Ok(())) => ("Completed successfully", 100),
            Some(Err(_)) => ("Failed", 100),
        };
        let mut request = json!({
            "id": self.ticket.id,
            "uri": self.ticket.uri,
            "submissionTime": units::date_time(self.submitted),
            "lastUpdated": units::time(Moment::now()),
            "finished": outcome.is_some(),
            "percentCompleted": percent,
            "state": state,
            "failureReason": outcome.and_then(Result::err),
        });
        for (name, size) in [("original", self.original), ("dropped", dropped), ("current", self.original - dropped)] {
            request[name] = units::ratio(size).into();
            request[format!("{name}Count")] = size.files.into();
            request[format!("{name}Size")] = size.bytes.into();
        }
        json!({"dropRequest": request})
    }
}

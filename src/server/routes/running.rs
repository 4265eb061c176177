//! Starting and stopping components, and what they remember.

use serde_json::{Value, json};

use super::components::edited;
use crate::component::{StateMap, StateScope};
use crate::engine::durable::{Activity, Canvas, Id, Item, Kind, Scheduled};
use crate::server::call::{Result, invalid, joined, list, ok, text};
use crate::server::dto::revisions::{self, Revision};
use crate::server::dto::{View, permissions, section};
use crate::server::requests::{self, Ticket};
use crate::server::{Answer, Call, Route};

/// As in NiFi, an answer has no more of a component's state than this many entries.
const STATE_ENTRIES: usize = 500;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("PUT /flow/process-groups/{id}", "Starts, stops, enables or disables what is in a group", schedule),
        Route::new("PUT /flow/process-groups/{id}/controller-services", "Enables or disables services", activate),
        Route::new("DELETE /processors/{id}/threads", "Terminates a processor that is stopping", terminate),
        Route::new("POST /processors/run-status-details/queries", "Gets processors' run status", run_status_details),
        Route::new("GET /controller-services/{id}/references", "Lists what uses a service", |call| {
            references(&View::new(call))
        }),
        Route::new("PUT /controller-services/{id}/references", "Starts or stops what uses it", schedule_references),
    ];
    for kind in [Kind::Processor, Kind::ControllerService, Kind::InputPort, Kind::OutputPort] {
        let line = format!("PUT /{}/{{id}}/run-status", section(kind));
        routes.push(Route::new(&line, "Changes whether it runs", move |call| run_status(call, kind)));
    }
    for kind in [Kind::Processor, Kind::ControllerService] {
        let path = format!("/{}/{{id}}", section(kind));
        let verification = format!("{path}/config/verification-requests");
        routes.extend([
            Route::new(&format!("GET {path}/state"), "Gets its state", move |call| state(call, kind)),
            Route::new(&format!("POST {path}/state/clear-requests"), "Clears its state", move |call| clear(call, kind))
                .bodiless(),
            Route::new(&format!("GET {path}/descriptors"), "Describes a property", move |call| descriptor(call, kind))
                .query(&["propertyName", "sensitive"]),
            Route::new(&format!("POST {verification}"), "Validates it", move |call| verify(call, kind)),
        ]);
        routes.extend(requests::routes(&verification, "a verification"));
    }
    routes
}

/// What a `state` in a request asks of one component.
pub enum Order {
    Be(Scheduled),
    RunOnce,
}

impl Order {
    pub fn parse(kind: Kind, state: &str) -> Result<Self> {
        Ok(match (kind, state) {
            (Kind::ControllerService, "ENABLED" | "ENABLING") => Self::Be(Scheduled::Running),
            (Kind::ControllerService, "DISABLED") => Self::Be(Scheduled::Stopped),
            (Kind::ControllerService, _) => return Err(invalid("the state must be ENABLED or DISABLED")),
            (_, "RUNNING") => Self::Be(Scheduled::Running),
            (_, "STOPPED") => Self::Be(Scheduled::Stopped),
            (_, "DISABLED") => Self::Be(Scheduled::Disabled),
            (Kind::Processor, "RUN_ONCE") => Self::RunOnce,
            _ => return Err(invalid("the state must be RUNNING, STOPPED, DISABLED or, for a processor, RUN_ONCE")),
        })
    }

    pub fn give(self, canvas: &mut Canvas, id: &Id) -> Result<()> {
        match self {
            Self::Be(scheduled) => Ok(canvas.schedule(std::slice::from_ref(id), scheduled)?),
            // The problems themselves may quote a value that only the entity knows to mask.
            Self::RunOnce if !canvas.verdict(id)?.problems.is_empty() => {
                Err(crate::server::call::conflict("the processor cannot run; its validationErrors say why"))
            }
            Self::RunOnce => Ok(canvas.run_once(id)?),
        }
    }
}

fn run_status(call: &Call, kind: Kind) -> Answer {
    let body = call.json()?;
    let (revision, mut canvas) = (Revision::from_dto(&body["revision"])?, call.canvas());
    let item = canvas.get_as(kind, call.id())?.clone();
    revision.check(call, &item)?;
    Order::parse(kind, text(&body["state"]))?.give(&mut canvas, &item.id)?;
    ok(edited(View::after(call, canvas), &revision, &item.id)?)
}

/// The eligible components in the call's group: all, or those whose revisions the client has given.
fn chosen(call: &Call, canvas: &Canvas, given: &Value, is_eligible: &dyn Fn(&Item) -> bool) -> Result<Vec<Id>> {
    let group = canvas.get_as(Kind::ProcessGroup, call.id())?;
    for (id, revision) in given.as_object().into_iter().flatten() {
        let item = canvas.get(id).ok().filter(|item| canvas.is_inside(item, &group.id));
        let item = item.ok_or_else(|| invalid(format!("{id} is not in {}", group.component())))?;
        Revision::from_dto(revision)?.check(call, item)?;
    }
    let inside = canvas.descendants(&group.id).filter(|item| given.is_null() || !given[item.id.as_str()].is_null());
    Ok(inside.filter(|item| is_eligible(item)).map(|item| item.id.clone()).collect())
}

fn schedule(call: &Call) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let (from, to) = match text(&body["state"]) {
        "RUNNING" => (Scheduled::Stopped, Scheduled::Running),
        "STOPPED" => (Scheduled::Running, Scheduled::Stopped),
        "ENABLED" => (Scheduled::Disabled, Scheduled::Stopped),
        "DISABLED" => (Scheduled::Stopped, Scheduled::Disabled),
        _ => return Err(invalid("the state must be RUNNING, STOPPED, ENABLED or DISABLED")),
    };
    let is_eligible = |item: &Item| (item.kind == Kind::Processor || item.kind.is_port()) && item.scheduled == from;
    let ids = chosen(call, &canvas, &body["components"], &is_eligible)?;
    canvas.schedule(&ids, to)?;
    ok(json!({"id": call.id(), "state": body["state"]}))
}

fn activate(call: &Call) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let Order::Be(to) = Order::parse(Kind::ControllerService, text(&body["state"]))? else {
        return Err(invalid("the state must be ENABLED or DISABLED"));
    };
    let is_eligible = |item: &Item| item.kind == Kind::ControllerService && item.scheduled != to;
    let mut ids = chosen(call, &canvas, &body["components"], &is_eligible)?;
    canvas.schedule(&ids, to)?;
    // Whether a service is valid shows only once those that it uses are enabled. One that is not stays disabled.
    ids.retain(|id| {
        canvas.activity(id) == Activity::Stopped && canvas.verdict(id).is_ok_and(|it| !it.problems.is_empty())
    });
    canvas.schedule(&ids, Scheduled::Stopped)?;
    ok(json!({"id": call.id(), "state": body["state"]}))
}

fn references(view: &View) -> Answer {
    ok(json!({"controllerServiceReferencingComponents": view.references(view.subject(Kind::ControllerService)?)}))
}

fn schedule_references(call: &Call) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let (kind, to) = match text(&body["state"]) {
        "RUNNING" => (Kind::Processor, Scheduled::Running),
        "STOPPED" => (Kind::Processor, Scheduled::Stopped),
        "ENABLED" => (Kind::ControllerService, Scheduled::Running),
        "DISABLED" => (Kind::ControllerService, Scheduled::Stopped),
        _ => return Err(invalid("the state must be RUNNING, STOPPED, ENABLED or DISABLED")),
    };
    let service = canvas.get_as(Kind::ControllerService, call.id())?.id.clone();
    let mut ids = Vec::new();
    for user in
        canvas.users_of(&[service]).into_iter().filter(|it| it.kind == kind && it.scheduled != Scheduled::Disabled)
    {
        if let Some(revision) = body["referencingComponentRevisions"].get(user.id.as_str()) {
            Revision::from_dto(revision)?.check(call, user)?;
        }
        ids.push(user.id.clone());
    }
    canvas.schedule(&ids, to)?;
    references(&View::after(call, canvas))
}

fn terminate(call: &Call) -> Answer {
    let mut canvas = call.canvas();
    canvas.terminate(call.id())?;
    let view = View::after(call, canvas);
    ok(view.entity(view.subject(Kind::Processor)?))
}

fn run_status_details(call: &Call) -> Answer {
    let (body, view) = (call.json()?, View::new(call));
    let processors =
        list(&body["processorIds"]).iter().filter_map(|id| view.tree.get_as(Kind::Processor, text(id)).ok());
    let details = processors.map(|item| {
        let details = json!({
            "id": item.id,
            "name": item.name(),
            "runStatus": view.run_status(item),
            "activeThreadCount": view.figures(item).threads,
            "validationErrors": view.problems(item),
        });
        json!({"revision": revisions::dto(call, item), "permissions": permissions(), "runStatusDetails": details})
    });
    ok(json!({"runStatusDetails": details.collect::<Value>()}))
}

/// A standalone NiFi shows all state as local, since that is where it keeps it.
fn state(call: &Call, kind: Kind) -> Answer {
    let mut canvas = call.canvas();
    let id = canvas.get_as(kind, call.id())?.id.clone();
    let (verdict, state) = (canvas.verdict(&id)?, canvas.state(&id));
    let declared = verdict.spec.as_ref().and_then(|spec| spec.state.as_ref());
    let scope = if declared.is_some_and(|it| it.scope == StateScope::Cluster) { "CLUSTER" } else { "LOCAL" };
    ok(json!({"componentState": {
        "componentId": id,
        "stateDescription": declared.map(|declared| &declared.description),
        "dropStateKeySupported": false,
        "localState": state_map(scope, &state),
    }}))
}

pub fn state_map(scope: &str, state: &StateMap) -> Value {
    let entries = state.iter().take(STATE_ENTRIES).map(|(key, value)| json!({"key": key, "value": value}));
    json!({"scope": scope, "totalEntryCount": state.len(), "state": entries.collect::<Value>()})
}

fn clear(call: &Call, kind: Kind) -> Answer {
    if !call.body.is_empty() && !list(&call.json()?["componentState"]["localState"]["state"]).is_empty() {
        return Err(invalid("Headrace clears a component's whole state, and drops no single keys"));
    }
    let mut canvas = call.canvas();
    canvas.get_as(kind, call.id())?;
    canvas.set_state(call.id(), StateMap::new())?;
    drop(canvas);
    state(call, kind)
}

fn descriptor(call: &Call, kind: Kind) -> Answer {
    let name = call.query("propertyName").ok_or_else(|| invalid("propertyName must be given"))?;
    let view = View::new(call);
    let item = view.subject(kind)?;
    let mut descriptor = view.descriptor(item, view.verdict(item).spec.as_ref(), name);
    if descriptor["dynamic"] == true && call.flag("sensitive") {
        descriptor["sensitive"] = true.into();
    }
    ok(json!({"propertyDescriptor": descriptor}))
}

/// NiFi's first step, validation. Headrace's types have no further ones.
fn verify(call: &Call, kind: Kind) -> Answer {
    let (body, view) = (call.json()?, View::new(call));
    let item = view.subject(kind)?;
    let component = view.entity(item)["component"].take();
    let present = &component.get("config").unwrap_or(&component)["properties"];
    if body["request"]["properties"].as_object().into_iter().flatten().any(|(key, value)| present[key] != *value) {
        return Err(invalid("Headrace verifies only the properties that are set; update the component first"));
    }
    let result = |outcome: &str, explanation: &str| json!({"verificationStepName": "Perform Validation", "outcome": outcome, "explanation": explanation});
    let mut results: Vec<_> = view.problems(item).iter().map(|problem| result("FAILED", problem)).collect();
    if results.is_empty() {
        results.push(result("SUCCESSFUL", "The configuration is valid"));
    }
    let ticket = Ticket::new(call, &format!("/{}/{}/config/verification-requests", section(kind), item.id));
    ticket.finish(
        call,
        json!({"request": joined(ticket.complete(), json!({"componentId": item.id, "results": results}))}),
    )
}

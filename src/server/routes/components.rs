//! Making, reading, changing and removing the things on the canvas.

use serde_json::{Value, json};

use super::{running, versions};
use crate::engine::durable::{Activity, Canvas, Id, Item, Kind};
use crate::server::call::{Result, conflict, created, invalid, joined, ok, text};
use crate::server::dto::revisions::Revision;
use crate::server::dto::{View, changes, properties, section};
use crate::server::requests::{self, Ticket};
use crate::server::{Answer, Call, Route};

pub fn routes() -> Vec<Route> {
    let context = Kind::ParameterContext;
    let mut routes = vec![
        Route::new("POST /parameter-contexts", "Makes a parameter context", move |call| create(call, context)),
        Route::new("POST /parameter-contexts/{id}/update-requests", "Changes a parameter context", request_update),
    ];
    routes.extend(requests::routes("/parameter-contexts/{id}/update-requests", "a parameter context's update"));
    for (kind, list) in Kind::LISTS {
        let (path, word) = (format!("/process-groups/{{id}}/{}", section(kind)), kind.word());
        routes.extend([
            Route::new(&format!("POST {path}"), &format!("Makes a new {word}"), move |call| create(call, kind))
                .query(if kind == Kind::ProcessGroup { &["parameterContextHandlingStrategy"] } else { &[] }),
            Route::new(&format!("GET {path}"), &format!("Lists each {word}"), move |call| members(call, kind, list))
                .query(&["includeDescendantGroups"]),
        ]);
    }
    for kind in Kind::LISTS.map(|(kind, _)| kind).into_iter().chain([context]) {
        let (path, word) = (format!("/{}/{{id}}", section(kind)), kind.word());
        routes.extend([
            Route::new(&format!("GET {path}"), &format!("Gets the {word}"), move |call| get(call, kind))
                .query(if kind == context { &["includeInheritedParameters"] } else { &[] }),
            Route::new(&format!("PUT {path}"), &format!("Changes the {word}"), move |call| ok(update(call, kind)?)),
            Route::new(&format!("DELETE {path}"), &format!("Removes the {word}"), move |call| remove(call, kind))
                .query(&["version", "clientId"]),
        ]);
    }
    routes
}

fn get(call: &Call, kind: Kind) -> Answer {
    let view = View::new(call);
    ok(view.entity(view.subject(kind)?))
}

fn members(call: &Call, kind: Kind, list: &str) -> Answer {
    let view = View::new(call);
    let (group, deep) = (view.subject(Kind::ProcessGroup)?, call.flag("includeDescendantGroups"));
    let inside = view.tree.descendants(&group.id).filter(|it| deep || it.group.as_ref() == Some(&group.id));
    ok(json!({list: view.entities(inside.filter(|item| item.kind == kind))}))
}

fn create(call: &Call, kind: Kind) -> Answer {
    let body = call.json()?;
    let (revision, dto) = (Revision::from_dto(&body["revision"])?, &body["component"]);
    if revision.version != 0 || !dto["id"].is_null() {
        return Err(invalid(format!("a new {} must have the revision 0 and no id", kind.word())));
    }
    if kind == Kind::ProcessGroup && dto["versionControlInformation"].is_object() {
        return versions::deploy(call, &revision, dto);
    }
    let mut canvas = call.canvas();
    let definition = changes::patch(&mut canvas, kind, None, dto)?;
    let id = canvas.create(kind, call.parts.first().map(String::as_str), definition)?;
    if kind.is_configurable() {
        properties::record_secrets(&mut canvas, &id)?;
    }
    created(edited(View::after(call, canvas), &revision, &id)?)
}

/// The entity of an item that the call has changed.
pub fn edited(view: View, revision: &Revision, id: &Id) -> Result<Value> {
    revision.record(view.call, &view.tree, id);
    Ok(view.entity(view.tree.get(id)?))
}

fn update(call: &Call, kind: Kind) -> Result<Value> {
    let body = call.json()?;
    let (revision, dto, mut canvas) = (Revision::from_dto(&body["revision"])?, &body["component"], call.canvas());
    let item = canvas.get_as(kind, call.id())?.clone();
    revision.check(call, &item)?;
    if dto["id"].as_str().is_some_and(|id| item.id != id && call.id() != id) {
        return Err(invalid(format!("the body is about {}, and the path about {}", text(&dto["id"]), item.id)));
    }
    let patch = changes::patch(&mut canvas, kind, Some(&item), dto)?;
    let scheduled = dto["state"].as_str().filter(|_| kind.is_configurable() || kind.is_port());
    let scheduled = scheduled.map(|state| running::Order::parse(kind, state)).transpose()?;
    let binding = patch.get("parameterContextName").cloned();
    let sets_properties = patch.get("properties").is_some();
    canvas.update(&item.id, patch)?;
    if sets_properties {
        properties::record_secrets(&mut canvas, &item.id)?;
    }
    if let Some(name) = binding.filter(|_| body["processGroupUpdateStrategy"] == "CURRENT_GROUP_WITH_CHILDREN") {
        let inner = canvas.descendants(&item.id).filter(|it| it.kind == Kind::ProcessGroup).map(|it| it.id.clone());
        let inner: Vec<_> = inner.collect();
        bind(&mut canvas, &inner, &name)?;
    }
    scheduled.map_or(Ok(()), |order| order.give(&mut canvas, &item.id))?;
    edited(View::after(call, canvas), &revision, &item.id)
}

/// Gives each of the groups a parameter context, or none of them.
fn bind(canvas: &mut Canvas, groups: &[Id], name: &Value) -> Result<()> {
    let mut inside = groups.iter().flat_map(|group| canvas.children(group));
    if let Some(busy) = inside.find(|it| it.kind.is_configurable() && canvas.activity(&it.id) != Activity::Stopped) {
        return Err(conflict(format!("{} cannot be given other parameters while it runs", busy.component())));
    }
    drop(inside);
    Ok(groups.iter().try_for_each(|group| canvas.update(group, json!({"parameterContextName": name})))?)
}

/// The engine stops what the change touches and starts it again, so the request is complete when it is answered.
fn request_update(call: &Call) -> Answer {
    let entity = update(call, Kind::ParameterContext)?;
    let ticket = Ticket::new(call, &format!("/parameter-contexts/{}/update-requests", call.id()));
    let request = joined(ticket.complete(), json!({"parameterContext": entity["component"]}));
    ticket.finish(call, json!({"request": request, "parameterContextRevision": entity["revision"]}))
}

fn remove(call: &Call, kind: Kind) -> Answer {
    let (revision, view) = (Revision::from_query(call)?, View::new(call));
    let item = view.subject(kind)?.clone();
    revision.check(call, &item)?;
    let (entity, mut canvas) = (view.entity(&item), view.into_canvas());
    match kind {
        Kind::Connection => {
            changes::expect_stopped(&canvas, item.end("source"))?;
            changes::expect_stopped(&canvas, item.end("destination"))?;
        }
        Kind::ParameterContext => unbind(&mut canvas, &item)?,
        _ => {}
    }
    canvas.remove(&item.id)?;
    ok(entity)
}

fn unbind(canvas: &mut Canvas, context: &Item) -> Result<()> {
    let name = context.name();
    if let Some(heir) = canvas.items().find(|it| it.texts("inheritedParameterContexts").any(|it| it == name)) {
        return Err(conflict(format!("{} inherits from it", heir.component())));
    }
    let bound = canvas.items().filter(|group| group.text("parameterContextName") == name);
    let bound: Vec<_> = bound.map(|group| group.id.clone()).collect();
    bind(canvas, &bound, &Value::Null)
}

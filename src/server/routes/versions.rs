//! Version control of groups in NiFi Registry. No state goes there, and none is taken from there.
//!
//! The canvas is not held while the Registry is asked.

use std::num::NonZeroU32;

use serde_json::{Value, json};

use super::{definitions, registries};
use crate::engine::durable::{Canvas, Contexts, Item, Kind, Upload};
use crate::flow::origin::{self, Coordinates, Registry, remove_state};
use crate::flow::{Definition, Parameters};
use crate::server::call::{Result, conflict, created, invalid, joined, ok, text};
use crate::server::dto::View;
use crate::server::dto::properties::plain;
use crate::server::dto::revisions::{self, Revision};
use crate::server::requests::{self, Ticket};
use crate::server::served::digest;
use crate::server::{Answer, Call, Route};

/// The group's note of where it is kept, with the digest of its export when it last matched that version.
const CONTROL: &str = "versionControl";

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("GET /versions/process-groups/{id}", "Says how a group stands to its Registry", compare),
        Route::new("POST /versions/process-groups/{id}", "Commits a group to a Registry", commit),
        Route::new("DELETE /versions/process-groups/{id}", "Ends a group's version control", stop).query(&["version"]),
        Route::new("GET /versions/process-groups/{id}/download", "Gives the version that a group is at", |call| {
            let definition = fetch(call, &controlled(&subject(call)?)?)?.0;
            Ok(definitions::as_file(&definition.to_json(call.canvas().catalog())))
        }),
        Route::new("POST /versions/update-requests/process-groups/{id}", "Changes a group's version", |call| {
            change(call, "/versions/update-requests", false)
        }),
        Route::new("POST /versions/revert-requests/process-groups/{id}", "Undoes a group's local changes", |call| {
            change(call, "/versions/revert-requests", true)
        }),
    ];
    routes.extend(requests::routes("/versions/update-requests", "a change of version"));
    routes.extend(requests::routes("/versions/revert-requests", "a revert"));
    routes
}

/// A group's `versionControlInformation`, as far as it is known without asking the Registry.
pub fn information(view: &View, group: &Item) -> Value {
    let Ok(mut control) = controlled(group) else { return Value::Null };
    let is_modified = view.export(group).is_ok_and(|flow| control["digest"] != fingerprint(flow));
    let registry = registries::client(&view.tree, text(&control["registryId"])).map(|it| it["name"].clone()).ok();
    control.as_object_mut().map(|fields| fields.shift_remove("digest"));
    let state = if is_modified { "LOCALLY_MODIFIED" } else { "UP_TO_DATE" };
    joined(control, json!({"groupId": group.id, "registryName": registry, "state": state}))
}

/// Where the group itself is, what it is called, and its parameters' values are no part of a version.
fn fingerprint(mut flow: Value) -> String {
    let mut contents = flow["flowContents"].take();
    (contents["name"], contents["position"]) = (Value::Null, Value::Null);
    digest(&contents)
}

fn subject(call: &Call) -> Result<Item> {
    Ok(Item::clone(call.canvas().get_as(Kind::ProcessGroup, call.id())?))
}

fn controlled(group: &Item) -> Result<Value> {
    let control = group.definition[Item::NOTES].get(CONTROL).cloned();
    control.ok_or_else(|| conflict(format!("{} is not under version control", group.component())))
}

fn note(canvas: &mut Canvas, group: &str, control: Value) -> Result<()> {
    Ok(canvas.update(group, json!({Item::NOTES: {CONTROL: control}}))?)
}

/// Notes that the group is at this version, as it is now.
fn settle(canvas: &mut Canvas, group: &str, control: Value) -> Result<()> {
    let digest = fingerprint(canvas.export(group, false, false)?);
    note(canvas, group, joined(control, json!({"digest": digest})))
}

fn entity(view: &View) -> Result<Value> {
    let group = view.subject(Kind::ProcessGroup)?;
    Ok(
        json!({"processGroupRevision": revisions::dto(view.call, group), "versionControlInformation": information(view, group)}),
    )
}

fn coordinates(control: &Value, version: Option<NonZeroU32>) -> Coordinates {
    Coordinates { bucket: text(&control["bucketId"]).into(), flow: text(&control["flowId"]).into(), version }
}

/// The version that `wanted` names, or else the latest, and the note for a group that is at it.
fn fetch(call: &Call, wanted: &Value) -> Result<(Definition, Value)> {
    let version = Some(&wanted["version"]).filter(|version| !version.is_null()).map(|version| plain(version).parse());
    let version = version.transpose().map_err(|_| invalid("a version is a number from 1"))?;
    let stored = registries::connect(call, text(&wanted["registryId"]))?.fetch(&coordinates(wanted, version))?;
    let document = stored.to_json(call.canvas().catalog());
    let control = json!({
        "registryId": wanted["registryId"],
        "bucketId": wanted["bucketId"],
        "bucketName": document["bucket"]["name"],
        "flowId": wanted["flowId"],
        "flowName": document["flow"]["name"],
        "version": plain(&document["snapshotMetadata"]["version"]),
    });
    let mut snapshot = stored.into_snapshot();
    remove_state(&mut snapshot["flowContents"]);
    Ok((Definition::from_json(snapshot)?, control))
}

fn is_latest(registry: &Registry, control: &Value) -> origin::Result<bool> {
    let versions = registry.list(Some(text(&control["bucketId"])), Some(text(&control["flowId"])))?;
    let newest = versions.as_array().into_iter().flatten().filter_map(|it| it["version"].as_u64()).max();
    Ok(newest == text(&control["version"]).parse().ok())
}

fn compare(call: &Call) -> Answer {
    let mut entity = entity(&View::new(call))?;
    let control = &mut entity["versionControlInformation"];
    if !control.is_null() {
        let registry = registries::connect(call, text(&control["registryId"]));
        match registry.and_then(|registry| Ok(is_latest(&registry, control)?)) {
            Ok(true) => {}
            Ok(false) if control["state"] == "UP_TO_DATE" => control["state"] = "STALE".into(),
            Ok(false) => control["state"] = "LOCALLY_MODIFIED_AND_STALE".into(),
            Err(refusal) => {
                control["state"] = "SYNC_FAILURE".into();
                control["stateExplanation"] = refusal.message.into();
            }
        }
    }
    ok(entity)
}

fn commit(call: &Call) -> Answer {
    let (body, group) = (call.json()?, subject(call)?);
    let (wanted, revision) = (&body["versionedFlow"], Revision::from_dto(&body["processGroupRevision"])?);
    revision.check(call, &group)?;
    let (registry, bucket) = (registries::connect(call, text(&wanted["registryId"]))?, text(&wanted["bucketId"]));
    let former = controlled(&group).ok().filter(|control| control["flowId"] == wanted["flowId"]);
    if let Some(former) = former.as_ref().filter(|_| wanted["action"] != "FORCE_COMMIT")
        && !is_latest(&registry, former)?
    {
        return Err(conflict("the Registry has a newer version; change to it, or commit with FORCE_COMMIT"));
    }
    let mut canvas = call.canvas();
    let (flow, catalog) = (canvas.export(&group.id, false, false)?, canvas.catalog().clone());
    drop(canvas);

    let name = wanted["flowName"].as_str().or(former.as_ref().and_then(|former| former["flowName"].as_str()));
    let id = match (wanted["flowId"].as_str(), name) {
        (Some(id), _) => id.to_owned(),
        (None, Some(name)) => registry.create_flow(bucket, name)?,
        (None, None) => return Err(invalid("the versionedFlow needs a flowId, or a flowName for a new flow")),
    };
    let definition = Definition::from_json(flow.clone())?;
    let version = registry.commit(bucket, &id, &definition, &catalog, text(&wanted["comments"]))?;
    let control = json!({
        "registryId": wanted["registryId"],
        "bucketId": bucket,
        "flowId": id,
        "flowName": name,
        "version": version.to_string(),
        "digest": fingerprint(flow),
    });
    let mut canvas = call.canvas();
    note(&mut canvas, &group.id, control)?;
    revision.record(call, &canvas, &group.id);
    ok(entity(&View::after(call, canvas))?)
}

fn stop(call: &Call) -> Answer {
    let mut canvas = call.canvas();
    let group = canvas.get_as(Kind::ProcessGroup, call.id())?.clone();
    Revision::from_query(call)?.check(call, &group)?;
    controlled(&group)?;
    note(&mut canvas, &group.id, Value::Null)?;
    ok(entity(&View::after(call, canvas))?)
}

/// Makes a new group, in the call's, from the version that the DTO names.
pub fn deploy(call: &Call, revision: &Revision, dto: &Value) -> Answer {
    let (definition, control) = fetch(call, &dto["versionControlInformation"])?;
    let mut canvas = call.canvas();
    let id = definitions::add(call, &mut canvas, &definition, definitions::placing(&dto["name"], &dto["position"]))?;
    settle(&mut canvas, &id, control)?;
    created(super::components::edited(View::after(call, canvas), revision, &id)?)
}

fn change(call: &Call, path: &str, reverts: bool) -> Answer {
    let (body, mut wanted) = (call.json()?, controlled(&subject(call)?)?);
    let revision = Revision::from_dto(&body["processGroupRevision"])?;
    if !reverts {
        wanted["version"] = body["versionControlInformation"]["version"].clone();
    }
    let ((definition, control), view) = (fetch(call, &wanted)?, View::new(call));
    let group = view.subject(Kind::ProcessGroup)?.clone();
    revision.check(call, &group)?;
    if !reverts && information(&view, &group)["state"] != "UP_TO_DATE" {
        return Err(conflict(format!("{} has local changes; commit or revert them first", group.component())));
    }
    let (mut canvas, parameters) = (view.into_canvas(), &Parameters::default());
    canvas.replace(
        &group.id,
        Upload { definition: &definition, fields: json!({}), contexts: Contexts::Keep, parameters },
    )?;
    settle(&mut canvas, &group.id, control)?;
    revision.record(call, &canvas, &group.id);

    let (entity, ticket) = (entity(&View::after(call, canvas))?, Ticket::new(call, path));
    let outcome = json!({"processGroupId": group.id, "versionControlInformation": entity["versionControlInformation"]});
    let request = joined(ticket.complete(), outcome);
    ticket.finish(call, json!({"request": request, "processGroupRevision": entity["processGroupRevision"]}))
}

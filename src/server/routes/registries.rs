//! Clients of NiFi Registry. They are kept among the root group's notes.

use serde_json::{Value, json};

use crate::engine::durable::{Item, Tree};
use crate::flow::origin::Registry;
use crate::net::Tls;
use crate::server::call::{Result, conflict, created, invalid, list, missing, ok, text};
use crate::server::dto::permissions;
use crate::server::dto::revisions::Revision;
use crate::server::{Answer, Call, Route};

const CLIENTS: &str = "registryClients";
const TYPE: &str = "org.apache.nifi.registry.flow.NifiRegistryFlowRegistryClient";

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /controller/registry-types", "Lists the types of registry client", |_| {
            ok(json!({"flowRegistryClientTypes": [{"type": TYPE, "tags": []}]}))
        }),
        Route::new("GET /controller/registry-clients", "Lists the registry clients", all),
        Route::new("GET /flow/registries", "Lists the registry clients", all),
        Route::new("POST /controller/registry-clients", "Makes a registry client", |call| created(save(call)?)),
        Route::new("GET /controller/registry-clients/{id}", "Gets a registry client", |call| {
            ok(entity(call, call.id(), client(&call.canvas(), call.id())?))
        }),
        Route::new("PUT /controller/registry-clients/{id}", "Changes a registry client", |call| ok(save(call)?)),
        Route::new("DELETE /controller/registry-clients/{id}", "Removes a registry client", remove).query(&["version"]),
        Route::new("GET /flow/registries/{id}/buckets", "Lists a Registry's buckets", buckets),
        Route::new("GET /flow/registries/{id}/buckets/{bucketId}/flows", "Lists a bucket's flows", flows),
        Route::new("GET /flow/registries/{id}/buckets/{bucketId}/flows/{flowId}/versions", "Lists versions", versions),
    ]
}

fn clients(tree: &Tree) -> impl Iterator<Item = (&String, &Value)> {
    tree.root().definition[Item::NOTES][CLIENTS].as_object().into_iter().flatten()
}

/// Its `name`, `description`, `url` and `revision`.
pub fn client<'a>(tree: &'a Tree, id: &str) -> Result<&'a Value> {
    tree.root().definition[Item::NOTES][CLIENTS].get(id).ok_or_else(|| missing(format!("registry client {id}")))
}

pub fn connect(call: &Call, id: &str) -> Result<Registry> {
    Ok(Registry::new(text(&client(&call.canvas(), id)?["url"]), &Tls::default())?)
}

fn entity(call: &Call, id: &str, client: &Value) -> Value {
    let component = json!({
        "id": id,
        "type": TYPE,
        "name": client["name"],
        "description": client["description"],
        "properties": {"url": client["url"]},
        "validationStatus": "VALID",
        "supportsBranching": false,
    });
    let (uri, revision) =
        (format!("{}/controller/registry-clients/{id}", call.base), json!({"version": client["revision"]}));
    json!({"id": id, "uri": uri, "revision": revision, "permissions": permissions(), "component": component})
}

fn all(call: &Call) -> Answer {
    ok(json!({"registries": clients(&call.canvas()).map(|(id, client)| entity(call, id, client)).collect::<Value>()}))
}

fn check(revision: &Revision, client: &Value) -> Result<()> {
    let is_current = client["revision"].as_u64().unwrap_or(0) == revision.version;
    if is_current { Ok(()) } else { Err(invalid("that is not the most up-to-date revision of the registry client")) }
}

fn save(call: &Call) -> Result<Value> {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let (dto, revision) = (&body["component"], Revision::from_dto(&body["revision"])?);
    let (id, mut saved) = match call.parts.first() {
        Some(id) => (id.clone(), client(&canvas, id)?.clone()),
        None => (crate::flowfile::new_uuid().to_string(), json!({})),
    };
    check(&revision, &saved)?;
    if let Some(class) = dto["type"].as_str().filter(|class| *class != TYPE) {
        return Err(invalid(format!("Headrace has no registry client type {class}")));
    }
    for (key, value) in dto["properties"].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        if !key.eq_ignore_ascii_case("url") {
            return Err(invalid(format!("Headrace's registry client has no property {key:?}")));
        }
        saved["url"] = text(value).into();
    }
    for field in ["name", "description"].into_iter().filter(|field| dto[field].is_string()) {
        saved[field] = dto[field].clone();
    }
    if text(&saved["name"]).trim().is_empty() || text(&saved["url"]).contains('@') {
        return Err(invalid("a registry client needs a name, and a url with no password in it"));
    }
    Registry::new(text(&saved["url"]), &Tls::default())?;
    if clients(&canvas).any(|(other, client)| *other != id && client["name"] == saved["name"]) {
        return Err(conflict(format!("a registry client named {} already exists", saved["name"])));
    }
    saved["revision"] = (revision.version + 1).into();
    canvas.update("root", json!({Item::NOTES: {CLIENTS: {id.as_str(): saved}}}))?;
    Ok(entity(call, &id, &saved))
}

fn remove(call: &Call) -> Answer {
    let mut canvas = call.canvas();
    let removed = client(&canvas, call.id())?.clone();
    check(&Revision::from_query(call)?, &removed)?;
    canvas.update("root", json!({Item::NOTES: {CLIENTS: {call.id(): null}}}))?;
    ok(entity(call, call.id(), &removed))
}

/// What the Registry lists under the bucket and the flow that the call's path names.
fn listed(call: &Call, describe: &dyn Fn(&Value) -> Value) -> Result<Value> {
    let part = |index: usize| call.parts.get(index).map(String::as_str);
    Ok(list(&connect(call, call.id())?.list(part(1), part(2))?).iter().map(describe).collect())
}

fn buckets(call: &Call) -> Answer {
    let buckets = listed(call, &|it| {
        let bucket = json!({"id": it["identifier"], "name": it["name"], "description": it["description"]});
        json!({"id": it["identifier"], "permissions": permissions(), "bucket": bucket})
    })?;
    ok(json!({"buckets": buckets}))
}

fn flows(call: &Call) -> Answer {
    let flows = listed(call, &|it| {
        json!({"versionedFlow": {
            "registryId": call.id(),
            "bucketId": it["bucketIdentifier"],
            "flowId": it["identifier"],
            "flowName": it["name"],
            "description": it["description"],
        }})
    })?;
    ok(json!({"versionedFlows": flows}))
}

fn versions(call: &Call) -> Answer {
    let versions = listed(call, &|it| {
        let fields = ["bucketIdentifier", "flowIdentifier", "timestamp", "author", "comments"];
        let mut metadata: Value = fields.into_iter().map(|field| (field, it[field].clone())).collect();
        metadata["version"] = it["version"].to_string().into();
        json!({"registryId": call.id(), "versionedFlowSnapshotMetadata": metadata})
    })?;
    ok(json!({"versionedFlowSnapshotMetadataSet": versions}))
}

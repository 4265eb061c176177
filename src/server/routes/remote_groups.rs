//! Remote Process Groups, to read and to switch. Each is a view of the processors that its connected ports run as.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::engine::durable::{Canvas, Id, Item, Kind, Scheduled, Tree};
use crate::flow::definition::remote;
use crate::server::call::{Result, invalid, joined, list, missing, ok, text};
use crate::server::dto::permissions;
use crate::server::dto::revisions::Revision;
use crate::server::{Answer, Call, Route};

/// What a DTO has under the same name as a definition. The proxy's password is never shown.
const FIELDS: [&str; 10] = [
    "name",
    "comments",
    "position",
    "targetUris",
    "transportProtocol",
    "communicationsTimeout",
    "yieldDuration",
    "proxyHost",
    "proxyPort",
    "proxyUser",
];

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /process-groups/{id}/remote-process-groups", "Lists each remote process group", |call| {
            let canvas = call.canvas();
            let remotes = Remote::all_in(&canvas, canvas.get_as(Kind::ProcessGroup, call.id())?);
            ok(json!({"remoteProcessGroups": remotes.iter().map(|it| it.entity(call)).collect::<Value>()}))
        }),
        Route::new("GET /remote-process-groups/{id}", "Gets the remote process group", |call| {
            ok(Remote::find(&call.canvas(), call.id())?.entity(call))
        }),
        Route::new("PUT /remote-process-groups/{id}/run-status", "Changes whether it transmits", switch_one),
        Route::new("PUT /remote-process-groups/process-group/{id}/run-status", "Switches all in a group", switch_all),
    ]
}

fn switch_one(call: &Call) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let (version, remote) = (Revision::from_dto(&body["revision"])?.version, Remote::find(&canvas, call.id())?);
    if version != remote.revision() {
        return Err(invalid(format!("{version} is not the most up-to-date revision of {}; get it again", remote.id)));
    }
    switch(&mut canvas, &remote.ports, &body)?;
    ok(Remote::find(&canvas, call.id())?.entity(call))
}

fn switch_all(call: &Call) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let inside = canvas.descendants(&canvas.get_as(Kind::ProcessGroup, call.id())?.id);
    let ports: Vec<_> = inside.filter(|item| remote::is_port(item.text("type"))).map(|it| Item::clone(it)).collect();
    switch(&mut canvas, &ports, &body)?;
    ok(json!({}))
}

fn switch(canvas: &mut Canvas, ports: &[Item], body: &Value) -> Result<()> {
    let scheduled = match text(&body["state"]) {
        "TRANSMITTING" => Scheduled::Running,
        "STOPPED" => Scheduled::Stopped,
        _ => return Err(invalid("the state must be TRANSMITTING or STOPPED")),
    };
    let enabled = ports.iter().filter(|port| port.scheduled != Scheduled::Disabled);
    Ok(canvas.schedule(&enabled.map(|port| port.id.clone()).collect::<Vec<_>>(), scheduled)?)
}

struct Remote {
    id: String,
    parent: Id,
    definition: Value,
    /// The processors of its connected ports.
    ports: Vec<Item>,
}

impl Remote {
    fn all_in(tree: &Tree, group: &Item) -> Vec<Self> {
        let ports: Vec<_> = tree.children(&group.id).filter(|item| remote::is_port(item.text("type"))).collect();
        let processors = ports.iter().map(|it| joined(it.definition.clone(), json!({"instanceIdentifier": it.id})));
        let mut lifted = json!({
            "processors": processors.collect::<Value>(),
            "remoteProcessGroups": list(&group.definition["remoteProcessGroups"]),
        });
        remote::lift(&mut lifted, false);
        let remotes = list(&lifted["remoteProcessGroups"]).iter().map(|definition| {
            // Two uploads of one definition have the same identifiers, so the id depends on the group too.
            let digest = Sha256::digest(format!("{}{}", group.id, definition["identifier"]));
            let id = uuid::Uuid::from_slice(&digest[..16]).unwrap_or_default().to_string();
            let listed = || list(&definition["inputPorts"]).iter().chain(list(&definition["outputPorts"]));
            let own = ports.iter().filter(|it| listed().any(|port| it.id == text(&port["instanceIdentifier"])));
            let ports = own.map(|it| Item::clone(it)).collect();
            Self { id, parent: group.id.clone(), definition: definition.clone(), ports }
        });
        remotes.collect()
    }

    fn find(tree: &Tree, id: &str) -> Result<Self> {
        let mut all = tree.all(Kind::ProcessGroup).flat_map(|group| Self::all_in(tree, group));
        all.find(|remote| remote.id == id).ok_or_else(|| missing(format!("remote process group {id}")))
    }

    fn revision(&self) -> u64 {
        self.ports.iter().map(|port| port.revision).sum()
    }

    fn entity(&self, call: &Call) -> Value {
        let ports = |side: &str| list(&self.definition[side]).iter().map(|port| self.port(port)).collect::<Value>();
        let transmitting = self.ports.iter().any(|port| port.scheduled == Scheduled::Running);
        let own = json!({
            "id": self.id,
            "parentGroupId": self.parent,
            "versionedComponentId": self.definition["identifier"],
            "transmitting": transmitting,
            "contents": {"inputPorts": ports("inputPorts"), "outputPorts": ports("outputPorts")},
        });
        let shared = FIELDS.map(|field| (field, self.definition[field].clone()));
        json!({
            "id": self.id,
            "uri": format!("{}/remote-process-groups/{}", call.base, self.id),
            "revision": {"version": self.revision()},
            "position": self.definition["position"],
            "permissions": permissions(),
            "operatePermissions": permissions(),
            "component": joined(Value::from_iter(shared), own),
            "status": {"id": self.id, "transmissionStatus": if transmitting { "Transmitting" } else { "NotTransmitting" }},
        })
    }

    fn port(&self, port: &Value) -> Value {
        let processor = self.ports.iter().find(|it| it.id == text(&port["instanceIdentifier"]));
        json!({
            "id": processor.map_or(text(&port["identifier"]), |it| it.id.as_str()),
            "groupId": self.id,
            "name": port["name"],
            "targetId": port["targetId"],
            "useCompression": port["useCompression"],
            "batchSettings": port["batchSize"],
            "connected": processor.is_some(),
            "transmitting": processor.is_some_and(|it| it.scheduled == Scheduled::Running),
        })
    }
}

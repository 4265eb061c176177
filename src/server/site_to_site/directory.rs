//! What a client learns before it opens a transaction: the ports, and where they are served.

use axum::http::{HeaderName, Uri};
use serde_json::{Value, json};

use crate::engine::durable::{Item, Kind};
use crate::server::call::{Result, invalid, ok};
use crate::server::{Answer, Call};

pub(super) fn is_public(port: &Item) -> bool {
    port.definition["allowRemoteAccess"] == true
}

pub(super) fn details(call: &Call) -> Answer {
    let (own, canvas) = (Address::of(call)?, call.canvas());
    let ports = |kind| -> Vec<Value> {
        let describe = |port: &Item| {
            json!({
                "id": port.id,
                "name": port.name(),
                "comments": port.text("comments"),
                "state": port.scheduled,
                "concurrentlySchedulableTaskCount": 1,
            })
        };
        canvas.all(kind).filter(|port| is_public(port)).map(|port| describe(port)).collect()
    };
    let (root, inputs, outputs) = (canvas.root(), ports(Kind::InputPort), ports(Kind::OutputPort));
    ok(json!({"controller": {
        "id": root.id,
        "instanceId": root.id,
        "name": root.name(),
        "comments": root.text("comments"),
        "remoteSiteHttpListeningPort": own.port,
        "siteToSiteSecure": own.secure,
        "inputPortCount": inputs.len(),
        "outputPortCount": outputs.len(),
        "inputPorts": inputs,
        "outputPorts": outputs,
    }}))
}

pub(super) fn peers(call: &Call) -> Answer {
    let Address { host, port, secure } = Address::of(call)?;
    ok(json!({"peers": [{"hostname": host, "port": port, "secure": secure, "flowFileCount": 0}]}))
}

/// This server as the client reached it, which holds behind address translation and behind a proxy.
struct Address {
    host: String,
    port: u16,
    secure: bool,
}

impl Address {
    fn of(call: &Call) -> Result<Self> {
        let base: Uri = call.base.parse().map_err(invalid)?;
        let secure = is_secure(call);
        let port = base.port_u16().unwrap_or(if secure { 443 } else { 80 });
        Ok(Self { host: base.host().unwrap_or_default().to_owned(), port, secure })
    }
}

/// The URL of `/nifi-api`, with the scheme that the client used.
pub(super) fn base(call: &Call) -> String {
    if is_secure(call) { call.base.replacen("http://", "https://", 1) } else { call.base.clone() }
}

fn is_secure(call: &Call) -> bool {
    call.peer.secure || call.header(HeaderName::from_static("x-forwarded-proto")) == "https"
}

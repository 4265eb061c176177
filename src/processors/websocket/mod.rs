//! Processors that receive and send WebSocket messages.

mod connect_websocket;
mod listen_websocket;
mod put_websocket;

use crate::component::Spec;
use crate::prelude::*;
use crate::services::websocket::{ENDPOINT_ID, Endpoint, Event, MESSAGE_TYPE, SERVICE_ID, SESSION_ID};

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    connect_websocket::ConnectWebSocket::TYPE,
    listen_websocket::ListenWebSocket::TYPE,
    put_websocket::PutWebSocket::TYPE,
];

fn websocket_spec() -> Spec {
    spec("org.apache.nifi.processors.websocket")
        .bundle("nifi-websocket-processors-nar")
        .writes(SERVICE_ID, "The service that has the connection.")
        .writes(ENDPOINT_ID, "The server's path, or the client's identifier.")
        .writes(SESSION_ID, "The connection.")
        .writes(MESSAGE_TYPE, "`TEXT` or `BINARY`.")
        .writes("websocket.local.address", "This end's address and port.")
        .writes("websocket.remote.address", "The other end's address and port.")
}

/// A processor's hold on an endpoint. Dropping it ends the connections.
struct Open(Arc<Endpoint>);

impl Open {
    fn pass_on(&self, session: &mut Session, most: usize) {
        for (event, file) in self.0.events.take(most, session) {
            let relationship = match event {
                Event::Connected => "connected",
                Event::Disconnected => "disconnected",
                Event::Text => "text message",
                Event::Binary => "binary message",
            };
            let peer = file.get("websocket.remote.address").unwrap_or_default();
            session.report(TransitKind::Receive, &file, format_args!("ws:/{peer}"));
            session.route(file, Relationship::fixed(relationship));
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.close();
        let is_message = |(event, _): &&(Event, FlowFile)| matches!(event, Event::Text | Event::Binary);
        if let lost @ 1.. = self.0.events.close().iter().filter(is_message).count() {
            self.0.processor.log(Level::Warn, format_args!("{lost} messages had not entered the flow, and are lost"));
        }
    }
}

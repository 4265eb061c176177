//! The services that hold WebSocket connections.

mod client;
mod hub;
mod server;

pub use client::WebSocketClientService;
pub use hub::{ENDPOINT_ID, Endpoint, Event, Hub, MESSAGE_TYPE, SERVICE_ID, SESSION_ID, describe};
pub use server::WebSocketServerService;

use crate::net::websocket::Limits;
use crate::prelude::*;
use crate::services::tls::SSLContextProvider;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    client::JettyWebSocketClient::TYPE,
    server::JettyWebSocketServer::TYPE,
];

const PACKAGE: &str = "org.apache.nifi.websocket.jetty";
const BUNDLE: &str = "nifi-websocket-services-jetty-nar";

properties! {
    Common {
        /// It has no effect.
        _buffer: DataSize = key("Input Buffer Size").formerly("input-buffer-size").default("4 kb"),
        /// A longer text message closes the connection.
        text: DataSize = key("Max Text Message Size").formerly("max-text-message-size").default("64 kb"),
        /// A longer binary message closes the connection.
        binary: DataSize = key("Max Binary Message Size").formerly("max-binary-message-size").default("64 kb"),
        /// How long the other end may be silent. With 0, for ever.
        idle: Duration = key("Idle Timeout").default("0 sec"),
        /// The key and the trust for `wss`.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service").formerly("ssl-context-service"),
    }
}

impl Common {
    fn limits(&self) -> Limits {
        Limits { text: self.text.0, binary: self.binary.0, idle: self.idle }
    }
}

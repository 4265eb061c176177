use super::websocket_spec;
use crate::prelude::*;
use crate::services::websocket::{ENDPOINT_ID, Hub, MESSAGE_TYPE, SERVICE_ID, SESSION_ID, describe};

const DETAIL: &str = "websocket.failure.detail";

processor! {
    /// Sends each FlowFile's content on a connection of ListenWebSocket or ConnectWebSocket.
    ///
    /// WebSocket has no acknowledgement, so what was sent just as the other end failed may be lost. As in NiFi, a
    /// message for all of an endpoint's connections is a success even if it has none, or if sending on one fails.
    PutWebSocket = websocket_spec().needs_input().writes(DETAIL, "On failure, the cause.");
    properties {
        /// The connection. Where it is empty, all of the endpoint's.
        session: Expr<Text> = key("WebSocket Session Id").formerly("websocket-session-id").default("${websocket.session.id}"),
        /// The identifier of the service that has it.
        service: Expr<Text> = key("WebSocket Controller Service Id")
            .formerly("websocket-controller-service-id")
            .default("${websocket.controller.service.id}"),
        /// The server's path, or the client's identifier.
        endpoint: Expr<Text> = key("WebSocket Endpoint Id").formerly("websocket-endpoint-id").default("${websocket.endpoint.id}"),
        /// The kind of message.
        kind: Expr<Kind> = key("WebSocket Message Type").formerly("websocket-message-type").default("TEXT"),
    }
    relationships {
        /// It was sent.
        SUCCESS = "success",
        /// The connection is not open, or has failed.
        FAILURE = "failure",
    }
}

choices!(Kind {
    /// The content as UTF-8.
    Text = "TEXT",
    /// The content as it is.
    Binary = "BINARY",
});

impl Processor for PutWebSocket {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else { return Ok(()) };
        let outcome = self.send(session, &mut file);
        if let Err(cause) = &outcome {
            file.set(DETAIL, cause.to_string());
        }
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl PutWebSocket {
    fn send(&self, session: &mut Session, file: &mut FlowFile) -> Result<()> {
        let (service, name, id) = (self.service.eval(file)?, self.endpoint.eval(file)?, self.session.eval(file)?);
        let endpoint = Hub::find(&service, &name, session.context())
            .ok_or_else(|| Error::Data(format!("no WebSocket service {service:?} has an open endpoint {name:?}")))?;
        let (sockets, kind, bytes) = (endpoint.sessions(&id), self.kind.eval(file)?, file.content().bytes()?);
        if sockets.is_empty() && !id.is_empty() {
            return Err(Error::Data(format!("the session {id:?} is not open")));
        }
        let text = (kind == Kind::Text).then(|| String::from_utf8_lossy(&bytes));
        for socket in sockets {
            match socket.send(text.is_some(), text.as_ref().map_or(&bytes[..], |text| text.as_bytes())) {
                Ok(()) => {
                    describe(file, &socket);
                    session.report(TransitKind::Send, file, format_args!("ws://{}", socket.remote));
                }
                Err(error) if id.is_empty() => {
                    session.log_about(Level::Warn, file, format_args!("{}: {error}", socket.remote));
                }
                Err(error) => return Err(error.into()),
            }
        }
        if !id.is_empty() {
            file.set(SESSION_ID, id);
        }
        [(SERVICE_ID, service), (ENDPOINT_ID, name), (MESSAGE_TYPE, kind.into_text())]
            .into_iter()
            .for_each(|(name, value)| file.set(name, value));
        Ok(())
    }
}

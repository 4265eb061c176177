use super::{Open, websocket_spec};
use crate::prelude::*;
use crate::services::websocket::WebSocketServerService;

processor! {
    /// Makes a FlowFile of each message that WebSocket clients send to a path, and of their coming and going.
    ///
    /// WebSocket has no acknowledgement, so what has been sent and not committed is lost in a crash or a stop.
    ListenWebSocket = websocket_spec().source().unscheduled().auto_terminates(DISCONNECTED);
    properties {
        /// Accepts the connections.
        server: Service<dyn WebSocketServerService> =
            key("WebSocket Server Controller Service").formerly("websocket-server-controller-service"),
        /// The path, from its first slash.
        path: Text = key("Server URL Path").formerly("server-url-path").check(is_path),
        context: Arc<Context> = group(),
    }
    relationships {
        /// An empty FlowFile when a client has connected.
        CONNECTED = "connected",
        /// An empty FlowFile when it has gone.
        DISCONNECTED = "disconnected",
        /// A text message, in UTF-8.
        TEXT = "text message",
        /// A binary message.
        BINARY = "binary message",
    }
    state {
        open: Option<Open>,
    }
}

fn is_path(text: &str) -> Result<(), Cause> {
    if text.starts_with('/') { Ok(()) } else { Err(Cause::malformed(text, "a path that begins with a slash")) }
}

impl Processor for ListenWebSocket {
    fn start(&mut self, _: &Context) -> Result<()> {
        self.open = Some(Open(self.server.hub().open(&self.path, &self.context)?));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.open.iter().for_each(|open| open.pass_on(session, session.batch_size()));
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.open = None;
    }
}

use super::{Open, websocket_spec};
use crate::prelude::*;
use crate::services::websocket::WebSocketClientService;

/// Only a source is woken by a message, so with an incoming connection it looks this often.
const GLANCE: Duration = Duration::from_millis(20);

processor! {
    /// Connects to a WebSocket server, and makes a FlowFile of each message.
    ///
    /// WebSocket has no acknowledgement, so what has been sent and not committed is lost in a crash or a stop. What the
    /// server publishes between two connections is missed.
    ///
    /// With an incoming connection, each FlowFile replaces the connection with one of its own, whose request has the
    /// attributes `header.NAME` as headers.
    ConnectWebSocket =
        websocket_spec().unscheduled().auto_terminates(DISCONNECTED).auto_terminates(SUCCESS).auto_terminates(FAILURE);
    properties {
        /// Opens the connection.
        client: Service<dyn WebSocketClientService> =
            key("WebSocket Client Controller Service").formerly("websocket-client-controller-service"),
        /// A name that no other processor of that service has.
        id: Text = key("WebSocket Client Id").formerly("websocket-client-id").non_blank(),
        context: Arc<Context> = group(),
    }
    relationships {
        /// An empty FlowFile when the connection has opened.
        CONNECTED = "connected",
        /// An empty FlowFile when it has been lost.
        DISCONNECTED = "disconnected",
        /// A text message, in UTF-8.
        TEXT = "text message",
        /// A binary message.
        BINARY = "binary message",
        /// An incoming FlowFile whose connection has opened.
        SUCCESS = "success",
        /// An incoming FlowFile whose connection could not be opened.
        FAILURE = "failure",
    }
    state {
        has_input: bool,
        open: Mutex<Option<Open>>,
    }
}

impl Processor for ConnectWebSocket {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.has_input = config.configuration().has_input;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut open = self.open.lock();
        if let Some(file) = session.take() {
            if let Some(old) = open.take() {
                old.0.close();
                old.pass_on(session, usize::MAX);
            }
            let outcome = self.connect(file.attributes()).map(|new| *open = Some(new));
            session.route_or_fail(file, outcome.map(|()| SUCCESS));
        } else if open.is_none() && !self.has_input {
            *open = Some(self.connect(&Attributes::default())?);
        }
        if let Some(open) = &*open {
            open.pass_on(session, session.batch_size().max(1000));
            if self.has_input && session.supply() != Supply::Ended {
                session.wake_after(GLANCE);
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        *self.open.lock() = None;
    }
}

impl ConnectWebSocket {
    fn connect(&self, attributes: &Attributes) -> Result<Open> {
        let open = Open(self.client.hub().open(&self.id, &self.context)?);
        self.client.connect(&open.0, attributes).map(|()| open)
    }
}

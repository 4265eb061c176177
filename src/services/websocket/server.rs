use std::io::{self, BufReader};

use super::{BUNDLE, Common, Hub, PACKAGE};
use crate::component::Port;
use crate::flowfile::new_uuid;
use crate::net::http::{Reply, next_call};
use crate::net::websocket::{Limits, Messages, upgrade};
use crate::net::{Acceptor, ClientAuth, Ends, Listener, Socket, bind};
use crate::prelude::*;
use crate::services::tls::server_config;

const LONGEST_HEAD: u64 = 8 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);

pub trait WebSocketServerService: Send + Sync {
    /// Its endpoints are paths.
    fn hub(&self) -> &Hub;
}

service! {
    /// Accepts WebSocket connections for ListenWebSocket. A path that no running processor has gets 404.
    JettyWebSocketServer = spec(PACKAGE)
        .bundle(BUNDLE)
        .ignores("Basic Authentication Path Spec")
        .ignores("auth-path-spec")
        .ignores("Basic Authentication Roles")
        .ignores("auth-roles")
        .ignores("Login Service")
        .ignores("login-service")
        .ignores("Users Properties File")
        .ignores("users-properties-file");
    provides [dyn WebSocketServerService];
    properties {
        /// The port, on all addresses.
        port: Env<Port> = key("Port").formerly("listen-port").formerly("listening-port"),
        common: Common = group(),
        /// Whether clients show a certificate.
        clients: Clients = key("Client Authentication").formerly("client-authentication").default("no"),
        /// Only `false` is supported.
        basic: bool = key("Basic Authentication Enabled").formerly("basic-auth").default("false"),
        hub: Arc<Hub> = group(),
        context: Arc<Context> = group(),
    }
    state {
        tls: Option<Arc<rustls::ServerConfig>>,
        listener: Mutex<Option<Listener>>,
    }
}

choices!(Clients {
    /// They are not asked.
    None = "no" shown "No Authentication",
    /// They are asked, and may have none.
    Wanted = "want" shown "Want Authentication",
    /// They must.
    Required = "need" shown "Need Authentication",
});

impl ControllerService for JettyWebSocketServer {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.basic {
            return Err(Cause::unsupported("basic authentication is not implemented", "ask for clients' certificates"));
        }
        let clients = match self.clients {
            Clients::None => ClientAuth::None,
            Clients::Wanted => ClientAuth::Wanted,
            Clients::Required => ClientAuth::Required,
        };
        self.tls = server_config(self.common.tls.as_deref(), clients)?;
        Ok(())
    }

    fn enable(&self, _: &Context) -> Result<()> {
        let mut listener = self.listener.lock();
        if listener.is_none() {
            let (hub, limits, context) = (self.hub.clone(), self.common.limits(), self.context.clone());
            let acceptor = Acceptor {
                tls: self.tls.clone(),
                idle: Some(HANDSHAKE_TIMEOUT),
                serve: Box::new(move |socket, ends| serve(&hub, limits, socket, ends)),
                complain: Box::new(move |cause| context.log(Level::Warn, cause)),
            };
            *listener = Some(Listener::start(bind(None, self.port.0.0, true)?, acceptor)?);
        }
        Ok(())
    }

    fn disable(&self, _: &Context) {
        *self.listener.lock() = None;
    }
}

impl WebSocketServerService for JettyWebSocketServer {
    fn hub(&self) -> &Hub {
        &self.hub
    }
}

fn serve(hub: &Hub, limits: Limits, socket: Socket, ends: &Ends) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    let Some(call) = next_call(&mut socket, ends, LONGEST_HEAD)? else { return Ok(()) };
    match (hub.endpoint(&call.plain_path()), upgrade(&call)) {
        (None, _) => call.answer(Reply::text(404, "the path is not served")).map(drop),
        (_, None) => call.answer(Reply::text(400, "only WebSocket, version 13, is spoken here")).map(drop),
        (Some(endpoint), Some(reply)) => match call.answer(reply)? {
            true => endpoint.attend(&new_uuid(), Messages::on(socket, false, limits)?),
            false => Ok(()),
        },
    }
}

//! What the senders share.

use super::Transport;
use crate::component::Port;
use crate::net::Outlet;
use crate::prelude::*;
use crate::services::tls::SSLContextProvider;

properties! {
    pub Destination {
        /// The receiver's name or address.
        host: Env<Text> = key("Hostname").default("localhost").non_empty(),
        /// Its port.
        port: Env<Port> = key("Port"),
        /// The size to ask of the system for the socket's own buffer.
        buffer: Env<DataSize> = key("Max Size of Socket Send Buffer").default("1 MB"),
        /// How long connecting may take, and how long the receiver may take nothing.
        timeout: Env<Duration> = key("Timeout").default("10 seconds"),
    }
}

impl Destination {
    pub(super) fn outlet(
        &self,
        transport: Transport,
        idle: Duration,
        tls: Option<&Service<dyn SSLContextProvider>>,
    ) -> Outlet {
        let mut outlet = match transport {
            Transport::Tcp => Outlet::tcp(&self.host, self.port.0.0, tls.map(|service| service.tls()), *self.timeout),
            Transport::Udp => Outlet::udp(&self.host, self.port.0.0),
        };
        (outlet.idle, outlet.buffer) = (idle, Some(self.buffer.0.0.min(i32::MAX as u64) as usize));
        outlet
    }
}

/// Routes to `success` or, with a penalty and a yield, to `failure`.
pub fn conclude(session: &mut Session, file: FlowFile, outlet: &Outlet, outcome: Result<()>) {
    match outcome {
        Ok(()) => {
            session.report(TransitKind::Send, &file, outlet.uri());
            session.route(file, Relationship::fixed("success"));
        }
        Err(cause) => {
            session.fail_penalized(file, cause);
            session.back_off();
        }
    }
}

use super::Transport;
use super::sending::{Destination, conclude};
use crate::net::Outlet;
use crate::prelude::*;

processor! {
    /// Sends each FlowFile's content as one datagram.
    ///
    /// UDP has no acknowledgement, so a datagram that the receiver is not there for, or has no room for, is lost.
    PutUDP = spec(STANDARD).needs_input();
    properties {
        destination: Destination = group(),
        /// A connection that has been unused for longer is replaced.
        idle: Env<Duration> = key("Idle Connection Expiration").default("15 seconds"),
    }
    relationships {
        /// It was sent, which does not say that it arrived.
        SUCCESS = "success",
        /// It could not be sent, or is over 65,507 bytes.
        FAILURE = "failure",
    }
    state {
        outlet: Option<Outlet>,
    }
}

impl Processor for PutUDP {
    fn start(&mut self, _: &Context) -> Result<()> {
        self.outlet = Some(self.destination.outlet(Transport::Udp, *self.idle, None));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        if let Some(outlet) = &self.outlet
            && let Some(file) = session.take()
        {
            let outcome = outlet.send(file.content()).map_err(Error::Io);
            conclude(session, file, outlet, outcome);
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.outlet = None;
    }
}

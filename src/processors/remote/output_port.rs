use super::{INTERNAL, RemotePort, failed};
use crate::prelude::*;
use crate::site_to_site::{Client, PortKind, stamp};

processor! {
    /// Receives FlowFiles from an output port of a remote instance, which keeps them until they are committed here.
    RemoteOutputPort = spec(INTERNAL).source();
    properties {
        port: RemotePort = group(),
    }
    relationships {
        /// What was received. NiFi gives a port's relationship no name.
        RECEIVED = "",
    }
    state {
        client: Option<Mutex<Client>>,
    }
}

impl Processor for RemoteOutputPort {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.port.check()
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        self.client = self.port.client(PortKind::Output, context)?;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut client) = self.client.as_ref().map(Mutex::lock) else { return Ok(()) };
        let Some(mut transaction) = client.open().map_err(Error::Outside)? else {
            session.back_off();
            return Ok(());
        };
        let files = transaction.receive();
        if !files.as_ref().is_ok_and(|files| !files.is_empty()) {
            client.penalize(transaction.peer.clone());
        }
        let files = files.map_err(|failure| failed(&transaction, failure))?;
        if files.is_empty() && client.should_pause() {
            session.back_off();
            return Ok(());
        }
        session.has_more();
        if files.is_empty() {
            return Ok(());
        }

        let uri = transaction.transit_uri();
        for mut file in files {
            stamp(&mut file, &transaction.peer.hostname, transaction.peer.port);
            file.set("s2s.port.id", transaction.port.as_str());
            session.report(TransitKind::Receive, &file, &uri);
            session.route(file, RECEIVED);
        }
        session.on_commit(move || transaction.confirm().map_err(|failure| failed(&transaction, failure)));
        Ok(())
    }
}

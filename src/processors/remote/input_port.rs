use std::time::Instant;

use super::{INTERNAL, RemotePort, failed};
use crate::prelude::*;
use crate::site_to_site::{Batch, Client, PortKind};

/// NiFi's Batch Duration for sending, where none is set.
const SENDING: Duration = Duration::from_millis(500);

processor! {
    /// Sends FlowFiles to an input port of a remote instance, and lets go of them once that has stored them.
    RemoteInputPort = spec(INTERNAL);
    properties {
        port: RemotePort = group(),
    }
    relationships {}
    state {
        client: Option<Mutex<Client>>,
    }
}

impl Processor for RemoteInputPort {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.port.check()
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        self.client = self.port.client(PortKind::Input, context)?;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut client) = self.client.as_ref().filter(|_| session.waiting() > 0).map(Mutex::lock) else {
            return Ok(());
        };
        let Some(mut transaction) = client.open().map_err(Error::Outside)? else {
            session.log(Level::Debug, "the remote port's destination is full");
            session.back_off();
            return Ok(());
        };

        let (Batch { count, bytes, duration }, began) = (self.port.batch(), Instant::now());
        let (mut sent, mut size) = (Vec::new(), 0);
        let mut batch = std::iter::from_fn(|| {
            let is_over = count.is_some_and(|count| sent.len() as u64 >= count)
                || bytes.is_some_and(|bytes| size >= bytes)
                || (!sent.is_empty() && began.elapsed() >= duration.unwrap_or(SENDING));
            let file = if is_over { None } else { session.take() }?;
            size += file.size();
            sent.push(file);
            sent.last().map(FlowFile::snapshot)
        });
        let outcome = transaction.send(&mut batch);
        if !matches!(outcome, Ok(false)) {
            client.penalize(transaction.peer.clone());
        }
        if outcome.map_err(|failure| failed(&transaction, failure))? && client.should_pause() {
            session.back_off();
        }

        let uri = transaction.transit_uri();
        for file in sent {
            session.report(TransitKind::Send, &file, &uri);
            session.remove(file);
        }
        Ok(())
    }
}

use super::reception::{Listening, Reception, Secured, joined};
use crate::component::Port;
use crate::net::compact_name;
use crate::prelude::*;

processor! {
    /// Makes FlowFiles of the delimited messages that clients send over TCP.
    ///
    /// TCP has no acknowledgement, so what has been sent and not committed is lost in a crash or a stop. A batch is
    /// what is waiting: it does not wait to fill.
    ListenTCP = spec(STANDARD)
        .source()
        .ignores("max-receiving-threads")
        .writes("tcp.sender", "The client's address.")
        .writes("tcp.port", "The port that it was received on.")
        .writes("client.certificate.subject.dn", "The subject of the client's certificate.")
        .writes("client.certificate.issuer.dn", "The issuer of that certificate.");
    properties {
        /// The port.
        port: Env<Port> = key("Port"),
        listening: Listening = group(),
        /// How many messages from one host a FlowFile may have.
        batch: NonZeroU32 = key("Max Batch Size").default("1"),
        /// What ends a message, and stands between those of a batch.
        delimiter: Text = key("Batching Message Delimiter").formerly("Message Delimiter").default("\\n").non_empty(),
        /// How long a client may be silent. With 0, for ever.
        idle: Duration = key("Idle Connection Timeout").formerly("idle-timeout").default("0 seconds"),
        /// It has no effect.
        _pooled: bool = key("Pool Receive Buffers").formerly("pool-receive-buffers").default("True"),
        secured: Secured = group(),
    }
    relationships {
        /// The messages.
        SUCCESS = "success",
    }
    state {
        between: Vec<u8>,
        reception: Option<Reception>,
    }
}

impl Processor for ListenTCP {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.between = super::delimiter(&self.delimiter, *self.listening.charset);
        self.listening.check().and(self.secured.config()).map(drop)
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.reception = Some(self.listening.tcp(*self.port, &self.secured, self.between.clone(), Some(self.idle))?);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(reception) = &self.reception else { return Ok(()) };
        for batch in reception.batches(session, self.batch) {
            let sender = &batch[0].sender;
            let mut file =
                joined(&batch, &self.between).with("tcp.sender", &sender.host).with("tcp.port", reception.port);
            if let Some(names) = &sender.certificate {
                file.set("client.certificate.subject.dn", compact_name(&names.subject));
                file.set("client.certificate.issuer.dn", compact_name(&names.issuer));
            }
            reception.pass(session, file, sender, SUCCESS);
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.reception = None;
    }
}

use super::reception::{Datagrams, Reception, joined};
use crate::prelude::*;

processor! {
    /// Makes FlowFiles of datagrams.
    ///
    /// UDP has no acknowledgement. What comes while the queue and the socket's buffer are full is lost, and in a crash
    /// or a stop so is what has not been committed. A batch is what is waiting: it does not wait to fill.
    ListenUDP = spec(STANDARD)
        .source()
        .writes("udp.sender", "The sender's address, after a slash.")
        .writes("udp.sender.port", "The port that it sent from.")
        .writes("udp.port", "The port that it was received on.");
    properties {
        datagrams: Datagrams = group(),
        /// How many datagrams from one host a FlowFile may have.
        batch: NonZeroU32 = key("Max Batch Size").default("1"),
        /// What stands between those.
        delimiter: Text = key("Batching Message Delimiter").formerly("Message Delimiter").default("\\n").non_empty(),
    }
    relationships {
        /// The datagrams.
        SUCCESS = "success",
    }
    state {
        between: Vec<u8>,
        reception: Option<Reception>,
    }
}

impl Processor for ListenUDP {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.between = super::delimiter(&self.delimiter, *self.datagrams.listening.charset);
        self.datagrams.check()
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.reception = Some(self.datagrams.listen()?);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(reception) = &self.reception else { return Ok(()) };
        for batch in reception.batches(session, self.batch) {
            let sender = &batch[0].sender;
            let file = joined(&batch, &self.between)
                .with("udp.sender", format!("/{}", sender.host))
                .with("udp.sender.port", u32::from(sender.port))
                .with("udp.port", reception.port);
            reception.pass(session, file, sender, SUCCESS);
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.reception = None;
    }
}

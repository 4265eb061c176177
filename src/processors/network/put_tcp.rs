use super::Transport;
use super::sending::{Destination, conclude};
use crate::component::records::{RecordReaderFactory, RecordSetWriterFactory, each_record};
use crate::java::charset::Charset;
use crate::net::Outlet;
use crate::prelude::*;
use crate::services::tls::SSLContextProvider;

const STRATEGY: &str = "Transmission Strategy";
const TRANSMITTED: &str = "record.count.transmitted";

processor! {
    /// Sends each FlowFile's content, or its records, over TCP.
    ///
    /// TCP has no acknowledgement, so what was sent just as the receiver failed may be lost. Unlike in NiFi, a
    /// FlowFile's records are sent only if all can be read, and always on one connection.
    PutTCP = spec(STANDARD).needs_input().writes(TRANSMITTED, "How many records were sent.");
    properties {
        destination: Destination = group(),
        /// A connection that has been unused for longer is replaced.
        idle: Env<Duration> = key("Idle Connection Expiration").default("15 seconds"),
        /// Whether each FlowFile has a connection of its own.
        closes: bool = key("Connection Per FlowFile").default("false"),
        /// The trust and the key for TLS.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service"),
        /// What is sent.
        _strategy: Strategy = key(STRATEGY).default("FLOWFILE_ORIENTED"),
        /// What follows the content. `\n`, `\r` and `\t` stand for those characters.
        delimiter: Option<Expr<Text>> = key("Outgoing Message Delimiter").depends_on(STRATEGY, [Strategy::Content]),
        /// The delimiter's character set.
        charset: Env<Charset> = key("Character Set").default("UTF-8").depends_on(STRATEGY, [Strategy::Content]),
        /// Reads the records.
        reader: Option<Service<dyn RecordReaderFactory>> =
            key("Record Reader").depends_on(STRATEGY, [Strategy::Records]).required(),
        /// Writes them, with nothing around the set.
        writer: Option<Service<dyn RecordSetWriterFactory>> =
            key("Record Writer").depends_on(STRATEGY, [Strategy::Records]).required(),
    }
    relationships {
        /// It was sent.
        SUCCESS = "success",
        /// It could not be sent, or only in part.
        FAILURE = "failure",
    }
    state {
        outlet: Option<Outlet>,
    }
}

choices!(Strategy {
    /// The content as it is.
    Content = "FLOWFILE_ORIENTED" shown "FlowFile-oriented",
    /// Its records.
    Records = "RECORD_ORIENTED" shown "Record-oriented",
});

impl Processor for PutTCP {
    fn start(&mut self, _: &Context) -> Result<()> {
        self.outlet = Some(self.destination.outlet(Transport::Tcp, *self.idle, self.tls.as_ref()));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        if let Some(outlet) = &self.outlet
            && let Some(mut file) = session.take()
        {
            let sent =
                self.message(session, &file).and_then(|(message, count)| Ok(outlet.send(&message).map(|()| count)?));
            if self.closes {
                outlet.close();
            }
            let outcome = sent.map(|count| file.set(TRANSMITTED, count));
            conclude(session, file, outlet, outcome);
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.outlet = None;
    }
}

impl PutTCP {
    /// The bytes to send, and how many records they are.
    fn message(&self, session: &Session, file: &FlowFile) -> Result<(Content, u64)> {
        if let (Some(reader), Some(writer)) = (&self.reader, &self.writer) {
            let mut reader = reader.open(file)?;
            let mut set = writer.create(file.attributes(), reader.schema().clone())?;
            return match each_record(session, &mut *reader, |record| set.write_alone(record))? {
                0 => Ok((Content::default(), 0)),
                count => Ok((set.finish()?.content, count)),
            };
        }
        let Some(delimiter) = &self.delimiter else { return Ok((file.content().clone(), 0)) };
        let delimiter = super::delimiter(&delimiter.eval(file)?, *self.charset);
        Ok((Content::write(|all| file.content().copy_to(all).and_then(|()| all.write_all(&delimiter)))?, 0))
    }
}

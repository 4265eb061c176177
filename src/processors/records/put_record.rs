use crate::component::records::{RecordReaderFactory, RecordSinkService};
use crate::prelude::*;

processor! {
    /// Sends a FlowFile's records to a record sink.
    PutRecord = spec(STANDARD).needs_input();
    properties {
        /// Reads the records.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("put-record-reader"),
        /// Where they go.
        sink: Service<dyn RecordSinkService> = key("Record Destination Service").formerly("put-record-sink"),
        /// Whether the sink is to send a set that has no records.
        even_none: bool =
            key("Include Zero Record Results").formerly("put-record-include-zero-record-results").default("false"),
    }
    relationships {
        /// The records were sent.
        SUCCESS = "success",
        /// The sink failed, and may succeed later.
        RETRY = "retry",
        /// The records could not be read, or the sink refused them. Some may have been sent.
        FAILURE = "failure",
    }
}

impl Processor for PutRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let send = || self.sink.send(&mut *self.reader.open(&file)?, file.attributes(), self.even_none);
        match send() {
            Ok(count) => {
                if count > 0 || self.even_none {
                    session.report(TransitKind::Send, &file, "unknown://");
                }
                session.route(file, SUCCESS);
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(cause @ Error::Outside(_)) => {
                session.log_about(Level::Warn, &file, cause);
                session.route(file, RETRY);
            }
            Err(cause) => session.fail_penalized(file, cause),
        }
        Ok(())
    }
}

use crate::component::records::{Order, RecordIo};
use crate::prelude::*;

processor! {
    /// Reads records in one format and writes them in another, as a stream.
    ///
    /// The writer's schema decides which fields are kept, and their order and types.
    ConvertRecord = RecordIo::rewriting(spec(STANDARD)).pure();
    properties {
        records: RecordIo = group(),
        /// Whether a FlowFile that has no records is passed on or dropped.
        keep_empty: bool = key("Include Zero Record FlowFiles").formerly("include-zero-record-flowfiles").default("true"),
    }
    relationships {
        /// The converted records.
        SUCCESS = "success",
        /// The FlowFile as it came, when a record could not be read or written.
        FAILURE = "failure",
    }
}

impl Processor for ConvertRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.records.rewritten(session, file, Order::Any, |_, _| Ok(()))? {
            Some((file, 0)) if !self.keep_empty => session.remove(file),
            Some((file, _)) => session.route(file, SUCCESS),
            None => {}
        }
        Ok(())
    }
}

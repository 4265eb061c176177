use super::output::{AsRecords, Format};
use super::polling::Polling;
use crate::component::records::RECORD_COUNT;
use crate::prelude::*;

processor! {
    /// Reads the rows of a table that are new since it last looked, with a Record Writer. In all else it is
    /// QueryDatabaseTable.
    QueryDatabaseTableRecord = Polling::described(spec(STANDARD)).writes(RECORD_COUNT, "How many rows it holds.");
    properties {
        polling: Polling = group(),
        records: AsRecords = group(),
    }
    relationships {
        /// The rows.
        _SUCCESS = "success",
    }
}

impl Processor for QueryDatabaseTableRecord {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.polling.check()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.polling.trigger(session, Format::Records(&self.records))
    }
}

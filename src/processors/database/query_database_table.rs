use super::output::{AsAvro, Format};
use super::polling::Polling;
use crate::prelude::*;
use crate::record::avro::Codec;

processor! {
    /// Reads the rows of a table that are new since it last looked, as an Avro data file.
    ///
    /// With no maximum-value column it reads the whole table each time. The state commits with the FlowFiles.
    QueryDatabaseTable = Polling::described(spec(STANDARD));
    properties {
        polling: Polling = group(),
        avro: AsAvro = group(),
    }
    relationships {
        /// The rows.
        _SUCCESS = "success",
    }
}

impl Processor for QueryDatabaseTable {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.polling.check()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.polling.trigger(session, Format::Avro(&self.avro, Codec::Null))
    }
}

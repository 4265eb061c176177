use super::execution::Execution;
use super::output::{AsRecords, Format};
use crate::component::records::RECORD_COUNT;
use crate::prelude::*;

processor! {
    /// Runs a statement, and writes its rows with a Record Writer. In all else it is ExecuteSQL.
    ///
    /// Unlike in NiFi, every field may be null, since an outer join makes it so whatever its column says.
    ExecuteSQLRecord = Execution::described(spec(STANDARD)).writes(RECORD_COUNT, "How many rows it holds.");
    properties {
        execution: Execution = group(),
        records: AsRecords = group(),
    }
    relationships {
        /// The results.
        _SUCCESS = "success",
        /// The incoming FlowFile, penalized, when the statement failed.
        _FAILURE = "failure",
    }
    state {
        has_input: bool,
    }
}

impl Processor for ExecuteSQLRecord {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.has_input = config.configuration().has_input;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.execution.trigger(session, self.has_input, Format::Records(&self.records), false)
    }
}

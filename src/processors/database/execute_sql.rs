use super::execution::Execution;
use super::output::{AsAvro, Format};
use crate::component::records::AvroCompression;
use crate::prelude::*;

processor! {
    /// Runs a statement, and writes its rows as an Avro data file.
    ///
    /// With no incoming connection it runs on its schedule. Each `?` in the statement takes its value from
    /// `sql.args.N.value`, as the JDBC type whose number is `sql.args.N.type`. Rows are streamed, so a result may be larger
    /// than memory.
    ExecuteSQL = Execution::described(spec(STANDARD));
    properties {
        execution: Execution = group(),
        avro: AsAvro = group(),
        /// How the file's blocks are compressed.
        compression: AvroCompression = key("Compression Format").formerly("compression-format").default("NONE"),
        /// What becomes of the FlowFile when the statement has no result, as an `UPDATE` has none.
        content: ContentStrategy = key("Content Output Strategy").default("EMPTY"),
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

choices!(ContentStrategy {
    /// Its content becomes a result with no rows.
    Empty = "EMPTY" shown "Empty",
    /// It stays as it is.
    Original = "ORIGINAL" shown "Original",
});

impl Processor for ExecuteSQL {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.has_input = config.configuration().has_input;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let codec = self.compression.codec();
        let keeps_content = self.content == ContentStrategy::Original;
        self.execution.trigger(session, self.has_input, Format::Avro(&self.avro, codec), keeps_content)
    }
}

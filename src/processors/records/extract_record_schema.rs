use crate::component::records::{RECORD_ERROR, RecordReaderFactory, fail_records};
use crate::prelude::*;

const AVRO_SCHEMA: &str = "avro.schema";

processor! {
    /// Puts the schema that a reader finds for a FlowFile into an attribute, so that later readers need not infer it.
    ExtractRecordSchema = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(AVRO_SCHEMA, "The schema, in Avro's form.")
        .writes(RECORD_ERROR, "On failure, the cause.");
    properties {
        /// Finds the schema.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("record-reader"),
        /// Has no effect: Headrace needs no cache here.
        _cache_size: NonZeroU32 = key("Schema Cache Size").formerly("cache-size").default("10"),
    }
    relationships {
        /// The FlowFile with its schema.
        SUCCESS = "success",
        /// The FlowFile, when the reader finds no schema.
        FAILURE = "failure",
    }
}

impl Processor for ExtractRecordSchema {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.reader.open(&file).map(|reader| reader.schema().to_avro().to_string()) {
            Ok(schema) => session.route(file.with(AVRO_SCHEMA, schema), SUCCESS),
            Err(error) => fail_records(session, file, error)?,
        }
        Ok(())
    }
}

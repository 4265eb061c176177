//! The record sinks that need no outside service.

use crate::component::LogLevel;
use crate::component::records::{RecordSetWriterFactory, RecordSinkService};
use crate::prelude::*;
use crate::record::{Record, RecordReader};

const BUNDLE: &str = "nifi-record-sink-service-nar";
const SINK_NAME: &str = "record.sink.name";

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    LoggingRecordSink::TYPE,
    RecordSinkServiceLookup::TYPE,
];

service! {
    /// Logs each record as a message of its own.
    ///
    /// Unlike in NiFi, a message has no separator left over from the record before, and has a header if the writer
    /// writes one.
    LoggingRecordSink = spec("org.apache.nifi.record.sink").bundle(BUNDLE);
    provides [dyn RecordSinkService];
    properties {
        /// Turns a record into text.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-sink-record-writer"),
        /// The level of the messages.
        level: LogLevel = key("Log Level").formerly("logsink-log-level").default("INFO"),
        context: Arc<Context> = group(),
    }
}

impl ControllerService for LoggingRecordSink {}

impl RecordSinkService for LoggingRecordSink {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, _: bool) -> Result<u64> {
        let level = self.level.level();
        let (mut record, mut count) = (Record::default(), 0);
        while records.read(&mut record)? {
            if self.context.is_cancelled() {
                return Err(Error::Cancelled);
            }
            count += 1;
            if let Some(level) = level.filter(|level| self.context.logs(*level)) {
                let mut set = self.writer.create(attributes, records.schema().clone())?;
                set.write_alone(&record)?;
                self.context.log(level, String::from_utf8_lossy(&set.finish()?.content.bytes()?).trim_end());
            }
        }
        Ok(count)
    }
}

service! {
    /// Chooses a sink for each FlowFile by its attribute `record.sink.name`.
    RecordSinkServiceLookup = spec("org.apache.nifi.record.sink.lookup").bundle(BUNDLE);
    provides [dyn RecordSinkService];
    properties {
        /// One sink: the key is its name here.
        sinks: Dynamic<Service<dyn RecordSinkService>> = dynamic(),
    }
}

impl ControllerService for RecordSinkServiceLookup {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.sinks.is_empty() {
            return Err(Cause::invalid("there is no sink to choose", "add a property for each, with its name"));
        }
        Ok(())
    }
}

impl RecordSinkService for RecordSinkServiceLookup {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, even_none: bool) -> Result<u64> {
        let name = attributes.get(SINK_NAME).unwrap_or_default();
        match self.sinks.iter().find(|sink| sink.name == name) {
            Some(sink) => sink.value.send(records, attributes, even_none),
            None => Err(Error::data(format_args!("{SINK_NAME} is {name:?}, and no sink has that name"))),
        }
    }
}

use crate::component::Port;
use crate::component::records::{RecordSetWriterFactory, RecordSinkService};
use crate::net::Outlet;
use crate::prelude::*;
use crate::record::{Record, RecordReader};

service! {
    /// Sends each record as a datagram.
    ///
    /// UDP has no acknowledgement, so a datagram that the receiver is not there for, or has no room for, is lost.
    ///
    /// Unlike in NiFi, a datagram has no separator left over from the record before, and has a header if the writer
    /// writes one.
    UDPEventRecordSink = spec("org.apache.nifi.record.sink.event").bundle("nifi-record-sink-service-nar");
    provides [dyn RecordSinkService];
    properties {
        /// The receiver's name or address.
        host: Env<Text> = key("Hostname").formerly("hostname").non_blank(),
        /// Its port.
        port: Env<Port> = key("Port").formerly("port"),
        /// Turns a record into bytes.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-sink-record-writer"),
        /// It has no effect.
        _threads: Env<NonZeroU32> = key("Sender Threads").formerly("sender-threads").default("2"),
    }
}

impl ControllerService for UDPEventRecordSink {}

impl RecordSinkService for UDPEventRecordSink {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, _: bool) -> Result<u64> {
        let (outlet, mut record, mut count) = (Outlet::udp(&self.host, self.port.0.0), Record::default(), 0);
        while records.read(&mut record)? {
            let mut set = self.writer.create(attributes, records.schema().clone())?;
            set.write_alone(&record)?;
            outlet.send(&set.finish()?.content).map_err(|error| match error.kind() {
                std::io::ErrorKind::InvalidInput => Error::data(error),
                _ => Error::outside(error),
            })?;
            count += 1;
        }
        Ok(count)
    }
}

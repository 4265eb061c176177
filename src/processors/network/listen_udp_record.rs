use super::reception::{Datagrams, Message, Reception};
use crate::component::records::{RECORD_COUNT, RecordReaderFactory, RecordSetWriterFactory};
use crate::prelude::*;
use crate::record::Record;

processor! {
    /// Reads each datagram as records, and writes those of one host together.
    ///
    /// UDP has no acknowledgement. What comes while the queue and the socket's buffer are full is lost, and in a crash
    /// or a stop so is what has not been committed.
    ///
    /// A batch is what is waiting: it does not wait to fill. Unlike in NiFi, datagrams whose records cannot be written
    /// go to `parse.failure` too, and are not lost.
    ListenUDPRecord = spec(STANDARD)
        .source()
        .writes("udp.sender", "The sender's address, after a slash.")
        .writes("udp.port", "The port that it was received on.")
        .writes(RECORD_COUNT, "How many records were written.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        datagrams: Datagrams = group(),
        /// It has no effect.
        _poll_timeout: Duration = key("Poll Timeout").formerly("poll-timeout").default("50 ms"),
        /// How many datagrams a FlowFile may be made of.
        batch: NonZeroU32 = key("Batch Size").formerly("batch-size").default("1000"),
        /// Reads a datagram.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("record-reader"),
        /// Writes the records, in the schema of a batch's first.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-writer"),
    }
    relationships {
        /// The records.
        SUCCESS = "success",
        /// A datagram that gave no records.
        PARSE_FAILURE = "parse.failure",
    }
    state {
        reception: Option<Reception>,
    }
}

impl Processor for ListenUDPRecord {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.datagrams.check()
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.reception = Some(self.datagrams.listen()?);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(reception) = &self.reception else { return Ok(()) };
        for batch in reception.batches(session, self.batch) {
            let sender = &batch[0].sender;
            let pass = |session: &mut Session, file: FlowFile, relationship| {
                let file = file.with("udp.sender", format!("/{}", sender.host)).with("udp.port", reception.port);
                reception.pass(session, file, sender, relationship);
            };
            let fail = |session: &mut Session, message: &Message, cause: &Error| {
                session.log(Level::Error, format_args!("a datagram from {}: {cause}", sender.host));
                session.count(Text::new_static("Parse Failures"), 1);
                pass(session, FlowFile::new(message.bytes.clone()), PARSE_FAILURE);
            };
            let (mut readable, mut records) = (Vec::new(), Vec::new());
            for message in &batch {
                match self.read(message) {
                    Ok(own) => {
                        readable.push(message);
                        records.extend(own);
                    }
                    Err(cause) => fail(session, message, &cause),
                }
            }
            match records.first().map(|first| self.write(first, &records)) {
                Some(Ok(file)) => pass(session, file, SUCCESS),
                Some(Err(cause)) => readable.iter().for_each(|message| fail(session, message, &cause)),
                None => {}
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.reception = None;
    }
}

impl ListenUDPRecord {
    fn read(&self, message: &Message) -> Result<Vec<Record>> {
        let mut reader = self.reader.open(&FlowFile::new(message.bytes.clone()))?;
        let (mut record, mut records) = (Record::default(), Vec::new());
        while reader.read(&mut record)? {
            records.push(std::mem::take(&mut record));
        }
        if records.is_empty() { Err(Error::data("it has no record")) } else { Ok(records) }
    }

    fn write(&self, first: &Record, records: &[Record]) -> Result<FlowFile> {
        let mut file = FlowFile::new("");
        let mut set = self.writer.open(file.attributes(), first.schema())?;
        records.iter().try_for_each(|record| set.write(record))?;
        set.finish_into(&mut file).map(|_| file)
    }
}

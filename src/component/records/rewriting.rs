//! Passes each record of a FlowFile through a change, from a reader to a writer.

use super::{LARGE, RECORD_COUNT, RECORD_ERROR, RecordReaderFactory, RecordSet, RecordSetWriterFactory};
use super::{ahead, each_record, fail_records};
use crate::component::{Relationship, Result, Service, Session, Spec, key, properties};
use crate::flowfile::{FlowFile, MIME_TYPE, Text};
use crate::record::{Record, rewrite_in_parts};

/// How a change must be given the records after the first.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// One after another, because it counts them.
    Strict,
    /// In any order, so that clones of it can work on several cores.
    Any,
}

properties! {
    /// The reader and the writer, under the keys that most record processors use.
    pub RecordIo {
        /// Reads the incoming records.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("record-reader"),
        /// Writes the outgoing records.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-writer"),
    }
}

impl RecordIo {
    /// Declares what [`RecordIo::rewrite`] needs and writes.
    pub fn rewriting(spec: Spec) -> Spec {
        spec.needs_input()
            .writes(RECORD_COUNT, "How many records were written.")
            .writes(MIME_TYPE, "The writer's media type.")
            .writes(RECORD_ERROR, "On failure, the cause.")
    }

    /// Passes each record through `change`, and routes the result to `success`. On any error the FlowFile goes to
    /// `failure` as it came, with `record.error.message`.
    pub fn rewrite(
        &self,
        session: &mut Session,
        file: FlowFile,
        order: Order,
        change: impl FnMut(&mut Record, &FlowFile) -> Result<()> + Clone + Send,
    ) -> Result<()> {
        if let Some((file, _)) = self.rewritten(session, file, order, change)? {
            session.route(file, Relationship::fixed("success"));
        }
        Ok(())
    }

    /// [`RecordIo::rewrite`] for a caller that routes the result: the FlowFile and its count, unless it failed.
    pub fn rewritten(
        &self,
        session: &mut Session,
        mut file: FlowFile,
        order: Order,
        change: impl FnMut(&mut Record, &FlowFile) -> Result<()> + Clone + Send,
    ) -> Result<Option<(FlowFile, u64)>> {
        match self.copy(session, &file, order, change).and_then(|records| records.finish_into(&mut file)) {
            Ok(count) => {
                session.count(Text::new_static("Records Processed"), count as i64);
                Ok(Some((file, count)))
            }
            Err(error) => fail_records(session, file, error).map(|()| None),
        }
    }

    /// The schema to write comes from the first record after its change, as in NiFi.
    fn copy(
        &self,
        session: &Session,
        file: &FlowFile,
        order: Order,
        mut change: impl FnMut(&mut Record, &FlowFile) -> Result<()> + Clone + Send,
    ) -> Result<RecordSet> {
        let (mut reader, mut first) = (self.reader.open(file)?, Record::default());
        if !reader.read(&mut first)? {
            return self.writer.open(file.attributes(), reader.schema());
        }
        change(&mut first, file)?;
        let mut records = self.writer.open(file.attributes(), first.schema())?;
        records.write(&first)?;

        if order == Order::Any
            && file.size() >= LARGE
            && let (Some(source), Some(writer)) = (reader.divisible(), records.writer.as_text())
        {
            let (context, mut change) = (session.context(), change.clone());
            let change = move |record: &mut Record| !context.is_cancelled() && change(record, file).is_ok();
            let progress = rewrite_in_parts(&*source, writer, change)?;
            records.count += progress.records;
            if progress.is_complete {
                return Ok(records);
            }
        }
        let mut done = 1..records.count;
        each_record(session, &mut *ahead(reader, file)?, |record| match done.next() {
            Some(_) => Ok(()),
            None => change(record, file).and_then(|()| records.write(record)),
        })?;
        Ok(records)
    }
}

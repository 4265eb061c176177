use crate::component::records::{Finished, RECORD_COUNT, RecordIo, each_record};
use crate::prelude::*;

processor! {
    /// Splits a FlowFile's records among several FlowFiles.
    ///
    /// With one record per split, JSON is written as an object, not as an array of one.
    ///
    /// Unlike NiFi, a value that cannot be converted sends the FlowFile to `failure` rather than back to its queue.
    SplitRecord = Fragments::described(spec(STANDARD))
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records the split has.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// The most records in one split.
        per_split: Expr<i32> = key("Records Per Split").check(|text| match text.contains("${") {
            true => Ok(()),
            false => NonZeroU32::parse(text).map(drop),
        }),
    }
    relationships {
        /// The splits, numbered from 0.
        SPLITS = "splits",
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// The FlowFile, when a record could not be read or written. No split of it is sent.
        FAILURE = "failure",
    }
}

impl Processor for SplitRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let per_split = self.per_split.eval(&file)?.max(1).unsigned_abs().into();
        let splits = match self.split(session, &file, per_split) {
            Ok(splits) => splits,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        let fragments = Fragments::new(&file, splits.len());
        session.count(Text::new_static("Records Split"), splits.iter().map(|split| split.count as i64).sum());
        for (index, split) in splits.into_iter().enumerate() {
            session.route(split.fill(fragments.part(index, Content::default())), SPLITS);
        }
        session.route(fragments.mark(file), ORIGINAL);
        Ok(())
    }
}

impl SplitRecord {
    fn split(&self, session: &Session, file: &FlowFile, per_split: u64) -> Result<Vec<Finished>> {
        let mut reader = self.records.reader.open_ahead(file)?;
        let schema = self.records.writer.schema(file.attributes(), reader.schema())?;
        let (mut splits, mut open) = (Vec::new(), None);
        each_record(session, &mut *reader, |record| {
            let split = match &mut open {
                Some(split) => split,
                None => open.insert(self.records.writer.create(file.attributes(), schema.clone())?),
            };
            if per_split == 1 { split.write_alone(record) } else { split.write(record) }?;
            splits.extend(open.take_if(|split| split.count() == per_split).map(Finished::of).transpose()?);
            Ok(())
        })?;
        splits.extend(open.map(Finished::of).transpose()?);
        Ok(splits)
    }
}

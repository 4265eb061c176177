use indexmap::IndexMap;

use super::paths;
use crate::component::records::{Finished, RECORD_COUNT, RecordIo, RecordSet, each_record};
use crate::prelude::*;
use crate::record::path::{RecordPath, Selected};
use crate::record::{Record, Value};

processor! {
    /// Groups a FlowFile's records by the values of RecordPaths, and makes a FlowFile of each group.
    ///
    /// Unlike NiFi, which has no fixed order, it numbers the groups in the order of their first records.
    PartitionRecord = Fragments::described(spec(STANDARD))
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records the group has.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// A RecordPath to group by. The key names an attribute, which gets the group's value if that is one scalar.
        keys: Dynamic<Expr<RecordPath>> = dynamic(),
    }
    relationships {
        /// A FlowFile for each group.
        SUCCESS = "success",
        /// The FlowFile that was partitioned.
        ORIGINAL = "original",
        /// The FlowFile, when a record could not be read or written. No group of it is sent.
        FAILURE = "failure",
    }
}

impl Processor for PartitionRecord {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        paths::require_one(&self.keys)
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let groups = match self.partition(session, &file) {
            Ok(groups) => groups,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        let fragments = Fragments::new(&file, groups.len());
        for (index, (attributes, records)) in groups.into_iter().enumerate() {
            session.count(Text::new_static("Record Processed"), records.count as i64);
            let part = fragments.part(index, Content::default());
            let part = attributes.into_iter().fold(part, |part, (name, value)| part.with(name, value));
            session.route(records.fill(part), SUCCESS);
        }
        session.route(file, ORIGINAL);
        Ok(())
    }
}

type Labels = Vec<(Text, Text)>;

impl PartitionRecord {
    fn partition(&self, session: &Session, file: &FlowFile) -> Result<Vec<(Labels, Finished)>> {
        let paths = paths::evaluate(&self.keys, file)?;
        let mut reader = self.records.reader.open_ahead(file)?;
        let schema = self.records.writer.schema(file.attributes(), reader.schema())?;
        let (mut groups, mut key) =
            (IndexMap::<Vec<u8>, (Labels, RecordSet), foldhash::fast::RandomState>::default(), Vec::new());
        each_record(session, &mut *reader, |record| {
            key.clear();
            for path in &paths {
                path.select(record)?.iter().for_each(|field| encode(field, &mut key));
                key.push(END_OF_PATH);
            }
            if let Some((_, records)) = groups.get_mut(&key) {
                return records.write(record);
            }
            let mut records = self.records.writer.create(file.attributes(), schema.clone())?;
            records.write(record)?;
            groups.insert(key.clone(), (self.labels(&paths, record)?, records));
            Ok(())
        })?;
        groups.into_values().map(|(labels, records)| Ok((labels, Finished::of(records)?))).collect()
    }

    fn labels(&self, paths: &[RecordPath], record: &Record) -> Result<Labels> {
        let mut labels = Vec::new();
        for (property, path) in self.keys.iter().zip(paths) {
            if let [field] = &path.select(record)?[..]
                && !is_container(&field.value())
            {
                labels.extend(field.text().map(|text| (property.name.clone(), text.into_text())));
            }
        }
        Ok(labels)
    }
}

// No text in UTF-8 has these bytes, so different values never run together into one key.
const END_OF_VALUE: u8 = 0xFE;
const END_OF_PATH: u8 = 0xFF;

fn encode(field: &Selected, key: &mut Vec<u8>) {
    match &*field.value() {
        Value::Null => {}
        value if is_container(value) => key.extend(value.to_json().to_string().bytes()),
        scalar => {
            key.push(scalar.data_type().rank());
            key.extend_from_slice(field.text().unwrap_or_default().as_bytes());
        }
    }
    key.push(END_OF_VALUE);
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::Bytes(_) | Value::Array(_) | Value::Map(_) | Value::Record(_))
}

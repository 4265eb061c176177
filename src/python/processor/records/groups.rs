//! The FlowFiles that one input's records become: one for each relationship and partition.

use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::component::records::{RecordSet, RecordSetWriterFactory};
use crate::component::{Level, Relationship, Result, Session};
use crate::flowfile::{Content, FlowFile, Text};
use crate::python::processor::protocol::Output;
use crate::record::{DataType, Record, RecordReader, Schema, Value};

type Partition = Vec<(Text, Text)>;

/// In the order of their first records.
#[derive(Default)]
pub struct Groups(IndexMap<(Text, Partition), Group>);

struct Group {
    records: RecordSet,
    /// The schema that the writer took from the first record, until a later one is found not to fit it.
    inherited: Option<Arc<Schema>>,
}

impl Groups {
    /// Adds records to the group that the output names. Its attributes are the partition.
    pub fn write(
        &mut self,
        Output { relationship, attributes: mut partition, .. }: Output,
        records: &mut dyn RecordReader,
        writer: &dyn RecordSetWriterFactory,
        input: &FlowFile,
        session: &Session,
    ) -> Result<()> {
        let mut record = Record::default();
        if !records.read(&mut record)? {
            return Ok(());
        }
        partition.sort();
        let group = match self.0.entry((relationship, partition)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let schema = writer.schema(input.attributes(), record.schema())?;
                let inherited = (schema == *record.schema()).then(|| schema.clone());
                entry.insert(Group { records: writer.create(input.attributes(), schema)?, inherited })
            }
        };
        loop {
            if let Some(name) = group.inherited.as_ref().and_then(|schema| damaged(&record, schema)) {
                let warning = format_args!(
                    "field {name:?} is left out or rounded, because a group's first record fixes its schema; \
                     give every record the same fields and types, or give the Record Writer a schema"
                );
                session.log_about(Level::Warn, input, warning);
                group.inherited = None;
            }
            group.records.write(&record)?;
            if !records.read(&mut record)? {
                return Ok(());
            }
        }
    }

    /// The input's children with their relationships, and how many records they hold.
    pub fn finish(self, input: &FlowFile) -> Result<(Vec<(FlowFile, Relationship)>, u64)> {
        let (mut children, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for ((relationship, partition), group) in self.0 {
            let mut child = input.child(Content::default());
            count += group.records.finish_into(&mut child)?;
            partition.into_iter().for_each(|(name, value)| child.set(name, value));
            children.push((child, Relationship::named(relationship)));
        }
        Ok((children, count))
    }
}

/// A field whose value a writer with this schema would lose without an error.
fn damaged<'a>(record: &'a Record, schema: &Schema) -> Option<&'a Text> {
    if std::ptr::eq(&**record.schema(), schema) {
        return None;
    }
    record.given().find_map(|(name, value)| match (value, schema.field(name).map(|field| &field.data_type)) {
        (Value::Null, _) => None,
        (_, None) => Some(name),
        (Value::Record(nested), Some(DataType::Record(schema))) => damaged(nested, schema),
        (Value::Double(number), Some(data_type)) => (data_type.is_integer() && number.fract() != 0.0).then_some(name),
        _ => None,
    })
}

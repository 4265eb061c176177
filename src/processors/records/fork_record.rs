use indexmap::IndexMap;

use super::paths;
use crate::component::records::{Finished, RECORD_COUNT, RecordIo, RecordSet, each_record};
use crate::prelude::*;
use crate::record::path::{RecordPath, Selected};
use crate::record::{DataType, Record, Schema, Value};

processor! {
    /// Makes a record for each element of an array within a record.
    ///
    /// Unlike NiFi, when it splits on several arrays, each of the others stays whole. It also forks an array whose
    /// field or elements have several inferred types, where NiFi may fail or pass over it.
    ForkRecord = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records were made.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// What each new record is.
        mode: Mode = key("Mode").formerly("fork-mode").default("split"),
        /// Whether an extracted record takes the values that it lacks from the records around it, the nearest first.
        with_parents: bool = key("Include Parent Fields").formerly("include-parent-fields").default("false"),
        /// A RecordPath to an array. The key is only a label.
        arrays: Dynamic<Expr<Text>> =
            dynamic().check(|text| if text.contains("${") { Ok(()) } else { Ok(RecordPath::parse(text).map(drop)?) }),
    }
    relationships {
        /// One FlowFile with all the new records.
        FORK = "fork",
        /// The FlowFile that they came from.
        ORIGINAL = "original",
        /// The FlowFile, when a record could not be read or written.
        FAILURE = "failure",
    }
}

choices!(Mode {
    /// The element itself, if it is a record.
    Extract = "extract" shown "Extract",
    /// The whole record, with only that element in the array.
    Split = "split" shown "Split",
});

impl Processor for ForkRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let (read, forks) = match self.fork(session, &file) {
            Ok(outcome) => outcome,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        session.count(Text::new_static("Records Processed"), read as i64);
        session.count(Text::new_static("Records Generated"), forks.count as i64);
        session.route(forks.fill(file.child(Content::default())), FORK);
        session.route(file, ORIGINAL);
        Ok(())
    }
}

impl ForkRecord {
    /// How many records were read, and those made of them.
    fn fork(&self, session: &Session, file: &FlowFile) -> Result<(u64, Finished)> {
        let (paths, mut reader) = (self.paths(file)?, self.records.reader.open_ahead(file)?);
        let (writer, attributes, read_schema) = (&self.records.writer, file.attributes(), reader.schema().clone());
        let mut open = None;
        let read = each_record(session, &mut *reader, |record| {
            let (schema, forks) = match &mut open {
                Some(open) => open,
                None => {
                    let schema = match writer.schema(attributes, &read_schema)? {
                        own if own != read_schema => own,
                        _ => writer.schema(attributes, &self.natural_schema(&paths, record)?)?,
                    };
                    open.insert((schema.clone(), writer.create(attributes, schema)?))
                }
            };
            paths.iter().try_for_each(|path| match self.mode {
                Mode::Split => split(path, record, forks),
                Mode::Extract => self.extract(path, record, schema, forks),
            })
        })?;
        let forks = open.map_or_else(|| writer.open(attributes, &read_schema), |(_, forks)| Ok(forks))?;
        Ok((read, Finished::of(forks)?))
    }

    /// A property whose expression gives nothing is passed over.
    fn paths(&self, file: &FlowFile) -> Result<Vec<RecordPath>> {
        let mut paths = Vec::new();
        for property in paths::in_nifi_order(&self.arrays) {
            let text = property.value.eval(file)?;
            if !text.trim().is_empty() {
                paths.push(RecordPath::parse(&text).map_err(Error::data)?);
            }
        }
        Ok(paths)
    }

    /// The schema for a writer to inherit.
    fn natural_schema(&self, paths: &[RecordPath], first: &Record) -> Result<Arc<Schema>> {
        if self.mode == Mode::Split {
            return Ok(first.schema().clone());
        }
        let mut fields = IndexMap::new();
        for path in paths {
            for array in path.probe(first)? {
                let options = array.value().choose(array.data_type()).into_iter().chain(array.data_type().options());
                let Some(schema) = options.filter_map(DataType::element).find_map(DataType::schema) else {
                    continue;
                };
                fields.extend(schema.fields().iter().map(|field| (field.name.clone(), field.clone())));
                for (inner, outer) in lineage(&array).filter(|_| self.with_parents) {
                    let around = outer.schema();
                    for field in around.iter().flat_map(|schema| schema.fields()).filter(|field| field.name != inner) {
                        fields.entry(field.name.clone()).or_insert_with(|| field.clone());
                    }
                }
            }
        }
        Ok(Schema::new(fields.into_values())?)
    }

    fn extract(&self, path: &RecordPath, record: &Record, schema: &Arc<Schema>, forks: &mut RecordSet) -> Result<()> {
        for array in path.select(record)? {
            let parents: Vec<_> = lineage(&array).filter_map(|(_, outer)| outer.record()).collect();
            let Value::Array(items) = &*array.value() else {
                continue;
            };
            for element in items.iter().filter_map(Value::as_record) {
                if !self.with_parents {
                    forks.write(element)?;
                    continue;
                }
                let values = schema.fields().iter().map(|field| {
                    let sources = std::iter::once(&element).chain(&parents);
                    let mut values = sources.flat_map(|source| field.names().map(|name| source.get(name)));
                    values.find(|value| !value.is_null()).cloned().unwrap_or_default()
                });
                forks.write(&Record::new(schema.clone(), values.collect()))?;
            }
        }
        Ok(())
    }
}

/// What lies around a field, from the nearest outwards, each with the name of what it holds of the way there.
fn lineage<'a>(field: &Selected<'a>) -> impl Iterator<Item = (Text, Selected<'a>)> + use<'a> {
    let outward = |inner: &Selected<'a>| Some((Text::new(inner.name()), inner.parent()?));
    std::iter::successors(outward(field), move |(_, inner)| outward(inner))
}

fn split(path: &RecordPath, record: &mut Record, forks: &mut RecordSet) -> Result<()> {
    let arrays: Vec<_> = path.select(record)?.into_iter().map(|array| (array.place(), array.into_typed())).collect();
    for (place, (array, data_type)) in arrays {
        let Value::Array(items) = &array else {
            continue;
        };
        // An array of one is split too: its record counts as changed, and is written by its schema.
        place.set(record, Value::Null, &data_type)?;
        for item in items {
            place.set(record, vec![item.clone()].into(), &data_type)?;
            forks.write(record)?;
        }
        place.set(record, array, &data_type)?;
    }
    Ok(())
}

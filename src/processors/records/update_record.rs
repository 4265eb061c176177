use super::paths::Target;
use crate::component::records::{Order, RecordIo};
use crate::prelude::*;
use crate::record::path::{Place, RecordPath, Selected, Selection, set_field};
use crate::record::{DataType, Field, Record, Schema, Value};

processor! {
    /// Sets fields of each record, to text or to what a RecordPath gives.
    ///
    /// A field that the schema lacks is added, after all the properties have been applied, so no property sees
    /// another's new field. The writer's schema, if it is inherited, is that of the first record after its update.
    ///
    /// A field's type is widened to take the new value. But a value for an element of an array or a map, or for a
    /// column read from CSV, is converted to the type that is there, and fails the FlowFile if it cannot be.
    ///
    /// Unlike NiFi, it leaves a record alone when a path leads into a null record, fails a literal for the path `/`,
    /// and writes a computed record or array as such where NiFi writes Java's text for it. It also goes on where NiFi
    /// may fail: on a new field that nothing was selected for, a value of another type than its field's default, a
    /// path into what is no record or array, and an XML record with none of its schema's fields.
    UpdateRecord = RecordIo::rewriting(spec(STANDARD)).pure();
    properties {
        records: RecordIo = group(),
        /// What the values of the other properties are.
        strategy: Strategy = key("Replacement Value Strategy").formerly("replacement-value-strategy").default("literal-value"),
        /// One update: the key is a RecordPath to the fields, and the value is what they get.
        updates: Dynamic<Expr<Text>> = dynamic(),
    }
    relationships {
        /// The updated records.
        SUCCESS = "success",
        /// The FlowFile as it came, when a record could not be read, updated or written.
        FAILURE = "failure",
    }
    state {
        targets: Vec<Target>,
        /// For each target, its value as a path, where that is the same for every FlowFile.
        fixed_sources: Vec<Option<RecordPath>>,
    }
}

choices!(Strategy {
    /// Text. Its expressions also see `field.name`, `field.type`, `field.value` and `record.index`, counted from 1.
    Literal = "literal-value" shown "Literal Value",
    /// A RecordPath, in which `.` is the field being set. If it selects several fields, they make a record.
    Path = "record-path-value" shown "Record Path Value",
});

impl Processor for UpdateRecord {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.targets = Target::all(&self.updates, config)?;
        self.fixed_sources =
            self.targets.iter().map(|target| RecordPath::parse(target.value.constant()?).ok()).collect();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let (mut sources, mut changes, mut variables) = (Vec::new(), Changes::default(), Attributes::default());
        let order = if self.strategy == Strategy::Path { Order::Any } else { Target::order(&self.targets) };
        let (mut number, mut buffer) = (0, String::new());
        self.records.rewrite(session, file, order, move |record, file| {
            number += 1;
            if number == 1 && self.strategy == Strategy::Path {
                sources = self.sources(file)?;
            }
            for (index, target) in self.targets.iter().enumerate() {
                let mut value_for = |field: &Selected, record: &Record, is_root| match sources.get(index) {
                    Some(source) => replacement(source, record, field, is_root),
                    None => Ok((target.text(field, number, file, &mut variables)?.into(), DataType::String)),
                };
                if let Some(position) = target.path.position(record) {
                    if matches!(record.schema().fields()[position].data_type, DataType::String)
                        && let Some(text) = sources.get(index).and_then(|source| source.plain_text(record, &mut buffer))
                    {
                        record.set_text_at(position, text);
                        continue;
                    }
                    let (value, data_type) = value_for(&Selected::own(record, position), record, false)?;
                    set_field(record, position, value, &data_type)?;
                    continue;
                }
                let fields = target.path.select(record)?;
                for field in &fields {
                    let place = field.place();
                    let (value, data_type) = value_for(field, record, place.is_root())?;
                    changes.push(place, value, data_type);
                }
                drop(fields);
                apply(&mut changes.to_known, record)?;
            }
            apply(&mut changes.to_new, record)
        })
    }
}

impl UpdateRecord {
    fn sources(&self, file: &FlowFile) -> Result<Vec<RecordPath>> {
        let source = |(target, fixed): (&Target, &Option<RecordPath>)| match fixed {
            Some(source) => Ok(source.clone()),
            None => RecordPath::parse(&target.value.evaluate(file)?)
                .map_err(|error| Error::data(format_args!("property {:?}: {error}", target.path.as_str()))),
        };
        self.targets.iter().zip(&self.fixed_sources).map(source).collect()
    }
}

type Change = (Place, Value, DataType);

/// What has been worked out from a record, to be stored once nothing borrows it.
#[derive(Clone, Default)]
struct Changes {
    to_known: Vec<Change>,
    to_new: Vec<Change>,
}

impl Changes {
    #[inline]
    fn push(&mut self, place: Place, value: Value, data_type: DataType) {
        let list = if place.is_new() { &mut self.to_new } else { &mut self.to_known };
        list.push((place, value, data_type));
    }
}

#[inline]
fn apply(changes: &mut Vec<Change>, record: &mut Record) -> Result<()> {
    for (place, value, data_type) in changes.drain(..) {
        match value {
            value if !place.is_root() => place.set(record, value, &data_type)?,
            Value::Record(whole) => *record = *whole,
            Value::Null => {}
            _ => return Err(Error::data("only a Record Path Value can replace the whole record")),
        }
    }
    Ok(())
}

#[inline]
fn replacement<'a>(
    source: &'a RecordPath,
    record: &'a Record,
    field: &Selected<'a>,
    needs_record: bool,
) -> Result<(Value, DataType)> {
    let mut found = Selection::new();
    source.select_into(record, Some(field), &mut found)?;
    let is_whole = matches!(&found[..], [one] if !needs_record || one.value().as_record().is_some());
    if is_whole || found.is_empty() {
        return Ok(found.pop().map_or_else(|| (Value::Null, field.data_type().clone()), Selected::into_typed));
    }
    let schema = Schema::new(found.iter().map(|member| Field::new(member.name(), member.data_type().clone())))
        .map_err(|error| Error::data(format_args!("the fields of {:?} make no record: {error}", source.as_str())))?;
    let values = found.into_iter().map(Selected::into_value).collect();
    Ok((Record::new(schema.clone(), values).into(), DataType::Record(schema)))
}

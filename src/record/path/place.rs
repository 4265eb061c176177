//! Changing a record where a path led, and keeping the schemas above that place true.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::flowfile::Text;
use crate::record::{DataType, Element, Field, Formats, Record, Result, Schema, Value};

/// The way from a record's root to a selected field. It borrows nothing, and holds until a field is removed.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub(super) SmallVec<[Hop; 2]>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hop {
    Field(usize),
    Unknown(Text),
    Index(usize),
    Key(Text),
}

/// Which of the records that share a schema a path can select from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// All of them, so that their new schema replaces the old.
    Every,
    /// Those that an index or a predicate picks, so that the schema must go on holding the others.
    Some,
}

impl Place {
    /// Whether this is the whole record, which `set`, `remove` and `rename` leave alone.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Where `inner`, a place in the record that is here, is in the outer record.
    pub fn join(&self, inner: &Self) -> Self {
        Self(self.0.iter().chain(&inner.0).cloned().collect())
    }

    /// An element of the array that is here.
    pub fn element(&self, index: usize) -> Self {
        self.join(&Self(smallvec![Hop::Index(index)]))
    }

    /// A field, old or new, of the record that is here.
    pub fn member(&self, name: Text) -> Self {
        self.join(&Self(smallvec![Hop::Unknown(name)]))
    }

    /// Whether the schema lacks the field.
    pub fn is_new(&self) -> bool {
        matches!(self.0.last(), Some(Hop::Unknown(_)))
    }

    /// Stores a value. A field's type is widened to take `data_type` in, whereas an element of an array or a map is
    /// converted to the type of the others, and so is a field of a record that [enforces](Record::enforces_types) its
    /// types. Nothing is stored inside a null.
    #[inline]
    pub fn set(&self, record: &mut Record, value: Value, data_type: &DataType) -> Result<()> {
        self.edit(record, Reach::Some, |record, hop, within| {
            match hop {
                Hop::Unknown(name) => record.set_field(&Field::new(name.clone(), data_type.clone()), value),
                &Hop::Field(position) if within.is_empty() => set_field(record, position, value, data_type)?,
                &Hop::Field(position) => {
                    let field = &record.schema().fields()[position];
                    let declared = within.iter().try_fold(&field.data_type, |whole, _| whole.element());
                    let value = converted(value, declared.unwrap_or(data_type), field)?;
                    set_element(record.at_mut(position), within, value);
                }
                Hop::Index(_) | Hop::Key(_) => {}
            }
            Ok(())
        })
    }

    /// Stores a value in the record that is at this place, under a field that is added to its schema or merged into it.
    pub fn put(&self, record: &mut Record, field: &Field, value: Value) -> Result<()> {
        let mut hops = self.0.clone();
        hops.push(Hop::Unknown(field.name.clone()));
        descend(record, &hops, Reach::Some, |record, _, _| {
            record.set_field(field, value);
            Ok(())
        })
    }

    /// Takes an element out of its array or map, or a field out of its record. A field that other records keep stays
    /// in the schema.
    pub fn remove(&self, record: &mut Record, reach: Reach) -> Result<()> {
        self.edit(record, reach, |record, hop, within| {
            match (hop, within.split_last(), reach) {
                (&Hop::Field(position), Some((last, between)), _) => {
                    match (reach_into(record.at_mut(position), between), last) {
                        (Some(Value::Array(items)), &Hop::Index(index)) if index < items.len() => {
                            items.remove(index);
                        }
                        (Some(Value::Map(map)), Hop::Key(key)) => drop(map.shift_remove(key)),
                        _ => {}
                    }
                }
                (&Hop::Field(position), None, Reach::Every) => drop(record.remove(&name_at(record, position))),
                (&Hop::Field(position), None, Reach::Some) => record.mark_absent(position),
                _ => {}
            }
            Ok(())
        })
    }

    /// Renames the field or, for an element, the field that holds it. Fails if another field has the name.
    pub fn rename(&self, record: &mut Record, name: &str, reach: Reach) -> Result<()> {
        self.edit(record, reach, |record, hop, within| match *hop {
            // An earlier element of the same field may have renamed it.
            Hop::Field(position) if within.is_empty() || name_at(record, position) != name => {
                record.rename(&name_at(record, position), name).map(drop)
            }
            _ => Ok(()),
        })
    }

    /// Gives `change` the innermost record, the hop to its field, and the hops to an element within that field.
    #[inline]
    fn edit(
        &self,
        record: &mut Record,
        reach: Reach,
        change: impl FnOnce(&mut Record, &Hop, &[Hop]) -> Result<()>,
    ) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { descend(record, &self.0, reach, change) }
    }
}

/// [`Place::set`] for one of the record's own fields.
#[inline(always)]
pub fn set_field(record: &mut Record, position: usize, mut value: Value, data_type: &DataType) -> Result<()> {
    let field = &record.schema().fields()[position];
    if record.enforces_types() {
        value = converted(value, &field.data_type, field)?;
    }
    if field.data_type == *data_type {
        record.set_at(position, value);
    } else {
        record.set_field(&Field { data_type: data_type.clone(), ..field.clone() }, value);
    }
    Ok(())
}

fn descend(
    record: &mut Record,
    hops: &[Hop],
    reach: Reach,
    change: impl FnOnce(&mut Record, &Hop, &[Hop]) -> Result<()>,
) -> Result<()> {
    let (hop, rest) = (&hops[0], &hops[1..]);
    let elements = rest.iter().take_while(|hop| matches!(hop, Hop::Index(_) | Hop::Key(_))).count();
    let (within, deeper) = rest.split_at(elements);
    // An earlier change may have put another record here.
    if matches!(*hop, Hop::Field(position) if position >= record.values().len()) {
        return Ok(());
    }
    let (&Hop::Field(position), false) = (hop, deeper.is_empty()) else {
        return if deeper.is_empty() { change(record, hop, within) } else { Ok(()) };
    };
    let declared = record.schema().fields()[position].data_type.clone();
    let mut stand_in;
    let nested = match reach_into(record.at_mut(position), within) {
        Some(Value::Record(nested)) => &mut **nested,
        // Where there is no record, its schema must change all the same, because the writer's comes from one row.
        _ => match within.iter().try_fold(&declared, |whole, _| whole.element()) {
            Some(DataType::Record(schema)) if reach == Reach::Every => {
                stand_in = Record::new(schema.clone(), Vec::new());
                &mut stand_in
            }
            _ => return Ok(()),
        },
    };
    let before = nested.schema().clone();
    descend(nested, deeper, reach, change)?;
    if !Arc::ptr_eq(&before, nested.schema()) {
        let is_alone = reach == Reach::Every || within.is_empty();
        let refitted = refit(&declared, &before, nested.schema(), is_alone, reach);
        record.retype(position, refitted);
    }
    Ok(())
}

/// A type in which records of the schema `before` may now have the schema `after`, or all do if `replace` holds.
fn refit(declared: &DataType, before: &Arc<Schema>, after: &Arc<Schema>, replace: bool, reach: Reach) -> DataType {
    let inner = |data_type| refit(data_type, before, after, replace, reach);
    let element = |element: &Element| {
        Arc::new(Element { data_type: refit(&element.data_type, before, after, replace, reach), ..*element })
    };
    match declared {
        DataType::Record(schema) if replace && schema == before => DataType::Record(after.clone()),
        DataType::Record(schema) if reach == Reach::Some && schema != after => DataType::Record(schema.merge(after)),
        DataType::Choice(options) => DataType::Choice(options.iter().map(inner).collect()),
        DataType::Array(items) => DataType::Array(element(items)),
        DataType::Map(values) => DataType::Map(element(values)),
        other => other.clone(),
    }
}

#[inline]
fn converted(value: Value, target: &DataType, field: &Field) -> Result<Value> {
    if value.is_a(target) {
        return Ok(value);
    }
    value.convert(target, Formats::standard()).map_err(|error| error.in_field(&field.name))
}

fn reach_into<'v>(value: &'v mut Value, hops: &[Hop]) -> Option<&'v mut Value> {
    hops.iter().try_fold(value, |value, hop| match (value, hop) {
        (Value::Array(items), Hop::Index(index)) => items.get_mut(*index),
        (Value::Map(map), Hop::Key(key)) => map.get_mut(key),
        _ => None,
    })
}

fn set_element(whole: &mut Value, hops: &[Hop], value: Value) {
    let Some((last, between)) = hops.split_last() else {
        return;
    };
    match (reach_into(whole, between), last, value) {
        (Some(Value::Array(items)), &Hop::Index(index), value) if index < items.len() => items[index] = value,
        (Some(Value::Bytes(bytes)), &Hop::Index(index), Value::Byte(byte)) if index < bytes.len() => {
            bytes[index] = byte as u8;
        }
        (Some(Value::Map(map)), Hop::Key(key), value) => drop(map.insert(key.clone(), value)),
        _ => {}
    }
}

fn name_at(record: &Record, position: usize) -> Text {
    record.schema().fields()[position].name.clone()
}

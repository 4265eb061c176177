//! One record: values by position under a shared schema.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use super::{DataType, Error, Field, Identity, Result, Schema, Value};
use crate::flowfile::Text;

/// A row. Readers fill one again and again, so that its memory is reused.
#[derive(Debug, Clone)]
pub struct Record {
    schema: Arc<Schema>,
    /// One for each of the schema's fields.
    values: Vec<Value>,
    /// Which fields the source left out, as opposed to giving as null. Empty when it gave all.
    absent: Vec<bool>,
    /// What the source gave beyond the schema.
    extras: Vec<(Text, Value)>,
    /// The JSON that the record was read from, until it is changed. NiFi writes such a record as it came.
    json: String,
    enforces_types: bool,
}

impl Record {
    /// Values that are lacking at the end count as absent, and those beyond the schema are dropped.
    pub fn new(schema: Arc<Schema>, mut values: Vec<Value>) -> Self {
        let (given, count) = (values.len(), schema.fields().len());
        let absent = if given < count { (0..count).map(|at| at >= given).collect() } else { Vec::new() };
        values.resize(count, Value::Null);
        Self { schema, values, absent, extras: Vec::new(), json: String::new(), enforces_types: false }
    }

    /// A record whose schema is inferred from its values. Of two values of one name, the later counts.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl Into<Text>, Value)>) -> Self {
        let pairs: super::Map = pairs.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let fields = pairs.iter().map(|(name, value)| Field::new(name.clone(), value.data_type())).collect();
        Self::new(Schema::of_distinct(Identity::default(), fields), pairs.into_values().collect())
    }

    /// Starts the next row, with every field absent. A reader then calls `set_at` for those that it finds.
    pub fn reset(&mut self, schema: &Arc<Schema>) {
        self.refill(schema);
        self.end_at(0);
    }

    /// After [`Record::refill`], makes the fields from this position on absent.
    pub fn end_at(&mut self, position: usize) {
        self.values[position..].fill(Value::Null);
        self.absent.resize(position, false);
        self.absent.resize(self.values.len(), true);
    }

    /// Starts the next row, with every field present. The reader overwrites each of the values, which are stale.
    #[inline]
    pub fn refill(&mut self, schema: &Arc<Schema>) -> &mut [Value] {
        if !Arc::ptr_eq(&self.schema, schema) {
            self.schema = schema.clone();
            self.values.resize(schema.fields().len(), Value::Null);
        }
        self.absent.clear();
        self.extras.clear();
        self.json.clear();
        self.enforces_types = false;
        &mut self.values
    }

    #[inline]
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The values as they are stored, without defaults.
    #[inline]
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The value at a position of the schema, or the field's default if it is null.
    #[inline]
    pub fn at(&self, position: usize) -> &Value {
        match &self.values[position] {
            Value::Null => &self.schema.fields()[position].default,
            value => value,
        }
    }

    /// The value of this name or alias, in the schema or beyond it. Null if there is none.
    pub fn get(&self, name: &str) -> &Value {
        self.find(name).unwrap_or(&Value::Null)
    }

    fn find(&self, name: &str) -> Option<&Value> {
        match self.schema.position(name) {
            Some(position) => Some(self.at(position)),
            None => self.extras.iter().rev().find(|(extra, _)| extra == name).map(|(_, value)| value),
        }
    }

    /// The value for the field that is at `position` in a writer's schema: found by name or alias, or else the
    /// field's default. It costs no search when the two schemas agree.
    #[inline]
    pub fn value_for<'a>(&'a self, position: usize, field: &'a Field) -> &'a Value {
        let aligned =
            self.schema.fields().get(position).is_some_and(|own| std::ptr::eq(own, field) || own.name == field.name);
        if aligned && !self.values[position].is_null() { &self.values[position] } else { self.search_for(field) }
    }

    #[inline(never)]
    fn search_for<'a>(&'a self, field: &'a Field) -> &'a Value {
        let own = field.names().find_map(|name| self.schema.position(name));
        let stored = field.names().find_map(|name| match self.schema.position(name) {
            Some(position) => self.values[position].non_null(),
            None => self.find(name)?.non_null(),
        });
        stored.or(field.default.non_null()).or(own.map(|position| self.at(position))).unwrap_or(&Value::Null)
    }

    /// Whether the source gave the field at this position, if only as null.
    pub fn is_present(&self, position: usize) -> bool {
        self.absent.get(position) != Some(&true)
    }

    /// Whether the source gave a field of this name, if only as null.
    pub fn has(&self, name: &str) -> bool {
        self.schema.position(name).map_or_else(|| self.find(name).is_some(), |position| self.is_present(position))
    }

    /// Each of the schema's fields with its value or default.
    pub fn iter(&self) -> impl Iterator<Item = (&Field, &Value)> {
        self.schema.fields().iter().enumerate().map(|(position, field)| (field, self.at(position)))
    }

    /// What the source gave: the fields that are present, then those beyond the schema.
    pub fn given(&self) -> impl Iterator<Item = (&Text, &Value)> {
        let present = self.iter().enumerate().filter(|(position, _)| self.is_present(*position));
        present
            .map(|(_, (field, value))| (&field.name, value))
            .chain(self.extras.iter().map(|(name, value)| (name, value)))
    }

    /// [`Record::given`] by value, and without defaults.
    pub fn into_given(self) -> impl Iterator<Item = (Text, Value)> {
        let Self { schema, values, absent, extras, .. } = self;
        let present = values.into_iter().enumerate().filter(move |(position, _)| absent.get(*position) != Some(&true));
        present.map(move |(position, value)| (schema.fields()[position].name.clone(), value)).chain(extras)
    }

    /// The values beyond the schema. A writer whose own schema names one still finds it.
    pub fn extras(&self) -> &[(Text, Value)] {
        &self.extras
    }

    pub fn push_extra(&mut self, name: impl Into<Text>, value: Value) {
        self.json.clear();
        self.extras.push((name.into(), value));
    }

    /// Stores a value as it is and leaves the schema alone. A writer converts it to the field's type.
    #[inline]
    pub fn set_at(&mut self, position: usize, value: Value) {
        if self.json.is_empty() || self.values[position] != value {
            *self.at_mut(position) = value;
        } else if let Some(absent) = self.absent.get_mut(position) {
            *absent = false;
        }
    }

    /// [`Record::set_at`] for a text.
    #[inline]
    pub fn set_text_at(&mut self, position: usize, text: &str) {
        if self.values[position].as_str() != Some(text) {
            self.at_mut(position).set_text(text);
        }
    }

    /// The stored value, to change in place. The record counts as changed.
    #[inline]
    pub fn at_mut(&mut self, position: usize) -> &mut Value {
        self.json.clear();
        if let Some(absent) = self.absent.get_mut(position) {
            *absent = false;
        }
        &mut self.values[position]
    }

    pub fn mark_absent(&mut self, position: usize) {
        *self.at_mut(position) = Value::Null;
        self.absent.resize(self.values.len(), false);
        self.absent[position] = true;
    }

    /// Stores a value, and makes the schema fit it: a new name is added, and a type that cannot hold it is widened.
    pub fn set(&mut self, name: &str, value: Value) {
        match self.schema.position(name) {
            Some(position) if value.is_null() || value.fits(&self.schema.fields()[position].data_type) => {
                self.set_at(position, value);
            }
            _ => self.set_field(&Field::new(name, value.data_type()), value),
        }
    }

    /// Stores a value under a field, which is added to the schema or merged with the one of its name.
    pub fn set_field(&mut self, field: &Field, value: Value) {
        let position = self.schema.position(&field.name);
        if position.is_none_or(|position| self.schema.fields()[position] != *field) {
            self.schema = edited(&self.schema, Edit::Merge(field.clone()));
        }
        match position {
            Some(position) => self.set_at(position, value),
            None => {
                self.json.clear();
                self.extras.retain(|(name, _)| *name != field.name);
                self.values.push(value);
                if !self.absent.is_empty() {
                    self.absent.push(false);
                }
            }
        }
    }

    /// Gives a field another type, as after a change to the schema of a nested record.
    pub fn retype(&mut self, position: usize, data_type: DataType) {
        if self.schema.fields()[position].data_type != data_type {
            self.schema = edited(&self.schema, Edit::Retype(position, data_type));
        }
    }

    /// Takes a field out of the record and out of its schema.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let Some(position) = self.schema.position(name) else {
            let extra = self.extras.iter().position(|(extra, _)| extra == name)?;
            self.json.clear();
            return Some(self.extras.remove(extra).1);
        };
        self.json.clear();
        self.schema = edited(&self.schema, Edit::Remove(position));
        if !self.absent.is_empty() {
            self.absent.remove(position);
        }
        Some(self.values.remove(position))
    }

    /// Renames a field where it stands, and says whether there was one. Fails if the new name is taken.
    pub fn rename(&mut self, name: &str, new_name: &str) -> Result<bool> {
        let Some(position) = self.schema.position(name) else {
            return Ok(false);
        };
        if self.schema.position(new_name).is_some() {
            return Err(Error::data(format_args!(
                "cannot rename {name:?} to {new_name:?}, which is another field's name"
            )));
        }
        self.json.clear();
        self.schema = edited(&self.schema, Edit::Rename(position, new_name.into()));
        Ok(true)
    }

    /// Whether an update must convert a value to its field's type. In NiFi that holds for records read from CSV.
    #[inline]
    pub fn enforces_types(&self) -> bool {
        self.enforces_types
    }

    /// For a reader, once it has started the row.
    #[inline]
    pub fn enforce_types(&mut self) {
        self.enforces_types = true;
    }

    /// The JSON text that the record was read from, if nothing has changed since.
    pub fn json(&self) -> Option<&str> {
        (!self.json.is_empty()).then_some(&self.json)
    }

    /// For a JSON reader, once it has set the values. It may give the text in pieces.
    pub fn remember_json(&mut self, text: &str) {
        self.json.push_str(text);
    }
}

impl Default for Record {
    fn default() -> Self {
        Self::new(Schema::empty(), Vec::new())
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values && self.extras == other.extras && self.schema == other.schema
    }
}

#[derive(PartialEq)]
enum Edit {
    Merge(Field),
    Retype(usize, DataType),
    Remove(usize),
    Rename(usize, Text),
}

/// A schema, an edit, and the schema that they give.
type Transition = (Arc<Schema>, Edit, Arc<Schema>);

/// The schema after an edit. A processor makes the same edits to row after row, so the latest are remembered: the
/// rows then share one schema, and none of them pays for building it.
fn edited(schema: &Arc<Schema>, edit: Edit) -> Arc<Schema> {
    const REMEMBERED: usize = 128;
    thread_local! {
        static LATEST: RefCell<VecDeque<Transition>> = const { RefCell::new(VecDeque::new()) };
    }
    LATEST.with_borrow_mut(|latest| {
        if let Some((.., after)) =
            latest.iter().find(|(before, known, _)| Arc::ptr_eq(before, schema) && *known == edit)
        {
            return after.clone();
        }
        let mut fields = schema.fields().to_vec();
        match &edit {
            Edit::Merge(field) => match schema.position(&field.name) {
                Some(position) => fields[position] = fields[position].merge(field),
                None => fields.push(field.clone()),
            },
            Edit::Retype(position, data_type) => fields[*position].data_type = data_type.clone(),
            Edit::Remove(position) => drop(fields.remove(*position)),
            Edit::Rename(position, name) => fields[*position].name = name.clone(),
        }
        let after =
            if fields == schema.fields() { schema.clone() } else { Schema::of_distinct(Identity::default(), fields) };
        latest.truncate(REMEMBERED - 1);
        latest.push_front((schema.clone(), edit, after.clone()));
        after
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_get_the_same_edits_share_a_schema() {
        let schema = Schema::new([Field::new("a", DataType::Int), Field::new("b", DataType::Int)]).unwrap();
        let [first, second] = [1, 2].map(|n| {
            let mut record = Record::new(schema.clone(), vec![n.into(), n.into()]);
            record.set("c", true.into());
            record.set("b", "text".into());
            record.remove("a");
            record.rename("c", "d").unwrap();
            record
        });
        assert!(Arc::ptr_eq(first.schema(), second.schema()));
        assert_eq!(format!("{:?}", first.schema()), r#"{"b": "CHOICE[INT, STRING]", "d": "BOOLEAN"}"#);
        assert_eq!(second.values(), ["text".into(), true.into()]);
    }

    #[test]
    fn a_writer_finds_values_by_alias_beyond_the_schema_and_by_default() {
        let mut record = Record::from_pairs([("old", Value::Int(1))]);
        record.push_extra("more", Value::Int(2));
        let renamed = Field { aliases: vec!["old".into()], ..Field::new("new", DataType::Int) };
        let defaulted = Field { default: Value::Int(3), ..Field::new("none", DataType::Int) };
        assert_eq!(record.value_for(0, &renamed), &Value::Int(1));
        assert_eq!(record.value_for(1, &Field::new("more", DataType::Int)), &Value::Int(2));
        assert_eq!(record.value_for(2, &defaulted), &Value::Int(3));
    }
}

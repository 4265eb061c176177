//! The steps of a path.
//!
//! As in NiFi, a field's declared type decides whether it can be indexed, so a choice of types cannot.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use super::evaluate::Scope;
use super::filter::Filter;
use super::selected::{Held, Link, Parent};
use super::{MAX_SELECTED, Selected, Selection};
use crate::flowfile::Text;
use crate::record::{DataType, Error, Field, Record, Result, Schema, Value};

pub enum Step {
    /// `/name`
    Child(Child),
    /// `/*`
    Children,
    /// `//name` or `//*`
    Descendants(Option<Text>),
    /// `/..`
    Parent,
    /// `[*]`
    Elements,
    /// `[-1]`
    Index(i64),
    /// `[0, 2..-1]`
    Ranges(Vec<(i64, i64)>),
    /// `['a', 'b']`
    Keys(Vec<Text>),
    /// `[./a > 1]`
    Where(Filter),
}

impl Step {
    /// Whether the step treats alike all records of one schema, and all elements of one array or map.
    pub fn is_uniform(&self) -> bool {
        match self {
            Self::Ranges(ranges) => ranges == &[(0, -1)],
            Self::Index(_) | Self::Keys(_) | Self::Where(_) => false,
            _ => true,
        }
    }

    /// Replaces each field of `selection`, from position `from` on, with those that the step leads to.
    pub fn advance<'a>(&'a self, scope: &Scope<'_, 'a>, selection: &mut Selection<'a>, from: usize) -> Result<()> {
        let scope = &scope.repeated(if let Self::Where(_) = self { selection.len() - from } else { 1 })?;
        for origin in selection.drain(from..).collect::<Selection>() {
            self.follow(origin, scope, selection)?;
            if selection.len() > MAX_SELECTED {
                return Err(Error::data(format_args!("a RecordPath selects more than {MAX_SELECTED} fields")));
            }
        }
        Ok(())
    }

    fn follow<'a>(&'a self, origin: Selected<'a>, scope: &Scope<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
        let probes = scope.probing && origin.data_type.element().is_some() && is_hollow(origin.stored());
        match self {
            Self::Child(child) => out.push(child.of(origin)),
            Self::Children => out.extend(children(origin, scope.probing)),
            Self::Descendants(name) => descendants(origin, name.as_deref(), scope.probing, out),
            Self::Parent => out.extend(origin.parent()),
            Self::Where(filter) if filter.holds(&Scope { current: Some(&origin), ..*scope })? => out.push(origin),
            Self::Where(_) => {}
            Self::Elements | Self::Ranges(_) if probes => {
                out.extend(elements(origin, [(Link::Index(0), Held::Stored(&Value::Null))]));
            }
            Self::Elements if matches!(*origin.data_type, DataType::Map(_)) => out.extend(entries(origin)),
            Self::Elements => items(origin, |length| 0..length, out),
            Self::Index(index) => items(origin, |length| [from_start(*index, length)], out),
            Self::Ranges(ranges) => {
                // NiFi leaves out a range that starts at minus the length, though that is the first element.
                let indices = |length: i64| {
                    let ranges = ranges.iter().filter(move |(first, _)| first.abs() < length);
                    ranges.flat_map(move |(first, last)| {
                        from_start(*first, length)..=from_start(*last, length).min(length)
                    })
                };
                items(origin, indices, out);
            }
            Self::Keys(keys) => {
                if let Value::Map(map) = origin.stored()
                    && matches!(*origin.data_type, DataType::Map(_))
                {
                    let entry = |key: &'a Text| (Link::Key(key), Held::Stored(map.get(key).unwrap_or(&Value::Null)));
                    out.extend(elements(origin, keys.iter().map(entry)));
                }
            }
        }
        Ok(())
    }
}

pub struct Child {
    name: Text,
    /// Where the field was last found. Row after row has it in the same place.
    hint: AtomicUsize,
}

impl Child {
    pub fn new(name: Text) -> Self {
        Self { name, hint: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn position(&self, schema: &Schema) -> Option<usize> {
        let hint = self.hint.load(Ordering::Relaxed);
        if schema.fields().get(hint).is_some_and(|field| field.name == self.name) {
            return Some(hint);
        }
        schema.position(&self.name).inspect(|position| self.hint.store(*position, Ordering::Relaxed))
    }

    #[inline]
    pub fn of_root<'a>(&'a self, record: &'a Record) -> Selected<'a> {
        match self.position(record.schema()) {
            Some(position) => field(record, position, Parent::Root(record)),
            None => self.null(Cow::Borrowed(unknown_type()), Link::Unknown, Parent::Root(record)),
        }
    }

    /// A child that is not there is selected all the same, as null, so that it can be set.
    fn of<'a>(&'a self, origin: Selected<'a>) -> Selected<'a> {
        match (origin.record(), origin.schema().and_then(|schema| Some((schema, self.position(schema)?)))) {
            (Some(record), Some((_, position))) => field(record, position, origin.into_parent()),
            (None, Some((schema, position))) => {
                let data_type = Cow::Owned(schema.fields()[position].data_type.clone());
                self.null(data_type, Link::Field(position), origin.into_parent())
            }
            (_, None) => self.null(Cow::Borrowed(unknown_type()), Link::Unknown, origin.into_parent()),
        }
    }

    fn null<'a>(&'a self, data_type: Cow<'a, DataType>, link: Link<'a>, parent: Parent<'a>) -> Selected<'a> {
        Selected { held: Held::Stored(&Value::Null), name: Cow::Borrowed(&self.name), data_type, parent, link }
    }
}

impl<'a> Selected<'a> {
    /// One of the record's own fields.
    #[inline]
    pub fn own(record: &'a Record, position: usize) -> Self {
        field(record, position, Parent::Root(record))
    }
}

/// The type that NiFi gives a field which the schema lacks.
fn unknown_type() -> &'static DataType {
    static UNKNOWN: LazyLock<DataType> =
        LazyLock::new(|| DataType::Choice(Arc::new([DataType::String, DataType::Record(Schema::empty())])));
    &UNKNOWN
}

#[inline]
fn field<'a>(record: &'a Record, position: usize, parent: Parent<'a>) -> Selected<'a> {
    let field = &record.schema().fields()[position];
    Selected {
        held: Held::Stored(record.at(position)),
        name: Cow::Borrowed(&field.name),
        data_type: Cow::Borrowed(&field.data_type),
        parent,
        link: Link::Field(position),
    }
}

/// The fields of a record that are not null. A probe takes the others too, and those of a null record.
fn children(origin: Selected<'_>, probing: bool) -> Vec<Selected<'_>> {
    if let Some(record) = origin.record() {
        let parent = origin.into_parent();
        let fields = (0..record.values().len()).map(|position| field(record, position, parent.clone()));
        return fields.filter(|child| probing || !child.is_null()).collect();
    }
    let Some(schema) = origin.data_type.schema().filter(|schema| probing && !schema.is_recursive()).cloned() else {
        return Vec::new();
    };
    let parent = origin.into_parent();
    let null = |(position, field): (usize, &Field)| Selected {
        held: Held::Stored(&Value::Null),
        name: Cow::Owned(field.name.to_string()),
        data_type: Cow::Owned(field.data_type.clone()),
        parent: parent.clone(),
        link: Link::Field(position),
    };
    schema.fields().iter().enumerate().map(null).collect()
}

fn descendants<'a>(origin: Selected<'a>, name: Option<&str>, probing: bool, out: &mut Selection<'a>) {
    let named = name.map(|name| origin.schema().and_then(|schema| schema.position(name)));
    for child in children(origin, probing) {
        if named.is_none_or(|named| matches!(child.link, Link::Field(position) if named == Some(position))) {
            out.push(child.clone());
        }
        match (child.stored(), &*child.data_type) {
            (hollow, DataType::Array(_)) if probing && is_hollow(hollow) => {
                let stand_in = elements(child, [(Link::Searched(0), Held::Stored(&Value::Null))]);
                stand_in.for_each(|element| descendants(element, name, probing, out));
            }
            (Value::Array(items), DataType::Array(_)) => {
                let records = items.iter().enumerate().filter(|(_, item)| item.as_record().is_some());
                let records = records.map(|(index, item)| (Link::Searched(index), Held::Stored(item)));
                elements(child, records).for_each(|record| descendants(record, name, probing, out));
            }
            (Value::Map(_), DataType::Map(_)) if name.is_none() => out.extend(entries(child)),
            _ => descendants(child, name, probing, out),
        }
    }
}

fn is_hollow(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Map(map) => map.is_empty(),
        other => other.is_null(),
    }
}

fn from_start(index: i64, length: i64) -> i64 {
    if index < 0 { length + index } else { index }
}

/// The elements of an array at the indices that `choose` gives for its length. Those out of range are left out.
fn items<'a, I: IntoIterator<Item = i64>>(
    origin: Selected<'a>,
    choose: impl FnOnce(i64) -> I,
    out: &mut Selection<'a>,
) {
    let (DataType::Array(_), Some(items)) = (&*origin.data_type, origin.stored().as_array()) else {
        return;
    };
    let chosen = choose(items.len() as i64).into_iter().filter_map(|index| {
        let index = usize::try_from(index).ok()?;
        let held = match &items {
            Cow::Borrowed(items) => Held::Stored(items.get(index)?),
            Cow::Owned(bytes) => Held::Computed(bytes.get(index)?.clone()),
        };
        Some((Link::Index(index), held))
    });
    out.extend(elements(origin, chosen.take(MAX_SELECTED + 1)));
}

fn entries(origin: Selected<'_>) -> impl Iterator<Item = Selected<'_>> {
    let map = if let Value::Map(map) = origin.stored() { Some(map.iter()) } else { None };
    elements(origin, map.into_iter().flatten().map(|(key, value)| (Link::Key(key), Held::Stored(value))))
}

/// Gives the chosen contents of an array or a map their name, type and parent.
fn elements<'a>(
    origin: Selected<'a>,
    chosen: impl IntoIterator<Item = (Link<'a>, Held<'a>)>,
) -> impl Iterator<Item = Selected<'a>> {
    let data_type = match &origin.data_type {
        Cow::Borrowed(whole) => Cow::Borrowed(whole.element().unwrap_or(whole)),
        Cow::Owned(whole) => Cow::Owned(whole.element().unwrap_or(whole).clone()),
    };
    let (name, parent) = (origin.name.clone(), origin.into_parent());
    chosen.into_iter().map(move |(link, held)| Selected {
        held,
        name: name.clone(),
        data_type: data_type.clone(),
        parent: parent.clone(),
        link,
    })
}

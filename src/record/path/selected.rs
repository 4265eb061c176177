//! What a path selects: a value, with its field's name and type and the way back to the root.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use super::place::{Hop, Place};
use crate::record::{DataType, Formats, Record, Schema, Value};

/// Most paths select one field, which then costs no allocation.
pub type Selection<'a> = SmallVec<[Selected<'a>; 1]>;

/// A field of a record, an element of one of its arrays or maps, or a function's result.
#[derive(Clone)]
pub struct Selected<'a> {
    pub(super) held: Held<'a>,
    pub(super) name: Cow<'a, str>,
    pub(super) data_type: Cow<'a, DataType>,
    pub(super) parent: Parent<'a>,
    pub(super) link: Link<'a>,
}

#[derive(Clone)]
pub(super) enum Held<'a> {
    Root(&'a Record),
    Stored(&'a Value),
    Computed(Value),
}

#[derive(Clone)]
pub(super) enum Parent<'a> {
    None,
    Root(&'a Record),
    Nested(Rc<Selected<'a>>),
}

/// Where a value is within its parent.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Field(usize),
    /// A field that the schema lacks.
    Unknown,
    Index(usize),
    /// An element that `//` went through. As in NiFi, `..` leads from it past the array.
    Searched(usize),
    Key(&'a str),
}

impl<'a> Selected<'a> {
    pub(super) fn root(record: &'a Record) -> Self {
        Self::unattached("root", Held::Root(record), Cow::Owned(DataType::Record(record.schema().clone())))
    }

    pub(super) fn literal(value: &'a Value, data_type: &'a DataType) -> Self {
        Self::unattached("literal", Held::Stored(value), Cow::Borrowed(data_type))
    }

    pub(super) fn computed(name: &'static str, value: impl Into<Value>, data_type: DataType) -> Self {
        Self::unattached(name, Held::Computed(value.into()), Cow::Owned(data_type))
    }

    fn unattached(name: &'static str, held: Held<'a>, data_type: Cow<'a, DataType>) -> Self {
        Self { held, name: name.into(), data_type, parent: Parent::None, link: Link::Unknown }
    }

    /// The field's name. An element has the name of its array or map.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field's type, which most functions keep whatever they make of the value.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// The value. Only the root has to be copied.
    #[inline]
    pub fn value(&self) -> Cow<'_, Value> {
        match &self.held {
            Held::Root(record) => Cow::Owned((*record).clone().into()),
            Held::Stored(value) => Cow::Borrowed(value),
            Held::Computed(value) => Cow::Borrowed(value),
        }
    }

    #[inline]
    pub fn into_value(self) -> Value {
        self.into_typed().0
    }

    #[inline]
    pub fn into_typed(self) -> (Value, DataType) {
        let value = match self.held {
            Held::Root(record) => record.clone().into(),
            Held::Stored(value) => value.clone(),
            Held::Computed(value) => value,
        };
        (value, self.data_type.into_owned())
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.held, Held::Stored(Value::Null) | Held::Computed(Value::Null))
    }

    /// The value as the text functions see it. `None` for null.
    #[inline]
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match &self.held {
            Held::Root(record) => Some(record.to_string().into()),
            Held::Stored(value) => text_of(value),
            Held::Computed(value) => text_of(value),
        }
    }

    /// The value, if it is a record that lies within the one that was searched.
    pub fn record(&self) -> Option<&'a Record> {
        match self.held {
            Held::Root(record) => Some(record),
            _ => self.stored().as_record(),
        }
    }

    /// The schema of the record that the value is, or would be if it were not null.
    pub fn schema(&self) -> Option<&Arc<Schema>> {
        self.record().map(Record::schema).or(self.data_type.schema())
    }

    /// What `..` leads to.
    pub fn parent(&self) -> Option<Self> {
        match (&self.parent, self.link) {
            (Parent::None, _) => None,
            (Parent::Root(record), _) => Some(Self::root(record)),
            (Parent::Nested(array), Link::Searched(_)) => array.parent(),
            (Parent::Nested(parent), _) => Some(Self::clone(parent)),
        }
    }

    #[inline]
    pub fn place(&self) -> Place {
        let mut hops = SmallVec::new();
        self.trace(&mut hops);
        Place(hops)
    }

    fn trace(&self, hops: &mut SmallVec<[Hop; 2]>) {
        let mut parent = &self.parent;
        // NiFi gives an unknown field to the nearest record, even if the path named something in between.
        while let (Parent::Nested(between), Link::Unknown) = (parent, self.link)
            && between.schema().is_none()
        {
            parent = &between.parent;
        }
        match parent {
            Parent::None => return,
            Parent::Root(_) => {}
            Parent::Nested(parent) => parent.trace(hops),
        }
        hops.push(match self.link {
            Link::Field(position) => Hop::Field(position),
            Link::Unknown => Hop::Unknown(self.name().into()),
            Link::Index(index) | Link::Searched(index) => Hop::Index(index),
            Link::Key(key) => Hop::Key(key.into()),
        });
    }

    /// Whether `//` went through an array to get here.
    pub(super) fn is_searched(&self) -> bool {
        matches!(self.link, Link::Searched(_)) || matches!(&self.parent, Parent::Nested(parent) if parent.is_searched())
    }

    /// The value for a further step to go into. There is no way into a function's result.
    pub(super) fn stored(&self) -> &'a Value {
        if let Held::Stored(value) = self.held { value } else { &Value::Null }
    }

    pub(super) fn into_parent(self) -> Parent<'a> {
        if let Held::Root(record) = self.held { Parent::Root(record) } else { Parent::Nested(Rc::new(self)) }
    }

    /// The same value, name and type, with no tie to a record.
    pub(super) fn detach<'b>(self) -> Selected<'b> {
        let name = Cow::Owned(self.name.to_string());
        let (value, data_type) = self.into_typed();
        Selected { name, ..Selected::computed("", value, data_type) }
    }
}

#[inline]
pub(super) fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(Cow::Borrowed(text)),
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(bytes)),
        other => Some(other.to_text(Formats::none())),
    }
}

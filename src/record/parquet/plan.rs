//! Which columns hold each part of a record, and at which levels.

use std::ops::Range;

use parquet::basic::Repetition;
use parquet::schema::types::{Type, TypePtr};

use super::damaged;
use crate::record::avro::{Id, Kind, Layout};
use crate::record::{Error, Result};

/// The place of one value.
pub struct Slot {
    /// Its type, without the null that it may allow.
    pub node: Id,
    /// Never empty.
    pub columns: Range<usize>,
    pub optional: bool,
    /// The definition level at which it is not null. A list or a map has an entry at the level above.
    pub defined: i16,
    pub shape: Shape,
}

pub enum Shape {
    Leaf,
    /// Each slot after the position of its field.
    Record(Vec<(usize, Slot)>),
    Union(Vec<Slot>),
    /// The repetition level of a further item, and the item.
    List(i16, Box<Slot>),
    /// The same for a map, whose key is in its first column.
    Map(i16, Box<Slot>),
}

pub fn plan(root: &Type, layout: &Layout) -> Result<Slot> {
    Planner { layout, columns: 0 }.slot(root, Repetition::REQUIRED, layout.root, 0, 0)
}

struct Planner<'a> {
    layout: &'a Layout,
    columns: usize,
}

impl Planner<'_> {
    fn field(&mut self, column: &Type, id: Id, defined: i16, repeated: i16) -> Result<Slot> {
        self.slot(column, repetition(column), id, defined, repeated)
    }

    fn slot(&mut self, column: &Type, how: Repetition, id: Id, defined: i16, repeated: i16) -> Result<Slot> {
        let (node, first, optional) = (self.without_null(id), self.columns, how == Repetition::OPTIONAL);
        let defined = defined + i16::from(optional);
        let misfit = || Error::data(format_args!("the column {:?} does not fit the file's Avro schema", column.name()));
        let shape = match (&self.layout[node].kind, children(column)) {
            (Kind::Array(element), _) => {
                let (within, level) =
                    (if how == Repetition::REPEATED { column } else { only_child(column)? }, repeated + 1);
                let item = match children(within) {
                    _ if repetition(within) != Repetition::REPEATED => return Err(misfit()),
                    [item] if how != Repetition::REPEATED && !is_element(within) && !self.wraps(*element, item) => {
                        self.field(item, *element, defined + 1, level)?
                    }
                    _ => self.slot(within, Repetition::REQUIRED, *element, defined + 1, level)?,
                };
                Shape::List(level, item.into())
            }
            _ if how == Repetition::REPEATED => return Err(misfit()),
            (Kind::Map(element), [entry]) if repetition(entry) == Repetition::REPEATED => match children(entry) {
                [key, value] if key.is_primitive() && repetition(key) == Repetition::REQUIRED => {
                    self.columns += 1;
                    Shape::Map(repeated + 1, self.field(value, *element, defined + 1, repeated + 1)?.into())
                }
                _ => return Err(misfit()),
            },
            (Kind::Record(schema, ids), fields @ [_, ..]) => {
                let slots = fields.iter().map(|field| {
                    let position = schema.position(field.name()).ok_or_else(misfit)?;
                    Ok((position, self.field(field, ids[position], defined, repeated)?))
                });
                Shape::Record(slots.collect::<Result<_>>()?)
            }
            (Kind::Union(branches, _), members @ [_, ..]) if branches.len() == members.len() => {
                let slots =
                    members.iter().zip(branches).map(|(member, (_, id))| self.field(member, *id, defined, repeated));
                Shape::Union(slots.collect::<Result<_>>()?)
            }
            (Kind::Record(..) | Kind::Map(_), _) => return Err(misfit()),
            _ if column.is_group() => return Err(misfit()),
            _ => {
                self.columns += 1;
                Shape::Leaf
            }
        };
        Ok(Slot { node, columns: first..self.columns, optional, defined, shape })
    }

    fn without_null(&self, id: Id) -> Id {
        match &self.layout[id].kind {
            Kind::Union(branches, _) if branches.len() == 1 => branches[0].1,
            _ => id,
        }
    }

    /// Whether a list's element is the very record that Parquet wraps this column in.
    fn wraps(&self, element: Id, column: &Type) -> bool {
        let Kind::Record(schema, _) = &self.layout[element].kind else {
            return false;
        };
        let is_wrapper = matches!(schema.fields(), [only] if only.name == column.name());
        let is_same = matches!(children(column), [only] if only.name() == column.name());
        is_wrapper && (!is_same || schema.fields()[0].data_type.schema().is_some())
    }
}

/// Whether the repeated column of a list is the element itself, by Parquet's rules for older files.
pub fn is_element(repeated: &Type) -> bool {
    children(repeated).len() != 1 || repeated.name() == "array" || repeated.name().ends_with("_tuple")
}

pub fn children(column: &Type) -> &[TypePtr] {
    if column.is_group() { column.get_fields() } else { &[] }
}

pub fn only_child(column: &Type) -> Result<&Type> {
    match children(column) {
        [child] => Ok(child),
        _ => Err(damaged(format_args!("the list or map {:?} is not laid out as one", column.name()))),
    }
}

pub fn repetition(column: &Type) -> Repetition {
    let info = column.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}

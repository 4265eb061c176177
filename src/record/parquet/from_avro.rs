//! The Parquet schema in which Avro's types are written.

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::{Type, TypePtr};

use crate::flowfile::Text;
use crate::record::avro::{Id, Kind, Layout, Logical, Node};
use crate::record::json::MAX_DEPTH;
use crate::record::{DataType, Error, Result};

/// Named types that are used again and again can stand for any number of columns.
const MOST_COLUMNS: usize = 100_000;

/// The choices that there are in how types are written.
#[derive(Debug, Clone, Default)]
pub struct Mapping {
    /// Writes a list in two levels, as Parquet once did, where its elements allow that.
    pub old_lists: bool,
    /// The dotted paths of the fixed fields of 12 bytes that are written as INT96.
    pub int96: Vec<Text>,
}

pub fn from_avro(layout: &Layout, mapping: &Mapping) -> Result<TypePtr> {
    let mut converter = Converter { layout, mapping, path: Vec::new(), columns: 0 };
    let root = &layout[layout.root];
    Ok(Type::group_type_builder(&root.name).with_fields(converter.fields(root, 0)?).build()?.into())
}

struct Converter<'a> {
    layout: &'a Layout,
    mapping: &'a Mapping,
    path: Vec<&'a str>,
    columns: usize,
}

impl<'a> Converter<'a> {
    fn fields(&mut self, record: &'a Node, depth: usize) -> Result<Vec<TypePtr>> {
        let (fields, ids) = match &record.kind {
            Kind::Record(schema, _) if schema.is_recursive() => {
                return Err(Error::data(format_args!("Parquet cannot hold the recursive type {}", record.name)));
            }
            Kind::Record(schema, ids) if !ids.is_empty() => (schema.fields(), ids),
            _ => return Err(Error::data(format_args!("Parquet cannot hold {}, which has no fields", record.name))),
        };
        let columns = fields.iter().zip(ids).map(|(field, id)| {
            self.path.push(&field.name);
            let column = self.column(&field.name, *id, Repetition::REQUIRED, depth + 1);
            self.path.pop();
            column
        });
        columns.collect()
    }

    fn column(&mut self, name: &str, id: Id, repetition: Repetition, depth: usize) -> Result<TypePtr> {
        self.columns += 1;
        if depth >= MAX_DEPTH || self.columns > MOST_COLUMNS {
            return Err(Error::data(format_args!(
                "a Parquet schema may have at most {MAX_DEPTH} levels and {MOST_COLUMNS} columns"
            )));
        }
        let node = &self.layout[id];
        let repetition = if node.allows_null() { Repetition::OPTIONAL } else { repetition };
        let (logical, children) = match &node.kind {
            Kind::Record(..) => (None, self.fields(node, depth)?),
            Kind::Union(branches, _) if branches.len() == 1 => {
                return self.column(name, branches[0].1, repetition, depth);
            }
            Kind::Union(branches, _) if branches.len() > 1 => {
                let members = branches.iter().enumerate();
                let members = members
                    .map(|(at, (_, id))| self.column(&format!("member{at}"), *id, Repetition::OPTIONAL, depth + 1));
                (None, members.collect::<Result<_>>()?)
            }
            Kind::Array(element) if self.mapping.old_lists && fits_old_list(&self.layout[*element]) => {
                (Some(LogicalType::List), vec![self.column("array", *element, Repetition::REPEATED, depth + 1)?])
            }
            Kind::Array(element) => {
                let element = self.column("element", *element, Repetition::REQUIRED, depth + 2)?;
                (Some(LogicalType::List), vec![group("list", Repetition::REPEATED, None, vec![element])?])
            }
            Kind::Map(element) => {
                let key =
                    Type::primitive_type_builder("key", Physical::BYTE_ARRAY).with_repetition(Repetition::REQUIRED);
                let key = key.with_logical_type(Some(LogicalType::String)).build()?.into();
                let value = self.column("value", *element, Repetition::REQUIRED, depth + 2)?;
                (Some(LogicalType::Map), vec![group("key_value", Repetition::REPEATED, None, vec![key, value])?])
            }
            _ => return self.primitive(name, node, repetition),
        };
        group(name, repetition, logical, children)
    }

    fn primitive(&self, name: &str, node: &Node, repetition: Repetition) -> Result<TypePtr> {
        let is_int96 = || self.mapping.int96.iter().any(|path| path.split('.').eq(self.path.iter().copied()));
        let (physical, length) = match node.kind {
            Kind::Boolean => (Physical::BOOLEAN, -1),
            Kind::Long => (Physical::INT64, -1),
            Kind::Float => (Physical::FLOAT, -1),
            Kind::Double => (Physical::DOUBLE, -1),
            Kind::Bytes | Kind::String | Kind::Enum(_) => (Physical::BYTE_ARRAY, -1),
            Kind::Fixed(12) if is_int96() => (Physical::INT96, -1),
            Kind::Fixed(size) if is_int96() => {
                return Err(Error::data(format_args!(
                    "INT96 Fields names {name:?}, which has {size} bytes and not 12"
                )));
            }
            Kind::Fixed(size) => (Physical::FIXED_LEN_BYTE_ARRAY, size as i32),
            _ => (Physical::INT32, -1),
        };
        let unit = |nanos| if nanos == Logical::MILLIS { TimeUnit::MILLIS } else { TimeUnit::MICROS };
        let mut column = Type::primitive_type_builder(name, physical).with_repetition(repetition).with_length(length);
        let logical = match (node.logical, &node.data_type) {
            _ if node.allows_null() => Some(LogicalType::Unknown),
            (Logical::Date, _) => Some(LogicalType::Date),
            (Logical::Time(nanos), _) => Some(LogicalType::time(true, unit(nanos))),
            (Logical::Timestamp(nanos), _) => Some(LogicalType::timestamp(true, unit(nanos))),
            (Logical::LocalTimestamp(nanos), _) => Some(LogicalType::timestamp(false, unit(nanos))),
            (_, DataType::String | DataType::Uuid) => Some(LogicalType::String),
            (_, DataType::Enum(_)) => Some(LogicalType::Enum),
            (_, DataType::Decimal { precision, scale }) => {
                column = column.with_precision(*precision as i32).with_scale(*scale as i32);
                Some(LogicalType::decimal(*scale as i32, *precision as i32))
            }
            _ => None,
        };
        Ok(column.with_logical_type(logical).build()?.into())
    }
}

/// Two levels have no place for a null element, and other readers refuse a map or some lists there.
fn fits_old_list(element: &Node) -> bool {
    !element.allows_null() && !matches!(element.kind, Kind::Map(_) | Kind::Array(_))
}

fn group(name: &str, repetition: Repetition, logical: Option<LogicalType>, children: Vec<TypePtr>) -> Result<TypePtr> {
    Ok(Type::group_type_builder(name)
        .with_repetition(repetition)
        .with_logical_type(logical)
        .with_fields(children)
        .build()?
        .into())
}

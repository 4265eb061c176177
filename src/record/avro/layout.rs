//! An Avro schema with what NiFi's types leave out: the order of a union, the size of a fixed, the unit of a time.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde_json::Value as Json;

use crate::flowfile::Text;
use crate::record::avro_schema::{full_name, invalid};
use crate::record::convert::mismatch;
use crate::record::{DataType, Error, Field, Record, Result, Schema, Value};

/// A type's place in its layout. Types refer to each other by it, because they may be recursive.
pub type Id = usize;

/// A file's schema can chain named records without nesting its text, and dropping the chain recurses.
const MOST_RECORD_TYPES: usize = 1000;

pub struct Layout {
    nodes: Vec<Node>,
    pub(in crate::record) root: Id,
}

pub struct Node {
    pub kind: Kind,
    pub logical: Logical,
    pub data_type: DataType,
    /// The full name of a record, an enum or a fixed. For any other type, Avro's word for it.
    pub name: Text,
}

pub enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(usize),
    Enum(Arc<[Text]>),
    Array(Id),
    Map(Id),
    Record(Arc<Schema>, Vec<Id>),
    /// The branches other than null, each after its position, and the position of null.
    Union(Vec<(usize, Id)>, Option<usize>),
}

/// What a number counts. Each time has the nanoseconds in its unit.
#[derive(Clone, Copy, PartialEq)]
pub enum Logical {
    None,
    Date,
    Time(i64),
    Timestamp(i64),
    /// A timestamp with no zone, which NiFi leaves as a number.
    LocalTimestamp(i64),
}

impl Logical {
    pub const MILLIS: i64 = 1_000_000;
    pub const MICROS: i64 = 1000;

    fn of(kind: &str, json: &Json) -> Self {
        match (kind, json["logicalType"].as_str().unwrap_or_default()) {
            ("int", "date") => Self::Date,
            ("int", "time-millis") => Self::Time(Self::MILLIS),
            ("long", "time-micros") => Self::Time(Self::MICROS),
            ("long", "timestamp-millis") => Self::Timestamp(Self::MILLIS),
            ("long", "timestamp-micros") => Self::Timestamp(Self::MICROS),
            ("long", "local-timestamp-millis") => Self::LocalTimestamp(Self::MILLIS),
            ("long", "local-timestamp-micros") => Self::LocalTimestamp(Self::MICROS),
            _ => Self::None,
        }
    }
}

impl Layout {
    /// The layout in which records of a schema are written.
    pub fn of(schema: &Schema) -> Result<Arc<Self>> {
        Self::parse(&schema.to_avro_text())
    }

    /// Reads the schema of any type. Texts that were read lately cost only a look-up.
    pub fn parse(text: &str) -> Result<Arc<Self>> {
        const REMEMBERED: usize = 200;
        static KNOWN: LazyLock<Mutex<HashMap<Text, Arc<Layout>>>> = LazyLock::new(Mutex::default);
        if let Some(layout) = KNOWN.lock().get(text) {
            return Ok(layout.clone());
        }
        let layout = Arc::new(Self::compile(text)?);
        let mut known = KNOWN.lock();
        if known.len() >= REMEMBERED {
            known.clear();
        }
        known.insert(text.into(), layout.clone());
        Ok(layout)
    }

    fn compile(text: &str) -> Result<Self> {
        let json = crate::record::avro_schema::parse_json(text)?;
        if count_records(&json) > MOST_RECORD_TYPES {
            return Err(invalid(format_args!("it defines more than {MOST_RECORD_TYPES} records")));
        }
        let data_type = if matches!(json["type"].as_str(), Some("record" | "error")) {
            DataType::Record(Schema::from_lax_avro(text)?)
        } else {
            let holder = serde_json::json!({"type": "record", "name": "-", "fields": [{"name": "-", "type": json}]});
            Schema::from_lax_avro(&holder.to_string())?.fields()[0].data_type.clone()
        };
        let mut compiler = Compiler::default();
        let root = compiler.add(&json, &data_type, None)?;
        Ok(Self { nodes: compiler.nodes, root })
    }

    /// The schema of the items, if they are records.
    pub fn schema(&self) -> Result<&Arc<Schema>> {
        let root = &self[self.root];
        match &root.kind {
            Kind::Record(schema, _) => Ok(schema),
            _ => Err(Error::data(format_args!("the Avro data holds items of type {}, not records", root.name))),
        }
    }

    /// Avro's word for the type of the items, and that type's name without its namespace.
    pub fn type_and_name(&self) -> (&str, &str) {
        let root = &self[self.root];
        let kind = match root.kind {
            Kind::Record(..) => "record",
            Kind::Enum(_) => "enum",
            Kind::Fixed(_) => "fixed",
            _ => &root.name,
        };
        (kind, root.name.rsplit('.').next().unwrap_or_default())
    }

    /// Which of a union's branches takes a value that is not null.
    #[inline]
    pub(in crate::record) fn branch(&self, union: &Node, branches: &[(usize, Id)], value: &Value) -> Result<usize> {
        if branches.len() == 1 {
            return Ok(0);
        }
        let nodes = || branches.iter().map(|(_, id)| &self[*id]);
        let size = value.as_bytes().map(|bytes| bytes.len());
        let by_size = nodes().position(|node| matches!(node.kind, Kind::Fixed(own) if Some(own) == size));
        let by_type = || {
            let chosen = value.choose(&union.data_type)?;
            let at = union.data_type.options().iter().position(|option| std::ptr::eq(option, chosen))?;
            let node = &self[branches[at].1];
            (!matches!(node.kind, Kind::Fixed(_)) || node.lower(value).is_ok()).then_some(at)
        };
        (by_size.filter(|_| size != Some(0)).or_else(by_type))
            .or_else(|| nodes().position(|node| node.lower(value).is_ok()))
            .or_else(|| nodes().position(|node| value.is_a(&node.data_type)))
            .ok_or_else(|| mismatch(value, &union.data_type))
    }
}

impl Index<Id> for Layout {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Node {
    /// What a record, or a map that stands for one, has for a field of this type.
    #[inline]
    pub fn member<'a>(&self, value: &'a Value, position: usize, field: &'a Field) -> Result<&'a Value> {
        match value {
            Value::Record(record) => Ok(record.value_for(position, field)),
            Value::Map(map) => Ok(field.names().find_map(|name| map.get(name)?.non_null()).unwrap_or(&field.default)),
            _ => Err(mismatch(value, &self.data_type)),
        }
    }

    /// The entries of a map, or of a record that stands for one.
    pub fn entries<'a>(&self, value: &'a Value) -> Result<Vec<(&'a Text, &'a Value)>> {
        let of_record =
            |record: &'a Record| record.iter().filter_map(|(field, item)| Some((&field.name, item.non_null()?)));
        match value {
            Value::Map(map) => Ok(map.iter().collect()),
            Value::Record(record) => Ok(of_record(record).collect()),
            _ => Err(mismatch(value, &self.data_type)),
        }
    }

    pub fn items<'a>(&self, value: &'a Value) -> Result<std::borrow::Cow<'a, [Value]>> {
        value.as_array().ok_or_else(|| mismatch(value, &self.data_type))
    }

    pub fn allows_null(&self) -> bool {
        matches!(self.kind, Kind::Null | Kind::Union(_, Some(_)))
    }

    #[cold]
    pub fn no_null(&self) -> Error {
        Error::data(format_args!("it has no value, but its type, {}, does not allow null", self.name))
    }
}

fn count_records(json: &Json) -> usize {
    match json {
        Json::Array(items) => items.iter().map(count_records).sum(),
        Json::Object(members) => {
            usize::from(members.contains_key("fields")) + members.values().map(count_records).sum::<usize>()
        }
        _ => 0,
    }
}

/// Walks a schema's JSON beside the types that were read from it, so the JSON is known to be valid.
#[derive(Default)]
struct Compiler {
    nodes: Vec<Node>,
    named: HashMap<String, Id>,
}

impl Compiler {
    fn add(&mut self, json: &Json, data_type: &DataType, namespace: Option<&str>) -> Result<Id> {
        let word = json.as_str().or(json["type"].as_str()).unwrap_or("union");
        let element = data_type.element().unwrap_or(data_type);
        let kind = match (word, json) {
            (_, Json::Array(branches)) => self.union(branches, data_type, namespace)?,
            ("null", _) => Kind::Null,
            ("boolean", _) => Kind::Boolean,
            ("int", _) => Kind::Int,
            ("long", _) => Kind::Long,
            ("float", _) => Kind::Float,
            ("double", _) => Kind::Double,
            ("bytes", _) => Kind::Bytes,
            ("string", _) => Kind::String,
            ("array", Json::Object(_)) => Kind::Array(self.add(&json["items"], element, namespace)?),
            ("map", Json::Object(_)) => Kind::Map(self.add(&json["values"], element, namespace)?),
            ("record" | "error" | "enum" | "fixed", Json::Object(_)) => return self.define(json, data_type, namespace),
            _ => {
                let found = self.named.get(&full_name(namespace, word)).or(self.named.get(word));
                return found.copied().ok_or_else(|| invalid(format_args!("the type {word:?} is not defined")));
            }
        };
        Ok(self.push(kind, Logical::of(word, json), data_type, word))
    }

    fn push(&mut self, kind: Kind, logical: Logical, data_type: &DataType, name: &str) -> Id {
        self.nodes.push(Node { kind, logical, data_type: data_type.clone(), name: name.into() });
        self.nodes.len() - 1
    }

    fn union(&mut self, branches: &[Json], data_type: &DataType, namespace: Option<&str>) -> Result<Kind> {
        let is_null = |branch: &Json| branch == "null" || branch["type"] == "null";
        let others = branches.iter().enumerate().filter(|(_, branch)| !is_null(branch)).zip(data_type.options());
        let others = others.map(|((position, branch), option)| Ok((position, self.add(branch, option, namespace)?)));
        Ok(Kind::Union(others.collect::<Result<_>>()?, branches.iter().position(is_null)))
    }

    fn define(&mut self, json: &Json, data_type: &DataType, namespace: Option<&str>) -> Result<Id> {
        let namespace = json["namespace"].as_str().or(namespace).filter(|space| !space.is_empty());
        let name = full_name(namespace, json["name"].as_str().unwrap_or_default());
        let id = self.push(Kind::Null, Logical::None, data_type, &name);
        self.named.insert(name.clone(), id);
        self.nodes[id].kind = match data_type {
            DataType::Enum(symbols) => Kind::Enum(symbols.clone()),
            DataType::Record(schema) => {
                let namespace = name.rsplit_once('.').map(|(space, _)| space);
                let fields = schema.fields().iter().enumerate();
                let ids = fields.map(|(at, field)| self.add(&json["fields"][at]["type"], &field.data_type, namespace));
                Kind::Record(schema.clone(), ids.collect::<Result<_>>()?)
            }
            _ => {
                let size = json["size"].as_u64().filter(|size| *size <= super::codec::LARGEST_BLOCK as u64);
                Kind::Fixed(size.ok_or_else(|| invalid(format_args!("the fixed {name:?} has no usable size")))? as usize)
            }
        };
        Ok(id)
    }
}

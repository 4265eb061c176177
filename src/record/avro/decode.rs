//! From Avro's bytes to values.

use std::sync::Arc;

use super::binary::{Cursor, damaged};
use super::scalar::text;
use super::{Id, Kind, Layout, Scalar};
use crate::record::json::MAX_DEPTH;
use crate::record::{Error, Map, Record, Result, Schema, Value};

/// How many levels of fields an error names.
const NAMED_LEVELS: usize = 4;

pub struct Decoder<'a> {
    pub layout: &'a Layout,
    pub input: Cursor<'a>,
    /// Leaves logical types as they are stored, and gives a fixed as an array.
    pub plain: bool,
    /// How many more items may take no bytes. Nothing else bounds a false count of nulls or of empty records.
    pub allowance: usize,
}

impl Decoder<'_> {
    #[inline]
    pub fn record(&mut self, id: Id, schema: &Arc<Schema>, record: &mut Record, depth: usize) -> Result<()> {
        let Kind::Record(_, ids) = &self.layout[id].kind else {
            return Err(Error::data("the Avro data holds no records"));
        };
        let before = self.input.rest.len();
        for ((value, id), field) in record.refill(schema).iter_mut().zip(ids).zip(schema.fields()) {
            let locate = |error: Error| if depth < NAMED_LEVELS { error.in_field(&field.name) } else { error };
            *value = self.value(*id, depth + 1).map_err(locate)?;
        }
        self.charge(before, ids.len() + 1)
    }

    pub fn item(&mut self, id: Id, depth: usize) -> Result<Value> {
        let before = self.input.rest.len();
        let value = self.value(id, depth)?;
        self.charge(before, 1).map(|()| value)
    }

    #[inline]
    fn charge(&mut self, before: usize, values: usize) -> Result<()> {
        if self.input.rest.len() == before {
            self.allowance =
                self.allowance.checked_sub(values).ok_or_else(|| damaged("it claims too many empty items"))?;
        }
        Ok(())
    }

    fn value(&mut self, id: Id, depth: usize) -> Result<Value> {
        let (node, input) = (&self.layout[id], &mut self.input);
        let scalar = match &node.kind {
            Kind::Null => return Ok(Value::Null),
            Kind::Boolean => Scalar::Boolean(input.array()? == [1]),
            Kind::Int | Kind::Long if self.plain => return input.long().map(Value::Long),
            Kind::Int | Kind::Long => Scalar::Integer(input.long()?),
            Kind::Float => Scalar::Float(f32::from_le_bytes(input.array()?)),
            Kind::Double => Scalar::Double(f64::from_le_bytes(input.array()?)),
            Kind::String if self.plain => return input.bytes().map(text),
            Kind::Bytes if self.plain => return Ok(Value::Bytes(input.bytes()?.into())),
            Kind::String | Kind::Bytes => Scalar::Bytes(input.bytes()?.into()),
            Kind::Fixed(size) if self.plain => {
                return Ok(Value::Array(input.take(*size)?.iter().map(|byte| Value::Byte(*byte as i8)).collect()));
            }
            Kind::Fixed(size) => Scalar::Bytes(input.take(*size)?.into()),
            Kind::Enum(symbols) => {
                let symbol = symbols.get(input.length()?).ok_or_else(|| damaged("an enum has no such symbol"))?;
                return Ok(symbol.clone().into());
            }
            Kind::Union(branches, null) => {
                let given = input.length()?;
                return match branches.iter().find(|(position, _)| *position == given) {
                    Some((_, branch)) => self.value(*branch, depth),
                    None if *null == Some(given) => Ok(Value::Null),
                    None => Err(damaged("a union has no such branch")),
                };
            }
            Kind::Record(..) | Kind::Array(_) | Kind::Map(_) => return self.nested(id, depth),
        };
        node.raise(scalar)
    }

    fn nested(&mut self, id: Id, depth: usize) -> Result<Value> {
        if depth >= MAX_DEPTH {
            return Err(Error::data(format_args!("a record may have at most {MAX_DEPTH} levels of nesting")));
        }
        match self.layout[id].kind {
            Kind::Array(element) => {
                let mut items = Vec::new();
                self.each(|decoder| decoder.item(element, depth + 1).map(|item| items.push(item)))?;
                Ok(items.into())
            }
            Kind::Map(element) => {
                let mut map = Map::default();
                self.each(|decoder| {
                    let key = String::from_utf8_lossy(decoder.input.bytes()?).into();
                    decoder.value(element, depth + 1).map(|value| _ = map.insert(key, value))
                })?;
                Ok(map.into())
            }
            Kind::Record(ref schema, _) => {
                let mut record = Box::<Record>::default();
                self.record(id, schema, &mut record, depth).map(|()| Value::Record(record))
            }
            _ => self.value(id, depth),
        }
    }

    fn each(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while let count @ 1.. = self.input.run()? {
            (0..count).try_for_each(|_| read(self))?;
        }
        Ok(())
    }
}

//! From values to Avro's bytes.

use super::binary::{put_bytes, put_long};
use super::{Id, Kind, Layout, Node, Scalar};
use crate::record::json::MAX_DEPTH;
use crate::record::{Error, Record, Result, Value};

pub struct Encoder<'a> {
    pub layout: &'a Layout,
    pub out: &'a mut Vec<u8>,
    /// Gives each array and map its size in bytes, as NiFi does outside a data file.
    pub sized: bool,
}

impl Encoder<'_> {
    #[inline]
    pub fn record(&mut self, record: &Record) -> Result<()> {
        if let Kind::Record(schema, ids) = &self.layout[self.layout.root].kind {
            for (position, (field, id)) in schema.fields().iter().zip(ids).enumerate() {
                self.value(*id, record.value_for(position, field), 1).map_err(|error| error.in_field(&field.name))?;
            }
        }
        Ok(())
    }

    fn value(&mut self, id: Id, value: &Value, depth: usize) -> Result<()> {
        let node = &self.layout[id];
        match &node.kind {
            Kind::Null => Ok(()),
            Kind::Union(branches, null) if branches.is_empty() || node.takes_for_null(value) => {
                put_long(null.ok_or_else(|| node.no_null())? as i64, self.out);
                Ok(())
            }
            Kind::Union(branches, _) => {
                let (position, branch) = branches[self.layout.branch(node, branches, value)?];
                put_long(position as i64, self.out);
                self.value(branch, value, depth)
            }
            _ if value.is_null() => Err(node.no_null()),
            Kind::Record(..) | Kind::Array(_) | Kind::Map(_) => self.nested(node, value, depth + 1),
            kind => {
                match (node.lower(value)?, kind) {
                    (Scalar::Boolean(flag), _) => self.out.push(flag.into()),
                    (Scalar::Integer(number), _) => put_long(number, self.out),
                    (Scalar::Float(number), _) => self.out.extend(number.to_le_bytes()),
                    (Scalar::Double(number), _) => self.out.extend(number.to_le_bytes()),
                    (Scalar::Bytes(bytes), Kind::Fixed(_)) => self.out.extend_from_slice(&bytes),
                    (Scalar::Bytes(symbol), Kind::Enum(symbols)) => {
                        put_long(
                            symbols.iter().take_while(|known| known.as_bytes() != &*symbol).count() as i64,
                            self.out,
                        );
                    }
                    (Scalar::Bytes(bytes), _) => put_bytes(&bytes, self.out),
                }
                Ok(())
            }
        }
    }

    fn nested(&mut self, node: &Node, value: &Value, depth: usize) -> Result<()> {
        // A recursive type's default can hold itself without end.
        if depth > MAX_DEPTH {
            return Err(Error::data(format_args!("a record may have at most {MAX_DEPTH} levels of nesting")));
        }
        match &node.kind {
            Kind::Record(schema, ids) => {
                schema.fields().iter().zip(ids).enumerate().try_for_each(|(position, (field, id))| {
                    self.value(*id, node.member(value, position, field)?, depth)
                        .map_err(|error| error.in_field(&field.name))
                })
            }
            Kind::Array(element) => self.run(&node.items(value)?, |encoder, item| encoder.value(*element, item, depth)),
            Kind::Map(element) => self.run(&node.entries(value)?, |encoder, (key, item)| {
                put_bytes(key.as_bytes(), encoder.out);
                encoder.value(*element, item, depth).map_err(|error| error.in_field(key))
            }),
            _ => Ok(()),
        }
    }

    fn run<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T) -> Result<()>) -> Result<()> {
        if !items.is_empty() {
            put_long(if self.sized { -(items.len() as i64) } else { items.len() as i64 }, self.out);
            let start = self.out.len();
            items.iter().try_for_each(|item| write(self, item))?;
            if self.sized {
                let size = self.out.len() - start;
                put_long(size as i64, self.out);
                self.out[start..].rotate_left(size);
            }
        }
        put_long(0, self.out);
        Ok(())
    }
}

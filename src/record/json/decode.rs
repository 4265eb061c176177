//! Turns JSON text into the values of a schema, straight from the buffer.

use std::ops::Range;
use std::sync::Arc;

use super::source::{Step, open, skip, token};
use crate::java::number::Plain;
use crate::json::{self, Fault, Label, Reader};
use crate::record::convert::mismatch;
use crate::record::{
    DataType, Error, Field, Formats, Map, ReadOptions, Record, Result, Schema, Value, Warning, decimal, excerpt,
};

const RAW: ReadOptions = ReadOptions { coerce: false, drop_unknown: false };

/// Fits JSON, or any tree like it, to a schema.
pub struct Decoder {
    formats: Formats,
    options: ReadOptions,
    misfit: Warning,
    /// Counts nulls and other things that stop NiFi from writing a record's text back as it came.
    blemishes: usize,
    /// Where the members that were left out lie in the text of the present record.
    dropped: Vec<Range<usize>>,
}

impl Decoder {
    pub fn new(formats: Formats, options: ReadOptions) -> Self {
        Self { formats, options, misfit: Warning::default(), blemishes: 0, dropped: Vec::new() }
    }

    pub(super) fn with_warning(self, misfit: Warning) -> Self {
        Self { misfit, ..self }
    }

    /// Reads the record that starts here. `labels` are those of the schema's fields, or none.
    #[inline]
    pub(super) fn read(
        &mut self,
        reader: &mut Reader,
        schema: &Arc<Schema>,
        labels: &[Option<Label>],
        record: &mut Record,
    ) -> Step {
        self.dropped.clear();
        self.record(reader, schema, labels, record)
    }

    fn record(
        &mut self,
        reader: &mut Reader,
        schema: &Arc<Schema>,
        labels: &[Option<Label>],
        record: &mut Record,
    ) -> Step {
        let (start, blemishes, dropped, fields) =
            (reader.position(), self.blemishes, self.dropped.len(), schema.fields());
        let (values, mut next, mut more) = (record.refill(schema), 0, open(reader, b'}')?);
        // Most objects have the schema's fields in its order, so that no name need be looked up.
        while more
            && (matches!(labels.get(next), Some(Some(label)) if reader.takes_label(label))
                || fields.get(next).is_some_and(|field| reader.takes_name(&field.name)))
        {
            let (Field { name, data_type, .. }, value) = (&fields[next], &mut values[next]);
            self.value(reader, data_type, name, value).map_err(|stop| stop.in_field(name))?;
            self.blemishes += usize::from(value.is_null());
            (next, more) = (next + 1, reader.more(b'}')?);
        }
        if next < fields.len() {
            record.end_at(next);
        }
        let mut any_kept = next > 0;
        while more {
            let (member, name) = (reader.position(), reader.name()?);
            let expected = fields.get(next).is_some_and(|field| field.name.as_str() == name);
            match if expected { Some(next) } else { schema.position(&name) } {
                Some(position) => {
                    let (is_repeated, value) = (record.is_present(position), record.at_mut(position));
                    self.value(reader, &fields[position].data_type, &name, value)
                        .map_err(|stop| stop.in_field(&name))?;
                    self.blemishes += usize::from(value.is_null() || is_repeated);
                    next = position + 1;
                }
                None if self.options.drop_unknown => {
                    skip(reader)?;
                    let end = reader.position();
                    more = reader.more(b'}')?;
                    // A comma goes with the member: the one before it or, if nothing before it stays, the one after.
                    self.dropped.push(match reader.since(start)[..member - start].rfind(',') {
                        Some(comma) if any_kept => start + comma..end,
                        _ => member..if more { reader.position() } else { end },
                    });
                    continue;
                }
                None => record.push_extra(&*name, self.untyped(reader)?),
            }
            (any_kept, more) = (true, reader.more(b'}')?);
        }
        if self.blemishes == blemishes {
            let mut kept = start;
            for range in &self.dropped[dropped..] {
                record.remember_json(&reader.since(kept)[..range.start - kept]);
                kept = range.end;
            }
            record.remember_json(reader.since(kept));
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, reader: &mut Reader, data_type: &DataType, name: &str, value: &mut Value) -> Step {
        match (reader.peek(), data_type) {
            (b'"', DataType::String) => match reader.plain_string() {
                Some(text) => value.set_text(text),
                None => *value = (&*reader.string_value()?).into(),
            },
            (b'-' | b'0'..=b'9', DataType::Double) if self.options.coerce => {
                *value = Value::Double(match reader.plain_number(|plain| Some(plain.double())) {
                    Some(double) => double,
                    None => token(reader)?.parse().map_err(|_| Fault::Number)?,
                });
            }
            (b'-' | b'0'..=b'9', DataType::Long) if self.options.coerce => match reader.plain_number(Plain::whole) {
                Some(long) => *value = Value::Long(long),
                None => *value = number(token(reader)?)?.convert(data_type, &self.formats)?,
            },
            (b'-' | b'0'..=b'9', DataType::Int) if self.options.coerce => {
                match reader.plain_number(|plain| plain.whole()?.try_into().ok()) {
                    Some(int) => *value = Value::Int(int),
                    None => *value = number(token(reader)?)?.convert(data_type, &self.formats)?,
                }
            }
            _ => *value = self.other(reader, data_type, name)?,
        }
        Ok(())
    }

    fn other(&mut self, reader: &mut Reader, data_type: &DataType, name: &str) -> Step<Value> {
        let value = match (reader.peek(), data_type) {
            (b'{', DataType::Record(schema)) => {
                let mut record = Box::<Record>::default();
                self.record(reader, schema, &[], &mut record)?;
                return Ok(Value::Record(record));
            }
            (b'[', DataType::Array(element)) => {
                return self.array(reader, |decoder, reader| {
                    let mut item = Value::Null;
                    decoder.value(reader, &element.data_type, name, &mut item).map(|()| item)
                });
            }
            (b'{', DataType::Map(_)) => {
                // NiFi does not look for nulls inside a map.
                let (blemishes, map) = (self.blemishes, self.untyped(reader)?);
                self.blemishes = blemishes;
                map
            }
            _ => self.untyped(reader)?,
        };
        match (&value, data_type) {
            (Value::Null, _) => Ok(value),
            (Value::String(_), DataType::Array(_)) if self.options.coerce => Err(mismatch(&value, data_type).into()),
            (_, DataType::Record(_) | DataType::Map(_)) if self.options.coerce && value.as_record().is_none() => {
                let lost = excerpt(&value.to_string());
                self.misfit
                    .once(|| format!("field {name:?}: {lost:?} is left out, because the schema wants an object there"));
                Ok(if data_type.schema().is_some() { Value::Null } else { Map::default().into() })
            }
            _ => Ok(self.adopt(value, data_type)?),
        }
    }

    fn array(
        &mut self,
        reader: &mut Reader,
        mut item: impl FnMut(&mut Self, &mut Reader) -> Step<Value>,
    ) -> Step<Value> {
        let (mut items, mut more) = (Vec::new(), open(reader, b']')?);
        while more {
            let item = item(self, reader)?;
            self.blemishes += usize::from(item.is_null());
            items.push(item);
            more = reader.more(b']')?;
        }
        Ok(Value::Array(items))
    }

    /// A value with no type to go by. An object becomes a record with a schema of its own.
    fn untyped(&mut self, reader: &mut Reader) -> Step<Value> {
        Ok(match reader.peek() {
            b'"' => (&*reader.string_value()?).into(),
            b'[' => self.array(reader, Self::untyped)?,
            b'{' => {
                let (start, blemishes) = (reader.position(), self.blemishes);
                let (mut members, mut more) = (Vec::new(), open(reader, b'}')?);
                while more {
                    members.push((reader.name()?, self.untyped(reader)?));
                    more = reader.more(b'}')?;
                }
                let mut record = Record::from_pairs(members);
                if self.blemishes == blemishes {
                    record.remember_json(reader.since(start));
                }
                record.into()
            }
            _ => match token(reader)? {
                "null" => {
                    self.blemishes += 1;
                    Value::Null
                }
                "true" => true.into(),
                "false" => false.into(),
                digits => number(digits)?,
            },
        })
    }

    /// A tree as values with no type to go by.
    pub fn from_tree(tree: &json::Value) -> Value {
        match tree {
            json::Value::Null => Value::Null,
            json::Value::Bool(flag) => Value::Boolean(*flag),
            json::Value::Int(long) => i32::try_from(*long).map_or(Value::Long(*long), Value::Int),
            json::Value::Double(double) => Value::Double(*double),
            json::Value::Big(digits) => decimal::narrowest(digits).unwrap_or_else(|| digits.clone().into()),
            json::Value::String(text) => text.clone().into(),
            json::Value::Array(items) => Value::Array(items.iter().map(Self::from_tree).collect()),
            json::Value::Object(members) => {
                Record::from_pairs(members.iter().map(|(name, member)| (name.clone(), Self::from_tree(member)))).into()
            }
        }
    }

    /// Fits a value that was read with no type, and all that it holds, to a type.
    pub fn adopt(&self, value: Value, data_type: &DataType) -> Result<Value> {
        match (value, data_type) {
            (Value::Record(given), DataType::Record(schema)) => Ok(self.adopt_record(*given, schema)?.into()),
            (Value::Record(given), DataType::Map(element)) => {
                let entries = given.into_given().map(|(key, value)| Ok((key, self.adopt(value, &element.data_type)?)));
                Ok(entries.collect::<Result<Map>>()?.into())
            }
            (Value::Array(items), DataType::Array(element)) => items
                .into_iter()
                .map(|item| self.adopt(item, &element.data_type))
                .collect::<Result<_>>()
                .map(Value::Array),
            (value @ (Value::Record(_) | Value::Array(_)), DataType::Choice(options)) => {
                let same_kind = || options.iter().filter(|option| value.is_a(option));
                let chosen = value.choose(data_type).filter(|option| value.is_a(option));
                match chosen.or_else(|| same_kind().next()).or_else(|| value.choose(data_type)) {
                    // NiFi leaves what is inside a choice as it came, for the writer to convert.
                    Some(option) if value.is_a(option) => Self::new(self.formats.clone(), RAW).adopt(value, option),
                    Some(option) => self.adopt(value, option),
                    None if self.options.coerce => Err(mismatch(&value, data_type)),
                    None => Ok(value),
                }
            }
            (value, _) if self.options.coerce => value.convert(data_type, &self.formats),
            (Value::String(text), _) if data_type.is_temporal() => {
                Ok(self.formats.parse(&text, data_type).unwrap_or(Value::String(text)))
            }
            (value, _) => Ok(value),
        }
    }

    /// [`Decoder::adopt`] for a whole record.
    pub fn adopt_record(&self, given: Record, schema: &Arc<Schema>) -> Result<Record> {
        let drops = self.options.drop_unknown && given.given().any(|(name, _)| schema.position(name).is_none());
        let text = given.json().and_then(|text| if drops { self.kept_of(text, schema) } else { Some(text.into()) });
        let mut record = Record::default();
        record.reset(schema);
        for (name, value) in given.into_given() {
            self.store(&mut record, &name, value)?;
        }
        record.remember_json(&text.unwrap_or_default());
        Ok(record)
    }

    /// A record's text without the members that the schema lacks.
    fn kept_of(&self, text: &str, schema: &Arc<Schema>) -> Option<String> {
        let (mut reader, mut record) = (Reader::new(text, json::Syntax::default()), Record::default());
        Self::new(self.formats.clone(), self.options).read(&mut reader, schema, &[], &mut record).ok()?;
        record.json().map(str::to_owned)
    }

    /// Fits a value that was read with no type to the record's field of this name, or keeps it beyond the schema.
    pub fn store(&self, record: &mut Record, name: &str, value: Value) -> Result<()> {
        match record.schema().position(name) {
            Some(position) => {
                let value = self.adopt(value, &record.schema().fields()[position].data_type);
                *record.at_mut(position) = value.map_err(|error| error.in_field(name))?;
            }
            None if self.options.drop_unknown => {}
            None => record.push_extra(name, value),
        }
        Ok(())
    }
}

/// Gives a record that has lost some of its own fields the text that it came in, without their members.
pub fn remember_remaining(record: &mut Record, text: &str) -> Result<()> {
    let mut reader = Reader::new(text, json::Syntax { max_string_length: usize::MAX, ..json::Syntax::default() });
    let mut copy = || -> std::result::Result<(), Fault> {
        let (mut more, mut before) = (reader.open(b'}')?, "");
        record.remember_json("{");
        while more {
            let (start, name) = (reader.position(), reader.name()?);
            reader.skip()?;
            if record.schema().position(&name).is_some() {
                record.remember_json(std::mem::replace(&mut before, ","));
                record.remember_json(reader.since(start));
            }
            more = reader.more(b'}')?;
        }
        record.remember_json("}");
        Ok(())
    };
    copy().map_err(Error::data)
}

#[inline]
fn number(digits: &str) -> Result<Value> {
    decimal::narrowest(digits).ok_or_else(|| Error::data("a number's exponent is out of range"))
}

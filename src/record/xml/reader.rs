//! Fits elements to a schema, holding one record's element at a time.

use std::sync::Arc;

use crate::flowfile::Text;
use crate::record::{
    DataType, Formats, Input, Map, ReadOptions, Record, RecordReader, Result, Schema, Value, Warning, excerpt,
};
use crate::xml::{Element, Parser};

#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// The records are the root's children, and not the root.
    pub wrapped: bool,
    pub ignores_attributes: bool,
    pub attribute_prefix: Option<Text>,
    /// The field for the text of an element that is a record.
    pub content_field: Option<Text>,
}

impl Reading {
    pub(super) fn next(&self, parser: &mut Parser) -> Result<Option<Element>> {
        fn drop_attributes(element: &mut Element) {
            element.attributes.clear();
            element.children.iter_mut().for_each(drop_attributes);
        }
        let mut element = Element::read(parser, self.wrapped.into())?;
        element.iter_mut().filter(|_| self.ignores_attributes).for_each(drop_attributes);
        Ok(element)
    }

    pub(super) fn attribute_field(&self, name: &Text) -> Text {
        self.attribute_prefix
            .as_ref()
            .map_or_else(|| name.clone(), |prefix| smol_str::format_smolstr!("{prefix}{name}"))
    }
}

pub struct XmlReader {
    parser: Parser,
    schema: Arc<Schema>,
    fitter: Fitter,
    repeated: Warning,
}

impl XmlReader {
    pub fn new(input: Input, reading: Reading, schema: Arc<Schema>) -> Result<Self> {
        let fitter = Fitter { reading, formats: input.formats, options: input.options, overwritten: None };
        Ok(Self { parser: Parser::new(&input.content)?, schema, fitter, repeated: input.warning })
    }
}

impl RecordReader for XmlReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some(mut element) = self.fitter.reading.next(&mut self.parser)? else {
            return Ok(false);
        };
        if self.fitter.options.coerce {
            unpad_children(&mut element, &[&self.schema]);
        }
        self.fitter.fill(record, &element, &self.schema).map_err(|error| error.at_line(self.parser.line()))?;
        if let Some(name) = self.fitter.overwritten.take() {
            self.repeated.once(|| {
                let (line, name) = (self.parser.line(), excerpt(&name));
                format!("line {line}: {name:?} has several values and keeps the last; make it an array in the schema")
            });
        }
        Ok(true)
    }
}

struct Fitter {
    reading: Reading,
    formats: Formats,
    options: ReadOptions,
    /// A field that lost a value to a later one.
    overwritten: Option<Text>,
}

impl Fitter {
    fn fill(&mut self, record: &mut Record, element: &Element, schema: &Arc<Schema>) -> Result<()> {
        record.reset(schema);
        let mut extras = Map::default();
        for (plain, text) in &element.attributes {
            let name = self.reading.attribute_field(plain);
            match (schema.position(&name), schema.field(plain)) {
                (Some(at), _) => self.set_text(record, at, text)?,
                // A schema that has the name without its prefix still gives the type.
                (None, Some(field)) => _ = extras.insert(name, self.parse(text, &field.data_type)?),
                (None, None) if self.options.drop_unknown => {}
                (None, None) => _ = extras.insert(name, Value::String(text.clone())),
            }
        }
        for child in &element.children {
            match schema.position(&child.name) {
                Some(at) => {
                    let (field, mut value) = (&schema.fields()[at], std::mem::take(record.at_mut(at)));
                    let added = self.add(&mut value, child, &field.data_type);
                    added.map_err(|error| error.in_field(&field.name))?;
                    if value.is_null() { record.mark_absent(at) } else { record.set_at(at, value) }
                }
                None if self.options.drop_unknown => {}
                None => self.gather(&mut extras, child),
            }
        }
        let content = self.reading.content_field.as_ref().filter(|_| !element.text.is_empty());
        if let Some(at) = content.and_then(|name| schema.position(name)) {
            self.set_text(record, at, &element.text)?;
        }
        extras.into_iter().for_each(|(name, value)| record.push_extra(name, value));
        Ok(())
    }

    fn set_text(&self, record: &mut Record, at: usize, text: &str) -> Result<()> {
        let field = &record.schema().fields()[at];
        let value = self.parse(text, &field.data_type).map_err(|error| error.in_field(&field.name))?;
        if !value.is_null() {
            record.set_at(at, value);
        }
        Ok(())
    }

    /// Inference looks at text without the space around it, so that must not make it fail here.
    fn parse(&self, text: &str, data_type: &DataType) -> Result<Value> {
        match data_type {
            _ if !self.options.coerce => Ok(text.into()),
            DataType::Record(_) | DataType::Array(_) | DataType::Map(_) => Ok(Value::Null),
            _ => Value::parse(text, data_type, &self.formats).or_else(|error| match text.trim() {
                "" => Ok(Value::Null),
                trimmed => Value::parse(trimmed, data_type, &self.formats).map_err(|_| error),
            }),
        }
    }

    /// Gives a field, or an entry of a map, the value of one more element.
    fn add(&mut self, slot: &mut Value, element: &Element, data_type: &DataType) -> Result<()> {
        let has_array = || data_type.options().iter().any(|option| matches!(option, DataType::Array(_)));
        match data_type {
            _ if !self.options.coerce => append(slot, self.untyped(element)),
            DataType::Choice(_) if has_array() => append(slot, self.untyped(element)),
            DataType::Array(_) => match (self.typed(element, data_type)?, slot) {
                (Value::Null, _) => {}
                (item, slot @ Value::Null) => *slot = Value::Array(vec![item]),
                (item, slot) => append(slot, item),
            },
            _ => match self.typed(element, data_type)? {
                Value::Null => {}
                value if slot.is_null() => *slot = value,
                value => (*slot, self.overwritten) = (value, Some(element.name.clone())),
            },
        }
        Ok(())
    }

    /// An element with nothing in it is null.
    fn typed(&mut self, element: &Element, data_type: &DataType) -> Result<Value> {
        Ok(match data_type {
            DataType::Array(items) => self.typed(element, &items.data_type)?,
            DataType::Choice(_) => self.untyped(element),
            DataType::Record(schema) => {
                let mut record = Record::default();
                self.fill(&mut record, element, schema)?;
                let is_empty = record.given().next().is_none();
                if is_empty { Value::Null } else { record.into() }
            }
            DataType::Map(values) => {
                let mut map = Map::default();
                for child in &element.children {
                    self.add(map.entry(child.name.clone()).or_default(), child, &values.data_type)?;
                }
                if map.is_empty() { Value::Null } else { Value::Map(Box::new(map)) }
            }
            _ if element.text.trim().is_empty() => Value::Null,
            _ => self.parse(&element.text, data_type)?,
        })
    }

    /// Text, or a record whose values are all beyond its schema. The writer finds the types.
    fn untyped(&self, element: &Element) -> Value {
        let attributes = element.attributes.iter();
        let mut fields: Map =
            attributes.map(|(name, text)| (self.reading.attribute_field(name), Value::String(text.clone()))).collect();
        element.children.iter().for_each(|child| self.gather(&mut fields, child));
        let text = (!element.text.is_empty()).then(|| Value::String(element.text.clone()));
        if fields.is_empty() {
            return text.unwrap_or_default();
        }
        fields.extend(self.reading.content_field.clone().zip(text));
        let mut record = Record::default();
        fields.into_iter().for_each(|(name, value)| record.push_extra(name, value));
        record.into()
    }

    fn gather(&self, fields: &mut Map, element: &Element) {
        let value = self.untyped(element);
        if !value.is_null() {
            append(fields.entry(element.name.clone()).or_default(), value);
        }
    }
}

/// Takes the space off each text that no string can hold. Within a choice it stays text until it is written, and
/// would then fit none of the types that inference found for it.
fn unpad_children(parent: &mut Element, schemas: &[&Arc<Schema>]) {
    fn is_padded(element: &Element) -> bool {
        element.text.trim_ascii().len() < element.text.len() || element.children.iter().any(is_padded)
    }
    fn innermost(data_type: &DataType) -> Vec<&DataType> {
        match data_type {
            DataType::Choice(options) => options.iter().flat_map(innermost).collect(),
            DataType::Array(items) if !data_type.is_bytes() => innermost(&items.data_type),
            other => vec![other],
        }
    }
    let is_trimmed = |kind: &&DataType| {
        kind.is_integer() || kind.is_fractional() || kind.is_temporal() || **kind == DataType::Boolean
    };
    for child in parent.children.iter_mut().filter(|child| is_padded(child)) {
        let fields = schemas.iter().filter_map(|schema| schema.field(&child.name));
        let kinds: Vec<_> = fields.flat_map(|field| innermost(&field.data_type)).collect();
        if !kinds.is_empty() && kinds.iter().all(is_trimmed) {
            child.text = child.text.trim_ascii().into();
        }
        unpad_children(child, &kinds.into_iter().filter_map(DataType::schema).collect::<Vec<_>>());
    }
}

/// A second value makes an array.
fn append(slot: &mut Value, value: Value) {
    match slot {
        _ if value.is_null() => {}
        Value::Null => *slot = value,
        Value::Array(items) => items.push(value),
        _ => *slot = Value::Array(vec![std::mem::take(slot), value]),
    }
}

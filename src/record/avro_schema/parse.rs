//! From Avro's types to NiFi's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value as Json;

use super::{full_name, invalid};
use crate::flowfile::Text;
use crate::record::{DataType, Element, Field, Formats, Identity, Record, Result, Schema, Value, excerpt};

fn is_avro_name(name: &str) -> bool {
    name.starts_with(|c: char| c == '_' || c.is_alphabetic()) && name.chars().all(|c| c == '_' || c.is_alphanumeric())
}

fn name_of(json: &Json) -> Result<&str> {
    json["name"].as_str().ok_or_else(|| invalid(format_args!("{} has no name", excerpt(&json.to_string()))))
}

/// The schema, and whether any part of it is recursive. `text` is what it keeps as its own.
pub fn parse(json: &Json, text: Text, lax: bool) -> Result<(Arc<Schema>, bool)> {
    let mut parser = Parser { text: Some(text), lax, ..Parser::default() };
    match parser.parse(json, None)?.data_type {
        DataType::Record(schema) if json.is_object() => Ok((schema, !parser.recursive.is_empty())),
        _ => Err(invalid("its outermost type must be a record")),
    }
}

#[derive(Default)]
struct Parser {
    /// The whole text, until the outermost record takes it.
    text: Option<Text>,
    /// Accept any name, and ignore a default of the wrong type.
    lax: bool,
    named: HashMap<String, DataType>,
    /// The records whose fields are being read.
    open: Vec<String>,
    recursive: HashSet<String>,
}

impl Parser {
    fn checked(&self, name: &str) -> Result<Text> {
        if self.lax || is_avro_name(name) {
            Ok(name.into())
        } else {
            Err(invalid(format_args!("{name:?} is not a legal name")))
        }
    }

    fn parse(&mut self, json: &Json, namespace: Option<&str>) -> Result<Element> {
        let kind = match json {
            Json::Array(branches) => return self.union(branches, namespace),
            Json::String(kind) => kind,
            _ => json["type"]
                .as_str()
                .ok_or_else(|| invalid(format_args!("{} names no type", excerpt(&json.to_string()))))?,
        };
        let data_type = match (kind, json["logicalType"].as_str().unwrap_or_default()) {
            ("null", _) => return Ok(Element { data_type: DataType::String, nullable: true }),
            ("int", "date") => DataType::Date,
            ("int", "time-millis") | ("long", "time-micros") => DataType::Time,
            ("long", "timestamp-millis" | "timestamp-micros") => DataType::Timestamp,
            ("string", "uuid") => DataType::Uuid,
            ("boolean", _) => DataType::Boolean,
            ("int", _) => DataType::Int,
            ("long", _) => DataType::Long,
            ("float", _) => DataType::Float,
            ("double", _) => DataType::Double,
            ("string", _) => DataType::String,
            ("bytes", _) => binary(json),
            ("array", _) if json.is_object() => DataType::Array(self.parse(&json["items"], namespace)?.into()),
            ("map", _) if json.is_object() => DataType::Map(self.parse(&json["values"], namespace)?.into()),
            ("record" | "error" | "enum" | "fixed", _) if json.is_object() => self.define(kind, json, namespace)?,
            _ => self.refer(kind, namespace)?,
        };
        Ok(Element { data_type, nullable: false })
    }

    fn union(&mut self, branches: &[Json], namespace: Option<&str>) -> Result<Element> {
        let (mut options, mut nullable, mut kinds) = (Vec::new(), false, HashSet::new());
        for branch in branches {
            let kind = branch.as_str().or(branch["name"].as_str()).or(branch["type"].as_str());
            if branch.is_array() || !kinds.insert((kind, branch["namespace"].as_str())) {
                return Err(invalid(format_args!("a union holds {} twice", kind.unwrap_or("a union"))));
            }
            match self.parse(branch, namespace)? {
                Element { nullable: true, .. } => nullable = true,
                Element { data_type, .. } => options.push(data_type),
            }
        }
        let data_type = if options.len() == 1 { options.remove(0) } else { DataType::Choice(options.into()) };
        Ok(Element { data_type, nullable })
    }

    fn refer(&mut self, name: &str, namespace: Option<&str>) -> Result<DataType> {
        let found = self.named.get_key_value(&full_name(namespace, name)).or(self.named.get_key_value(name));
        let (name, data_type) = found.ok_or_else(|| invalid(format_args!("the type {name:?} is not defined")))?;
        if let Some(start) = self.open.iter().position(|open| open == name) {
            self.recursive.extend(self.open[start..].iter().cloned());
        }
        Ok(data_type.clone())
    }

    fn define(&mut self, kind: &str, json: &Json, namespace: Option<&str>) -> Result<DataType> {
        let full =
            full_name(json["namespace"].as_str().or(namespace).filter(|space| !space.is_empty()), name_of(json)?);
        let (namespace, name) =
            full.rsplit_once('.').map_or((None, full.as_str()), |(space, name)| (Some(space), name));
        let name = self.checked(name)?;
        namespace.into_iter().flat_map(|space| space.split('.')).try_for_each(|part| self.checked(part).map(drop))?;
        let list =
            |key: &str| json[key].as_array().ok_or_else(|| invalid(format_args!("{name:?} has no list of {key}")));
        let data_type = match kind {
            "fixed" => binary(json),
            "enum" => {
                let symbols = list("symbols")?.iter().map(|symbol| self.checked(symbol.as_str().unwrap_or_default()));
                DataType::Enum(symbols.collect::<Result<_>>()?)
            }
            _ => {
                let (name, namespace, text) = (Some(name.clone()), namespace.map(Text::from), self.text.take());
                let registered_as = text.as_ref().and(name.clone());
                DataType::Record(Schema::declare(Identity {
                    name,
                    namespace,
                    text,
                    registered_as,
                    ..Identity::default()
                }))
            }
        };
        if self.named.insert(full.clone(), data_type.clone()).is_some() {
            return Err(invalid(format_args!("{full:?} is defined twice")));
        }
        if let DataType::Record(schema) = &data_type {
            self.open.push(full.clone());
            let fields = list("fields")?.iter().map(|field| self.field(field, namespace)).collect::<Result<_>>()?;
            self.open.pop();
            schema.define(fields, self.recursive.contains(&full))?;
        }
        Ok(data_type)
    }

    fn field(&mut self, json: &Json, namespace: Option<&str>) -> Result<Field> {
        let name = self.checked(name_of(json)?)?;
        if json["type"].is_null() {
            return Err(invalid(format_args!("the field {name:?} has no type")));
        }
        let Element { data_type, nullable } = self.parse(&json["type"], namespace)?;
        let default = match json.get("default") {
            None => Some(Value::Null),
            Some(Json::Null) => nullable.then_some(Value::Null),
            Some(default) => default_value(default, &data_type),
        };
        let default = default.or(self.lax.then_some(Value::Null));
        let default = default.ok_or_else(|| invalid(format_args!("the default of {name:?} is not of its type")))?;
        let aliases =
            json["aliases"].as_array().into_iter().flatten().filter_map(Json::as_str).map(Text::from).collect();
        Ok(Field { name, data_type, nullable, default, aliases })
    }
}

/// Avro ignores a logical type whose settings make no sense.
fn binary(json: &Json) -> DataType {
    let number = |key: &str| json[key].as_u64().and_then(|number| u32::try_from(number).ok());
    match (number("precision"), number("scale").unwrap_or(0)) {
        (Some(precision @ 1..), scale) if json["logicalType"] == "decimal" && scale <= precision => {
            DataType::Decimal { precision, scale }
        }
        _ => DataType::bytes(),
    }
}

fn default_value(json: &Json, data_type: &DataType) -> Option<Value> {
    let formats = Formats::none();
    match (json, data_type) {
        (Json::Null, _) => Some(Value::Null),
        (_, DataType::Choice(options)) => options.iter().find_map(|option| default_value(json, option)),
        (Json::Bool(flag), DataType::Boolean) => Some(Value::Boolean(*flag)),
        (Json::Number(_), DataType::Date | DataType::Time | DataType::Timestamp) => json.as_i64().map(Value::Long),
        (Json::Number(number), DataType::Int | DataType::Long | DataType::Float | DataType::Double) => {
            Value::parse(&number.to_string(), data_type, formats).ok()
        }
        (Json::String(text), DataType::Float | DataType::Double | DataType::Decimal { .. }) => {
            Value::parse(text, data_type, formats).ok()
        }
        (Json::String(text), DataType::String | DataType::Enum(_) | DataType::Uuid) => Some(text.as_str().into()),
        (Json::String(text), _) if data_type.is_bytes() => Some(Value::Bytes(text.chars().map(|c| c as u8).collect())),
        (Json::Array(items), DataType::Array(element)) => {
            items.iter().map(|item| default_value(item, &element.data_type)).collect::<Option<_>>().map(Value::Array)
        }
        (Json::Object(members), DataType::Map(element)) => {
            let entries =
                members.iter().map(|(key, item)| Some((key.into(), default_value(item, &element.data_type)?)));
            Some(Value::Map(Box::new(entries.collect::<Option<_>>()?)))
        }
        (Json::Object(_), DataType::Record(schema)) => {
            let values =
                schema.fields().iter().map(|field| default_value(&json[field.name.as_str()], &field.data_type));
            Some(Record::new(schema.clone(), values.collect::<Option<_>>()?).into())
        }
        _ => None,
    }
}

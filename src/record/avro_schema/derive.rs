//! From NiFi's types to Avro's, for a schema that came without Avro text. The names are those that NiFi gives.

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use crate::flowfile::Text;
use crate::record::{DataType, Element, Field, Schema, Value};

pub fn derive(schema: &Schema) -> Json {
    Deriver::default().record(schema, "nifiRecord", "", true)
}

#[derive(Default)]
struct Deriver {
    names: HashSet<String>,
    /// The recursive schemas that have been written, and their names.
    written: Vec<(*const Schema, String)>,
}

impl Deriver {
    fn record(&mut self, schema: &Schema, name: &str, prefix: &str, outermost: bool) -> Json {
        if let Some((_, name)) = self.written.iter().find(|(known, _)| std::ptr::eq(*known, schema)) {
            return json!(name);
        }
        let mut json = self.named("record", name, outermost);
        if schema.is_recursive() {
            self.written.push((schema, json["name"].as_str().unwrap_or_default().to_owned()));
        }
        json["fields"] = schema.fields().iter().map(|field| self.field(field, prefix)).collect();
        json
    }

    fn named(&mut self, kind: &str, name: &str, outermost: bool) -> Json {
        let (base, mut count) = (legal_name(name), 1);
        let mut name = base.clone();
        while !self.names.insert(name.clone()) {
            count += 1;
            name = format!("{base}{count}");
        }
        let mut json = json!({"type": kind, "name": name});
        if outermost {
            json["namespace"] = json!("org.apache.nifi");
        }
        json
    }

    fn field(&mut self, field: &Field, prefix: &str) -> Json {
        let mut data_type = self.data_type(&field.data_type, &field.name, prefix);
        if field.nullable {
            data_type = or_null(data_type);
        }
        let name = legal_name(&field.name);
        let aliases: Vec<&Text> = field.names().filter(|alias| **alias != name).collect();
        let mut json = json!({"name": name, "type": data_type});
        match &field.default {
            Value::Null => {}
            default => json["default"] = default.to_json(),
        }
        if !aliases.is_empty() {
            json["aliases"] = json!(aliases);
        }
        json
    }

    fn element(&mut self, element: &Element, name: &str, prefix: &str) -> Json {
        let json = self.data_type(&element.data_type, name, prefix);
        if element.nullable { or_null(json) } else { json }
    }

    fn data_type(&mut self, data_type: &DataType, name: &str, prefix: &str) -> Json {
        let logical = |kind: &str, logical: &str| json!({"type": kind, "logicalType": logical});
        match data_type {
            DataType::Boolean => json!("boolean"),
            DataType::Byte | DataType::Short | DataType::Int => json!("int"),
            DataType::Long => json!("long"),
            DataType::Float => json!("float"),
            DataType::Double => json!("double"),
            DataType::BigInt | DataType::Char | DataType::String => json!("string"),
            DataType::Decimal { precision, scale } => {
                json!({"type": "bytes", "logicalType": "decimal", "precision": precision.max(scale), "scale": scale})
            }
            DataType::Timestamp => logical("long", "timestamp-millis"),
            DataType::Date => logical("int", "date"),
            DataType::Time => logical("int", "time-millis"),
            DataType::Uuid => logical("string", "uuid"),
            DataType::Enum(symbols) => {
                let mut json = self.named("enum", name, false);
                (json["doc"], json["symbols"]) = (json!(""), json!(**symbols));
                json
            }
            DataType::Record(schema) => {
                self.record(schema, &format!("{prefix}{name}Type"), &format!("{prefix}{name}_"), false)
            }
            DataType::Array(_) if data_type.is_bytes() => json!("bytes"),
            DataType::Array(element) => json!({"type": "array", "items": self.element(element, name, prefix)}),
            DataType::Map(element) => json!({"type": "map", "values": self.element(element, name, prefix)}),
            DataType::Choice(options) => self.union(options, name, prefix),
        }
    }

    /// A union may hold each Avro type once, and any number of records. So all arrays become one array.
    fn union(&mut self, options: &[DataType], name: &str, prefix: &str) -> Json {
        let is_list = |option: &&DataType| matches!(option, DataType::Array(_)) && !option.is_bytes();
        let elements = options.iter().filter(is_list).filter_map(DataType::element).cloned();
        let list = options.iter().filter(is_list).nth(1).and(elements.reduce(|a, b| a.merge(&b)).map(DataType::array));
        let (mut branches, mut kinds, mut records) = (Vec::new(), HashSet::new(), 0);
        for option in options {
            records += usize::from(option.schema().is_some());
            let name =
                if option.schema().is_some() && records > 1 { format!("{name}{records}") } else { name.to_owned() };
            let branch = self.data_type(list.as_ref().filter(|_| is_list(&option)).unwrap_or(option), &name, prefix);
            let kind = branch.as_str().or(branch["name"].as_str()).or(branch["type"].as_str());
            if kinds.insert(kind.map(str::to_owned)) {
                branches.push(branch);
            }
        }
        Json::Array(branches)
    }
}

fn or_null(json: Json) -> Json {
    let mut branches = if let Json::Array(branches) = json { branches } else { vec![json] };
    branches.push(json!("null"));
    Json::Array(branches)
}

fn legal_name(name: &str) -> String {
    if name.is_empty() {
        return "UNNAMED_FIELD".to_owned();
    }
    let is_legal = |at: usize, c: char| if at == 0 { c.is_alphabetic() } else { c.is_alphanumeric() };
    name.char_indices().map(|(at, c)| if is_legal(at, c) { c } else { '_' }).collect()
}

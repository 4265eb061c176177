//! Avro's schema language, in which NiFi's users write every schema.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::{DataType, Element, Error, Field, Formats, Identity, Result, Schema, Value};
use crate::flowfile::Text;

impl Schema {
    /// Reads an Avro schema of a record. Texts that were read lately cost only a look-up.
    pub fn from_avro(text: &str) -> Result<Arc<Self>> {
        const REMEMBERED: usize = 200;
        static KNOWN: LazyLock<Mutex<HashMap<Text, (Arc<Schema>, bool)>>> = LazyLock::new(Mutex::default);
        if let Some((schema, _)) = KNOWN.lock().get(text) {
            return Ok(schema.clone());
        }
        let mut parser = Parser { text: Some(text.into()), ..Parser::default() };
        let DataType::Record(schema) = parser.parse(&parse_json(text)?, None)?.data_type else {
            return Err(invalid("its outermost type must be a record"));
        };
        let mut known = KNOWN.lock();
        if known.len() >= REMEMBERED {
            // A recursive schema holds itself and is never freed, so it is kept and not built a second time.
            known.retain(|_, (_, recursive)| *recursive);
        }
        known.insert(text.into(), (schema.clone(), !parser.recursive.is_empty()));
        Ok(schema)
    }

    /// The Avro schema: the one that this was read from, or else the one that NiFi derives from the fields.
    pub fn to_avro(&self) -> Json {
        let original = self.identity().text.as_ref().and_then(|text| parse_json(text).ok());
        original.unwrap_or_else(|| Deriver::default().record(self, "nifiRecord", "", true))
    }

    /// The same as text, which is the user's own text where there is one.
    pub fn to_avro_text(&self) -> Text {
        self.identity().text.clone().unwrap_or_else(|| self.to_avro().to_string().into())
    }
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::schema(format_args!("not a valid Avro schema: {cause}"))
}

/// Avro's parser allows comments.
fn parse_json(text: &str) -> Result<Json> {
    static STRING_OR_COMMENT: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r#"(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/"#).expect("a valid pattern"));
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&STRING_OR_COMMENT.replace_all(text, "$1")))
        .map_err(invalid)
}

fn is_avro_name(name: &str) -> bool {
    name.starts_with(|c: char| c == '_' || c.is_alphabetic()) && name.chars().all(|c| c == '_' || c.is_alphanumeric())
}

fn name_of(json: &Json) -> Result<&str> {
    json["name"].as_str().ok_or_else(|| invalid(format_args!("{} has no name", super::excerpt(&json.to_string()))))
}

fn checked(name: &str) -> Result<Text> {
    if is_avro_name(name) { Ok(name.into()) } else { Err(invalid(format_args!("{name:?} is not a legal name"))) }
}

fn full_name(namespace: Option<&str>, name: &str) -> String {
    namespace.filter(|_| !name.contains('.')).map_or_else(|| name.to_owned(), |namespace| format!("{namespace}.{name}"))
}

#[derive(Default)]
struct Parser {
    /// The whole text, until the outermost record takes it.
    text: Option<Text>,
    named: HashMap<String, DataType>,
    /// The records whose fields are being read.
    open: Vec<String>,
    recursive: HashSet<String>,
}

impl Parser {
    fn parse(&mut self, json: &Json, namespace: Option<&str>) -> Result<Element> {
        let kind = match json {
            Json::Array(branches) => return self.union(branches, namespace),
            Json::String(kind) => kind,
            _ => json["type"]
                .as_str()
                .ok_or_else(|| invalid(format_args!("{} names no type", super::excerpt(&json.to_string()))))?,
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
        let name = checked(name)?;
        let list =
            |key: &str| json[key].as_array().ok_or_else(|| invalid(format_args!("{name:?} has no list of {key}")));
        let data_type = match kind {
            "fixed" => binary(json),
            "enum" => {
                let symbols = list("symbols")?.iter().map(|symbol| checked(symbol.as_str().unwrap_or_default()));
                DataType::Enum(symbols.collect::<Result<_>>()?)
            }
            _ => {
                let (name, namespace) = (Some(name.clone()), namespace.map(Text::from));
                DataType::Record(Schema::declare(Identity {
                    name,
                    namespace,
                    text: self.text.take(),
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
        let name = checked(name_of(json)?)?;
        if json["type"].is_null() {
            return Err(invalid(format_args!("the field {name:?} has no type")));
        }
        let Element { data_type, nullable } = self.parse(&json["type"], namespace)?;
        let default = match json.get("default") {
            None => Some(Value::Null),
            Some(Json::Null) => nullable.then_some(Value::Null),
            Some(default) => default_value(default, &data_type),
        };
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
            Some(super::Record::new(schema.clone(), values.collect::<Option<_>>()?).into())
        }
        _ => None,
    }
}

/// Makes an Avro schema for fields that came without one, with the names that NiFi gives.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn with_fields(fields: &str) -> Result<Arc<Schema>> {
        Schema::from_avro(&format!(r#"{{"type": "record", "name": "n.Node", /* a comment */ "fields": [{fields}]}}"#))
    }

    #[test]
    fn reads_logical_types_defaults_and_aliases() {
        let schema = with_fields(
            r#"{"name": "day", "type": ["null", {"type": "int", "logicalType": "date"}], "aliases": ["d"]},
               {"name": "either", "type": ["int", "string"], "default": 7}"#,
        )
        .unwrap();
        assert_eq!(format!("{schema:?}"), r#"{"day": "DATE:yyyy-MM-dd", "either": "CHOICE[INT, STRING]"}"#);
        assert!(schema.field("d").unwrap().nullable);
        assert_eq!(schema.fields()[1].default, Value::Int(7));
    }

    #[test]
    fn a_recursive_schema_survives_losing_its_text() {
        let schema = with_fields(r#"{"name": "next", "type": ["null", "Node"]}"#).unwrap();
        assert!(Arc::ptr_eq(schema.fields()[0].data_type.schema().unwrap(), &schema));
        let derived = Schema::from_avro(&schema.with_identity(Identity::default()).to_avro_text()).unwrap();
        assert!(derived.fields()[0].data_type.schema().unwrap().is_recursive());
    }

    #[rstest::rstest]
    #[case(r#"{"name": "a b", "type": "int"}"#, "not a legal name")]
    #[case(r#"{"name": "a", "type": "integer"}"#, "not defined")]
    #[case(r#"{"name": "a", "type": "int", "default": "x"}"#, "default")]
    #[case(r#"{"name": "a", "type": ["int", "int"]}"#, "twice")]
    #[case(r#"{"name": "a", "type": "int"}, {"name": "a", "type": "int"}"#, "two fields")]
    fn refuses(#[case] fields: &str, #[case] cause: &str) {
        assert!(with_fields(fields).unwrap_err().to_string().contains(cause));
    }
}

//! Avro's schema language, in which NiFi's users write every schema.

mod derive;
mod parse;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde_json::Value as Json;

use super::{Error, Result, Schema};
use crate::flowfile::Text;

impl Schema {
    /// Reads an Avro schema of a record. Texts that were read lately cost only a look-up.
    pub fn from_avro(text: &str) -> Result<Arc<Self>> {
        static KNOWN: LazyLock<Known> = LazyLock::new(Known::default);
        KNOWN.read(text, false)
    }

    /// The same, but any name is accepted and a default of the wrong type is ignored.
    pub fn from_lax_avro(text: &str) -> Result<Arc<Self>> {
        static KNOWN: LazyLock<Known> = LazyLock::new(Known::default);
        KNOWN.read(text, true)
    }

    /// The Avro schema: the one that this was read from, or else the one that NiFi derives from the fields.
    pub fn to_avro(&self) -> Json {
        let original = self.identity().text.as_ref().and_then(|text| parse_json(text).ok());
        original.unwrap_or_else(|| derive::derive(self))
    }

    /// The same as text, which is a registry's own text where there is one.
    pub fn to_avro_text(&self) -> Text {
        self.identity().text.clone().unwrap_or_else(|| self.to_avro().to_string().into())
    }
}

/// Schemas by their text, each with whether it is recursive.
#[derive(Default)]
struct Known(Mutex<HashMap<Text, (Arc<Schema>, bool)>>);

impl Known {
    fn read(&self, text: &str, lax: bool) -> Result<Arc<Schema>> {
        const REMEMBERED: usize = 200;
        if let Some((schema, _)) = self.0.lock().get(text) {
            return Ok(schema.clone());
        }
        let json = parse_json(text)?;
        let (schema, recursive) = parse::parse(&json, tidy(&json, None).to_string().into(), lax)?;
        let mut known = self.0.lock();
        if known.len() >= REMEMBERED {
            // A recursive schema holds itself and is never freed, so it is kept and not built a second time.
            known.retain(|_, (_, recursive)| *recursive);
        }
        known.insert(text.into(), (schema.clone(), recursive));
        Ok(schema)
    }
}

pub(super) fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::schema(format_args!("not a valid Avro schema: {cause}"))
}

/// Avro's parser allows comments.
pub(super) fn parse_json(text: &str) -> Result<Json> {
    static STRING_OR_COMMENT: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r#"(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/"#).expect("a valid pattern"));
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&STRING_OR_COMMENT.replace_all(text, "$1")))
        .map_err(invalid)
}

pub(super) fn full_name(namespace: Option<&str>, name: &str) -> String {
    namespace.filter(|_| !name.contains('.')).map_or_else(|| name.to_owned(), |namespace| format!("{namespace}.{name}"))
}

/// A type as Avro's library prints it, which is what NiFi passes on: keys in its order, and no needless namespace.
fn tidy(json: &Json, outer: Option<&str>) -> Json {
    let mut members = match json {
        Json::Array(branches) => return branches.iter().map(|branch| tidy(branch, outer)).collect(),
        Json::String(name) => {
            return name
                .rsplit_once('.')
                .filter(|(space, _)| Some(*space) == outer)
                .map_or(json.clone(), |(_, name)| name.into());
        }
        Json::Object(members) if members.len() == 1 => return tidy(&json["type"], outer),
        Json::Object(members) => members.clone(),
        _ => return json.clone(),
    };
    let space = json["namespace"].as_str().or(outer).filter(|space| !space.is_empty());
    let full =
        json["name"].as_str().filter(|_| matches!(json["type"].as_str(), Some("record" | "error" | "enum" | "fixed")));
    let full = full.map(|name| full_name(space, name));
    let mut inner = outer;
    if let Some(full) = &full {
        let (space, name) = full.rsplit_once('.').map_or((None, full.as_str()), |(space, name)| (Some(space), name));
        members.shift_remove("namespace");
        members.insert("name".into(), name.into());
        members.extend((space != outer).then(|| ("namespace".into(), space.unwrap_or_default().into())));
        inner = space;
    }
    for (_, element) in members.iter_mut().filter(|(key, _)| matches!(key.as_str(), "items" | "values")) {
        *element = tidy(element, outer);
    }
    for field in
        members.get_mut("fields").and_then(Json::as_array_mut).into_iter().flatten().filter(|field| field.is_object())
    {
        field["type"] = tidy(&field["type"], inner);
        if let Some(field) = field.as_object_mut() {
            field.retain(|key, setting| {
                !(key == "order" && setting == "ascending" || key == "aliases" && *setting == Json::Array(Vec::new()))
            });
        }
        *field = ordered(std::mem::take(field), &["name", "type", "doc", "default", "order", "aliases"]);
    }
    ordered(
        members.into(),
        &["type", "name", "namespace", "doc", "fields", "symbols", "default", "size", "items", "values"],
    )
}

fn ordered(object: Json, first: &[&str]) -> Json {
    let mut members: Vec<_> = object.as_object().into_iter().flatten().collect();
    members.sort_by_key(|(key, _)| {
        first.iter().position(|known| known == key).unwrap_or(first.len() + usize::from(*key == "aliases"))
    });
    members.into_iter().map(|(key, member)| (key.clone(), member.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Identity, Value};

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

//! JSON Schema, as NiFi's validator understands it.

use serde_json::Value as Json;

use crate::json::{self, Syntax};
use crate::prelude::*;

/// How many of a document's errors are listed, as the list becomes an attribute.
const MAX_ERRORS: usize = 100;

choices!(pub Draft {
    Draft4 = "DRAFT_4" shown "Draft 4",
    Draft6 = "DRAFT_6" shown "Draft 6",
    Draft7 = "DRAFT_7" shown "Draft 7",
    Draft2019 = "DRAFT_2019_09" shown "Draft 2019-09",
    Draft2020 = "DRAFT_2020_12" shown "Draft 2020-12",
});

/// A compiled JSON Schema.
pub struct JsonSchema(jsonschema::Validator);

impl JsonSchema {
    /// `draft` counts only if the schema names none.
    pub fn new(text: &str, draft: Draft) -> Result<Self, Cause> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Cause::invalid(format!("the JSON Schema cannot be used: {cause}"), "correct the schema, or its version")
        };
        let mut schema = Json::from(&Syntax::STRICT.parse(text).map_err(|error| invalid(&error))?);
        standardize(&mut schema);
        let mut options = jsonschema::options();
        if schema.get("$schema").is_none() {
            options = options.with_draft(match draft {
                Draft::Draft4 => jsonschema::Draft::Draft4,
                Draft::Draft6 => jsonschema::Draft::Draft6,
                Draft::Draft7 => jsonschema::Draft::Draft7,
                Draft::Draft2019 => jsonschema::Draft::Draft201909,
                Draft::Draft2020 => jsonschema::Draft::Draft202012,
            });
        }
        options.build(&schema).map(Self).map_err(|error| invalid(&error))
    }

    /// What is wrong with a document, as `[$/id: ..., $/name: ...]`. The values themselves are left out.
    pub fn errors(&self, document: &json::Value) -> Option<String> {
        let document = Json::from(document);
        (!self.0.is_valid(&document)).then(|| {
            let errors = self.0.iter_errors(&document).take(MAX_ERRORS);
            let errors: Vec<_> =
                errors.map(|error| format!("${}: {}", error.instance_path(), error.masked())).collect();
            format!("[{}]", errors.join(", "))
        })
    }
}

/// Rewrites what NiFi puts up with in a schema, and no draft allows.
fn standardize(schema: &mut Json) {
    let keywords = match schema {
        Json::Object(keywords) => keywords,
        Json::Array(schemas) => return schemas.iter_mut().for_each(standardize),
        _ => return,
    };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "title" | "description" | "examples" => false,
        "required" => value.as_array().is_some_and(|names| !names.is_empty()),
        // Schema generators write each subschema's own location here.
        "$id" | "id" => !value.as_str().is_some_and(|id| id.starts_with("#/")),
        _ => true,
    });
    // This is OpenAPI's way to allow null.
    if keywords.get("nullable") == Some(&Json::Bool(true)) {
        match keywords.get_mut("type") {
            Some(Json::Array(types)) if !types.contains(&"null".into()) => types.push("null".into()),
            Some(name @ Json::String(_)) if name != "null" => *name = serde_json::json!([name, "null"]),
            _ => {}
        }
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "definitions" | "$defs" | "dependencies" | "dependentSchemas",
                Json::Object(named),
            ) => named.values_mut().for_each(standardize),
            ("const" | "enum" | "default" | "dependentRequired", _) => {}
            (_, inner) => standardize(inner),
        }
    }
}

use super::common::{self, Limits};
use crate::component::Resource;
use crate::json::Syntax;
use crate::prelude::*;
use crate::services::json::{Draft, JsonSchema, JsonSchemaRegistry};

const ERRORS: &str = "json.validation.errors";
const STRATEGY: &str = "Schema Access Strategy";

processor! {
    /// Checks JSON content against a JSON Schema. The content may have comments, and is left unchanged.
    ///
    /// Unlike NiFi, a schema that breaks its draft, as with an unknown type or a `$ref` to nothing, stops the processor
    /// from starting; a `$ref` is never fetched from another file or server; `1` and `1.0` are the same to
    /// `uniqueItems`; empty content is always invalid; and the errors are worded differently.
    ValidateJson = spec(STANDARD).needs_input().pure().writes(ERRORS, "What is wrong with an invalid FlowFile.");
    properties {
        /// Where the schema comes from.
        _strategy: Strategy = key(STRATEGY).default("SCHEMA_CONTENT_PROPERTY"),
        /// The schema's name in the registry.
        name: Option<Expr<Text>> =
            key("Schema Name").default("${schema.name}").non_empty().required().depends_on(STRATEGY, [Strategy::Name]),
        /// The service that holds the schemas.
        registry: Option<Service<dyn JsonSchemaRegistry>> =
            key("JSON Schema Registry").required().depends_on(STRATEGY, [Strategy::Name]),
        /// The schema, or the path of a file that holds it.
        resource: Option<Resource> = key("JSON Schema").required().depends_on(STRATEGY, [Strategy::Content]),
        /// The draft of a schema that does not name one in `$schema`.
        draft: Option<Draft> = key("JSON Schema Version")
            .formerly("Schema Version")
            .default("DRAFT_2020_12")
            .required()
            .depends_on(STRATEGY, [Strategy::Content]),
        /// Whether the content is one document or many.
        format: Format = key("Input Format").default("FLOW_FILE"),
        limits: Limits = group(),
    }
    relationships {
        /// The content fits the schema.
        VALID = "valid",
        /// The content is JSON, but does not fit the schema.
        INVALID = "invalid",
        /// The content is not JSON, or the registry has no such schema.
        FAILURE = "failure",
    }
    state {
        schema: Option<JsonSchema>,
    }
}

choices!(Strategy {
    /// From a registry, by name.
    Name = "SCHEMA_NAME_PROPERTY" shown "Schema Name Property",
    /// From the property `JSON Schema`.
    Content = "SCHEMA_CONTENT_PROPERTY" shown "JSON Schema Property",
});

choices!(Format {
    /// One document.
    Document = "FLOW_FILE" shown "FlowFile",
    /// A document on each line. Checking stops at the first invalid one.
    Lines = "JSON_LINES" shown "JSON Lines",
});

impl Processor for ValidateJson {
    fn start(&mut self, _: &Context) -> Result<()> {
        if let (Some(resource), Some(draft)) = (&self.resource, self.draft) {
            let located = |cause| Error::Property { property: "JSON Schema".into(), cause: Box::new(cause) };
            self.schema = Some(JsonSchema::new(&resource.read()?, draft).map_err(located)?);
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.errors(&file, session) {
            Ok(None) => session.route(file, VALID),
            Ok(Some(errors)) => session.route(file.with(ERRORS, errors), INVALID),
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

impl ValidateJson {
    fn errors(&self, file: &FlowFile, session: &Session) -> Result<Option<String>> {
        let name = self.name.as_ref().map(|name| name.eval(file)).transpose()?.unwrap_or_default();
        let schema = self.schema.as_ref().or_else(|| self.registry.as_ref()?.schema(&name));
        let schema = schema.ok_or_else(|| Error::data(format!("the registry has no schema {name:?}")))?;
        let syntax = self.limits.applied_to(Syntax { comments: true, ..Syntax::STRICT });
        if self.format == Format::Lines {
            for line in common::lines(file, syntax)? {
                let (number, document) = line?;
                if let Some(errors) = schema.errors(&document) {
                    return Ok(Some(format!("JSON at line {number} is invalid: {errors}")));
                }
            }
            return Ok(None);
        }
        match &*common::decode_strictly(&file.content().bytes()?)? {
            blank if blank.trim_ascii().is_empty() => Ok(Some("[$: the content is empty]".into())),
            text => Ok(schema.errors(&common::parse(text, syntax, file, session)?)),
        }
    }
}

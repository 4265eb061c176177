use std::collections::HashMap;

use super::{Draft, JsonSchema, JsonSchemaRegistry};
use crate::prelude::*;

service! {
    /// Holds JSON Schemas by name, for ValidateJson.
    StandardJsonSchemaRegistry = spec("org.apache.nifi.schemaregistry.services").bundle("nifi-registry-nar");
    provides [dyn JsonSchemaRegistry];
    properties {
        /// The draft of a schema that does not name one in `$schema`.
        draft: Draft = key("JSON Schema Version").default("DRAFT_2020_12"),
        /// One schema: the key is its name, the value its text.
        texts: Dynamic<Text> = dynamic(),
    }
    state {
        schemas: HashMap<Text, JsonSchema>,
    }
}

impl ControllerService for StandardJsonSchemaRegistry {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.texts.is_empty() {
            return Err(Cause::invalid("the registry holds no schema", "add a property for each schema"));
        }
        for text in &self.texts {
            let schema = config.accept(Some(&text.name), JsonSchema::new(&text.value, self.draft));
            self.schemas.extend(schema.map(|schema| (text.name.clone(), schema)));
        }
        Ok(())
    }
}

impl JsonSchemaRegistry for StandardJsonSchemaRegistry {
    fn schema(&self, name: &str) -> Option<&JsonSchema> {
        self.schemas.get(name)
    }
}

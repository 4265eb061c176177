use std::collections::HashMap;

use crate::component::records::SchemaRegistry;
use crate::prelude::*;
use crate::record::{Identity, Schema};

service! {
    /// Holds Avro schemas by name, in its own properties. It has no versions or branches.
    AvroSchemaRegistry = spec("org.apache.nifi.schemaregistry.services").bundle("nifi-registry-nar");
    provides [dyn SchemaRegistry];
    properties {
        /// How closely the schemas are checked.
        validation: Validation = key("Validation Strategy")
            .formerly("avro-reg-validated-field-names")
            .formerly("Validate Field Names")
            .default("VALIDATE"),
        /// One schema: the key is its name, the value its Avro text.
        texts: Dynamic<Text> = dynamic().non_empty(),
    }
    state {
        schemas: HashMap<Text, Arc<Schema>>,
    }
}

choices!(Validation {
    /// Names and defaults must follow Avro's rules.
    Validate = "VALIDATE" shown "Validate" formerly "true",
    /// Any name is accepted, and a default of the wrong type is ignored.
    None = "NONE" shown "None" formerly "false",
});

impl ControllerService for AvroSchemaRegistry {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let parse = if self.validation == Validation::None { Schema::from_lax_avro } else { Schema::from_avro };
        for entry in &self.texts {
            let parsed =
                parse(&entry.value).map_err(|error| Cause::invalid(error, "give the JSON of an Avro record schema"));
            if let Some(schema) = config.accept(Some(&entry.name), parsed) {
                let (registered_as, text) = (Some(entry.name.clone()), Some(entry.value.clone()));
                let identity = Identity { registered_as, text, ..schema.identity().clone() };
                self.schemas.insert(entry.name.clone(), schema.with_identity(identity));
            }
        }
        Ok(())
    }
}

impl SchemaRegistry for AvroSchemaRegistry {
    fn retrieve(&self, name: &str, _: Option<i32>, _: Option<&str>) -> Result<Arc<Schema>> {
        self.schemas
            .get(name)
            .cloned()
            .ok_or_else(|| Error::data(format_args!("the registry has no schema named {name:?}")))
    }
}

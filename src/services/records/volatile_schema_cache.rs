use base64::Engine;
use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use crate::component::records::{RecordSchemaCacheService, SERIALIZATION_BUNDLE};
use crate::flowfile::new_uuid;
use crate::prelude::*;
use crate::record::Schema;

service! {
    /// Keeps in memory the schemas that writers have used, so that a later reader need not infer them.
    VolatileSchemaCache = spec("org.apache.nifi.schema.inference").bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordSchemaCacheService];
    properties {
        /// How many schemas are kept. The one that was stored longest ago goes first.
        capacity: Env<NonZeroU32> = key("Maximum Cache Size").formerly("max-cache-size").default("100"),
    }
    state {
        schemas: Mutex<IndexMap<Text, Arc<Schema>>>,
    }
}

impl ControllerService for VolatileSchemaCache {}

impl RecordSchemaCacheService for VolatileSchemaCache {
    fn store(&self, schema: &Arc<Schema>) -> Text {
        let mut digest = Sha256::new();
        match &schema.identity().text {
            Some(text) => digest.update(text.as_bytes()),
            None => digest_fields(schema, &mut digest),
        }
        let mut identifier = Text::from(base64::engine::general_purpose::STANDARD_NO_PAD.encode(digest.finalize()));
        let mut schemas = self.schemas.lock();
        // NiFi's digest leaves out much of a type, so two schemas can share one.
        if schemas.get(&identifier).is_some_and(|known| known != schema) {
            let known = schemas.iter().find(|(_, known)| *known == schema).map(|(identifier, _)| identifier.clone());
            identifier = known.unwrap_or_else(|| format!("{identifier}-{}", new_uuid()).into());
        }
        schemas.shift_remove(&identifier);
        if schemas.len() >= self.capacity.get() as usize {
            schemas.shift_remove_index(0);
        }
        schemas.insert(identifier.clone(), schema.clone());
        identifier
    }

    fn fetch(&self, identifier: &str) -> Option<Arc<Schema>> {
        self.schemas.lock().get(identifier).cloned()
    }
}

fn digest_fields(schema: &Schema, digest: &mut Sha256) {
    for field in schema.fields() {
        let data_type = &field.data_type;
        digest.update(field.name.as_bytes());
        digest.update(if data_type.is_temporal() {
            data_type.to_string().replacen(':', "", 1)
        } else {
            data_type.name().into()
        });
        if let Some(child) = data_type.schema().filter(|child| !child.is_recursive()) {
            digest_fields(child, digest);
        }
    }
}

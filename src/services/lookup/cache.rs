use super::{BUNDLE, PACKAGE};
use crate::component::cache::DistributedMapCacheClient;
use crate::component::lookup::{Coordinates, LookupService, StringLookupService};
use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::Value;

service! {
    /// Looks the coordinate `key` up in a map cache.
    DistributedMapCacheLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        /// The cache.
        cache: Service<dyn DistributedMapCacheClient> = key("Distributed Cache Service").formerly("distributed-map-cache-service"),
        /// The encoding of the cache's keys and values.
        charset: Charset = key("Character Encoding").formerly("character-encoding").default("UTF-8"),
    }
}

impl ControllerService for DistributedMapCacheLookupService {}

impl StringLookupService for DistributedMapCacheLookupService {}

impl LookupService for DistributedMapCacheLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        let key = coordinates.key()?;
        let found = self.cache.get(&String::from_utf8_lossy(&self.charset.encode(&key)))?;
        Ok(found.filter(|bytes| !bytes.is_empty()).map(|bytes| Value::String(self.charset.decode(&bytes).into())))
    }

    fn is_pure(&self) -> bool {
        false
    }
}

use super::{BUNDLE, PACKAGE};
use crate::component::lookup::{Coordinates, LookupService, StringLookupService};
use crate::prelude::*;
use crate::record::Value;

service! {
    /// Looks the coordinate `key` up among its own properties.
    SimpleKeyValueLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        /// One entry: the key, and the text that is found under it.
        entries: Dynamic<Env<Text>> = dynamic(),
    }
}

impl ControllerService for SimpleKeyValueLookupService {}

impl StringLookupService for SimpleKeyValueLookupService {}

impl LookupService for SimpleKeyValueLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        let key = coordinates.key()?;
        let found = self.entries.binary_search_by(|entry| entry.name.cmp(&key)).ok();
        Ok(found.map(|index| Value::String(self.entries[index].value.0.clone())))
    }
}

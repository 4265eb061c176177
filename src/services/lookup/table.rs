//! A lookup table that is read from a file.

use std::collections::HashMap;
use std::path::Path;

use crate::component::lookup::Coordinates;
use crate::component::{Resource, Watched};
use crate::prelude::*;
use crate::record::Value;

const CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub type Entries = HashMap<Text, Value>;

/// Empty until it is loaded.
pub struct Table<T = Entries>(Option<(Watched<T>, Arc<Context>)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Table<T> {
    /// Parses the file now, and again whenever it has changed.
    pub fn load(
        path: &Path,
        config: &Config,
        parse: impl Fn(Vec<u8>) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Self, Cause> {
        let file = path.to_owned();
        let watched = Watched::new(Resource::File(file.clone()), CHECK_INTERVAL, move |_| {
            let bytes = std::fs::read(&file).map_err(Error::at(&file)).map_err(Resource::unreadable)?;
            parse(bytes).map_err(|error| {
                Cause::environment(format_args!("{}: {error}", file.display()), "correct the file, or the properties")
            })
        })?;
        Ok(Self(Some((watched, config.context().clone()))))
    }

    pub fn current(&self) -> Option<Arc<T>> {
        self.0.as_ref().map(|(table, context)| table.current(context))
    }
}

impl Table {
    pub fn get(&self, coordinates: Coordinates) -> Result<Option<Value>> {
        let key = coordinates.key()?;
        Ok(self.current().and_then(|entries| entries.get(&key).cloned()))
    }
}

use super::{CACHE, Cache, ENTRY, conclude, identifier};
use crate::component::cache::Change;
use crate::prelude::*;

const CACHED: &str = "cached";

processor! {
    /// Stores a FlowFile's content in a map cache.
    PutDistributedMapCache = spec(STANDARD).needs_input().writes(CACHED, "Whether the content was stored.");
    properties {
        /// The key.
        identifier: Expr<Text> = key(ENTRY),
        /// The cache.
        cache: Cache = key(CACHE),
        /// What happens if the key is taken.
        strategy: Strategy = key("Cache Update Strategy").formerly("Cache update strategy").default("replace"),
        /// The largest content that is stored.
        largest: DataSize = key("Max Cache Size").formerly("Max cache entry size").default("1 MB"),
    }
    relationships {
        /// The content was stored.
        SUCCESS = "success",
        /// The key is blank or taken, the content is empty or too large, or the cache could not be reached.
        FAILURE = "failure",
    }
}

choices!(Strategy {
    Replace = "replace" shown "Replace if present",
    Keep = "keeporiginal" shown "Keep original",
});

impl Processor for PutDistributedMapCache {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.store(session, &mut file);
        conclude(session, file, outcome)
    }
}

impl PutDistributedMapCache {
    fn store(&self, session: &Session, file: &mut FlowFile) -> Result<Relationship> {
        let key = identifier(&self.identifier, file)?;
        if !(1..=self.largest.0).contains(&file.size()) {
            let cause = if file.size() == 0 { "it is empty" } else { "it is larger than Max Cache Size" };
            session.log_about(Level::Warn, file, cause);
            return Ok(FAILURE);
        }
        let content = file.content().bytes()?;
        let cached = match self.strategy {
            Strategy::Replace => self.cache.update(&key, &mut |_| Ok(Change::Put(content.to_vec()))).map(|()| true)?,
            Strategy::Keep => self.cache.put_if_absent(&key, &content)?,
        };
        file.set(CACHED, cached);
        Ok(if cached { SUCCESS } else { FAILURE })
    }
}

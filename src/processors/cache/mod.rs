//! Processors that share what they know through a map cache.

mod detect_duplicate;
mod fetch_distributed_map_cache;
mod notify;
mod put_distributed_map_cache;
mod signal;
mod wait;

use crate::java::text::is_blank;
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    detect_duplicate::DetectDuplicate::TYPE,
    fetch_distributed_map_cache::FetchDistributedMapCache::TYPE,
    notify::Notify::TYPE,
    put_distributed_map_cache::PutDistributedMapCache::TYPE,
    wait::Wait::TYPE,
];

type Cache = Service<dyn crate::component::cache::DistributedMapCacheClient>;

const CACHE: &str = "Distributed Cache Service";
const ENTRY: &str = "Cache Entry Identifier";

/// A FlowFile's key in the cache.
fn identifier(property: &Expr<Text>, file: &FlowFile) -> Result<Text> {
    Some(property.eval(file)?).filter(|key| !is_blank(key)).ok_or_else(|| Error::data("its identifier is blank"))
}

/// Routes by the outcome. A failure is penalized, since the cache may be back later.
fn conclude(session: &mut Session, file: FlowFile, outcome: Result<Relationship>) -> Result<()> {
    match outcome {
        Ok(relationship) => session.route(file, relationship),
        Err(error @ (Error::Expression(_) | Error::Cancelled)) => return Err(error),
        Err(cause) => session.fail_penalized(file, cause),
    }
    Ok(())
}

//! Services that are written in Python, as native processors see them.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::cache::{Change, DistributedMapCacheClient};
use super::lookup::{Coordinates, LookupService, RecordLookupService, StringLookupService};
use super::records::RecordSinkService;
use super::{Config, ControllerService, Error, Result, ServiceHandle};
use crate::flowfile::{Attributes, Content};
use crate::record::json::{JsonWriter, Writing};
use crate::record::{Record, RecordReader, RecordWriter, Value};

/// How often an entry may be changed by others while one client tries to.
const MOST_CONFLICTS: usize = 1000;

/// An object in a worker process, which starts at the first call, and again after it has died.
pub trait Remote: Send + Sync {
    /// [`Error::Data`] means that the arguments are at fault. It is called from any thread.
    fn call(&self, method: &str, arguments: &[Json], contents: &[Content]) -> Result<(Json, Vec<Content>)>;

    /// Ends the worker. A later call starts another.
    fn close(&self);
}

struct Adapter(Arc<dyn Remote>);

/// The service, with each native interface that its spec promises.
pub(super) fn handle(remote: Arc<dyn Remote>, config: &Config) -> ServiceHandle {
    let adapter = Arc::new(Adapter(remote));
    let bare = ServiceHandle::new(adapter.clone(), config.context().clone());
    config.spec().provides.iter().fold(bare, |handle, interface| match interface.as_str() {
        "DistributedMapCacheClient" => handle.providing::<dyn DistributedMapCacheClient>(adapter.clone()),
        "LookupService" => handle.providing::<dyn LookupService>(adapter.clone()),
        "RecordLookupService" => handle.providing::<dyn RecordLookupService>(adapter.clone()),
        "StringLookupService" => handle.providing::<dyn StringLookupService>(adapter.clone()),
        "RecordSinkService" => handle.providing::<dyn RecordSinkService>(adapter.clone()),
        _ => handle,
    })
}

impl ControllerService for Adapter {
    fn disable(&self, _: &super::Context) {
        self.0.close();
    }
}

impl DistributedMapCacheClient for Adapter {
    fn update(&self, key: &str, decide: &mut dyn FnMut(Option<&[u8]>) -> Result<Change>) -> Result<()> {
        for _ in 0..MOST_CONFLICTS {
            let old = self.0.call("get", &[key.into()], &[])?.1.pop();
            let new = match decide(old.as_ref().map(Content::bytes).transpose()?.as_deref())? {
                Change::Keep => return Ok(()),
                Change::Put(value) => Some(Content::from(value)),
                Change::Remove => None,
            };
            let arguments = [key.into(), old.is_some().into(), new.is_some().into()];
            let values = [old, new].map(Option::unwrap_or_default);
            if self.0.call("cache.replace", &arguments, &values)?.0 == true {
                return Ok(());
            }
        }
        Err(Error::outside("others keep changing the cache's entry"))
    }
}

impl LookupService for Adapter {
    fn lookup(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Option<Value>> {
        let coordinates: Map<_, _> =
            coordinates.0.iter().map(|(name, value)| (name.to_string(), value.to_json())).collect();
        let (found, _) = self.0.call("lookup", &[coordinates.into(), as_json(attributes)], &[])?;
        Ok((!found.is_null()).then(|| Value::from_json(&found)))
    }

    fn required_keys(&self) -> &[&str] {
        &[]
    }

    fn is_pure(&self) -> bool {
        false
    }
}

impl RecordLookupService for Adapter {}

impl StringLookupService for Adapter {}

impl RecordSinkService for Adapter {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, even_none: bool) -> Result<u64> {
        let (schema, mut record) = (records.schema().clone(), Record::default());
        let mut writer = Box::new(JsonWriter::new(schema.clone(), Writing { scientific: true, ..Writing::default() }));
        while records.read(&mut record)? {
            writer.write(&record)?;
        }
        let arguments = [json!(schema.to_avro_text()), as_json(attributes), even_none.into()];
        let (sent, _) = self.0.call("sink.send", &arguments, &[writer.finish()?.content])?;
        Ok(sent.as_u64().unwrap_or_default())
    }
}

fn as_json(attributes: &Attributes) -> Json {
    attributes.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

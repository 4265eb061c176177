//! NiFi's optimistic locking: a change names the revision that it was made from.

use serde_json::{Value, json};

use crate::engine::durable::{Id, Item, Tree};
use crate::server::Call;
use crate::server::call::{Result, invalid};

pub struct Revision {
    pub version: u64,
    client: Option<String>,
}

impl Revision {
    pub fn from_dto(dto: &Value) -> Result<Self> {
        let version = dto["version"].as_u64().or_else(|| dto["version"].as_str()?.parse().ok());
        Self::new(version, dto["clientId"].as_str())
    }

    /// A deletion has it in its query.
    pub fn from_query(call: &Call) -> Result<Self> {
        Self::new(call.number("version")?, call.query("clientId"))
    }

    fn new(version: Option<u64>, client: Option<&str>) -> Result<Self> {
        let version = version.ok_or_else(|| invalid("a revision with a version must be given"))?;
        Ok(Self { version, client: client.filter(|client| !client.trim().is_empty()).map(str::to_owned) })
    }

    /// As in NiFi, the client that made the last change may go on from an older version.
    pub fn check(&self, call: &Call, item: &Item) -> Result<()> {
        if self.version == item.revision || (self.client.is_some() && self.client == editor(call, item)) {
            return Ok(());
        }
        let (version, component) = (self.version, item.component());
        Err(invalid(format!("{version} is not the most up-to-date revision of {component}; get it again")))
    }

    /// Remembers who has just changed an item.
    pub fn record(&self, call: &Call, tree: &Tree, id: &Id) {
        let mut editors = call.api.editors.lock();
        editors.retain(|known, _| tree.get(known).is_ok());
        if let (Some(client), Ok(item)) = (&self.client, tree.get(id)) {
            editors.insert(id.clone(), (client.clone(), item.revision));
        }
    }
}

pub fn dto(call: &Call, item: &Item) -> Value {
    json!({"version": item.revision, "clientId": editor(call, item)})
}

fn editor(call: &Call, item: &Item) -> Option<String> {
    let editors = call.api.editors.lock();
    editors.get(&item.id).filter(|(_, revision)| *revision == item.revision).map(|(client, _)| client.clone())
}

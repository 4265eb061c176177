//! NiFi's asynchronous requests: a client submits one, asks after it, and deletes it.

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value;

use super::call::{missing, ok};
use super::{Answer, Call, Route};

/// Beyond this many, the oldest that has finished is forgotten.
const KEPT: usize = 100;

/// The latest answer for each request, and whether it is the last.
#[derive(Default)]
pub struct Requests(Mutex<IndexMap<String, (Value, bool)>>);

impl Requests {
    pub fn add(&self, id: &str, entity: Value, finished: bool) {
        let mut requests = self.0.lock();
        if let Some(oldest) = requests.values().position(|(_, finished)| *finished).filter(|_| requests.len() >= KEPT) {
            requests.shift_remove_index(oldest);
        }
        requests.insert(id.to_owned(), (entity, finished));
    }

    /// Says whether the client still wants it.
    pub fn update(&self, id: &str, entity: Value, finished: bool) -> bool {
        self.0.lock().get_mut(id).map(|kept| *kept = (entity, finished)).is_some()
    }

    pub fn get(&self, id: &str) -> Answer {
        ok(self.0.lock().get(id).ok_or_else(|| missing(format!("request {id}")))?.0.clone())
    }

    fn delete(&self, id: &str) -> Answer {
        ok(self.0.lock().shift_remove(id).ok_or_else(|| missing(format!("request {id}")))?.0)
    }
}

/// A request that is being answered.
pub struct Ticket {
    pub id: String,
    pub uri: String,
}

impl Ticket {
    /// `path` is where requests of its kind are asked after.
    pub fn new(call: &Call, path: &str) -> Self {
        let id = call.ticket.to_string();
        Self { uri: format!("{}{path}/{id}", call.base), id }
    }

    /// The fields that every finished update has.
    pub fn complete(&self) -> Value {
        serde_json::json!({
            "requestId": self.id,
            "uri": self.uri,
            "complete": true,
            "percentCompleted": 100,
            "state": "Complete",
        })
    }

    /// Answers with the outcome, and keeps it for the client to ask again.
    pub fn finish(&self, call: &Call, entity: Value) -> Answer {
        call.api.requests.add(&self.id, entity.clone(), true);
        ok(entity)
    }
}

/// The routes that ask after a request under `path`, and delete it.
pub fn routes(path: &str, what: &str) -> [Route; 2] {
    fn id(call: &Call) -> &str {
        &call.parts[call.parts.len() - 1]
    }
    [
        Route::new(&format!("GET {path}/{{requestId}}"), &format!("Gets {what}"), |call| {
            call.api.requests.get(id(call))
        }),
        Route::new(&format!("DELETE {path}/{{requestId}}"), &format!("Ends {what}"), |call| {
            call.api.requests.delete(id(call))
        }),
    ]
}

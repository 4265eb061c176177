use std::collections::HashMap;
use std::sync::mpsc::SyncSender;

use crate::net::http::Reply;
use crate::prelude::*;

/// Keeps requests open from HandleHttpRequest to HandleHttpResponse.
pub trait HttpContextMap: Send + Sync {
    /// False if too many are open.
    fn register(&self, id: Text, client: SyncSender<Reply>) -> bool;

    /// Ends the entry, and gives the way to the client if that still waits.
    fn remove(&self, id: &str) -> Option<SyncSender<Reply>>;

    /// How long a request stays open.
    fn expiration(&self) -> Duration;
}

service! {
    /// Keeps HTTP requests open until HandleHttpResponse answers them.
    StandardHttpContextMap = spec("org.apache.nifi.http").bundle("nifi-http-context-map-nar");
    provides [dyn HttpContextMap];
    properties {
        /// How many requests may be open. Any further one gets 503.
        most: NonZeroU32 = key("Maximum Outstanding Requests").default("5000"),
        /// How long a request may wait for its response before it gets 503.
        expiration: Duration = key("Request Expiration").default("1 min"),
    }
    state {
        open: Mutex<HashMap<Text, SyncSender<Reply>>>,
    }
}

impl ControllerService for StandardHttpContextMap {
    fn disable(&self, _: &Context) {
        self.open.lock().clear();
    }
}

impl HttpContextMap for StandardHttpContextMap {
    fn register(&self, id: Text, client: SyncSender<Reply>) -> bool {
        let mut open = self.open.lock();
        open.len() < self.most.get() as usize && open.insert(id, client).is_none()
    }

    fn remove(&self, id: &str) -> Option<SyncSender<Reply>> {
        self.open.lock().remove(id)
    }

    fn expiration(&self) -> Duration {
        self.expiration
    }
}

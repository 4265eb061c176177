//! A service's connections, by the endpoint that a processor has opened for them.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Weak;

use parking_lot::Condvar;

use crate::component::{Field, Inbox, PropertySpec};
use crate::net::websocket::{Messages, NORMAL, WebSocket};
use crate::net::{authority, java_address};
use crate::prelude::*;

pub const SERVICE_ID: &str = "websocket.controller.service.id";
pub const SESSION_ID: &str = "websocket.session.id";
pub const ENDPOINT_ID: &str = "websocket.endpoint.id";
pub const MESSAGE_TYPE: &str = "websocket.message.type";

/// How many messages may wait to enter the flow. Then the connections are not read.
const MOST_WAITING: usize = 1000;

/// PutWebSocket has no property that leads to a service: it finds one by a FlowFile's attribute.
static HUBS: Mutex<Vec<Weak<Hub>>> = Mutex::new(Vec::new());

pub struct Hub {
    context: Arc<Context>,
    endpoints: Mutex<HashMap<Text, Weak<Endpoint>>>,
}

/// It is a group of no properties.
impl Field for Arc<Hub> {
    fn declare(_: PropertySpec) -> Vec<PropertySpec> {
        Vec::new()
    }

    fn read(_: &PropertySpec, config: &mut Config) -> Option<Self> {
        let hub = Arc::new(Hub { context: config.context().clone(), endpoints: Mutex::default() });
        let mut hubs = HUBS.lock();
        hubs.retain(|hub| hub.strong_count() > 0);
        hubs.push(Arc::downgrade(&hub));
        Some(hub)
    }
}

impl Hub {
    /// An open endpoint of the service with this identifier. Where two flows have one, it is the asker's own.
    pub fn find(service: &str, endpoint: &str, asker: &Context) -> Option<Arc<Endpoint>> {
        let hubs: Vec<_> = HUBS.lock().iter().filter_map(Weak::upgrade).collect();
        let named = hubs.iter().filter(|hub| hub.context.component().id == service);
        let open = named.filter_map(|hub| Some((hub.context.shares_host(asker), hub.endpoint(endpoint)?)));
        open.max_by_key(|(is_own, _)| *is_own).map(|(_, endpoint)| endpoint)
    }

    pub fn endpoint(&self, id: &str) -> Option<Arc<Endpoint>> {
        self.endpoints.lock().get(id)?.upgrade().filter(|endpoint| endpoint.is_open())
    }

    pub fn open(&self, id: &Text, processor: &Arc<Context>) -> Result<Arc<Endpoint>> {
        let mut endpoints = self.endpoints.lock();
        if endpoints.get(id).and_then(Weak::upgrade).is_some_and(|endpoint| endpoint.is_open()) {
            return Err(Error::Outside(format!("another processor has the endpoint {id:?}")));
        }
        let endpoint = Arc::new(Endpoint {
            id: id.clone(),
            service: self.context.component().id.clone(),
            events: Inbox::new(MOST_WAITING, processor),
            sessions: Mutex::new(Some(HashMap::new())),
            closed: Condvar::new(),
            processor: processor.clone(),
        });
        endpoints.insert(id.clone(), Arc::downgrade(&endpoint));
        Ok(endpoint)
    }
}

pub enum Event {
    Connected,
    Disconnected,
    Text,
    Binary,
}

pub struct Endpoint {
    pub events: Arc<Inbox<(Event, FlowFile)>>,
    pub processor: Arc<Context>,
    id: Text,
    service: Text,
    /// `None` once it is closed.
    sessions: Mutex<Option<HashMap<Text, Arc<WebSocket>>>>,
    closed: Condvar,
}

impl Endpoint {
    fn is_open(&self) -> bool {
        self.sessions.lock().is_some()
    }

    /// Waits, and says whether it is still open.
    pub fn outlasts(&self, pause: Duration) -> bool {
        self.closed.wait_while_for(&mut self.sessions.lock(), |sessions| sessions.is_some(), pause).timed_out()
    }

    /// Ends every connection. What has come can still be taken.
    pub fn close(&self) {
        let sessions = self.sessions.lock().take();
        self.closed.notify_all();
        sessions.iter().flat_map(HashMap::values).for_each(|socket| socket.close(NORMAL));
    }

    /// The session with this identifier or, if that is empty, all.
    pub fn sessions(&self, id: &str) -> Vec<Arc<WebSocket>> {
        let sessions = self.sessions.lock();
        match id {
            "" => sessions.iter().flat_map(HashMap::values).cloned().collect(),
            id => sessions.iter().filter_map(|sessions| sessions.get(id)).cloned().collect(),
        }
    }

    /// Passes on all that happens on a connection, until it ends.
    pub fn attend(&self, session: &Text, mut messages: Messages) -> io::Result<()> {
        let socket = messages.sender.clone();
        let tell = |event, bytes: Vec<u8>| {
            let mut file = FlowFile::new(bytes).with(SERVICE_ID, &self.service).with(ENDPOINT_ID, &self.id);
            file.set(SESSION_ID, session);
            describe(&mut file, &socket);
            match event {
                Event::Text => file.set(MESSAGE_TYPE, "TEXT"),
                Event::Binary => file.set(MESSAGE_TYPE, "BINARY"),
                Event::Connected | Event::Disconnected => {}
            }
            self.events.put([(event, file)])
        };
        let is_open = self.sessions.lock().as_mut().map(|all| all.insert(session.clone(), socket.clone())).is_some();
        let mut outcome = Ok(());
        if is_open && tell(Event::Connected, Vec::new()) {
            while let Ok(Some(message)) = messages.receive().map_err(|error| outcome = Err(error)) {
                tell(if message.is_text { Event::Text } else { Event::Binary }, message.bytes);
            }
            if self.sessions.lock().as_mut().map(|all| all.remove(session)).is_some() {
                tell(Event::Disconnected, Vec::new());
            }
        }
        socket.close(NORMAL);
        outcome
    }
}

/// Sets the connection's addresses, as Java writes them.
pub fn describe(file: &mut FlowFile, socket: &WebSocket) {
    let written = |address: SocketAddr| format!("/{}", authority(&java_address(address), address.port()));
    file.set("websocket.local.address", written(socket.local));
    file.set("websocket.remote.address", written(socket.remote));
}

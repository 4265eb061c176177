//! What a handler is given, and what it gives back.

use std::fmt::Display;
use std::io;
use std::str::FromStr;
use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::Api;
use super::incoming::Incoming;
use crate::engine::durable::{self, Canvas, Engine};
use crate::flow::Unreadable;
use crate::flow::origin;
use crate::flowfile::{Attributes, Content, FILENAME, MIME_TYPE, Text};
use crate::net::{Peer, path_segment};

pub type Result<T, E = Refusal> = std::result::Result<T, E>;
pub type Answer = Result<Reply>;

/// A request that has passed the guard and the login, with its whole body.
pub struct Call {
    pub api: Arc<Api>,
    pub peer: Peer,
    /// Empty on a route that needs no login.
    pub user: String,
    /// The URL of `/nifi-api`, as the client knows it.
    pub base: String,
    pub headers: HeaderMap,
    /// What the path has where the route has braces.
    pub parts: Vec<String>,
    pub query: Vec<(String, String)>,
    pub body: Content,
    /// On a streamed route, this has the body instead.
    pub stream: Mutex<Incoming>,
    /// The node of the cluster that has signed it, if it is not a client's.
    pub node: Option<Text>,
    /// The id of the request that it may submit, which is the same on every node.
    pub ticket: Text,
}

impl Call {
    pub fn engine(&self) -> &Engine {
        &self.api.engine
    }

    pub fn canvas(&self) -> MutexGuard<'_, Canvas> {
        self.api.engine.canvas()
    }

    /// The first of the parts.
    pub fn id(&self) -> &str {
        &self.parts[0]
    }

    pub fn header(&self, name: HeaderName) -> &str {
        header_text(&self.headers, name).unwrap_or_default()
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// As in Java, anything but `true` is false.
    pub fn flag(&self, name: &str) -> bool {
        self.query(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.query(name).map(|text| text.parse().map_err(|_| invalid(format!("{name} is not a number")))).transpose()
    }

    /// The body, which must be a JSON object.
    pub fn json(&self) -> Result<Value> {
        let body = serde_json::from_slice(&self.body.bytes()?);
        let body: Value = body.map_err(|error| invalid(format!("the body is not JSON: {error}")))?;
        if body.is_object() { Ok(body) } else { Err(invalid("the body is not a JSON object")) }
    }
}

pub(super) fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Content,
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Content>) -> Self {
        let reply = Self { status: StatusCode::OK, headers: HeaderMap::new(), body: body.into() };
        reply.header(header::CONTENT_TYPE, "application/octet-stream").header(header::CONTENT_TYPE, media_type)
    }

    pub fn text(text: impl Display) -> Self {
        Self::new("text/plain; charset=utf-8", text.to_string().into_bytes())
    }

    pub fn json(json: &Value) -> Self {
        Self::new("application/json", json.to_string().into_bytes())
    }

    /// A FlowFile's content, for saving.
    pub fn content(attributes: &Attributes, content: Content) -> Self {
        let media_type = attributes.get(MIME_TYPE).unwrap_or("application/octet-stream");
        Self::new(media_type, content).attachment(attributes.get(FILENAME).unwrap_or("content"))
    }

    pub fn attachment(self, filename: &str) -> Self {
        let encoded = path_segment(filename).replace("%2E", ".");
        self.header(header::CONTENT_DISPOSITION, &format!("attachment; filename*=UTF-8''{encoded}"))
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// A value that no header can hold is left out.
    pub fn header(mut self, name: HeaderName, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(name, value);
        }
        self
    }
}

pub fn ok(json: Value) -> Answer {
    Ok(Reply::json(&json))
}

pub fn created(entity: Value) -> Answer {
    Ok(Reply::json(&entity).status(StatusCode::CREATED).header(header::LOCATION, text(&entity["uri"])))
}

/// An answer of 400 or more. As in NiFi, its body is plain text.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }
}

pub fn invalid(message: impl Display) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, message)
}

pub fn conflict(message: impl Display) -> Refusal {
    Refusal::new(StatusCode::CONFLICT, message)
}

pub fn missing(what: impl Display) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, format!("there is no {what}"))
}

impl From<durable::Error> for Refusal {
    fn from(error: durable::Error) -> Self {
        let status = match error {
            durable::Error::NotFound(_) => StatusCode::NOT_FOUND,
            durable::Error::Invalid(_) => StatusCode::BAD_REQUEST,
            durable::Error::Conflict(_) | durable::Error::Problems(_) => StatusCode::CONFLICT,
            durable::Error::Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
            durable::Error::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            durable::Error::Closed => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl From<origin::Error> for Refusal {
    fn from(error: origin::Error) -> Self {
        match error {
            origin::Error::Configuration(_) => invalid(error),
            origin::Error::NotFound(_) => Self::new(StatusCode::NOT_FOUND, error),
            origin::Error::Failed(_) | origin::Error::Invalid(_) => conflict(error),
        }
    }
}

impl From<Unreadable> for Refusal {
    fn from(error: Unreadable) -> Self {
        invalid(format!("the flow definition cannot be read: {error}"))
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        durable::Error::from(error).into()
    }
}

/// A JSON string, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The members of a JSON array, or none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The fields of two JSON objects. The second's win.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

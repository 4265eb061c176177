//! One line of the table of routes.

use axum::http::Method;
use percent_encoding::percent_decode_str;

use super::{Answer, Call, PREFIX};

const USUAL_LIMIT: u64 = 4 << 20;
/// For what anybody can send.
const OPEN_LIMIT: u64 = 4 << 10;

type Handler = Box<dyn Fn(&Call) -> Answer + Send + Sync>;

pub struct Route {
    pub(super) method: Method,
    /// A segment in braces matches any, and is one of the call's parts.
    pub(super) path: String,
    pub(super) summary: String,
    pub(super) query: &'static [&'static str],
    /// The media type of the body, if it takes one.
    pub(super) takes: Option<&'static str>,
    pub(super) limit: u64,
    pub(super) streamed: bool,
    pub(super) needs_login: bool,
    pub(super) logged: bool,
    /// A file of the web canvas, which is no part of the API.
    pub(super) is_page: bool,
    pub(super) handler: Handler,
}

impl Route {
    /// `line` is a method and a path under `/nifi-api`, such as `GET /processors/{id}`. The handler may block.
    pub fn new(line: &str, summary: &str, handler: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        Self::boxed(line, summary, Box::new(handler))
    }

    fn boxed(line: &str, summary: &str, handler: Handler) -> Self {
        let (method, path) = line.split_once(' ').expect("a route has a method and a path");
        let method: Method = method.parse().expect("a route's method is one of HTTP's");
        let takes = [Method::POST, Method::PUT].contains(&method).then_some("application/json");
        let (path, summary) = (format!("{PREFIX}{path}"), summary.to_owned());
        Self {
            method,
            path,
            summary,
            query: &[],
            takes,
            limit: USUAL_LIMIT,
            streamed: false,
            needs_login: true,
            logged: true,
            is_page: false,
            handler,
        }
    }

    /// Names the query parameters that it reads.
    pub fn query(self, query: &'static [&'static str]) -> Self {
        Self { query, ..self }
    }

    pub fn takes(self, media_type: &'static str) -> Self {
        Self { takes: Some(media_type), ..self }
    }

    pub fn bodiless(self) -> Self {
        Self { takes: None, ..self }
    }

    /// The largest body, in bytes. A large one is spooled to a file.
    pub fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Its handler reads a body of any size as it comes.
    pub fn streamed(self) -> Self {
        Self { streamed: true, ..self.takes("application/octet-stream").limit(u64::MAX) }
    }

    /// For what changes no configuration, and comes too often for the log.
    pub fn unlogged(self) -> Self {
        Self { logged: false, ..self }
    }

    pub(super) fn open(self) -> Self {
        Self { needs_login: false, limit: OPEN_LIMIT, ..self }
    }

    /// Puts it beside `/nifi-api`.
    pub(super) fn outside(self) -> Self {
        Self { path: self.path[PREFIX.len()..].to_owned(), ..self }
    }

    /// Whether only the cluster's nodes may call it.
    pub(super) fn is_for_nodes(&self) -> bool {
        self.path.strip_prefix(PREFIX).is_some_and(|path| path.starts_with("/cluster/"))
    }

    /// The segments of `path` that stand where this route has braces, if the others are the same.
    pub(super) fn parts(&self, path: &str) -> Option<Vec<String>> {
        let (mut given, mut parts) = (path.trim_end_matches('/').split('/'), Vec::new());
        for wanted in self.path.split('/') {
            let segment = given.next()?;
            if wanted.starts_with('{') {
                parts.push(percent_decode_str(segment).decode_utf8_lossy().into_owned());
            } else if wanted != segment {
                return None;
            }
        }
        given.next().is_none().then_some(parts)
    }
}

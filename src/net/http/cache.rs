//! Responses that are kept, so that a server need only say that they have not changed.

use std::io;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{Headers, Request, Response, Url};

/// What an entry is taken to weigh beside its body.
const OVERHEAD: u64 = 1 << 10;
const CONDITIONS: [(&str, &str); 2] = [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")];

pub struct Cache {
    capacity: u64,
    /// By all that the request said, the least recently used first.
    kept: Mutex<IndexMap<(Url, Headers), Response>>,
}

impl Cache {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, kept: Mutex::default() }
    }

    pub(super) fn through(
        &self,
        request: &Request,
        ask: impl FnOnce(&Request) -> io::Result<Response>,
    ) -> io::Result<Response> {
        if request.method != "GET" || CONDITIONS.iter().any(|(_, header)| request.headers.get(header).is_some()) {
            return ask(request);
        }
        let (mut key, mut request) = ((request.url.clone(), request.headers.clone()), request.clone());
        key.1.remove("Date");
        let old = self.kept.lock().shift_remove(&key);
        if let Some((header, value)) = old.as_ref().and_then(condition) {
            request.headers.add(header, value);
        }
        let response = match (ask(&request)?, old) {
            (Response { status: 304, headers, .. }, Some(mut old)) => {
                let news = headers.iter().filter(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
                news.for_each(|(name, value)| old.headers.set(name, value));
                old
            }
            (response, _) => response,
        };
        if response.status == 200
            && condition(&response).is_some()
            && !response.headers.lists("Cache-Control", "no-store")
            && weight(&response) <= self.capacity
        {
            let (mut kept, mut newer) = (self.kept.lock(), 0);
            kept.insert(key, response.clone());
            let is_beyond = |response: &Response| {
                newer += weight(response);
                newer > self.capacity
            };
            if let Some(last) = kept.values().rposition(is_beyond) {
                kept.drain(..=last);
            }
        }
        Ok(response)
    }
}

fn weight(response: &Response) -> u64 {
    response.body.len() + OVERHEAD
}

fn condition(response: &Response) -> Option<(&'static str, &str)> {
    CONDITIONS.iter().find_map(|&(validator, header)| Some((header, response.headers.get(validator)?)))
}

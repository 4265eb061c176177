//! A request's body, read from a thread that may block.

use std::io::{self, Read, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use bytes::Buf;
use http_body_util::BodyExt;
use hyper::body::Body as _;
use tokio::runtime::Handle;
use tokio::time::timeout;

use super::Refusal;
use super::call::{Result, invalid};
use crate::flowfile::{Content, ContentWriter};

/// How long a body may stall.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Incoming {
    body: Body,
    unread: Bytes,
}

impl Incoming {
    pub(super) fn new(body: Body) -> Self {
        Self { body, unread: Bytes::new() }
    }

    pub(super) fn whole(&mut self, limit: u64) -> Result<Content> {
        let too_large =
            || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over the limit of {limit} bytes"));
        if self.body.size_hint().lower() > limit {
            return Err(too_large());
        }
        let mut content = ContentWriter::with_capacity(0);
        while let Some(data) = self.next_piece()? {
            if content.written() + data.len() as u64 > limit {
                return Err(too_large());
            }
            content.write_all(&data)?;
        }
        Ok(content.finish()?)
    }

    fn next_piece(&mut self) -> Result<Option<Bytes>> {
        let frame = Handle::current().block_on(async { timeout(PATIENCE, self.body.frame()).await });
        let frame = frame.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body stopped coming"))?;
        let frame = frame.transpose().map_err(|error| invalid(format!("the body cannot be read: {error}")))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Some(data) = self.next_piece().map_err(io::Error::other)? else { return Ok(0) };
            self.unread = data;
        }
        let count = (&self.unread[..]).read(buffer)?;
        self.unread.advance(count);
        Ok(count)
    }
}

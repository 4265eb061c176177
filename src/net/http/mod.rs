//! HTTP/1.1 as processors speak it: blocking, with bodies as content.
//!
//! Flows read header names in the case that they were sent in, and a status line's own words. ureq and hyper keep
//! neither, so this stands on their parser, httparse, alone.

mod cache;
mod client;
mod cookies;
mod digest;
mod headers;
pub mod multipart;
mod server;
mod url;
mod wire;

pub use cache::Cache;
pub use client::{Client, Login, Request, Response, gzip};
pub use cookies::Cookies;
pub use headers::{Headers, charset, date, parameter};
pub use server::{Call, Reply, next_call, serve};
pub use url::Url;
pub use wire::read_response_head;

//! Processors that make HTTP requests, and that answer them.

mod get_http;
mod handle_http_request;
mod handle_http_response;
mod invoke_http;
mod listen_http;
mod old_client;
mod post_http;
mod request_attributes;
mod site;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    get_http::GetHTTP::TYPE,
    handle_http_request::HandleHttpRequest::TYPE,
    handle_http_response::HandleHttpResponse::TYPE,
    invoke_http::InvokeHTTP::TYPE,
    listen_http::ListenHTTP::TYPE,
    post_http::PostHTTP::TYPE,
];

const CONTEXT_ID: &str = "http.context.identifier";
const OCTET_STREAM: &str = "application/octet-stream";

//! Keeps another site's page from calling, be it under its own name or under one that it has pointed at this machine.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};

use super::Refusal;
use super::call::{Result, header_text, invalid};

/// The scheme and the authority by which the client reached this server.
pub fn own_origin(headers: &HeaderMap, secure: bool, hosts: &[String]) -> Result<String> {
    let host = header_text(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok());
    let host = host.ok_or_else(|| invalid("the request has no valid Host header"))?;
    let is_listed = |name: &str| hosts.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    let name = host.host().trim_matches(['[', ']']);
    // Over TLS, the browser has checked the name against the certificate.
    let is_own = secure || name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok();
    if !is_own && !is_listed(name) && !is_listed(host.as_str()) {
        let message = format!("this server does not go by the name {name}; --allowed-host adds one");
        return Err(Refusal::new(StatusCode::MISDIRECTED_REQUEST, message));
    }

    let own = format!("{}://{host}", if secure { "https" } else { "http" });
    let is_proxy = |origin: &str| origin.strip_prefix("https://").is_some_and(is_listed);
    let origin = header_text(headers, header::ORIGIN);
    if origin.is_some_and(|origin| !origin.eq_ignore_ascii_case(&own) && !is_proxy(origin))
        || matches!(header_text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
    {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "another site's page may not call this server"));
    }
    Ok(own)
}

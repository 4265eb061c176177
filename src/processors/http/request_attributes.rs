//! What HandleHttpRequest says of a request, which is what Java's servlets say.

use std::net::SocketAddr;

use percent_encoding::percent_decode_str;

use super::site::url_of;
use crate::java::charset::Charset;
use crate::net::http::{Call, Url, charset, parameter};
use crate::net::java_address;
use crate::prelude::*;

pub fn of(call: &Call, usual_charset: Charset) -> Attributes {
    let (headers, url) = (&call.headers, url_of(call));
    let (local, remote) = (address(call.ends.local), address(call.ends.remote));
    let mut attributes = Attributes::from_iter([
        ("http.servlet.path", call.plain_path().as_str()),
        ("http.context.path", ""),
        ("http.method", &call.method),
        ("http.local.addr", &local),
        ("http.local.name", &local),
        ("http.remote.host", &remote),
        ("http.remote.addr", &remote),
        ("http.protocol", call.protocol),
        ("http.request.uri", &call.path),
        ("http.request.url", &url),
        ("http.dispatcher.type", "REQUEST"),
    ]);
    if let Ok(Url { host, port, .. }) = Url::parse(&url) {
        attributes.set("http.server.name", if host.contains(':') { format!("[{host}]") } else { host });
        attributes.set("http.server.port", u32::from(port));
    }
    if let Some(media_type) = headers.get("Content-Type") {
        attributes.set(MIME_TYPE, media_type);
        attributes.extend(parameter(media_type, ';', "charset").map(|name| ("http.character.encoding", name)));
    }
    attributes.extend(headers.get("Accept-Language").and_then(locale).map(|locale| ("http.locale", locale)));
    if let Some(query) = &call.query {
        let charset = charset(headers).unwrap_or(usual_charset);
        attributes.set("http.query.string", decode(query, charset));
        attributes.extend(pairs(query, charset).map(|(name, value)| (format!("http.query.param.{name}"), value)));
    }
    for (name, value) in headers.all("Cookie").flat_map(|all| all.split(';')).filter_map(|pair| pair.split_once('=')) {
        let facts = [("value", value.trim().trim_matches('"')), ("max.age", "-1"), ("secure", "false")];
        attributes.extend(facts.map(|(fact, value)| (format!("http.cookie.{}.{fact}", name.trim()), value)));
    }
    attributes.extend(headers.firsts().map(|(name, value)| (format!("http.headers.{name}"), value)));
    if let Some(peer) = &call.ends.peer {
        attributes.extend([("http.subject.dn", &peer.subject), ("http.issuer.dn", &peer.issuer)]);
        for (index, (kind, name)) in peer.alternatives.iter().enumerate() {
            attributes.set(format!("http.certificate.sans.{index}.nameType"), *kind);
            attributes.set(format!("http.certificate.sans.{index}.name"), name);
        }
    }
    attributes
}

/// A query's names and values, decoded.
pub fn pairs(query: &str, charset: Charset) -> impl Iterator<Item = (String, String)> {
    let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.map(move |(name, value)| (decode(name, charset), decode(value, charset)))
}

/// As Jetty writes it.
pub fn address(address: SocketAddr) -> String {
    let text = java_address(address);
    if text.contains(':') { format!("[{text}]") } else { text }
}

fn decode(text: &str, charset: Charset) -> String {
    charset.decode(&percent_decode_str(&text.replace('+', " ")).collect::<Vec<_>>()).into_owned()
}

/// The language that is wanted most, as `de_CH`.
fn locale(accepted: &str) -> Option<String> {
    let weight = |range: &str| parameter(range, ';', "q").and_then(|weight| weight.parse().ok()).unwrap_or(1.0_f32);
    let best = accepted.split(',').min_by(|a, b| weight(b).total_cmp(&weight(a)))?.split(';').next()?.trim();
    Some(match best.split_once('-') {
        Some((language, country)) => format!("{}_{}", language.to_lowercase(), country.to_uppercase()),
        None => best.to_lowercase(),
    })
}

//! What the OAuth 2 providers share: asking a token endpoint (RFC 6749), and keeping its answer.

use serde_json::Value as Json;

use crate::component::{AccessToken, Named};
use crate::net::http::{Client, Request, Url};
use crate::prelude::*;

const LONGEST_ANSWER: u64 = 1 << 20;

pub fn ask(client: &Client, url: &Url, form: &[(&str, &str)], now: Timestamp) -> Result<AccessToken> {
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
    let mut request = Request::new("POST", url.clone()).with_body("application/x-www-form-urlencoded", body);
    request.headers.add("Accept", "application/json");
    request.wanted = LONGEST_ANSWER;
    let failed = |why: &dyn std::fmt::Display| Error::Outside(format!("no access token came: {why}"));
    let response = client.send(request).map_err(|error| failed(&error))?;
    if !response.is_success() {
        return Err(failed(&response.summary()));
    }
    let answer: Json =
        serde_json::from_slice(&response.body.bytes()?).map_err(|_| failed(&"the answer is not JSON"))?;
    let text = |name: &str| answer[name].as_str().map(String::from);
    Ok(AccessToken {
        access_token: text("access_token").ok_or_else(|| failed(&"the answer has no access_token"))?,
        refresh_token: text("refresh_token"),
        expires_in: answer["expires_in"].as_f64().map(|it| it as i64).or_else(|| text("expires_in")?.parse().ok()),
        fetched: now,
    })
}

/// Whether the token will still hold after `window`. `usual` is its lifetime if the server gave none.
pub fn is_fresh(token: &AccessToken, usual: Duration, window: Duration, now: Timestamp) -> bool {
    let lifetime = token.expires_in.map_or(usual.as_secs_f64(), |seconds| seconds as f64);
    now.duration_since(token.fetched).as_secs_f64() < lifetime - window.as_secs_f64()
}

/// The user's own properties whose keys have this prefix, without it.
pub fn prefixed<'a>(all: &'a [Named<Env<Text>>], prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    all.iter().filter_map(move |it| Some((it.name.strip_prefix(prefix)?, it.value.as_str())))
}

pub fn require_prefixes(all: &[Named<Env<Text>>], prefixes: &[&str]) -> Result<(), Cause> {
    match all.iter().find(|it| !prefixes.iter().any(|prefix| it.name.starts_with(prefix))) {
        Some(stray) => Err(Cause::invalid(
            format!("there is no property {:?}", stray.name),
            format!("begin a key of your own with {}", prefixes.join(" or ")),
        )),
        None => Ok(()),
    }
}

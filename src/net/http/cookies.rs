//! A client's cookies (RFC 6265).

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use parking_lot::Mutex;

use super::{Headers, Url, parameter};

/// Past this many the oldest goes.
const MOST_COOKIES: usize = 3000;

#[derive(Default)]
pub struct Cookies(Mutex<Vec<Cookie>>);

struct Cookie {
    name: String,
    value: String,
    domain: String,
    host_only: bool,
    path: String,
    secure: bool,
    /// In seconds since 1970.
    expires: i64,
}

impl Cookies {
    pub(super) fn remember(&self, url: &Url, headers: &Headers) {
        let mut jar = self.0.lock();
        for new in headers.all("Set-Cookie").filter_map(|header| Cookie::parse(url, header)) {
            jar.retain(|old| (&old.name, &old.domain, &old.path) != (&new.name, &new.domain, &new.path));
            jar.push(new);
        }
        let excess = jar.len().saturating_sub(MOST_COOKIES);
        jar.drain(..excess);
    }

    /// The value of the header `Cookie`.
    pub(super) fn header(&self, url: &Url) -> Option<String> {
        let (jar, now) = (self.0.lock(), Timestamp::now().as_second());
        let mut sent: Vec<_> = jar.iter().filter(|cookie| cookie.expires > now && cookie.is_for(url)).collect();
        sent.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        let pairs: Vec<_> = sent.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }
}

impl Cookie {
    fn parse(url: &Url, header: &str) -> Option<Self> {
        let (pair, rest) = header.split_once(';').unwrap_or((header, ""));
        let (name, value) = pair.split_once('=').filter(|_| pair.is_ascii())?;
        let attribute = |name| parameter(rest, ';', name).filter(|value| !value.is_empty());
        let domain = attribute("Domain").map(|domain| domain.trim_start_matches('.').to_ascii_lowercase());
        let folder = || url.path[..url.path.rfind('/').unwrap_or(0).max(1)].to_owned();
        let age = attribute("Max-Age").and_then(|age| age.parse().ok());
        let date = || DateTimeParser::new().parse_timestamp(attribute("Expires")?.replace('-', " ")).ok();
        let expires = age.map(|age| Timestamp::now().as_second().saturating_add(age));
        let cookie = Self {
            name: name.trim().into(),
            value: value.trim().into(),
            host_only: domain.is_none(),
            domain: domain.unwrap_or_else(|| url.host.clone()),
            path: attribute("Path").filter(|path| path.starts_with('/')).unwrap_or_else(folder),
            secure: rest.split(';').any(|flag| flag.trim().eq_ignore_ascii_case("Secure")),
            expires: expires.or_else(|| date().map(Timestamp::as_second)).unwrap_or(i64::MAX),
        };
        cookie.covers(&url.host).then_some(cookie)
    }

    fn covers(&self, host: &str) -> bool {
        let is_below = |rest: &str| !self.host_only && rest.ends_with('.') && self.domain.contains('.');
        host.strip_suffix(&self.domain).is_some_and(|rest| rest.is_empty() || is_below(rest))
    }

    fn is_for(&self, url: &Url) -> bool {
        let is_within = |rest: &str| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/');
        self.covers(&url.host)
            && url.path.strip_prefix(&self.path).is_some_and(is_within)
            && (url.secure || !self.secure)
    }
}

use std::fmt;
use std::io::{self, ErrorKind};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::net::authority;

/// What NiFi's client escapes. A `%` stays, so that what is escaped already is sent as it is.
const IN_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'<').add(b'>');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'\'').add(b'^').add(b'`').add(b'{').add(b'}').add(b'|');

/// An `http` or `https` URL, without its user and its fragment.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Url {
    pub secure: bool,
    /// In lower case, and without brackets.
    pub host: String,
    pub port: u16,
    pub path: String,
    pub query: Option<String>,
}

impl Url {
    /// An error does not quote the text, which may hold a token.
    pub fn parse(text: &str) -> io::Result<Self> {
        let bad = |why: &str| io::Error::new(ErrorKind::InvalidInput, format!("the URL {why}"));
        let (secure, rest) = match text.trim().split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (false, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (true, rest),
            _ => return Err(bad("does not begin with http:// or https://")),
        };
        let (address, target) = rest.split_at(rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len()));
        let address = address.rsplit('@').next().unwrap_or_default();
        let (host, port) = match address.rsplit_once(':').filter(|(_, port)| !port.contains(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port != 0)),
            None => (address, Some(if secure { 443 } else { 80 })),
        };
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        let host = match bracketed {
            Some(address) if address.parse::<std::net::Ipv6Addr>().is_ok() => address,
            None if !host.is_empty() && host.bytes().all(in_name) => host,
            _ => return Err(bad("has no valid host name, in ASCII")),
        };
        let port = port.ok_or_else(|| bad("has no valid port"))?;
        Ok(Self { secure, host: host.to_ascii_lowercase(), port, path: "/".into(), query: None }.at(target))
    }

    /// Where a reference, such as a redirect's, leads from here.
    pub fn join(&self, reference: &str) -> io::Result<Self> {
        match reference.find([':', '/', '?', '#']).map(|index| &reference[index..=index]) {
            Some(":") => Self::parse(reference),
            _ if reference.starts_with("//") => Self::parse(&format!("{}:{reference}", self.scheme())),
            _ => Ok(self.at(reference)),
        }
    }

    fn at(&self, target: &str) -> Self {
        let target = target.split('#').next().unwrap_or_default().replace(['\t', '\n', '\r', '\x0c'], "");
        let (path, query) = target.split_once('?').map_or((&*target, None), |(path, query)| (path, Some(query)));
        let query = query.map(|query| utf8_percent_encode(query, IN_QUERY).to_string());
        if path.is_empty() {
            return Self { query: query.or_else(|| self.query.clone()), ..self.clone() };
        }
        let path = utf8_percent_encode(&path.replace('\\', "/"), IN_PATH).to_string();
        let folder = if path.starts_with('/') { "" } else { &self.path[..=self.path.rfind('/').unwrap_or(0)] };
        Self { path: without_dots(&format!("{folder}{path}")), query, ..self.clone() }
    }

    fn scheme(&self) -> &'static str {
        if self.secure { "https" } else { "http" }
    }

    /// The value of the header `Host`.
    pub fn authority(&self) -> String {
        let whole = authority(&self.host, self.port);
        whole.strip_suffix(if self.secure { ":443" } else { ":80" }).unwrap_or(&whole).into()
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme(), self.authority())
    }

    /// The path and the query.
    pub fn target(&self) -> String {
        self.query.as_ref().map_or_else(|| self.path.clone(), |query| format!("{}?{query}", self.path))
    }
}

/// A path with its `.` and `..` resolved.
pub(super) fn without_dots(path: &str) -> String {
    let (mut kept, mut is_folder) = (Vec::new(), false);
    for segment in path.split('/').skip(1) {
        let dots = segment.to_ascii_lowercase().replace("%2e", ".");
        is_folder = dots == "." || dots == "..";
        match dots.as_str() {
            "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(segment),
        }
    }
    kept.extend(is_folder.then_some(""));
    format!("/{}", kept.join("/"))
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.origin(), self.target())
    }
}

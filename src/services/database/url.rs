//! `jdbc:` URLs.

use std::time::Duration;

use crate::component::{Cause, Value};

/// Where a database is, and the options of its JDBC driver. It has no `Debug`, since one may be a password.
#[derive(Clone)]
pub struct Url {
    /// The word after `jdbc:`.
    pub scheme: String,
    /// Each is tried in turn. A database in a file has none.
    pub hosts: Vec<(String, Option<u16>)>,
    /// The database, or its file.
    pub path: String,
    /// The later of two with one name counts.
    pub options: Vec<(String, String)>,
    /// The URL without options and credentials.
    pub shown: String,
}

impl Value for Url {
    fn parse(text: &str) -> Result<Self, Cause> {
        let malformed =
            || Cause::invalid("this is no JDBC URL", "give one such as jdbc:postgresql://host:5432/database");
        let (scheme, rest) =
            text.trim().strip_prefix("jdbc:").and_then(|rest| rest.split_once(':')).ok_or_else(malformed)?;
        let (mut options, mut rest) = (Vec::new(), rest.to_owned());
        if let ("ch" | "clickhouse", Some((protocol @ ("http" | "https"), place))) =
            (scheme, rest.clone().split_once(':'))
        {
            options.push(("ssl".to_owned(), (protocol == "https").to_string()));
            rest = place.to_owned();
        } else if scheme == "oracle" {
            rest = oracle(&rest, &mut options)?;
        }
        let (opening, between) = if scheme == "sqlserver" { (';', ';') } else { ('?', '&') };
        let (place, query) = rest.split_once(opening).unwrap_or((&rest, ""));
        for option in query.split(between).map(str::trim).filter(|option| !option.is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            options.push((name.to_owned(), if between == ';' { value.to_owned() } else { decode(value) }));
        }
        let (hosts, path) = match place.strip_prefix("//").filter(|_| !matches!(scheme, "sqlite" | "duckdb")) {
            Some(remote) => {
                let (authority, path) = remote.split_once('/').unwrap_or((remote, ""));
                (authority.split(',').map(host).collect::<Option<_>>().ok_or_else(malformed)?, decode(path))
            }
            None if place.contains("://") => {
                let problem = format!("Headrace does not read this form of jdbc:{scheme} URL");
                return Err(Cause::unsupported(
                    problem,
                    format_args!("write it as jdbc:{scheme}://host:port/database"),
                ));
            }
            None => (Vec::new(), place.to_owned()),
        };
        Ok(Self { scheme: scheme.to_owned(), hosts, path, options, shown: format!("jdbc:{scheme}:{place}") })
    }
}

impl Url {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// An option that counts `unit`s.
    pub fn period(&self, name: &str, unit: Duration) -> Result<Option<Duration>, Cause> {
        let parse = |text: &str| u32::parse(text).map(|count| unit * count);
        self.option(name).map(parse).transpose()
    }

    /// `known` has the names, with spaces between them, of the options that are honoured or that change nothing.
    pub fn refuse_other_options(&self, known: &str) -> Result<(), Cause> {
        let is_known =
            |name: &str| known.split(' ').chain(["user", "password"]).any(|it| it.eq_ignore_ascii_case(name));
        match self.options.iter().find(|(name, _)| !is_known(name)) {
            Some((name, _)) => Err(self.refusal(name)),
            None => Ok(()),
        }
    }

    pub fn refusal(&self, option: &str) -> Cause {
        let problem = format!("Headrace's driver for jdbc:{} does not have the option {option}", self.scheme);
        Cause::unsupported(problem, "take it out of the URL and the properties; docs/databases.md lists the options")
    }
}

fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
}

fn host(text: &str) -> Option<(String, Option<u16>)> {
    let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((name, port)) => (name, Some(port.parse().ok()?)),
        None => (text, None),
    };
    let name = if name.is_empty() { "localhost" } else { name.trim_matches(['[', ']']) };
    (!name.contains('@')).then(|| (name.to_owned(), port))
}

/// Turns `thin:user/password@address` into the address, which Oracle's driver reads by itself.
fn oracle(rest: &str, options: &mut Vec<(String, String)>) -> Result<String, Cause> {
    let refusal =
        || Cause::unsupported("Headrace reads only Oracle's thin URLs", "write jdbc:oracle:thin:@host/service");
    let (credentials, address) =
        rest.strip_prefix("thin:").and_then(|rest| rest.rsplit_once('@')).ok_or_else(refusal)?;
    if let Some((user, password)) = credentials.split_once('/') {
        options.extend([("user".to_owned(), user.to_owned()), ("password".to_owned(), password.to_owned())]);
    }
    Ok(address.trim_start_matches("//").to_owned())
}

//! `getUri`, which quotes and checks its parts as `java.net.URI` does.

use std::fmt::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::encodings::{escape, percent_encode};
use super::prelude::*;

pub fn get_uri(arguments: &Arguments) -> Result<Value> {
    let port = arguments.required(3, Arguments::text)?;
    let port: i32 = port.parse().map_err(|_| EvalError::expected("a port", &port))?;
    let (scheme, host, path) = (arguments.text(0)?, arguments.text(2)?, arguments.text(4)?.unwrap_or_default());
    let may_be_relative = scheme.is_none() && host.is_none();
    check(may_be_relative || path.is_empty() || path.starts_with('/'), "an absolute path", &path)?;
    let mut uri = String::new();
    if let Some(scheme) = &scheme {
        check(is_scheme(scheme), "a scheme", scheme)?;
        uri += &format!("{scheme}:");
    }
    if let Some(host) = host {
        uri += "//";
        if let Some(user) = arguments.text(1)? {
            uri += &(quote(&user, ";:&=+$,")? + "@");
        }
        let address = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&host);
        if address.parse::<Ipv6Addr>().is_ok() {
            uri += &format!("[{address}]");
        } else {
            check(is_host(&host) || (host.is_empty() && uri.ends_with("//") && port == -1), "a host", &host)?;
            uri += &host;
        }
        if port != -1 {
            check(port >= 0, "a port", &port.to_string())?;
            uri += &format!(":{port}");
        }
    }
    uri += &quote(&path, ";:&=+$,@/")?;
    for (index, sign) in [(5, '?'), (6, '#')] {
        if let Some(part) = arguments.text(index)? {
            uri.push(sign);
            uri += &quote(&part, ";:&=+$,@/?[]")?;
        }
    }
    check(scheme.is_none_or(|scheme| !matches!(&uri[scheme.len()..], ":" | "://")), "a whole URI", &uri)?;
    Ok(uri.into())
}

fn check(holds: bool, what: &str, part: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(EvalError::expected(what, part)) }
}

fn is_scheme(scheme: &str) -> bool {
    scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
}

fn is_host(host: &str) -> bool {
    let name = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
    };
    let ends_in_word = name.rsplit_once('.').is_none_or(|(_, last)| last.starts_with(char::is_alphabetic));
    host.parse::<Ipv4Addr>().is_ok() || (ends_in_word && name.split('.').all(is_label))
}

/// Encodes all but the unreserved characters, the given ones, and what is visible beyond ASCII.
fn quote(part: &str, allowed: &str) -> Result<String> {
    escape(part, |letter, out| {
        let is_visible = !letter.is_ascii() && !letter.is_control() && !letter.is_whitespace();
        if is_visible || letter.is_ascii_alphanumeric() || "_-!.~'()*".contains(letter) || allowed.contains(letter) {
            out.write_char(letter)
        } else {
            percent_encode(letter, out)
        }
    })
}

//! Whom a certificate is for, and who signed it.

use super::StoreError;
use super::der::{Der, EXPLICIT_0, INTEGER, OCTETS, SEQUENCE, SET};

const BOOLEAN: u8 = 0x01;
const BMP_STRING: u8 = 0x1e;
const EXTENSIONS: u8 = 0xa3;

/// Distinguished names as NiFi writes identities, in the form of RFC 1779: `CN=edge, OU=NiFi`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Names {
    pub subject: String,
    pub issuer: String,
    /// The subject's other names that are text, each after its kind.
    pub alternatives: Vec<(&'static str, String)>,
}

impl Names {
    pub fn of(certificate: &[u8]) -> Result<Self, StoreError> {
        let mut fields = Der(certificate).take(SEQUENCE)?.take(SEQUENCE)?;
        let (_version, _serial, _algorithm) = (fields.optional(EXPLICIT_0)?, fields.take(INTEGER)?, fields.any()?);
        let (issuer, _validity, subject) = (fields.take(SEQUENCE)?, fields.any()?, fields.take(SEQUENCE)?);
        Ok(Self { subject: name(subject)?, issuer: name(issuer)?, alternatives: alternatives(fields)? })
    }
}

/// A name of [`Names`] in the form of RFC 2253: `CN=edge,O=Acme\, Inc.`.
pub fn compact_name(name: &str) -> String {
    let (mut compact, mut quoted, mut letters) = (String::new(), false, name.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' => quoted = !quoted,
            '\\' => compact.extend([letter].into_iter().chain(letters.next())),
            ',' | '+' | '=' | '<' | '>' | '#' | ';' if quoted => compact.extend(['\\', letter]),
            ',' | '+' => {
                compact = format!("{}{letter}", compact.trim_end());
                letters.next();
            }
            _ => compact.push(letter),
        }
    }
    compact
}

/// From the fields that follow the subject.
fn alternatives(mut fields: Der) -> Result<Vec<(&'static str, String)>, StoreError> {
    let (_key, mut found) = (fields.any()?, Vec::new());
    let Some(mut extensions) = fields.optional(EXTENSIONS)? else { return Ok(found) };
    let mut extensions = extensions.take(SEQUENCE)?;
    while !extensions.is_empty() {
        let mut extension = extensions.take(SEQUENCE)?;
        if extension.oid()? != "2.5.29.17" {
            continue;
        }
        extension.optional(BOOLEAN)?;
        let mut names = extension.take(OCTETS)?.take(SEQUENCE)?;
        while !names.is_empty() {
            let (tag, mut value) = names.any()?;
            let text = String::from_utf8_lossy(value.0).into_owned();
            let (v4, v6) = (<[u8; 4]>::try_from(value.0), <[u8; 16]>::try_from(value.0));
            found.push(match (tag, v4, v6) {
                (0x81, ..) => ("rfc822Name", text),
                (0x82, ..) => ("dNSName", text),
                (0xa4, ..) => ("directoryName", name(value.take(SEQUENCE)?)?),
                (0x86, ..) => ("uniformResourceIdentifier", text),
                (0x87, Ok(address), _) => ("iPAddress", crate::net::java_address((address, 0).into())),
                (0x87, _, Ok(address)) => ("iPAddress", crate::net::java_address((address, 0).into())),
                _ => continue,
            });
        }
    }
    Ok(found)
}

fn name(mut parts: Der) -> Result<String, StoreError> {
    let mut written = Vec::new();
    while !parts.is_empty() {
        let (mut part, mut pairs) = (parts.take(SET)?, Vec::new());
        while !part.is_empty() {
            pairs.push(pair(part.take(SEQUENCE)?)?);
        }
        written.insert(0, pairs.join(" + "));
    }
    Ok(written.join(", "))
}

fn pair(mut pair: Der) -> Result<String, StoreError> {
    let key = match pair.oid()?.as_str() {
        "2.5.4.3" => "CN".into(),
        "2.5.4.6" => "C".into(),
        "2.5.4.7" => "L".into(),
        "2.5.4.8" => "ST".into(),
        "2.5.4.9" => "STREET".into(),
        "2.5.4.10" => "O".into(),
        "2.5.4.11" => "OU".into(),
        other => format!("OID.{other}"),
    };
    let (tag, value) = pair.any()?;
    let encoding = if tag == BMP_STRING { encoding_rs::UTF_16BE } else { encoding_rs::UTF_8 };
    let value = encoding.decode_without_bom_handling(value.0).0;
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    let quoted = value.contains([',', '+', '=', '\n', '<', '>', '#', ';', '"', '\\'])
        || value.contains("  ")
        || value.trim_matches(' ') != value;
    Ok(if quoted { format!("{key}=\"{escaped}\"") } else { format!("{key}={value}") })
}

//! Whom a certificate is for, and who signed it.

use super::StoreError;
use super::der::{Der, EXPLICIT_0, INTEGER, SEQUENCE, SET};

const BMP_STRING: u8 = 0x1e;

/// Distinguished names as NiFi writes identities, in the form of RFC 1779: `CN=edge, OU=NiFi`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Names {
    pub subject: String,
    pub issuer: String,
}

impl Names {
    pub fn of(certificate: &[u8]) -> Result<Self, StoreError> {
        let mut fields = Der(certificate).take(SEQUENCE)?.take(SEQUENCE)?;
        let (_version, _serial, _algorithm) = (fields.optional(EXPLICIT_0)?, fields.take(INTEGER)?, fields.any()?);
        let (issuer, _validity, subject) = (fields.take(SEQUENCE)?, fields.any()?, fields.take(SEQUENCE)?);
        Ok(Self { subject: name(subject)?, issuer: name(issuer)? })
    }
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

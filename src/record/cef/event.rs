//! One event by itself, and the lengths and ranges that revision 23 of the format allows.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::dictionary::Kind;
use super::{Detail, HEADER, Settings};
use crate::flowfile::Text;
use crate::java::text;
use crate::record::{Error, Result, Value};

/// The longest text of each extension, where it is not the usual.
const LENGTHS: [(usize, &str); 9] = [
    (31, "app av proto"),
    (40, "aid externalId"),
    (63, "act at outcome"),
    (100, "dvchost"),
    (
        128,
        "deviceInboundInterface deviceOutboundInterface devicePayloadId flexDate1Label flexNumber1Label \
         flexNumber2Label flexString1Label flexString2Label",
    ),
    (
        200,
        "agentTranslatedZoneExternalID agentZoneExternalID customerExternalID destinationTranslatedZoneExternalID \
         destinationZoneExternalID deviceTranslatedZoneExternalID deviceZoneExternalID sourceTranslatedZoneExternalID \
         sourceZoneExternalID",
    ),
    (
        255,
        "agentDnsDomain agentNtDomain atz destinationDnsDomain deviceDnsDomain deviceExternalId deviceNtDomain dntdom \
         dtz fileHash oldFileHash sntdom sourceDnsDomain",
    ),
    (
        2048,
        "agentTranslatedZoneURI agentZoneURI customerURI destinationTranslatedZoneURI destinationZoneURI \
         deviceTranslatedZoneURI deviceZoneURI requestContext sourceTranslatedZoneURI sourceZoneURI",
    ),
    (4000, "cs1 cs2 cs3 cs4 cs5 cs6 rawEvent"),
];
const USUAL_LENGTH: usize = 1023;

fn max_length(key: &str) -> Option<usize> {
    static BY_KEY: LazyLock<HashMap<&str, usize>> =
        LazyLock::new(|| LENGTHS.iter().flat_map(|(most, keys)| keys.split(' ').map(|key| (key, *most))).collect());
    BY_KEY.get(key).copied().or((Kind::of(key) == Some(Kind::Text)).then_some(USUAL_LENGTH))
}

/// Whether the format defines this extension. That takes in three which NiFi's record schema forgets.
pub fn is_defined(key: &str) -> bool {
    Kind::of(key).is_some() || max_length(key).is_some()
}

pub struct Event {
    pub header: Vec<(Text, Value)>,
    pub extensions: Vec<(Text, Value)>,
}

impl Event {
    pub fn parse(message: &str, accept_empty: bool) -> Result<Self> {
        if message.lines().skip(1).any(|line| line.contains("CEF:")) {
            return Err(Error::data("it has several events").advise("split it into lines, or use a CEFReader"));
        }
        let settings = Settings { detail: Detail::CustomStrings, accept_empty, raw_field: None, invalid_field: None };
        let mut header: Vec<_> = settings.parse(message)?.into_iter().collect();
        let mut extensions = header.split_off(HEADER.len());
        // A number that NiFi's record schema has as text.
        if let Some((key, port)) = extensions.iter_mut().find(|(key, _)| key == "destinationTranslatedPort") {
            *port = match port.as_str().unwrap_or_default() {
                "" if accept_empty => Value::Null,
                digits => Kind::Int.parse(digits).map_err(|error| error.in_field(key))?,
            };
        }
        Ok(Self { header, extensions })
    }

    pub fn validate(&self) -> Result<()> {
        for (key, value) in &self.extensions {
            let fault = match (key.as_str(), value) {
                ("dpt" | "spt", Value::Int(65536..)) => "it is above 65535".into(),
                ("type", Value::Int(..0 | 4..)) => "it is not 0, 1, 2 or 3".into(),
                ("deviceDirection", Value::Int(..0 | 2..)) => "it is not 0 or 1".into(),
                ("proto", Value::String(name)) if !matches!(&*name.to_ascii_lowercase(), "tcp" | "udp") => {
                    "it is not TCP or UDP".into()
                }
                (_, Value::String(value)) => match max_length(key) {
                    Some(most) if text::length(value) > most => format!("it has more than {most} characters"),
                    _ => continue,
                },
                _ => continue,
            };
            return Err(Error::data(fault).advise("to accept it, set VALIDATE_DATA to false").in_field(key));
        }
        Ok(())
    }
}

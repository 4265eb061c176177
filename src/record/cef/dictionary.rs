//! The extension keys that the format defines, and their types.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::LazyLock;

use crate::java::datetime::{DatePattern, Moment, Zone};
use crate::record::{DataType, Error, Formats, Result, Value, excerpt};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Int,
    Long,
    Float,
    Double,
    Address,
    Ipv4,
    Mac,
    Date,
}

const KEYS: [(Kind, &str); 9] = [
    (
        Kind::Text,
        "act agentDnsDomain agentNtDomain agentTranslatedZoneExternalID agentTranslatedZoneURI ahost aid app at atz av \
         c6a1Label c6a2Label c6a3Label c6a4Label cat cfp1Label cfp2Label cfp3Label cfp4Label cn1Label cn2Label cn3Label \
         cs1 cs1Label cs2 cs2Label cs3 cs3Label cs4 cs4Label cs5 cs5Label cs6 cs6Label customerExternalID customerURI \
         destinationDnsDomain destinationServiceName destinationTranslatedPort destinationTranslatedZoneExternalID \
         destinationTranslatedZoneURI destinationZoneExternalID destinationZoneURI deviceCustomDate1Label \
         deviceCustomDate2Label deviceDnsDomain deviceExternalId deviceFacility deviceInboundInterface deviceNtDomain \
         deviceOutboundInterface deviceProcessName deviceTranslatedZoneExternalID deviceTranslatedZoneURI \
         deviceZoneExternalID deviceZoneURI dhost dntdom dpriv dproc dtz duid duser dvchost externalId field fileHash \
         filePath filePermission fileType flexDate1Label flexNumber1Label flexNumber2Label flexString1 flexString1Label \
         flexString2 flexString2Label fname msg oldField oldFileHash oldFileName oldFilePath oldFilePermission \
         oldFileType outcome proto rawEvent reason request requestClientApplication requestContext requestCookies \
         requestMethod shost sntdom sourceDnsDomain sourceServiceName sourceTranslatedZoneExternalID \
         sourceTranslatedZoneURI sourceZoneExternalID sourceZoneURI spriv sproc suid suser",
    ),
    (Kind::Int, "cnt deviceDirection dpid dpt dvcpid fsize in oldFileSize out sourceTranslatedPort spid spt type"),
    (Kind::Long, "cn1 cn2 cn3 eventId flexNumber1 flexNumber2"),
    (Kind::Float, "cfp1 cfp2 cfp3 cfp4"),
    (Kind::Double, "dlat dlong slat slong"),
    (Kind::Address, "agt c6a1 c6a2 c6a3 c6a4"),
    (
        Kind::Ipv4,
        "agentTranslatedAddress destinationTranslatedAddress deviceTranslatedAddress dst dvc sourceTranslatedAddress src",
    ),
    (Kind::Mac, "amac dmac dvcmac smac"),
    (
        Kind::Date,
        "art deviceCustomDate1 deviceCustomDate2 end fileCreateTime fileModificationTime flexDate1 oldFileCreateTime \
         oldFileModificationTime rt start",
    ),
];

impl Kind {
    /// `None` for a custom key.
    pub fn of(key: &str) -> Option<Self> {
        static BY_KEY: LazyLock<HashMap<&str, Kind>> =
            LazyLock::new(|| KEYS.iter().flat_map(|(kind, keys)| keys.split(' ').map(|key| (key, *kind))).collect());
        BY_KEY.get(key).copied()
    }

    pub fn data_type(self) -> DataType {
        match self {
            Self::Text | Self::Address | Self::Ipv4 | Self::Mac => DataType::String,
            Self::Int => DataType::Int,
            Self::Long => DataType::Long,
            Self::Float => DataType::Float,
            Self::Double => DataType::Double,
            Self::Date => DataType::Timestamp,
        }
    }

    pub fn parse(self, text: &str) -> Result<Value> {
        let (value, expected) = match self {
            Self::Text => return Ok(text.into()),
            _ if text.is_empty() => return Err(Error::data("it is empty").advise("set Accept Empty Extensions")),
            Self::Int | Self::Long | Self::Float | Self::Double => {
                return Value::parse(text, &self.data_type(), Formats::none());
            }
            Self::Address | Self::Ipv4 => (address(text, self == Self::Address), "such an address"),
            Self::Mac => (mac(text), "a MAC address"),
            Self::Date => (date(text), "epoch milliseconds or a date like Mar 07 2023 09:15:00"),
        };
        value.ok_or_else(|| Error::data(format_args!("{:?} is not {expected}", excerpt(text))))
    }
}

/// An address as Java prints it, which never shortens IPv6.
fn address(text: &str, v6_allowed: bool) -> Option<Value> {
    let printed = match text.parse::<IpAddr>().ok()?.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) if v6_allowed => address.segments().map(|segment| format!("{segment:x}")).join(":"),
        IpAddr::V6(_) => return None,
    };
    Some(Value::String(printed.into()))
}

fn mac(text: &str) -> Option<Value> {
    let bytes: [u8; 6] = hex::decode(text.replace([' ', '-', ':', '.', '_'], "")).ok()?.try_into().ok()?;
    Some(Value::String(bytes.map(|byte| format!("{byte:02x}")).join(":").into()))
}

/// A date without a year is in the present one.
fn date(text: &str) -> Option<Value> {
    static PATTERNS: LazyLock<[DatePattern; 3]> = LazyLock::new(|| {
        ["MMM d yyyy HH:mm:ss[.SSS][ z][ XX]", "yyyy MMM d HH:mm:ss[.SSS][ z][ XX]", "yyyy "]
            .map(|pattern| DatePattern::new(pattern).expect("a valid pattern"))
    });
    if let Ok(millis) = text.parse() {
        return jiff::Timestamp::from_millisecond(millis).ok().map(Value::Timestamp);
    }
    let ([with_year, year_first, year], zone) = (&*PATTERNS, Zone::system());
    let this_year = || year.format(&Moment::new(jiff::Timestamp::now(), zone));
    let parsed = with_year.parse(text).or_else(|_| year_first.parse(&(this_year()? + text)));
    parsed.and_then(|parsed| parsed.instant(zone)).ok().map(Value::Timestamp)
}

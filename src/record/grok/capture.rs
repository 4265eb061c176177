//! The name and the type of one capture, as in `bytes:int` or `at;date;yyyy-MM-dd`.

use std::mem::discriminant;

use jiff::Timestamp;
use jiff::civil::Time;

use crate::flowfile::Text;
use crate::java::datetime::{DatePattern, Zone};
use crate::java::number::{parse_double, parse_float};
use crate::record::{Map, Value};

const SEPARATORS: [char; 2] = [':', ';'];

pub struct Capture {
    pub name: Text,
    kind: Option<Kind>,
}

enum Kind {
    String,
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    Date(DatePattern),
}

pub fn name_in(label: &str) -> &str {
    label.split(SEPARATORS).next().unwrap_or(label)
}

impl Capture {
    pub fn parse(label: &str) -> Option<Self> {
        let mut parts = label.splitn(3, SEPARATORS);
        let name = parts.next()?.into();
        let Some(kind) = parts.next() else {
            return Some(Self { name, kind: None });
        };
        let kind = match (kind.to_ascii_lowercase().as_str(), parts.next()) {
            ("string" | "text", None) => Kind::String,
            ("boolean", None) => Kind::Boolean,
            ("byte", None) => Kind::Byte,
            ("short", None) => Kind::Short,
            ("int" | "integer", None) => Kind::Int,
            ("long", None) => Kind::Long,
            ("float", None) => Kind::Float,
            ("double", None) => Kind::Double,
            ("date" | "datetime", pattern) => Kind::Date(
                DatePattern::new(pattern.unwrap_or("uuuu-MM-dd'T'HH:mm[:ss][.SSSSSSSSS][.SSSSSS][.SSS][XXX]")).ok()?,
            ),
            _ => return None,
        };
        Some(Self { name, kind: Some(kind) })
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        let kinds = self.kind.as_ref().zip(other.kind.as_ref());
        self.name == other.name && kinds.is_some_and(|(own, other)| discriminant(own) != discriminant(other))
    }

    /// A text that is not of the type stays text, and `<name>_grokfailure` in `values` says so.
    pub fn convert(&self, text: &str, values: &mut Map) -> Value {
        let converted = match &self.kind {
            None | Some(Kind::String) => return unquote(text).into(),
            Some(Kind::Boolean) => Some(Value::Boolean(text.eq_ignore_ascii_case("true"))),
            Some(Kind::Byte) => text.parse().ok().map(Value::Byte),
            Some(Kind::Short) => text.parse().ok().map(Value::Short),
            Some(Kind::Int) => text.parse().ok().map(Value::Int),
            Some(Kind::Long) => text.parse().ok().map(Value::Long),
            Some(Kind::Float) => parse_float(text).map(Value::Float),
            Some(Kind::Double) => parse_double(text).map(Value::Double),
            Some(Kind::Date(pattern)) => instant(pattern, text.trim()).map(|instant| Value::String(iso(instant))),
        };
        converted.unwrap_or_else(|| {
            values.insert(format!("{}_grokfailure", self.name).into(), "the text is not of the capture's type".into());
            unquote(text).into()
        })
    }
}

/// A date with no time is the start of its day, and one with no zone is in the system's.
fn instant(pattern: &DatePattern, text: &str) -> Option<Timestamp> {
    let (parsed, zone) = (pattern.parse(text).ok()?, Zone::system());
    parsed
        .instant(zone)
        .ok()
        .or_else(|| zone.rules().to_timestamp(parsed.date().ok()?.to_datetime(Time::midnight())).ok())
}

/// `Instant.toString`, whose fraction has 0, 3, 6 or 9 digits.
fn iso(instant: Timestamp) -> Text {
    let fits = |digits: &u32| instant.subsec_nanosecond() % 10_i32.pow(9 - digits) == 0;
    format!("{instant:.*}", [0, 3, 6].into_iter().find(fits).unwrap_or(9) as usize).into()
}

/// Takes off a pair of quotes, unless the same quote occurs between them.
fn unquote(text: &str) -> &str {
    let inside = |quote| {
        let rest = text.strip_prefix(quote)?;
        rest.strip_suffix(quote).or(rest.is_empty().then_some("")).filter(|inside| !inside.contains(quote))
    };
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

//! Syslog messages: loosely in either common style, or by the grammar of RFC 5424.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::{Captures, Regex};

use super::lines::LineInput;
use super::{DataType, Error, Field, Identity, Map, Record, RecordReader, Result, Schema, Value, excerpt};
use crate::flowfile::{Content, IntoText, Text};
use crate::java::charset::Charset;
use crate::java::text;

/// The longest message that is read, in bytes.
pub const MAX_LENGTH: usize = 64 << 20;
pub const FIELDS: [&str; 7] = ["priority", "severity", "facility", "version", "timestamp", "hostname", "body"];
pub const FIELDS_5424: [&str; 10] =
    ["priority", "severity", "facility", "version", "timestamp", "hostname", "body", "appName", "procid", "messageid"];
const TIMESTAMP: usize = 4;

const PRIORITY: &str = r"\A\x{FEFF}?<(?<priority>[0-9]{1,3})>";
const DATE_TIME: &str = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6})?";
const OFFSET: &str = "(?:Z|[+-][0-9]{2}:[0-9]{2})";
/// The name of an element or a parameter: printable ASCII but `=`, `]` and `"`.
const NAME: &str = r#"[!-~&&[^=\]"]]*"#;
const QUOTED: &str = r#"(?:[^"\\\]]|\\["\\\]])*"#;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The values of [`FIELDS`]. What follows the host name is the body.
pub fn parse(message: &str) -> Result<[Option<Text>; 7]> {
    static STYLES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let (space, word) = ("[[:space:]]", "[:word:]");
        let modern = format!("(?:(?<timestamp>{DATE_TIME}{OFFSET}?)|-){space}(?:(?<hostname>[{word}][{word}.@-]*)|-)");
        let stamp = format!("[A-Z][a-z]{{2}}{space}{{1,2}}[0-9]{{1,2}}{space}[0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}");
        let classic = format!("(?<timestamp>{stamp}){space}(?<hostname>[{word}][{word}.:@()|-]*)");
        [modern, classic].map(|header| {
            compile(&format!(r"{PRIORITY}(?<version>[0-9])?{space}?{header}{space}(?<body>[^\r\n]*)\r?\n?\z"))
        })
    });
    let captures = STYLES.iter().find_map(|style| style.captures(message));
    Ok(fields(&captures.ok_or_else(|| refuse(message, "RFC 3164 or RFC 5424"))?, FIELDS))
}

pub struct Message5424 {
    /// The values of [`FIELDS_5424`], with none for a `-`.
    pub fields: [Option<Text>; 10],
    /// The structured data. As in NiFi, values keep their escapes.
    pub elements: IndexMap<Text, Vec<(Text, Text)>>,
}

pub fn parse_5424(message: &str) -> Result<Message5424> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let words =
            ["hostname", "appName", "procid", "messageid"].map(|name| format!("(?:-|(?<{name}>[!-~]*)) ")).concat();
        let data = format!(r#"(?:-|(?<data>(?:\[{NAME}(?: {NAME}="{QUOTED}")*\])+))"#);
        compile(&format!(
            "{PRIORITY}(?<version>[1-9][0-9]{{0,2}}) (?:-|(?<timestamp>{DATE_TIME}{OFFSET})) {words}{data}"
        ))
    });
    static DATA: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r#"\[({NAME})| ({NAME})="({QUOTED})""#)));

    let message = text::trim(message);
    let header = HEADER.captures(message).ok_or_else(|| refuse(message, "RFC 5424"))?;
    // As in NiFi, a broken element after a sound one begins the body.
    let body = message[header.get_match().end()..].trim_start_matches(' ');
    let body = text::trim(body.strip_prefix('\u{FEFF}').unwrap_or(body));
    let mut fields = fields(&header, FIELDS_5424);
    fields[FIELDS.len() - 1] = (!body.is_empty()).then(|| body.into());

    let (mut elements, mut element) = (IndexMap::<_, Vec<_>>::new(), "");
    for part in DATA.captures_iter(header.name("data").map_or("", |data| data.as_str())) {
        element = part.get(1).map_or(element, |id| id.as_str());
        elements
            .entry(element.into())
            .or_default()
            .extend(part.get(2).map(|name| (name.as_str().into(), part[3].into())));
    }
    Ok(Message5424 { fields, elements })
}

fn fields<const N: usize>(captures: &Captures, names: [&str; N]) -> [Option<Text>; N] {
    let priority = captures["priority"].parse::<u32>().ok();
    names.map(|name| match name {
        "severity" => priority.map(|priority| (priority % 8).into_text()),
        "facility" => priority.map(|priority| (priority / 8).into_text()),
        _ => captures.name(name).map(|value| value.as_str().into()),
    })
}

fn refuse(message: &str, standard: &str) -> Error {
    Error::data(format_args!("{:?} is not a syslog message by {standard}", excerpt(message)))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Loose,
    Rfc5424,
}

impl Dialect {
    fn schema(self, raw: bool) -> Arc<Schema> {
        let (name, names) = match self {
            Self::Loose => ("default-syslog-schema", &FIELDS[..]),
            Self::Rfc5424 => ("default-5424-schema", &FIELDS_5424[..]),
        };
        let mut fields: Vec<_> = names.iter().map(|&name| Field::new(name, DataType::String)).collect();
        if self == Self::Rfc5424 {
            fields[TIMESTAMP].data_type = DataType::Timestamp;
            fields.push(Field::new("structuredData", DataType::map(DataType::map(DataType::String))));
        }
        fields.extend(raw.then(|| Field::new("_raw", DataType::String)));
        Schema::of_distinct(Identity { name: Some(name.into()), ..Identity::default() }, fields)
    }

    fn values(self, line: &str) -> Result<Vec<Value>> {
        let value = |text: Option<Text>| text.map_or(Value::Null, Value::String);
        if self == Self::Loose {
            return Ok(parse(line)?.map(value).into());
        }
        let Message5424 { fields, elements } = parse_5424(line)?;
        let mut values = Vec::from(fields.map(value));
        if let Some(stamp) = values[TIMESTAMP].as_str() {
            values[TIMESTAMP] =
                Value::Timestamp(stamp.parse().map_err(|error| Error::data(error).in_field("timestamp"))?);
        }
        let element = |(id, parameters): (Text, Vec<(Text, Text)>)| {
            (id, hashed(parameters.into_iter().map(|(name, text)| (name, Value::String(text))).collect()))
        };
        values.push(if elements.is_empty() {
            Value::Null
        } else {
            hashed(elements.into_iter().map(element).collect())
        });
        Ok(values)
    }
}

/// A map in the order that NiFi writes it.
fn hashed(mut entries: Vec<(Text, Value)>) -> Value {
    text::hash_order(&mut entries, |(name, _)| name);
    Value::Map(Map::from_iter(entries).into())
}

/// Reads one message from each line that is not blank.
pub struct Reader {
    lines: LineInput,
    dialect: Dialect,
    schema: Arc<Schema>,
}

impl Reader {
    /// With `raw`, a last field `_raw` holds the line.
    pub fn new(content: &Content, charset: Charset, dialect: Dialect, raw: bool) -> Result<Self> {
        Ok(Self { lines: LineInput::new(content, charset)?, dialect, schema: dialect.schema(raw) })
    }
}

impl RecordReader for Reader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while let Some(line) = self.lines.next()? {
            if !text::is_blank(&line) {
                let mut values = self.dialect.values(&line).map_err(|error| error.at_line(self.lines.number()))?;
                values.push(Value::String(line.into()));
                *record = Record::new(self.schema.clone(), values);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

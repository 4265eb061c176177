//! The Common Event Format: on each line, seven header fields between `|` and then `key=value` extensions.

mod dictionary;
mod event;

use std::sync::Arc;

use dictionary::Kind;
pub use event::{Event, is_defined};
use indexmap::IndexMap;

use super::lines::LineInput;
use super::{
    DataType, Error, Field, Formats, Inference, Input, Map, Record, RecordReader, Result, Schema, Value, excerpt,
};
use crate::flowfile::{Content, Text};
use crate::java::charset::Charset;
use crate::java::text;

const HEADER: [&str; 7] =
    ["version", "deviceVendor", "deviceProduct", "deviceVersion", "deviceEventClassId", "name", "severity"];

/// Whether the format itself has a field of this name.
pub fn is_standard(name: &str) -> bool {
    HEADER.contains(&name) || Kind::of(name).is_some()
}

/// Which fields an inferred schema has. Each takes in those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Header,
    Extensions,
    CustomStrings,
    CustomInferred,
}

#[derive(Clone)]
pub struct Settings {
    pub detail: Detail,
    /// An empty extension that is no string is null, instead of an error.
    pub accept_empty: bool,
    /// The field for the whole line.
    pub raw_field: Option<Text>,
    /// The field for a line that is no event. Without it, such a line is an error.
    pub invalid_field: Option<Text>,
}

/// The positions of `mark` that no backslash quotes.
fn unquoted(text: &str, mark: u8) -> impl Iterator<Item = usize> {
    let backslashes = |at: usize| text.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
    memchr::memchr_iter(mark, text.as_bytes()).filter(move |&at| backslashes(at) % 2 == 0)
}

impl Settings {
    /// The header's values, then the extensions. As in NiFi, text keeps its escapes.
    fn parse(&self, line: &str) -> Result<Map> {
        let (mut values, mut start) = (Map::new(), 0);
        for (name, end) in HEADER.into_iter().zip(unquoted(line, b'|')) {
            values.insert(name.into(), line[start..end].into());
            start = end + 1;
        }
        // Whatever precedes the version, such as a syslog header, is passed over.
        let version = values.first().and_then(|(_, first)| first.as_str()?.rsplit_once("CEF:")?.1.parse().ok());
        let version = version.filter(|_| values.len() == HEADER.len());
        let version = version.ok_or_else(|| Error::data(format_args!("{:?} has no CEF header", excerpt(line))))?;
        values[0] = Value::Int(version);

        let mut extensions = pairs(&line[start..])?;
        text::hash_order(&mut extensions, |(key, _)| key);
        for (key, text) in extensions {
            let value = match Kind::of(key) {
                Some(kind) if text.is_empty() && self.accept_empty && kind != Kind::Text => Value::Null,
                Some(kind) => kind.parse(text).map_err(|error| error.in_field(key))?,
                None if self.detail >= Detail::CustomStrings => text.into(),
                None => continue,
            };
            values.insert(key.into(), value);
        }
        Ok(values)
    }

    /// The next line that is not blank, with its values if it is an event.
    fn next_event(&self, lines: &mut LineInput) -> Result<Option<(String, Option<Map>)>> {
        while let Some(line) = lines.next()? {
            match self.parse(&line) {
                Ok(values) => return Ok(Some((line, Some(values)))),
                Err(_) if text::is_blank(&line) => {}
                Err(_) if self.invalid_field.is_some() => return Ok(Some((line, None))),
                Err(error) => return Err(error.at_line(lines.number())),
            }
        }
        Ok(None)
    }

    pub fn infer(&self, content: &Content) -> Result<Arc<Schema>> {
        let mut standard: IndexMap<Text, _> = HEADER.iter().map(|&name| (name.into(), DataType::String)).collect();
        standard[0] = DataType::Int;
        let (mut custom, mut lines) = (Inference::default(), LineInput::new(content, Charset::UTF_8)?);
        while self.detail > Detail::Header
            && let Some((_, values)) = self.next_event(&mut lines)?
        {
            for (key, value) in values.into_iter().flatten().skip(HEADER.len()) {
                match (Kind::of(&key), value.as_str()) {
                    (Some(kind), _) => drop(standard.insert(key, kind.data_type())),
                    (None, Some(text)) if self.detail == Detail::CustomInferred => {
                        custom.field(&key).text(text, Formats::none());
                    }
                    (None, _) => custom.field(&key).add(&DataType::String),
                }
            }
        }
        let added = [&self.raw_field, &self.invalid_field].into_iter().flatten();
        let fields = standard.into_iter().map(|(name, data_type)| Field::new(name, data_type));
        Schema::new(
            fields
                .chain(custom.schema().fields().to_vec())
                .chain(added.map(|name| Field::new(name.clone(), DataType::String))),
        )
    }
}

/// A value may hold spaces, so it runs up to the last space before the next `=`.
fn pairs(extensions: &str) -> Result<Vec<(&str, &str)>> {
    let mut pairs = IndexMap::new();
    let mut signs = unquoted(extensions, b'=').peekable();
    let mut start = 0;
    while let Some(sign) = signs.next() {
        let key = extensions[start..sign].trim_start();
        let end = match signs.peek() {
            Some(&next) => extensions[sign..next].rfind(' ').map(|space| sign + space),
            None => Some(extensions.len()),
        };
        let end = end.ok_or_else(|| Error::data("its value has a \"=\" that is not escaped").in_field(key))?;
        pairs.insert(key, &extensions[sign + 1..end]);
        start = end;
    }
    Ok(pairs.into_iter().collect())
}

pub struct Reader {
    input: Input,
    lines: LineInput,
    settings: Settings,
    schema: Arc<Schema>,
}

impl Reader {
    pub fn new(input: Input, settings: Settings, schema: Arc<Schema>) -> Result<Self> {
        Ok(Self { lines: LineInput::new(&input.content, Charset::UTF_8)?, input, settings, schema })
    }
}

impl RecordReader for Reader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some((line, values)) = self.settings.next_event(&mut self.lines)? else {
            return Ok(false);
        };
        let line_field = if values.is_some() { &self.settings.raw_field } else { &self.settings.invalid_field };
        let line = line_field.clone().map(|name| (name, Value::String(line.into())));
        record.refill(&self.schema).fill(Value::Null);
        for (name, value) in values.into_iter().flatten().chain(line) {
            self.input.store(record, name, value).map_err(|error| error.at_line(self.lines.number()))?;
        }
        Ok(true)
    }
}

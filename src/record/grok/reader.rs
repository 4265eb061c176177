//! Reads a log whose entries start with a line that a Grok expression matches.

use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use regex::Regex;

use super::Grok;
use crate::flowfile::Text;
use crate::java::charset::Charset;
use crate::record::lines::LineInput;
use crate::record::{Error, Input, Map, Record, RecordReader, Result, Schema, Value, excerpt};

const STACK_TRACE: &str = "stackTrace";
const RAW: &str = "_raw";
/// The most bytes in one entry, with the lines that continue it.
const MAX_ENTRY: usize = 64 << 20;

/// What becomes of a line that no expression matches.
#[derive(Clone, Copy, PartialEq)]
pub enum NoMatch {
    /// It is added to the last field of the entry before it.
    Append,
    Skip,
    /// It is a record of its own, with only `_raw`.
    Raw,
}

/// A string for each named capture, then `stackTrace` and `_raw`.
pub fn schema(groks: &[Grok]) -> Result<Arc<Schema>> {
    Schema::of_strings(field_names(groks).chain([STACK_TRACE, RAW]).collect::<IndexSet<_>>())
}

fn field_names(groks: &[Grok]) -> impl Iterator<Item = &str> {
    groks.iter().flat_map(|grok| &grok.fields).map(Text::as_str)
}

pub struct Reader {
    input: Input,
    lines: LineInput,
    groks: Arc<[Grok]>,
    schema: Arc<Schema>,
    /// The captures' names, in the order of their first occurrence.
    names: IndexSet<Text>,
    no_match: NoMatch,
    /// The line that ended the previous entry, with its captures.
    ahead: Option<(String, Map)>,
}

impl Reader {
    pub fn new(input: Input, groks: Arc<[Grok]>, schema: Arc<Schema>, no_match: NoMatch) -> Result<Self> {
        let (lines, names) =
            (LineInput::new(&input.content, Charset::UTF_8)?, field_names(&groks).map(Text::new).collect());
        Ok(Self { input, lines, groks, schema, names, no_match, ahead: None })
    }

    fn next_line(&mut self) -> Result<Option<(String, Map)>> {
        if self.ahead.is_some() {
            return Ok(self.ahead.take());
        }
        self.lines.next()?.map(|line| self.capture(line)).transpose()
    }

    fn capture(&self, line: String) -> Result<(String, Map)> {
        let mut attempts = self.groks.iter().map(|grok| grok.capture(&line, true));
        let values = attempts.find(|values| !values.as_ref().is_ok_and(Map::is_empty)).transpose();
        Ok((line, values.map_err(|error| Error::data(error).at_line(self.lines.number()))?.unwrap_or_default()))
    }

    fn first_line(&mut self) -> Result<Option<(String, Map)>> {
        while let Some((line, values)) = self.next_line()? {
            if !values.is_empty() || self.no_match == NoMatch::Raw {
                return Ok(Some((line, values)));
            }
            if self.no_match == NoMatch::Append && !line.trim().is_empty() {
                let (number, line) = (self.lines.number(), excerpt(&line));
                self.input.warning.once(|| {
                    format!("line {number}: {line:?} is left out, as none of the Grok Expressions matches it")
                });
            }
        }
        Ok(None)
    }

    /// Reads up to the next entry. Returns the lines to append, and the stack trace if one follows.
    fn continuation(&mut self) -> Result<(String, Option<String>)> {
        let mut appended = String::new();
        while self.no_match != NoMatch::Raw
            && let Some((line, values)) = self.next_line()?
        {
            if !values.is_empty() {
                self.ahead = Some((line, values));
                break;
            } else if starts_stack_trace(&line) {
                return Ok((appended, Some(self.stack_trace(line)?)));
            } else if self.no_match == NoMatch::Append {
                self.append(&mut appended, &line)?;
            }
        }
        Ok((appended, None))
    }

    fn stack_trace(&mut self, mut trace: String) -> Result<String> {
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            let marks = r"\[CIRCULAR REFERENCE:|Caused by: |Suppressed: |\s... [0-9]+ (?:more|common frames? omitted)$";
            Regex::new(&format!(r"^\s*(?:\s{{4}}|\t)at |(?:\s{{4}}|\t){marks}")).expect("a valid pattern")
        });
        while let Some(line) = self.lines.next()? {
            if !FRAME.is_match(&line) {
                self.ahead = Some(self.capture(line)?);
                break;
            }
            self.append(&mut trace, &line)?;
        }
        Ok(trace)
    }

    fn append(&self, text: &mut String, line: &str) -> Result<()> {
        if text.len() > MAX_ENTRY {
            return Err(Error::data("an entry is larger than 64 MB")
                .at_line(self.lines.number())
                .advise("check Grok Expressions"));
        }
        text.extend(["\n", line]);
        Ok(())
    }
}

/// The first word is the name of a Java exception.
fn starts_stack_trace(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(word, _)| word.ends_with("Exception:") || word.ends_with("Error:"))
}

/// Every value as text. A name that only one of its captures filled has that one's value, not an array.
fn as_text(value: Value) -> Value {
    match value {
        Value::Null | Value::String(_) => value,
        Value::Array(values) if values.iter().filter_map(Value::non_null).count() > 1 => {
            Value::Array(values.into_iter().map(as_text).collect())
        }
        Value::Array(values) => values.into_iter().find(|value| !value.is_null()).map_or(Value::Null, as_text),
        value => Value::String(value.to_string().into()),
    }
}

impl RecordReader for Reader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some((mut raw, mut values)) = self.first_line()? else {
            return Ok(false);
        };
        let number = self.lines.number();
        let (appended, trace) = self.continuation()?;
        values.values_mut().for_each(|value| *value = as_text(std::mem::take(value)));
        record.reset(&self.schema);
        for (name, value) in values {
            self.input.store(record, name, value).map_err(|error| error.at_line(number))?;
        }
        if !appended.is_empty()
            && let Some(name) = self.names.iter().rfind(|name| !record.get(name).is_null())
            && let (Some(position), Some(text)) = (self.schema.position(name), record.get(name).as_str())
        {
            record.set_at(position, Value::String([text, &appended].concat().into()));
        }
        raw += &appended;
        raw.extend(trace.iter().flat_map(|trace| ["\n", trace]));
        self.input.store(record, STACK_TRACE.into(), trace.map_or(Value::Null, |trace| Value::String(trace.into())))?;
        self.input.store(record, RAW.into(), Value::String(raw.into()))?;
        Ok(true)
    }
}

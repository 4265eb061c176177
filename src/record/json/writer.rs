//! Writes records as Jackson does in NiFi.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use crate::flowfile::Text;
use crate::java::charset::Charset;
use crate::json::{self, Reader, Style, Syntax};
use crate::record::convert::mismatch;
use crate::record::value::prints_plainly;
use crate::record::{
    DataType, Error, Field, Formats, Record, RecordWriter, Result, Schema, TextOutput, TextWriter, Value, Written,
    decimal,
};

/// Which nulls are written.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Nulls {
    #[default]
    All,
    /// Those that the source gave as null.
    Given,
    None,
}

#[derive(Debug, Clone, Default)]
pub struct Writing {
    pub pretty: bool,
    /// An object on each line instead of one array.
    pub lines: bool,
    pub nulls: Nulls,
    /// Allow `1.0E7`.
    pub scientific: bool,
    /// Write a record that was read from JSON and has not changed with its own members, in its own order.
    pub verbatim: bool,
    pub formats: Formats,
}

pub struct JsonWriter {
    writing: Writing,
    schema: Arc<Schema>,
    /// What comes between each field's value and the one before, escaped once.
    labels: Vec<String>,
    output: TextOutput,
    is_empty: bool,
    /// What Jackson puts between values that have nothing around them.
    between_alone: char,
}

impl JsonWriter {
    pub fn new(schema: Arc<Schema>, writing: Writing) -> Self {
        let label = |field: &Field| {
            let mut label = String::from(",");
            writing.label(&field.name, 1, &mut label);
            label
        };
        let labels = schema.fields().iter().map(label).collect();
        let mut output = TextOutput::new(Charset::UTF_8);
        output.text.push_str(if writing.lines { "" } else { "[" });
        Self { writing, schema, labels, output, is_empty: true, between_alone: ' ' }
    }

    fn separate(&mut self) {
        let out = &mut self.output.text;
        if !std::mem::take(&mut self.is_empty) {
            out.push(if self.writing.lines { '\n' } else { ',' });
        }
        self.writing.space(out);
    }
}

impl RecordWriter for JsonWriter {
    fn write(&mut self, record: &Record) -> Result<()> {
        self.separate();
        self.writing.record(record, &self.schema, &self.labels, 0, &mut self.output.text)?;
        self.output.spill()
    }

    fn write_raw(&mut self, record: &Record) -> Result<()> {
        self.separate();
        self.writing.raw_record(record, &self.schema, 0, &mut self.output.text)?;
        self.output.spill()
    }

    fn write_alone(&mut self, record: &Record) -> Result<()> {
        if std::mem::take(&mut self.is_empty) {
            self.output.text.clear();
            self.between_alone = if self.writing.lines && !self.writing.pretty { '\n' } else { ' ' };
        } else {
            self.output.text.push(self.between_alone);
        }
        self.writing.lines = true;
        self.writing.record(record, &self.schema, &self.labels, 0, &mut self.output.text)?;
        self.output.spill()
    }

    fn as_text(&mut self) -> Option<&mut dyn TextWriter> {
        Some(self)
    }

    fn size(&self) -> u64 {
        self.output.size()
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        if !self.writing.lines {
            self.writing.space(&mut self.output.text);
            self.output.text.push(']');
        }
        Ok(Written::new(self.output.finish()?, "application/json"))
    }
}

impl TextWriter for JsonWriter {
    fn sequel(&self) -> Box<dyn TextWriter> {
        let fresh = Self::new(self.schema.clone(), self.writing.clone());
        Box::new(Self { output: TextOutput::held(), is_empty: false, ..fresh })
    }

    fn output(&mut self) -> &mut TextOutput {
        &mut self.output
    }
}

impl Writing {
    fn style(&self) -> Style {
        Style::content(self.pretty)
    }

    #[inline]
    fn space(&self, out: &mut String) {
        if self.pretty {
            out.push(' ');
        }
    }

    fn label(&self, name: &str, level: usize, out: &mut String) {
        self.style().new_line(level, out);
        self.style().string(name, out);
        out.push_str(if self.pretty { " : " } else { ":" });
    }

    /// Ends an object whose opening brace is written with its first member.
    #[inline]
    fn close(&self, is_empty: bool, level: usize, out: &mut String) {
        if is_empty {
            out.push('{');
            self.space(out);
        } else {
            self.style().new_line(level, out);
        }
        out.push('}');
    }

    fn record(
        &self,
        record: &Record,
        schema: &Schema,
        labels: &[String],
        level: usize,
        out: &mut String,
    ) -> Result<()> {
        if self.as_it_came(record, schema, out) {
            return Ok(());
        }
        let mut is_empty = true;
        let own = if std::ptr::eq(&**record.schema(), schema) { record.values() } else { &[] };
        for (position, field) in schema.fields().iter().enumerate() {
            let value =
                own.get(position).and_then(Value::non_null).unwrap_or_else(|| record.value_for(position, field));
            if value.is_null() && !self.writes_null(|| field.names().any(|name| record.has(name))) {
                continue;
            }
            match (labels.get(position), std::mem::take(&mut is_empty)) {
                (Some(label), false) => out.push_str(label),
                (Some(label), true) => out.extend(["{", &label[1..]]),
                (None, is_first) => {
                    out.push(if is_first { '{' } else { ',' });
                    self.label(&field.name, level + 1, out);
                }
            }
            self.value(value, &field.data_type, level + 1, out).map_err(|error| error.in_field(&field.name))?;
        }
        self.close(is_empty, level, out);
        Ok(())
    }

    fn writes_null(&self, was_given: impl FnOnce() -> bool) -> bool {
        self.nulls == Nulls::All || self.nulls == Nulls::Given && was_given()
    }

    #[inline(always)]
    fn value(&self, value: &Value, data_type: &DataType, level: usize, out: &mut String) -> Result<()> {
        match (value, data_type) {
            (Value::String(text), DataType::String) => self.style().string(text, out),
            (Value::Int(number), DataType::Int | DataType::Long) => out.push_str(itoa::Buffer::new().format(*number)),
            (Value::Long(number), DataType::Long) => out.push_str(itoa::Buffer::new().format(*number)),
            (Value::Double(number), DataType::Double) if prints_plainly(*number) => {
                out.push_str(zmij::Buffer::new().format_finite(*number));
            }
            (Value::Float(_), DataType::Float) | (Value::Double(_), DataType::Double) => {
                return self.fraction(value, out);
            }
            (Value::Null, _) => out.push_str("null"),
            _ => return self.converted(value, data_type, level, out),
        }
        Ok(())
    }

    fn converted(&self, value: &Value, data_type: &DataType, level: usize, out: &mut String) -> Result<()> {
        let chosen = value.choose(data_type).ok_or_else(|| mismatch(value, data_type))?;
        // The reader has had its chance to take this text for a date, in the formats that the user gave.
        let stays_text =
            chosen.is_temporal() && value.as_str().is_some() && data_type.options().contains(&DataType::String);
        let data_type = if stays_text { &DataType::String } else { chosen };
        match (&*value.coerce(data_type, &self.formats)?, data_type) {
            (Value::Record(record), DataType::Record(schema)) => self.record(record, schema, &[], level, out),
            (Value::Map(map), DataType::Map(element)) => {
                self.object(map.iter(), level, out, |value, out| self.value(value, &element.data_type, level + 1, out))
            }
            (array, DataType::Array(element)) => {
                self.array(array, out, |item, out| self.value(item, &element.data_type, level, out))
            }
            (value @ (Value::Timestamp(_) | Value::Date(_) | Value::Time(_)), _)
                if self.formats.pattern(&value.data_type()).is_none() =>
            {
                out.push_str(itoa::Buffer::new().format(value.epoch_millis().unwrap_or_default()));
                Ok(())
            }
            (value, _) => self.raw(value, level, out),
        }
    }

    fn raw_record(&self, record: &Record, schema: &Schema, level: usize, out: &mut String) -> Result<()> {
        if self.as_it_came(record, schema, out) {
            return Ok(());
        }
        let members = record.given().filter(|(_, value)| !value.is_null() || self.writes_null(|| true));
        self.object(members, level, out, |value, out| self.raw(value, level + 1, out))
    }

    /// Writes a value as the kind that it is. Here a date is a string even if it has no format.
    fn raw(&self, value: &Value, level: usize, out: &mut String) -> Result<()> {
        match value {
            Value::Record(record) => return self.raw_record(record, record.schema(), level, out),
            Value::Map(map) => {
                return self.object(map.iter(), level, out, |value, out| self.raw(value, level + 1, out));
            }
            Value::Array(_) | Value::Bytes(_) => return self.array(value, out, |item, out| self.raw(item, level, out)),
            Value::String(text) => self.style().string(text, out),
            Value::Uuid(_) | Value::Char(_) => self.style().string(&value.to_string(), out),
            Value::Timestamp(_) | Value::Date(_) | Value::Time(_) => {
                self.style().string(&value.to_text(&self.formats), out);
            }
            Value::Float(_) | Value::Double(_) | Value::Decimal(_) => return self.fraction(value, out),
            _ => value.push_to(out),
        }
        Ok(())
    }

    #[inline]
    fn fraction(&self, number: &Value, out: &mut String) -> Result<()> {
        let start = out.len();
        number.push_to(out);
        if out[start..].bytes().all(|byte| byte <= b'9') && &out[start..] != "-0.0" {
            return Ok(());
        }
        match (number.as_decimal(), self.scientific) {
            (Some(_), true) => {}
            (Some(number), false) => out.replace_range(start.., &decimal::to_plain_string(&number)),
            (None, true) => out.replace_range(start.., &format!("\"{number}\"")),
            (None, false) => {
                return Err(Error::data(format_args!("JSON has no {number}"))
                    .advise("Allow Scientific Notation writes it as a string"));
            }
        }
        Ok(())
    }

    fn object<'a>(
        &self,
        members: impl Iterator<Item = (&'a Text, &'a Value)>,
        level: usize,
        out: &mut String,
        write: impl Fn(&Value, &mut String) -> Result<()>,
    ) -> Result<()> {
        let mut is_empty = true;
        for (name, value) in members {
            out.push(if std::mem::take(&mut is_empty) { '{' } else { ',' });
            self.label(name, level + 1, out);
            write(value, out)?;
        }
        self.close(is_empty, level, out);
        Ok(())
    }

    fn array(&self, array: &Value, out: &mut String, write: impl Fn(&Value, &mut String) -> Result<()>) -> Result<()> {
        out.push('[');
        for (at, item) in array.as_array().unwrap_or_default().iter().enumerate() {
            out.push_str(if at == 0 { "" } else { "," });
            self.space(out);
            write(item, out)?;
        }
        self.space(out);
        out.push(']');
        Ok(())
    }

    /// Writes the text that the record was read from, if NiFi would, and tells whether it did.
    #[inline]
    fn as_it_came(&self, record: &Record, schema: &Schema, out: &mut String) -> bool {
        // NiFi looks for this in strings too, and the answer decides which members are written.
        static EXPONENT: LazyLock<regex::Regex> =
            LazyLock::new(|| regex::Regex::new("[0-9][eE][-+]?[0-9]").expect("a valid pattern"));
        let Some(text) = record.json().filter(|_| self.verbatim && !self.pretty && **record.schema() == *schema) else {
            return false;
        };
        let start = out.len();
        compact(text, out);
        let usable = self.scientific || !EXPONENT.is_match(&out[start..]);
        if !usable {
            out.truncate(start);
        }
        usable
    }
}

/// Appends valid JSON as Jackson prints it back: with no white space, and with its own spelling of escapes and fractions.
pub(in crate::record) fn compact(text: &str, out: &mut String) {
    let mut reader = Reader::new(text, Syntax { max_string_length: usize::MAX, ..Syntax::default() });
    // What is spelled right already is copied in runs. This is where the present run began.
    let mut run = 0;
    loop {
        let (before, first) = (reader.position(), reader.peek());
        let start = reader.position();
        if start > before {
            out.push_str(&text[run..before]);
            run = start;
        }
        match first {
            0 => return out.push_str(&text[run..start]),
            b'"' => {
                if let Ok(std::borrow::Cow::Owned(unescaped)) = reader.string_value() {
                    out.push_str(&text[run..start]);
                    json::quote(&unescaped, out);
                    run = reader.position();
                }
            }
            b'-' | b'0'..=b'9' if reader.skip().is_ok() => {
                let digits = reader.since(start);
                if !is_canonical(digits) {
                    let _ = write!(out, "{}{}", &text[run..start], decimal::narrowest(digits).unwrap_or_default());
                    run = reader.position();
                }
            }
            _ => reader.pass(),
        }
    }
}

/// Whether a number is sure to print back the same.
fn is_canonical(digits: &str) -> bool {
    let plain = digits.bytes().all(|byte| byte <= b'9');
    match digits.split_once('.') {
        Some((whole, fraction)) => {
            plain
                && digits.len() <= f64::DIGITS as usize
                && whole.len() < 8
                && !fraction.ends_with('0')
                && !fraction.starts_with("000")
        }
        None => plain && digits != "-0",
    }
}

//! Writes records as Commons CSV prints them.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Dialect, Quoting};
use crate::flowfile::Text;
use crate::java::text::trim;
use crate::record::{DataType, Formats, Record, RecordWriter, Result, Schema, TextOutput, TextWriter, Value, Written};

pub struct CsvWriter {
    printer: Printer,
    schema: Arc<Schema>,
    formats: Formats,
    header_is_due: bool,
    /// The columns of raw records: the schema's, and what the first of them had beyond it.
    raw_columns: Option<IndexSet<Text>>,
    scratch: String,
}

impl CsvWriter {
    pub fn new(schema: Arc<Schema>, dialect: Dialect, header: bool, formats: Formats) -> Result<Self> {
        dialect.check()?;
        let marks = [Some(dialect.separator), dialect.quote, dialect.escape, Some('\n'), Some('\r')];
        let mut special = [false; 256];
        for mark in marks.into_iter().flatten() {
            special[usize::from(mark.encode_utf8(&mut [0; 4]).as_bytes()[0])] = true;
        }
        let printer = Printer { output: TextOutput::new(dialect.charset), dialect, marks, special, starts_row: true };
        Ok(Self { printer, schema, formats, header_is_due: header, raw_columns: None, scratch: String::new() })
    }

    fn write_header(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.header_is_due) {
            return Ok(());
        }
        match &self.raw_columns {
            Some(names) => names.iter().for_each(|name| self.printer.cell(name, false)),
            None => self.schema.fields().iter().for_each(|field| self.printer.cell(&field.name, false)),
        }
        self.printer.end_row()
    }
}

impl RecordWriter for CsvWriter {
    fn write(&mut self, record: &Record) -> Result<()> {
        self.write_header()?;
        for (position, field) in self.schema.fields().iter().enumerate() {
            self.printer.value(record.value_for(position, field), &field.data_type, &self.formats, &mut self.scratch);
        }
        self.printer.end_row()
    }

    fn write_raw(&mut self, record: &Record) -> Result<()> {
        let names = self.schema.fields().iter().map(|field| &field.name).chain(record.given().map(|(name, _)| name));
        self.raw_columns.get_or_insert_with(|| names.cloned().collect());
        self.write_header()?;
        for name in self.raw_columns.iter().flatten() {
            let (field, formats) = match self.schema.field(name) {
                Some(field) => (Some(field), &self.formats),
                None => (record.schema().field(name), record.schema().formats()),
            };
            let data_type = field.map(|field| &field.data_type).filter(|data_type| data_type.is_temporal());
            self.printer.value(record.get(name), data_type.unwrap_or(&DataType::String), formats, &mut self.scratch);
        }
        self.printer.end_row()
    }

    fn as_text(&mut self) -> Option<&mut dyn TextWriter> {
        Some(self)
    }

    fn size(&self) -> u64 {
        self.printer.output.size()
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        self.write_header()?;
        Ok(Written::new(self.printer.output.finish()?, "text/csv"))
    }
}

impl TextWriter for CsvWriter {
    fn sequel(&self) -> Box<dyn TextWriter> {
        let printer = Printer { dialect: self.printer.dialect.clone(), output: TextOutput::held(), ..self.printer };
        let (schema, formats) = (self.schema.clone(), self.formats.clone());
        Box::new(Self { printer, schema, formats, header_is_due: false, raw_columns: None, scratch: String::new() })
    }

    fn output(&mut self) -> &mut TextOutput {
        &mut self.printer.output
    }
}

struct Printer {
    dialect: Dialect,
    /// The characters that call for quotes, and a table of their first bytes.
    marks: [Option<char>; 5],
    special: [bool; 256],
    output: TextOutput,
    starts_row: bool,
}

impl Printer {
    /// NiFi prints a value as it is, whatever its field's type. That only picks a date's format.
    #[inline]
    fn value(&mut self, value: &Value, data_type: &DataType, formats: &Formats, scratch: &mut String) {
        match value {
            Value::Null => self.null(),
            Value::String(text) => self.cell(text, false),
            Value::Timestamp(_) | Value::Date(_) | Value::Time(_) => {
                let data_type = value.choose(data_type).unwrap_or(data_type);
                self.cell(&formats.format_as(value, data_type).unwrap_or_default(), false);
            }
            _ => {
                scratch.clear();
                value.push_to(scratch);
                self.cell(scratch, value.is_number() && (data_type.is_integer() || data_type.is_fractional()));
            }
        }
    }

    #[inline]
    fn separate(&mut self) {
        if !std::mem::take(&mut self.starts_row) {
            self.output.text.push(self.dialect.separator);
        }
    }

    fn null(&mut self) {
        self.separate();
        if let Some(null) = &self.dialect.null {
            let quote = self.dialect.quote.filter(|_| self.dialect.quoting == Quoting::All);
            self.output.text.extend(quote.into_iter().chain(null.chars()).chain(quote));
        }
    }

    #[inline]
    fn cell(&mut self, text: &str, is_number: bool) {
        let text = if self.dialect.trim { trim(text) } else { text };
        let has_marks = text.bytes().any(|byte| self.special[usize::from(byte)])
            && text.chars().any(|c| self.marks.contains(&Some(c)));
        let needs_quotes = match (self.dialect.quoting, text.as_bytes()) {
            (Quoting::All, _) => true,
            (Quoting::NonNumeric, _) => !is_number || has_marks,
            (Quoting::None, _) => false,
            // A row of one empty cell would otherwise be a blank line.
            (Quoting::Minimal, []) => self.starts_row,
            (Quoting::Minimal, [first, ..]) => has_marks || *first <= b'#' || text.ends_with(|last| last <= ' '),
        };
        self.separate();
        let (Dialect { separator, quote, escape, .. }, out) = (&self.dialect, &mut self.output.text);
        match (quote.filter(|_| needs_quotes), *escape) {
            (Some(quote), escape) => {
                let escape = escape.unwrap_or(quote);
                out.push(quote);
                text.chars()
                    .for_each(|c| out.extend((c == quote || c == escape).then_some(escape).into_iter().chain([c])));
                out.push(quote);
            }
            (None, Some(escape)) if has_marks => text.chars().for_each(|c| match c {
                '\n' => out.extend([escape, 'n']),
                '\r' => out.extend([escape, 'r']),
                _ if c == escape || c == *separator => out.extend([escape, c]),
                _ => out.push(c),
            }),
            _ => out.push_str(text),
        }
    }

    fn end_row(&mut self) -> Result<()> {
        if self.dialect.trailing_separator {
            self.output.text.push(self.dialect.separator);
        }
        self.output.text.push_str(&self.dialect.line_end);
        self.starts_row = true;
        self.output.spill()
    }
}

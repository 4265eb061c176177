//! Writes records as the JDK's StAX writer does in NiFi.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use crate::flowfile::Text;
use crate::java::charset::Charset;
use crate::record::convert::mismatch;
use crate::record::json::Nulls;
use crate::record::{
    DataType, Error, Formats, Record, RecordWriter, Result, Schema, TextOutput, Value, Written, excerpt,
};
use crate::xml::syntax;

/// The tags of an array. Where none is given, it is the field's name.
#[derive(Debug, Clone)]
pub enum Arrays {
    Unwrapped,
    WrappedIn(Text),
    WithItems(Text),
}

#[derive(Debug, Clone)]
pub struct Writing {
    pub pretty: bool,
    pub declaration: bool,
    pub nulls: Nulls,
    pub arrays: Arrays,
    /// Without one there can be only one record.
    pub root_tag: Option<Text>,
    pub record_tag: Text,
    pub charset: Charset,
    pub formats: Formats,
}

pub struct XmlWriter {
    writing: Writing,
    schema: Arc<Schema>,
    output: TextOutput,
    has_record: bool,
    is_document: bool,
}

impl XmlWriter {
    pub fn new(schema: Arc<Schema>, writing: Writing) -> Result<Self> {
        let mut output = TextOutput::new(writing.charset);
        if writing.declaration {
            output.text.push_str(r#"<?xml version="1.0" ?>"#);
            output.text.push_str(if writing.pretty { "\n" } else { "" });
        }
        if let Some(root) = &writing.root_tag {
            output.text.extend(["<", &tag_name(root)?, ">"]);
        }
        Ok(Self { writing, schema, output, has_record: false, is_document: true })
    }

    fn print(&mut self, record: &Record, typed: bool) -> Result<()> {
        let Self { writing, schema, output, has_record, .. } = self;
        if *has_record && writing.root_tag.is_none() {
            return Err(
                Error::data("an XML document has one root").advise("set Name of Root Tag to write several records")
            );
        }
        let mut printer = Printer { writing, out: &mut output.text, depth: writing.root_tag.is_some().into() };
        let schema = typed.then_some(&**schema);
        *has_record |= printer.parent(&writing.record_tag, false, |printer| printer.fields(record, schema))?;
        output.spill()
    }
}

impl RecordWriter for XmlWriter {
    fn write(&mut self, record: &Record) -> Result<()> {
        self.print(record, true)
    }

    fn write_raw(&mut self, record: &Record) -> Result<()> {
        self.print(record, false)
    }

    fn write_alone(&mut self, record: &Record) -> Result<()> {
        self.output.text.clear();
        (self.writing.root_tag, self.is_document) = (None, false);
        self.print(record, true)
    }

    fn size(&self) -> u64 {
        self.output.size()
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        if let Some(root) = &self.writing.root_tag {
            let line_break = if self.writing.pretty && self.has_record { "\n" } else { "" };
            self.output.text.extend([line_break, "</", &tag_name(root)?, ">"]);
        }
        if self.writing.pretty && self.is_document && (self.has_record || self.writing.root_tag.is_some()) {
            self.output.text.push('\n');
        }
        Ok(Written::new(self.output.finish()?, "application/xml"))
    }
}

/// Where there is no type, a value is written as the kind that it is.
struct Printer<'a> {
    writing: &'a Writing,
    out: &'a mut String,
    depth: usize,
}

impl Printer<'_> {
    fn fields(&mut self, record: &Record, schema: Option<&Schema>) -> Result<()> {
        let Some(schema) = schema else {
            return record.given().try_for_each(|(name, value)| self.value(name, value, None));
        };
        for (position, field) in schema.fields().iter().enumerate() {
            let value = record.value_for(position, field);
            if !value.is_null() || self.writing.nulls == Nulls::All || field.names().any(|name| record.has(name)) {
                self.value(&field.name, value, Some(&field.data_type)).map_err(|error| error.in_field(&field.name))?;
            }
        }
        Ok(())
    }

    fn value(&mut self, name: &str, value: &Value, data_type: Option<&DataType>) -> Result<()> {
        let (formats, keeps_nulls) = (&self.writing.formats, self.writing.nulls != Nulls::None);
        let data_type = data_type.filter(|_| !value.is_null()).map(|given| chosen(value, given)).transpose()?;
        let value = data_type.map_or(Ok(Cow::Borrowed(value)), |data_type| value.coerce(data_type, formats))?;
        let inner = match data_type {
            Some(DataType::Array(element) | DataType::Map(element)) => Some(&element.data_type),
            _ => None,
        };
        match &*value {
            Value::Null if keeps_nulls => self.leaf(name, ""),
            Value::Null => Ok(()),
            Value::Record(record) => {
                let schema = data_type.and_then(DataType::schema).map(|schema| &**schema);
                self.parent(name, keeps_nulls, |printer| printer.fields(record, schema)).map(drop)
            }
            Value::Map(map) => {
                let entries =
                    |printer: &mut Self| map.iter().try_for_each(|(key, value)| printer.value(key, value, inner));
                self.parent(name, keeps_nulls, entries).map(drop)
            }
            Value::Array(_) | Value::Bytes(_) => self.array(name, &value.as_array().unwrap_or_default(), inner),
            simple if data_type.is_none() => self.leaf(name, &simple.to_string()),
            simple => self.leaf(name, &simple.to_text(formats)),
        }
    }

    fn array(&mut self, name: &str, items: &[Value], item_type: Option<&DataType>) -> Result<()> {
        let writing = self.writing;
        let (wrapper, item_name) = match &writing.arrays {
            Arrays::Unwrapped => (None, name),
            Arrays::WrappedIn(tag) => (Some(tag.as_str()), name),
            Arrays::WithItems(tag) => (Some(name), tag.as_str()),
        };
        // NiFi gives a null the field's name, whatever the other items are called.
        let name_of = |item: &Value| if item.is_null() { name } else { item_name };
        let print =
            |printer: &mut Self| items.iter().try_for_each(|item| printer.value(name_of(item), item, item_type));
        match wrapper {
            Some(wrapper) => self.parent(wrapper, writing.nulls != Nulls::None, print).map(drop),
            None => print(self),
        }
    }

    /// An element around others. Says whether it was written.
    fn parent(&mut self, name: &str, if_empty: bool, children: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let before = self.out.len();
        let name = self.open(name)?;
        let inside = self.out.len();
        self.depth += 1;
        children(self)?;
        self.depth -= 1;
        if self.out.len() > inside {
            self.new_line();
        } else if !if_empty {
            self.out.truncate(before);
            return Ok(false);
        }
        self.out.extend(["</", &name, ">"]);
        Ok(true)
    }

    fn leaf(&mut self, name: &str, text: &str) -> Result<()> {
        if let Some(found) = syntax::forbidden_in(text) {
            return Err(Error::data(format_args!("XML cannot hold the character U+{:04X}", found as u32)));
        }
        let name = self.open(name)?;
        let start = self.out.len();
        syntax::escape(text, b"", self.out);
        if !self.writing.charset.is_utf8() && !text.is_ascii() {
            for character in self.out.split_off(start).chars() {
                if character.is_ascii() || can_encode(self.writing.charset, character) {
                    self.out.push(character);
                } else {
                    let _ = write!(self.out, "&#x{:x};", character as u32);
                }
            }
        }
        self.out.extend(["</", &name, ">"]);
        Ok(())
    }

    fn open<'n>(&mut self, name: &'n str) -> Result<Cow<'n, str>> {
        let name = tag_name(name)?;
        if self.depth > 0 {
            self.new_line();
        }
        self.out.extend(["<", &name, ">"]);
        Ok(name)
    }

    fn new_line(&mut self) {
        if self.writing.pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", self.depth));
        }
    }
}

/// The reader has had its chance to take a text for a date, so one that may stay text does.
fn chosen<'a>(value: &Value, data_type: &'a DataType) -> Result<&'a DataType> {
    let chosen = value.choose(data_type).ok_or_else(|| mismatch(value, data_type))?;
    let stays_text =
        chosen.is_temporal() && value.as_str().is_some() && data_type.options().contains(&DataType::String);
    Ok(if stays_text { &DataType::String } else { chosen })
}

fn can_encode(charset: Charset, character: char) -> bool {
    let mut buffer = [0; 4];
    let text = &*character.encode_utf8(&mut buffer);
    charset.decode(&charset.encode(text)) == text
}

/// The name without the characters that NiFi drops from one.
fn tag_name(name: &str) -> Result<Cow<'_, str>> {
    if syntax::is_name(name) {
        return Ok(name.into());
    }
    let cleaned = name.replace(['/', '<', '>', '!', '&', '\'', '"'], "");
    if syntax::is_name(&cleaned) {
        Ok(cleaned.into())
    } else {
        Err(Error::data(format_args!("{:?} cannot be the name of an XML element", excerpt(name))).advise("rename it"))
    }
}

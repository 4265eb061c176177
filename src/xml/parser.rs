//! quick-xml's events, with the checks of well-formedness that it leaves to its caller.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::encoding::{Decoded, decoded};
use super::{Error, Result, syntax};
use crate::flowfile::{Content, Text};

/// The deepest nesting of elements.
const MAX_DEPTH: usize = 128;
/// The most attributes of one element, and the most namespace declarations around one.
const MAX_ATTRIBUTES: usize = 1000;

pub enum Token<'a> {
    Start(&'a Tag),
    /// With the element's name.
    End(Text),
    /// A piece of a run of text. A reference is a piece of its own.
    Text(Cow<'a, str>),
    CData(Cow<'a, str>),
    /// Its declarations have no effect.
    Doctype,
    /// The declaration, a comment, a processing instruction, or white space outside the root.
    Other,
}

/// A start tag. Names keep their prefixes, and namespace declarations are among the attributes.
#[derive(Default)]
pub struct Tag {
    pub name: Text,
    pub attributes: Vec<(Text, Text)>,
    /// How many elements are around it.
    pub depth: usize,
    /// The namespace declarations on it and around it, outermost first, as attributes with their depths.
    pub declarations: Vec<(usize, Text, Text)>,
}

pub struct Parser {
    content: Content,
    reader: quick_xml::Reader<Decoded>,
    buffer: Vec<u8>,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    tag: Tag,
    depth: usize,
    has_begun: bool,
    has_root: bool,
}

impl Parser {
    pub fn new(content: &Content) -> Result<Self> {
        let mut reader = quick_xml::Reader::from_reader(decoded(content)?);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().check_comments = true;
        Ok(Self { content: content.clone(), reader, buffer: Vec::new(), progress: Progress::default() })
    }

    /// `None` at the end of a whole document.
    pub fn token(&mut self) -> Result<Option<Token<'_>>> {
        self.buffer.clear();
        let token = match self.reader.read_event_into(&mut self.buffer) {
            Ok(event) => self.progress.accept(event),
            Err(quick_xml::Error::Io(error)) => return Err(io::Error::new(error.kind(), error).into()),
            Err(quick_xml::Error::Encoding(_)) => Err("it is not UTF-8; name its encoding in its declaration".into()),
            Err(quick_xml::Error::Syntax(cause)) => Err(cause.to_string()),
            Err(quick_xml::Error::IllFormed(cause)) => Err(cause.to_string()),
            Err(error) => Err(error.to_string()),
        };
        token.map_err(|cause| Error::Malformed { line: line_at(&self.content, self.reader.buffer_position()), cause })
    }

    /// The line that has been reached. It reads the document again, so it is for messages.
    pub fn line(&self) -> u64 {
        line_at(&self.content, self.reader.buffer_position())
    }
}

fn line_at(content: &Content, position: u64) -> u64 {
    let count = |text: Decoded| {
        let (mut text, mut count) = (text.take(position), 0);
        while let Ok(piece @ [_, ..]) = text.fill_buf() {
            count += memchr::memchr_iter(b'\n', piece).count() as u64;
            let length = piece.len();
            text.consume(length);
        }
        count
    };
    1 + decoded(content).map_or(0, count)
}

impl Progress {
    fn accept<'a>(&'a mut self, event: Event<'a>) -> Result<Option<Token<'a>>, String> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        check_characters(&event)?;
        Ok(Some(match event {
            Event::Start(start) | Event::Empty(start) => {
                self.open(&start)?;
                Token::Start(&self.tag)
            }
            Event::End(end) => {
                self.depth -= 1;
                self.tag.declarations.retain(|(depth, ..)| *depth < self.depth);
                Token::End(end.name().0.into())
            }
            Event::Text(text) if self.depth == 0 && syntax::is_blank(&text) => Token::Other,
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if self.depth == 0 => {
                return Err("there is text outside the root element".into());
            }
            Event::Text(text) if text.contains("]]>") => return Err("text holds ]]>; write its > as &gt;".into()),
            Event::Text(text) => Token::Text(text.xml10_content()),
            Event::CData(text) => Token::CData(text.xml10_content()),
            Event::GeneralRef(reference) => Token::Text(resolve(&reference)?),
            Event::Decl(_) if !is_first => return Err("the declaration <?xml ...?> is not at the very start".into()),
            Event::DocType(_) if self.has_root => return Err("a DOCTYPE must come before the root element".into()),
            Event::DocType(_) => Token::Doctype,
            Event::Decl(_) | Event::Comment(_) | Event::PI(_) => Token::Other,
            Event::Eof if !self.has_root => return Err("there is no element".into()),
            Event::Eof if self.depth > 0 => return Err("it ends before its elements are closed".into()),
            Event::Eof => return Ok(None),
        }))
    }

    fn open(&mut self, start: &BytesStart) -> Result<(), String> {
        if self.depth == 0 && std::mem::replace(&mut self.has_root, true) {
            return Err("there is a second root element; put one element around them all".into());
        }
        if self.depth == MAX_DEPTH {
            return Err(format!("elements may be at most {MAX_DEPTH} levels deep"));
        }
        let tag = &mut self.tag;
        (tag.name, tag.depth) = (start.name().0.into(), self.depth);
        self.depth += 1;
        tag.attributes.clear();
        check_attribute_text(start.attributes_raw())?;
        for attribute in start.attributes() {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value =
                value.map_err(|_| "an attribute holds an & that starts no known reference; write it as &amp;")?;
            check_characters(&value)?;
            let (name, value) = (Text::from(attribute.key.0), Text::new(value));
            if syntax::is_declaration(&name) {
                tag.declarations.push((tag.depth, name.clone(), value.clone()));
            }
            tag.attributes.push((name, value));
            if tag.attributes.len().max(tag.declarations.len()) > MAX_ATTRIBUTES {
                return Err(format!("an element may have at most {MAX_ATTRIBUTES} attributes or namespaces"));
            }
        }
        tag.check_name(&tag.name)?;
        tag.attributes.iter().try_for_each(|(name, _)| tag.check_name(name))
    }
}

impl Tag {
    /// What the prefix of a name stands for here.
    pub fn namespace_of(&self, name: &str) -> Option<&str> {
        match name.split_once(':')?.0 {
            "xml" => Some("http://www.w3.org/XML/1998/namespace"),
            "xmlns" => Some("http://www.w3.org/2000/xmlns/"),
            prefix => {
                let declared =
                    self.declarations.iter().rfind(|(_, name, _)| name.strip_prefix("xmlns:") == Some(prefix));
                declared.map(|(.., uri)| uri.as_str())
            }
        }
    }

    fn check_name(&self, name: &str) -> Result<(), String> {
        let is_part = |part: &str| syntax::is_name(part) && !part.contains(':');
        if !name
            .split_once(':')
            .map_or_else(|| syntax::is_name(name), |(prefix, local)| is_part(prefix) && is_part(local))
        {
            Err(format!("{name:.60?} is not a name"))
        } else if name.contains(':') && self.namespace_of(name).is_none_or(str::is_empty) {
            Err(format!("the prefix of {name:.60?} is not declared"))
        } else {
            Ok(())
        }
    }
}

fn check_characters(text: &str) -> Result<(), String> {
    syntax::forbidden_in(text).map_or(Ok(()), |found| Err(format!("it holds the character U+{:04X}", found as u32)))
}

fn check_attribute_text(text: &str) -> Result<(), String> {
    let mut quote = None;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'<' => return Err("an attribute holds <; write it as &lt;".into()),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote != Some(byte) => {}
            _ if text.as_bytes().get(at + 1).is_none_or(u8::is_ascii_whitespace) => quote = None,
            _ => return Err("two attributes have no space between them".into()),
        }
    }
    Ok(())
}

fn resolve(reference: &BytesRef) -> Result<Cow<'static, str>, String> {
    match (reference.resolve_char_ref(), resolve_xml_entity(reference)) {
        (Ok(Some(character)), _) if syntax::is_char(character) => Ok(character.to_string().into()),
        (_, Some(text)) => Ok(text.into()),
        _ => Err(format!("&{:.60}; is not a character or one of XML's five entities", &**reference)),
    }
}

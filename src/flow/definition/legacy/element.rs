//! A small XML tree. It knows no entities but XML's own, so a document can neither expand nor reach for a file.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::flow::definition::{MAX_DEPTH, Unreadable};

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    pub text: String,
    /// Attributes come first, as if they were elements: NiFi's two formats write the same facts in either way.
    pub children: Vec<Element>,
}

impl Element {
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let line_at = |offset: u64| text.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count() + 1;
        let cut_off = || Unreadable::CutOff { line: text.lines().count() };
        let mut open = Vec::new();
        let mut current = Self::default();
        loop {
            let event = reader.read_event();
            let position = reader.buffer_position();
            let malformed = |cause: String| Unreadable::Xml { line: line_at(position), cause };
            match event {
                Ok(Event::Start(_)) if open.len() == MAX_DEPTH => return Err(Unreadable::TooDeep),
                Ok(Event::Start(start)) => {
                    let child = Self::open(&start).map_err(|error| malformed(error.to_string()))?;
                    open.push(std::mem::replace(&mut current, child));
                }
                Ok(Event::End(_)) => match open.pop() {
                    Some(parent) if !open.is_empty() => {
                        let child = std::mem::replace(&mut current, parent);
                        current.children.push(child);
                    }
                    _ => return Ok(current),
                },
                Ok(Event::Text(text)) => current.text.push_str(&text.xml10_content()),
                Ok(Event::CData(text)) => current.text.push_str(&text.xml10_content()),
                Ok(Event::GeneralRef(name)) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => current.text.push(character),
                    (_, Some(text)) => current.text.push_str(text),
                    _ => return Err(malformed(format!("unknown entity &{};", &*name))),
                },
                Ok(Event::Eof) => return Err(cut_off()),
                Ok(Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) | Event::Empty(_)) => {}
                Err(_) if position as usize >= text.len() && !text.trim_end().ends_with('>') => return Err(cut_off()),
                Err(error) => return Err(malformed(error.to_string())),
            }
        }
    }

    fn open(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self { name: start.name().0.to_owned(), ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute?;
            let text = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
            element.children.push(Self { name: attribute.key.0.to_owned(), text, children: Vec::new() });
        }
        Ok(element)
    }

    /// The elements at a path such as `a/b`, or at any of several such as `a/b|c`.
    pub fn all(&self, paths: &str) -> Vec<&Self> {
        let at = |path: &str| {
            path.split('/').fold(vec![self], |level, name| {
                level.into_iter().flat_map(|parent| &parent.children).filter(|child| child.name == name).collect()
            })
        };
        paths.split('|').flat_map(at).collect()
    }

    /// The text of the first element of [`Self::all`].
    pub fn text(&self, paths: &str) -> Option<&str> {
        self.all(paths).first().map(|element| element.text.as_str())
    }
}

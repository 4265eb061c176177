//! An XML file as Commons Configuration sees it.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::prelude::*;

const MAX_DEPTH: usize = 256;

#[derive(Default)]
pub struct Node {
    name: String,
    text: String,
    attributes: Vec<(String, String)>,
    children: Vec<Node>,
}

impl Node {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(Error::data("the file is not in UTF-8"));
        }
        let mut reader = Reader::from_str(&text);
        reader.config_mut().expand_empty_elements = true;
        Self::read(&mut reader).map_err(|cause| {
            let before = text.bytes().take(reader.buffer_position() as usize);
            Error::data(format_args!("line {}: {cause}", before.filter(|&byte| byte == b'\n').count() + 1))
        })
    }

    fn read(reader: &mut Reader<&[u8]>) -> Result<Self> {
        let (mut open, mut current) = (Vec::new(), Self::default());
        loop {
            match reader.read_event().map_err(Error::data)? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(Error::data(format_args!("elements nest deeper than the limit of {MAX_DEPTH}")));
                }
                Event::Start(start) => {
                    open.push(std::mem::replace(&mut current, Self::open(&start).map_err(Error::data)?))
                }
                Event::End(_) => match open.pop() {
                    Some(parent) if !open.is_empty() => {
                        let child = std::mem::replace(&mut current, parent);
                        current.children.push(child);
                    }
                    _ => return Ok(current),
                },
                Event::Text(text) => current.text.push_str(&text.xml10_content()),
                Event::CData(text) => current.text.push_str(&text.xml10_content()),
                Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => current.text.push(character),
                    (_, Some(text)) => current.text.push_str(text),
                    _ => return Err(Error::data(format_args!("unknown entity &{};", &*name))),
                },
                Event::Eof => return Err(Error::data("the file ends before its root element does")),
                _ => {}
            }
        }
    }

    fn open(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut node = Self { name: start.name().0.to_owned(), ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
            node.attributes.push((attribute.key.0.to_owned(), value));
        }
        Ok(node)
    }

    /// What a key such as `a.b(1)[@c]` selects. Two dots stand for a dot in a name.
    pub fn values(&self, key: &str) -> Vec<&str> {
        let (path, attribute) = match key.strip_suffix(']').and_then(|key| key.rsplit_once("[@")) {
            Some((path, attribute)) => (path, Some(attribute)),
            None => (key, None),
        };
        let mut level = vec![self];
        for step in path.replace("..", "\0").split('.').filter(|step| !step.is_empty()) {
            let step = step.replace('\0', ".");
            let indexed = step.strip_suffix(')').and_then(|step| step.rsplit_once('('));
            let (name, index, count) = match indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))) {
                Some((name, index)) => (name, index, 1),
                None => (step.as_str(), 0, usize::MAX),
            };
            let parents = std::mem::take(&mut level);
            for parent in parents {
                level.extend(parent.children.iter().filter(|child| child.name == name).skip(index).take(count));
            }
        }
        level.into_iter().filter_map(|node| node.value(attribute)).collect()
    }

    fn value(&self, attribute: Option<&str>) -> Option<&str> {
        match attribute {
            Some(name) => self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str()),
            None if self.value(Some("xml:space")) == Some("preserve") && self.children.is_empty() => Some(&self.text),
            None => Some(self.text.trim())
                .filter(|text| !text.is_empty() || self.children.len() + self.attributes.len() == 0),
        }
    }
}

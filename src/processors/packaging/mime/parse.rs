//! Reads `mime-info` documents.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::magic::{Magic, Rule, Test};
use super::{Root, Types};
use crate::java::regex::Regex;
use crate::prelude::*;

const DEFAULT_PRIORITY: u32 = 50;
const MOST_DEPTH: usize = 64;

impl Types {
    pub fn parse(document: &str) -> Result<Self> {
        let mut parser = Parser::default();
        parser.read(document)?;
        Ok(parser.types.sorted())
    }
}

#[derive(Default)]
struct Parser {
    types: Types,
    mime_type: Text,
    priority: u32,
    open_rules: Vec<Rule>,
}

impl Parser {
    fn read(&mut self, document: &str) -> Result<()> {
        let mut reader = Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event().map_err(Error::data)? {
                Event::Start(element) => self.open(&element)?,
                Event::End(element) if element.name().0 == "match" => self.close_rule(),
                Event::End(element) if element.name().0 == "mime-info" => return Ok(()),
                Event::Eof => return Err(Error::data("it is not a whole <mime-info> document")),
                _ => {}
            }
        }
    }

    fn open(&mut self, element: &BytesStart) -> Result<()> {
        let optional = |name: &str| {
            let attribute = element.try_get_attribute(name).ok()??;
            attribute.normalized_value(XmlVersion::Implicit1_0).ok().map(IntoText::into_text)
        };
        let unusable = |what: &str| Error::Data(format!("<{}> has no usable {what}", element.name().0));
        let required = |name| optional(name).ok_or_else(|| unusable(name));
        let media_type = || required("type").map(|name| Text::from(name.to_lowercase().replace("; ", ";")));
        let (types, mime_type) = (&mut self.types, self.mime_type.clone());
        match element.name().0 {
            "mime-type" => self.mime_type = media_type()?,
            "alias" => _ = types.aliases.insert(media_type()?, mime_type),
            "sub-class-of" => _ = types.parents.insert(mime_type, media_type()?),
            "glob" if optional("isregex").is_some_and(|flag| flag == "true") => {
                types.by_pattern.push((Regex::new(&required("pattern")?)?, mime_type));
            }
            "glob" => types.add_glob(&required("pattern")?, mime_type)?,
            "root-XML" => {
                let [namespace, name] = ["namespaceURI", "localName"].map(|name| optional(name).unwrap_or_default());
                types.by_root.push(Root { namespace, name, mime_type });
            }
            "magic" => {
                self.priority = optional("priority")
                    .map_or(Ok(DEFAULT_PRIORITY), |text| text.parse().map_err(|_| unusable("priority")))?;
            }
            "match" if self.open_rules.len() == MOST_DEPTH => {
                return Err(Error::data("its rules are nested too deeply"));
            }
            "match" => self.open_rules.push(match optional("minShouldMatch") {
                Some(count) => {
                    Rule { needed: count.parse().map_err(|_| unusable("minShouldMatch"))?, ..Rule::default() }
                }
                None => {
                    let (kind, offset) =
                        (optional("type").unwrap_or("string".into()), optional("offset").unwrap_or("0".into()));
                    let test = Test::new(&kind, &offset, &required("value")?, optional("mask").as_deref());
                    Rule { test: Some(test.ok_or_else(|| unusable("type, offset or value"))?), ..Rule::default() }
                }
            }),
            _ => {}
        }
        Ok(())
    }

    fn close_rule(&mut self) {
        let Some(rule) = self.open_rules.pop() else { return };
        match self.open_rules.last_mut() {
            Some(outer) => outer.further.push(rule),
            None => self.types.magics.push(Magic { mime_type: self.mime_type.clone(), priority: self.priority, rule }),
        }
    }
}

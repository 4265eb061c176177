//! The advanced rules, and the XML that NiFi keeps them in.

use indexmap::IndexMap;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::{DELETE, Update};
use crate::component::Condition;
use crate::component::Setting;
use crate::expression;
use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

/// Rules lie three levels below the root. This leaves room for elements that are ignored.
const MAX_DEPTH: usize = 32;
const REPAIR: &str = "correct it in the processor's advanced rules";

#[derive(Default)]
pub struct Rules {
    pub list: Vec<Rule>,
    /// Whether all rules that match act on the one FlowFile, rather than each on a copy.
    pub share_flowfile: bool,
}

pub struct Rule {
    pub name: Text,
    conditions: Vec<Condition>,
    pub updates: Vec<Update>,
    pub delete: Option<Expr<Regex>>,
}

impl Rules {
    /// Reads the annotation data, and reports each rule that is wrong.
    pub fn read(config: &mut Config) -> Result<Self, Cause> {
        let Some(xml) = config.configuration().annotation_data.as_deref().filter(|xml| !text::is_blank(xml)) else {
            return Ok(Self::default());
        };
        let root = Element::parse(xml).map_err(|error| {
            Cause::invalid(format!("the advanced rules are not XML: {error}"), "save them again in NiFi")
        })?;
        let by_id: IndexMap<_, _> = root.children("rules").map(|rule| (rule.field("id"), rule)).collect();
        let list = by_id.into_values().filter_map(|element| {
            let place = format!("advanced rule {}", element.field("name").unwrap_or_default());
            config.accept(Some(&place), Rule::compile(element, config))
        });
        Ok(Self {
            list: list.collect(),
            share_flowfile: root.field("flowFilePolicy").map(str::trim) == Some("USE_ORIGINAL"),
        })
    }

    /// The rules whose conditions all hold.
    pub fn matching(&self, context: expression::Context) -> Result<Vec<&Rule>> {
        let mut matching = Vec::new();
        'rules: for rule in &self.list {
            for condition in &rule.conditions {
                if !condition.holds(context)? {
                    continue 'rules;
                }
            }
            matching.push(rule);
        }
        Ok(matching)
    }
}

impl Rule {
    fn compile(element: &Element, config: &Config) -> Result<Self, Cause> {
        let lacks = |what: &str| Cause::invalid(format!("it lacks {what}"), REPAIR);
        let name = element.field("name").filter(|name| !text::is_blank(name)).ok_or_else(|| lacks("a name"))?;
        if let Some(part) = ["conditions", "actions"].into_iter().find(|part| element.field(part).is_none()) {
            return Err(lacks(part));
        }
        let mut rule = Self { name: name.into(), conditions: Vec::new(), updates: Vec::new(), delete: None };
        for condition in element.children("conditions") {
            let expression = condition.field("expression").ok_or_else(|| lacks("a condition's expression"))?;
            rule.conditions.push(Condition::parse(text::trim(expression), config)?);
        }
        for action in element.children("actions") {
            let name = action.field("attribute").ok_or_else(|| lacks("an action's attribute"))?;
            let value = action.field("value").ok_or_else(|| lacks("an action's value"))?;
            if name == DELETE {
                rule.delete = Some(Expr::compile(value, &key(name), config)?);
            } else {
                rule.updates.push(Update { name: name.into(), value: Expr::compile(value, &key(name), config)? });
            }
        }
        Ok(rule)
    }
}

#[derive(Default)]
struct Element {
    name: String,
    text: String,
    children: Vec<Self>,
}

impl Element {
    fn parse(xml: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut current, mut parents) = (Self::default(), Vec::new());
        loop {
            match reader.read_event()? {
                Event::Start(_) if parents.len() == MAX_DEPTH => return Err("it is nested too deeply".into()),
                Event::Start(tag) => {
                    let child = Self { name: tag.local_name().as_ref().to_owned(), ..Self::default() };
                    parents.push(std::mem::replace(&mut current, child));
                }
                Event::End(_) => match parents.pop() {
                    Some(parent) if !parents.is_empty() => {
                        let child = std::mem::replace(&mut current, parent);
                        current.children.push(child);
                    }
                    _ => return Ok(current),
                },
                Event::Text(text) => current.text += &text.xml10_content(),
                Event::CData(text) => current.text += &text.xml10_content(),
                Event::GeneralRef(name) => current.text += &unescape(&format!("&{};", &*name))?,
                Event::Eof => return Err("it ends before its root element does".into()),
                _ => {}
            }
        }
    }

    fn children(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    fn field(&self, name: &str) -> Option<&str> {
        self.children(name).last().map(|child| child.text.as_str())
    }
}

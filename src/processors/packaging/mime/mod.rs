//! Tells a MIME type from content and name, by built-in tables and by rules in Apache Tika's `mime-info` format.

mod magic;
mod parse;
mod tables;
pub mod text;

use std::cmp::Reverse;
use std::collections::HashMap;

use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::name::ResolveResult;

use super::OCTET_STREAM;
use crate::java::regex::{self, Regex};
use crate::prelude::*;
use magic::Magic;

/// How much of the content the rules may look at.
pub const HEAD_SIZE: u64 = 64 << 10;

const PLAIN: &str = "text/plain";
const XML: &str = "application/xml";
const HTML: &str = "text/html";

#[derive(Default)]
pub struct Types {
    parents: HashMap<Text, Text>,
    aliases: HashMap<Text, Text>,
    /// The usual ending of each type.
    endings: HashMap<Text, Text>,
    by_name: HashMap<Text, Text>,
    by_ending: HashMap<Text, Text>,
    by_pattern: Vec<(Regex, Text)>,
    by_root: Vec<Root>,
    /// The strongest first.
    magics: Vec<Magic>,
}

/// The type of XML documents that have this root element.
struct Root {
    namespace: Text,
    name: Text,
    mime_type: Text,
}

impl Types {
    pub fn built_in() -> Self {
        Self::default().and_built_in()
    }

    /// Where they disagree on a file name or an ending, the present types count.
    pub fn and_built_in(mut self) -> Self {
        tables::add_to(&mut self).expect("the built-in tables are sound");
        self.sorted()
    }

    fn sorted(mut self) -> Self {
        self.magics.sort_by_cached_key(|magic| Reverse((magic.priority, magic.rule.size(), magic.mime_type.clone())));
        self.by_root.sort_by(|a, b| a.mime_type.cmp(&b.mime_type));
        self
    }

    fn add_glob(&mut self, pattern: &str, mime_type: Text) -> Result<()> {
        let is_plain = |text: &str| !text.contains(['*', '?', '[']);
        if is_plain(pattern) {
            self.by_name.entry(pattern.into()).or_insert(mime_type);
        } else if let Some(ending) = pattern.strip_prefix('*').filter(|ending| is_plain(ending)) {
            self.endings.entry(mime_type.clone()).or_insert(ending.into());
            self.by_ending.entry(ending.into()).or_insert(mime_type);
        } else {
            self.by_pattern.push((regex::from_glob(pattern)?, mime_type));
        }
        Ok(())
    }

    /// The content decides. The name counts where it gives a special case of what the content gave.
    pub fn identify(&self, head: &[u8], name: Option<&str>) -> &str {
        let candidates = self.by_content(head);
        let hint = name.and_then(|name| self.for_name(name));
        hint.filter(|hint| candidates.iter().any(|candidate| self.is_a(hint, candidate))).unwrap_or(candidates[0])
    }

    pub fn ending(&self, mime_type: &str) -> &str {
        self.endings.get(mime_type).map_or("", Text::as_str)
    }

    /// The types of the matching rules that have the highest priority, or a plain type.
    fn by_content(&self, head: &[u8]) -> Vec<&str> {
        let Some(first) = self.magics.iter().position(|magic| magic.rule.matches(head)) else {
            return vec![if text::is_text(head) { PLAIN } else { OCTET_STREAM }];
        };
        let equals = self.magics[first..].iter().take_while(|magic| magic.priority == self.magics[first].priority);
        equals.filter(|magic| magic.rule.matches(head)).map(|magic| self.refine(&magic.mime_type, head)).collect()
    }

    fn refine<'a>(&'a self, mime_type: &'a str, head: &[u8]) -> &'a str {
        if mime_type != XML && mime_type != HTML {
            return mime_type;
        }
        match root_element(&String::from_utf8_lossy(head)) {
            Some((namespace, name)) => {
                let known = self.by_root.iter().find(|root| root.namespace == namespace && root.name == name);
                known.map_or(mime_type, |root| &root.mime_type)
            }
            None if self.magics.iter().any(|magic| magic.mime_type == HTML && magic.rule.matches(head)) => HTML,
            None => PLAIN,
        }
    }

    fn for_name(&self, name: &str) -> Option<&str> {
        // NiFi reads the name as a URI.
        let name = name.split(['?', '#']).next()?.rsplit('/').next()?;
        let find = |name: &str| {
            let by_ending = || name.char_indices().find_map(|(start, _)| self.by_ending.get(&name[start..]));
            let by_pattern = || self.by_pattern.iter().find(|(pattern, _)| pattern.matches(name).unwrap_or(false));
            self.by_name.get(name).or_else(by_ending).or_else(|| by_pattern().map(|(_, mime_type)| mime_type))
        };
        find(name).or_else(|| find(&name.to_lowercase())).map(Text::as_str)
    }

    fn is_a(&self, special: &str, general: &str) -> bool {
        // No true line of descent is as long as the table, and a circular one ends there.
        let line = std::iter::successors(Some(special), |mime_type| self.parent(mime_type));
        line.take(self.parents.len() + 5).any(|ancestor| ancestor == general)
    }

    fn parent<'a>(&'a self, mime_type: &'a str) -> Option<&'a str> {
        if let Some(parent) = self.parents.get(mime_type) {
            return Some(self.aliases.get(parent).unwrap_or(parent));
        }
        match mime_type.split_once(';') {
            Some((base, _)) => Some(base),
            None if mime_type.ends_with("+xml") => Some(XML),
            None if mime_type.ends_with("+zip") => Some("application/zip"),
            None if mime_type.starts_with("text/") && mime_type != PLAIN => Some(PLAIN),
            None => Some(OCTET_STREAM).filter(|&root| root != mime_type),
        }
    }
}

/// The namespace and the local name of a document's first element.
fn root_element(xml: &str) -> Option<(Text, Text)> {
    let mut reader = NsReader::from_str(xml);
    loop {
        match reader.read_resolved_event().ok()? {
            (namespace, Event::Start(root) | Event::Empty(root)) => {
                let namespace = if let ResolveResult::Bound(namespace) = namespace { namespace.0 } else { "" };
                return Some((namespace.into(), root.local_name().into_inner().into()));
            }
            (_, Event::Text(text)) if !text.trim().is_empty() => return None,
            (_, Event::Eof) => return None,
            _ => {}
        }
    }
}

//! An XML file as Commons Configuration sees it.

use crate::prelude::*;
use crate::xml::{Parser, Token};

#[derive(Default)]
pub struct Node {
    name: Text,
    text: String,
    attributes: Vec<(Text, Text)>,
    children: Vec<Node>,
}

impl Node {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut parser = Parser::new(&bytes.to_vec().into()).map_err(Error::data)?;
        let (mut open, mut current) = (Vec::new(), Self::default());
        while let Some(token) = parser.token().map_err(Error::data)? {
            match token {
                Token::Start(tag) => {
                    let child = Self { name: tag.name.clone(), attributes: tag.attributes.clone(), ..Self::default() };
                    open.push(std::mem::replace(&mut current, child));
                }
                Token::End(_) => {
                    let child = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                    current.children.push(child);
                }
                Token::Text(text) | Token::CData(text) => current.text.push_str(&text),
                Token::Doctype | Token::Other => {}
            }
        }
        Ok(current.children.pop().unwrap_or_default())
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

//! One element held whole, as data: names have no prefixes, and the white space that lays it out is gone.

use smallvec::SmallVec;

use super::{Parser, Result, Tag, Token, syntax};
use crate::flowfile::Text;
use crate::java::text::hash_code;

#[derive(Debug, Default)]
pub struct Element {
    pub name: Text,
    /// Without namespace declarations, and in the JDK's order, which shows in an inferred schema.
    pub attributes: Vec<(Text, Text)>,
    /// Its own text, leaving out each run between two pieces of markup that is only white space.
    pub text: Text,
    pub children: Vec<Element>,
}

impl Element {
    /// The next element that starts at this depth, where the root is at 0.
    pub fn read(parser: &mut Parser, depth: usize) -> Result<Option<Self>> {
        while let Some(token) = parser.token()? {
            if let Token::Start(tag) = token
                && tag.depth == depth
            {
                let mut element = Self::open(tag);
                element.fill(parser, &mut String::new())?;
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    pub fn is_leaf(&self) -> bool {
        self.attributes.is_empty() && self.children.is_empty()
    }

    fn open(tag: &Tag) -> Self {
        let mut attributes: SmallVec<[_; 8]> =
            tag.attributes.iter().filter(|(name, _)| !syntax::is_declaration(name)).collect();
        let buckets = (attributes.len() * 4).div_ceil(3).next_power_of_two().max(16);
        attributes.sort_by_cached_key(|(name, _)| {
            let hash = (hash_code(tag.namespace_of(name).unwrap_or_default()) ^ hash_code(syntax::local(name))) as u32;
            (hash ^ (hash >> 16)) as usize % buckets
        });
        let attributes =
            attributes.into_iter().map(|(name, value)| (syntax::local(name).into(), value.clone())).collect();
        Self { name: syntax::local(&tag.name).into(), attributes, ..Self::default() }
    }

    /// `text` is a stack, on which each open element has what it has gathered.
    fn fill(&mut self, parser: &mut Parser, text: &mut String) -> Result<()> {
        let (start, mut run) = (text.len(), text.len());
        while let Some(token) = parser.token()? {
            if let Token::Text(piece) = &token {
                text.push_str(piece);
                continue;
            }
            if syntax::is_blank(&text[run..]) {
                text.truncate(run);
            }
            match token {
                Token::Start(tag) => {
                    let mut child = Self::open(tag);
                    child.fill(parser, text)?;
                    self.children.push(child);
                }
                Token::CData(piece) if !syntax::is_blank(&piece) => text.push_str(&piece),
                Token::End(_) => break,
                _ => {}
            }
            run = text.len();
        }
        self.text = text[start..].into();
        text.truncate(start);
        Ok(())
    }
}

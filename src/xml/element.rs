//! One element held whole, as data: names have no prefixes, and the white space that lays it out is gone.

use super::{Parser, Result, Tag, Token, syntax};
use crate::flowfile::Text;

#[derive(Debug, Default)]
pub struct Element {
    pub name: Text,
    /// Without namespace declarations.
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

    fn open(tag: &Tag) -> Self {
        let attributes = tag.attributes.iter().filter(|(name, _)| !syntax::is_declaration(name));
        let attributes = attributes.map(|(name, value)| (syntax::local(name).into(), value.clone())).collect();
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

use std::collections::BTreeMap;

use crate::prelude::*;
use crate::xml::syntax::escape;
use crate::xml::{Parser, Tag, Token};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
/// How much of a part is gathered before it is written.
const PIECE: usize = 64 * 1024;

processor! {
    /// Makes a document of each element at one depth of an XML document, without its comments and processing
    /// instructions. The document is streamed.
    ///
    /// Unlike NiFi, it keeps a namespace that an earlier element declared anew, and writes a carriage return, and a line
    /// break or a tab in an attribute, as a reference, so that they survive being read again.
    SplitXml = Fragments::described(spec(STANDARD)).needs_input().pure();
    properties {
        /// With 1 the parts are the root's children, with 2 its grandchildren, and so on.
        depth: NonZeroU32 = key("Split Depth").default("1"),
    }
    relationships {
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// Each part, in UTF-8.
        SPLIT = "split",
        /// The content is not well-formed XML, or has a DOCTYPE.
        FAILURE = "failure",
    }
}

impl Processor for SplitXml {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let (whole, ends) = match self.write_parts(&file, session) {
            Ok(written) => written,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        let (fragments, mut start) = (Fragments::new(&file, ends.len()), 0);
        for (index, end) in ends.into_iter().enumerate() {
            session.route(fragments.part(index, whole.slice(start..end)), SPLIT);
            start = end;
        }
        session.route(fragments.mark(file), ORIGINAL);
        Ok(())
    }
}

impl SplitXml {
    /// The parts one after another, and where each ends.
    fn write_parts(&self, file: &FlowFile, session: &Session) -> Result<(Content, Vec<u64>)> {
        let mut parser = Parser::new(file.content()).map_err(Error::data)?;
        let (mut whole, mut ends, mut text) = (ContentWriter::default(), Vec::new(), String::new());
        let mut open = 0_usize;
        while let Some(token) = parser.token().map_err(Error::data)? {
            match token {
                Token::Doctype => return Err(Error::data("the XML has a DOCTYPE, which is not allowed here")),
                Token::Start(tag) if tag.depth >= self.depth.get() as usize => {
                    start_tag(tag, open == 0, &mut text);
                    open += 1;
                }
                _ if open == 0 => {}
                Token::End(name) => {
                    text.extend(["</", name.as_str(), ">"]);
                    open -= 1;
                    ends.extend((open == 0).then(|| whole.written() + text.len() as u64));
                }
                Token::Text(piece) | Token::CData(piece) => escape(&piece, b"\"'", &mut text),
                Token::Start(_) | Token::Other => {}
            }
            if text.len() >= PIECE {
                if session.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                whole.write_all(text.as_bytes())?;
                text.clear();
            }
        }
        whole.write_all(text.as_bytes())?;
        Ok((whole.finish()?, ends))
    }
}

/// A part's root also declares the namespaces that were declared around it.
fn start_tag(tag: &Tag, is_root: bool, out: &mut String) {
    let mut inherited = BTreeMap::new();
    if is_root {
        out.push_str(DECLARATION);
        inherited.extend(tag.declarations.iter().map(|(_, name, uri)| (name, uri)));
        inherited.retain(|name, _| tag.attributes.iter().all(|(own, _)| own != *name));
    }
    out.extend(["<", tag.name.as_str()]);
    for (name, value) in tag.attributes.iter().map(|(name, value)| (name, value)).chain(inherited) {
        out.extend([" ", name.as_str(), "=\""]);
        escape(value, b"\"'\n\t", out);
        out.push('"');
    }
    out.push('>');
}

//! A document's bytes as UTF-8, by its byte order mark or its declaration.

use std::io::BufRead;

use quick_xml::events::Event;

use super::{Error, Result};
use crate::flowfile::{Content, ContentReader};
use crate::java::charset::{Charset, Reader};

const LONGEST_DECLARATION: usize = 256;

pub type Decoded = Reader<ContentReader>;

pub fn decoded(content: &Content) -> Result<Decoded> {
    let mut source = content.reader()?;
    let start = source.fill_buf()?;
    let (name, mark) = match &start[..start.len().min(LONGEST_DECLARATION)] {
        [0xEF, 0xBB, 0xBF, ..] => ("UTF-8".into(), 3),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => ("UTF-16".into(), 0),
        [b'<', 0, b'?', 0, ..] => ("UTF-16LE".into(), 0),
        [0, b'<', 0, b'?', ..] => ("UTF-16BE".into(), 0),
        start => (declared(start).unwrap_or_else(|| "UTF-8".into()), 0),
    };
    source.consume(mark);
    let charset = Charset::for_name(&name).map_err(|error| Error::Malformed { line: 1, cause: error.to_string() })?;
    Ok(charset.reader(source))
}

fn declared(start: &[u8]) -> Option<String> {
    let ascii = &start[..start.iter().take_while(|byte| byte.is_ascii()).count()];
    match quick_xml::Reader::from_str(str::from_utf8(ascii).ok()?).read_event().ok()? {
        Event::Decl(declaration) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

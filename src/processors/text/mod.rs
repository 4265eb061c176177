//! Processors that search, edit, divide and encode content as text or as bytes.

mod convert_character_set;
mod count_text;
mod cryptographic_hash_content;
mod encode_content;
mod extract_grok;
mod extract_text;
mod modify_bytes;
mod parse_cef;
mod parse_syslog;
mod parse_syslog_5424;
mod replace_text;
mod replace_text_with_mapping;
mod route_on_content;
mod route_text;
mod scan_attribute;
mod scan_content;
mod segment_content;
mod split_content;
mod split_text;
mod validate_csv;
mod verify_content_mac;

use std::io;
use std::ops::{Deref, Range};

pub(super) use cryptographic_hash_content::{Algorithm, CryptographicHashContent};
pub(super) use encode_content::{EncodeContent, Mode};

use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME, Spec};
use crate::expression;
use crate::java::regex::{self, Regex};
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    convert_character_set::ConvertCharacterSet::TYPE,
    count_text::CountText::TYPE,
    cryptographic_hash_content::CryptographicHashContent::TYPE,
    encode_content::EncodeContent::TYPE,
    extract_grok::ExtractGrok::TYPE,
    extract_text::ExtractText::TYPE,
    modify_bytes::ModifyBytes::TYPE,
    parse_cef::ParseCEF::TYPE,
    parse_syslog::ParseSyslog::TYPE,
    parse_syslog_5424::ParseSyslog5424::TYPE,
    replace_text::ReplaceText::TYPE,
    replace_text_with_mapping::ReplaceTextWithMapping::TYPE,
    route_on_content::RouteOnContent::TYPE,
    route_text::RouteText::TYPE,
    scan_attribute::ScanAttribute::TYPE,
    scan_content::ScanContent::TYPE,
    segment_content::SegmentContent::TYPE,
    split_content::SplitContent::TYPE,
    split_text::SplitText::TYPE,
    validate_csv::ValidateCsv::TYPE,
    verify_content_mac::VerifyContentMAC::TYPE,
];

/// The content's first bytes, up to `limit`.
fn head(file: &FlowFile, limit: DataSize) -> io::Result<bytes::Bytes> {
    file.content().slice(0..file.size().min(limit.0)).bytes()
}

/// All of the content, if it is no larger than `limit`.
fn whole(file: &FlowFile, limit: DataSize) -> Result<bytes::Bytes> {
    if file.size() > limit.0 {
        return Err(Error::Data(format!("the content is larger than the buffer size of {} bytes", limit.0)));
    }
    Ok(file.content().bytes()?)
}

/// The regular expression for one FlowFile. What its expressions give is matched literally.
fn pattern_for<'a>(pattern: &'a Expr<Regex>, file: &FlowFile) -> Result<impl Deref<Target = Regex> + use<'a>> {
    pattern.eval_with(expression::Context { decorator: Some(&|value| regex::quote(&value).into()), ..file.into() })
}

/// Streams the content through `take`, in pieces of a size that stays in the cache.
fn each_chunk(content: &Content, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    const CHUNK: usize = 64 << 10;
    let mut reader = content.reader()?;
    while let Some(chunk) = reader.fill_buf()?.chunks(CHUNK).next() {
        take(chunk)?;
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(())
}

fn writes_fragments(spec: Spec) -> Spec {
    spec.writes(FRAGMENT_ID, "The same for all parts of one FlowFile.")
        .writes(FRAGMENT_INDEX, "The part's place, from 1.")
        .writes(FRAGMENT_COUNT, "The number of parts.")
        .writes(SEGMENT_ORIGINAL_FILENAME, "The parent's filename.")
}

/// Routes these parts of `content` as the fragments of `parent`.
fn route_slices(
    session: &mut Session,
    parent: &FlowFile,
    content: &Content,
    parts: Vec<Range<u64>>,
    to: Relationship,
) -> Fragments {
    let fragments = Fragments::new(parent, parts.len());
    for (index, part) in parts.into_iter().enumerate() {
        session.route(fragments.part(index + 1, content.slice(part)), to.clone());
    }
    fragments
}

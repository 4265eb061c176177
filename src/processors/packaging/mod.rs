//! Processors that put FlowFiles together, take packages apart, compress, and tell formats apart.

mod avro;
mod compress_content;
mod entry;
mod flowfile_package;
mod identify_mime_type;
mod merge_bin;
mod merge_content;
mod mime;
mod modify_compression;
mod package_flow_file;
mod recompress;
mod tar;
mod unpack_content;
mod zip;

use std::io::{self, Read, Write};

pub(crate) use self::flowfile_package::Version;
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    compress_content::CompressContent::TYPE,
    identify_mime_type::IdentifyMimeType::TYPE,
    merge_content::MergeContent::TYPE,
    modify_compression::ModifyCompression::TYPE,
    package_flow_file::PackageFlowFile::TYPE,
    unpack_content::UnpackContent::TYPE,
];

const OCTET_STREAM: &str = "application/octet-stream";

/// Packed content may grow by this much, and by [`MOST_RATIO`] times its own size.
const FREE_EXPANSION: u64 = 1 << 30;
/// Twice what Deflate can reach.
const MOST_RATIO: u64 = 2000;

/// Copies what comes out of packed content, unless that and the `earlier` bytes are out of all proportion to it.
pub(super) fn expand(packed: &Content, unpacked: &mut dyn Read, earlier: u64, output: &mut dyn Write) -> Result<()> {
    let room = FREE_EXPANSION.saturating_add(packed.len().saturating_mul(MOST_RATIO)) - earlier;
    if io::copy(&mut unpacked.take(room + 1), output)? > room {
        return Err(Error::Data(format!("it expands to more than 1 GB plus {MOST_RATIO} times its size")));
    }
    Ok(())
}

/// The next `length` bytes. Memory is taken as they arrive, so a false length costs none.
fn read_bytes(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(length).read_to_end(&mut bytes)? as u64 == length { Ok(bytes) } else { Err(cut_off()) }
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    match reader.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(cut_off()),
        outcome => outcome.map(|()| bytes),
    }
}

/// A part of a package, whose place the package itself has given.
fn part(package: &Content, start: u64, length: u64) -> io::Result<Content> {
    let end = start.checked_add(length).filter(|&end| end <= package.len()).ok_or_else(cut_off)?;
    Ok(package.slice(start..end))
}

fn cut_off() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the content is cut off, or is in another format")
}

/// A compression level, from 0 to 9.
#[derive(Clone, Copy)]
pub(super) struct Effort(pub u32);

impl Value for Effort {
    fn parse(text: &str) -> Result<Self, Cause> {
        let level = text.parse().ok().filter(|_| text.len() == 1);
        level.map(Self).ok_or_else(|| Cause::malformed(text, "a level from 0 to 9"))
    }
}

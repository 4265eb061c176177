//! What CompressContent and ModifyCompression both do.

use std::io::Write;

use super::{Effort, expand};
use crate::compression::Codec;
use crate::prelude::*;

choices!(pub Format {
    None = "no compression",
    ByMimeType = "use mime.type attribute",
    Gzip = "gzip",
    Deflate = "deflate",
    Bzip2 = "bzip2",
    Xz = "xz-lzma2",
    Lzma = "lzma",
    Snappy = "snappy",
    SnappyHadoop = "snappy-hadoop",
    SnappyFramed = "snappy-framed",
    Lz4 = "lz4-framed",
    Zstd = "zstd",
    Brotli = "brotli",
});

/// The formats for which the level counts.
pub const LEVELLED: [Format; 6] =
    [Format::ByMimeType, Format::Gzip, Format::Deflate, Format::Xz, Format::Zstd, Format::Brotli];

impl Format {
    /// The codec for this FlowFile, if any.
    pub fn codec(self, file: &FlowFile) -> Result<Option<Codec>> {
        Ok(Some(match self {
            Self::None => return Ok(None),
            Self::ByMimeType => {
                return file.get(MIME_TYPE).map(Codec::of_mime_type).ok_or_else(|| Error::data("it has no mime.type"));
            }
            Self::Gzip => Codec::Gzip,
            Self::Deflate => Codec::Deflate,
            Self::Bzip2 => Codec::Bzip2,
            Self::Xz => Codec::Xz,
            Self::Lzma => Codec::Lzma,
            Self::Snappy => Codec::Snappy,
            Self::SnappyHadoop => Codec::SnappyHadoop,
            Self::SnappyFramed => Codec::SnappyFramed,
            Self::Lz4 => Codec::Lz4,
            Self::Zstd => Codec::Zstd,
            Self::Brotli => Codec::Brotli,
        }))
    }

    pub fn check_readable(self) -> Result<(), Cause> {
        match self {
            Self::SnappyHadoop => Err(Cause::invalid("snappy-hadoop cannot be decompressed", "use another format")),
            _ => Ok(()),
        }
    }
}

/// Takes one compression off and puts another on. After an error the FlowFile is as it was.
pub fn recompress(
    file: &mut FlowFile,
    from: Option<Codec>,
    to: Option<Codec>,
    level: Effort,
    rename: bool,
) -> Result<()> {
    let packed = file.content();
    let plain = |output: &mut dyn Write| match from {
        None => Ok(packed.copy_to(output)?),
        Some(codec) => {
            let expanded = codec
                .decoder(packed.reader()?)
                .map_err(Error::Io)
                .and_then(|mut decoder| expand(packed, &mut decoder, 0, output));
            expanded.map_err(|cause| Error::Data(format!("cannot decompress it as {codec:?}: {cause}")))
        }
    };
    let content = Content::write(|output| match to {
        None => plain(output),
        Some(codec) => codec.compress(level.0, output, plain),
    })?;
    file.set_content(content);
    match to {
        Some(codec) => file.set(MIME_TYPE, codec.mime_type()),
        None => file.unset(MIME_TYPE),
    }
    if rename {
        let (name, [old, new]) =
            (file.get(FILENAME).unwrap_or_default(), [from, to].map(|codec| codec.map_or("", Codec::ending)));
        let split = name.split_at_checked(name.len().saturating_sub(old.len()));
        let stem = split.filter(|(_, ending)| ending.eq_ignore_ascii_case(old)).map_or(name, |(stem, _)| stem);
        file.set(FILENAME, format!("{stem}{new}"));
    }
    Ok(())
}

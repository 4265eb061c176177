//! How the blocks of a data file are compressed.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use super::binary::damaged;
use crate::record::{Error, Result, excerpt};

/// A block is held in memory. Writers make them of some 64 KB, or of one record if that is larger.
pub const LARGEST_BLOCK: usize = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    Null,
    Deflate,
    Snappy,
    Bzip2,
    Xz,
    Zstandard,
}

impl Codec {
    pub const ALL: [Self; 6] = [Self::Null, Self::Deflate, Self::Snappy, Self::Bzip2, Self::Xz, Self::Zstandard];

    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Deflate => "deflate",
            Self::Snappy => "snappy",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstandard => "zstandard",
        }
    }

    pub(super) fn named(name: &str) -> Result<Self> {
        let unknown = || Error::data(format_args!("Avro has no codec {:?}", excerpt(name)));
        Self::ALL.into_iter().find(|codec| codec.name() == name).ok_or_else(unknown)
    }

    pub(super) fn compress(self, block: &[u8]) -> io::Result<Cow<'_, [u8]>> {
        let mut out = Vec::new();
        match self {
            Self::Null => return Ok(Cow::Borrowed(block)),
            Self::Deflate => _ = flate2::bufread::DeflateEncoder::new(block, <_>::default()).read_to_end(&mut out)?,
            Self::Bzip2 => _ = bzip2::bufread::BzEncoder::new(block, <_>::default()).read_to_end(&mut out)?,
            Self::Zstandard => out = zstd::bulk::compress(block, zstd::DEFAULT_COMPRESSION_LEVEL)?,
            Self::Snappy => {
                out = snap::raw::Encoder::new().compress_vec(block)?;
                out.extend(crc32fast::hash(block).to_be_bytes());
            }
            Self::Xz => {
                // The higher presets differ mostly in dictionaries that are far larger than a block.
                let mut writer = lzma_rust2::XzWriter::new(&mut out, lzma_rust2::XzOptions::with_preset(1))?;
                writer.write_all(block)?;
                writer.finish()?;
            }
        }
        Ok(Cow::Owned(out))
    }

    pub(super) fn expand(self, block: Vec<u8>) -> Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Null => return Ok(block),
            Self::Snappy => return expand_snappy(&block),
            Self::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(&*block)),
            Self::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(&*block)),
            Self::Xz => Box::new(lzma_rust2::XzReader::new(&*block, false)),
            Self::Zstandard => Box::new(zstd::Decoder::with_buffer(&*block)?),
        };
        let mut out = Vec::new();
        check_size(reader.take(LARGEST_BLOCK as u64 + 1).read_to_end(&mut out).map_err(damaged)?)?;
        Ok(out)
    }
}

fn expand_snappy(block: &[u8]) -> Result<Vec<u8>> {
    let (packed, checksum) = block.split_last_chunk().ok_or_else(|| damaged("a block has no checksum"))?;
    check_size(snap::raw::decompress_len(packed).map_err(damaged)?)?;
    let out = snap::raw::Decoder::new().decompress_vec(packed).map_err(damaged)?;
    if crc32fast::hash(&out).to_be_bytes() == *checksum { Ok(out) } else { Err(damaged("a block's checksum is wrong")) }
}

pub fn check_size(size: usize) -> Result<()> {
    if size > LARGEST_BLOCK {
        return Err(Error::data(format_args!("an Avro block or record may have at most {} MB", LARGEST_BLOCK >> 20)));
    }
    Ok(())
}

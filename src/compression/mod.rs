//! The compression formats of NiFi's processors and writers. All of them stream.

mod snappy;

use std::io::{self, BufRead, Read, Write};

use lzma_rust2::{LzmaOptions, LzmaReader, LzmaWriter, XzOptions, XzReader, XzWriter};

const BUFFER_SIZE: usize = 64 << 10;
/// A header that asks for a larger dictionary is refused. The highest preset needs 64 MB.
const MOST_DICTIONARY_KB: u32 = 1 << 20;
const LZMA_PRESET: u32 = 5;
const BROTLI_WINDOW_BITS: u32 = 22;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    Gzip,
    /// With zlib's header and checksum.
    Deflate,
    Bzip2,
    Xz,
    Lzma,
    /// In the blocks of Java's snappy library.
    Snappy,
    SnappyHadoop,
    SnappyFramed,
    Lz4,
    Zstd,
    Brotli,
}

/// Each codec's file name ending and MIME types.
const NAMES: [(Codec, &str, &[&str]); 11] = [
    (Codec::Gzip, ".gz", &["application/gzip", "application/x-gzip"]),
    (Codec::Deflate, ".zlib", &["application/deflate", "application/x-deflate"]),
    (Codec::Bzip2, ".bz2", &["application/x-bzip2", "application/bzip2"]),
    (Codec::Xz, ".xz", &["application/x-xz"]),
    (Codec::Lzma, ".lzma", &["application/x-lzma"]),
    (Codec::Snappy, ".snappy", &["application/x-snappy"]),
    (Codec::SnappyHadoop, ".snappy", &["application/x-snappy-hadoop"]),
    (Codec::SnappyFramed, ".sz", &["application/x-snappy-framed"]),
    (Codec::Lz4, ".lz4", &["application/x-lz4-framed"]),
    (Codec::Zstd, ".zst", &["application/zstd"]),
    (Codec::Brotli, ".br", &["application/x-brotli"]),
];

impl Codec {
    pub fn of_mime_type(mime_type: &str) -> Option<Self> {
        NAMES.iter().find(|(.., types)| types.contains(&mime_type)).map(|(codec, ..)| *codec)
    }

    pub fn ending(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// The type that NiFi gives what it has compressed, which for Deflate is that of gzip.
    pub fn mime_type(self) -> &'static str {
        NAMES[if self == Self::Deflate { Self::Gzip } else { self } as usize].2[0]
    }

    /// Compresses what `write` writes. The level, from 0 to 9, counts for gzip, Deflate, XZ, Zstandard and Brotli.
    pub fn compress<E: From<io::Error>>(
        self,
        level: u32,
        output: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        macro_rules! through {
            ($encoder:expr, $finish:ident) => {{
                let mut encoder = $encoder;
                write(&mut encoder)?;
                encoder.$finish().map_err(io::Error::from)?;
            }};
        }
        match self {
            Self::Gzip => through!(flate2::write::GzEncoder::new(output, flate2::Compression::new(level)), finish),
            Self::Deflate => through!(flate2::write::ZlibEncoder::new(output, flate2::Compression::new(level)), finish),
            Self::Bzip2 => through!(bzip2::write::BzEncoder::new(output, bzip2::Compression::best()), finish),
            Self::Xz => through!(XzWriter::new(output, XzOptions::with_preset(level))?, finish),
            Self::Lzma => {
                through!(LzmaWriter::new_use_header(output, &LzmaOptions::with_preset(LZMA_PRESET), None)?, finish);
            }
            Self::Snappy => through!(snappy::BlockWriter::xerial(output)?, flush),
            Self::SnappyHadoop => through!(snappy::BlockWriter::hadoop(output), flush),
            Self::SnappyFramed => through!(snappy::framed_writer(output)?, flush),
            Self::Lz4 => through!(lz4_flex::frame::FrameEncoder::new(output), finish),
            Self::Zstd => through!(zstd::Encoder::new(output, level as i32 * 2)?, finish),
            Self::Brotli => {
                // This encoder cannot report an error in writing its last bytes, so they go through a buffer that can.
                let mut buffer = io::BufWriter::with_capacity(BUFFER_SIZE, output);
                through!(brotli::CompressorWriter::new(&mut buffer, BUFFER_SIZE, level, BROTLI_WINDOW_BITS), flush);
                buffer.flush()?;
            }
        }
        Ok(())
    }

    /// Reads what was compressed. Where a format allows several streams one after another, all are read.
    pub fn decoder<'a>(self, mut input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        if input.fill_buf()?.is_empty() && !matches!(self, Self::Zstd | Self::SnappyHadoop) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the content is empty"));
        }
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => Box::new(XzReader::new_mem_limit(input, true, MOST_DICTIONARY_KB)),
            Self::Lzma => Box::new(LzmaReader::new_mem_limit(input, MOST_DICTIONARY_KB, None)?),
            Self::Snappy => Box::new(snappy::XerialReader::new(input)?),
            Self::SnappyHadoop => return Err(io::Error::other("Hadoop's Snappy framing can be written, but not read")),
            Self::SnappyFramed => Box::new(snap::read::FrameDecoder::new(input)),
            Self::Lz4 => Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(NoEnd(input)))),
            Self::Zstd if input.fill_buf()?.is_empty() => Box::new(input),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Self::Brotli => Box::new(BrotliStream(brotli::Decompressor::new(input, BUFFER_SIZE))),
        })
    }
}

/// The decoder reports bytes after its stream only when it is read again after the end.
struct BrotliStream<R: Read>(brotli::Decompressor<R>);

impl<R: Read> Read for BrotliStream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).and_then(|count| if count == 0 { self.0.read(buffer) } else { Ok(count) })
    }
}

/// Reads on where the decoder stops, at the end of each frame.
struct Lz4Frames<R: Read>(lz4_flex::frame::FrameDecoder<NoEnd<R>>);

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_mut().0.fill_buf()?.is_empty() {
                return Ok(count);
            }
        }
    }
}

/// Input for a decoder that would take a frame which is cut off between two blocks for a whole one.
struct NoEnd<R>(R);

impl<R: Read> Read for NoEnd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::new(io::ErrorKind::InvalidData, "the last frame is cut off")),
            count => Ok(count),
        }
    }
}

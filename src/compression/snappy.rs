//! The two ways in which Java programs divide Snappy data into blocks.

use std::io::{self, BufRead, Cursor, Read, Write};

/// The signature, then the version and the oldest version that can read it.
const XERIAL_HEADER: &[u8; 16] = b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01";
const SIGNATURE_SIZE: usize = 8;
const FRAMED_HEADER: &[u8] = b"\xff\x06\0\0sNaPpY";
const BLOCK_SIZE: usize = 32 << 10;
/// A block is decompressed in memory, so neither it nor what it holds may be larger.
const LARGEST_BLOCK: usize = 512 << 20;

/// Writes blocks, each after its length. `flush` ends a block.
pub struct BlockWriter<W> {
    output: W,
    /// Hadoop also puts the uncompressed length before each block.
    hadoop: bool,
    block: Vec<u8>,
    encoder: snap::raw::Encoder,
}

impl<W: Write> BlockWriter<W> {
    pub fn xerial(mut output: W) -> io::Result<Self> {
        output.write_all(XERIAL_HEADER)?;
        Ok(Self { hadoop: false, ..Self::hadoop(output) })
    }

    pub fn hadoop(output: W) -> Self {
        Self { output, hadoop: true, block: Vec::new(), encoder: snap::raw::Encoder::new() }
    }
}

impl<W: Write> Write for BlockWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK_SIZE {
            self.flush()?;
        }
        self.block.write(&bytes[..bytes.len().min(BLOCK_SIZE - self.block.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.block.is_empty() {
            let compressed = self.encoder.compress_vec(&self.block)?;
            if self.hadoop {
                self.output.write_all(&(self.block.len() as u32).to_be_bytes())?;
            }
            self.output.write_all(&(compressed.len() as u32).to_be_bytes())?;
            self.output.write_all(&compressed)?;
            self.block.clear();
        }
        Ok(())
    }
}

/// The library's encoder writes its header only with the first data, and empty content needs one too.
pub fn framed_writer(mut output: impl Write) -> io::Result<impl Write> {
    output.write_all(FRAMED_HEADER)?;
    Ok(snap::write::FrameEncoder::new(Skipping { output, left: FRAMED_HEADER.len() }))
}

struct Skipping<W> {
    output: W,
    left: usize,
}

impl<W: Write> Write for Skipping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = self.left.min(bytes.len());
        self.left -= skipped;
        self.output.write_all(&bytes[skipped..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Reads what [`BlockWriter::xerial`] writes or, where there is no header, one bare block.
pub struct XerialReader<R> {
    input: R,
    block: Cursor<Vec<u8>>,
}

impl<R: BufRead> XerialReader<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(XERIAL_HEADER.len() as u64).read_to_end(&mut start)?;
        let mut block = Vec::new();
        if start.len() < XERIAL_HEADER.len() || !start.starts_with(&XERIAL_HEADER[..SIGNATURE_SIZE]) {
            input.by_ref().take(LARGEST_BLOCK as u64).read_to_end(&mut start)?;
            block = decompress(&start)?;
        }
        Ok(Self { input, block: Cursor::new(block) })
    }

    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.input.read_exact(&mut length)?;
        if XERIAL_HEADER.starts_with(&length) {
            return self.input.read_exact(&mut [0; XERIAL_HEADER.len() - 4]).map(|()| Vec::new());
        }
        let (length, mut block) = (u32::from_be_bytes(length) as usize, Vec::new());
        if self.input.by_ref().take(length.min(LARGEST_BLOCK) as u64).read_to_end(&mut block)? < length {
            return Err(io::Error::other("a Snappy block is cut off, or is larger than 512 MB"));
        }
        decompress(&block)
    }
}

impl<R: BufRead> Read for XerialReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.input.fill_buf()?.is_empty() {
            self.block = Cursor::new(self.next_block()?);
        }
        self.block.read(buffer)
    }
}

fn decompress(block: &[u8]) -> io::Result<Vec<u8>> {
    if snap::raw::decompress_len(block)? > LARGEST_BLOCK {
        return Err(io::Error::other("a Snappy block holds more than 512 MB"));
    }
    Ok(snap::raw::Decoder::new().decompress_vec(block)?)
}

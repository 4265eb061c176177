//! Site-to-Site's compression, which starts afresh for each FlowFile.
//!
//! A chunk is `SYNC`, its plain and its compressed length, a zlib stream, and a byte that says whether another follows.

use std::io::{self, Cursor, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::codec::{malformed, read_array};

const SYNC: [u8; 4] = *b"SYNC";
/// NiFi writes chunks of 64 KiB.
const MAX_CHUNK: u32 = 1 << 20;

pub(super) fn write(output: &mut Vec<u8>, plain: &[u8], more: bool) -> io::Result<()> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(plain)?;
    let compressed = zlib.finish()?;
    output.extend(SYNC);
    output.extend((plain.len() as u32).to_be_bytes());
    output.extend((compressed.len() as u32).to_be_bytes());
    output.extend(compressed);
    output.push(more.into());
    Ok(())
}

/// Reads one FlowFile's chunks, and nothing beyond them.
pub(super) struct Reader<'a> {
    input: &'a mut dyn Read,
    plain: Cursor<Vec<u8>>,
    more: bool,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { input, plain: Cursor::default(), more: true }
    }

    fn next_chunk(&mut self) -> io::Result<()> {
        if read_array(self.input)? != SYNC {
            return Err(malformed("they are said to be compressed, and are not"));
        }
        let (plain, compressed) = (read_array(self.input)?, read_array(self.input)?);
        let [plain, compressed] = [plain, compressed].map(u32::from_be_bytes);
        if plain.max(compressed) > MAX_CHUNK {
            return Err(malformed(format!("a compressed chunk is over the limit of {MAX_CHUNK} bytes")));
        }
        let (mut plain, mut compressed) = (vec![0; plain as usize], vec![0; compressed as usize]);
        self.input.read_exact(&mut compressed)?;
        let inflated = ZlibDecoder::new(&compressed[..]).read_exact(&mut plain);
        inflated.map_err(|_| malformed("a compressed chunk is damaged"))?;
        self.plain = Cursor::new(plain);
        self.more = read_array(self.input)? != [0];
        Ok(())
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.more && self.plain.position() == self.plain.get_ref().len() as u64 {
            self.next_chunk()?;
        }
        self.plain.read(buffer)
    }
}

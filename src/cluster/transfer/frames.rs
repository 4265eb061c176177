//! A stream in frames, each with its checksum, so that it is verified as it is read and cannot end unnoticed.
//!
//! A frame is a byte that says whether it is compressed, its length, the CRC-32 of the stream's plain bytes up to its
//! end, and then its bytes. Both numbers are little-endian and have four bytes. An empty frame ends the stream.

use std::io::{self, BufRead, Read};

use crc32fast::Hasher;

const HEAD: usize = 9;
/// The most plain bytes in a frame.
const FRAME: usize = 256 << 10;

/// A stretch of the stream, and whether to compress it.
pub type Section<'a> = (Box<dyn Read + 'a>, bool);

/// Gives the frames of some sections.
pub struct Framer<'a> {
    /// The last is read first.
    sections: Vec<Section<'a>>,
    frame: Vec<u8>,
    given: usize,
    sum: Hasher,
    has_ended: bool,
    has_failed: bool,
}

impl<'a> Framer<'a> {
    pub fn new(mut sections: Vec<Section<'a>>) -> Self {
        sections.reverse();
        Self { sections, frame: Vec::new(), given: 0, sum: Hasher::new(), has_ended: false, has_failed: false }
    }

    /// Until it has, no reader of the frames can have taken the stream for whole.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether a section could not be read.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    fn next_frame(&mut self) -> io::Result<()> {
        self.frame.clear();
        self.frame.resize(HEAD, 0);
        let mut compresses = false;
        while let Some((section, wanted)) = self.sections.last_mut() {
            if section.take(FRAME as u64).read_to_end(&mut self.frame)? > 0 {
                compresses = *wanted;
                break;
            }
            self.sections.pop();
        }
        self.sum.update(&self.frame[HEAD..]);
        if compresses {
            let packed = zstd::bulk::compress(&self.frame[HEAD..], 1)?;
            if HEAD + packed.len() < self.frame.len() {
                self.frame.splice(HEAD.., packed);
                self.frame[0] = 1;
            }
        }
        let length = (self.frame.len() - HEAD) as u32;
        self.frame[1..5].copy_from_slice(&length.to_le_bytes());
        self.frame[5..HEAD].copy_from_slice(&self.sum.clone().finalize().to_le_bytes());
        (self.given, self.has_ended) = (0, length == 0);
        Ok(())
    }
}

impl Read for Framer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given == self.frame.len() && !self.has_ended {
            self.next_frame().inspect_err(|_| self.has_failed = true)?;
        }
        let count = (&self.frame[self.given..]).read(buffer)?;
        self.given += count;
        Ok(count)
    }
}

/// Gives the plain bytes of frames. It fails if one is damaged, or if the last never comes.
pub struct Unframer<'a> {
    source: &'a mut dyn Read,
    plain: Vec<u8>,
    given: usize,
    sum: Hasher,
    has_ended: bool,
}

impl<'a> Unframer<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { source, plain: Vec::new(), given: 0, sum: Hasher::new(), has_ended: false }
    }

    fn next_frame(&mut self) -> io::Result<()> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "the batch was damaged on its way");
        let mut head = [0; HEAD];
        self.source.read_exact(&mut head)?;
        let [compressed, a, b, c, d, sum @ ..] = head;
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > FRAME || compressed > 1 {
            return Err(damaged());
        }
        self.plain.resize(length, 0);
        self.source.read_exact(&mut self.plain)?;
        if compressed == 1 {
            self.plain = zstd::bulk::decompress(&self.plain, FRAME).map_err(|_| damaged())?;
        }
        self.sum.update(&self.plain);
        if self.sum.clone().finalize() != u32::from_le_bytes(sum) {
            return Err(damaged());
        }
        (self.given, self.has_ended) = (0, self.plain.is_empty());
        Ok(())
    }
}

impl BufRead for Unframer<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.given == self.plain.len() && !self.has_ended {
            self.next_frame()?;
        }
        Ok(&self.plain[self.given..])
    }

    fn consume(&mut self, count: usize) {
        self.given += count;
    }
}

impl Read for Unframer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn framed(sections: &[(&[u8], bool)]) -> Vec<u8> {
        let sections = sections.iter().map(|(bytes, compresses)| (Box::new(*bytes) as Box<dyn Read>, *compresses));
        let mut frames = Vec::new();
        Framer::new(sections.collect()).read_to_end(&mut frames).unwrap();
        frames
    }

    fn unframed(mut frames: &[u8]) -> Option<Vec<u8>> {
        let mut plain = Vec::new();
        Unframer::new(&mut frames).read_to_end(&mut plain).ok().map(|_| plain)
    }

    #[test]
    fn only_the_sections_that_ask_for_it_are_compressed() {
        let (long, short) = (vec![b'a'; 2 * FRAME + 1], vec![b'b'; 1000]);
        let frames = framed(&[(&long, true), (&[], true), (&short, false)]);
        assert!((1000..1200).contains(&frames.len()));
        assert_eq!(unframed(&frames), Some([long, short].concat()));
    }

    #[test]
    fn a_stream_that_is_cut_or_changed_anywhere_never_gives_other_bytes() {
        let frames = framed(&[(&[b'a'; 100], true), (b"content", false)]);
        for at in 0..frames.len() {
            assert_eq!(unframed(&frames[..at]), None);
            for bit in 0..8 {
                let mut changed = frames.clone();
                changed[at] ^= 1 << bit;
                assert!([None, unframed(&frames)].contains(&unframed(&changed)));
            }
        }
    }
}

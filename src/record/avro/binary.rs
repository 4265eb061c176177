//! Avro's numbers and lengths.

use crate::record::{Error, Result};

/// The most bytes that a number takes.
pub const LONGEST_NUMBER: usize = 10;

/// Reads from bytes in memory.
pub struct Cursor<'a> {
    pub rest: &'a [u8],
    /// Whether a read failed only for want of more bytes.
    pub ran_out: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest, ran_out: false }
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| {
            self.ran_out = true;
            cut_off()
        })
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| cut_off())
    }

    #[inline]
    pub fn unsigned(&mut self) -> Result<u64> {
        let mut bits = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            bits |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(bits);
            }
        }
        Err(damaged("a number has no end"))
    }

    #[inline]
    pub fn long(&mut self) -> Result<i64> {
        self.unsigned().map(|bits| (bits >> 1) as i64 ^ -((bits & 1) as i64))
    }

    #[inline]
    pub fn length(&mut self) -> Result<usize> {
        self.long()?.try_into().map_err(|_| damaged("a length is negative"))
    }

    #[inline]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    /// How many items the next run of an array or a map has. The last run has none.
    #[inline]
    pub fn run(&mut self) -> Result<u64> {
        let count = self.long()?;
        if count < 0 {
            self.length()?;
        }
        Ok(count.unsigned_abs())
    }
}

#[inline]
pub fn put_long(number: i64, out: &mut Vec<u8>) {
    let mut bits = (number << 1 ^ number >> 63) as u64;
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}

#[inline]
pub fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    put_long(bytes.len() as i64, out);
    out.extend_from_slice(bytes);
}

#[cold]
pub fn cut_off() -> Error {
    Error::data("the content is cut off, or is in another format")
}

#[cold]
pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::data(format_args!("the data is damaged, or has another schema: {cause}"))
}

//! As much of ASN.1's basic encoding as key stores and certificate names need.

use std::borrow::Cow;

use super::StoreError;

pub const INTEGER: u8 = 0x02;
pub const OCTETS: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;
pub const EXPLICIT_0: u8 = 0xa0;
const CONSTRUCTED: u8 = 0x20;
const INDEFINITE: u8 = 0x80;
const MAX_DEPTH: usize = 32;

/// Values that follow one another.
#[derive(Clone, Copy)]
pub struct Der<'a>(pub &'a [u8]);

impl<'a> Der<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next value's tag and content.
    pub fn any(&mut self) -> Result<(u8, Self), StoreError> {
        self.value(0).ok_or(StoreError::Damaged)
    }

    pub fn take(&mut self, tag: u8) -> Result<Self, StoreError> {
        self.optional(tag)?.ok_or(StoreError::Damaged)
    }

    pub fn optional(&mut self, tag: u8) -> Result<Option<Self>, StoreError> {
        if self.0.first() == Some(&tag) { Ok(Some(self.any()?.1)) } else { Ok(None) }
    }

    pub fn number(&mut self) -> Result<u32, StoreError> {
        let mut digits = self.take(INTEGER)?.0.iter();
        digits.try_fold(0u32, |sum, digit| Some(sum.checked_mul(256)? + u32::from(*digit))).ok_or(StoreError::Damaged)
    }

    /// An object identifier, in dotted form.
    pub fn oid(&mut self) -> Result<String, StoreError> {
        let arcs = self.take(OID)?.0.split_inclusive(|byte| byte & 0x80 == 0);
        let mut arcs = arcs.map(|arc| arc.iter().fold(0u128, |sum, byte| (sum << 7) | u128::from(byte & 0x7f)));
        let first = arcs.next().ok_or(StoreError::Damaged)?;
        let root = (first / 40).min(2);
        Ok([root, first - root * 40].into_iter().chain(arcs).map(|arc| arc.to_string()).collect::<Vec<_>>().join("."))
    }

    /// A string of bytes under any tag, which Bouncy Castle writes in pieces.
    pub fn octets(&mut self) -> Result<Cow<'a, [u8]>, StoreError> {
        let (tag, mut content) = self.any()?;
        if tag & CONSTRUCTED == 0 {
            return Ok(content.0.into());
        }
        let mut joined = Vec::new();
        while !content.is_empty() {
            joined.extend(content.take(OCTETS)?.0);
        }
        Ok(joined.into())
    }

    fn value(&mut self, depth: usize) -> Option<(u8, Self)> {
        let [tag, first] = *self.0.split_off(..2)? else { return None };
        let content = match first {
            ..INDEFINITE => self.0.split_off(..usize::from(first))?,
            INDEFINITE if depth < MAX_DEPTH => {
                let start = self.0;
                while !self.0.starts_with(&[0, 0]) {
                    self.value(depth + 1)?;
                }
                let content = &start[..start.len() - self.0.len()];
                self.0 = &self.0[2..];
                content
            }
            0x81..=0x84 => {
                let digits = self.0.split_off(..usize::from(first - INDEFINITE))?;
                self.0.split_off(..digits.iter().fold(0, |sum, digit| (sum << 8) | usize::from(*digit)))?
            }
            _ => return None,
        };
        Some((tag, Self(content)))
    }
}

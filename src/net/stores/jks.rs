//! Java's JKS stores.

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA1_OUTPUT_LEN as HASH};

use super::password::utf16;
use super::{Certificate, Entries, Key, StoreError};

pub const MAGIC: &[u8] = b"\xfe\xed\xfe\xed";
/// The identifier of the scheme that [`recover_key`] undoes.
pub const KEY_PROTECTOR: &str = "1.3.6.1.4.1.42.2.17.1.1";
const SALT: &[u8] = b"Mighty Aphrodite";
const PRIVATE_KEY: usize = 1;
const TRUSTED_CERTIFICATE: usize = 2;

/// As in Java, the password only guards against changes, and is not checked when there is none.
pub fn read(bytes: &[u8], password: &str) -> Result<Entries, StoreError> {
    let (body, seal) = bytes.split_last_chunk::<HASH>().ok_or(StoreError::Damaged)?;
    let entries = Fields(body).entries().ok_or(StoreError::Damaged)?;
    if password.is_empty() || sha1(&[&utf16(password), SALT, body]) == seal {
        Ok(entries)
    } else {
        Err(StoreError::Password)
    }
}

/// The key is masked with a chain of hashes that starts from a salt, and followed by a hash of itself.
pub fn recover_key(protected: &[u8], password: &str) -> Result<Vec<u8>, StoreError> {
    let (salt, rest) = protected.split_first_chunk::<HASH>().ok_or(StoreError::Damaged)?;
    let (masked, check) = rest.split_last_chunk::<HASH>().ok_or(StoreError::Damaged)?;
    let password = utf16(password);
    let mask = std::iter::successors(Some(salt.to_vec()), |last| Some(sha1(&[&password, last]))).skip(1).flatten();
    let key: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
    if sha1(&[&password, &key]) == check { Ok(key) } else { Err(StoreError::Password) }
}

fn sha1(parts: &[&[u8]]) -> Vec<u8> {
    ring::digest::digest(&SHA1_FOR_LEGACY_USE_ONLY, &parts.concat()).as_ref().to_vec()
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn entries(mut self) -> Option<Entries> {
        self.0.split_off(..MAGIC.len())?;
        self.number(4).filter(|version| *version == 2)?;
        let mut entries = Entries::default();
        for _ in 0..self.number(4)? {
            let (kind, _alias, _date) = (self.number(4)?, self.sized(2)?, self.0.split_off(..8)?);
            match kind {
                PRIVATE_KEY => {
                    entries.keys.push(Key::Encrypted(self.sized(4)?.to_vec()));
                    for _ in 0..self.number(4)? {
                        entries.chains.push(self.certificate()?);
                    }
                }
                TRUSTED_CERTIFICATE => entries.trusted.push(self.certificate()?),
                _ => return None,
            }
        }
        Some(entries)
    }

    fn certificate(&mut self) -> Option<Certificate> {
        let _format = self.sized(2)?;
        Some(self.sized(4)?.to_vec().into())
    }

    fn sized(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.0.split_off(..length)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.0.split_off(..width)?.iter().fold(0, |sum, digit| (sum << 8) | usize::from(*digit)))
    }
}

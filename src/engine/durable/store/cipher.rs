//! Encrypts the stored flow, and with it every sensitive value, with AES-256-GCM.

use std::fs;
use std::io::Write;
use std::path::Path;

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use crate::engine::durable::{Error, Result};
use crate::entropy::random;
use crate::platform::files::sync_folder;

pub struct Cipher(LessSafeKey);

impl Cipher {
    /// Reads a key of 64 hexadecimal digits. For a new data directory, a key file that is missing is made.
    pub fn load(path: &Path, may_create: bool) -> Result<Self> {
        let unusable = |cause: &str| Error::Store(format!("the key file {} {cause}", path.display()));
        if may_create && !path.exists() {
            let folder = std::path::absolute(path)?.with_file_name("");
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            writeln!(file, "{}", hex::encode(random::<32>()))?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path).map_err(|error| error.error)?;
            sync_folder(&folder)?;
        }
        let digits = fs::read_to_string(path).map_err(|error| unusable(&format!("cannot be read: {error}")))?;
        let key = hex::decode(digits.trim()).ok().and_then(|bytes| UnboundKey::new(&AES_256_GCM, &bytes).ok());
        key.map(|key| Self(LessSafeKey::new(key))).ok_or_else(|| unusable("does not hold 64 hexadecimal digits"))
    }

    /// The ciphertext, its tag and its nonce. It opens under this `name` alone.
    pub fn seal(&self, name: &str, text: &str) -> Vec<u8> {
        let (nonce, mut bytes) = (random::<NONCE_LEN>(), text.as_bytes().to_vec());
        let sealed = self.0.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes);
        sealed.expect("a component is far shorter than the cipher's limit");
        bytes.extend(nonce);
        bytes
    }

    pub fn open(&self, name: &str, mut sealed: Vec<u8>) -> Result<String> {
        let opened = sealed.split_last_chunk_mut::<NONCE_LEN>().and_then(|(bytes, nonce)| {
            let text = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(name), bytes).ok()?;
            String::from_utf8(text.to_vec()).ok()
        });
        let problem =
            "the flow cannot be decrypted: the key file is not the one that it was stored with, or it is damaged";
        opened.ok_or_else(|| Error::Store(problem.into()))
    }
}

//! The key that all nodes hold. It seals what they put in etcd, and signs what they ask of each other.

use std::num::NonZeroU32;

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::{hmac, pbkdf2};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::entropy::random;

const ROUNDS: NonZeroU32 = NonZeroU32::new(220_000).unwrap();

#[derive(Clone)]
pub struct Key(pub [u8; 32]);

impl Key {
    pub fn new() -> Self {
        Self(random())
    }

    pub fn from_secret(secret: &str, salt: &str) -> Self {
        let mut key = [0; 32];
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA512, ROUNDS, salt.as_bytes(), secret.as_bytes(), &mut key);
        Self(key)
    }

    pub fn from_hex(digits: &str) -> Option<Self> {
        hex::decode(digits).ok()?.try_into().ok().map(Self)
    }

    /// Compressed JSON, encrypted. It opens under this `name` alone.
    pub fn seal(&self, name: &str, value: &impl Serialize) -> Vec<u8> {
        self.encrypt(name, &serde_json::to_vec(value).expect("what is sealed has only text for keys"))
    }

    pub fn open<T: DeserializeOwned>(&self, name: &str, sealed: &[u8]) -> Option<T> {
        serde_json::from_slice(&self.decrypt(name, sealed)?).ok()
    }

    pub fn sign(&self, message: &str) -> String {
        hex::encode(hmac::sign(&self.signer(), message.as_bytes()))
    }

    pub fn verify(&self, message: &str, signature: &str) -> bool {
        hex::decode(signature).is_ok_and(|tag| hmac::verify(&self.signer(), message.as_bytes(), &tag).is_ok())
    }

    fn encrypt(&self, name: &str, plain: &[u8]) -> Vec<u8> {
        let (nonce, mut bytes) = (random(), zstd::encode_all(plain, 3).expect("memory can be written"));
        let sealed =
            self.cipher().seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes);
        sealed.expect("a flow is far shorter than the cipher's limit");
        bytes.extend(nonce);
        bytes
    }

    fn decrypt(&self, name: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (bytes, nonce) = sealed.split_last_chunk::<NONCE_LEN>()?;
        let (mut bytes, nonce) = (bytes.to_vec(), Nonce::assume_unique_for_key(*nonce));
        zstd::decode_all(&*self.cipher().open_in_place(nonce, Aad::from(name), &mut bytes).ok()?).ok()
    }

    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, self.derive("seal").as_ref()).expect("a tag has 256 bits"))
    }

    fn signer(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.derive("sign").as_ref())
    }

    fn derive(&self, purpose: &str) -> hmac::Tag {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), purpose.as_bytes())
    }
}

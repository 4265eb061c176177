//! A key that signs messages.

use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::crypto::ring::sign::any_supported_type;
use rustls::sign::SigningKey;

use super::der::{Der, INTEGER, SEQUENCE};
use super::{Entries, StoreError};

pub struct PrivateKey(Arc<dyn SigningKey>);

impl PrivateKey {
    /// The password is for an `ENCRYPTED PRIVATE KEY`.
    pub fn from_pem(text: &str, password: &str) -> Result<Self, StoreError> {
        let key = Entries::from_pem(text)?.keys.first().ok_or(StoreError::NoKey)?.open(password)?;
        any_supported_type(&key).map(Self).map_err(|_| StoreError::UnusableKey)
    }

    /// A signature by the name and in the form of RFC 7518. `None` if the key is not one for that algorithm.
    pub fn sign(&self, algorithm: &str, message: &[u8]) -> Option<Vec<u8>> {
        let (scheme, width) = match algorithm {
            "RS256" => (SignatureScheme::RSA_PKCS1_SHA256, None),
            "RS384" => (SignatureScheme::RSA_PKCS1_SHA384, None),
            "RS512" => (SignatureScheme::RSA_PKCS1_SHA512, None),
            "PS256" => (SignatureScheme::RSA_PSS_SHA256, None),
            "PS384" => (SignatureScheme::RSA_PSS_SHA384, None),
            "PS512" => (SignatureScheme::RSA_PSS_SHA512, None),
            "ES256" => (SignatureScheme::ECDSA_NISTP256_SHA256, Some(32)),
            "ES384" => (SignatureScheme::ECDSA_NISTP384_SHA384, Some(48)),
            "Ed25519" => (SignatureScheme::ED25519, None),
            _ => return None,
        };
        let signature = self.0.choose_scheme(&[scheme])?.sign(message).ok()?;
        let Some(width) = width else { return Some(signature) };
        // TLS has an elliptic curve's two numbers in ASN.1, and JSON Web Signatures side by side.
        let (mut numbers, mut fixed) = (Der(&signature).take(SEQUENCE).ok()?, vec![0; 2 * width]);
        for half in fixed.chunks_mut(width) {
            half.iter_mut().rev().zip(numbers.take(INTEGER).ok()?.0.iter().rev()).for_each(|(to, from)| *to = *from);
        }
        Some(fixed)
    }
}

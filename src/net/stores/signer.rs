//! Pairs a private key with its certificate.

use std::sync::Arc;

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;

use super::StoreError;
use super::der::{Der, EXPLICIT_0, INTEGER, OCTETS, SEQUENCE};

const BITS: u8 = 0x03;
const EXPLICIT_1: u8 = 0xa1;

/// The key, ready to sign, if the certificate is its own.
pub fn load(key: &PrivateKeyDer, certificate: &[u8]) -> Option<Arc<dyn SigningKey>> {
    let public = public_key_info(certificate).ok()?;
    let signer = any_supported_type(key).ok().or_else(|| any_supported_type(&completed(key, public).ok()?).ok())?;
    let matches = Der(&signer.public_key()?).take(SEQUENCE).ok()?.0 == public.0;
    matches.then_some(signer)
}

/// Why no certificate would do.
pub fn why_not(key: &PrivateKeyDer) -> StoreError {
    if any_supported_type(key).is_ok() { StoreError::Unmatched } else { StoreError::UnusableKey }
}

fn public_key_info(certificate: &[u8]) -> Result<Der<'_>, StoreError> {
    let mut fields = Der(certificate).take(SEQUENCE)?.take(SEQUENCE)?;
    fields.optional(EXPLICIT_0)?;
    for _serial_algorithm_issuer_validity_subject in 0..5 {
        fields.any()?;
    }
    fields.take(SEQUENCE)
}

/// Java leaves the public half out of an elliptic-curve key (RFC 5915), and ring wants it there.
fn completed(key: &PrivateKeyDer, mut public: Der) -> Result<PrivateKeyDer<'static>, StoreError> {
    let mut wrapper = Der(key.secret_der()).take(SEQUENCE)?;
    let (_version, _algorithm) = (wrapper.number()?, wrapper.take(SEQUENCE)?);
    let mut inner = wrapper.take(OCTETS)?.take(SEQUENCE)?;
    let (_version, scalar) = (inner.number()?, inner.take(OCTETS)?);
    let (_algorithm, point) = (public.take(SEQUENCE)?, public.take(BITS)?);
    let fields = [encode(INTEGER, &[1])?, encode(OCTETS, scalar.0)?, encode(EXPLICIT_1, &encode(BITS, point.0)?)?];
    Ok(PrivateKeyDer::Sec1(encode(SEQUENCE, &fields.concat())?.into()))
}

fn encode(tag: u8, content: &[u8]) -> Result<Vec<u8>, StoreError> {
    let length = u8::try_from(content.len()).map_err(|_| StoreError::UnusableKey)?;
    let header: &[u8] = if length < 0x80 { &[tag, length] } else { &[tag, 0x81, length] };
    Ok([header, content].concat())
}

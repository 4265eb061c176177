//! Password-based encryption and integrity: PBES2 (RFC 8018) and PKCS #12's own schemes (RFC 7292).

use std::num::NonZeroU32;

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, InnerIvInit, KeyInit};
use ring::{digest, hmac, pbkdf2};

use super::StoreError;
use super::der::{Der, INTEGER, OCTETS, SEQUENCE};

/// Java's own limit.
const MAX_ITERATIONS: u32 = 5_000_000;

/// What PKCS #12 derives bytes for.
#[derive(Clone, Copy)]
enum Purpose {
    Key = 1,
    Vector = 2,
    Integrity = 3,
}

pub fn utf16(password: &str) -> Vec<u8> {
    password.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

/// Decrypts `data` as the content of its `AlgorithmIdentifier` says.
pub fn decrypt(mut algorithm: Der, data: &[u8], password: &str) -> Result<Vec<u8>, StoreError> {
    let scheme = algorithm.oid()?;
    let mut parameters = algorithm.take(SEQUENCE)?;
    let key_length = match scheme.as_str() {
        "1.2.840.113549.1.5.13" => return pbes2(parameters, data, password),
        "1.2.840.113549.1.12.1.3" => 24,
        "1.2.840.113549.1.12.1.5" => 16,
        "1.2.840.113549.1.12.1.6" => 5,
        _ => return Err(StoreError::Algorithm(scheme)),
    };
    let (salt, rounds) = (parameters.take(OCTETS)?.0, iterations(&mut parameters)?);
    let derive = |purpose, length| derive(&digest::SHA1_FOR_LEGACY_USE_ONLY, password, salt, rounds, purpose, length);
    let decrypt = if key_length == 24 { cbc::<des::TdesEde3> } else { cbc::<rc2::Rc2> };
    decrypt(&derive(Purpose::Key, key_length), &derive(Purpose::Vector, 8), data)
}

/// Checks the content of a `MacData`.
pub fn verify(mut mac: Der, data: &[u8], password: &str) -> Result<(), StoreError> {
    let mut info = mac.take(SEQUENCE)?;
    let algorithm = match info.take(SEQUENCE)?.oid()?.as_str() {
        "1.3.14.3.2.26" => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
        "2.16.840.1.101.3.4.2.1" => hmac::HMAC_SHA256,
        "2.16.840.1.101.3.4.2.2" => hmac::HMAC_SHA384,
        "2.16.840.1.101.3.4.2.3" => hmac::HMAC_SHA512,
        other => return Err(StoreError::Algorithm(other.into())),
    };
    let salt = mac.take(OCTETS)?.0;
    let rounds = if mac.is_empty() { NonZeroU32::MIN } else { iterations(&mut mac)? };
    let hash = algorithm.digest_algorithm();
    let key = derive(hash, password, salt, rounds, Purpose::Integrity, hash.output_len());
    hmac::verify(&hmac::Key::new(algorithm, &key), data, info.take(OCTETS)?.0).map_err(|_| StoreError::Password)
}

fn iterations(parameters: &mut Der) -> Result<NonZeroU32, StoreError> {
    NonZeroU32::new(parameters.number()?).filter(|rounds| rounds.get() <= MAX_ITERATIONS).ok_or(StoreError::Damaged)
}

fn pbes2(mut parameters: Der, data: &[u8], password: &str) -> Result<Vec<u8>, StoreError> {
    let (mut derivation, mut cipher) = (parameters.take(SEQUENCE)?, parameters.take(SEQUENCE)?);
    let function = derivation.oid()?;
    if function != "1.2.840.113549.1.5.12" {
        return Err(StoreError::Algorithm(function));
    }
    let mut derivation = derivation.take(SEQUENCE)?;
    let (salt, rounds) = (derivation.take(OCTETS)?.0, iterations(&mut derivation)?);
    derivation.optional(INTEGER)?;
    let hash = match derivation.optional(SEQUENCE)?.map(|mut hash| hash.oid()).transpose()?.as_deref() {
        None | Some("1.2.840.113549.2.7") => pbkdf2::PBKDF2_HMAC_SHA1,
        Some("1.2.840.113549.2.9") => pbkdf2::PBKDF2_HMAC_SHA256,
        Some("1.2.840.113549.2.10") => pbkdf2::PBKDF2_HMAC_SHA384,
        Some("1.2.840.113549.2.11") => pbkdf2::PBKDF2_HMAC_SHA512,
        Some(other) => return Err(StoreError::Algorithm(other.into())),
    };
    let (key_length, decrypt): (_, Decrypt) = match cipher.oid()?.as_str() {
        "2.16.840.1.101.3.4.1.2" => (16, cbc::<aes::Aes128>),
        "2.16.840.1.101.3.4.1.42" => (32, cbc::<aes::Aes256>),
        "1.2.840.113549.3.7" => (24, cbc::<des::TdesEde3>),
        other => return Err(StoreError::Algorithm(other.into())),
    };
    let mut key = vec![0; key_length];
    pbkdf2::derive(hash, rounds, salt, password.as_bytes(), &mut key);
    decrypt(&key, cipher.take(OCTETS)?.0, data)
}

type Decrypt = fn(&[u8], &[u8], &[u8]) -> Result<Vec<u8>, StoreError>;

fn cbc<C: BlockCipherDecrypt + KeyInit>(key: &[u8], vector: &[u8], data: &[u8]) -> Result<Vec<u8>, StoreError> {
    let cipher = C::new_from_slice(key).map_err(|_| StoreError::Damaged)?;
    let mode = cbc::Decryptor::inner_iv_slice_init(cipher, vector).map_err(|_| StoreError::Damaged)?;
    let mut buffer = data.to_vec();
    let plain = mode.decrypt_padded::<Pkcs7>(&mut buffer).map_err(|_| StoreError::Password)?;
    // One wrong password in 256 leaves valid padding. Whatever is encrypted here is a sequence.
    Der(plain).take(SEQUENCE).map_err(|_| StoreError::Password)?;
    Ok(plain.to_vec())
}

/// RFC 7292, appendix B.2.
fn derive(
    hash: &'static digest::Algorithm,
    password: &str,
    salt: &[u8],
    rounds: NonZeroU32,
    purpose: Purpose,
    length: usize,
) -> Vec<u8> {
    let block = hash.block_len();
    let filled =
        |bytes: &[u8]| -> Vec<u8> { bytes.iter().copied().cycle().take(bytes.len().next_multiple_of(block)).collect() };
    let mut input = [vec![purpose as u8; block], filled(salt), filled(&utf16(&format!("{password}\0")))].concat();
    let mut output = Vec::new();
    while output.len() < length {
        let piece = (1..rounds.get()).fold(digest::digest(hash, &input), |last, _| digest::digest(hash, last.as_ref()));
        output.extend(piece.as_ref());
        let addend = filled(piece.as_ref());
        for number in input[block..].chunks_mut(block) {
            let mut carry = 1;
            for (digit, added) in number.iter_mut().zip(&addend).rev() {
                [carry, *digit] = (u16::from(*digit) + u16::from(*added) + u16::from(carry)).to_be_bytes();
            }
        }
    }
    output.truncate(length);
    output
}

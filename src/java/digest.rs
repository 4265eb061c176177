//! `MessageDigest`, and the UUIDs that are made from a name.

use sha2::Digest;
use uuid::{Builder, Uuid};

#[derive(Clone, Copy)]
pub struct Algorithm(fn(&[u8]) -> Vec<u8>);

impl Algorithm {
    /// `MessageDigest.getInstance`.
    pub fn for_name(name: &str) -> Option<Self> {
        Some(Self(match name.to_ascii_uppercase().as_str() {
            "MD2" => digest::<md2::Md2>,
            "MD5" => digest::<md5::Md5>,
            "SHA" | "SHA1" | "SHA-1" => digest::<sha1::Sha1>,
            "SHA224" | "SHA-224" => digest::<sha2::Sha224>,
            "SHA256" | "SHA-256" => digest::<sha2::Sha256>,
            "SHA384" | "SHA-384" => digest::<sha2::Sha384>,
            "SHA512" | "SHA-512" => digest::<sha2::Sha512>,
            "SHA512/224" | "SHA-512/224" => digest::<sha2::Sha512_224>,
            "SHA512/256" | "SHA-512/256" => digest::<sha2::Sha512_256>,
            "SHA3-224" => digest::<sha3::Sha3_224>,
            "SHA3-256" => digest::<sha3::Sha3_256>,
            "SHA3-384" => digest::<sha3::Sha3_384>,
            "SHA3-512" => digest::<sha3::Sha3_512>,
            _ => return None,
        }))
    }

    pub fn digest(self, bytes: &[u8]) -> Vec<u8> {
        self.0(bytes)
    }
}

fn digest<D: Digest>(bytes: &[u8]) -> Vec<u8> {
    D::digest(bytes).to_vec()
}

pub fn uuid3(namespace: u128, name: &str) -> Uuid {
    Builder::from_md5_bytes(name_digest::<md5::Md5>(namespace, name)).into_uuid()
}

pub fn uuid5(namespace: u128, name: &str) -> Uuid {
    Builder::from_sha1_bytes(name_digest::<sha1::Sha1>(namespace, name)).into_uuid()
}

fn name_digest<D: Digest>(namespace: u128, name: &str) -> [u8; 16] {
    let digest = D::new().chain_update(namespace.to_be_bytes()).chain_update(name).finalize();
    std::array::from_fn(|index| digest[index])
}

/// `UUID.fromString`, which takes groups of any length.
pub fn parse_uuid(text: &str) -> Option<u128> {
    let groups: [&str; 5] = text.split('-').collect::<Vec<_>>().try_into().ok().filter(|_| text.len() <= 36)?;
    groups.into_iter().zip([32, 16, 16, 16, 48]).try_fold(0, |uuid: u128, (group, bits)| {
        Some(uuid << bits | (i64::from_str_radix(group, 16).ok()? as u128 & ((1 << bits) - 1)))
    })
}

//! Hashes, and the UUIDs that are made from them.

use sha2::Digest;

use super::prelude::*;

pub const FUNCTIONS: &[Function] = &[
    Function::new("hash", &[Algorithm::UNCHECKED], Type::String, hash),
    Function::new("UUID3", &[ANY], Type::String, |subject, arguments| {
        name_based(subject, arguments, digest::<md5::Md5>, uuid::Builder::from_md5_bytes)
    }),
    Function::new("UUID5", &[ANY], Type::String, |subject, arguments| {
        name_based(subject, arguments, digest::<sha1::Sha1>, uuid::Builder::from_sha1_bytes)
    }),
];

struct Algorithm(fn(&[u8]) -> Vec<u8>);

fn digest<D: Digest>(bytes: &[u8]) -> Vec<u8> {
    D::digest(bytes).to_vec()
}

impl Compile for Algorithm {
    fn compile(name: &str) -> Result<Self, Refusal> {
        Ok(Self(match name.to_ascii_uppercase().as_str() {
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
            _ => return Err(Refusal::expected("a hash algorithm, such as MD5, SHA-256 or SHA3-512", name)),
        }))
    }
}

fn hash(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        Ok(hex::encode(arguments.required(0, Arguments::compiled::<Algorithm>)?.0(text.as_bytes())))
    })
}

fn name_based(
    subject: Value,
    arguments: &Arguments,
    digest: fn(&[u8]) -> Vec<u8>,
    build: fn([u8; 16]) -> uuid::Builder,
) -> Result<Value> {
    map_text(subject, |name| {
        let namespace = match arguments.text(0)? {
            Some(text) => parse_uuid(&text).ok_or_else(|| EvalError::expected("a UUID", &text))?,
            None => 0,
        };
        let digest = digest(&[&namespace.to_be_bytes(), name.as_bytes()].concat());
        Ok(build(std::array::from_fn(|index| digest[index])).into_uuid().to_string())
    })
}

/// `UUID.fromString`, which takes groups of any length.
fn parse_uuid(text: &str) -> Option<u128> {
    let groups: [&str; 5] = text.split('-').collect::<Vec<_>>().try_into().ok().filter(|_| text.len() <= 36)?;
    groups.into_iter().zip([32, 16, 16, 16, 48]).try_fold(0, |uuid: u128, (group, bits)| {
        Some(uuid << bits | (i64::from_str_radix(group, 16).ok()? as u128 & ((1 << bits) - 1)))
    })
}

use blake2::Blake2b;
use sha2::Digest;
use sha2::digest::consts::{U20, U32, U48, U64};

use super::each_chunk;
use crate::prelude::*;

processor! {
    /// Writes a hash of the content to an attribute.
    CryptographicHashContent =
        spec(STANDARD).needs_input().pure().writes("content_<algorithm>", "The hash, in small hexadecimal digits.");
    properties {
        /// Whether empty content goes to `failure` instead of being hashed.
        fail_when_empty: bool = key("Fail When Content Empty").formerly("fail_when_empty").default("false"),
        /// The hash function. MD2, MD5 and SHA-1 do not resist forgery.
        algorithm: Algorithm = key("Hash Algorithm").formerly("hash_algorithm").default("SHA-256"),
    }
    relationships {
        /// The FlowFile, with its hash.
        SUCCESS = "success",
        /// The content could not be read, or is empty where that is not allowed.
        FAILURE = "failure",
    }
    state {
        attribute: Option<Text>,
    }
}

macro_rules! algorithms {
    ($($variant:ident = $name:literal by $digest:ty,)+) => {
        choices!(pub Algorithm { $($variant = $name,)+ });

        impl Algorithm {
            pub fn hash(self, content: &Content) -> Result<String> {
                match self {
                    $(Self::$variant => hash::<$digest>(content),)+
                }
            }
        }
    };
}

algorithms! {
    Md2 = "MD2" by md2::Md2,
    Md5 = "MD5" by md5::Md5,
    Sha1 = "SHA-1" by sha1::Sha1,
    Sha224 = "SHA-224" by sha2::Sha224,
    Sha256 = "SHA-256" by sha2::Sha256,
    Sha384 = "SHA-384" by sha2::Sha384,
    Sha512 = "SHA-512" by sha2::Sha512,
    Sha512To224 = "SHA-512/224" by sha2::Sha512_224,
    Sha512To256 = "SHA-512/256" by sha2::Sha512_256,
    Keccak224 = "SHA3-224" by sha3::Sha3_224,
    Keccak256 = "SHA3-256" by sha3::Sha3_256,
    Keccak384 = "SHA3-384" by sha3::Sha3_384,
    Keccak512 = "SHA3-512" by sha3::Sha3_512,
    Blake160 = "BLAKE2-160" by Blake2b<U20>,
    Blake256 = "BLAKE2-256" by Blake2b<U32>,
    Blake384 = "BLAKE2-384" by Blake2b<U48>,
    Blake512 = "BLAKE2-512" by Blake2b<U64>,
}

fn hash<D: Digest>(content: &Content) -> Result<String> {
    let mut digest = D::new();
    each_chunk(content, |chunk| {
        digest.update(chunk);
        Ok(())
    })?;
    Ok(hex::encode(digest.finalize()))
}

impl CryptographicHashContent {
    pub fn writing_to(self, attribute: Text) -> Self {
        Self { attribute: Some(attribute), ..self }
    }

    fn attribute(&self) -> Text {
        self.attribute.clone().unwrap_or_else(|| format!("content_{}", self.algorithm.into_text()).into())
    }
}

impl Processor for CryptographicHashContent {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let hash = match self.fail_when_empty && file.size() == 0 {
            true => Err(Error::data("the content is empty")),
            false => self.algorithm.hash(file.content()),
        };
        let outcome = hash.map(|hash| file.set(self.attribute(), hash));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

//! Key and trust stores: JKS, PKCS12 and PEM.
//!
//! They are read here, on ring, because the crates for them bring three ASN.1 stacks and minutes of build time.

mod der;
mod jks;
mod names;
mod password;
mod pkcs12;
mod private_key;
mod signer;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use der::{Der, SEQUENCE};
pub use names::{Names, compact_name};
pub use private_key::PrivateKey;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

pub type Certificate = CertificateDer<'static>;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {cause}", path.display())]
    In { path: PathBuf, cause: Box<StoreError> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is damaged, or not of the stated type")]
    Damaged,
    #[error("the store's password is wrong")]
    Password,
    #[error("the key's password is wrong")]
    KeyPassword,
    #[error("it is protected with an algorithm that Headrace lacks ({0})")]
    Algorithm(String),
    #[error("it holds no private key")]
    NoKey,
    #[error("it holds no certificate")]
    NoCertificate,
    #[error("no certificate belongs to the private key")]
    Unmatched,
    #[error("the private key is not RSA of 2048 to 4096 bits, ECDSA on P-256 or P-384, or Ed25519")]
    UnusableKey,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StoreType {
    /// JKS or PKCS12. Java opens either under the name of the other, and so does this.
    Java,
    Pem,
}

/// A store's file, opened.
pub struct Store {
    path: PathBuf,
    entries: Entries,
}

impl Store {
    /// An empty password stands for none.
    pub fn open(path: &Path, kind: StoreType, password: &str) -> Result<Self, StoreError> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
            match kind {
                StoreType::Java if bytes.starts_with(jks::MAGIC) => jks::read(&bytes, password),
                StoreType::Java => pkcs12::read(&bytes, password),
                StoreType::Pem => Entries::from_pem(&encoding_rs::UTF_8.decode(&bytes).0),
            }
        };
        Ok(Self { path: path.into(), entries: read().map_err(within(path))? })
    }

    /// The first key, with its chain of certificates.
    pub fn identity(&self, key_password: &str) -> Result<Identity, StoreError> {
        self.entries.identity(key_password).map_err(within(&self.path))
    }

    /// What the store trusts: its certificate entries and, as in Java, the certificates of its own keys.
    pub fn trusted(&self) -> Result<Vec<Certificate>, StoreError> {
        self.entries.certificates().map_err(within(&self.path))
    }
}

fn within(path: &Path) -> impl Fn(StoreError) -> StoreError {
    move |cause| StoreError::In { path: path.into(), cause: Box::new(cause) }
}

/// A private key and its chain of certificates.
#[derive(Clone)]
pub struct Identity(pub(super) Arc<CertifiedKey>, Arc<PrivateKeyDer<'static>>);

impl Identity {
    /// From text that holds both. The password is for an `ENCRYPTED PRIVATE KEY`.
    pub fn from_pem(text: &str, password: &str) -> Result<Self, StoreError> {
        Entries::from_pem(text)?.identity(password)
    }

    pub fn chain(&self) -> &[Certificate] {
        &self.0.cert
    }

    pub fn key(&self) -> &PrivateKeyDer<'static> {
        &self.1
    }
}

pub fn pem_certificates(text: &str) -> Result<Vec<Certificate>, StoreError> {
    Entries::from_pem(text)?.certificates()
}

#[derive(Default)]
struct Entries {
    keys: Vec<Key>,
    /// The certificates that are not marked as trusted.
    chains: Vec<Certificate>,
    trusted: Vec<Certificate>,
}

impl Entries {
    fn from_pem(text: &str) -> Result<Self, StoreError> {
        let mut entries = Self::default();
        for section in text.split("-----BEGIN ").skip(1) {
            let (label, rest) = section.split_once("-----").ok_or(StoreError::Damaged)?;
            let (body, _) = rest.split_once("-----END ").ok_or(StoreError::Damaged)?;
            if body.contains("DEK-Info") {
                return Err(StoreError::Algorithm("OpenSSL's traditional encryption; convert it to PKCS #8".into()));
            }
            let bytes =
                STANDARD.decode(body.split_whitespace().collect::<String>()).map_err(|_| StoreError::Damaged)?;
            match label {
                "CERTIFICATE" => entries.chains.push(bytes.into()),
                "PRIVATE KEY" => entries.keys.push(Key::Plain(PrivateKeyDer::Pkcs8(bytes.into()))),
                "RSA PRIVATE KEY" => entries.keys.push(Key::Plain(PrivateKeyDer::Pkcs1(bytes.into()))),
                "EC PRIVATE KEY" => entries.keys.push(Key::Plain(PrivateKeyDer::Sec1(bytes.into()))),
                "ENCRYPTED PRIVATE KEY" => entries.keys.push(Key::Encrypted(bytes)),
                _ => {}
            }
        }
        Ok(entries)
    }

    fn identity(&self, password: &str) -> Result<Identity, StoreError> {
        let key = self.keys.first().ok_or(StoreError::NoKey)?.open(password)?;
        let owner = |leaf: &Certificate| Some((signer::load(&key, leaf)?, leaf.clone()));
        let (signer, leaf) = self.chains.iter().find_map(owner).ok_or_else(|| signer::why_not(&key))?;
        let mut chain = vec![leaf];
        while let Some(issuer) = self.issuer_of(&chain) {
            chain.push(issuer.clone());
        }
        Ok(Identity(Arc::new(CertifiedKey::new(chain, signer)), Arc::new(key)))
    }

    fn issuer_of(&self, chain: &[Certificate]) -> Option<&Certificate> {
        let wanted = Names::of(chain.last()?).ok()?.issuer;
        let mut unused = self.chains.iter().filter(|certificate| !chain.contains(certificate));
        unused.find(|certificate| Names::of(certificate).is_ok_and(|names| names.subject == wanted))
    }

    /// Where there is no key, every certificate is trusted: OpenSSL marks none.
    fn certificates(&self) -> Result<Vec<Certificate>, StoreError> {
        let names: Vec<_> = self.chains.iter().map(|certificate| Names::of(certificate)).collect::<Result<_, _>>()?;
        let is_leaf = |own: &Names| !names.iter().any(|other| other != own && other.issuer == own.subject);
        let own = self.chains.iter().zip(&names).filter(|(_, names)| self.keys.is_empty() || is_leaf(names));
        let all: Vec<_> = self.trusted.iter().chain(own.map(|(certificate, _)| certificate)).cloned().collect();
        if all.is_empty() { Err(StoreError::NoCertificate) } else { Ok(all) }
    }
}

enum Key {
    Plain(PrivateKeyDer<'static>),
    /// An `EncryptedPrivateKeyInfo`.
    Encrypted(Vec<u8>),
}

impl Key {
    fn open(&self, secret: &str) -> Result<PrivateKeyDer<'static>, StoreError> {
        let mut info = match self {
            Self::Plain(key) => return Ok(key.clone_key()),
            Self::Encrypted(bytes) => Der(bytes).take(SEQUENCE)?,
        };
        let (algorithm, data) = (info.take(SEQUENCE)?, info.octets()?);
        let opened = match { algorithm }.oid()?.as_str() {
            jks::KEY_PROTECTOR => jks::recover_key(&data, secret),
            _ => password::decrypt(algorithm, &data, secret),
        };
        match opened {
            Err(StoreError::Password) => Err(StoreError::KeyPassword),
            opened => Ok(PrivateKeyDer::Pkcs8(opened?.into())),
        }
    }
}

//! The `ssl` object of a configuration.

use std::path::PathBuf;

use super::keys::Keys;
use super::{Error, Result};
use crate::net::{Store, StoreError, StoreType, Tls};

/// The stores' names. They are opened anew for each attempt, so that a replaced file is noticed.
#[derive(Clone, Default)]
pub(super) struct Ssl {
    keystore: Option<StoreFile>,
    key_password: Option<String>,
    truststore: Option<StoreFile>,
}

#[derive(Clone)]
struct StoreFile {
    path: PathBuf,
    kind: StoreType,
    password: String,
}

impl Ssl {
    pub(super) fn read(mut keys: Keys) -> Result<Self> {
        let keystore = StoreFile::read(&mut keys, ["keystoreFile", "keystore"], "keystorePass", "keystoreType")?;
        let truststore =
            StoreFile::read(&mut keys, ["truststoreFile", "truststore"], "truststorePass", "truststoreType")?;
        let key_password = keys.text(&["keyPass"])?;
        keys.finish();
        Ok(Self { keystore, key_password, truststore })
    }

    pub fn load(&self) -> Result<Tls> {
        let identity = self
            .keystore
            .as_ref()
            .map(|file| file.open()?.identity(self.key_password.as_ref().unwrap_or(&file.password)));
        let trusted = self.truststore.as_ref().map(|file| file.open()?.trusted());
        Ok(Tls {
            identity: identity.transpose().map_err(|error| Error::Failed(format!("the keystore {error}")))?,
            trusted: trusted.transpose().map_err(|error| Error::Failed(format!("the truststore {error}")))?,
            ..Tls::default()
        })
    }
}

impl StoreFile {
    fn read(
        keys: &mut Keys,
        path: [&'static str; 2],
        password: &'static str,
        kind: &'static str,
    ) -> Result<Option<Self>> {
        let store_type = |name: &str| match name.to_ascii_uppercase().as_str() {
            "JKS" | "PKCS12" => Some(StoreType::Java),
            "PEM" => Some(StoreType::Pem),
            _ => None,
        };
        let (password, kind) = (keys.text(&[password])?, keys.parsed(kind, "JKS, PKCS12 or PEM", store_type)?);
        let path =
            if password.is_some() || kind.is_some() { Some(keys.required(&path, None)?) } else { keys.text(&path)? };
        let (password, kind) = (password.unwrap_or_default(), kind.unwrap_or(StoreType::Java));
        Ok(path.map(|path| Self { path: path.into(), kind, password }))
    }

    fn open(&self) -> Result<Store, StoreError> {
        Store::open(&self.path, self.kind, &self.password)
    }
}

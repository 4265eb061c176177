use std::path::PathBuf;

use crate::net::{PrivateKey, StoreError};
use crate::prelude::*;

pub trait PrivateKeyService: Send + Sync {
    fn key(&self) -> &PrivateKey;
}

service! {
    /// Holds a private key in PEM: RSA, P-256, P-384 or Ed25519.
    StandardPrivateKeyService = spec("org.apache.nifi.key.service").bundle("nifi-key-service-nar");
    provides [dyn PrivateKeyService];
    properties {
        /// The file with the key.
        path: Option<PathBuf> = key("Key File").formerly("key-file"),
        /// The key itself.
        text: Option<Secret> = key("Key").formerly("key"),
        /// The key's password, if it is encrypted.
        password: Option<Secret> = key("Key Password").formerly("key-password"),
    }
    state {
        loaded: Option<PrivateKey>,
    }
}

impl ControllerService for StandardPrivateKeyService {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        let text = match (&self.path, &self.text) {
            (Some(path), None) => std::fs::read_to_string(path).map_err(StoreError::from)?,
            (None, Some(text)) => text.expose().into(),
            (None, None) => return Err(Cause::MissingSecret),
            (Some(_), Some(_)) => return Err(Cause::invalid("it has both a file and a key", "unset one of them")),
        };
        self.loaded = Some(PrivateKey::from_pem(&text, self.password.as_ref().map_or("", Secret::expose))?);
        Ok(())
    }
}

impl PrivateKeyService for StandardPrivateKeyService {
    fn key(&self) -> &PrivateKey {
        self.loaded.as_ref().expect("it has been prepared")
    }
}

use std::path::PathBuf;

use super::SSLContextProvider;
use crate::net::{Protocol, Store, StoreType, Tls};
use crate::prelude::*;

const PACKAGE: &str = "org.apache.nifi.ssl";
const BUNDLE: &str = "nifi-ssl-context-service-nar";

choices!(Format {
    /// Not supported.
    Bcfks = "BCFKS",
    Pkcs12 = "PKCS12",
    Jks = "JKS",
});

properties! {
    Stores {
        /// The file with this end's private key and certificates. The first key in it is used.
        keystore: Option<Env<PathBuf>> = key("Keystore Filename"),
        /// The key store's password.
        keystore_password: Option<Secret> = key("Keystore Password"),
        /// The key's own password, if it differs from the store's.
        key_password: Option<Secret> = key("Key Password").formerly("key-password"),
        /// The key store's format.
        keystore_type: Option<Format> = key("Keystore Type"),
        /// The file with the certificates to trust. Without one, the system's authorities are trusted.
        truststore: Option<Env<PathBuf>> = key("Truststore Filename"),
        /// The trust store's password.
        truststore_password: Option<Secret> = key("Truststore Password"),
        /// The trust store's format.
        truststore_type: Option<Format> = key("Truststore Type"),
        /// The version of TLS.
        protocol: Option<Protocol> = key("TLS Protocol").formerly("SSL Protocol").default("TLS"),
    }
}

impl Stores {
    fn load(&self) -> Result<Tls, Cause> {
        let keys = open("key", self.keystore.as_deref(), self.keystore_type, self.keystore_password.as_ref())?;
        let trust = open("trust", self.truststore.as_deref(), self.truststore_type, self.truststore_password.as_ref())?;
        if keys.is_none() && trust.is_none() {
            return Err(Cause::invalid("there is neither a key store nor a trust store", "set at least one"));
        }
        let own_password = self.key_password.as_ref().filter(|password| !password.expose().trim().is_empty());
        let password = own_password.or(self.keystore_password.as_ref()).ok_or(Cause::MissingSecret);
        let identity = match keys {
            Some(keys) => Some(keys.identity(password?.expose())?),
            None => None,
        };
        let trusted = trust.as_ref().map(Store::trusted).transpose()?;
        Ok(Tls { identity, trusted, protocol: self.protocol.unwrap_or_default() })
    }
}

fn open(
    role: &str,
    path: Option<&PathBuf>,
    format: Option<Format>,
    password: Option<&Secret>,
) -> Result<Option<Store>, Cause> {
    match (path, format) {
        (None, None) => Ok(None),
        (_, Some(Format::Bcfks)) => Err(Cause::unsupported("BCFKS stores cannot be read", "convert it to PKCS12")),
        (Some(path), Some(_)) => Ok(Some(Store::open(path, StoreType::Java, password.map_or("", Secret::expose))?)),
        _ => Err(Cause::invalid(format!("the {role} store needs both a filename and a type"), "set both, or neither")),
    }
}

macro_rules! from_stores {
    ($(#[doc = $doc:literal] $name:ident;)+) => {$(
        service! {
            #[doc = $doc]
            $name = spec(PACKAGE).bundle(BUNDLE);
            provides [dyn SSLContextProvider];
            properties {
                stores: Stores = group(),
            }
            state {
                tls: Tls,
            }
        }

        impl ControllerService for $name {
            fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
                self.tls = self.stores.load()?;
                Ok(())
            }
        }

        impl SSLContextProvider for $name {
            fn tls(&self) -> &Tls {
                &self.tls
            }
        }
    )+};
}

from_stores! {
    /// Gives TLS clients and servers a key and trusted certificates, from JKS or PKCS12 stores.
    StandardSSLContextService;
    /// The same as StandardSSLContextService, under the name that many flows use.
    StandardRestrictedSSLContextService;
}

use std::path::PathBuf;

use super::SSLContextProvider;
use crate::component::Resource;
use crate::net::{Identity, Protocol, Tls, pem_certificates};
use crate::prelude::*;

const KEY_SOURCE: &str = "Private Key Source";
const TRUST_SOURCE: &str = "Certificate Authorities Source";

service! {
    /// Gives TLS clients and servers a key and trusted certificates, from PEM text or files.
    PEMEncodedSSLContextProvider = spec("org.apache.nifi.ssl").bundle("nifi-ssl-context-service-nar");
    provides [dyn SSLContextProvider];
    properties {
        /// The version of TLS.
        protocol: Protocol = key("TLS Protocol").default("TLS"),
        /// Where this end's key and certificates are.
        key_source: KeySource = key(KEY_SOURCE).default("PROPERTIES"),
        /// The key: RSA, ECDSA or Ed25519.
        key_text: Option<Secret> = key("Private Key").required().depends_on(KEY_SOURCE, [KeySource::Properties]),
        /// The file with the key.
        key_file: Option<PathBuf> = key("Private Key Location").required().depends_on(KEY_SOURCE, [KeySource::Files]),
        /// The key's certificate, and those of the authorities above it.
        chain_text: Option<Text> = key("Certificate Chain").required().depends_on(KEY_SOURCE, [KeySource::Properties]),
        /// The file with those certificates.
        chain_file: Option<PathBuf> =
            key("Certificate Chain Location").required().depends_on(KEY_SOURCE, [KeySource::Files]),
        /// Where the certificates to trust are.
        trust_source: TrustSource = key(TRUST_SOURCE).default("PROPERTIES"),
        /// The certificates to trust, or the path of a file with them.
        authorities: Option<Resource> =
            key("Certificate Authorities").required().depends_on(TRUST_SOURCE, [TrustSource::Properties]),
    }
    state {
        tls: Tls,
    }
}

choices!(KeySource {
    /// This end has no key.
    Undefined = "UNDEFINED" shown "Undefined",
    /// In the properties themselves.
    Properties = "PROPERTIES" shown "Properties",
    /// In files.
    Files = "FILES" shown "Files",
});

choices!(TrustSource {
    /// In Certificate Authorities.
    Properties = "PROPERTIES" shown "Properties",
    /// The system's authorities are trusted.
    System = "SYSTEM" shown "System",
});

impl ControllerService for PEMEncodedSSLContextProvider {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.key_source != KeySource::Undefined {
            let mut parts: Vec<String> = Vec::new();
            parts.extend(self.key_text.iter().map(Secret::expose).chain(self.chain_text.as_deref()).map(String::from));
            for path in self.key_file.iter().chain(&self.chain_file) {
                parts.push(Resource::File(path.clone()).load()?.into_owned());
            }
            let identity = Identity::from_pem(&parts.join("\n"), "");
            self.tls.identity = Some(identity.map_err(|error| unusable("the key with its chain", error))?);
        }
        if let (TrustSource::Properties, Some(authorities)) = (self.trust_source, &self.authorities) {
            let trusted = pem_certificates(&authorities.load()?);
            self.tls.trusted = Some(trusted.map_err(|error| unusable("Certificate Authorities", error))?);
        }
        self.tls.protocol = self.protocol;
        Ok(())
    }
}

fn unusable(what: &str, error: crate::net::StoreError) -> Cause {
    Cause::environment(format!("{what}: {error}"), "give PEM text, with its BEGIN and END lines")
}

impl SSLContextProvider for PEMEncodedSSLContextProvider {
    fn tls(&self) -> &Tls {
        &self.tls
    }
}

//! The services that hold keys and trusted certificates.

mod pem;
mod private_key;
mod standard;

pub use private_key::PrivateKeyService;

use std::sync::Arc;

use crate::component::{Cause, Value};
use crate::net::{ClientAuth, Protocol, StoreError, Tls};

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    standard::StandardSSLContextService::TYPE,
    standard::StandardRestrictedSSLContextService::TYPE,
    pem::PEMEncodedSSLContextProvider::TYPE,
    private_key::StandardPrivateKeyService::TYPE,
];

/// Gives the TLS settings of a client or a server.
pub trait SSLContextProvider: Send + Sync {
    fn tls(&self) -> &Tls;
}

/// The TLS of a listener, if it has a service.
pub fn server_config(
    service: Option<&(dyn SSLContextProvider + 'static)>,
    clients: ClientAuth,
) -> Result<Option<Arc<rustls::ServerConfig>>, Cause> {
    let config = service.map(|service| service.tls().server(clients)).transpose();
    config.map_err(|error| Cause::invalid(error, "give the SSL context service the store that it lacks"))
}

crate::component::choices!(Version {
    /// The newest version that both ends have.
    Any = "TLS" formerly "SSL",
    /// Only TLS 1.3.
    Tls13 = "TLSv1.3",
    /// Only TLS 1.2.
    Tls12 = "TLSv1.2",
});

impl Value for Protocol {
    fn parse(text: &str) -> Result<Self, Cause> {
        if ["TLSv1.1", "TLSv1", "SSLv3", "SSLv2Hello"].contains(&text) {
            return Err(Cause::unsupported(format!("{text} is obsolete"), "use TLS, which means 1.2 or 1.3"));
        }
        Ok(match Version::parse(text)? {
            Version::Any => Self::Any,
            Version::Tls13 => Self::Tls13,
            Version::Tls12 => Self::Tls12,
        })
    }

    fn choices() -> Vec<crate::component::Choice> {
        Version::choices()
    }
}

impl From<StoreError> for Cause {
    fn from(error: StoreError) -> Self {
        Self::environment(error, "check the file, its type and its password")
    }
}

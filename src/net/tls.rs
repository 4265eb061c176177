//! One end's TLS settings, as rustls configurations.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::sign::SingleCertAndKey;
use rustls::version::{TLS12, TLS13};
use rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, DistinguishedName, Error, RootCertStore,
    ServerConfig, SignatureScheme, SupportedProtocolVersion,
};

use super::scrutiny::{Lenient, Scrutiny};
use super::{Certificate, Identity};

/// The default has no key, and trusts what the system trusts.
#[derive(Clone, Default)]
pub struct Tls {
    pub identity: Option<Identity>,
    /// The authorities, or the peers' own certificates. `None` stands for the system's authorities.
    pub trusted: Option<Vec<Certificate>>,
    pub protocol: Protocol,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Any,
    Tls12,
    Tls13,
}

/// Whether a server asks its clients for a certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClientAuth {
    None,
    Wanted,
    Required,
}

impl Tls {
    pub fn client(&self) -> Result<Arc<ClientConfig>, Error> {
        self.client_with(Scrutiny::Full)
    }

    fn verifier(&self) -> Result<Arc<dyn ServerCertVerifier>, Error> {
        Ok(match &self.trusted {
            None => Arc::new(rustls_platform_verifier::Verifier::new(provider())?),
            Some(trusted) => {
                let chains = WebPkiServerVerifier::builder_with_provider(roots(trusted), provider());
                Arc::new(Trust { chains: chains.build().map_err(general)?, known: trusted.clone() })
            }
        })
    }

    pub fn client_with(&self, scrutiny: Scrutiny) -> Result<Arc<ClientConfig>, Error> {
        let schemes = provider().signature_verification_algorithms.supported_schemes();
        let verifier = match scrutiny {
            Scrutiny::Full => self.verifier()?,
            Scrutiny::Chain => Arc::new(Lenient { within: Some(self.verifier()?), schemes }),
            Scrutiny::None => Arc::new(Lenient { within: None, schemes }),
        };
        let builder = ClientConfig::builder_with_provider(provider()).with_protocol_versions(&self.versions())?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        Ok(Arc::new(match self.resolver() {
            Some(resolver) => builder.with_client_cert_resolver(resolver),
            None => builder.with_no_client_auth(),
        }))
    }

    pub fn server(&self, clients: ClientAuth) -> Result<Arc<ServerConfig>, Error> {
        let resolver = self.resolver().ok_or_else(|| general("a server needs a private key and its certificate"))?;
        let builder = ServerConfig::builder_with_provider(provider()).with_protocol_versions(&self.versions())?;
        let builder = match (clients, &self.trusted) {
            (ClientAuth::None, _) | (ClientAuth::Wanted, None) => builder.with_no_client_auth(),
            (ClientAuth::Required, None) => return Err(general("checking clients' certificates needs a trust store")),
            (_, Some(trusted)) => {
                let chains = WebPkiClientVerifier::builder_with_provider(roots(trusted), provider());
                let chains = if clients == ClientAuth::Wanted { chains.allow_unauthenticated() } else { chains };
                let chains = chains.build().map_err(general)?;
                builder.with_client_cert_verifier(Arc::new(Trust { chains, known: trusted.clone() }))
            }
        };
        Ok(Arc::new(builder.with_cert_resolver(resolver)))
    }

    fn resolver(&self) -> Option<Arc<SingleCertAndKey>> {
        self.identity.as_ref().map(|identity| Arc::new(identity.0.clone().into()))
    }

    fn versions(&self) -> Vec<&'static SupportedProtocolVersion> {
        match self.protocol {
            Protocol::Any => vec![&TLS13, &TLS12],
            Protocol::Tls12 => vec![&TLS12],
            Protocol::Tls13 => vec![&TLS13],
        }
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn general(cause: impl ToString) -> Error {
    Error::General(cause.to_string())
}

fn roots(trusted: &[Certificate]) -> Arc<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    Arc::new(roots)
}

/// Trusts a chain to an authority and, as Java does, a peer whose own certificate is in the trust store.
#[derive(Debug)]
struct Trust<V: ?Sized> {
    chains: Arc<V>,
    known: Vec<Certificate>,
}

impl<V: ?Sized> Trust<V> {
    /// Whether the peer is known, and refused only for who signed its certificate or for being an authority itself.
    fn excuses(&self, error: &Error, peer: &CertificateDer) -> bool {
        matches!(error, Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_)))
            && self.known.iter().any(|known| known.as_ref() == peer.as_ref())
    }
}

/// The methods that both kinds of verifier leave to webpki.
macro_rules! signatures {
    () => {
        signatures!(verify_tls12_signature, verify_tls13_signature);

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.chains.supported_verify_schemes()
        }
    };
    ($($method:ident),+) => {$(
        fn $method(
            &self,
            message: &[u8],
            certificate: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            self.chains.$method(message, certificate, signature)
        }
    )+};
}

impl ServerCertVerifier for Trust<WebPkiServerVerifier> {
    signatures!();

    fn verify_server_cert(
        &self,
        peer: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(peer, intermediates, name, ocsp, now) {
            Err(error) if self.excuses(&error, peer) => {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(peer)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }
}

impl ClientCertVerifier for Trust<dyn ClientCertVerifier> {
    signatures!();

    fn client_auth_mandatory(&self) -> bool {
        self.chains.client_auth_mandatory()
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        self.chains.root_hint_subjects()
    }

    fn verify_client_cert(
        &self,
        peer: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        match self.chains.verify_client_cert(peer, intermediates, now) {
            Err(error) if self.excuses(&error, peer) => Ok(ClientCertVerified::assertion()),
            verdict => verdict,
        }
    }
}

/// Why a client's handshake failed, in a user's words.
pub(super) fn explain(error: &Error) -> String {
    use AlertDescription::{BadCertificate, CertificateRequired, CertificateUnknown, UnknownCA};
    match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_)) => {
            "the server's certificate is not trusted".into()
        }
        Error::InvalidCertificate(cause) => format!("the server's certificate is not trusted: {cause}"),
        Error::AlertReceived(CertificateRequired) => "the server requires a client certificate".into(),
        Error::AlertReceived(BadCertificate | CertificateUnknown | UnknownCA) => {
            "the server does not trust the client certificate".into()
        }
        Error::InvalidMessage(_) => "the server does not speak TLS".into(),
        error => format!("TLS failed: {error}"),
    }
}

//! Clients that check less of a server's certificate, as the settings of some databases ask.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// The connection is encrypted, and anyone may be at its other end.
    None,
    /// The certificate is trusted, whatever host it names.
    Chain,
    Full,
}

/// Overlooks the host's name or, with no verifier within, everything.
#[derive(Debug)]
pub(super) struct Lenient {
    pub within: Option<Arc<dyn ServerCertVerifier>>,
    pub schemes: Vec<SignatureScheme>,
}

macro_rules! signatures {
    ($($method:ident),+) => {$(
        fn $method(
            &self,
            message: &[u8],
            certificate: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let verdict = self.within.as_ref().map(|within| within.$method(message, certificate, signature));
            verdict.unwrap_or(Ok(HandshakeSignatureValid::assertion()))
        }
    )+};
}

impl ServerCertVerifier for Lenient {
    signatures!(verify_tls12_signature, verify_tls13_signature);

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.schemes.clone()
    }

    /// The name is the last thing that is checked, so a certificate that fails only by it has passed the rest.
    fn verify_server_cert(
        &self,
        peer: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        match self.within.as_ref().map(|within| within.verify_server_cert(peer, intermediates, name, ocsp, now)) {
            None | Some(Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))) => {
                Ok(ServerCertVerified::assertion())
            }
            Some(verdict) => verdict,
        }
    }
}

use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Sha256, Sha512};

use super::each_chunk;
use crate::prelude::*;

const SECRET_KEY: &str = "Secret Key";
const CALCULATED: &str = "mac.calculated";
const ENCODING: &str = "mac.encoding";
const ALGORITHM: &str = "mac.algorithm";

processor! {
    /// Checks content against a message authentication code, such as a webhook's signature.
    VerifyContentMAC = spec("org.apache.nifi.processors.cipher")
        .bundle("nifi-cipher-nar")
        .needs_input()
        .pure()
        .writes(CALCULATED, "The code that the content has.")
        .writes(ENCODING, "How that code is written.")
        .writes(ALGORITHM, "How it was calculated.");
    properties {
        /// How the code is calculated.
        algorithm: Algorithm = key("Message Authentication Code Algorithm").formerly("mac-algorithm"),
        /// How the code is written.
        encoding: Encoding = key("Message Authentication Code Encoding")
            .formerly("message-authentication-code-encoding")
            .default("HEXADECIMAL"),
        /// The code that the content should have.
        expected: Expr<Text> = key("Message Authentication Code").formerly("message-authentication-code").non_empty(),
        /// How the key is written.
        key_encoding: KeyEncoding = key("Secret Key Encoding").formerly("secret-key-encoding").default("HEXADECIMAL"),
        /// The key that the sender used.
        written_key: Secret = key(SECRET_KEY).formerly("secret-key").non_empty(),
    }
    relationships {
        /// The codes are equal.
        SUCCESS = "success",
        /// The codes differ, or the expected one is malformed.
        FAILURE = "failure",
    }
    state {
        key_bytes: Vec<u8>,
    }
}

choices!(Algorithm {
    /// HMAC with SHA-256.
    Sha256 = "HmacSHA256",
    /// HMAC with SHA-512.
    Sha512 = "HmacSHA512",
});

choices!(Encoding {
    /// Two digits for each byte.
    Hex = "HEXADECIMAL",
    /// Base64, with or without padding.
    Base64 = "BASE64",
});

choices!(KeyEncoding {
    /// The key is the text itself.
    Utf8 = "UTF8",
    /// Two digits for each byte.
    Hex = "HEXADECIMAL",
    /// Base64, with or without padding.
    Base64 = "BASE64",
});

impl Encoding {
    fn decode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Hex => hex::decode(text).ok(),
            Self::Base64 => BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok(),
        }
    }

    fn encode(self, bytes: &[u8]) -> String {
        match self {
            Self::Hex => hex::encode(bytes),
            Self::Base64 => BASE64_STANDARD.encode(bytes),
        }
    }
}

impl Processor for VerifyContentMAC {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let written = self.written_key.expose();
        let key = match self.key_encoding {
            KeyEncoding::Utf8 => Some(written.into()),
            KeyEncoding::Hex => Encoding::Hex.decode(written),
            KeyEncoding::Base64 => Encoding::Base64.decode(written),
        };
        let key = key.ok_or_else(|| Cause::invalid("the key is not in its encoding", "check Secret Key Encoding"));
        self.key_bytes = config.accept(Some(SECRET_KEY), key).unwrap_or_default();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let expected = self.expected.eval(&file)?;
        let outcome = match self.algorithm {
            Algorithm::Sha256 => self.verify::<Hmac<Sha256>>(&mut file, &expected),
            Algorithm::Sha512 => self.verify::<Hmac<Sha512>>(&mut file, &expected),
        };
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

impl VerifyContentMAC {
    fn verify<M: Mac + KeyInit + Clone>(&self, file: &mut FlowFile, expected: &str) -> Result<Relationship> {
        let expected =
            self.encoding.decode(expected).ok_or_else(|| Error::data("the expected code is not in its encoding"))?;
        let mut mac = M::new_from_slice(&self.key_bytes).expect("HMAC takes a key of any length");
        each_chunk(file.content(), |chunk| {
            mac.update(chunk);
            Ok(())
        })?;
        file.set(ALGORITHM, self.algorithm);
        file.set(ENCODING, self.encoding);
        file.set(CALCULATED, self.encoding.encode(&mac.clone().finalize().into_bytes()));
        // The comparison takes the same time wherever the codes differ.
        mac.verify_slice(&expected).map(|()| SUCCESS).map_err(|_| Error::data("the authentication codes differ"))
    }
}

//! `java.util.Base64`.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const BASIC: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn encode(bytes: &[u8]) -> String {
    BASIC.encode(bytes)
}

/// Takes all of the padding or none of it.
pub fn decode(text: &[u8]) -> Option<Vec<u8>> {
    BASIC.decode(text).ok().filter(|_| !text.ends_with(b"=") || text.len().is_multiple_of(4))
}

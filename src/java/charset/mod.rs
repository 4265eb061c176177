//! `java.nio.charset`: Java's names, and its replacements for what cannot be converted.
//!
//! Malformed bytes decode to U+FFFD and a character that the set lacks encodes to `?`. Only `UTF-16` and the
//! UTF-32 family take a byte order mark off; to the others it is a character. The Chinese, Japanese and Korean
//! sets use the WHATWG tables, which have some characters that Java's lack.

mod codec;
mod lines;
mod stream;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::{LazyLock, OnceLock};

use codec::{ByteTable, Codec, Order};
pub use codec::{Decoder, Encoder};
pub use lines::Lines;
pub use stream::{Reader, Writer};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not the name of a character set")]
    Unknown(String),
    #[error("the character set {0} is not supported")]
    Unsupported(&'static str),
}

/// A row of `charsets.tsv`.
struct Known {
    name: &'static str,
    aliases: &'static str,
    bytes: Option<&'static str>,
    table: OnceLock<ByteTable>,
}

static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let rows = include_str!("charsets.tsv").lines().filter(|row| !row.starts_with('#'));
    rows.map(|row| {
        let mut columns = row.splitn(3, '\t');
        let (name, aliases) = (columns.next().unwrap_or(row), columns.next().unwrap_or(""));
        Known { name, aliases, bytes: columns.next(), table: OnceLock::new() }
    })
    .collect()
});

static BY_NAME: LazyLock<HashMap<String, &Known>> = LazyLock::new(|| {
    let names = |known: &'static Known| known.aliases.split_whitespace().chain([known.name]);
    KNOWN.iter().flat_map(|known| names(known).map(move |name| (name.to_ascii_lowercase(), known))).collect()
});

#[derive(Clone, Copy)]
pub struct Charset {
    name: &'static str,
    codec: Codec,
}

impl Charset {
    pub const UTF_8: Self = Self { name: "UTF-8", codec: Codec::Utf8 };

    /// `Charset.forName`: a name or an alias, in any letter case.
    pub fn for_name(name: &str) -> Result<Self, Error> {
        if name.eq_ignore_ascii_case("UTF-8") {
            return Ok(Self::UTF_8);
        }
        let known = *BY_NAME.get(&name.to_ascii_lowercase()).ok_or_else(|| Error::Unknown(name.into()))?;
        let codec = match (known.name, known.bytes) {
            (_, Some(bytes)) => Codec::Bytes(known.table.get_or_init(|| ByteTable::parse(bytes))),
            ("UTF-8", _) => Codec::Utf8,
            ("UTF-16", _) => Codec::Utf16 { order: Order::Big, marked: true },
            ("UTF-16BE", _) => Codec::Utf16 { order: Order::Big, marked: false },
            ("UTF-16LE", _) => Codec::Utf16 { order: Order::Little, marked: false },
            ("x-UTF-16LE-BOM", _) => Codec::Utf16 { order: Order::Little, marked: true },
            ("UTF-32", _) => Codec::Utf32 { order: None, marked: false },
            ("UTF-32BE", _) => Codec::Utf32 { order: Some(Order::Big), marked: false },
            ("UTF-32LE", _) => Codec::Utf32 { order: Some(Order::Little), marked: false },
            ("X-UTF-32BE-BOM", _) => Codec::Utf32 { order: Some(Order::Big), marked: true },
            ("X-UTF-32LE-BOM", _) => Codec::Utf32 { order: Some(Order::Little), marked: true },
            ("Shift_JIS" | "windows-31j", _) => Codec::Whatwg(encoding_rs::SHIFT_JIS),
            ("EUC-JP", _) => Codec::Whatwg(encoding_rs::EUC_JP),
            ("ISO-2022-JP", _) => Codec::Whatwg(encoding_rs::ISO_2022_JP),
            ("EUC-KR" | "x-windows-949", _) => Codec::Whatwg(encoding_rs::EUC_KR),
            ("GBK" | "GB2312" | "x-mswin-936", _) => Codec::Whatwg(encoding_rs::GBK),
            ("GB18030", _) => Codec::Whatwg(encoding_rs::GB18030),
            ("Big5" | "x-windows-950", _) => Codec::Whatwg(encoding_rs::BIG5),
            (name, _) => return Err(Error::Unsupported(name)),
        };
        Ok(Self { name: known.name, codec })
    }

    /// The canonical name.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn is_utf8(self) -> bool {
        matches!(self.codec, Codec::Utf8)
    }

    /// `new String(bytes, charset)`. Valid UTF-8 is borrowed.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        if self.is_utf8() {
            return encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
        }
        let mut text = String::with_capacity(bytes.len());
        self.decoder().push(bytes, true, &mut text);
        text.into()
    }

    /// `String.getBytes`. UTF-8 is borrowed.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        if self.is_utf8() {
            return text.as_bytes().into();
        }
        let mut bytes = Vec::with_capacity(text.len());
        self.encoder().push(text, true, &mut bytes);
        bytes.into()
    }

    /// Like [`Self::encode`], keeping the allocation for UTF-8.
    pub fn encode_owned(self, text: String) -> Vec<u8> {
        if self.is_utf8() { text.into_bytes() } else { self.encode(&text).into_owned() }
    }

    pub fn decoder(self) -> Decoder {
        Decoder::new(self.codec)
    }

    pub fn encoder(self) -> Encoder {
        Encoder::new(self.codec)
    }
}

impl Default for Charset {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl PartialEq for Charset {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

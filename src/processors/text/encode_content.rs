use super::each_chunk;
use crate::prelude::*;

const MODE: &str = "Mode";
const ENCODING: &str = "Encoding";
const LAYOUT: &str = "Line Output Mode";

processor! {
    /// Encodes content as Base64, Base32 or hexadecimal, or decodes it.
    ///
    /// Decoding Base64 and Base32 skips white space, needs no padding, and ends at the first `=`. Base64's URL-safe
    /// letters are read too.
    EncodeContent = spec(STANDARD).needs_input().pure();
    properties {
        /// The direction.
        mode: Mode = key(MODE).default("Encode"),
        /// The text form.
        encoding: Encoding = key(ENCODING).default("base64"),
        /// Whether the text is broken into lines.
        layout: Layout = key(LAYOUT)
            .default("SINGLE_LINE")
            .depends_on(MODE, [Mode::Encode])
            .depends_on(ENCODING, [Encoding::Base64, Encoding::Base32]),
        /// The most characters in a line. It is rounded down to a multiple of 4 for Base64, and of 8 for Base32.
        line_length: Expr<NonZeroU32> = key("Encoded Line Length").default("76").depends_on(LAYOUT, [Layout::Lines]),
    }
    relationships {
        /// The FlowFile, with its new content.
        SUCCESS = "success",
        /// The content is not in the encoding.
        FAILURE = "failure",
    }
    state {
        crlf: bool,
    }
}

choices!(pub Mode {
    /// From bytes to text.
    Encode = "Encode",
    /// From text to bytes.
    Decode = "Decode",
});

choices!(Encoding {
    /// RFC 4648, section 4.
    Base64 = "base64" shown "Base64",
    /// RFC 4648, section 6.
    Base32 = "base32" shown "Base32",
    /// Two capital digits for each byte.
    Hex = "hex" shown "Hexadecimal",
});

choices!(Layout {
    /// No line breaks.
    Single = "SINGLE_LINE" shown "Single Line",
    /// Each line ends with LF.
    Lines = "MULTIPLE_LINES" shown "Multiple Lines",
});

impl EncodeContent {
    pub fn ending_lines_with_crlf(self) -> Self {
        Self { crlf: true, ..self }
    }
}

impl Processor for EncodeContent {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let converted = match (self.mode, self.layout) {
            (Mode::Decode, _) => self.encoding.decode(file.content()),
            (Mode::Encode, Layout::Single) => self.encoding.encode(file.content(), 0, b""),
            (Mode::Encode, Layout::Lines) => {
                let line_end: &[u8] = if self.crlf { b"\r\n" } else { b"\n" };
                self.encoding.encode(file.content(), self.line_length.eval(&file)?.get().into(), line_end)
            }
        };
        let outcome = converted.map(|content| file.set_content(content));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

/// Turns a stream of values of one width in bits into values of another.
#[derive(Default)]
struct Bits {
    pending: u32,
    count: u32,
}

impl Bits {
    fn push(&mut self, value: u8, from: u32, to: u32, mut emit: impl FnMut(u8)) {
        (self.pending, self.count) = (self.pending << from | u32::from(value), self.count + from);
        while self.count >= to {
            self.count -= to;
            emit((self.pending >> self.count & ((1 << to) - 1)) as u8);
        }
    }
}

impl Encoding {
    /// The digits, and how many of them make a block that ends on a whole byte.
    fn alphabet(self) -> (&'static [u8], u64) {
        match self {
            Self::Base64 => (b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4),
            Self::Base32 => (b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8),
            Self::Hex => (b"0123456789ABCDEF", 2),
        }
    }

    fn encode(self, content: &Content, line_length: u64, line_end: &[u8]) -> Result<Content> {
        let (digits, block) = self.alphabet();
        let (width, line_length) = (digits.len().ilog2(), line_length / block * block);
        let (mut output, mut text, mut bits, mut column) = (ContentWriter::default(), Vec::new(), Bits::default(), 0);
        each_chunk(content, |chunk| {
            for &byte in chunk {
                bits.push(byte, 8, width, |digit| {
                    text.push(digits[usize::from(digit)]);
                    column += 1;
                    if column == line_length {
                        text.extend_from_slice(line_end);
                        column = 0;
                    }
                });
            }
            output.write_all(&text)?;
            text.clear();
            Ok(())
        })?;
        if bits.count > 0 {
            bits.push(0, width - bits.count, width, |digit| text.push(digits[usize::from(digit)]));
            text.resize((block - column % block) as usize, b'=');
        }
        if line_length > 0 && column > 0 {
            text.extend_from_slice(line_end);
        }
        output.write_all(&text)?;
        Ok(output.finish()?)
    }

    fn values(self) -> [Option<u8>; 256] {
        let mut values = [None; 256];
        for (value, digit) in (0..).zip(self.alphabet().0) {
            // Where the alphabet has small letters, they come later and take their own values.
            values[usize::from(digit.to_ascii_lowercase())] = Some(value);
            values[usize::from(*digit)] = Some(value);
        }
        if self == Self::Base64 {
            (values[usize::from(b'-')], values[usize::from(b'_')]) = (Some(62), Some(63));
        }
        values
    }

    fn decode(self, content: &Content) -> Result<Content> {
        let (values, width) = (self.values(), self.alphabet().0.len().ilog2());
        let (mut output, mut bytes, mut bits) = (ContentWriter::default(), Vec::new(), Bits::default());
        let (mut position, mut ended) = (0_u64, false);
        each_chunk(content, |chunk| {
            for &digit in chunk {
                position += 1;
                match (values[usize::from(digit)], digit) {
                    (Some(_), _) if ended => {}
                    (Some(value), _) => bits.push(value, width, 8, |byte| bytes.push(byte)),
                    (None, b'=') if self != Self::Hex => ended = true,
                    (None, b' ' | b'\t'..=b'\r' | 0x1C..=0x1F) if self != Self::Hex => {}
                    (None, _) => return Err(Error::Data(format!("byte {position} is not {}", self.into_text()))),
                }
            }
            output.write_all(&bytes)?;
            bytes.clear();
            Ok(())
        })?;
        if self == Self::Hex && bits.count > 0 {
            return Err(Error::data("the content has an odd number of hexadecimal digits"));
        }
        Ok(output.finish()?)
    }
}

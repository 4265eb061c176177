//! Conversion a piece at a time.

use std::char::REPLACEMENT_CHARACTER;
use std::collections::HashMap;

use encoding_rs::{DecoderResult, EncoderResult, Encoding};

const MARK: char = '\u{FEFF}';

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Big,
    Little,
}

/// A `marked` codec writes a byte order mark.
#[derive(Clone, Copy)]
pub(super) enum Codec {
    Utf8,
    Utf16 { order: Order, marked: bool },
    Utf32 { order: Option<Order>, marked: bool },
    Bytes(&'static ByteTable),
    Whatwg(&'static Encoding),
}

/// A character set with one byte to a character.
pub(super) struct ByteTable {
    chars: Vec<char>,
    bytes: HashMap<char, u8>,
    extends_ascii: bool,
}

impl ByteTable {
    /// Reads the last two columns of `charsets.tsv`.
    pub fn parse(columns: &str) -> Self {
        let hex = |digits| u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).expect("a code point");
        let (runs, extra) = columns.split_once('\t').unwrap_or((columns, ""));
        let runs = runs.split(' ').map(|run| run.split_once('-').unwrap_or((run, run)));
        let chars: Vec<char> = runs.flat_map(|(first, last)| hex(first)..=hex(last)).collect();
        let mut bytes: HashMap<char, u8> = (0..=255).rev().map(|byte| (chars[usize::from(byte)], byte)).collect();
        bytes.remove(&REPLACEMENT_CHARACTER);
        let pairs = extra.split(' ').filter_map(|pair| pair.split_once('='));
        bytes.extend(pairs.map(|(c, byte)| (hex(c), hex(byte) as u8)));
        let extends_ascii = (0..128).all(|byte| bytes.get(&char::from(byte)) == Some(&byte));
        Self { chars, bytes, extends_ascii }
    }

    fn byte(&self, c: char) -> Option<u8> {
        if c.is_ascii() && self.extends_ascii { Some(c as u8) } else { self.bytes.get(&c).copied() }
    }
}

/// Decodes bytes that may be cut anywhere.
pub struct Decoder {
    state: Decoding,
    replacement: char,
}

enum Decoding {
    Whatwg(encoding_rs::Decoder),
    /// UTF-16 that may start with a mark, until two bytes have come.
    Utf16 {
        default: Order,
        pending: Vec<u8>,
    },
    Utf32 {
        order: Option<Order>,
        started: bool,
        pending: Vec<u8>,
    },
    Bytes(&'static ByteTable),
}

impl Decoding {
    fn utf16(order: Order) -> Self {
        let encoding = if order == Order::Big { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
        Self::Whatwg(encoding.new_decoder_without_bom_handling())
    }
}

impl Decoder {
    pub(super) fn new(codec: Codec) -> Self {
        let state = match codec {
            Codec::Utf8 => Decoding::Whatwg(encoding_rs::UTF_8.new_decoder_without_bom_handling()),
            Codec::Utf16 { order, marked: false } => Decoding::utf16(order),
            Codec::Utf16 { order, marked: true } => Decoding::Utf16 { default: order, pending: Vec::new() },
            Codec::Utf32 { order, .. } => Decoding::Utf32 { order, started: false, pending: Vec::new() },
            Codec::Bytes(table) => Decoding::Bytes(table),
            Codec::Whatwg(encoding) => Decoding::Whatwg(encoding.new_decoder_without_bom_handling()),
        };
        Self { state, replacement: REPLACEMENT_CHARACTER }
    }

    /// Sets what malformed bytes become.
    pub fn replacing_with(self, replacement: char) -> Self {
        Self { replacement, ..self }
    }

    /// Appends the text of `bytes` to `output`. Nothing may follow the `last` piece.
    pub fn push(&mut self, mut bytes: &[u8], last: bool, output: &mut String) {
        let replacement = self.replacement;
        match &mut self.state {
            Decoding::Whatwg(decoder) => loop {
                let mut buffer = [0; 4096];
                let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, last);
                output.push_str(str::from_utf8(&buffer[..written]).expect("the decoder writes whole characters"));
                bytes = &bytes[read..];
                match result {
                    DecoderResult::InputEmpty => return,
                    DecoderResult::OutputFull => {}
                    DecoderResult::Malformed(..) => output.push(replacement),
                }
            },
            Decoding::Bytes(table) => {
                let chars = bytes.iter().map(|&byte| table.chars[usize::from(byte)]);
                output.extend(chars.map(|c| if c == REPLACEMENT_CHARACTER { replacement } else { c }));
            }
            Decoding::Utf16 { default, pending } => {
                pending.extend_from_slice(bytes);
                let (order, skip) = match pending[..] {
                    [0xFE, 0xFF, ..] => (Order::Big, 2),
                    [0xFF, 0xFE, ..] => (Order::Little, 2),
                    [] | [_] if !last => return,
                    _ => (*default, 0),
                };
                let pending = std::mem::take(pending);
                self.state = Decoding::utf16(order);
                self.push(&pending[skip..], last, output);
            }
            Decoding::Utf32 { order, started, pending } => {
                pending.extend_from_slice(bytes);
                for &unit in pending.as_chunks::<4>().0 {
                    let guess = if unit == [0xFF, 0xFE, 0, 0] { Order::Little } else { Order::Big };
                    let code = match order.get_or_insert(guess) {
                        Order::Big => u32::from_be_bytes(unit),
                        Order::Little => u32::from_le_bytes(unit),
                    };
                    if std::mem::replace(started, true) || code != MARK as u32 {
                        output.push(char::from_u32(code).unwrap_or(replacement));
                    }
                }
                pending.drain(..pending.len() / 4 * 4);
                if last && !pending.is_empty() {
                    output.push(replacement);
                }
            }
        }
    }
}

/// Encodes a text that comes in pieces.
pub struct Encoder {
    codec: Codec,
    whatwg: Option<encoding_rs::Encoder>,
    started: bool,
    /// What a single-byte set writes for a character that it lacks. In EBCDIC, Java's choice is no question mark.
    substitute: u8,
}

impl Encoder {
    pub(super) fn new(codec: Codec) -> Self {
        Self { codec, whatwg: None, started: false, substitute: b'?' }
    }

    /// Writes a question mark for a missing character in EBCDIC too.
    pub fn with_question_marks(mut self) -> Self {
        if let Codec::Bytes(table) = self.codec {
            self.substitute = table.byte('?').unwrap_or(self.substitute);
        }
        self
    }

    /// Appends the bytes of `text` to `output`. Nothing may follow the `last` piece.
    pub fn push(&mut self, text: &str, last: bool, output: &mut Vec<u8>) {
        if !self.started && !text.is_empty() {
            self.started = true;
            if matches!(self.codec, Codec::Utf16 { marked: true, .. } | Codec::Utf32 { marked: true, .. }) {
                self.push(MARK.encode_utf8(&mut [0; 4]), false, output);
            }
        }
        match self.codec {
            Codec::Utf8 => output.extend_from_slice(text.as_bytes()),
            Codec::Bytes(table) => output.extend(text.chars().map(|c| table.byte(c).unwrap_or(self.substitute))),
            Codec::Utf16 { order: Order::Big, .. } => output.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            Codec::Utf16 { .. } => output.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Codec::Utf32 { order: Some(Order::Little), .. } => {
                output.extend(text.chars().flat_map(|c| u32::from(c).to_le_bytes()));
            }
            Codec::Utf32 { .. } => output.extend(text.chars().flat_map(|c| u32::from(c).to_be_bytes())),
            Codec::Whatwg(encoding) => {
                push_whatwg(self.whatwg.get_or_insert_with(|| encoding.new_encoder()), text, last, output);
            }
        }
    }
}

fn push_whatwg(encoder: &mut encoding_rs::Encoder, mut text: &str, last: bool, output: &mut Vec<u8>) {
    loop {
        output.reserve(text.len() + 16);
        let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(text, output, last);
        text = &text[read..];
        match result {
            EncoderResult::InputEmpty => return,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(_) => output.push(b'?'),
        }
    }
}

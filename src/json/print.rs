//! JSON text as Jackson writes it.

use std::fmt::{self, Write};

use super::Value;
use crate::java::number::Double;

/// How JSON is laid out. The default is compact.
#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    /// Jackson's default pretty printer: a line for each member, with arrays kept on their line.
    pub pretty: bool,
    pub escapes: Escapes,
}

/// What is escaped besides quotes, backslashes and control characters.
#[derive(Debug, Clone, Copy, Default)]
pub enum Escapes {
    #[default]
    Nothing,
    /// Characters beyond U+FFFF, as when Jackson writes bytes rather than a string.
    Surrogates,
    NonAscii,
    /// Also `/` and U+007F, as Commons Text does.
    NonAsciiAndSlash,
}

impl Style {
    /// The style of Jackson writing straight to a FlowFile's content.
    pub fn content(pretty: bool) -> Self {
        Self { pretty, escapes: Escapes::Surrogates }
    }

    pub fn print(self, value: &Value) -> String {
        let mut out = String::with_capacity(128);
        self.value(value, 0, &mut out);
        out
    }

    fn value(self, value: &Value, level: usize, out: &mut String) {
        match value {
            Value::Null => out.push_str("null"),
            Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Value::Double(number) if number.is_finite() => _ = write!(out, "{}", Double(*number)),
            Value::Double(number) => self.string(&Double(*number).to_string(), out),
            Value::Big(digits) => out.push_str(digits),
            Value::String(text) => self.string(text, out),
            Value::Array(items) => {
                let space = if self.pretty { " " } else { "" };
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.extend([if index == 0 { "" } else { "," }, space]);
                    self.value(item, level, out);
                }
                out.extend([space, "]"]);
            }
            Value::Object(members) if members.is_empty() => out.push_str(if self.pretty { "{ }" } else { "{}" }),
            Value::Object(members) => {
                for (index, (key, member)) in members.iter().enumerate() {
                    out.push(if index == 0 { '{' } else { ',' });
                    self.new_line(level + 1, out);
                    self.string(key, out);
                    out.push_str(if self.pretty { " : " } else { ":" });
                    self.value(member, level + 1, out);
                }
                self.new_line(level, out);
                out.push('}');
            }
        }
    }

    /// Starts a line at this level of nesting, if the style is pretty.
    #[inline]
    pub fn new_line(self, level: usize, out: &mut String) {
        if self.pretty {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", level));
        }
    }

    /// Appends `text` as a JSON string.
    #[inline(always)]
    pub fn string(self, text: &str, out: &mut String) {
        if !matches!(self.escapes, Escapes::Nothing | Escapes::Surrogates) || !is_plain(text.as_bytes()) {
            return self.escaped_string(text, out);
        }
        out.push('"');
        out.push_str(text);
        out.push('"');
    }

    fn escaped_string(self, text: &str, out: &mut String) {
        // A character's first byte tells whether it is ASCII, and whether it lies beyond U+FFFF.
        let (from, also) = match self.escapes {
            Escapes::Nothing => (0xFF, b'"'),
            Escapes::Surrogates => (0xF0, b'"'),
            Escapes::NonAscii => (0x80, b'"'),
            Escapes::NonAsciiAndSlash => (0x7F, b'/'),
        };
        let special = |byte: u8| matches!(byte, ..0x20 | b'"' | b'\\') || byte >= from || byte == also;
        out.push('"');
        let mut rest = text;
        while let Some(at) = rest.bytes().position(special) {
            out.push_str(&rest[..at]);
            let mut chars = rest[at..].chars();
            chars.next().into_iter().for_each(|special| escape(special, out));
            rest = chars.as_str();
        }
        out.extend([rest, "\""]);
    }
}

/// Whether it has no quote, backslash, control character or character beyond U+FFFF, tested eight bytes at a time.
#[inline]
fn is_plain(bytes: &[u8]) -> bool {
    const ONES: u64 = u64::MAX / 0xFF;
    let Some(last) = bytes.last_chunk() else {
        return !bytes.iter().any(|byte| matches!(byte, ..0x20 | b'"' | b'\\' | 0xF0..));
    };
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let special = |chunk: &[u8; 8]| {
        let word = u64::from_le_bytes(*chunk);
        below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1) | below(!word, 0x10)
    };
    let is_plain = |chunk| special(chunk) & (ONES << 7) == 0;
    is_plain(last) && bytes.as_chunks().0.iter().all(is_plain)
}

/// Appends `text` as a JSON string.
pub fn quote(text: &str, out: &mut String) {
    Style::default().string(text, out);
}

fn escape(special: char, out: &mut String) {
    match special {
        '"' | '\\' | '/' => out.extend(['\\', special]),
        '\u{8}' => out.push_str("\\b"),
        '\t' => out.push_str("\\t"),
        '\n' => out.push_str("\\n"),
        '\u{c}' => out.push_str("\\f"),
        '\r' => out.push_str("\\r"),
        _ => {
            for unit in special.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04X}");
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Style::default().print(self))
    }
}

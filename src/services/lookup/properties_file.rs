//! Java's properties format.

use std::borrow::Cow;

use crate::java::text::from_utf16;
use crate::prelude::*;

/// Each key with its value, in the file's order.
pub fn parse(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text: Cow<str> = if is_malformed { encoding_rs::mem::decode_latin1(bytes) } else { text };
    let text = text.replace("\r\n", "\n");
    let (mut pairs, mut logical) = (Vec::new(), String::new());
    for (line, number) in text.split(['\n', '\r']).map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with(['#', '!']) {
            continue;
        }
        logical.push_str(line);
        if line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            logical.pop();
            continue;
        }
        let located = |cause| Error::data(format_args!("line {number}: {cause}"));
        pairs.push(pair(&std::mem::take(&mut logical)).map_err(located)?);
    }
    Ok(pairs)
}

fn pair(line: &str) -> Result<(String, String), &'static str> {
    let mut escaped = false;
    let end = line.find(|letter: char| {
        let ends_key = !escaped && (letter.is_whitespace() || matches!(letter, '=' | ':'));
        escaped = !escaped && letter == '\\';
        ends_key
    });
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    if ["include", "includeoptional"].iter().any(|word| key.eq_ignore_ascii_case(word)) {
        return Err("other files are not included; copy their lines into this one");
    }
    let rest = rest.trim_start();
    Ok((unescape(key)?, unescape(rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start())?))
}

/// As in Commons Configuration, a backslash that starts no known escape stays.
fn unescape(text: &str) -> Result<String, &'static str> {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = match escaped.bytes().next() {
            Some(b'u') => {
                let unit = escaped.get(1..5).and_then(|digits| u16::from_str_radix(digits, 16).ok());
                (unit.ok_or("\\u is not followed by four hexadecimal digits")?, 5)
            }
            Some(b'n') => (b'\n'.into(), 1),
            Some(b'r') => (b'\r'.into(), 1),
            Some(b't') => (b'\t'.into(), 1),
            Some(b'f') => (0x0C, 1),
            Some(b'b') => (0x08, 1),
            Some(mark) if b":#=!\\'\" ".contains(&mark) => (mark.into(), 1),
            _ => (b'\\'.into(), 0),
        };
        units.push(unit);
        rest = &escaped[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(from_utf16(&units))
}

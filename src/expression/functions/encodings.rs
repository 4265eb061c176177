//! Escaping for JSON, XML, HTML, CSV and URLs, and Base64.

use std::fmt::Write;

use super::entities::{Entities, HTML3, HTML4, XML};
use super::prelude::*;
use crate::java::base64;

macro_rules! coder {
    ($name:literal, $null:expr, $code:expr) => {
        Function::new($name, &[], Type::String, |subject, _| map_text_or(subject, $null, $code))
    };
}

pub const FUNCTIONS: &[Function] = &[
    coder!("escapeJson", "", |text| escape(text, escape_json)),
    coder!("escapeXml", "", |text| escape(text, escape_xml)),
    coder!("escapeHtml3", "", |text| escape(text, |letter, out| escape_entity(HTML3, letter, out))),
    coder!("escapeHtml4", "", |text| escape(text, |letter, out| escape_entity(HTML4, letter, out))),
    coder!("escapeCsv", "", |text| Ok(Text::from(text::escape_csv(text)))),
    coder!("unescapeJson", "", |text| unescape(text, '\\', unescape_json)),
    coder!("unescapeXml", "", |text| unescape(text, '&', |rest, out| unescape_entity(XML, rest, out))),
    coder!("unescapeHtml3", "", |text| unescape(text, '&', |rest, out| unescape_entity(HTML3, rest, out))),
    coder!("unescapeHtml4", "", |text| unescape(text, '&', |rest, out| unescape_entity(HTML4, rest, out))),
    coder!("unescapeCsv", "", |text| Ok(Text::from(text::unescape_csv(text)))),
    coder!("urlEncode", Value::Null, |text| escape(text, url_encode)),
    coder!("urlDecode", Value::Null, url_decode),
    coder!("base64Encode", Value::Null, |text| Ok(base64::encode(text.as_bytes()))),
    coder!("base64Decode", Value::Null, base64_decode),
];

fn base64_decode(text: &str) -> Result<Text> {
    let bytes = base64::decode(text.as_bytes());
    Ok(String::from_utf8_lossy(&bytes.ok_or_else(|| EvalError::new("the subject is not Base64"))?).into())
}

pub fn escape(text: &str, write: impl Fn(char, &mut String) -> std::fmt::Result) -> Result<String> {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        write(letter, &mut escaped).map_err(EvalError::new)?;
        check_size(escaped.len())?;
    }
    Ok(escaped)
}

fn escape_json(letter: char, out: &mut String) -> std::fmt::Result {
    match letter {
        '"' | '\\' | '/' => write!(out, "\\{letter}"),
        '\u{8}' => out.write_str("\\b"),
        '\u{c}' => out.write_str("\\f"),
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        ' '..='~' => out.write_char(letter),
        _ => letter.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04X}")),
    }
}

fn escape_xml(letter: char, out: &mut String) -> std::fmt::Result {
    match letter {
        // XML 1.0 has no way to write these.
        '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => Ok(()),
        '\u{7f}'..='\u{84}' | '\u{86}'..='\u{9f}' => write!(out, "&#{};", u32::from(letter)),
        _ => escape_entity(XML, letter, out),
    }
}

fn escape_entity(entities: Entities, letter: char, out: &mut String) -> std::fmt::Result {
    match entities.binary_search_by_key(&u32::from(letter), |&(code, _)| code.into()) {
        Ok(index) => write!(out, "&{};", entities[index].1),
        Err(_) => out.write_char(letter),
    }
}

fn url_encode(letter: char, out: &mut String) -> std::fmt::Result {
    match letter {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '.' | '-' | '*' | '_' => out.write_char(letter),
        ' ' => out.write_char('+'),
        _ => percent_encode(letter, out),
    }
}

pub fn percent_encode(letter: char, out: &mut String) -> std::fmt::Result {
    letter.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(out, "%{byte:02X}"))
}

fn url_decode(text: &str) -> Result<Text> {
    let spaced = text.replace('+', " ");
    let mut pieces = spaced.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.ok_or_else(|| EvalError::new("a % is not followed by two hexadecimal digits"))?);
        bytes.extend(&piece.as_bytes()[2..]);
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Hands what follows each sign to `read`, which says how many bytes it used. The output is UTF-16, because two
/// escapes may be the halves of one character.
fn unescape(text: &str, sign: char, read: impl Fn(&str, &mut Vec<u16>) -> Result<usize>) -> Result<String> {
    let (mut units, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((plain, escaped)) = rest.split_once(sign) {
        units.extend(plain.encode_utf16());
        rest = &escaped[read(escaped, &mut units)?..];
    }
    units.extend(rest.encode_utf16());
    Ok(text::from_utf16(&units))
}

fn unescape_json(rest: &str, out: &mut Vec<u16>) -> Result<usize> {
    let (unit, used) = match rest.as_bytes() {
        [first @ b'0'..=b'7', ..] => {
            let digits =
                rest.bytes().take(if *first < b'4' { 3 } else { 2 }).take_while(|digit| matches!(digit, b'0'..=b'7'));
            digits.fold((0, 0), |(unit, used), digit| (unit * 8 + u16::from(digit - b'0'), used + 1))
        }
        [b'u', ..] => {
            let digits = rest.trim_start_matches('u');
            let digits = digits.strip_prefix('+').unwrap_or(digits);
            let unit = digits.get(..4).and_then(|digits| u16::from_str_radix(digits, 16).ok());
            let unit = unit.ok_or_else(|| EvalError::new("a \\u is not followed by four hexadecimal digits"))?;
            (unit, rest.len() - digits.len() + 4)
        }
        [b'b', ..] => (8, 1),
        [b't', ..] => (9, 1),
        [b'n', ..] => (10, 1),
        [b'f', ..] => (12, 1),
        [b'r', ..] => (13, 1),
        [b'\\', ..] => (b'\\'.into(), 1),
        _ => return Ok(0),
    };
    out.push(unit);
    Ok(used)
}

fn unescape_entity(entities: Entities, rest: &str, out: &mut Vec<u16>) -> Result<usize> {
    let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let name = &rest[..length];
    let code = match name.as_bytes() {
        _ if !rest[length..].starts_with(';') => None,
        [b'#', b'x' | b'X', ..] => i32::from_str_radix(&name[2..], 16).ok(),
        [b'#', ..] => name[1..].parse().ok(),
        _ => entities.iter().find(|(_, known)| *known == name).map(|&(code, _)| code.into()),
    };
    let Some(code) = code else {
        out.push(b'&'.into());
        return Ok(0);
    };
    match (u16::try_from(code), char::from_u32(code.cast_unsigned())) {
        (Ok(unit), _) => out.push(unit),
        (_, Some(letter)) => out.extend_from_slice(letter.encode_utf16(&mut [0; 2])),
        _ => return Err(EvalError::expected("a character of Unicode", name)),
    }
    Ok(length + 1)
}

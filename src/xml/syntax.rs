//! The characters of XML 1.0.

pub fn is_char(character: char) -> bool {
    !matches!(character, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}

/// The first character that no document may hold.
#[inline]
pub fn forbidden_in(text: &str) -> Option<char> {
    let suspect = text.bytes().fold(false, |found, byte| found | (byte < b' ' && byte != b'\n') | (byte == 0xEF));
    if suspect { text.chars().find(|character| !is_char(*character)) } else { None }
}

pub fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
}

#[inline]
pub fn is_name(name: &str) -> bool {
    let follows =
        |c| starts_name(c) || matches!(c, '-' | '.' | '0'..='9' | '\u{B7}' | '\u{300}'..='\u{36F}' | '‿' | '⁀');
    name.starts_with(starts_name) && name.chars().all(follows)
}

#[inline]
fn starts_name(character: char) -> bool {
    matches!(character,
        'a'..='z' | 'A'..='Z' | '_' | ':' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}' | '\u{2070}'..='\u{218F}'
        | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
        | '\u{10000}'..='\u{EFFFF}')
}

/// A name without its prefix.
pub fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

/// Whether an attribute of this name declares a namespace.
pub fn is_declaration(name: &str) -> bool {
    name == "xmlns" || name.starts_with("xmlns:")
}

/// Appends text, with `&`, `<`, `>`, a carriage return and any of `also` as references.
pub fn escape(text: &str, also: &[u8], out: &mut String) {
    let mut run = 0;
    for (at, byte) in text.bytes().enumerate() {
        let reference = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'\r' => "&#13;",
            b'"' if also.contains(&byte) => "&quot;",
            b'\'' if also.contains(&byte) => "&apos;",
            b'\n' if also.contains(&byte) => "&#10;",
            b'\t' if also.contains(&byte) => "&#9;",
            _ => continue,
        };
        out.push_str(&text[run..at]);
        out.push_str(reference);
        run = at + 1;
    }
    out.push_str(&text[run..]);
}

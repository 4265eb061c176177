//! Finds the `${...}` in a text, and applies NiFi's rules for dollars and backslashes to what lies around them.

use std::ops::Range;

/// Where the expressions are. One that is never closed is plain text.
pub fn expressions(text: &str) -> Vec<Range<usize>> {
    braced(text, false)
}

/// Where the escaped expressions are, such as `$${a}`, with all their dollars.
pub fn escapes(text: &str) -> Vec<Range<usize>> {
    braced(text, true)
}

fn braced(text: &str, escaped: bool) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let (mut start, mut depth, mut dollars) = (0, 0_usize, 0);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if depth > 0 && text[at + 1..].starts_with(['\'', '"', '\\']) => drop(bytes.next()),
            b'\'' | b'"' if depth > 0 => {
                while let Some((_, inner)) = bytes.next().filter(|&(_, inner)| inner != byte) {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            b'{' if depth > 0 => depth += 1,
            b'{' if text.as_bytes()[..at].ends_with(b"$") && (dollars % 2 == 0) == escaped => {
                (start, depth) = (at - if escaped { dollars } else { 1 }, 1);
            }
            b'}' if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    ranges.push(start..at + 1);
                    dollars = 0;
                }
            }
            _ => {}
        }
        dollars = match byte {
            b'$' => dollars + 1,
            b'{' | b'}' | b'\\' => dollars,
            _ => 0,
        };
    }
    ranges
}

/// Rewrites each range with one function, and the text between them with another.
pub fn rewrite(text: &str, ranges: &[Range<usize>], inside: fn(&str) -> String, between: fn(&str) -> String) -> String {
    let (mut rewritten, mut done) = (String::new(), 0);
    for range in ranges {
        rewritten += &between(&text[done..range.start]);
        rewritten += &inside(&text[range.clone()]);
        done = range.end;
    }
    rewritten + &between(&text[done..])
}

/// Turns each `$$` before the first brace into `$`.
pub fn halve_leading_dollars(text: &str) -> String {
    let (head, tail) = text.split_at(text.find('{').unwrap_or(text.len()));
    head.replace("$$", "$") + tail
}

/// Turns each `$$` at the end into `$`.
pub fn halve_trailing_dollars(text: &str) -> &str {
    &text[..text.len() - (text.len() - text.trim_end_matches('$').len()) / 2]
}

/// Turns each `$$` that leads up to a brace into `$`.
pub fn halve_dollars_before_braces(text: &str) -> String {
    let pieces = text.split_inclusive('{').map(|piece| match piece.strip_suffix('{') {
        Some(head) => [halve_trailing_dollars(head), "{"],
        None => [piece, ""],
    });
    pieces.flatten().collect()
}

/// The second of NiFi's two passes over the backslashes of a string. The lexer makes the first.
pub fn resolve_backslashes(text: &str) -> String {
    let mut resolved = String::with_capacity(text.len());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            resolved.push(letter);
            continue;
        }
        match letters.next() {
            Some('n') => resolved.push('\n'),
            Some('r') => resolved.push('\r'),
            Some('\\') => resolved.push('\\'),
            Some(other) => resolved.extend(['\\', other]),
            None => {}
        }
    }
    resolved
}

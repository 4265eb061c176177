//! Java's strings: UTF-16 lengths and indexes, its ideas of white space and case, and the order of its hash tables.

use std::borrow::Cow;
use std::cmp::Ordering;

/// `String.length()`.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// `String.substring(start, end)`, or `None` where that throws. Half of a surrogate pair becomes `?`, as it does
/// when Java writes it out.
pub fn substring(text: &str, start: usize, end: usize) -> Option<Cow<'_, str>> {
    if text.is_ascii() {
        return text.get(start..end).map(Cow::Borrowed);
    }
    let units: Vec<u16> = text.encode_utf16().collect();
    Some(from_utf16(units.get(start..end)?).into())
}

/// Text from UTF-16 units, with `?` for half of a surrogate pair.
pub fn from_utf16(units: &[u16]) -> String {
    char::decode_utf16(units.iter().copied()).map(|decoded| decoded.unwrap_or('?')).collect()
}

/// `String.trim()`, which removes spaces and control characters.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

/// `Character.isWhitespace`, which leaves out the spaces that do not break.
pub fn is_whitespace(letter: char) -> bool {
    match letter {
        '\u{1c}'..='\u{1f}' => true,
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => letter.is_whitespace(),
    }
}

/// `String.isBlank()`.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_whitespace)
}

/// `String.equalsIgnoreCase`, which compares character by character, so that `ß` is not `SS`.
pub fn equals_ignore_case(left: &str, right: &str) -> bool {
    fn fold(letter: char) -> Option<char> {
        let mut upper = letter.to_uppercase();
        if upper.len() == 1 { upper.next()? } else { letter }.to_lowercase().next()
    }
    left.chars().map(fold).eq(right.chars().map(fold))
}

/// `String.compareTo`, the order of a `TreeMap`.
pub fn compare(left: &str, right: &str) -> Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

/// `String.split` on a literal separator, which drops the empty pieces at the end.
pub fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut pieces: Vec<&str> = text.split(separator).skip(usize::from(separator.is_empty())).collect();
    while !text.is_empty() && pieces.last() == Some(&"") {
        pieces.pop();
    }
    pieces
}

/// Commons Text's `escapeCsv`, which quotes only where it must.
pub fn escape_csv(text: &str) -> Cow<'_, str> {
    if text.contains([',', '"', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

/// Commons Text's `unescapeCsv`.
pub fn unescape_csv(text: &str) -> Cow<'_, str> {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.map_or(text.into(), |inner| inner.replace("\"\"", "\"").into())
}

/// `String.hashCode()`.
pub fn hash_code(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// Reorders distinct items, given in the order of their insertion, as a `new HashMap<>()` or `new HashSet<>()` iterates them.
pub fn hash_order<T>(items: &mut [T], key: impl Fn(&T) -> &str) {
    hash_order_with_capacity(items, 16, key);
}

/// As [`hash_order`], for a table made with an initial capacity.
pub fn hash_order_with_capacity<T>(items: &mut [T], capacity: usize, key: impl Fn(&T) -> &str) {
    hash_order_by(items, capacity, |item| hash_code(key(item)));
}

/// As [`hash_order_with_capacity`], for keys that are not strings.
pub fn hash_order_by<T>(items: &mut [T], capacity: usize, hash: impl Fn(&T) -> i32) {
    // A table doubles when it is more than three quarters full.
    let buckets = capacity.max((items.len() * 4).div_ceil(3)).next_power_of_two();
    items.sort_by_cached_key(|item| {
        let hash = hash(item).cast_unsigned();
        (hash ^ (hash >> 16)) as usize & (buckets - 1)
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_utf16_units() {
        assert_eq!(length("é😀"), 3);
        assert_eq!(substring("é😀x", 1, 3).as_deref(), Some("😀"));
        assert_eq!(substring("é😀x", 2, 4).as_deref(), Some("?x"));
        assert_eq!(substring("abc", 2, 1), None);
        assert_eq!(compare("😀", "\u{ffff}"), Ordering::Less);
    }

    #[test]
    fn splits_as_java_does() {
        assert_eq!(split(",a,,b,,", ","), ["", "a", "", "b"]);
        assert_eq!(split("", ","), [""]);
        assert_eq!(split("ab", ""), ["a", "b"]);
    }

    #[test]
    fn orders_as_a_hash_map_does() {
        assert_eq!(hash_code("hello"), 99_162_322);
        let mut names = ["uuid", "filename", "path"];
        hash_order(&mut names, |name| name);
        assert_eq!(names, ["path", "filename", "uuid"]);
    }
}

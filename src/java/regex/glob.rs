//! The globs of `java.nio.file`, for one file name.

use super::{Regex, Result};

/// Reads `*`, `?`, `[a-c]`, `[!a]`, `{one,other}` and a backslash before any of them.
pub fn from_glob(glob: &str) -> Result<Regex> {
    let (mut pattern, mut in_class, mut in_group) = (String::from("(?s)"), false, false);
    let mut letters = glob.chars().peekable();
    while let Some(letter) = letters.next() {
        let literal = |letter: char| format!(r"\x{{{:x}}}", u32::from(letter));
        let piece = match (letter, in_class) {
            ('[', false) if letters.next_if_eq(&'!').is_some() => "[^".into(),
            ('[', false) | (']' | '-', true) => letter.into(),
            (_, true) => literal(letter),
            ('*', _) => ".*".into(),
            ('?', _) => ".".into(),
            ('{', _) => "(?:".into(),
            (',', _) if in_group => "|".into(),
            ('}', _) if in_group => ")".into(),
            ('\\', _) => literal(letters.next().unwrap_or(letter)),
            _ => literal(letter),
        };
        pattern += &piece;
        in_group = if in_group { in_class || letter != '}' } else { !in_class && letter == '{' };
        in_class = if in_class { letter != ']' } else { letter == '[' };
    }
    Regex::new(&pattern)
}

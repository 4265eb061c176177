//! Functions of text. Positions count UTF-16 units from 1, as in Java.

use super::{Compiled, Function, long, text};
use crate::java::regex::Regex;
use crate::java::text::{length, substring};
use crate::record::Value;
use crate::sql::types::Type;
use crate::sql::{Error, Result};

const TEXT: Type = Type::TEXT;
const INT: Type = Type::INT;
/// The most bytes in a text that `REPLACE` makes.
const MAX_SIZE: usize = 256 << 20;

/// What `[:ALPHA:]` and its like stand for in `SIMILAR TO`.
const CLASSES: [(&str, &str); 7] = [
    ("ALPHA", "a-zA-Z"),
    ("UPPER", "A-Z"),
    ("LOWER", "a-z"),
    ("DIGIT", "0-9"),
    ("ALNUM", "a-zA-Z0-9"),
    ("SPACE", " "),
    ("WHITESPACE", "\\s"),
];

pub fn find(name: &str, types: &[Type]) -> Option<Function> {
    let count = types.len();
    let same = || types.first().filter(|kind| kind.is_text()).cloned().unwrap_or(TEXT);
    let size = |size: usize| Ok(Value::Int(size as i32));
    Some(match (name, count) {
        ("||", 2) => {
            let kind = if let [Type::Char(a), Type::Char(b)] = types { Type::Char(a + b) } else { TEXT };
            Function::new(&[TEXT, TEXT], kind, |x| Ok([text(&x[0]), text(&x[1])].concat().into()))
        }
        ("UPPER", 1) => Function::new(&[TEXT], same(), |x| Ok(text(&x[0]).to_uppercase().into())),
        ("LOWER", 1) => Function::new(&[TEXT], same(), |x| Ok(text(&x[0]).to_lowercase().into())),
        ("INITCAP", 1) => Function::new(&[TEXT], same(), |x| Ok(capitalize(text(&x[0])).into())),
        ("CHAR_LENGTH" | "CHARACTER_LENGTH", 1) => Function::new(&[TEXT], INT, move |x| size(length(text(&x[0])))),
        ("OCTET_LENGTH", 1) => Function::new(&[TEXT], INT, move |x| size(text(&x[0]).chars().count())),
        ("ASCII", 1) => {
            Function::new(&[TEXT], INT, move |x| size(text(&x[0]).chars().next().map_or(0, |c| c as usize)))
        }
        ("SUBSTRING", 2 | 3) => Function::new(&[TEXT, INT, INT][..count], TEXT, |x| match x.get(2).map(long) {
            Some(..0) => Err(Error::data("the length of a SUBSTRING is negative")),
            size => Ok(slice(text(&x[0]), long(&x[1]), size.map_or(i64::MAX, |size| long(&x[1]) + size)).into()),
        }),
        // The names in braces are reached only through JDBC's escapes.
        ("{LEFT}", 2) => Function::new(&[TEXT, INT], TEXT, |x| Ok(slice(text(&x[0]), 1, long(&x[1]) + 1).into())),
        ("{RIGHT}", 2) => Function::new(&[TEXT, INT], TEXT, |x| {
            Ok(slice(text(&x[0]), length(text(&x[0])) as i64 - long(&x[1]) + 1, i64::MAX).into())
        }),
        ("{LTRIM}", 1) => Function::new(&[TEXT], TEXT, |x| Ok(text(&x[0]).trim_start_matches(' ').into())),
        ("{RTRIM}", 1) => Function::new(&[TEXT], TEXT, |x| Ok(text(&x[0]).trim_end_matches(' ').into())),
        ("OVERLAY", 3 | 4) => Function::new(&[TEXT, TEXT, INT, INT][..count], TEXT, |x| {
            let (whole, part, start) = (text(&x[0]), text(&x[1]), long(&x[2]));
            let end = start + x.get(3).map_or(length(part) as i64, long);
            Ok(format!("{}{part}{}", slice(whole, 1, start), slice(whole, end, i64::MAX)).into())
        }),
        ("POSITION", 2 | 3) => Function::new(&[TEXT, TEXT, INT][..count], INT, move |x| {
            let start = x.get(2).map_or(1, long).max(1);
            let rest = slice(text(&x[1]), start, i64::MAX);
            size(rest.find(text(&x[0])).map_or(0, |at| start as usize + length(&rest[..at])))
        }),
        ("REPLACE", 3) => Function::new(&[TEXT, TEXT, TEXT], TEXT, |x| match [0, 1, 2].map(|at| text(&x[at])) {
            [_, "", _] => Ok(x[0].clone()),
            [whole, old, new] if whole.matches(old).count() * new.len() <= MAX_SIZE => {
                Ok(whole.replace(old, new).into())
            }
            _ => Err(Error::data("the result of REPLACE is too long")),
        }),
        ("TRIM", 3) => Function::new(&[TEXT, TEXT, TEXT], TEXT, |x| match [0, 1, 2].map(|at| text(&x[at])) {
            [.., unwanted] if length(unwanted) != 1 => Err(Error::data("TRIM takes off one character, not several")),
            [whole, "LEADING", unwanted] => Ok(whole.trim_start_matches(unwanted).into()),
            [whole, "TRAILING", unwanted] => Ok(whole.trim_end_matches(unwanted).into()),
            [whole, _, unwanted] => Ok(whole.trim_start_matches(unwanted).trim_end_matches(unwanted).into()),
        }),
        ("LIKE" | "SIMILAR TO", 2 | 3) => {
            let (similar, patterns) = (name != "LIKE", Compiled::new());
            Function::new(&[TEXT, TEXT, TEXT][..count], Type::Boolean, move |x| {
                let (pattern, escape) = (text(&x[1]), x.get(2).map(text));
                let with_escape = escape.map(|escape| format!("{escape}{pattern}"));
                let regex =
                    patterns.get(with_escape.as_deref().unwrap_or(pattern), || compile(pattern, escape, similar))?;
                Ok(regex.matches(text(&x[0])).map_err(Error::data)?.into())
            })
        }
        _ => return None,
    })
}

/// From one position up to another, either of which may lie outside the text.
fn slice(text: &str, start: i64, end: i64) -> String {
    let [start, end] = [start, end].map(|position| (position - 1).clamp(0, length(text) as i64) as usize);
    substring(text, start, end.max(start)).unwrap_or_default().into()
}

/// As in Calcite, a word is made of ASCII letters and digits.
fn capitalize(text: &str) -> String {
    let mut within = false;
    let change = |letter: char| match std::mem::replace(&mut within, letter.is_ascii_alphanumeric()) {
        true => letter.to_ascii_lowercase(),
        false => letter.to_ascii_uppercase(),
    };
    text.chars().map(change).collect()
}

fn compile(pattern: &str, escape: Option<&str>, similar: bool) -> Result<Regex> {
    if escape.is_some_and(|escape| length(escape) != 1) {
        return Err(Error::data("ESCAPE takes one character"));
    }
    let escape = escape.and_then(|escape| escape.chars().next());
    let literal = |letter: char| format!("\\x{{{:x}}}", u32::from(letter));
    let (mut regex, mut letters) = (String::from("(?s)"), pattern.chars());
    while let Some(letter) = letters.next() {
        let class = || {
            let (name, rest) = letters.as_str().strip_prefix(':')?.split_once(":]")?;
            CLASSES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, members)| (members, rest))
        };
        if let Some((members, rest)) = (similar && letter == '[').then(class).flatten() {
            regex += members;
            letters = rest.chars();
            continue;
        }
        match letter {
            _ if Some(letter) == escape => {
                regex += &literal(letters.next().ok_or_else(|| Error::data("a pattern ends in its ESCAPE"))?);
            }
            '%' => regex += ".*",
            '_' => regex.push('.'),
            _ if letter.is_ascii_alphanumeric() || similar && "[]()|^-+*?{},.".contains(letter) => regex.push(letter),
            _ => regex += &literal(letter),
        }
    }
    Regex::new(&regex).map_err(Error::data)
}

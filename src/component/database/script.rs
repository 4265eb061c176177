//! The little that must be understood of SQL's text: where statements end, and what is a parameter or a name.

use std::sync::LazyLock;

use regex::Regex;

use crate::component::{Error, Expr, Result};
use crate::expression::Context;
use crate::flowfile::Text;

/// How a database quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lexicon {
    Standard,
    /// It has `$tag$` and `E'...'` too.
    PostgreSql,
    /// It has backticks, and backslashes in every string.
    MySql,
}

impl Lexicon {
    pub fn quote(self, name: &str) -> String {
        match self {
            Self::MySql => format!("`{}`", name.replace('`', "``")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    pub fn literal(self, text: &str) -> String {
        let text = text.replace('\'', "''");
        match self {
            Self::MySql => format!("'{}'", text.replace('\\', "\\\\")),
            // This form means the same whatever `standard_conforming_strings` is.
            Self::PostgreSql if text.contains('\\') => format!("E'{}'", text.replace('\\', "\\\\")),
            _ => format!("'{text}'"),
        }
    }
}

/// Each statement, as the pieces of text around its parameters. Only PostgreSQL's statements are told apart, and
/// there `??` stands for a question mark.
pub fn scan(sql: &str, lexicon: Lexicon) -> Vec<Vec<String>> {
    let is_postgres = lexicon == Lexicon::PostgreSql;
    let (mut statements, mut pieces, mut piece) = (Vec::new(), Vec::new(), String::new());
    let (mut at, mut depth) = (0, 0);
    while let Some(c) = sql[at..].chars().next() {
        let (before, rest) = sql.split_at(at);
        let through = |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |to| start + to + end.len());
        let length = match c {
            '\'' | '"' | '`' => {
                let is_extended = is_postgres && c == '\'' && is_escape_prefix(before);
                quoted_length(rest, is_extended || lexicon == Lexicon::MySql && c != '`')
            }
            '-' if rest.starts_with("--") => through(2, "\n"),
            '#' if lexicon == Lexicon::MySql => through(1, "\n"),
            '/' if rest.starts_with("/*") => through(2, "*/"),
            '$' if is_postgres && !before.ends_with(is_in_name) => {
                dollar_tag(rest).map_or(1, |tag| through(tag.len(), tag))
            }
            '?' if is_postgres && rest.starts_with("??") => 2,
            other => other.len_utf8(),
        };
        depth += i32::from(c == '(') - i32::from(c == ')');
        match &rest[..length] {
            "??" => piece.push('?'),
            "?" => pieces.push(std::mem::take(&mut piece)),
            ";" if is_postgres && depth == 0 => {
                pieces.push(std::mem::take(&mut piece));
                statements.push(std::mem::take(&mut pieces));
            }
            text => piece.push_str(text),
        }
        at += length;
    }
    if statements.is_empty() || !pieces.is_empty() || !piece.trim().is_empty() {
        pieces.push(piece);
        statements.push(pieces);
    }
    statements
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_escape_prefix(before: &str) -> bool {
    before.strip_suffix(['e', 'E']).is_some_and(|before| !before.ends_with(is_in_name))
}

fn dollar_tag(text: &str) -> Option<&str> {
    let end = 1 + text[1..].find(|c| !is_in_name(c))?;
    (text[end..].starts_with('$') && !text[1..].starts_with(|c: char| c.is_ascii_digit())).then(|| &text[..=end])
}

fn quoted_length(text: &str, backslashes: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if backslashes => at += 2,
            byte if byte == bytes[0] && bytes.get(at + 1) == Some(&byte) => at += 2,
            byte if byte == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// Splits a property's statements as NiFi does: at each semicolon, even a quoted one, that has no backslash before it.
pub fn separate(script: &str) -> Vec<String> {
    let mut statements = vec![String::new()];
    for part in script.split(';') {
        let last = statements.len() - 1;
        match part.strip_suffix('\\') {
            Some(escaped) => statements[last].extend([escaped, ";"]),
            None => {
                statements[last].push_str(part);
                statements.push(String::new());
            }
        }
    }
    statements.iter().map(|statement| statement.trim().to_owned()).filter(|statement| !statement.is_empty()).collect()
}

/// The items of a list with commas.
pub fn listed(text: Option<&str>) -> Vec<&str> {
    text.unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_in_name)
}

/// Evaluates a property that becomes a table's name in a statement. What attributes give must be no more than a name.
pub fn check_name<'a>(property: &Expr<Text>, input: impl Into<Context<'a>>) -> Result<Text> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let part = r#"(?:[\w$]+|"[\w $.-]+"|`[\w $.-]+`|\[[\w $.-]+\])"#;
        Regex::new(&format!(r"^{part}(?:\.{part})*$")).expect("the pattern is valid")
    });
    let name = Text::clone(&*property.eval_with(input)?);
    if property.constant().is_none() && !NAME.is_match(&name) {
        return Err(Error::data(format_args!("Table Name gives {name:?}, which is not the name of a table")));
    }
    Ok(name)
}

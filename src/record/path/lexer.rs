//! The tokens of a RecordPath.

use super::SyntaxError;
use crate::flowfile::Text;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'t> {
    Symbol(&'static str),
    Name(&'t str),
    Number(i64),
    Quoted(Text),
    End,
}

/// Each comes before any that it starts with.
const SYMBOLS: [&str; 16] = ["//", "/", "[", "]", "(", ")", ",", "..", ".", "*", "<=", "<", ">=", ">", "=", "!="];

/// Each token with the offset at which it starts. The last is `End`.
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, usize)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_ascii_start();
        let offset = text.len() - rest.len();
        if rest.is_empty() {
            tokens.push((Token::End, offset));
            return Ok(tokens);
        }
        let (token, length) = token(rest).map_err(|problem| malformed(text, offset, problem))?;
        tokens.push((token, offset));
        rest = &rest[length..];
    }
}

pub fn malformed(text: &str, offset: usize, problem: impl Into<String>) -> SyntaxError {
    SyntaxError::Malformed { problem: problem.into(), column: text[..offset].chars().count() + 1 }
}

fn token(rest: &str) -> Result<(Token<'_>, usize), &'static str> {
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    match rest.as_bytes()[0] {
        quote @ (b'\'' | b'"') => quoted(rest, quote.into()),
        b'-' | b'0'..=b'9' => {
            let length = 1 + rest[1..].bytes().take_while(u8::is_ascii_digit).count();
            Ok((Token::Number(rest[..length].parse().map_err(|_| "expected a whole number of 64 bits")?), length))
        }
        b'?' => Err("unexpected `?`"),
        _ => {
            let length = rest.find(|letter| "/[]*\"',\t\r\n=?<> ()".contains(letter)).unwrap_or(rest.len());
            Ok((Token::Name(&rest[..length]), length))
        }
    }
}

/// A backslash that is no escape stays, and so do both of a pair, which suits regular expressions.
fn quoted(rest: &str, quote: char) -> Result<(Token<'_>, usize), &'static str> {
    let mut text = String::new();
    let mut letters = rest.char_indices().skip(1);
    while let Some((offset, letter)) = letters.next() {
        match letter {
            '\n' | '\r' | '\t' => return Err(r"a line break or a tab must be written \n, \r or \t in the text"),
            '\\' => match letters.next().map(|(_, escaped)| escaped) {
                Some(quote @ ('\'' | '"')) => text.push(quote),
                Some('n') => text.push('\n'),
                Some('r') => text.push('\r'),
                Some('t') => text.push('\t'),
                Some(other) => text.extend(['\\', other]),
                None => break,
            },
            _ if letter == quote => return Ok((Token::Quoted(text.into()), offset + 1)),
            _ => text.push(letter),
        }
    }
    Err("no quote closes the text")
}

//! Cuts one `${...}` into tokens.

use super::ParseError;
use super::error::excerpt;

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    /// Punctuation, or a character that has no place in an expression.
    Sign(char),
    /// A function, a bare attribute's name, `true`, `false` or `null`.
    Word(&'a str),
    Number(&'a str),
    /// With its quotes removed. Its doubled backslashes are still doubled.
    Quoted(String),
    Parameter(&'a str),
    End,
}

pub struct Lexer<'a> {
    pub token: Token<'a>,
    /// Where the token starts.
    pub column: usize,
    source: &'a str,
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, column: usize) -> Result<Self, ParseError> {
        let mut lexer = Self { token: Token::End, column, source: "", rest: text };
        lexer.advance()?;
        Ok(lexer)
    }

    /// Moves on, and returns the token that it leaves.
    pub fn advance(&mut self) -> Result<Token<'a>, ParseError> {
        let start = skip_blanks(self.rest);
        self.column += self.source.chars().count() + self.rest[..self.rest.len() - start.len()].chars().count();
        let (token, length) = read(start).map_err(|expected| {
            self.source = start;
            self.unexpected(expected)
        })?;
        (self.source, self.rest) = start.split_at(length);
        Ok(std::mem::replace(&mut self.token, token))
    }

    /// Moves on if the token is this sign.
    pub fn accept(&mut self, sign: char) -> Result<bool, ParseError> {
        Ok(self.token == Token::Sign(sign) && self.advance().map(|_| true)?)
    }

    pub fn expect(&mut self, sign: char, expected: &'static str) -> Result<(), ParseError> {
        if self.accept(sign)? { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    pub fn unexpected(&self, expected: &'static str) -> ParseError {
        let found = if self.source.is_empty() { "the end".to_owned() } else { excerpt(self.source) };
        ParseError::Syntax { expected, found, column: self.column }
    }
}

/// Skips white space and comments.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n']);
        let comment = text.strip_prefix('#').and_then(|comment| comment.strip_prefix(|first| first != '{'));
        match comment.and_then(|comment| comment.split_once('\n')) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// The first token and its length, or else what was expected. The longest reading wins.
fn read(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let Some(first) = text.chars().next() else {
        return Ok((Token::End, 0));
    };
    let word = text.find(|letter| "${}()[],:;/*' \t\r\n".contains(letter)).unwrap_or(text.len());
    let number = number_length(text);
    Ok(match first {
        '#' if text.starts_with("#{") => {
            let close = text.find('}').filter(|&close| close > 2).ok_or("a parameter's name")?;
            let name = &text[2..close];
            let unquoted = ['\'', '"'].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote));
            (Token::Parameter(unquoted.unwrap_or(name)), close + 1)
        }
        '#' => return Err("a comment that ends with its line"),
        '\'' | '"' => match quoted(text, first).ok_or("a closing quote, with no tab or line break before it")? {
            (_, length) if length < word => (Token::Word(&text[..word]), word),
            (string, length) => (Token::Quoted(string), length),
        },
        _ if number > 0 && number >= word => (Token::Number(&text[..number]), number),
        _ if word == 0 || &text[..word] == "." => (Token::Sign(first), 1),
        _ => (Token::Word(&text[..word]), word),
    })
}

fn number_length(text: &str) -> usize {
    fn signless(text: &str) -> &str {
        text.strip_prefix(['+', '-']).unwrap_or(text)
    }
    fn past_digits(text: &str) -> &str {
        text.trim_start_matches(|digit: char| digit.is_ascii_digit())
    }
    let unsigned = signless(text);
    let after_whole = past_digits(unsigned);
    let rest = after_whole.strip_prefix('.').map_or(after_whole, past_digits);
    if matches!(&unsigned[..unsigned.len() - rest.len()], "" | ".") {
        return 0;
    }
    let exponent = rest.strip_prefix(['e', 'E']).map(signless).filter(|digits| past_digits(digits) != *digits);
    text.len() - exponent.map_or(rest, past_digits).len()
}

fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let mut string = String::new();
    let mut letters = text.char_indices().skip(1);
    loop {
        match letters.next()? {
            (at, letter) if letter == quote => return Some((string, at + 1)),
            (_, '\n' | '\r' | '\t') => return None,
            (_, '\\') => match letters.next()?.1 {
                'n' => string.push('\n'),
                'r' => string.push('\r'),
                't' => string.push('\t'),
                quote @ ('\'' | '"') => string.push(quote),
                other => string.extend(['\\', other]),
            },
            (_, letter) => string.push(letter),
        }
    }
}

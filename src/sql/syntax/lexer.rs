//! Words, names, literals and symbols, and the parser's steps over them.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::LazyLock;

use regex::Regex;

use crate::flowfile::Text;
use crate::record::excerpt;
use crate::sql::{Error, Result};

/// How deep expressions and queries may nest. Each operator of a chain such as `a + b + c` is a level.
const MAX_DEPTH: usize = 100;

static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("reserved.txt").split_whitespace().collect());

/// Words that begin a part of Calcite's grammar that is not implemented.
const UNSUPPORTED: &str = "ASOF COLLATE CONTAINS CUBE EQUALS EXCLUDE EXPLAIN EXTEND FORMAT GROUPING IGNORE JSON LATERAL \
    MATCH_RECOGNIZE MEMBER MULTISET OVERLAPS PASSING PERIOD PIVOT PRECEDES QUALIFY RECURSIVE RESPECT RETURNING ROLLUP \
    STREAM SUBMULTISET SUCCEEDS TABLE TABLESAMPLE UNIQUE UNPIVOT WRAPPER";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Quoted,
    Text,
    Number,
    Symbol,
    End,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    /// As written, without quotes.
    pub text: Text,
    /// A word in capitals, or a symbol. Empty for any other kind.
    pub key: Text,
    offset: usize,
}

pub struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token>,
    pub at: usize,
    pub depth: usize,
}

fn tokenize(source: &str) -> Vec<Token> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s)--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[\w$]+|<>|<=|>=|!=|\|\||\S"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let tokens = TOKEN.find_iter(source).filter_map(|found| {
        let text = found.as_str();
        let unquoted = |quote: &str| text[1..text.len() - 1].replace(&quote.repeat(2), quote).into();
        let (kind, text): (_, Text) = match text.as_bytes() {
            [b'-', b'-', ..] | [b'/', b'*', ..] => return None,
            [b'\'', _, ..] => (Kind::Text, unquoted("'")),
            [b'"', _, ..] => (Kind::Quoted, unquoted("\"")),
            [b'0'..=b'9', ..] | [b'.', _, ..] => (Kind::Number, text.into()),
            _ if text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$') => (Kind::Word, text.into()),
            _ => (Kind::Symbol, text.into()),
        };
        let key = if matches!(kind, Kind::Word | Kind::Symbol) { text.to_uppercase().into() } else { Text::default() };
        Some(Token { kind, text, key, offset: found.start() })
    });
    let end = Token { kind: Kind::End, text: Text::default(), key: Text::default(), offset: source.len() };
    tokens.chain([end]).collect()
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, tokens: tokenize(source), at: 0, depth: 0 }
    }

    pub fn ahead(&self, count: usize) -> &Token {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.ahead(0).clone();
        self.at += 1;
        token
    }

    /// Whether these words or symbols, separated by spaces, come next.
    pub fn sees(&self, keys: &str) -> bool {
        keys.split(' ').enumerate().all(|(count, key)| self.ahead(count).key == key)
    }

    pub fn eat(&mut self, keys: &str) -> bool {
        let seen = self.sees(keys);
        self.at += if seen { keys.split(' ').count() } else { 0 };
        seen
    }

    pub fn eat_any(&mut self, options: &[&'static str]) -> Option<&'static str> {
        options.iter().copied().find(|keys| self.eat(keys))
    }

    pub fn expect(&mut self, keys: &str) -> Result<()> {
        if self.eat(keys) { Ok(()) } else { Err(self.expected(keys)) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Text> {
        if self.ahead(0).kind == kind { Ok(self.advance().text) } else { Err(self.expected(what)) }
    }

    pub fn sees_name(&self) -> bool {
        let token = self.ahead(0);
        token.kind == Kind::Quoted || token.kind == Kind::Word && !RESERVED.contains(token.key.as_str())
    }

    pub fn name(&mut self) -> Result<Text> {
        if self.sees_name() { Ok(self.advance().text) } else { Err(self.expected("a name")) }
    }

    pub fn count(&mut self) -> Result<u32> {
        let token = self.ahead(0);
        let count = token.text.parse().ok().filter(|_| token.kind == Kind::Number);
        count.ok_or_else(|| self.expected("a whole number")).inspect(|_| self.at += 1)
    }

    /// What follows these words, if they come next.
    pub fn after<T>(&mut self, keys: &str, part: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(keys).then(|| part(self)).transpose()
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn bracketed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = inner(self)?;
        self.expect(")").map(|()| inner)
    }

    /// Goes a level down. The caller restores `depth`.
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth {
            ..=MAX_DEPTH => Ok(()),
            _ => Err(Error::unsupported(format_args!("a query that nests more than {MAX_DEPTH} deep"))),
        }
    }

    pub fn expected(&self, what: impl Display) -> Error {
        let token = self.ahead(0);
        let previous = &self.tokens[self.at.saturating_sub(1).min(self.tokens.len() - 1)];
        // A word that is not reserved has already been taken for an alias.
        let mut near = [token, previous].into_iter();
        if let Some(word) = near.find(|token| UNSUPPORTED.split(' ').any(|word| token.key == word)) {
            return Error::unsupported(&word.key);
        }
        let hint = match token.key.as_str() {
            "!=" => "; write <>",
            "%" => "; write MOD(a, b)",
            ";" => "; leave it out",
            "`" => "; put a name in double quotes",
            word if RESERVED.contains(word) => "; if it is meant as a name, put it in double quotes",
            _ => "",
        };
        let before = &self.source[..token.offset];
        let (line, column) = (before.split('\n').count(), before.chars().rev().take_while(|c| *c != '\n').count() + 1);
        let found = if token.kind == Kind::End { "the end".into() } else { format!("{:?}", excerpt(&token.text)) };
        Error::invalid(format_args!("expected {what} at line {line}, column {column}, but found {found}{hint}"))
    }
}

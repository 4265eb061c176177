//! The grammar of paths and filters.

use smol_str::SmolStr;

use super::filter::{Filter, Operand, Operator};
use super::function::{Argument, Call};
use super::{Path, Step};
use crate::java::regex::Regex;
use crate::json::parse::unicode_escape;
use crate::json::{self, Map, Value};

const MAX_STEPS: usize = 128;
const MAX_NESTING: usize = 32;

/// Why a text is not a JSONPath expression.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("not a valid JSONPath: {cause}, {}", if .near.is_empty() { "at the end".into() } else { format!("at {:?}", .near) })]
pub struct PathSyntaxError {
    cause: String,
    near: String,
}

type Parsed<T> = Result<T, PathSyntaxError>;

pub(super) fn path(source: &str) -> Parsed<Path> {
    let source = source.trim_end_matches(' ');
    let source = if source.starts_with(['$', '@']) { source } else { &format!("$.{source}") };
    Parser { rest: source, nesting: 0, steps: 0 }.path()
}

struct Parser<'a> {
    rest: &'a str,
    nesting: usize,
    /// Steps so far, with those of the enclosing paths: each takes stack when the path is evaluated.
    steps: usize,
}

impl<'a> Parser<'a> {
    fn fail<T>(&self, cause: impl ToString) -> Parsed<T> {
        Err(PathSyntaxError { cause: cause.to_string(), near: self.rest.chars().take(20).collect() })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()))
    }

    /// Passes over spaces and returns the next character.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.chars().next()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.fail(format!("expected `{token}`")) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return self.fail(format!("more than {MAX_NESTING} levels of nesting"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn inner_path(&mut self, text: &'a str) -> Parsed<Path> {
        self.nested(|outer| Parser { rest: text, ..*outer }.path())
    }

    /// Reads all of the text, which starts with `$` or `@`.
    fn path(&mut self) -> Parsed<Path> {
        let absolute = self.take(1) == "$";
        if self.rest.ends_with('.') {
            return self.fail("a path cannot end with a dot");
        }
        if !self.rest.is_empty() && !self.rest.starts_with(['.', '[']) {
            return self.fail("expected `.` or `[`");
        }
        let mut steps = Vec::new();
        // Jayway overlooks one stray character after the last step, and saved flows rely on it.
        while self.rest.chars().nth(usize::from(!steps.is_empty())).is_some() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return self.fail(format!("more than {MAX_STEPS} steps"));
            }
            if self.rest.starts_with('.') && self.take_dots()? == 2 {
                steps.push(Step::Scan);
            }
            steps.push(self.step()?);
        }
        // In `$..price.sum()` the function sees all that the scan found, not each match in turn.
        if let [Step::Scan, .., Step::Call(_)] = steps[..]
            && let Some(first) = steps.iter().position(|step| matches!(step, Step::Call(_)))
        {
            let scan = Path::new(true, steps.drain(..first).collect());
            if let Step::Call(call) = &mut steps[0] {
                call.arguments = vec![Argument::Path(scan)];
            }
        }
        Ok(Path::new(absolute, steps))
    }

    fn take_dots(&mut self) -> Parsed<usize> {
        match self.take_while(|next| next == '.').len() {
            dots @ ..=2 => Ok(dots),
            _ => self.fail("too many dots"),
        }
    }

    fn step(&mut self) -> Parsed<Step> {
        if self.rest.starts_with('*') {
            self.take(1);
            return Ok(Step::Wildcard);
        }
        if self.rest.starts_with('[') {
            self.take(1);
            let step = self.bracketed()?;
            return self.expect("]").map(|()| step);
        }
        let name = self.take_while(|next| !matches!(next, '.' | '[' | '(' | ' '));
        match self.rest.chars().next() {
            Some(' ') => self.fail("a name with a space must be written as ['first name']"),
            Some('(') => Ok(Step::Call(Call { name: name.into(), arguments: self.arguments()? })),
            _ => Ok(Step::Names(vec![name.into()])),
        }
    }

    fn bracketed(&mut self) -> Parsed<Step> {
        match self.peek() {
            Some('*') => self.expect("*").map(|()| Step::Wildcard),
            Some('?') => {
                self.take(1);
                self.group().map(Step::Filter)
            }
            Some(quote @ ('\'' | '"')) => {
                let mut names = vec![self.string(quote)?];
                while self.eat(",") {
                    names.push(self.string(quote)?);
                }
                Ok(Step::Names(names))
            }
            Some('0'..='9' | '-' | ':') => {
                let text = self.take_while(|next| matches!(next, '0'..='9' | '-' | ':' | ',' | ' ')).trim_end();
                positions(text).map_or_else(|| self.fail(format!("`{text}` is not an index or a slice")), Ok)
            }
            _ => self.fail("expected a quoted name, an index, `*` or a filter"),
        }
    }

    /// The text between two `mark`s, with its escapes as written.
    fn delimited(&mut self, mark: char) -> Parsed<&'a str> {
        if self.peek() != Some(mark) {
            return self.fail(format!("expected `{mark}`"));
        }
        match closing_mark(self.rest) {
            Some(end) => Ok(&self.take(end + 1)[1..end]),
            None => self.fail(format!("`{mark}` is not closed")),
        }
    }

    fn string(&mut self, quote: char) -> Parsed<SmolStr> {
        let text = self.delimited(quote)?;
        unescape(text).map_or_else(|| self.fail("a malformed \\u escape"), |text| Ok(text.into()))
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        self.take(1);
        loop {
            let Some(end) = find_outside_brackets(self.rest, |_, next| matches!(next, b',' | b')')) else {
                return self.fail("the function's arguments are not closed");
            };
            // Jayway drops whatever comes before the first character that can start an argument.
            let text =
                self.take(end).trim_start_matches(|next| !matches!(next, '$' | '@' | '{' | '"' | '-' | '0'..='9'));
            if text.starts_with(['$', '@']) {
                arguments.push(Argument::Path(self.inner_path(text)?));
            } else if !text.is_empty() {
                arguments.push(Argument::Json(json::parse(text)));
            }
            if self.take(1) == ")" {
                return Ok(arguments);
            }
        }
    }

    /// `(a && b || c)`
    fn group(&mut self) -> Parsed<Filter> {
        self.expect("(")?;
        let all = |parser: &mut Self| parser.joined("&&", Self::condition).map(Filter::All);
        let any = self.nested(|parser| parser.joined("||", all))?;
        self.expect(")").map(|()| Filter::Any(any))
    }

    fn joined<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn condition(&mut self) -> Parsed<Filter> {
        let negated = self.eat("!");
        match self.peek() {
            Some('$' | '@') => {}
            _ if negated => return Ok(Filter::Not(Box::new(self.nested(Self::condition)?))),
            Some('(') => return self.group(),
            _ => {}
        }
        let left = self.operand()?;
        match (left, self.peek()) {
            (Operand::Path(path), Some(')' | '&' | '|')) => Ok(Filter::Exists { path, wanted: !negated }),
            // Jayway ignores the `!` of `!@.a == 1`.
            (left, _) => Ok(Filter::Compare(Box::new((left, self.operator()?, self.operand()?)))),
        }
    }

    fn operator(&mut self) -> Parsed<Operator> {
        let name = match self.take_while(is_operator) {
            "" => self.take_while(|next| next != ' '),
            symbol => symbol,
        };
        Operator::named(name).map_or_else(|| self.fail(format!("`{name}` is not an operator")), Ok)
    }

    fn operand(&mut self) -> Parsed<Operand> {
        match self.peek() {
            Some('$' | '@') => {
                let text = self.rest;
                let ends = |at: usize, next: u8| match next {
                    b'(' => !text[at..].starts_with("()"),
                    _ => matches!(next, b' ' | b')') || is_operator(next.into()),
                };
                let text = self.take(find_outside_brackets(text, ends).unwrap_or(text.len()));
                self.inner_path(text).map(Operand::Path)
            }
            Some('/') => {
                let pattern = self.delimited('/')?;
                let pattern = match self.take_while(|next| "dixmsuU".contains(next)) {
                    "" => pattern.to_owned(),
                    flags => format!("(?{flags}){pattern}"),
                };
                Regex::new(&pattern).map(Operand::Pattern).or_else(|error| self.fail(error))
            }
            Some('\'' | '"' | '[' | '{') => self.literal().map(Operand::Literal),
            _ => {
                let word = self.take_while(|next| next.is_ascii_alphanumeric() || matches!(next, '-' | '.'));
                match bare_word(word) {
                    Value::String(_) => self.fail(format!("`{word}` is not a value; text needs quotes")),
                    // The digits count when the number is compared with a string.
                    Value::Double(_) => Ok(Operand::Literal(Value::Big(word.into()))),
                    value => Ok(Operand::Literal(value)),
                }
            }
        }
    }

    /// JSON as json-smart reads it: with either kind of quote, bare words and stray commas.
    fn literal(&mut self) -> Parsed<Value> {
        match self.peek() {
            Some(quote @ ('\'' | '"')) => self.string(quote).map(Value::String),
            Some('[') => self.literals("]", Self::literal).map(Value::Array),
            Some('{') => {
                let member = |parser: &mut Self| {
                    let name = parser.literal()?.to_text();
                    parser.expect(":")?;
                    Ok((name, parser.literal()?))
                };
                Ok(Value::Object(Map::from_iter(self.literals("}", member)?)))
            }
            _ => match self.take_while(|next| !matches!(next, ',' | ':' | ']' | '}')).trim() {
                "" => self.fail("expected a value"),
                word => Ok(bare_word(word)),
            },
        }
    }

    fn literals<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.take(1);
        let mut items = Vec::new();
        loop {
            self.take_while(|next| next == ',' || next.is_ascii_whitespace());
            if self.eat(close) {
                return Ok(items);
            }
            items.push(self.nested(&item)?);
        }
    }
}

fn is_operator(character: char) -> bool {
    matches!(character, '<' | '>' | '=' | '~' | '!')
}

fn bare_word(word: &str) -> Value {
    match word {
        "true" | "false" => Value::Bool(word == "true"),
        "null" => Value::Null,
        _ => super::filter::number(word).unwrap_or_else(|| word.into()),
    }
}

/// `1`, `1,2` or `1:2`. A slice's third part is ignored.
fn positions(text: &str) -> Option<Step> {
    let index = |text: &str| text.parse::<i32>().ok().map(i64::from);
    if !text.contains(':') {
        return text.split(',').map(|part| index(part.trim())).collect::<Option<_>>().map(Step::Indexes);
    }
    let mut bounds = text.split(':').map(|part| if part.is_empty() { Some(None) } else { index(part).map(Some) });
    let (from, to) = (bounds.next()??, bounds.next()??);
    (from.is_some() || to.is_some()).then_some(Step::Slice(from, to))
}

/// Where the character that starts `text` next appears without a backslash.
fn closing_mark(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

fn find_outside_brackets(text: &str, wanted: impl Fn(usize, u8) -> bool) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match *text.as_bytes().get(at)? {
            byte if depth == 0 && wanted(at, byte) => return Some(at),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' | b'\'' => at += closing_mark(&text[at..]).unwrap_or(0),
            _ => {}
        }
        at += 1;
    }
}

fn unescape(mut text: &str) -> Option<String> {
    let mut plain = String::new();
    while let Some((before, escape)) = text.split_once('\\') {
        let (character, length) = match escape.chars().next()? {
            'u' => unicode_escape(escape)?,
            'b' => ('\u{8}', 1),
            'f' => ('\u{c}', 1),
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            't' => ('\t', 1),
            other => (other, other.len_utf8()),
        };
        plain.push_str(before);
        plain.push(character);
        text = &escape[length..];
    }
    Some(plain + text)
}

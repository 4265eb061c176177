//! The JSON reader. It can build a value or only check one, which is what lets a [`super::PathSet`] skip the rest.

use std::borrow::Cow;

use super::{Map, Value};
use crate::java::number::Plain;

/// How deeply arrays and objects may nest, as in Jackson.
pub const MAX_DEPTH: usize = 1000;
const MAX_NUMBER_LENGTH: usize = 1000;

/// Reads the first value in `text`. Like Jackson, it does not look at what follows that value.
pub fn parse(text: &str) -> Result<Value, ParseError> {
    Syntax::default().parse(text)
}

/// Content as text, without a byte order mark. Bytes that are not UTF-8 become U+FFFD, as in Java.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The settings in which NiFi's uses of Jackson differ.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    /// The longest string allowed, in UTF-16 units.
    pub max_string_length: usize,
    /// Accept `//` and `/* */` comments.
    pub comments: bool,
    /// Keep a fraction's digits as [`Value::Big`] rather than rounding it to a double.
    pub exact_decimals: bool,
}

impl Default for Syntax {
    fn default() -> Self {
        Self::STRICT
    }
}

impl Syntax {
    pub const STRICT: Self = Self { max_string_length: 20_000_000, comments: false, exact_decimals: false };

    /// Reads the first value in `text`.
    pub fn parse(self, text: &str) -> Result<Value, ParseError> {
        self.parse_first(text).map(|(value, _)| value)
    }

    /// Reads the first value in `text`, and returns it with the text that follows, white space trimmed.
    pub fn parse_first(self, text: &str) -> Result<(Value, &str), ParseError> {
        self.read(text, Reader::value)
    }

    pub(super) fn read<'a, T>(
        self,
        text: &'a str,
        read: impl FnOnce(&mut Reader<'a>) -> Step<T>,
    ) -> Result<(T, &'a str), ParseError> {
        let mut reader = Reader::new(text, self);
        match reader.document(read) {
            Ok(value) => Ok((value, text[reader.at..].trim_ascii())),
            Err(fault) => Err(ParseError::new(fault, text, reader.at)),
        }
    }
}

/// Why, and where, a text is not JSON.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("not valid JSON: {fault} at line {line}, column {column}")]
pub struct ParseError {
    fault: Fault,
    line: usize,
    column: usize,
}

impl ParseError {
    /// The error, for a text that was one line of a longer one.
    pub fn on_line(self, line: usize) -> Self {
        Self { line, ..self }
    }

    #[cold]
    fn new(fault: Fault, text: &str, at: usize) -> Self {
        let (before, fault) =
            if at < text.len() { (&text.as_bytes()[..at], fault) } else { (text.as_bytes(), fault.at_end()) };
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let column = String::from_utf8_lossy(&before[start..]).chars().count() + 1;
        Self { fault, line: memchr::memchr_iter(b'\n', before).count() + 1, column }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("the text ends too soon")]
    End,
    #[error("expected a value")]
    Value,
    #[error("expected a name in double quotes")]
    Name,
    #[error("expected a colon")]
    Colon,
    #[error("expected a comma or a closing bracket")]
    Comma,
    #[error("a malformed number")]
    Number,
    #[error("an unknown escape")]
    Escape,
    #[error("a line break or another control character inside a string")]
    Control,
    #[error("more than {MAX_DEPTH} levels of nesting")]
    TooDeep,
    #[error("a number of more than {MAX_NUMBER_LENGTH} digits")]
    LongNumber,
    #[error("a string longer than the maximum string length")]
    LongString,
}

impl Fault {
    fn at_end(self) -> Self {
        if matches!(self, Self::TooDeep | Self::LongNumber | Self::LongString) { self } else { Self::End }
    }
}

pub type Step<T = ()> = Result<T, Fault>;

/// A short name with its quotes and its colon, as one number.
pub struct Label {
    bytes: u128,
    mask: u128,
    length: usize,
}

impl Label {
    pub fn of(name: &str) -> Option<Self> {
        let (mut text, mut bytes) = (String::new(), [0; 16]);
        super::quote(name, &mut text);
        text.push(':');
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { bytes: u128::from_le_bytes(bytes), mask: u128::MAX >> (128 - 8 * text.len()), length: text.len() })
    }
}

/// Reads a text piece by piece, for callers that want no tree.
#[derive(Clone)]
pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    syntax: Syntax,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self { text, at: 0, depth: 0, syntax }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.at
    }

    /// What has been read since an earlier position.
    pub fn since(&self, position: usize) -> &'a str {
        &self.text[position..self.at]
    }

    /// Passes over the byte that [`Reader::peek`] gave.
    pub fn pass(&mut self) {
        self.at += 1;
    }

    /// How many arrays and objects are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    fn document<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let first = self.peek();
        let value = read(self)?;
        // A bare number or word has no closing mark, so `12ab` must not pass for `12`.
        match (first, self.text[self.at..].chars().next()) {
            (b'-' | b'0'..=b'9', Some(next)) if !next.is_ascii_whitespace() => Err(Fault::Number),
            (b't' | b'f' | b'n', Some(next)) if next.is_alphanumeric() || next == '_' => Err(Fault::Value),
            _ => Ok(value),
        }
    }

    pub fn value(&mut self) -> Step<Value> {
        match self.peek() {
            b'{' => {
                let mut members = Map::default();
                self.object(|reader, name| {
                    members.insert(name.into(), reader.value()?);
                    Ok(())
                })?;
                Ok(Value::Object(members))
            }
            b'[' => {
                let mut items = Vec::new();
                self.array(|reader| reader.value().map(|item| items.push(item)))?;
                Ok(Value::Array(items))
            }
            first => self.scalar(first),
        }
    }

    fn scalar(&mut self, first: u8) -> Step<Value> {
        match first {
            b'"' => Ok(Value::String(self.string_value()?.into())),
            b't' => self.word("true").map(|()| Value::Bool(true)),
            b'f' => self.word("false").map(|()| Value::Bool(false)),
            b'n' => self.word("null").map(|()| Value::Null),
            _ => {
                let start = self.at;
                let whole = self.number()?;
                let digits = &self.text[start..self.at];
                let number = match whole {
                    true => digits.parse().ok().map(Value::Int),
                    false if self.syntax.exact_decimals => None,
                    false => digits.parse().ok().map(Value::Double),
                };
                Ok(number.unwrap_or_else(|| Value::Big(digits.into())))
            }
        }
    }

    /// Checks the next value and builds nothing.
    #[inline]
    pub fn skip(&mut self) -> Step {
        match self.peek() {
            b'"' => self.string_value().map(drop),
            b'{' | b'[' => self.skip_container(),
            b't' => self.word("true"),
            b'f' => self.word("false"),
            b'n' => self.word("null"),
            _ => self.number().map(drop),
        }
    }

    #[inline(never)]
    fn skip_container(&mut self) -> Step {
        if self.byte() == b'{' { self.object(|reader, _| reader.skip()) } else { self.array(Self::skip) }
    }

    /// Reads the object that starts here. `member` must read each value.
    #[inline]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &str) -> Step) -> Step {
        let mut more = self.open(b'}')?;
        while more {
            let name = self.name()?;
            member(self, &name)?;
            more = self.more(b'}')?;
        }
        Ok(())
    }

    /// Reads a member's name and its colon.
    #[inline]
    pub fn name(&mut self) -> Step<Cow<'a, str>> {
        if self.peek() != b'"' {
            return Err(Fault::Name);
        }
        let name = self.string()?;
        if self.peek() != b':' {
            return Err(Fault::Colon);
        }
        self.at += 1;
        Ok(name)
    }

    /// Reads a member's name and its colon if they are just these, with no escape and no white space between them.
    #[inline]
    pub fn takes_name(&mut self, name: &str) -> bool {
        if self.peek() != b'"' {
            return false;
        }
        let (start, mut expected) = (self.at + 1, name.bytes());
        let written = self.text.as_bytes().get(start..start + name.len() + 2);
        let is_it = matches!(written, Some([written @ .., b'"', b':'])
            if written.iter().all(|&byte| Some(byte) == expected.next() && !matches!(byte, ..0x20 | b'"' | b'\\')));
        self.at += if is_it { name.len() + 3 } else { 0 };
        is_it
    }

    /// [`Reader::takes_name`] in one comparison. It may decline where that would not.
    #[inline(always)]
    pub fn takes_label(&mut self, label: &Label) -> bool {
        let written = self.text.as_bytes()[self.at..].first_chunk().map(|bytes| u128::from_le_bytes(*bytes));
        let is_it = written.is_some_and(|written| written & label.mask == label.bytes);
        self.at += if is_it { label.length } else { 0 };
        is_it
    }

    /// Reads the array that starts here. `item` must read each value.
    #[inline]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        let mut more = self.open(b']')?;
        while more {
            item(self)?;
            more = self.more(b']')?;
        }
        Ok(())
    }

    /// Enters the array or object that starts here, and tells whether it holds anything.
    #[inline]
    pub fn open(&mut self, close: u8) -> Step<bool> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.depth += 1;
        self.at += 1;
        if self.peek() == close { self.more(close) } else { Ok(true) }
    }

    /// Passes over a comma or the closing bracket, and tells whether it was a comma.
    #[inline]
    pub fn more(&mut self, close: u8) -> Step<bool> {
        let next = self.peek();
        if next == close {
            self.depth -= 1;
        } else if next != b',' {
            return Err(Fault::Comma);
        }
        self.at += 1;
        Ok(next == b',')
    }

    /// The byte here, or zero at the end, which no rule accepts.
    #[inline]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Moves to the next token and returns its first byte.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' if self.comment() => {}
                byte => return byte,
            }
        }
    }

    #[cold]
    fn comment(&mut self) -> bool {
        let rest = &self.text[self.at..];
        self.at += match rest.as_bytes() {
            _ if !self.syntax.comments => return false,
            [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ => return false,
        };
        true
    }

    #[inline]
    fn word(&mut self, word: &str) -> Step {
        if !self.text.as_bytes()[self.at..].starts_with(word.as_bytes()) {
            return Err(Fault::Value);
        }
        self.at += word.len();
        Ok(())
    }

    /// Passes over a number, and tells whether it is written as an integer.
    #[inline]
    fn number(&mut self) -> Step<bool> {
        match self.byte() {
            b'-' => self.at += 1,
            b'0'..=b'9' => {}
            _ => return Err(Fault::Value),
        }
        let leading_zero = self.byte() == b'0';
        let whole = self.digits()?;
        if leading_zero && whole > 1 {
            self.at -= whole;
            return Err(Fault::Number);
        }
        let mut length = whole;
        if self.byte() == b'.' {
            self.at += 1;
            length += self.digits()?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            length += self.digits()?;
        }
        if length > MAX_NUMBER_LENGTH { Err(Fault::LongNumber) } else { Ok(length == whole) }
    }

    #[inline]
    fn digits(&mut self) -> Step<usize> {
        let count = self.text.as_bytes()[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(Fault::Number) } else { Ok(count) }
    }

    /// Reads the number that starts here, if it is plain, a comma or a brace follows it, and `convert` takes it.
    #[inline(always)]
    pub fn plain_number<T>(&mut self, convert: impl FnOnce(&Plain) -> Option<T>) -> Option<T> {
        let rest = &self.text.as_bytes()[self.at..];
        let plain = Plain::at_start_of(rest).filter(|plain| matches!(rest.get(plain.length), Some(b',' | b'}')))?;
        convert(&plain).inspect(|_| self.at += plain.length)
    }

    /// Reads the string that starts here, unless it has an escape or a fault.
    #[inline(always)]
    pub fn plain_string(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.at += 1;
        let text = self.plain_run();
        let is_whole = self.byte() == b'"' && text.len() <= self.syntax.max_string_length;
        self.at = if is_whole { self.at + 1 } else { start };
        is_whole.then_some(text)
    }

    #[inline]
    pub fn string_value(&mut self) -> Step<Cow<'a, str>> {
        let text = self.string()?;
        let limit = self.syntax.max_string_length;
        if text.len() > limit && text.encode_utf16().count() > limit { Err(Fault::LongString) } else { Ok(text) }
    }

    #[inline]
    fn string(&mut self) -> Step<Cow<'a, str>> {
        self.at += 1;
        let plain = self.plain_run();
        if self.byte() != b'"' {
            return self.escaped_string(plain).map(Cow::Owned);
        }
        self.at += 1;
        Ok(Cow::Borrowed(plain))
    }

    /// Passes over everything up to a quote, a backslash or a control character, eight bytes at a time.
    #[inline(always)]
    fn plain_run(&mut self) -> &'a str {
        const ONES: u64 = u64::MAX / 0xFF;
        // Sets the top bit of the first byte that is less than `limit`, and of none before it.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let start = self.at;
        let mut rest = &self.text.as_bytes()[start..];
        let tail = loop {
            let Some((chunk, after)) = rest.split_first_chunk() else {
                break rest.iter().take_while(|byte| !matches!(byte, ..0x20 | b'"' | b'\\')).count();
            };
            let word = u64::from_le_bytes(*chunk);
            let stops = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
            if stops != 0 {
                break stops.trailing_zeros() as usize / 8;
            }
            rest = after;
        };
        self.at = self.text.len() - rest.len() + tail;
        &self.text[start..self.at]
    }

    #[inline(never)]
    fn escaped_string(&mut self, start: &str) -> Step<String> {
        let mut text = String::from(start);
        while self.byte() == b'\\' {
            self.at += 1;
            text.push(self.escape()?);
            text.push_str(self.plain_run());
        }
        if self.byte() != b'"' {
            return Err(Fault::Control);
        }
        self.at += 1;
        Ok(text)
    }

    fn escape(&mut self) -> Step<char> {
        let plain = match self.byte() {
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            _ => {
                let (character, length) = unicode_escape(&self.text[self.at..]).ok_or(Fault::Escape)?;
                self.at += length;
                return Ok(character);
            }
        };
        self.at += 1;
        Ok(plain)
    }
}

/// Reads `uXXXX`, with the `\uXXXX` that completes a surrogate pair, and returns the character and the length read.
/// Half a pair is `?`, which is how Java encodes it.
pub(super) fn unicode_escape(text: &str) -> Option<(char, usize)> {
    fn unit(text: &str) -> Option<u16> {
        let digits = text.strip_prefix('u')?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    }
    let first = unit(text)?;
    let second = text[5..].strip_prefix('\\').and_then(unit);
    let character = char::decode_utf16([first].into_iter().chain(second)).next()?.unwrap_or('?');
    Some((character, if character.len_utf16() == 2 { 11 } else { 5 }))
}

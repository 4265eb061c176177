//! Single characters, escapes and character classes.

use super::syntax::Parser;
use super::{Error, Flags, Result, property};

/// A class that no character is in.
pub(super) const NOTHING: &str = r"[^\x{0}-\x{10FFFF}]";
const SURROGATES: std::ops::RangeInclusive<u32> = 0xD800..=0xDFFF;

pub(super) enum Escaped {
    Char(u32),
    /// A class, in brackets.
    Set(String),
}

/// The spelling of one literal character outside a class.
pub(super) fn literal(code: u32, flags: Flags) -> String {
    let Some(c) = char::from_u32(code) else {
        return NOTHING.into();
    };
    if flags.has(Flags::CASE_INSENSITIVE) && (c.is_ascii_alphabetic() || !c.is_ascii()) {
        format!("[{}]", range(code, code, flags))
    } else if c.is_ascii_alphanumeric() {
        c.into()
    } else {
        format!(r"\x{{{code:X}}}")
    }
}

/// The members of a class for `first` to `last`, with their other cases where the flags ask for them.
fn range(first: u32, last: u32, flags: Flags) -> String {
    use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    if first > last {
        return NOTHING.into();
    }
    let mut members = ClassUnicode::new([ClassUnicodeRange::new(first, last)]);
    if flags.has(Flags::CASE_INSENSITIVE) && flags.has(Flags::UNICODE_CASE) {
        members.case_fold_simple();
    } else if flags.has(Flags::CASE_INSENSITIVE) {
        for letter in ('A'..='Z').chain('a'..='z').filter(|letter| (first..=last).contains(letter)) {
            let other = char::from(letter as u8 ^ 0x20);
            members.push(ClassUnicodeRange::new(other, other));
        }
    }
    members.iter().map(|range| format!(r"\x{{{:X}}}-\x{{{:X}}}", range.start() as u32, range.end() as u32)).collect()
}

impl Parser {
    /// Reads a class whose `[` has been read.
    pub(super) fn class(&mut self) -> Result<String> {
        let negated = self.raw(0) == Some('^') && self.eat('^');
        // The operands of `&&`.
        let mut operands = vec![String::new()];
        let mut first = true;
        loop {
            let member = match self.next() {
                None => return self.fail("a character class that is not closed"),
                Some(']') if !first => break,
                Some('[') => self.nested(Self::class)?,
                Some('&') if self.eat('&') => {
                    operands.push(String::new());
                    String::new()
                }
                Some(c) => self.member(c)?,
            };
            first = false;
            operands.last_mut().expect("it starts with one").push_str(&member);
        }
        operands.retain(|operand| !operand.is_empty());
        if operands.is_empty() {
            return self.fail("an intersection of nothing");
        }
        Ok(format!("[{}{}]", if negated { "^" } else { "" }, operands.join("&&")))
    }

    fn member(&mut self, c: char) -> Result<String> {
        let first = match self.maybe_escaped(c)? {
            Escaped::Char(first) => first,
            Escaped::Set(set) => return Ok(set),
        };
        if self.peek() != Some('-') || matches!(self.raw(1), Some('[' | ']')) {
            return Ok(range(first, first, self.flags));
        }
        self.position += 1;
        match self.next().map(|c| self.maybe_escaped(c)).transpose()? {
            Some(Escaped::Char(last)) if first <= last => Ok(range(first, last, self.flags)),
            _ => self.fail("a character range whose end is missing or before its start"),
        }
    }

    fn maybe_escaped(&mut self, c: char) -> Result<Escaped> {
        if c != '\\' {
            return Ok(Escaped::Char(c.into()));
        }
        match self.next_raw() {
            Some(letter) => self.escape(letter),
            None => self.fail("a backslash with nothing after it"),
        }
    }

    /// Reads an escape that means the same inside and outside a class. `letter` followed the backslash.
    pub(super) fn escape(&mut self, letter: char) -> Result<Escaped> {
        let code = match letter {
            'a' => 0x07,
            'e' => 0x1B,
            'f' => 0x0C,
            'n' => 0x0A,
            'r' => 0x0D,
            't' => 0x09,
            '0' => self.octal()?,
            'x' if self.eat('{') => self.braced_hex()?,
            'x' => self.hex(2)?,
            'u' => self.utf16()?,
            'c' => match self.next() {
                Some(c) => u32::from(c) ^ 0x40,
                None => return self.fail("\\c with nothing after it"),
            },
            'N' if self.eat('{') => return Err(Error::Unsupported(r"a character name, \N{...}".into())),
            'd' | 'D' | 'h' | 'H' | 'p' | 'P' | 's' | 'S' | 'v' | 'V' | 'w' | 'W' => return self.set(letter),
            _ if letter.is_ascii_alphanumeric() => return self.fail("an unknown escape"),
            _ => letter.into(),
        };
        Ok(Escaped::Char(code))
    }

    fn set(&mut self, letter: char) -> Result<Escaped> {
        let unicode = self.flags.has(Flags::UNICODE_CHARACTER_CLASS);
        let members = match letter.to_ascii_lowercase() {
            'p' => self.property()?,
            'h' => r"\t\x{20}\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}".into(),
            'v' => r"\n-\r\x{85}\x{2028}\x{2029}".into(),
            short if unicode => format!(r"\{short}"),
            'd' => "0-9".into(),
            's' => r"\t-\r\x{20}".into(),
            _ => "0-9A-Za-z_".into(),
        };
        Ok(Escaped::Set(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })))
    }

    fn property(&mut self) -> Result<String> {
        let mut name = String::new();
        if self.eat('{') {
            while !self.eat('}') {
                match self.next() {
                    Some(c) => name.push(c),
                    None => return self.fail("a property name that is not closed"),
                }
            }
        } else {
            name.extend(self.next());
        }
        property::members(&name, self.flags)?.map_or_else(|| self.fail("an unknown character property"), Ok)
    }

    fn octal(&mut self) -> Result<u32> {
        let Some(mut code) = self.digit(8) else {
            return self.fail("\\0 without an octal number");
        };
        for _ in 0..if code <= 3 { 2 } else { 1 } {
            code = self.digit(8).map_or(code, |digit| code * 8 + digit);
        }
        Ok(code)
    }

    fn hex(&mut self, digits: usize) -> Result<u32> {
        let code = (0..digits).try_fold(0, |code, _| Some(code * 16 + self.digit(16)?));
        code.map_or_else(|| self.fail("a malformed hexadecimal escape"), Ok)
    }

    fn braced_hex(&mut self) -> Result<u32> {
        let mut code = self.hex(1)?;
        while !self.eat('}') {
            code = code * 16 + self.hex(1)?;
            if code > char::MAX.into() {
                return self.fail("a code point that is too large");
            }
        }
        Ok(code)
    }

    /// Reads `\uXXXX`, joining a surrogate pair.
    fn utf16(&mut self) -> Result<u32> {
        let high = self.hex(4)?;
        let after = self.position;
        if SURROGATES.contains(&high) && self.eat('\\') && self.eat('u') {
            let pair = [high as u16, self.hex(4)? as u16];
            if let Some(Ok(c)) = char::decode_utf16(pair).next() {
                return Ok(c.into());
            }
        }
        self.position = after;
        Ok(high)
    }
}

//! Reads Java's pattern syntax and spells it again for the engines.

use super::class::{self, Escaped};
use super::{Error, Flags, Result};

/// How deep groups and classes may nest. The backtracking engine refuses more than 64 levels.
const MAX_DEPTH: usize = 60;

/// An assertion whose cheapest exact spelling depends on the text.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// The end of the text, or just before its last line terminator.
    FinalEnd {
        unix: bool,
    },
    LineStart {
        unix: bool,
    },
    LineEnd {
        unix: bool,
    },
    WordBoundary {
        negated: bool,
    },
}

pub(super) enum Piece {
    /// Syntax that both engines read alike.
    Text(String),
    /// Syntax that only the backtracking engine has.
    Backtracking(&'static str),
    Anchor(Anchor),
    Reference {
        group: usize,
        ignore_case: bool,
    },
}

#[derive(Default)]
pub(super) struct Translation {
    pub pieces: Vec<Piece>,
    pub groups: usize,
    pub names: Vec<(String, usize)>,
    pub has_final_anchor: bool,
    pub has_line_anchor: bool,
    pub has_word_boundary: bool,
    pub has_unicode_reference: bool,
}

pub(super) fn translate(pattern: &str, mut flags: Flags) -> Result<Translation> {
    flags = flags | Flags::UNICODE_CASE.when(flags.has(Flags::UNICODE_CHARACTER_CLASS));
    if flags.has(Flags::LITERAL) {
        let text = pattern.chars().map(|c| class::literal(c.into(), flags)).collect();
        return Ok(Translation { pieces: vec![Piece::Text(text)], ..Translation::default() });
    }
    let mut parser = Parser { chars: unquote(pattern), position: 0, depth: 0, flags, output: Translation::default() };
    parser.alternatives()?;
    if parser.peek().is_some() {
        return parser.fail("a \")\" that closes nothing");
    }
    lift_final_anchor(&mut parser.output.pieces);
    Ok(parser.output)
}

/// Turns `(a$)` into `(a)$`, which the engines run faster.
fn lift_final_anchor(pieces: &mut [Piece]) {
    let is = |piece: &Piece, syntax: &str| matches!(piece, Piece::Text(text) if text == syntax);
    let is_simple =
        !pieces.iter().any(|piece| is(piece, "|") || is(piece, "(?:|") || matches!(piece, Piece::Backtracking(_)));
    if let Some(last) = pieces.iter().rposition(|piece| !is(piece, ")"))
        && is_simple
        && matches!(pieces[last], Piece::Anchor(Anchor::FinalEnd { .. }))
    {
        pieces[last..].rotate_left(1);
    }
}

/// Replaces each `\Q...\E` by single escapes.
fn unquote(pattern: &str) -> Vec<char> {
    let mut output = Vec::with_capacity(pattern.len());
    let mut chars = pattern.chars().peekable();
    let mut quoted = false;
    while let Some(c) = chars.next() {
        if c == '\\' && chars.next_if_eq(if quoted { &'E' } else { &'Q' }).is_some() {
            quoted = !quoted;
        } else if quoted && c.is_ascii() && !c.is_ascii_alphabetic() {
            output.extend(format!(r"\x{:02x}", c as u32).chars());
        } else {
            output.push(c);
            output.extend(chars.next_if(|_| c == '\\'));
        }
    }
    output
}

/// What a quantifier would apply to.
#[derive(PartialEq)]
enum Atom {
    Consuming,
    ZeroWidth,
    /// `(?i)` and the like.
    FlagsOnly,
}

pub(super) struct Parser {
    chars: Vec<char>,
    pub position: usize,
    depth: usize,
    pub flags: Flags,
    output: Translation,
}

impl Parser {
    pub fn fail<T>(&self, reason: &'static str) -> Result<T> {
        Err(Error::Syntax { reason, position: (self.position + 1).min(self.chars.len()) })
    }

    /// The character `offset` places on, white space and comments included.
    pub fn raw(&self, offset: usize) -> Option<char> {
        self.chars.get(self.position + offset).copied()
    }

    pub fn next_raw(&mut self) -> Option<char> {
        self.raw(0).inspect(|_| self.position += 1)
    }

    pub fn peek(&mut self) -> Option<char> {
        let mut in_comment = false;
        while self.flags.has(Flags::COMMENTS) {
            match self.raw(0)? {
                '\n' => in_comment = false,
                '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' if in_comment && !self.flags.has(Flags::UNIX_LINES) => {
                    in_comment = false;
                    continue;
                }
                '#' => in_comment = true,
                ' ' | '\t'..='\r' => {}
                _ if in_comment => {}
                _ => break,
            }
            self.position += 1;
        }
        self.raw(0)
    }

    pub fn next(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.position += 1)
    }

    pub fn eat(&mut self, expected: char) -> bool {
        self.peek() == Some(expected) && self.next().is_some()
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        self.peek()?.to_digit(radix).inspect(|_| self.position += 1)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::Unsupported(format!("nesting more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn emit(&mut self, text: impl Into<String>) {
        self.output.pieces.push(Piece::Text(text.into()));
    }

    fn anchor(&mut self, anchor: Anchor) -> Atom {
        *match anchor {
            Anchor::FinalEnd { .. } => &mut self.output.has_final_anchor,
            Anchor::LineStart { .. } | Anchor::LineEnd { .. } => &mut self.output.has_line_anchor,
            Anchor::WordBoundary { .. } => &mut self.output.has_word_boundary,
        } = true;
        self.output.pieces.push(Piece::Anchor(anchor));
        Atom::ZeroWidth
    }

    fn alternatives(&mut self) -> Result<Atom> {
        let mut all = Atom::ZeroWidth;
        while self.peek().is_some_and(|c| c != ')') {
            if self.eat('|') {
                self.emit("|");
                continue;
            }
            let start = self.output.pieces.len();
            let atom = self.atom()?;
            if atom != Atom::FlagsOnly {
                self.quantifier(start, &atom)?;
            }
            if atom == Atom::Consuming {
                all = atom;
            }
        }
        Ok(all)
    }

    fn atom(&mut self) -> Result<Atom> {
        let unix = self.flags.has(Flags::UNIX_LINES);
        let multiline = self.flags.has(Flags::MULTILINE);
        let text = match self.peek() {
            Some('*' | '+' | '?') | None => return self.fail("a quantifier with nothing to repeat"),
            // Java lets a counted quantifier repeat nothing.
            Some('{') => return Ok(Atom::ZeroWidth),
            Some(c) => {
                self.position += 1;
                match c {
                    '(' => return self.nested(Self::group),
                    '\\' => return self.escape_atom(),
                    '^' if multiline => return Ok(self.anchor(Anchor::LineStart { unix })),
                    '^' => return Ok(self.assertion(r"\A")),
                    '$' if multiline => return Ok(self.anchor(Anchor::LineEnd { unix })),
                    '$' => return Ok(self.anchor(Anchor::FinalEnd { unix })),
                    '[' => self.class()?,
                    '.' if self.flags.has(Flags::DOTALL) => "(?s:.)".into(),
                    '.' if unix => r"[^\n]".into(),
                    '.' => r"[^\n\r\x{85}\x{2028}\x{2029}]".into(),
                    c => class::literal(c.into(), self.flags),
                }
            }
        };
        self.emit(text);
        Ok(Atom::Consuming)
    }

    fn assertion(&mut self, text: &str) -> Atom {
        self.emit(text);
        Atom::ZeroWidth
    }

    fn escape_atom(&mut self) -> Result<Atom> {
        let Some(letter) = self.next_raw() else {
            return self.fail("a backslash with nothing after it");
        };
        match letter {
            'A' => return Ok(self.assertion(r"\A")),
            'z' => return Ok(self.assertion(r"\z")),
            'Z' => return Ok(self.anchor(Anchor::FinalEnd { unix: self.flags.has(Flags::UNIX_LINES) })),
            'b' if (self.raw(0), self.raw(1)) == (Some('{'), Some('g')) => {
                return Err(Error::Unsupported(r"\b{g}".into()));
            }
            'b' | 'B' if self.flags.has(Flags::UNICODE_CHARACTER_CLASS) => {
                return Ok(self.assertion(&format!(r"(?:\{letter})")));
            }
            'b' | 'B' => return Ok(self.anchor(Anchor::WordBoundary { negated: letter == 'B' })),
            'G' => {
                self.output.pieces.push(Piece::Backtracking(r"\G"));
                return Ok(Atom::ZeroWidth);
            }
            'X' => return Err(Error::Unsupported(r"\X".into())),
            'R' => self.emit(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"),
            '1'..='9' => {
                // Further digits belong to the number while a group of that number has been opened.
                let mut group = letter as usize - '0' as usize;
                while let Some(longer) = self.peek().and_then(|c| c.to_digit(10)).map(|d| group * 10 + d as usize)
                    && longer <= self.output.groups
                {
                    group = longer;
                    self.position += 1;
                }
                self.reference(group);
            }
            'k' if self.eat('<') => {
                let name = self.group_name()?;
                match self.output.names.iter().find(|(known, _)| *known == name) {
                    Some(&(_, group)) => self.reference(group),
                    None => return self.fail("a reference to a group name that is not defined"),
                }
            }
            _ => match self.escape(letter)? {
                Escaped::Char(c) => self.emit(class::literal(c, self.flags)),
                Escaped::Set(set) => self.emit(set),
            },
        }
        Ok(Atom::Consuming)
    }

    fn reference(&mut self, group: usize) {
        self.output.has_unicode_reference |= self.flags.has(Flags::UNICODE_CASE);
        self.output.pieces.push(Piece::Reference { group, ignore_case: self.flags.has(Flags::CASE_INSENSITIVE) });
    }

    fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        loop {
            match self.next() {
                Some('>') if !name.is_empty() => return Ok(name),
                Some(c) if c.is_ascii_alphabetic() || c.is_ascii_digit() && !name.is_empty() => name.push(c),
                _ => return self.fail("a group name that is not a letter followed by letters and digits"),
            }
        }
    }

    fn group(&mut self) -> Result<Atom> {
        let outer_flags = self.flags;
        let mut looks_around = false;
        let opening = if !self.eat('?') {
            self.output.groups += 1;
            Piece::Text("(".into())
        } else if self.eat('>') {
            Piece::Backtracking("(?>")
        } else if let Some(opening) = self.look_around() {
            looks_around = true;
            Piece::Backtracking(opening)
        } else if self.eat('<') {
            let name = self.group_name()?;
            if self.output.names.iter().any(|(known, _)| *known == name) {
                return self.fail("a group name that is used twice");
            }
            self.output.groups += 1;
            self.output.names.push((name, self.output.groups));
            Piece::Text("(".into())
        } else {
            self.inline_flags()?;
            match self.next() {
                Some(')') => return Ok(Atom::FlagsOnly),
                Some(':') => Piece::Text("(?:".into()),
                _ => return self.fail("an unknown flag or kind of group"),
            }
        };
        self.output.pieces.push(opening);
        let inside = self.alternatives()?;
        if !self.eat(')') {
            return self.fail("a group that is not closed");
        }
        self.emit(")");
        self.flags = outer_flags;
        Ok(if looks_around { Atom::ZeroWidth } else { inside })
    }

    fn look_around(&mut self) -> Option<&'static str> {
        let opening = match (self.raw(0)?, self.raw(1)) {
            ('=', _) => "(?=",
            ('!', _) => "(?!",
            ('<', Some('=')) => "(?<=",
            ('<', Some('!')) => "(?<!",
            _ => return None,
        };
        self.position += opening.len() - "(?".len();
        Some(opening)
    }

    fn inline_flags(&mut self) -> Result<()> {
        let mut enable = true;
        loop {
            let flag = match self.peek() {
                Some('i') => Flags::CASE_INSENSITIVE,
                Some('m') => Flags::MULTILINE,
                Some('s') => Flags::DOTALL,
                Some('d') => Flags::UNIX_LINES,
                Some('u') => Flags::UNICODE_CASE,
                Some('x') => Flags::COMMENTS,
                Some('U') => Flags::UNICODE_CHARACTER_CLASS | Flags::UNICODE_CASE,
                Some('c') => return Err(Error::Unsupported("canonical equivalence".into())),
                Some('-') if enable => {
                    enable = false;
                    Flags::NONE
                }
                _ => return Ok(()),
            };
            self.position += 1;
            self.flags = if enable { self.flags | flag } else { Flags(self.flags.0 & !flag.0) };
        }
    }

    /// Applies the quantifier that comes next, if any, to the pieces from `start` on.
    fn quantifier(&mut self, start: usize, atom: &Atom) -> Result<()> {
        let (min, max) = if self.eat('?') {
            (0, Some(1))
        } else if self.eat('*') {
            (0, None)
        } else if self.eat('+') {
            (1, None)
        } else if self.eat('{') {
            self.counts()?
        } else {
            return Ok(());
        };
        let lazy = self.eat('?');
        let possessive = !lazy && self.eat('+');
        if *atom == Atom::ZeroWidth {
            // The backtracking engine will not repeat an assertion, and once is as good as many times.
            if min == 0 {
                self.output.pieces.insert(start, Piece::Text(if lazy { "(?:|" } else { "(?:" }.into()));
                self.emit(if lazy { ")" } else { "|)" });
            }
            return Ok(());
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        self.emit(format!("{{{min},{max}}}{}", if lazy { "?" } else { "" }));
        if possessive {
            self.output.pieces.insert(start, Piece::Backtracking("(?>"));
            self.emit(")");
        }
        Ok(())
    }

    fn counts(&mut self) -> Result<(u32, Option<u32>)> {
        let Some(min) = self.count()? else {
            return self.fail("a \"{\" that starts no repetition count (write \\{ for a brace)");
        };
        let max = if self.eat(',') { self.count()? } else { Some(min) };
        if !self.eat('}') || max.is_some_and(|max| max < min) {
            return self.fail("a malformed repetition count");
        }
        Ok((min, max))
    }

    fn count(&mut self) -> Result<Option<u32>> {
        let mut count = None;
        while let Some(digit) = self.digit(10) {
            let longer = u64::from(count.unwrap_or(0)) * 10 + u64::from(digit);
            if longer > i32::MAX as u64 {
                return self.fail("a repetition count that is too large");
            }
            count = Some(longer as u32);
        }
        Ok(count)
    }
}

//! Chooses and runs an engine for a translated pattern.
//!
//! Java's `$`, `^` and `\b` differ from the linear engine's on some texts only. So a pattern is compiled, on first
//! use, once for each [`Shape`] of text, and only the rare shapes pay for look-around.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex_automata::{Input, meta};

use super::syntax::{Anchor, Piece, Translation, translate};
use super::{BACKTRACK_LIMIT, Captures, Error, Flags, Result};

/// The most memory that one compiled pattern may take.
const SIZE_LIMIT: usize = 64 << 20;
/// ReplaceText's default pattern, which needs no engine.
const EVERYTHING: &str = "(?s)(^.*$)";
const RARE_TERMINATORS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Anywhere,
    Whole,
}

/// What is known of a text, as far as the pattern's anchors can tell.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// It does not end with a line terminator.
    Plain,
    /// It is one line with its terminator.
    Line,
    /// It has several lines and ends with LF alone.
    LinesToLf,
    /// It has several lines and ends with CRLF.
    LinesToCrLf,
    /// It has a rare line terminator or a combining mark, or nothing is assumed.
    Any,
}

impl Shape {
    fn of(text: &str, pattern: &Translation) -> Self {
        static MARK: LazyLock<meta::Regex> = LazyLock::new(|| meta::Regex::new(r"\p{Mn}").expect("a valid pattern"));
        let (lines, words) = (pattern.has_line_anchor, pattern.has_word_boundary);
        if (lines || words)
            && !text.is_ascii()
            && (lines && text.contains(RARE_TERMINATORS) || words && MARK.is_match(text))
        {
            return Self::Any;
        }
        if !pattern.has_final_anchor {
            return Self::Plain;
        }
        let body = text.strip_suffix("\r\n").or_else(|| text.strip_suffix(['\n', '\r']));
        match body {
            Some(body) if memchr::memchr2(b'\n', b'\r', body.as_bytes()).is_none() => Self::Line,
            Some(_) if text.ends_with("\r\n") => Self::LinesToCrLf,
            Some(_) if text.ends_with('\n') => Self::LinesToLf,
            Some(_) => Self::Any,
            None if text.ends_with(RARE_TERMINATORS) => Self::Any,
            None => Self::Plain,
        }
    }
}

impl Anchor {
    /// The spelling for the linear engine, if one means the same on texts of this shape.
    fn linear(self, shape: Shape) -> Option<&'static str> {
        match (self, shape) {
            (_, Shape::Any) => None,
            (Self::FinalEnd { .. }, Shape::Plain) => Some(r"\z"),
            (Self::FinalEnd { .. }, Shape::LinesToLf | Shape::LinesToCrLf) => None,
            (Self::FinalEnd { unix: true } | Self::LineEnd { unix: true }, _) => Some("(?m:$)"),
            (Self::FinalEnd { unix: false } | Self::LineEnd { unix: false }, _) => Some("(?mR:$)"),
            (Self::LineStart { unix: true }, _) => Some("(?m:^)"),
            (Self::LineStart { unix: false }, _) => Some("(?mR:^)"),
            (Self::WordBoundary { negated: false }, _) => Some(r"(?-u:\b)"),
            (Self::WordBoundary { negated: true }, _) => Some(r"(?-u:\B)"),
        }
    }

    fn backtracking(self, shape: Shape) -> String {
        const NOT_IN_CRLF: &str = r"(?!(?<=\r)\n)";
        const TERMINATOR: &str = r"[\n\r\x{85}\x{2028}\x{2029}]";
        match self {
            Self::FinalEnd { .. } if shape == Shape::Plain => r"\z".into(),
            Self::FinalEnd { unix: true } => r"(?=\n?\z)".into(),
            // The engine runs a pattern in linear time if its only look-around is a single look-ahead at its end.
            Self::FinalEnd { .. } if shape == Shape::LinesToLf => r"(?=\n?\z)".into(),
            Self::FinalEnd { .. } if shape == Shape::LinesToCrLf => r"(?=(?:\r\n)?\z)".into(),
            Self::FinalEnd { unix: false } => format!(r"(?=(?:\r\n|{TERMINATOR})?\z){NOT_IN_CRLF}"),
            Self::LineEnd { unix: true } => "(?m:$)".into(),
            Self::LineEnd { unix: false } => format!(r"(?={TERMINATOR}|\z){NOT_IN_CRLF}"),
            Self::LineStart { unix: true } => r"(?m:^)(?!\z)".into(),
            Self::LineStart { unix: false } => format!(r"(?:\A|(?<={TERMINATOR})){NOT_IN_CRLF}(?!\z)"),
            Self::WordBoundary { negated } => {
                // Java counts a combining mark as part of a word if it sits on a letter or digit.
                let (before, after) = match shape {
                    Shape::Any => {
                        (r"[0-9A-Za-z_]|[\p{L}\p{Nd}]\p{Mn}+", r"[0-9A-Za-z_]|(?<=[\p{L}\p{Nd}]\p{Mn}*)\p{Mn}")
                    }
                    _ => ("[0-9A-Za-z_]", "[0-9A-Za-z_]"),
                };
                let (inside, outside) = if negated { ('=', '!') } else { ('!', '=') };
                format!("(?:(?<={before})(?{inside}{after})|(?<!{before})(?{outside}{after}))")
            }
        }
    }
}

enum Engine {
    Linear(meta::Regex),
    Backtracking(fancy_regex::Regex),
}

impl Engine {
    fn new(pattern: &Translation, scope: Scope, shape: Shape) -> Result<Self> {
        // Where a match must reach the end of the text anyway, so must a `$` that closes the pattern.
        let closes = |piece: &Piece| matches!(piece, Piece::Anchor(Anchor::FinalEnd { .. }));
        let redundant = scope == Scope::Whole && pattern.pieces.last().is_some_and(closes);
        let pieces = &pattern.pieces[..pattern.pieces.len() - usize::from(redundant)];
        let linear = pieces.iter().all(|piece| match piece {
            Piece::Text(_) => true,
            Piece::Anchor(anchor) => anchor.linear(shape).is_some(),
            Piece::Backtracking(_) | Piece::Reference { .. } => false,
        });
        let mut source = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => source += text,
                Piece::Backtracking(text) => source += text,
                Piece::Anchor(anchor) => match anchor.linear(shape) {
                    Some(text) if linear => source += text,
                    _ => source += &anchor.backtracking(shape),
                },
                Piece::Reference { group, .. } if *group > pattern.groups => source += super::class::NOTHING,
                Piece::Reference { group, ignore_case: true } => source += &format!(r"(?i:\{group})"),
                Piece::Reference { group, .. } => source += &format!(r"(?:\{group})"),
            }
        }
        if scope == Scope::Whole {
            source = format!(r"\A(?:{source})\z");
        }
        if linear {
            let config = meta::Config::new().nfa_size_limit(Some(SIZE_LIMIT));
            let built = meta::Builder::new().configure(config).build(&source);
            return built
                .map(Self::Linear)
                .map_err(|_| Error::Unsupported("more repetition than fits in 64 MB".into()));
        }
        let ascii_fold: fn(char) -> char = |c| c.to_ascii_lowercase();
        fancy_regex::RegexBuilder::new(&source)
            .backtrack_limit(BACKTRACK_LIMIT)
            .delegate_size_limit(SIZE_LIMIT)
            .backref_fold((!pattern.has_unicode_reference).then_some(ascii_fold))
            .build()
            .map(Self::Backtracking)
            .map_err(|error| Error::Unsupported(format!("a construct that the engine refuses ({error})")))
    }

    fn find(&self, text: &str, from: usize) -> Result<Option<Range<usize>>> {
        Ok(match self {
            Self::Linear(regex) => regex.search(&Input::new(text).range(from..)).map(|found| found.range()),
            Self::Backtracking(regex) => regex.find_from_pos(text, from).map_err(gave_up)?.map(|found| found.range()),
        })
    }

    fn captures<'t>(&self, text: &'t str, from: usize, count: usize) -> Result<Option<Captures<'t>>> {
        let collect = |group: &dyn Fn(usize) -> Option<Range<usize>>| {
            Some(Captures { text, range: group(0)?, groups: (1..=count).map(group).collect() })
        };
        Ok(match self {
            _ if count == 0 => self.find(text, from)?.and_then(|range| collect(&|_| Some(range.clone()))),
            Self::Linear(regex) => {
                let mut slots = vec![None; 2 * (count + 1)];
                let found = regex.search_slots(&Input::new(text).range(from..), &mut slots);
                found.and_then(|_| collect(&|group| Some(slots[2 * group]?.get()..slots[2 * group + 1]?.get())))
            }
            Self::Backtracking(regex) => {
                let found = regex.captures_from_pos(text, from).map_err(gave_up)?;
                found.and_then(|found| collect(&|group| Some(found.get(group)?.range())))
            }
        })
    }
}

fn gave_up(_: fancy_regex::Error) -> Error {
    Error::Backtracking
}

pub(super) struct Program {
    pub source: String,
    pub translation: Translation,
    takes_everything: bool,
    /// By [`Scope`], then by [`Shape`].
    engines: [[OnceLock<Result<Engine>>; 5]; 2],
}

impl Program {
    pub fn new(source: &str, flags: Flags) -> Result<Self> {
        let program = Self {
            source: source.into(),
            translation: translate(source, flags)?,
            takes_everything: source == EVERYTHING && flags == Flags::NONE,
            engines: Default::default(),
        };
        program.engine(Scope::Anywhere, Shape::Plain)?;
        Ok(program)
    }

    fn engine(&self, scope: Scope, shape: Shape) -> Result<&Engine> {
        let slot = &self.engines[scope as usize][shape as usize];
        slot.get_or_init(|| Engine::new(&self.translation, scope, shape)).as_ref().map_err(Clone::clone)
    }
}

/// The matches in one text, in the order of repeated calls to `Matcher.find`.
pub(super) struct Search<'p, 't> {
    program: &'p Program,
    text: &'t str,
    scope: Scope,
    shape: Shape,
    /// Where the next search starts; `None` after the last.
    from: Option<usize>,
}

impl<'p, 't> Search<'p, 't> {
    pub fn new(program: &'p Program, text: &'t str, scope: Scope) -> Self {
        Self { program, text, scope, shape: Shape::of(text, &program.translation), from: Some(0) }
    }

    pub fn exists(mut self) -> Result<bool> {
        match self.program.engine(self.scope, self.shape)? {
            Engine::Linear(regex) if !self.may_start_line_at_end() => Ok(regex.is_match(self.text)),
            _ => Ok(self.next_range()?.is_some()),
        }
    }

    pub fn next_range(&mut self) -> Result<Option<Range<usize>>> {
        if self.program.takes_everything {
            return Ok(self.from.take().map(|_| 0..self.text.len()));
        }
        let text = self.text;
        self.next(|engine, from| engine.find(text, from), Range::clone)
    }

    pub fn next_captures(&mut self) -> Result<Option<Captures<'t>>> {
        let (text, count) = (self.text, self.program.translation.groups);
        if self.program.takes_everything {
            return Ok(self.next_range()?.map(|range| Captures { text, groups: vec![Some(range.clone())], range }));
        }
        self.next(|engine, from| engine.captures(text, from, count), Captures::range)
    }

    fn next<T>(
        &mut self,
        run: impl Fn(&Engine, usize) -> Result<Option<T>>,
        range: impl Fn(&T) -> Range<usize>,
    ) -> Result<Option<T>> {
        let Some(from) = self.from.take() else {
            return Ok(None);
        };
        let engine = self.program.engine(self.scope, self.shape)?;
        let mut found = run(engine, from)?;
        if let Some(doubtful) = found.as_ref().map(&range)
            && doubtful.end == self.text.len()
            && matches!(engine, Engine::Linear(_))
            && self.may_start_line_at_end()
        {
            found = run(self.program.engine(self.scope, Shape::Any)?, doubtful.start)?;
        }
        self.from = found.as_ref().map(range).and_then(|found| match found.is_empty() {
            true => self.text[found.end..].chars().next().map(|next| found.end + next.len_utf8()),
            false => Some(found.end),
        });
        Ok(found)
    }

    /// The linear engine sees a line start at the very end of such a text, and Java does not.
    fn may_start_line_at_end(&self) -> bool {
        self.program.translation.has_line_anchor && (self.text.is_empty() || self.text.ends_with(['\n', '\r']))
    }
}

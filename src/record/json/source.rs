//! Finds the objects that are records in a stream of JSON, holding only one of them in memory.

use std::io::BufRead;

use super::{MAX_DEPTH, lenient};
use crate::flowfile::{Content, Text};
use crate::java::charset::Charset;
use crate::json::{Fault, Reader, Syntax};
use crate::record::{Error, Result, TextInput, Warning};

/// Where the records are, and what syntax is accepted.
#[derive(Debug, Clone)]
pub struct Reading {
    /// The member whose value holds the records. Without one, they are the outermost objects.
    pub start: Option<Text>,
    pub lenient: bool,
    pub max_string_length: usize,
}

impl Default for Reading {
    fn default() -> Self {
        Self { start: None, lenient: false, max_string_length: Syntax::default().max_string_length }
    }
}

/// Why one object could not be read.
pub enum Stop {
    Syntax(Fault),
    Record(Box<Error>),
}

pub type Step<T = ()> = std::result::Result<T, Stop>;

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Syntax(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Record(error.into())
    }
}

impl Stop {
    #[cold]
    pub fn in_field(self, name: &str) -> Self {
        match self {
            Self::Record(error) => error.in_field(name).into(),
            syntax => syntax,
        }
    }
}

/// Enters an array or an object within a record, and tells whether it holds anything.
#[inline]
pub fn open(reader: &mut Reader, close: u8) -> Step<bool> {
    if reader.depth() >= MAX_DEPTH {
        return Err(Error::data(format_args!("a record may have at most {MAX_DEPTH} levels of nesting")).into());
    }
    Ok(reader.open(close)?)
}

/// The text of the number or word that starts here.
#[inline]
pub fn token<'a>(reader: &mut Reader<'a>) -> Step<&'a str> {
    let start = reader.position();
    reader.skip()?;
    let token = reader.since(start);
    // Something always follows within a record, so at the end of the window the token may be cut short.
    if reader.peek() == 0 { Err(Fault::End.into()) } else { Ok(token) }
}

/// Checks the next value, within the limit on nesting, and builds nothing.
pub fn skip(reader: &mut Reader) -> Step {
    let close = match reader.peek() {
        b'{' => b'}',
        b'[' => b']',
        b'"' => return Ok(reader.skip()?),
        _ => return token(reader).map(drop),
    };
    let mut more = open(reader, close)?;
    while more {
        if close == b'}' {
            reader.name()?;
        }
        skip(reader)?;
        more = reader.more(close)?;
    }
    Ok(())
}

pub struct Objects {
    input: TextInput,
    syntax: Syntax,
    start: Option<Text>,
    /// The closing bracket of each array and object that is open around the records.
    open: Vec<u8>,
    /// How many of them are still open at the end, which only a part of a text leaves any.
    left_open: usize,
    /// Whether a comma or a closing bracket is due.
    after_value: bool,
    /// The depth at which the starting member was first found.
    start_depth: Option<usize>,
    selected: bool,
    skipped: Warning,
}

enum Found<T> {
    Record(T),
    Nothing,
    End,
}

impl Objects {
    pub fn new(content: &Content, reading: &Reading, warning: Warning) -> Result<Self> {
        // Like Jackson, it takes UTF-16 that has a byte order mark, which is how Windows PowerShell saves.
        let is_utf16 = matches!(content.reader()?.fill_buf()?, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let charset = if is_utf16 { Charset::for_name("UTF-16").map_err(Error::data)? } else { Charset::UTF_8 };
        let input = match reading.lenient {
            true => TextInput::strict(&lenient::to_strict(charset.reader(content.reader()?))?, Charset::UTF_8),
            false => TextInput::strict(content, charset),
        };
        Ok(Self {
            input: input?,
            syntax: Syntax { max_string_length: reading.max_string_length, ..Syntax::default() },
            start: reading.start.clone(),
            open: Vec::new(),
            left_open: 0,
            after_value: false,
            start_depth: None,
            selected: reading.start.is_none(),
            skipped: warning,
        })
    }

    /// How many arrays and objects are open around the records.
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// For a part of an array of records, which begins or ends just after one of them.
    pub(super) fn within_array(&mut self, at_start: bool, at_end: bool) {
        self.open.extend(at_start.then_some(b']'));
        (self.after_value, self.left_open) = (at_start, at_end.into());
    }

    /// The line that has been reached.
    pub fn line(&self) -> u64 {
        self.input.line(0)
    }

    /// The next record as a tree.
    pub fn next_tree(&mut self) -> Result<Option<crate::json::Value>> {
        self.next(|reader| {
            skip(&mut reader.clone())?;
            Ok(reader.value()?)
        })
    }

    /// Lets `read` read the next record. It is called again if the record turns out to go on beyond the window.
    #[inline]
    pub(super) fn next<T>(&mut self, mut read: impl FnMut(&mut Reader) -> Step<T>) -> Result<Option<T>> {
        // A fault this near the end may be a token that is cut short. The longest is an escaped surrogate pair.
        const LONGEST_TOKEN: usize = 12;
        loop {
            let (step, read) = self.step(&mut read);
            let at_end = read + LONGEST_TOKEN >= self.input.rest().len();
            match step {
                Ok(Found::Record(record)) => {
                    self.input.advance(read);
                    return Ok(Some(record));
                }
                Ok(Found::Nothing) => self.input.advance(read),
                Ok(Found::End) | Err(Stop::Syntax(_)) if at_end && self.input.read_more()? => {}
                Ok(Found::End) => return Ok(self.end()),
                Err(stop) => return Err(self.explain(stop, read)),
            }
        }
    }

    /// Reads a closing bracket, or the next value with its comma and name. Only a success changes the state.
    #[inline]
    fn step<T>(&mut self, read: &mut impl FnMut(&mut Reader) -> Step<T>) -> (Step<Found<T>>, usize) {
        let Self { input, syntax, start, open, left_open, after_value, start_depth, selected, skipped } = self;
        let mut reader = Reader::new(input.rest(), *syntax);
        let mut step = || {
            let first = reader.peek();
            match open.last() {
                _ if reader.position() == input.rest().len()
                    && open.len() == *left_open
                    && (open.is_empty() || *after_value) =>
                {
                    return Ok(Found::End);
                }
                Some(close) if first == *close => {
                    reader.pass();
                    open.pop();
                    *after_value = true;
                    *selected &= start_depth.is_none_or(|depth| open.len() > depth);
                    return Ok(Found::Nothing);
                }
                Some(_) if *after_value && first != b',' => return Err(Fault::Comma.into()),
                Some(_) if *after_value => reader.pass(),
                _ => {}
            }
            let name = if open.last() == Some(&b'}') { Some(reader.name()?) } else { None };
            let starts = name.as_deref().is_some_and(|name| start.as_deref() == Some(name))
                && start_depth.is_none_or(|depth| depth == open.len());
            let (depth, first) = (open.len(), reader.peek());
            let found = match first {
                b'{' if *selected || starts => Found::Record(read(&mut reader)?),
                b'{' | b'[' if depth == crate::json::MAX_DEPTH => return Err(Fault::TooDeep.into()),
                b'{' | b'[' => {
                    reader.pass();
                    open.push(if first == b'{' { b'}' } else { b']' });
                    *selected |= starts;
                    Found::Nothing
                }
                _ => {
                    reader.skip()?;
                    if reader.position() == input.rest().len() && !input.is_complete() {
                        return Err(Fault::End.into());
                    }
                    if *selected && first != b'n' {
                        skipped.once(|| {
                            format!(
                                "line {}: a value that is not an object is no record, and was skipped",
                                input.line(reader.position())
                            )
                        });
                    }
                    Found::Nothing
                }
            };
            *after_value = open.len() == depth;
            if starts && matches!(first, b'{' | b'[') {
                *start_depth = Some(depth);
            }
            Ok(found)
        };
        (step(), reader.position())
    }

    fn end<T>(&mut self) -> Option<T> {
        if let (Some(start), None) = (&self.start, self.start_depth) {
            self.skipped.once(|| format!("no member named {start:?} holds an array or an object, so there are no records; check Starting Field Name"));
        }
        None
    }

    #[cold]
    fn explain(&self, stop: Stop, at: usize) -> Error {
        let error = match stop {
            Stop::Record(error) => *error,
            Stop::Syntax(fault @ Fault::LongString) => Error::data(fault).advise("raise Max String Length"),
            Stop::Syntax(_) if at >= self.input.rest().len() => {
                Error::data(format_args!("not valid JSON: {}", Fault::End))
            }
            Stop::Syntax(fault) => {
                let error = Error::data(format_args!("not valid JSON: {fault}"));
                let lenient_takes_it = fault == Fault::Name
                    || self.input.rest().as_bytes().get(at).is_some_and(|byte| b"/#'+,]".contains(byte));
                if lenient_takes_it {
                    error.advise("for comments, single quotes or stray commas set Parsing Strategy to Lenient")
                } else {
                    error
                }
            }
        };
        error.at_line(self.input.line(at))
    }
}

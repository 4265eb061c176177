//! YAML, which is read by turning it into the JSON that Jackson would make of it.

use std::io::Write;
use std::sync::LazyLock;

use bigdecimal::num_bigint::BigInt;
use regex::Regex;
use saphyr_parser::{Event, Parser, ScalarStyle, Span, Tag};

use super::{Error, Result, TextInput, Warning, decimal, excerpt};
use crate::flowfile::{Content, ContentWriter};
use crate::java::charset::Charset;
use crate::json::{MAX_DEPTH, quote};

/// One JSON value for each document, with every node on its own line number, so that messages still point at it.
pub fn to_json(content: &Content, warning: Warning) -> Result<Content> {
    let mut input = TextInput::strict(content, Charset::UTF_8)?;
    while input.read_more()? {}
    Content::write(|output| {
        let (source, zeros) = (input.rest().chars(), warning.clone());
        let mut printer =
            Printer { output, text: String::new(), open: Vec::new(), line: 1, source, passed: 0, warning, zeros };
        for event in Parser::new_from_str(input.rest()) {
            let (event, span) = event.map_err(|error| {
                Error::data(format_args!("not valid YAML: {}", error.info())).at_line(error.marker().line() as u64)
            })?;
            printer.print(event, span).map_err(|error| error.at_line(span.start.line() as u64))?;
        }
        Ok(())
    })
}

struct Printer<'a> {
    output: &'a mut ContentWriter,
    text: String,
    /// The closing bracket of each open collection, and how many nodes it has had.
    open: Vec<(char, usize)>,
    line: usize,
    /// The text from the last alias on, and how many characters came before it.
    source: std::str::Chars<'a>,
    passed: usize,
    warning: Warning,
    zeros: Warning,
}

impl Printer<'_> {
    fn print(&mut self, event: Event, span: Span) -> Result<()> {
        match event {
            Event::Scalar(text, style, _, tag) => match self.start_node(span) {
                true => quote(&text, &mut self.text),
                false => {
                    let start = self.text.len();
                    scalar(&text, style, tag.as_deref(), &mut self.text);
                    let read = &self.text[start..];
                    if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) && !read.starts_with('"') {
                        let (line, text, read) = (self.line, excerpt(&text), excerpt(read));
                        self.zeros
                            .once(|| format!("line {line}: {text} is read as {read}; quote it to keep it as text"));
                    }
                }
            },
            Event::Alias(_) => {
                self.start_node(span);
                let alias = self.source.by_ref().skip(span.start.index().saturating_sub(self.passed));
                let name: String = alias.take(span.len()).skip(1).collect();
                self.passed = span.end.index();
                self.warning.once(|| {
                    format!("line {}: the alias *{} is read as its name, not its value", self.line, excerpt(&name))
                });
                quote(&name, &mut self.text);
            }
            Event::SequenceStart(..) => self.enter('[', ']', span)?,
            Event::MappingStart(..) => self.enter('{', '}', span)?,
            Event::SequenceEnd | Event::MappingEnd => self.text.extend(self.open.pop().map(|(close, _)| close)),
            Event::DocumentEnd => self.text.push(' '),
            _ => {}
        }
        self.output.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }

    fn enter(&mut self, open: char, close: char, span: Span) -> Result<()> {
        if self.start_node(span) {
            return Err(Error::data("a key is a list or a mapping, which cannot name a field"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(Error::data(format_args!("YAML may have at most {MAX_DEPTH} levels of nesting")));
        }
        self.open.push((close, 0));
        self.text.push(open);
        Ok(())
    }

    /// Prints what comes before a node, and says whether the node is a key.
    fn start_node(&mut self, span: Span) -> bool {
        let mut is_key = false;
        if let Some((close, count)) = self.open.last_mut() {
            is_key = *close == '}' && *count % 2 == 0;
            self.text.extend((*count > 0).then_some(if *close == '}' && !is_key { ':' } else { ',' }));
            *count += 1;
        }
        self.text.extend(std::iter::repeat_n('\n', span.start.line().saturating_sub(self.line)));
        self.line = self.line.max(span.start.line());
        is_key
    }
}

/// Jackson gives a scalar the type of YAML 1.1, except that an empty one is text.
fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, out: &mut String) {
    let tag = tag.map(|tag| tag.suffix.as_str()).filter(|suffix| !matches!(*suffix, "" | "!"));
    let json = match tag {
        _ if text.is_empty() => None,
        None if style == ScalarStyle::Plain => keyword(text).or_else(|| integer(text)).or_else(|| fraction(text)),
        Some("null") => Some("null".to_owned()),
        Some("bool") => keyword(text),
        Some("int") => integer(text),
        Some("float") => fraction(text).or_else(|| fraction(&format!("{text}."))),
        _ => None,
    };
    match json {
        Some(json) => out.push_str(&json),
        None => quote(text, out),
    }
}

fn keyword(text: &str) -> Option<String> {
    let json = match text {
        "~" | "null" | "Null" | "NULL" => "null",
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => "true",
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => "false",
        _ => return None,
    };
    Some(json.to_owned())
}

fn integer(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        _ if text.len() > decimal::MOST_DIGITS => return None,
        [b'0', b'x', ..] => (&unsigned[2..], 16),
        [b'0', b'b', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        [b'1'..=b'9', ..] => (unsigned, 10),
        _ => return None,
    };
    let number = BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| !digits.starts_with(['+', '-']))?;
    Some(if text.starts_with('-') { -number } else { number }.to_string())
}

fn fraction(text: &str) -> Option<String> {
    static FRACTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[-+]?(([0-9][0-9_]*\.[0-9_]*|\.[0-9_]+)([eE][-+]?[0-9]+)?|[0-9][0-9_]*[eE][-+]?[0-9]+)$")
            .expect("a valid pattern")
    });
    FRACTION.is_match(text).then(|| decimal::narrowest(&text.replace('_', "")))?.map(|number| number.to_string())
}

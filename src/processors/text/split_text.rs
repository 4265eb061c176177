use std::ops::Range;

use super::writes_fragments;
use crate::component::FRAGMENT_COUNT;
use crate::flowfile::ContentReader;
use crate::java::charset::{Charset, Lines};
use crate::prelude::*;

const LINE_COUNT: &str = "text.line.count";
const FRAGMENT_SIZE: &str = "fragment.size";

processor! {
    /// Divides text into FlowFiles of so many lines or so many bytes, each under a copy of the header.
    ///
    /// A split without a header is a slice of its parent, so nothing is copied.
    ///
    /// Unlike NiFi, it loses no text where line terminators are mixed, or where no line has the header marker.
    SplitText = writes_fragments(spec(STANDARD))
        .needs_input()
        .pure()
        .writes(LINE_COUNT, "The number of lines in the split, not counting empty ones or the header.")
        .writes(FRAGMENT_SIZE, "The split's size in bytes.");
    properties {
        /// The number of lines in a split, or 0 to go by size alone.
        lines: u32 = key("Line Split Count"),
        /// The size, with the header, at which a split ends early. A longer line becomes a split by itself.
        max_size: Option<DataSize> = key("Maximum Fragment Size"),
        /// The number of lines that make the header.
        header_lines: u32 = key("Header Line Count").default("0"),
        /// What each line of the header starts with, if the header line count is 0.
        header_marker: Option<Text> = key("Header Line Marker Characters").non_empty(),
        /// Whether line terminators are taken off the end of each split. A split with nothing else is left out.
        trim: bool = key("Remove Trailing Newlines").default("true"),
    }
    relationships {
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// The parts.
        SPLITS = "splits",
        /// The header is incomplete, or larger than a split may be.
        FAILURE = "failure",
    }
}

/// The measures of one line.
#[derive(Clone, Copy)]
struct Line {
    size: u64,
    terminator: u64,
    marked: bool,
}

struct Scanner<'a> {
    lines: Lines<ContentReader>,
    marker: Option<&'a str>,
    /// The line that ended the header or the previous split, and belongs to the next.
    left_over: Option<Line>,
}

impl Scanner<'_> {
    fn next(&mut self) -> Result<Option<Line>> {
        Ok(self.lines.next_line()?.map(|line| Line {
            size: line.bytes.len() as u64,
            terminator: line.terminator().len() as u64,
            marked: self.marker.is_none_or(|marker| line.bytes.starts_with(marker.as_bytes())),
        }))
    }
}

/// A run of lines.
#[derive(Default)]
struct Span {
    size: u64,
    /// The size without the line terminators at its end.
    trimmed: u64,
    lines: u64,
}

impl Span {
    fn add(&mut self, line: Line) {
        if line.size > line.terminator {
            self.trimmed = self.size + line.size - line.terminator;
        }
        self.size += line.size;
        self.lines += 1;
    }
}

impl Processor for SplitText {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.lines == 0 && self.max_size.is_none() {
            return Err(Cause::invalid(
                "nothing ends a split",
                "set Line Split Count above 0, or Maximum Fragment Size",
            ));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let content = file.content().resident()?;
        let marker = self.header_marker.as_deref().filter(|_| self.header_lines == 0);
        let mut scanner = Scanner { lines: Charset::UTF_8.lines(content.reader()?), marker, left_over: None };
        let header = match self.header(&mut scanner) {
            Ok(header) => header,
            Err(cause @ Error::Data(_)) => {
                session.fail(file, cause);
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        let mut bodies = self.bodies(&mut scanner, header.size)?;
        let header_only = bodies.is_empty() && header.size > 0;
        if header_only {
            bodies.push((0..0, 0));
        }
        let usual_lines = bodies.first().map_or(0, |(_, lines)| *lines);
        let fragments = Fragments::new(&file, bodies.len()).with(LINE_COUNT, usual_lines);
        session.reserve(bodies.len() + 1);
        for (index, (body, lines)) in bodies.into_iter().enumerate() {
            let text = if body.is_empty() {
                content.slice(0..header.trimmed)
            } else if header.size == 0 {
                content.slice(body)
            } else {
                Content::write(|output| {
                    [0..header.size, body].into_iter().try_for_each(|part| content.slice(part).copy_to(output))
                })?
            };
            let size = text.len();
            let mut split = fragments.part(index + 1, text);
            if lines != usual_lines {
                split.set(Text::new_static(LINE_COUNT), lines);
            }
            split.set(Text::new_static(FRAGMENT_SIZE), size);
            if header_only {
                split.unset(FRAGMENT_COUNT); // NiFi gives a lone header none.
            }
            session.route(split, SPLITS);
        }
        session.route(fragments.mark(file), ORIGINAL);
        Ok(())
    }
}

impl SplitText {
    fn fits(&self, size: u64) -> bool {
        self.max_size.is_none_or(|limit| size <= limit.0)
    }

    fn header(&self, scanner: &mut Scanner) -> Result<Span> {
        let mut header = Span::default();
        let mut last_terminator = 0;
        while (header.lines < self.header_lines.into() || scanner.marker.is_some())
            && let Some(line) = scanner.next()?
        {
            last_terminator = line.terminator;
            if !line.marked {
                scanner.left_over = Some(line);
                break;
            }
            header.add(line);
            if !self.fits(header.size) {
                return Err(Error::data("the header is larger than the Maximum Fragment Size"));
            }
        }
        if (1..self.header_lines.into()).contains(&header.lines) {
            return Err(Error::Data(format!(
                "the text ends after {} of {} header lines",
                header.lines, self.header_lines
            )));
        }
        Ok(Span { trimmed: header.trimmed.max(header.size.saturating_sub(last_terminator)), ..header })
    }

    /// Where each split's own text is, and its line count.
    fn bodies(&self, scanner: &mut Scanner, header_size: u64) -> Result<Vec<(Range<u64>, u64)>> {
        let (mut bodies, mut start) = (Vec::new(), header_size);
        loop {
            let span = self.next_span(scanner, header_size)?;
            if span.size == 0 {
                return Ok(bodies);
            }
            let size = if self.trim { span.trimmed } else { span.size };
            if size > 0 || header_size > 0 {
                bodies.push((start..start + size, span.lines));
            }
            start += span.size;
        }
    }

    /// As in NiFi, a left-over line is always followed by one more if it fits, and the terminator to trim is measured
    /// on the last line that was read, even if that one goes to the next split.
    fn next_span(&self, scanner: &mut Scanner, header_size: u64) -> Result<Span> {
        let mut span = Span::default();
        let (mut empty_lines, mut empty_tail, mut last_terminator) = (0, 0, 0);
        if let Some(line) = scanner.left_over.take() {
            span.add(line);
        }
        while let Some(line) = scanner.next()? {
            last_terminator = line.terminator;
            if !self.fits(header_size + span.size + line.size) {
                match span.size {
                    0 => span.add(line),
                    _ => scanner.left_over = Some(line),
                }
                break;
            }
            let is_empty = line.size == line.terminator;
            empty_lines += u64::from(is_empty);
            empty_tail = if is_empty { empty_tail + line.size } else { 0 };
            span.add(line);
            if self.lines > 0 && span.lines >= self.lines.into() {
                break;
            }
        }
        let without_tail = span.size - empty_tail;
        let trimmed = without_tail.checked_sub(last_terminator).unwrap_or(without_tail).max(span.trimmed);
        Ok(Span { trimmed, lines: span.lines - empty_lines, ..span })
    }
}

use std::ops::Range;

use memchr::memmem::Finder;

use super::{each_chunk, route_slices, writes_fragments};
use crate::prelude::*;

const SEQUENCE: &str = "Byte Sequence";

processor! {
    /// Divides content wherever a sequence of bytes occurs. The parts are slices, so nothing is copied.
    SplitContent = writes_fragments(spec(STANDARD).needs_input().pure());
    properties {
        /// How the sequence is written.
        format: Format = key("Byte Sequence Format").default("Hexadecimal"),
        /// The bytes to split at.
        written: Text = key(SEQUENCE).non_empty(),
        /// Whether the sequence stays in the parts.
        keep: bool = key("Keep Byte Sequence").default("false"),
        /// Where a kept sequence goes.
        location: Location = key("Byte Sequence Location").default("Trailing"),
    }
    relationships {
        /// The parts that are not empty.
        SPLITS = "splits",
        /// The FlowFile that was split.
        ORIGINAL = "original",
    }
    state {
        sequence: Vec<u8>,
    }
}

choices!(Format {
    /// Two digits for each byte.
    Hexadecimal = "Hexadecimal",
    /// Text, in UTF-8.
    Text = "Text",
});

choices!(Location {
    /// To the end of the part before it.
    Trailing = "Trailing",
    /// To the start of the part after it.
    Leading = "Leading",
});

impl Processor for SplitContent {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let sequence = match self.format {
            Format::Text => Ok(self.written.as_bytes().into()),
            Format::Hexadecimal => {
                hex::decode(&*self.written).map_err(|_| Cause::malformed(&self.written, "pairs of hexadecimal digits"))
            }
        };
        self.sequence = config.accept(Some(SEQUENCE), sequence).unwrap_or_default();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let content = file.content().resident()?;
        let fragments = route_slices(session, &file, &content, self.parts(&content)?, SPLITS);
        session.route(fragments.mark(file), ORIGINAL);
        Ok(())
    }
}

impl SplitContent {
    fn parts(&self, content: &Content) -> Result<Vec<Range<u64>>> {
        let length = self.sequence.len() as u64;
        let (mut parts, mut start) = (Vec::new(), 0);
        for at in self.occurrences(content)? {
            let (end, next) = match (self.keep, self.location) {
                (false, _) => (at, at + length),
                (true, Location::Trailing) => (at + length, at + length),
                (true, Location::Leading) => (at, at),
            };
            parts.push(start..end);
            start = next;
        }
        parts.push(start..content.len());
        // Empty content is its own only part.
        parts.retain(|part| !part.is_empty() || content.is_empty());
        Ok(parts)
    }

    fn occurrences(&self, content: &Content) -> Result<Vec<u64>> {
        let finder = Finder::new(&self.sequence);
        // The window keeps the end of one chunk for a sequence that goes on in the next.
        let (mut found, mut window, mut offset) = (Vec::new(), Vec::new(), 0);
        each_chunk(content, |chunk| {
            window.extend_from_slice(chunk);
            let mut done = window.len().saturating_sub(self.sequence.len() - 1);
            for at in finder.find_iter(&window) {
                found.push(offset + at as u64);
                done = done.max(at + self.sequence.len());
            }
            window.drain(..done);
            offset += done as u64;
            Ok(())
        })?;
        Ok(found)
    }
}

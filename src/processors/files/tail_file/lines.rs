//! Finds how much of a growing file is ready to be taken.

use std::io::BufRead;

use crate::java::regex::Regex;
use crate::prelude::*;

/// The Line Start Pattern sees no more of a line than this.
const LONGEST_HEAD: usize = 64 << 10;

properties!(pub Lines {
    /// Whether to stop before a line that holds a NUL byte and read it again later, as a file on NFS may need.
    reread_on_nul: bool = key("Reread on NUL Encountered").formerly("reread-on-nul").default("false"),
    /// Matches the start of a message's first line. A message is kept back until the next one begins.
    start_pattern: Option<Regex> = key("Line Start Pattern").depends_on("Tailing Mode", ["Single file"]),
    /// A message of this size is kept back no longer.
    max_message: DataSize = key("Max Buffer Size").default("64 KB").depends_on_any("Line Start Pattern"),
});

impl Lines {
    /// How many of the bytes are whole lines or, with a pattern, whole messages.
    pub fn ready(&self, reader: impl BufRead) -> Result<u64> {
        let (mut ready, mut line_start, mut head, mut after_return) = (0, 0, Vec::new(), false);
        let mut end_line = |end: u64, head: &mut Vec<u8>| -> Result<()> {
            match &self.start_pattern {
                None => ready = end,
                Some(pattern) => {
                    let opens = pattern.find(&String::from_utf8_lossy(head))?.is_some_and(|found| found.start == 0);
                    if opens || line_start - ready >= self.max_message.0 {
                        ready = line_start;
                    }
                }
            }
            line_start = end;
            head.clear();
            Ok(())
        };
        for (offset, byte) in (0..).zip(reader.bytes()) {
            match byte? {
                0 if self.reread_on_nul => break,
                b'\n' => {
                    after_return = false;
                    end_line(offset + 1, &mut head)?;
                }
                byte => {
                    // A carriage return ends its line only once it is clear that no line feed follows.
                    if std::mem::replace(&mut after_return, byte == b'\r') && byte != b'\r' {
                        end_line(offset, &mut head)?;
                    }
                    if self.start_pattern.is_some() && head.len() < LONGEST_HEAD {
                        head.push(byte);
                    }
                }
            }
        }
        Ok(ready)
    }
}

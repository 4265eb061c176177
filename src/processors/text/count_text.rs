use crate::java::charset::Charset;
use crate::java::text;
use crate::prelude::*;

const LINES: &str = "text.line.count";
const NON_EMPTY_LINES: &str = "text.line.nonempty.count";
const WORDS: &str = "text.word.count";
const CHARACTERS: &str = "text.character.count";

processor! {
    /// Counts the lines, words and characters of a text, into attributes and counters.
    ///
    /// Unlike NiFi, it always adjusts the counters when the session commits.
    CountText = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(LINES, "The number of lines.")
        .writes(NON_EMPTY_LINES, "The number of lines with more than white space.")
        .writes(WORDS, "The number of words.")
        .writes(CHARACTERS, "The number of UTF-16 units, without line terminators.");
    properties {
        /// Whether to count lines.
        lines: bool = key("Count Lines").formerly("text-line-count").default("true"),
        /// Whether to count the lines with more than white space.
        non_empty_lines: bool = key("Count Non-Empty Lines").formerly("text-line-nonempty-count").default("false"),
        /// Whether to count words.
        words: bool = key("Count Words").formerly("text-word-count").default("false"),
        /// Whether to count characters.
        characters: bool = key("Count Characters").formerly("text-character-count").default("false"),
        /// Whether `-`, `.` and `_` divide words, as white space does.
        split_on_symbols: bool = key("Split Words on Symbols").formerly("split-words-on-symbols").default("false"),
        /// The content's encoding.
        charset: Charset = key("Character Encoding").formerly("character-encoding").default("UTF-8").check(is_standard),
        /// It has no effect.
        _immediate: bool = key("Call Immediate Adjustment").formerly("ajust-immediately").default("false"),
    }
    relationships {
        /// The FlowFile, with its counts.
        SUCCESS = "success",
        /// The content could not be read.
        FAILURE = "failure",
    }
}

fn is_standard(name: &str) -> Result<(), Cause> {
    match name {
        "UTF-8" | "UTF-16" | "UTF-16BE" | "UTF-16LE" | "US-ASCII" | "ISO-8859-1" => Ok(()),
        _ => Err(Cause::malformed(name, "one of UTF-8, UTF-16, UTF-16BE, UTF-16LE, US-ASCII and ISO-8859-1")),
    }
}

impl Processor for CountText {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let measures = [
            (self.lines, LINES, "Lines Counted"),
            (self.non_empty_lines, NON_EMPTY_LINES, "Lines (non-empty) Counted"),
            (self.words, WORDS, "Words Counted"),
            (self.characters, CHARACTERS, "Characters Counted"),
        ];
        let outcome = self.count(file.content()).map(|counts| {
            for ((_, attribute, counter), count) in measures.into_iter().zip(counts).filter(|((wanted, ..), _)| *wanted)
            {
                file.set(attribute, count);
                session.count(Text::new_static(counter), count as i64);
            }
            SUCCESS
        });
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

impl CountText {
    fn count(&self, content: &Content) -> Result<[usize; 4]> {
        let divides = |c| matches!(c, ' ' | '\t'..='\r') || self.split_on_symbols && matches!(c, '-' | '.' | '_');
        let [mut all, mut non_empty, mut words, mut characters] = [0; 4];
        let mut lines = self.charset.lines(content.reader()?);
        while let Some(line) = lines.next_line()? {
            let line = line.body();
            all += 1;
            non_empty += usize::from(!text::is_blank(&line));
            characters += text::length(&line);
            if self.words {
                words += line.split(divides).filter(|word| !text::is_blank(word)).count();
            }
        }
        Ok([all, non_empty, words, characters])
    }
}

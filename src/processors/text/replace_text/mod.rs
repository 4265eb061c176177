mod replacement;
mod variables;

use std::borrow::Cow;
use std::io::ErrorKind;

use replacement::Replacement;

use super::{pattern_for, whole};
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::prelude::*;

const STRATEGY: &str = "Replacement Strategy";
const SEARCH: &str = "Search Value";
/// NiFi never refuses a shorter line, whatever the buffer size is set to.
const LEAST_LINE_LIMIT: usize = 8192;

processor! {
    /// Edits text content, as a whole or line by line.
    ///
    /// A regular expression that backtracks past the limit sends the FlowFile to `failure`.
    ///
    /// Unlike NiFi, a line may be as long as the Maximum Buffer Size says; NiFi rounds that down to a power of two.
    ReplaceText = spec(STANDARD).needs_input().pure();
    properties {
        /// What kind of edit to make.
        strategy: Strategy = key(STRATEGY).default("Regex Replace"),
        /// What to look for. In a regular expression, the result of a `${}` is matched literally.
        search: Expr<Text> = key(SEARCH)
            .formerly("Regular Expression")
            .default("(?s)(^.*$)")
            .depends_on(STRATEGY, [Strategy::Regex, Strategy::Literal]),
        /// The new text. After a regular expression, `$1` is the first group, and `${'$1'}` hands it to an expression.
        replacement: Expr<Text> = key(replacement::KEY).default("$1").depends_on(
            STRATEGY,
            [Strategy::Regex, Strategy::Literal, Strategy::Always, Strategy::Prepend, Strategy::Append],
        ),
        /// The text to put in front.
        prefix: Option<Expr<Text>> = key("Text to Prepend").required().depends_on(STRATEGY, [Strategy::Surround]),
        /// The text to put behind.
        suffix: Option<Expr<Text>> = key("Text to Append").required().depends_on(STRATEGY, [Strategy::Surround]),
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// The largest text, or the longest line, that is held in memory.
        buffer_size: DataSize = key("Maximum Buffer Size").default("1 MB"),
        /// Whether each line is edited by itself.
        mode: Mode = key("Evaluation Mode").default("Line-by-Line"),
        /// Which lines are edited.
        selection: Selection = key("Line-by-Line Evaluation Mode").default("All"),
    }
    relationships {
        /// The FlowFile, whether or not anything in it changed.
        SUCCESS = "success",
        /// The text or a line is too large, or an expression could not read its input. The content is unchanged.
        FAILURE = "failure",
    }
    state {
        /// The search value, where the strategy runs it as a regular expression.
        pattern: Option<Expr<Regex>>,
        reads_groups: bool,
    }
}

choices!(Strategy {
    /// Put the replacement in front.
    Prepend = "Prepend",
    /// Put the replacement behind, but before a line's terminator.
    Append = "Append",
    /// Put one text in front and another behind.
    Surround = "Surround",
    /// Replace each match of a regular expression. `.*` acts as "Always Replace".
    Regex = "Regex Replace",
    /// Replace each occurrence of a text.
    Literal = "Literal Replace",
    /// Replace everything but a line's terminator.
    Always = "Always Replace",
    /// Replace each `${name}` or `${name:-default}` in the content by that attribute.
    Variables = "Substitute Variables",
});

choices!(Mode {
    /// Stream the content, and edit each line with its terminator.
    Lines = "Line-by-Line",
    /// Edit the content as one text.
    Entire = "Entire text",
});

choices!(Selection {
    /// Every line.
    All = "All",
    /// The first line only.
    First = "First-Line",
    /// The last line only.
    Last = "Last-Line",
    /// All lines but the first.
    ExceptFirst = "Except-First-Line",
    /// All lines but the last.
    ExceptLast = "Except-Last-Line",
});

impl Selection {
    fn includes(self, is_first: bool, is_last: bool) -> bool {
        match self {
            Self::All => true,
            Self::First => is_first,
            Self::Last => is_last,
            Self::ExceptFirst => !is_first,
            Self::ExceptLast => !is_last,
        }
    }
}

impl Processor for ReplaceText {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.reads_groups = config.text(replacement::KEY).is_some_and(|text| replacement::mentions_groups(&text));
        match (self.strategy, self.search.constant().map(Text::as_str)) {
            (Strategy::Literal, Some("")) => config.report(Some(SEARCH), Cause::Empty),
            (Strategy::Regex, Some(".*")) => self.strategy = Strategy::Always,
            (Strategy::Regex, Some("(?s)(^.*$)"))
                if self.mode == Mode::Entire && self.replacement.constant().is_some_and(Text::is_empty) =>
            {
                self.strategy = Strategy::Always;
            }
            (Strategy::Regex, _) => {
                self.pattern = config.spec().property(SEARCH).and_then(|search| config.read(search)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        match self.edit(&file) {
            Ok(content) => {
                file.set_content(content);
                session.route(file, SUCCESS);
            }
            Err(cause @ Error::Data(_)) => session.fail(file, cause),
            Err(Error::Expression(cause)) if cause.function().is_some_and(checks_its_input) => {
                session.fail(file, cause);
            }
            Err(Error::Io(cause)) if cause.kind() == ErrorKind::InvalidData => session.fail(file, cause),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Whether NiFi blames the FlowFile when this function fails. Any other failure of an expression rolls back.
fn checks_its_input(function: &str) -> bool {
    function.starts_with("jsonPath")
        || matches!(function, "toDate" | "format" | "getDelimitedField" | "getUri" | "hash" | "math" | "repeat")
}

impl ReplaceText {
    fn edit(&self, file: &FlowFile) -> Result<Content> {
        let optional = |text: &Option<Expr<Text>>| text.as_ref().map_or(Ok(Text::default()), |text| text.eval(file));
        if let Some(pattern) = &self.pattern {
            let regex = pattern_for(pattern, file)?;
            let replacement = Replacement { value: &self.replacement, reads_groups: self.reads_groups, file };
            return self.rewrite(file, |text| replacement.apply(&regex, text));
        }
        match self.strategy {
            Strategy::Prepend => self.surround(file, &self.replacement.eval(file)?, true, ""),
            Strategy::Append => self.surround(file, "", true, &self.replacement.eval(file)?),
            Strategy::Surround => self.surround(file, &optional(&self.prefix)?, true, &optional(&self.suffix)?),
            Strategy::Always => self.surround(file, &self.replacement.eval(file)?, false, ""),
            Strategy::Variables => self.rewrite(file, |text| variables::substitute(text, file.attributes())),
            Strategy::Literal | Strategy::Regex => {
                let (search, replacement) = (self.search.eval(file)?, self.replacement.eval(file)?);
                self.rewrite(file, |text| Ok(text.replace(&*search, &replacement).into()))
            }
        }
    }

    /// Puts `prefix` and `suffix` around the text or, unless `keep` is set, in its place.
    fn surround(&self, file: &FlowFile, prefix: &str, keep: bool, suffix: &str) -> Result<Content> {
        if self.mode == Mode::Lines {
            return self.rewrite(file, |line| {
                let (body, terminator) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
                Ok([prefix, if keep { body } else { "" }, suffix, terminator].concat().into())
            });
        }
        let kept = if keep { file.content() } else { &Content::default() };
        let mut output = ContentWriter::with_capacity(kept.len() + (prefix.len() + suffix.len()) as u64);
        output.write_all(&self.charset.encode(prefix))?;
        kept.copy_to(&mut output)?;
        output.write_all(&self.charset.encode(suffix))?;
        Ok(output.finish()?)
    }

    /// Runs `edit` on the whole text or on the chosen lines. It lends its input back where nothing changes.
    fn rewrite(&self, file: &FlowFile, edit: impl Fn(&str) -> Result<Cow<str>>) -> Result<Content> {
        if self.mode == Mode::Entire {
            return Ok(match edit(&self.charset.decode(&whole(file, self.buffer_size)?))? {
                Cow::Borrowed(_) => file.content().clone(),
                Cow::Owned(text) => self.charset.encode_owned(text).into(),
            });
        }
        let limit = usize::try_from(self.buffer_size.0).unwrap_or(usize::MAX).max(LEAST_LINE_LIMIT);
        let mut lines = self.charset.lines(file.content().reader()?).limited_to(limit);
        let mut output = self.charset.writer(ContentWriter::with_capacity(file.size()));
        let mut is_first = true;
        while let Some(line) = lines.next_line()? {
            let text = line.text();
            let edited = if self.selection.includes(is_first, line.is_last) { edit(&text)? } else { Cow::from(&*text) };
            output.write_all(edited.as_bytes())?;
            is_first = false;
        }
        Ok(output.finish()?.finish()?)
    }
}

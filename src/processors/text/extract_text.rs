use smol_str::format_smolstr;

use super::head;
use crate::java::charset::Charset;
use crate::java::regex::{Flags, Regex};
use crate::java::text;
use crate::prelude::*;

const CANONICAL: &str = "Enable Canonical Equivalence";
const MAX_GROUPS: usize = 40;

processor! {
    /// Copies what regular expressions capture in the content into attributes.
    ///
    /// A property `name` writes its first group to `name`, and every group to `name.0`, `name.1` and so on. A group
    /// that captured nothing is left out.
    ExtractText = spec(STANDARD).needs_input().pure();
    properties {
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// How much of the content is searched.
        buffer_size: DataSize = key("Maximum Buffer Size").default("1 MB"),
        /// The number of characters at which a captured text is cut off.
        max_length: NonZeroU32 = key("Maximum Capture Group Length").default("1024"),
        /// Only `false` is supported.
        canonical: bool = key(CANONICAL).default("false"),
        /// The flag `(?i)`: ASCII letters match in either case.
        ignore_case: bool = key("Enable Case-insensitive Matching").default("false"),
        /// The flag `(?x)`: white space and `#` comments in a pattern are ignored.
        comments: bool = key("Permit Whitespace and Comments in Pattern").default("false"),
        /// The flag `(?s)`: `.` matches a line terminator too.
        dot_all: bool = key("Enable DOTALL Mode").default("false"),
        /// No character in a pattern is special.
        literal: bool = key("Enable Literal Parsing of the Pattern").default("false"),
        /// The flag `(?m)`: `^` and `$` match at each line.
        multiline: bool = key("Enable Multiline Mode").default("false"),
        /// The flag `(?u)`: ignoring case extends to every script.
        unicode_case: bool = key("Enable Unicode-aware Case Folding").default("false"),
        /// The flag `(?U)`: `\w`, `\d` and the like extend to every script.
        unicode_classes: bool = key("Enable Unicode Predefined Character Classes").default("false"),
        /// The flag `(?d)`: only LF ends a line.
        unix_lines: bool = key("Enable Unix Lines Mode").default("false"),
        /// Whether the whole match is written too.
        group_zero: bool = key("Include Capture Group 0").default("true"),
        /// Whether later matches are written too, numbered on from the first.
        repeating: bool = key("Enable Repeating Capture Group")
            .formerly("Enable repeating capture group")
            .formerly("extract-text-enable-repeating-capture-group")
            .default("false"),
        /// Whether attributes take the groups' names instead of their numbers. Every group must then have one.
        named: bool = key("Enable Named Groups")
            .formerly("Enable named group support")
            .formerly("extract-text-enable-named-groups")
            .default("false"),
        /// One extraction: the key names the attributes, and the value is a pattern with at most 40 groups.
        patterns: Dynamic<Regex> = dynamic(),
    }
    relationships {
        /// At least one attribute was written.
        MATCHED = "matched",
        /// Nothing was captured.
        UNMATCHED = "unmatched",
    }
    state {
        /// The patterns, compiled with the flags.
        flagged: Vec<(Text, Regex)>,
    }
}

impl Processor for ExtractText {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.canonical {
            let fix = "set it to false, and spell out both forms of an accented letter";
            config.report(Some(CANONICAL), Cause::unsupported("canonical equivalence is not supported", fix));
        }
        for pattern in &self.patterns {
            let flagged = config.accept(Some(&pattern.name), self.compile(&pattern.value));
            self.flagged.extend(flagged.map(|regex| (pattern.name.clone(), regex)));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let bytes = head(&file, self.buffer_size)?;
        let content = self.charset.decode(&bytes);
        let mut outcome = UNMATCHED;
        for (name, regex) in &self.flagged {
            self.extract(name, regex, &content, |name, value| {
                file.set(name, value);
                outcome = MATCHED;
            })?;
        }
        session.route(file, outcome);
        Ok(())
    }
}

impl ExtractText {
    /// As in NiFi, the groups are counted before the flags apply.
    fn compile(&self, plain: &Regex) -> Result<Regex, Cause> {
        let groups = plain.group_count();
        if groups > MAX_GROUPS {
            return Err(Cause::invalid(format!("the pattern has {groups} groups"), "use at most 40, or write (?:...)"));
        }
        if groups == 0 && !self.group_zero {
            return Err(Cause::invalid("the pattern has no group", "add one, or include capture group 0"));
        }
        if self.named && plain.named_groups().count() < groups {
            return Err(Cause::invalid("a group has no name", "write (?<name>...) or (?:...)"));
        }
        let flags = Flags::CASE_INSENSITIVE.when(self.ignore_case)
            | Flags::COMMENTS.when(self.comments)
            | Flags::DOTALL.when(self.dot_all)
            | Flags::LITERAL.when(self.literal)
            | Flags::MULTILINE.when(self.multiline)
            | Flags::UNICODE_CASE.when(self.unicode_case)
            | Flags::UNICODE_CHARACTER_CLASS.when(self.unicode_classes)
            | Flags::UNIX_LINES.when(self.unix_lines);
        Ok(if flags == Flags::NONE { plain.clone() } else { Regex::with_flags(plain.as_str(), flags)? })
    }

    fn extract(&self, name: &Text, regex: &Regex, content: &str, mut write: impl FnMut(Text, Text)) -> Result<()> {
        // Without groups, NiFi's numbering stands still, so that the last match is the one that stays.
        for (index, captures) in
            regex.captures_iter(content).take(if self.repeating { usize::MAX } else { 1 }).enumerate()
        {
            let captures = captures?;
            let captured =
                |group| captures.get(group).filter(|value| !value.is_empty()).map(|value| self.shorten(value));
            if self.named {
                let suffix = if index == 0 { String::new() } else { format!(".{index}") };
                for (label, value) in regex.named_groups().filter_map(|(label, group)| Some((label, captured(group)?)))
                {
                    write(format_smolstr!("{name}.{label}{suffix}"), value);
                }
                if self.group_zero && index == 0 {
                    write(name.clone(), content[captures.range()].into());
                }
                continue;
            }
            let earlier = index * regex.group_count();
            let groups = usize::from(earlier > 0 || !self.group_zero)..=regex.group_count();
            for (number, value) in groups.filter_map(|group| Some((earlier + group, captured(group)?))) {
                if number == 1 {
                    write(name.clone(), value.clone());
                }
                write(format_smolstr!("{name}.{number}"), value);
            }
        }
        Ok(())
    }

    fn shorten(&self, value: &str) -> Text {
        let limit = self.max_length.get() as usize;
        let cut = if value.len() > limit { text::substring(value, 0, limit) } else { None };
        cut.as_deref().unwrap_or(value).into()
    }
}

//! Java's replacement syntax: `$1`, `${name}`, and a backslash to quote.

use std::borrow::Cow;
use std::ops::Range;

use super::{Captures, Error, Regex, Result};

/// `Matcher.quoteReplacement`: a replacement that stands for `text` itself.
pub fn quote_replacement(text: &str) -> Cow<'_, str> {
    match has_syntax(text) {
        true => text.replace('\\', r"\\").replace('$', r"\$").into(),
        false => text.into(),
    }
}

fn has_syntax(replacement: &str) -> bool {
    memchr::memchr2(b'$', b'\\', replacement.as_bytes()).is_some()
}

impl Regex {
    /// `Matcher.replaceAll`. As in Java, a malformed replacement is an error only if something matches.
    pub fn replace_all<'t>(&self, text: &'t str, replacement: &str) -> Result<Cow<'t, str>> {
        self.replace(text, replacement, usize::MAX)
    }

    /// `Matcher.replaceFirst`.
    pub fn replace_first<'t>(&self, text: &'t str, replacement: &str) -> Result<Cow<'t, str>> {
        self.replace(text, replacement, 1)
    }

    fn replace<'t>(&self, text: &'t str, replacement: &str, limit: usize) -> Result<Cow<'t, str>> {
        let mut output = Splice { text, room: replacement.len(), done: None };
        if has_syntax(replacement) {
            for captures in self.captures_iter(text).take(limit) {
                let captures = captures?;
                self.expand(&captures, replacement, output.cut(captures.range()))?;
            }
        } else {
            for found in self.find_iter(text).take(limit) {
                output.cut(found?).push_str(replacement);
            }
        }
        Ok(output.finish())
    }

    /// Replaces every match by what `write` appends. The result is borrowed if nothing matched.
    pub fn replace_all_with<'t, E: From<Error>>(
        &self,
        text: &'t str,
        mut write: impl FnMut(&Captures<'t>, &mut String) -> std::result::Result<(), E>,
    ) -> std::result::Result<Cow<'t, str>, E> {
        let mut output = Splice { text, room: 128, done: None };
        for captures in self.captures_iter(text) {
            let captures = captures?;
            write(&captures, output.cut(captures.range()))?;
        }
        Ok(output.finish())
    }

    /// Appends `replacement` to `output` with its group references filled in.
    pub fn expand(&self, captures: &Captures, mut replacement: &str, output: &mut String) -> Result<()> {
        while let Some(at) = memchr::memchr2(b'$', b'\\', replacement.as_bytes()) {
            output.push_str(&replacement[..at]);
            let rest = &replacement[at + 1..];
            if replacement.as_bytes()[at] == b'$' {
                let (group, rest) = self.group_reference(rest)?;
                output.push_str(captures.get(group).unwrap_or_default());
                replacement = rest;
            } else {
                let quoted = rest.chars().next().ok_or_else(|| Error::Replacement("ends with a backslash".into()))?;
                output.push(quoted);
                replacement = &rest[quoted.len_utf8()..];
            }
        }
        output.push_str(replacement);
        Ok(())
    }

    /// Reads what follows a `$`, and returns the group and the rest.
    fn group_reference<'r>(&self, text: &'r str) -> Result<(usize, &'r str)> {
        if let Some((name, rest)) = text.strip_prefix('{').and_then(|text| text.split_once('}')) {
            let unknown = || Error::Replacement("names a group that the pattern lacks".into());
            return Ok((self.group_named(name).ok_or_else(unknown)?, rest));
        }
        let mut digits = text.bytes().take_while(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
        let stray = || Error::Replacement("has a \"$\" with no group after it (write \\$ for a dollar sign)".into());
        let (mut group, mut length) = (digits.next().ok_or_else(stray)?, 1);
        if group > self.group_count() {
            return Err(Error::Replacement(format!("refers to group {group}, which the pattern lacks")));
        }
        while let Some(longer) = digits.next().map(|digit| group * 10 + digit)
            && longer <= self.group_count()
        {
            (group, length) = (longer, length + 1);
        }
        Ok((group, &text[length..]))
    }
}

/// A text with parts replaced, copied only once something is.
struct Splice<'t> {
    text: &'t str,
    /// How much longer the result is expected to be.
    room: usize,
    /// The output so far, and how much of the text it covers.
    done: Option<(String, usize)>,
}

impl<'t> Splice<'t> {
    /// Leaves out `range`, and returns the output for its replacement to be appended.
    fn cut(&mut self, range: Range<usize>) -> &mut String {
        let (output, covered) =
            self.done.get_or_insert_with(|| (String::with_capacity(self.text.len() + self.room), 0));
        output.push_str(&self.text[*covered..range.start]);
        *covered = range.end;
        output
    }

    fn finish(self) -> Cow<'t, str> {
        match self.done {
            Some((output, covered)) => (output + &self.text[covered..]).into(),
            None => self.text.into(),
        }
    }
}

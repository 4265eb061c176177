use std::collections::HashMap;

use super::{pattern_for, whole};
use crate::component::{Resource, Watched};
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

const MAPPING: &str = "Mapping File";

type Mapping = HashMap<String, String>;

processor! {
    /// Replaces what a regular expression finds by its entry in a table.
    ///
    /// Unlike NiFi, it keeps the backslashes in matched text, and leaves a match alone if its group took no part.
    ReplaceTextWithMapping = spec(STANDARD).needs_input().pure();
    properties {
        /// What to look up. The result of a `${}` is matched literally.
        pattern: Expr<Regex> = key("Regular Expression").default(r"\S+"),
        /// The group that is looked up and replaced.
        group: Env<u32> = key("Matching Group").default("0"),
        /// The table or its file. Each line has a key, spaces or tabs, and a value, in which `$1` is the first group.
        source: Resource = key(MAPPING),
        /// How often the file is checked for changes.
        refresh: Duration = key("Mapping File Refresh Interval").default("60s"),
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// The largest content that is taken.
        buffer_size: DataSize = key("Maximum Buffer Size").default("1 MB"),
    }
    relationships {
        /// The FlowFile, whether or not anything in it changed.
        SUCCESS = "success",
        /// The content is too large.
        FAILURE = "failure",
    }
    state {
        mapping: Option<Watched<Mapping>>,
    }
}

impl Processor for ReplaceTextWithMapping {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.mapping = config.accept(Some(MAPPING), Watched::new(self.source.clone(), self.refresh, load));
        if self.pattern.constant().is_some_and(|pattern| pattern.group_count() < *self.group as usize) {
            return Err(Cause::invalid(
                "the regular expression lacks the Matching Group",
                "add the group, or choose 0",
            ));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (Some(mapping), Some(mut file)) = (&self.mapping, session.take()) else {
            return Ok(());
        };
        let outcome = self.replace(&file, &mapping.get(session)).map(|content| file.set_content(content));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

fn load(source: &Resource) -> Result<Mapping, Cause> {
    let table = source.load()?;
    let lines = table.split(['\n', '\r']).map(text::trim).filter(|line| !line.is_empty());
    let entries = lines.map(|line| line.split_once([' ', '\t']).unwrap_or((line, "")));
    Ok(entries.map(|(key, value)| (key.into(), text::trim(value).into())).collect())
}

impl ReplaceTextWithMapping {
    fn replace(&self, file: &FlowFile, mapping: &Mapping) -> Result<Vec<u8>> {
        let (regex, bytes) = (pattern_for(&self.pattern, file)?, whole(file, self.buffer_size)?);
        let content = self.charset.decode(&bytes);
        let replaced = regex.replace_all_with(&content, |captures, output| {
            let all = captures.range();
            let key =
                captures.range_of(*self.group as usize).filter(|key| all.start <= key.start && key.end <= all.end);
            let Some((value, key)) = key.and_then(|key| Some((mapping.get(&content[key.clone()])?, key))) else {
                output.push_str(&content[all]);
                return Ok(());
            };
            output.push_str(&content[all.start..key.start]);
            regex.expand(captures, &quote_stray_dollars(value, regex.group_count()), output)?;
            output.push_str(&content[key.end..all.end]);
            Ok::<_, Error>(())
        })?;
        Ok(self.charset.encode_owned(replaced.into_owned()))
    }
}

/// Quotes each `$` that is not followed by the number of a group.
fn quote_stray_dollars(value: &str, groups: usize) -> String {
    let mut quoted = String::with_capacity(value.len());
    for (at, c) in value.char_indices() {
        let number = || value[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok();
        if c == '$' && !quoted.ends_with('\\') && number().is_none_or(|number| number > groups) {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted
}

use super::level::LevelName;
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

const PAYLOAD_LIMIT: u64 = 1 << 20;

processor! {
    /// Logs each FlowFile's attributes and, if asked, its content.
    ///
    /// Unlike NiFi, it logs no `entryDate` or `lineageStartDate`: of a FlowFile's properties it logs only `fileSize`.
    LogAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// The level to log at.
        level: LevelName = key("Log Level").default("info"),
        /// Whether to log the content too, if it is smaller than 1 MiB.
        payload: bool = key("Log Payload").default("false"),
        /// Logs only these attributes, separated by commas.
        wanted: Option<Text> = key("Attributes to Log").non_empty(),
        /// Logs only the attributes whose whole names match.
        wanted_pattern: Regex = key("Attributes to Log Regular Expression").formerly("attributes-to-log-regex").default(".*"),
        /// Leaves out these attributes, separated by commas.
        ignored: Option<Text> = key("Attributes to Ignore").non_empty(),
        /// Leaves out the attributes whose whole names match.
        ignored_pattern: Option<Regex> = key("Attributes to Ignore Regular Expression").formerly("attributes-to-ignore-regex"),
        /// Whether to log `fileSize`.
        properties: bool = key("Log FlowFile Properties").default("true"),
        /// How the attributes are laid out.
        layout: Layout = key("Output Format").default("Line per Attribute"),
        /// A title for the lines of dashes, to tell several of these processors apart.
        prefix: Option<Expr<Text>> = key("Log Prefix").formerly("Log prefix").non_empty(),
        /// How the content is decoded.
        charset: Expr<Charset> = key("Character Set").formerly("character-set").default("UTF-8"),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
}

choices!(Layout {
    /// A line for each name and one for each value, between lines of dashes.
    Lines = "Line per Attribute",
    /// All on one line.
    SingleLine = "Single Line",
});

impl Processor for LogAttribute {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        if session.context().logs(self.level.into()) {
            session.log_about(self.level.into(), &file, self.describe(&file)?.trim_end());
        }
        session.route(file, SUCCESS);
        Ok(())
    }
}

impl LogAttribute {
    fn describe(&self, file: &FlowFile) -> Result<String> {
        let size = file.size().into_text();
        let size = self.properties.then_some(("fileSize", size.as_str()));
        let mut entries = self.chosen(file)?;
        entries.extend(size.filter(|_| self.layout == Layout::SingleLine));
        entries.sort_by(|(left, _), (right, _)| text::compare(left, right));
        let mut message = match self.layout {
            Layout::SingleLine => {
                let entries: Vec<_> = entries.iter().map(|(name, value)| format!("{name}={value}")).collect();
                format!("FlowFile Properties: {{{}}}\n", entries.join(", "))
            }
            Layout::Lines => {
                let entry = |(name, value)| format!("Key: '{name}'\n\tValue: '{value}'\n");
                let properties = size.map(|size| format!("FlowFile Properties\n{}", entry(size))).unwrap_or_default();
                let (rule, entries) = (self.rule(file)?, entries.into_iter().map(entry).collect::<String>());
                format!("\n{rule}\n{properties}FlowFile Attribute Map Content\n{entries}{rule}\n")
            }
        };
        if self.payload && file.size() < PAYLOAD_LIMIT {
            message += &self.charset.eval(file)?.decode(&file.content().bytes()?);
        } else if self.payload {
            message += "The content is left out, because it is 1 MiB or larger.";
        }
        Ok(message)
    }

    fn chosen<'a>(&self, file: &'a FlowFile) -> Result<Vec<(&'a str, &'a str)>> {
        let lists = |list: &Text, name: &str| list.split(',').any(|listed| listed.trim() == name);
        let matches = |pattern: &Regex, name| pattern.matches(name).map_err(Error::data);
        let mut chosen = Vec::new();
        for (name, value) in file.attributes().iter() {
            if self.wanted.as_ref().is_none_or(|wanted| text::is_blank(wanted) || lists(wanted, name))
                && !self.ignored.as_ref().is_some_and(|ignored| lists(ignored, name))
                && matches(&self.wanted_pattern, name)?
                && !self.ignored_pattern.as_ref().map_or(Ok(false), |ignored| matches(ignored, name))?
            {
                chosen.push((name.as_str(), value.as_str()));
            }
        }
        Ok(chosen)
    }

    /// A line of dashes with the prefix in its middle.
    fn rule(&self, file: &FlowFile) -> Result<String> {
        let prefix = self.prefix.as_ref().map(|prefix| prefix.eval(file)).transpose()?;
        let title = prefix.filter(|prefix| !text::is_blank(prefix)).unwrap_or_default();
        let title = if title.chars().count() > 40 { format!("{title:.37}...") } else { title.into() };
        Ok(format!("{title:-^50}"))
    }
}

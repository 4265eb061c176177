use indexmap::{IndexMap, IndexSet};

use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

const DATA: &str = "CSVData";
const SCHEMA: &str = "CSVSchema";
const CORE: [&str; 8] =
    ["path", "absolute.path", "filename", "uuid", "priority", "mime.type", "discard.reason", "alternate.identifier"];

processor! {
    /// Writes attributes as one row of CSV: first those that are listed, then those that match, then the core ones.
    /// With neither a list nor a pattern, it writes them all.
    AttributesToCSV = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(DATA, "The row, if it goes to an attribute.")
        .writes(SCHEMA, "The names, if they are asked for and the row goes to an attribute.");
    properties {
        /// Names, separated by commas. A name that has a comma goes in double quotes.
        names: Option<Expr<Names>> = key("Attribute List").formerly("attribute-list").non_empty(),
        /// A regular expression for the whole names of further attributes.
        pattern: Option<Expr<Regex>> = key("Attributes Regular Expression").formerly("attributes-regex").non_empty(),
        /// Where the row goes.
        destination: Destination = key("Destination").formerly("destination").default("flowfile-attribute"),
        /// Whether to add `path`, `filename`, `uuid` and the other core attributes. If not, only those listed are written.
        include_core: bool = key("Include Core Attributes").formerly("include-core-attributes").default("true"),
        /// Whether a listed or core attribute that is empty, or a listed one that is missing, is written as `null`.
        write_null: bool = key("Null Value").formerly("null-value").default("false"),
        /// Whether to write the names too.
        include_schema: bool = key("Include Schema").formerly("include-schema").default("false"),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
        /// Nothing takes it: making a row cannot fail.
        FAILURE = "failure",
    }
}

choices!(Destination {
    /// To the attribute `CSVData`.
    Attribute = "flowfile-attribute",
    /// In place of the content.
    Content = "flowfile-content",
});

#[derive(Default)]
struct Names(IndexSet<String>);

impl Value for Names {
    const COSTLY: bool = true;

    fn parse(list: &str) -> Result<Self, Cause> {
        // A comma separates where an even number of quotes follows it.
        let mut quoted = false;
        let backwards = list.rsplit(|letter| {
            quoted ^= letter == '"';
            letter == ',' && !quoted
        });
        let backwards: Vec<_> = backwards.skip_while(|name| name.is_empty() || text::is_blank(list)).collect();
        Ok(Self(backwards.into_iter().rev().map(|name| text::unescape_csv(text::trim(name)).into_owned()).collect()))
    }
}

impl Processor for AttributesToCSV {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let listed = self.names.as_ref().map(|names| names.eval_with(&file)).transpose()?;
        let none = Names::default();
        let columns = self.columns(&file, &listed.as_deref().unwrap_or(&none).0)?;
        let (header, values) = (self.include_schema.then(|| row(columns.keys())), row(columns.values()));
        match self.destination {
            Destination::Attribute => {
                file.set(DATA, values);
                header.into_iter().for_each(|header| file.set(SCHEMA, header));
            }
            Destination::Content => {
                file.set_content(header.map(|header| header + "\n").unwrap_or_default() + &values);
                file.set(MIME_TYPE, "text/csv");
            }
        }
        session.route(file, SUCCESS);
        Ok(())
    }
}

impl AttributesToCSV {
    fn columns<'a>(&self, file: &'a FlowFile, listed: &'a IndexSet<String>) -> Result<IndexMap<&'a str, &'a str>> {
        let blank = if self.write_null { "null" } else { "" };
        let column = |name: &'a str| (name, file.get(name).filter(|value| !value.is_empty()).unwrap_or(blank));
        let mut columns: IndexMap<_, _> = listed.iter().map(|name| column(name)).collect();
        if listed.is_empty() || self.pattern.is_some() {
            let pattern = self.pattern.as_ref().map(|pattern| pattern.eval_with(file)).transpose()?;
            let mut all: Vec<_> = file.attributes().iter().collect();
            text::hash_order(&mut all, |(name, _)| name);
            for (name, value) in all {
                if pattern.as_ref().map_or(Ok(true), |pattern| pattern.matches(name)).map_err(Error::data)? {
                    columns.insert(name, value);
                }
            }
        }
        if self.include_core {
            columns.extend(CORE.into_iter().filter(|name| file.get(name).is_some()).map(column));
        } else {
            columns.retain(|name, _| !CORE.contains(name) || listed.contains(*name));
        }
        Ok(columns)
    }
}

fn row<'a>(fields: impl Iterator<Item = &'a &'a str>) -> String {
    fields.map(|field| text::escape_csv(field)).collect::<Vec<_>>().join(",")
}

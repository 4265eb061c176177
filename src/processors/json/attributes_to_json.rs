use super::common::Destination;
use crate::java::regex::Regex;
use crate::java::text;
use crate::json::{self, Map, Style};
use crate::prelude::*;

const RESULT: &str = "JSONAttributes";
const CORE: [&str; 8] =
    ["uuid", "filename", "path", "absolute.path", "priority", "mime.type", "discard.reason", "alternate.identifier"];

processor! {
    /// Writes a FlowFile's attributes as one JSON object.
    ///
    /// Unlike NiFi, whose server writes them in the order of a hash table, attributes that are not listed by name are
    /// written in the order in which they were set.
    AttributesToJSON = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(RESULT, "The object, if the destination is an attribute.")
        .writes(MIME_TYPE, "`application/json`, if the destination is the content.");
    properties {
        /// The attributes to write, separated by commas. With neither this nor a pattern, all are written.
        list: Option<Text> = key("Attributes List").non_empty(),
        /// A regular expression; each attribute whose whole name matches is written too.
        pattern: Option<Env<Regex>> = key("Attributes Regular Expression").formerly("attributes-to-json-regex").non_empty(),
        /// Where the object goes.
        destination: Destination = key("Destination").default("flowfile-attribute"),
        /// Whether "all attributes" takes in `uuid`, `filename`, `path`, `mime.type` and NiFi's other core attributes.
        include_core: bool = key("Include Core Attributes").default("true"),
        /// Whether a listed attribute that is missing is written as null rather than as an empty string.
        missing_as_null: bool = key("Null Value").default("false"),
        /// How an attribute that itself holds JSON is written.
        handling: Handling = key("JSON Handling Strategy").default("ESCAPED"),
        /// Whether to indent the content.
        pretty: Option<bool> = key("Pretty Print").default("false").required().depends_on("Destination", [Destination::Content]),
    }
    relationships {
        /// The object was written.
        SUCCESS = "success",
        /// An attribute that was to be nested looks like JSON, but is not.
        FAILURE = "failure",
    }
    state {
        listed: Option<Vec<Text>>,
    }
}

choices!(Handling {
    /// As a string, like any other.
    Escaped = "ESCAPED" shown "Escaped",
    /// As the array or object that it holds.
    Nested = "NESTED" shown "Nested",
});

impl Processor for AttributesToJSON {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.listed = self.list.as_deref().filter(|list| !text::is_blank(list)).map(|list| {
            let written: Vec<_> = list.split(',').filter(|name| !name.is_empty()).map(text::trim).collect();
            let mut names = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(written.iter().map(Text::new)));
            // NiFi keeps the names in a hash set, whose order shows in the output.
            text::hash_order_with_capacity(&mut names, written.len(), Text::as_str);
            names
        });
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.object(&file).map(|object| self.write(&object, &mut file));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl AttributesToJSON {
    fn object(&self, file: &FlowFile) -> Result<json::Value> {
        let mut members = Map::default();
        for name in self.listed.iter().flatten() {
            let value = file.get(name).or(Some("").filter(|_| !self.missing_as_null));
            members.insert(name.clone(), value.map(|value| self.value(name, value)).transpose()?.into());
        }
        if self.pattern.is_some() || self.listed.is_none() {
            // A FlowFile is born with these, so they come first however late they were changed.
            let first = [FILENAME, PATH].map(|name| file.attributes().iter().find(|(known, _)| *known == name));
            for (name, value) in first.into_iter().flatten().chain(file.attributes().iter()) {
                let wanted = match &self.pattern {
                    Some(pattern) => pattern.matches(name).map_err(Error::data)?,
                    None => self.include_core || !CORE.contains(&name.as_str()),
                };
                if wanted {
                    members.insert(name.clone(), self.value(name, value)?);
                }
            }
        }
        Ok(json::Value::Object(members))
    }

    fn value(&self, name: &str, value: &str) -> Result<json::Value> {
        let trimmed = text::trim(value);
        if self.handling == Handling::Nested && matches!(trimmed.as_bytes(), [b'[', .., b']'] | [b'{', .., b'}']) {
            return json::parse(trimmed).map_err(|error| Error::data(format!("the attribute {name:?} is {error}")));
        }
        Ok(value.into())
    }

    fn write(&self, object: &json::Value, file: &mut FlowFile) {
        match self.destination {
            Destination::Attribute => file.set(RESULT, object.to_text()),
            Destination::Content => {
                file.set_content(Style::content(self.pretty == Some(true)).print(object));
                file.set(MIME_TYPE, "application/json");
            }
        }
    }
}

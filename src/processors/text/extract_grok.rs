use super::head;
use crate::component::Resource;
use crate::java::charset::Charset;
use crate::java::text;
use crate::prelude::*;
use crate::record::Value as Captured;
use crate::record::grok::{Grok, Library};

const EXPRESSION: &str = "Grok Expression";
const PATTERNS: &str = "Grok Patterns";

processor! {
    /// Takes named values out of text with a Grok expression, such as `%{IP:client} %{NUMBER:bytes:int}`.
    ///
    /// A value that is not of its type stays text, and `<name>_grokfailure` is added.
    ///
    /// Unlike NiFi, it can write a date to JSON, and names a typed capture that took no part without its type.
    ExtractGrok = spec(STANDARD).needs_input().pure().writes("grok.<name>", "Each value, if the destination is attributes.");
    properties {
        /// What to look for, anywhere in the text.
        expression: Text = key(EXPRESSION).non_empty(),
        /// Further patterns, or their file. Each line has a name, white space and a regular expression.
        patterns: Option<Resource> = key(PATTERNS).formerly("Grok Pattern file"),
        /// Where the values go.
        destination: Destination = key("Destination").default("flowfile-attribute"),
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// How much of the content is searched.
        buffer_size: DataSize = key("Maximum Buffer Size").default("1 MB"),
        /// Whether to leave out a pattern that was given no name. Otherwise it is captured under its own.
        named_only: bool = key("Named Captures Only").formerly("Named captures only").default("false"),
        /// Whether a pattern that took no part in the match is kept, as null.
        keep_empty: bool = key("Keep Empty Captures").default("true"),
    }
    relationships {
        /// Something was captured.
        MATCHED = "matched",
        /// Nothing was.
        UNMATCHED = "unmatched",
    }
    state {
        grok: Option<Grok>,
    }
}

choices!(Destination {
    /// To attributes.
    Attributes = "flowfile-attribute",
    /// To a JSON object that replaces the content.
    Content = "flowfile-content",
});

impl Processor for ExtractGrok {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let own = self.patterns.as_ref().map(Resource::load).transpose();
        if let Some(own) = config.accept(Some(PATTERNS), own) {
            let grok = Library::new(own.as_deref().unwrap_or("")).compile(&self.expression, self.named_only);
            self.grok = config.accept(Some(EXPRESSION), grok.map_err(Cause::from));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (Some(grok), Some(mut file)) = (&self.grok, session.take()) else {
            return Ok(());
        };
        let bytes = head(&file, self.buffer_size)?;
        let mut values = Vec::from_iter(grok.capture(&self.charset.decode(&bytes), self.keep_empty)?);
        if values.is_empty() {
            session.route(file, UNMATCHED);
            return Ok(());
        }
        match self.destination {
            Destination::Attributes => {
                for (name, value) in values.iter().filter(|(_, value)| !value.is_null()) {
                    file.set(format!("grok.{name}"), spell(value));
                }
            }
            Destination::Content => {
                text::hash_order(&mut values, |(name, _)| name);
                let members: Vec<_> = values
                    .iter()
                    .map(|(name, value)| format!("{}:{}", json(&name.clone().into()), json(value)))
                    .collect();
                file.set_content(format!("{{{}}}", members.join(",")));
                file.set(MIME_TYPE, "application/json");
            }
        }
        session.route(file, MATCHED);
        Ok(())
    }
}

/// Java's `toString`.
fn spell(value: &Captured) -> String {
    match value {
        Captured::Array(values) => format!("[{}]", values.iter().map(spell).collect::<Vec<_>>().join(", ")),
        Captured::Null => "null".into(),
        value => value.to_string(),
    }
}

fn json(value: &Captured) -> String {
    match value {
        Captured::Array(values) => format!("[{}]", values.iter().map(json).collect::<Vec<_>>().join(",")),
        Captured::String(text) => serde_json::Value::from(text.as_str()).to_string(),
        value if value.as_double().is_some_and(|number| !number.is_finite()) => format!("\"{value}\""),
        value => spell(value),
    }
}

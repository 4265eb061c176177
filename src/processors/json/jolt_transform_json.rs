use super::common::{self, Limits};
use super::jolt::{BUNDLE, JoltProperties, PACKAGE, Transforms};
use crate::json::{Escapes, Style, jolt};
use crate::prelude::*;

processor! {
    /// Reshapes a JSON document with a Jolt specification. The document is held in memory; JSON Lines are streamed.
    ///
    /// Unlike NiFi, a value that is written to two places is copied, so a later operation changes only the one that it
    /// names; `min` and `max` are right for any mix of integers and decimals; what `sort` returns is an array
    /// like any other; and where NiFi's order of members follows a hash table, after `default` or `MANY`, here it
    /// follows the specification or the input. A number beyond 32 bits keeps its digits as a key, and `cardinality` passes
    /// over a scalar where it looks for members, instead of failing.
    JoltTransformJSON = spec(PACKAGE)
        .bundle(BUNDLE)
        .formerly("org.apache.nifi.processors.standard.JoltTransformJSON")
        .needs_input()
        .pure()
        .writes(MIME_TYPE, "`application/json`, or `application/jsonl` for JSON Lines.");
    properties {
        jolt: JoltProperties = group(),
        /// Where the JSON is read from, and written back to.
        source: Source = key("JSON Source").default("FLOW_FILE"),
        /// The attribute that holds the JSON.
        attribute: Option<Text> =
            key("JSON Source Attribute").non_empty().required().depends_on("JSON Source", [Source::Attribute]),
        /// Whether to indent the result.
        pretty: Option<bool> = key("Pretty Print")
            .formerly("pretty_print")
            .default("false")
            .required()
            .depends_on("JSON Source", [Source::Content, Source::Attribute]),
        limits: Limits = group(),
        /// Whether every character outside ASCII is written as an escape such as `\u00E9`.
        escape_unicode: bool = key("Retain Unicode Escape Sequences").default("false"),
    }
    relationships {
        /// The FlowFile, with the result in place of its JSON.
        SUCCESS = "success",
        /// The input is not JSON, or the specification cannot be applied to it.
        FAILURE = "failure",
    }
    state {
        transforms: Transforms,
    }
}

choices!(Source {
    /// The content, as one document.
    Content = "FLOW_FILE",
    /// An attribute.
    Attribute = "ATTRIBUTE",
    /// The content, as a document on each line.
    Lines = "JSON_LINES",
});

impl Processor for JoltTransformJSON {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.transforms = self.jolt.prepare(config);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.transform(&mut file, session);
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl JoltTransformJSON {
    fn transform(&self, file: &mut FlowFile, session: &Session) -> Result<()> {
        let transform = self.jolt.transform(&self.transforms, file)?;
        let syntax = self.limits.applied_to(jolt::SYNTAX);
        let escapes = if self.escape_unicode { Escapes::NonAscii } else { Escapes::Nothing };
        let style = Style { pretty: self.pretty == Some(true), escapes };
        let apply = |document| transform.apply(document).map(|result| style.print(&result)).map_err(Error::data);

        if let Some(name) = &self.attribute {
            let text = file.get(name).ok_or_else(|| Error::data(format!("there is no attribute {name:?}")))?;
            let result = apply(common::parse(text, syntax, file, session)?)?;
            file.set(name, result);
        } else if self.source == Source::Lines {
            let mut lines = common::lines(file, syntax)?;
            file.set_content(Content::write(|out| {
                lines.try_for_each(|line| writeln!(out, "{}", apply(line?.1)?).map_err(Error::from))
            })?);
            file.set(MIME_TYPE, "application/jsonl");
        } else {
            let document = common::parse(&common::decode_strictly(&file.content().bytes()?)?, syntax, file, session)?;
            file.set_content(apply(document)?);
            file.set(MIME_TYPE, "application/json");
        }
        Ok(())
    }
}

use super::{head, pattern_for};
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::prelude::*;

const ROUTE: &str = "RouteOnContent.Route";

processor! {
    /// Sends a copy of each FlowFile to every route whose regular expression its content matches.
    RouteOnContent = spec(STANDARD).needs_input().pure().writes(ROUTE, "The relationship taken.");
    properties {
        /// How much of the text a pattern must match.
        requirement: Requirement = key("Match Requirement").default("content must match exactly"),
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// How much of the content is looked at.
        buffer_size: DataSize = key("Content Buffer Size").default("1 MB"),
        /// One route: the key is its name, the value its pattern. The result of a `${}` is matched literally.
        routes: Dynamic<Expr<Regex>> = dynamic(),
    }
    relationships {
        /// No pattern matched.
        UNMATCHED = "unmatched",
    }
}

choices!(Requirement {
    /// All of it.
    Whole = "content must match exactly",
    /// Any part of it.
    Part = "content must contain match",
});

impl Processor for RouteOnContent {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.routes.relationships().any(|route| route == UNMATCHED) {
            return Err(Cause::invalid("a route is named \"unmatched\"", "give it another name"));
        }
        Ok(())
    }

    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        self.routes.relationships().chain(declared).collect()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let bytes = head(&file, self.buffer_size)?;
        let content = self.charset.decode(&bytes);
        let mut targets = Vec::new();
        for route in &self.routes {
            let regex = pattern_for(&route.value, &file)?;
            let matched = match self.requirement {
                Requirement::Whole => regex.matches(&content)?,
                Requirement::Part => regex.is_found_in(&content)?,
            };
            targets.extend(matched.then(|| route.relationship()));
        }
        if targets.is_empty() {
            targets.push(UNMATCHED);
        }
        for (copy, target) in session.fan_out(file, targets) {
            session.route(copy.with(ROUTE, &target), target);
        }
        Ok(())
    }
}

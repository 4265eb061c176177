use crate::component::lookup::{Coordinates, StringLookupService};
use crate::java::text::is_blank;
use crate::prelude::*;
use crate::record::Value;

processor! {
    /// Sets attributes to what a lookup service has under their keys.
    LookupAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// The service. It must take one coordinate.
        service: Service<dyn StringLookupService> = key("Lookup Service").formerly("lookup-service"),
        /// Whether a blank value sets an empty attribute and a missing one sets `null`, both of which count as a match.
        include_empty: bool = key("Include Empty Values").formerly("include-empty-values").default("true"),
        /// One lookup: the key is the attribute to set, and the value is what to look for.
        lookups: Dynamic<Expr<Text>> = dynamic(),
    }
    relationships {
        /// At least one attribute was set.
        MATCHED = "matched",
        /// None was.
        UNMATCHED = "unmatched",
        /// The service could not answer.
        FAILURE = "failure",
    }
    state {
        coordinate: Text,
    }
}

impl Processor for LookupAttribute {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.lookups.is_empty() {
            return Err(Cause::invalid("there is nothing to look up", "add a property for each attribute to set"));
        }
        let &[coordinate] = self.service.required_keys() else {
            return Err(Cause::invalid("the lookup service does not take exactly one coordinate", "use LookupRecord"));
        };
        self.coordinate = coordinate.into();
        self.lookups.require_names()
    }

    fn is_pure(&self, _: bool) -> bool {
        self.service.is_pure()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let mut found = Vec::new();
        for lookup in &self.lookups {
            let coordinates = [(self.coordinate.clone(), Value::String(lookup.value.eval(&file)?))];
            let value = match self.service.lookup(Coordinates(&coordinates), file.attributes()) {
                Ok(value) => value.map(|value| value.to_string()),
                Err(error) => return session.fail_unless_cancelled(file, error),
            };
            match value {
                Some(text) if !is_blank(&text) => found.push((&lookup.name, Text::from(text))),
                Some(_) if self.include_empty => found.push((&lookup.name, Text::default())),
                None if self.include_empty => found.push((&lookup.name, Text::new_static("null"))),
                _ => {}
            }
        }
        let relationship = if found.is_empty() { UNMATCHED } else { MATCHED };
        found.into_iter().for_each(|(name, value)| file.set(name, value));
        session.route(file, relationship);
        Ok(())
    }
}

use super::common::{Destination, PathReading};
use crate::json::{JsonPath, PathError, PathSet};
use crate::prelude::*;

processor! {
    /// Reads values from a JSON document with JSONPath, into attributes or as the new content.
    ///
    /// Unlike NiFi, a path that cannot be evaluated, such as `sum()` of an empty array, sends the FlowFile to
    /// `failure` rather than back to its queue; a byte order mark is accepted; and text after the first JSON value is
    /// reported with a warning.
    EvaluateJsonPath = spec(STANDARD).needs_input().pure();
    properties {
        /// Where the results go. The content takes exactly one path, whose name is not used.
        destination: Destination = key("Destination").default("flowfile-content"),
        /// Whether a result may be an array or an object.
        return_type: ReturnType = key("Return Type").default("auto-detect"),
        /// What to do with the attribute when its path matches nothing.
        not_found: Option<NotFound> =
            key("Path Not Found Behavior").default("ignore").required().depends_on("Destination", [Destination::Attribute]),
        reading: PathReading = group(),
        /// One value to read: the key is the attribute, the value its JSONPath.
        paths: Dynamic<JsonPath> = dynamic(),
    }
    relationships {
        /// The results were written.
        MATCHED = "matched",
        /// The destination is the content, and the path matches nothing.
        UNMATCHED = "unmatched",
        /// The content is not JSON, or a result is not of the return type.
        FAILURE = "failure",
    }
    state {
        compiled: PathSet,
    }
}

choices!(ReturnType {
    /// `json` for the content, and `scalar` for attributes.
    Auto = "auto-detect",
    /// Any value.
    Json = "json",
    /// Only a string, a number, a boolean or null.
    Scalar = "scalar",
});

choices!(NotFound {
    /// Set it to the empty string, and log a warning.
    Warn = "warn",
    /// Set it to the empty string.
    Ignore = "ignore",
    /// Leave it unset.
    Skip = "skip",
});

impl Processor for EvaluateJsonPath {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.destination == Destination::Content && self.paths.len() != 1 {
            let problem = format!("the content can take one path's result, but {} are given", self.paths.len());
            return Err(Cause::invalid(problem, "give one path, or set Destination to flowfile-attribute"));
        }
        if self.return_type == ReturnType::Auto && self.destination == Destination::Attribute {
            self.return_type = ReturnType::Scalar;
        }
        self.compiled = PathSet::new(self.paths.iter().map(|path| path.value.clone()));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.evaluate(&mut file, session);
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

impl EvaluateJsonPath {
    fn evaluate(&self, file: &mut FlowFile, session: &Session) -> Result<Relationship> {
        let answers = self.reading.read(&self.compiled, file, session)?;
        // Every answer is checked before any is written, so that a failure leaves the FlowFile as it was.
        for (path, answer) in self.paths.iter().zip(&answers) {
            match answer {
                Ok(value) if self.return_type == ReturnType::Scalar && !value.is_scalar() => {
                    return Err(Error::data(format!("{} is not a scalar; set Return Type to json", path.value)));
                }
                Ok(_) | Err(PathError::NotFound) => {}
                Err(error) => return Err(Error::data(format!("{}: {error}", path.value))),
            }
        }
        for (path, answer) in self.paths.iter().zip(answers) {
            match (answer, self.destination) {
                (Ok(value), Destination::Attribute) => file.set(&path.name, self.reading.text(value)),
                (Ok(value), Destination::Content) => file.set_content(self.reading.text(value).to_string()),
                (Err(_), Destination::Content) => return Ok(UNMATCHED),
                (Err(_), Destination::Attribute) if self.not_found == Some(NotFound::Skip) => {}
                (Err(_), Destination::Attribute) => {
                    if self.not_found == Some(NotFound::Warn) {
                        session.log_about(Level::Warn, file, format_args!("{} matches nothing", path.value));
                    }
                    file.set(&path.name, "");
                }
            }
        }
        Ok(MATCHED)
    }
}

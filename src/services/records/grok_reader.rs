use crate::component::Resource;
use crate::component::records::{Inputs, RecordReaderFactory, SERIALIZATION_BUNDLE, SchemaAccess, strategy};
use crate::prelude::*;
use crate::record::grok::{self, Grok, Library, NoMatch};
use crate::record::{Formats, ReadOptions, RecordReader};

const FROM_EXPRESSION: &str = "string-fields-from-grok-expression";
const PATTERNS: &str = "Grok Patterns";
const EXPRESSIONS: &str = "Grok Expressions";

service! {
    /// Reads a record from each entry of a UTF-8 log, with Grok expressions.
    ///
    /// A Java stack trace after an entry goes to the field `stackTrace`, and the entry's own text to `_raw`.
    ///
    /// A byte order mark is dropped. A blank line can be part of a message, so it follows No Match Behavior, as in
    /// NiFi: `skip-line` leaves it out.
    ///
    /// Unlike NiFi, it reads `%{INT:n:int}` into the field `n`, where NiFi makes an empty field `n:int`. It also allows
    /// blank lines among the expressions, and keeps skipped lines out of `_raw`.
    GrokReader = spec("org.apache.nifi.grok").bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(
            FROM_EXPRESSION,
            [strategy(FROM_EXPRESSION, "Use String Fields From Grok Expression", "Make a string field of each named capture.")],
        ),
        /// Further patterns, or their file. Each line has a name, white space and a regular expression.
        patterns: Option<Env<Resource>> = key(PATTERNS).formerly("Grok Pattern File"),
        /// One expression to a line, or their file. The first that matches a line is used.
        expressions: Resource = key(EXPRESSIONS).formerly("Grok Expression"),
        /// What becomes of a line that no expression matches.
        unmatched: Unmatched = key("No Match Behavior").formerly("no-match-behavior").default("append-to-previous-message"),
        inputs: Inputs = group(),
    }
    state {
        groks: Arc<[Grok]>,
    }
}

choices!(Unmatched {
    /// It is added to the last field of the entry before it.
    Append = "append-to-previous-message" shown "Append to Previous Message",
    /// It is left out.
    Skip = "skip-line" shown "Skip Line",
    /// It is a record with only `_raw`.
    Raw = "raw-line" shown "Raw Line",
});

impl ControllerService for GrokReader {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let own = self.patterns.as_deref().map(Resource::load).transpose();
        let mut library = Library::new(&config.accept(Some(PATTERNS), own).ok_or(Cause::Reported)?.unwrap_or_default());
        let groks = self.expressions.load().and_then(|expressions| {
            let lines = expressions.lines().filter(|line| !line.trim().is_empty());
            lines.map(|expression| Ok(library.compile(expression, false)?)).collect()
        });
        self.groks = config.accept(Some(EXPRESSIONS), groks).unwrap_or_default();
        Ok(())
    }
}

impl RecordReaderFactory for GrokReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let schema = self.schema.given_or(file.attributes(), || grok::schema(&self.groks))?;
        let no_match = match self.unmatched {
            Unmatched::Append => NoMatch::Append,
            Unmatched::Skip => NoMatch::Skip,
            Unmatched::Raw => NoMatch::Raw,
        };
        let input = self.inputs.of(file, Formats::default(), options);
        Ok(Box::new(grok::Reader::new(input, self.groks.clone(), schema, no_match)?))
    }
}

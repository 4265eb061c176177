use super::common;
use crate::java::charset::Charset;
use crate::json::flatten::{Arrays, Flattener};
use crate::json::{self, Syntax};
use crate::prelude::*;

processor! {
    /// Turns a nested JSON document into one object with compound keys such as `customer.name`, or back again.
    ///
    /// Unlike NiFi, a byte order mark is accepted; an empty object named `root` is kept; control characters inside a
    /// kept array are escaped; and unflattening dot notation cuts a key only at the separator, keeping its spaces and
    /// punctuation.
    FlattenJson = spec(STANDARD).needs_input().pure();
    properties {
        /// The character between the names in a compound key.
        separator: Expr<Separator> = key("Separator").formerly("flatten-json-separator").default("."),
        /// What becomes of arrays.
        mode: Mode = key("Flatten Mode").formerly("flatten-mode").default("keep arrays"),
        /// Whether a name that holds the separator or a square bracket is written as it is, rather than as `["a.b"]`.
        ignore_reserved: bool = key("Ignore Reserved Characters").formerly("ignore-reserved-characters").default("false"),
        /// Which way to convert.
        direction: Direction = key("Return Type").formerly("flatten-json-return-type").default("flatten"),
        /// The encoding of the content, both read and written.
        charset: Charset = key("Character Set").formerly("flatten-json-character-set").default("UTF-8"),
        /// Whether to indent the result.
        pretty: bool = key("Pretty Print JSON").formerly("flatten-json-pretty-print-json").default("false"),
    }
    relationships {
        /// The converted document.
        SUCCESS = "success",
        /// The content is not JSON, or its keys cannot be converted.
        FAILURE = "failure",
    }
}

choices!(Mode {
    /// Items get keys such as `a[0]`.
    Normal = "normal",
    /// Arrays stay, and the objects in them are flattened.
    KeepArrays = "keep arrays",
    /// Items get keys such as `a.0`, as in MongoDB.
    DotNotation = "dot notation",
    /// Arrays stay if they hold no array and no object.
    KeepPrimitiveArrays = "keep primitive arrays",
});

choices!(Direction {
    /// From nesting to compound keys.
    Flatten = "flatten",
    /// From compound keys to nesting.
    Unflatten = "unflatten",
});

#[derive(Clone)]
struct Separator(char);

impl Value for Separator {
    fn parse(text: &str) -> Result<Self, Cause> {
        let separator = text.parse().ok().filter(|it| !matches!(it, '\0'..' ' | '"' | '\\' | '\u{10000}'..));
        separator.map(Self).ok_or_else(|| Cause::malformed(text, "one character other than a quote or a backslash"))
    }

    fn from_evaluated(text: Text) -> Result<Self, Cause> {
        text.chars().next().map(Self).ok_or(Cause::Empty)
    }
}

impl Processor for FlattenJson {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.convert(&file, session).map(|text| file.set_content(self.charset.encode_owned(text)));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl FlattenJson {
    fn convert(&self, file: &FlowFile, session: &Session) -> Result<String> {
        let arrays = match self.mode {
            Mode::Normal => Arrays::Bracketed,
            Mode::KeepArrays => Arrays::Kept,
            Mode::DotNotation => Arrays::Dotted,
            Mode::KeepPrimitiveArrays => Arrays::KeptIfScalar,
        };
        let Separator(separator) = self.separator.eval(file)?;
        let flattener = Flattener { arrays, separator, ignore_reserved: self.ignore_reserved, pretty: self.pretty };
        let bytes = file.content().bytes()?;
        let text = self.charset.decode(&bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        let document = || common::parse(text, Syntax::STRICT, file, session);
        let converted = match (self.direction, text.trim_ascii().is_empty()) {
            (Direction::Flatten, true) => flattener.flatten(json::Value::Null),
            (Direction::Flatten, false) => flattener.flatten(document()?),
            (Direction::Unflatten, true) => Ok(String::new()),
            (Direction::Unflatten, false) => flattener.unflatten(document()?),
        };
        converted.map_err(Error::data)
    }
}

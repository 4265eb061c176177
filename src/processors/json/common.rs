//! The properties and the reading of content that the JSON processors share.

use std::borrow::Cow;

use crate::json::{self, PathError, PathSet, Syntax};
use crate::prelude::*;

choices!(pub Destination {
    /// Replace the FlowFile's content.
    Content = "flowfile-content",
    /// Leave the content as it is, and write to attributes.
    Attribute = "flowfile-attribute",
});

choices!(pub Nulls {
    /// Write nothing.
    Empty = "empty string",
    /// Write `null`.
    Word = "the string 'null'",
});

properties!(pub Limits {
    /// The longest string that a document may hold.
    max_string_length: DataSize = key("Max String Length").default("20 MB"),
});

impl Limits {
    pub fn applied_to(&self, syntax: Syntax) -> Syntax {
        Syntax { max_string_length: self.max_string_length.0.try_into().unwrap_or(usize::MAX), ..syntax }
    }
}

properties!(pub PathReading {
    /// How a JSON null is written.
    nulls: Nulls = key("Null Value Representation").default("empty string"),
    limits: Limits = group(),
});

impl PathReading {
    /// What each path finds in the FlowFile's content.
    pub fn read(
        &self,
        paths: &PathSet,
        file: &FlowFile,
        session: &Session,
    ) -> Result<Vec<Result<json::Value, PathError>>> {
        let held;
        let text = json::decode(match file.content().as_slice() {
            Some(bytes) => bytes,
            None => {
                held = file.content().bytes()?;
                &held
            }
        });
        let (answers, rest) = paths.read(&text, self.limits.applied_to(Syntax::STRICT)).map_err(Error::data)?;
        if text.trim_ascii_start().starts_with("null") {
            return Err(Error::data("the document is null"));
        }
        warn_of_rest(rest, file, session);
        Ok(answers)
    }

    pub fn text(&self, value: json::Value) -> Text {
        match value {
            json::Value::String(text) => text,
            json::Value::Null if self.nulls == Nulls::Empty => Text::default(),
            value => value.to_text(),
        }
    }
}

/// Reads the first JSON value in `text`, which came from `file`.
pub fn parse(text: &str, syntax: Syntax, file: &FlowFile, session: &Session) -> Result<json::Value> {
    let (document, rest) = syntax.parse_first(text).map_err(Error::data)?;
    warn_of_rest(rest, file, session);
    Ok(document)
}

/// NiFi silently ignores what follows the first value, which in JSON Lines is nearly everything.
fn warn_of_rest(rest: &str, file: &FlowFile, session: &Session) {
    if !rest.is_empty() && !rest.starts_with('/') {
        let message =
            "more follows the first JSON value and is ignored; split JSON Lines first, or read them as records";
        session.log_about(Level::Warn, file, message);
    }
}

/// Content as text, for the processors that refuse malformed bytes rather than replace them.
pub fn decode_strictly(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => Err(Error::data("the content is not UTF-8; ConvertCharacterSet can convert it")),
    }
}

/// The value on each line that is not blank, with the line's number.
pub fn lines(file: &FlowFile, syntax: Syntax) -> Result<impl Iterator<Item = Result<(usize, json::Value)>> + use<>> {
    let lines = (1..).zip(file.content().reader()?.split(b'\n'));
    Ok(lines.filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty())).map(
        move |(number, line)| {
            let value = syntax.parse(&json::decode(&line?)).map_err(|error| Error::data(error.on_line(number)))?;
            Ok((number, value))
        },
    ))
}

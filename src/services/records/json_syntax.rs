//! The properties that JSON's readers share.

use crate::prelude::*;
use crate::record::json::Reading;

pub const PACKAGE: &str = "org.apache.nifi.json";

choices!(pub Parsing {
    /// JSON as it is specified.
    Standard = "STANDARD" shown "Standard" formerly "false",
    /// Also comments, single quotes, bare names, stray commas, raw control characters and numbers such as `+01.`.
    Lenient = "LENIENT" shown "Lenient" formerly "true",
});

properties! {
    pub JsonSyntax {
        /// The longest string that is accepted.
        max_string_length: DataSize = key("Max String Length").default("20 MB"),
        /// What is accepted as JSON.
        parsing: Parsing = key("Parsing Strategy").formerly("Allow Comments").default("STANDARD"),
    }
}

impl JsonSyntax {
    pub fn reading(&self, start: Option<Text>) -> Reading {
        Reading {
            start,
            lenient: self.parsing == Parsing::Lenient,
            max_string_length: self.max_string_length.0 as usize,
        }
    }
}

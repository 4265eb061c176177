use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::syslog;

processor! {
    /// Reads one RFC 5424 syslog message, with its structured data, into attributes.
    ///
    /// Unlike NiFi, it takes any character in the body and in a parameter's value, as the RFC does, and drops none.
    ParseSyslog5424 = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(
            "syslog.<field>",
            "The `priority`, `severity`, `facility`, `version`, `timestamp`, `hostname`, `appName`, `procid`, `messageid` and `body`.",
        )
        .writes("syslog.structuredData.<element>.<parameter>", "Each parameter's value, with its escapes.");
    properties {
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// What becomes of a field that is given as `-`.
        nil: Nil = key("NIL Policy").formerly("nil_policy").default("NULL"),
        /// Whether the body becomes an attribute too.
        include_body: bool = key("Include Message Body in Attributes").formerly("include_policy").default("true"),
    }
    relationships {
        /// The FlowFile, with the message's fields.
        SUCCESS = "success",
        /// The content is not such a message.
        FAILURE = "failure",
    }
}

choices!(Nil {
    /// It gets no attribute.
    Omit = "OMIT",
    /// It gets no attribute, as an attribute cannot be null.
    Null = "NULL",
    /// Its attribute is `-`.
    Dash = "DASH",
});

impl Processor for ParseSyslog5424 {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.parse(&mut file);
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

impl ParseSyslog5424 {
    fn parse(&self, file: &mut FlowFile) -> Result<Relationship> {
        let bytes = super::whole(file, DataSize(syslog::MAX_LENGTH as u64))?;
        let message = syslog::parse_5424(&self.charset.decode(&bytes)).map_err(Error::data)?;
        for (name, value) in syslog::FIELDS_5424.into_iter().zip(message.fields) {
            let value = match name {
                "body" => value.filter(|_| self.include_body),
                _ => value.or_else(|| (self.nil == Nil::Dash).then(|| "-".into())),
            };
            if let Some(value) = value {
                file.set(format!("syslog.{name}"), value);
            }
        }
        for (element, parameters) in message.elements {
            for (name, value) in parameters {
                file.set(format!("syslog.structuredData.{element}.{name}"), value);
            }
        }
        Ok(SUCCESS)
    }
}

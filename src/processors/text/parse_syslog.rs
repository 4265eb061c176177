use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::syslog;

processor! {
    /// Reads one syslog message, in the style of RFC 3164 or RFC 5424, into attributes.
    ///
    /// Unlike NiFi, it takes a message that ends with CRLF.
    ParseSyslog = spec(STANDARD).needs_input().pure().writes(
        "syslog.<field>",
        "The `priority`, `severity`, `facility`, `version`, `timestamp` and `hostname`, and the rest as `body`.",
    );
    properties {
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
    }
    relationships {
        /// The FlowFile, with the message's fields.
        SUCCESS = "success",
        /// The content is not one syslog message.
        FAILURE = "failure",
    }
}

impl Processor for ParseSyslog {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let bytes = super::whole(&file, DataSize(syslog::MAX_LENGTH as u64));
        let outcome = bytes.and_then(|bytes| {
            let message = syslog::parse(&self.charset.decode(&bytes)).map_err(Error::data)?;
            for (name, value) in syslog::FIELDS.iter().zip(message).filter_map(|(name, value)| Some((name, value?))) {
                file.set(format!("syslog.{name}"), value);
            }
            Ok(SUCCESS)
        });
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

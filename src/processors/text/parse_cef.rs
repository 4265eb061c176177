use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::java::datetime::{DatePattern, Moment, Zone};
use crate::java::text;

use crate::prelude::*;
use crate::record::Value as Field;
use crate::record::cef::{self, Event};

const LOCALE: &str = "DATETIME_REPRESENTATION";
const MAX_SIZE: DataSize = DataSize(16 << 20);

processor! {
    /// Reads one event in the Common Event Format, into JSON or into attributes. Text keeps its backslash escapes.
    ///
    /// NiFi 2 has removed this type. For a log of many events, use ConvertRecord with a CEFReader.
    ///
    /// Unlike NiFi, it leaves a closing line break out of the last value, fails a FlowFile of several events, writes
    /// the header's attributes for an event with no extensions too, and never looks a host name up.
    /// The JSON's members may come in another order.
    ParseCEF = spec(STANDARD)
        .needs_input()
        .pure()
        .writes("cef.header.<field>", "Each field of the header, if attributes are the destination.")
        .writes("cef.extension.<key>", "Each extension, if attributes are the destination.");
    properties {
        /// Where the fields go.
        destination: Destination = key("FIELDS_DESTINATION").default("flowfile-content"),
        /// Whether the JSON has the whole message as `_raw`.
        raw: bool = key("APPEND_RAW_MESSAGE_TO_JSON").default("true"),
        /// Whether to keep the extensions that the format does not define.
        custom: bool = key("INCLUDE_CUSTOM_EXTENSIONS").default("false"),
        /// Whether an empty number, address or date is null. Otherwise it fails the FlowFile.
        accept_empty: bool = key("ACCEPT_EMPTY_EXTENSIONS").default("false"),
        /// Whether a value beyond the format's lengths and ranges fails the FlowFile.
        validates: bool = key("VALIDATE_DATA").default("true"),
        /// The zone in which dates are written.
        clock: Clock = key("TIME_REPRESENTATION").default("Local Timezone (system Default)"),
        /// The language of the months' names. Only English is supported.
        locale: Text = key(LOCALE).default("en-US").non_empty(),
    }
    relationships {
        /// The FlowFile, with the event's fields.
        SUCCESS = "success",
        /// The content is not one valid event.
        FAILURE = "failure",
    }
}

choices!(Destination {
    /// A JSON object of `header` and `extension` replaces the content.
    Content = "flowfile-content",
    /// Each field is an attribute.
    Attributes = "flowfile-attribute",
});

choices!(Clock {
    Utc = "UTC",
    Local = "Local Timezone (system Default)",
});

impl Processor for ParseCEF {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.locale.split('-').next() != Some("en") {
            config.report(Some(LOCALE), Cause::unsupported("only English dates are supported", "set it to en-US"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.parse(&mut file);
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl ParseCEF {
    fn parse(&self, file: &mut FlowFile) -> Result<()> {
        let bytes = super::whole(file, MAX_SIZE)?;
        let message = String::from_utf8_lossy(&bytes);
        let mut event = Event::parse(message.trim_end_matches(['\r', '\n']), self.accept_empty)?;
        if self.validates {
            event.validate()?;
        }
        event.extensions.retain(|(key, _)| self.custom || cef::is_defined(key));
        let mut json = serde_json::Map::new();
        for (part, fields) in [("header", event.header), ("extension", event.extensions)] {
            let mut fields: Vec<_> =
                fields.into_iter().map(|(key, value)| Ok((key, self.shown(value)?))).collect::<Result<_>>()?;
            if self.destination == Destination::Attributes {
                fields.iter().for_each(|(key, value)| file.set(format!("cef.{part}.{key}"), value.to_string()));
                continue;
            }
            text::hash_order(&mut fields, |(key, _)| key);
            let members = fields.into_iter().map(|(key, value)| (key.to_string(), value.to_json()));
            json.insert(part.into(), Json::Object(members.collect()));
        }
        if self.destination == Destination::Content {
            json.extend(self.raw.then(|| ("_raw".into(), Json::String(message.into_owned()))));
            file.set_content(Json::Object(json).to_string());
            file.set(MIME_TYPE, "application/json");
        }
        Ok(())
    }

    fn shown(&self, value: Field) -> Result<Field> {
        static PATTERN: LazyLock<DatePattern> =
            LazyLock::new(|| DatePattern::new("yyyy-MM-dd'T'HH:mm:ss.SSSZ").expect("a valid pattern"));
        static UTC: LazyLock<Zone> = LazyLock::new(|| Zone::of_legacy("UTC"));
        let Field::Timestamp(instant) = value else {
            return Ok(value);
        };
        let zone = if self.clock == Clock::Utc { &*UTC } else { Zone::system() };
        Ok(Field::String(PATTERN.format(&Moment::new(instant, zone)).map_err(Error::data)?.into()))
    }
}

use crate::component::records::{RecordReaderFactory, SERIALIZATION_BUNDLE};
use crate::java::charset::Charset;
use crate::prelude::*;
use crate::record::syslog::{self, Dialect};
use crate::record::{ReadOptions, RecordReader};

const PACKAGE: &str = "org.apache.nifi.syslog";

properties! {
    Settings {
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// Whether a field `_raw` holds the whole line.
        raw: bool = key("Raw Message").formerly("syslog-5424-reader-raw-message").default("false"),
    }
}

impl Settings {
    fn open(&self, file: &FlowFile, dialect: Dialect) -> Result<Box<dyn RecordReader>> {
        Ok(Box::new(syslog::Reader::new(file.content(), self.charset, dialect, self.raw)?))
    }
}

service! {
    /// Reads a record from each line of syslog, in the style of RFC 3164 or RFC 5424.
    ///
    /// The fields are the strings `priority`, `severity`, `facility`, `version`, `timestamp`, `hostname` and `body`.
    ///
    /// Unlike NiFi, which reads UTF-8 whatever it is told, it uses the Character Set.
    SyslogReader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        settings: Settings = group(),
    }
}

service! {
    /// Reads a record from each line of RFC 5424 syslog.
    ///
    /// The fields are the strings `priority`, `severity`, `facility`, `version`, `hostname`, `body`, `appName`,
    /// `procid` and `messageid`, the `timestamp`, and `structuredData`, a map of maps.
    ///
    /// Unlike NiFi, it takes any character in the body and in a parameter's value, as the RFC does, and drops none.
    Syslog5424Reader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        settings: Settings = group(),
    }
}

impl ControllerService for SyslogReader {}

impl RecordReaderFactory for SyslogReader {
    fn open_with(&self, file: &FlowFile, _: ReadOptions) -> Result<Box<dyn RecordReader>> {
        self.settings.open(file, Dialect::Loose)
    }
}

impl ControllerService for Syslog5424Reader {}

impl RecordReaderFactory for Syslog5424Reader {
    fn open_with(&self, file: &FlowFile, _: ReadOptions) -> Result<Box<dyn RecordReader>> {
        self.settings.open(file, Dialect::Rfc5424)
    }
}

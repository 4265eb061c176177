//! What the services of most formats have in common.

use std::sync::Arc;

use crate::component::{Config, Context, Field, Level, PropertySpec, choices, key, properties};
use crate::flowfile::FlowFile;
use crate::java::datetime::DatePattern;
use crate::record::avro::Codec;
use crate::record::{Formats, Input, ReadOptions, Warning};

/// The NiFi bundle of the standard readers and writers.
pub const SERIALIZATION_BUNDLE: &str = "nifi-record-serialization-services-nar";

properties! {
    /// How dates and times are spelled.
    pub DateFormats {
        /// A Java pattern for dates, such as `dd/MM/yyyy`. Without one they are epoch milliseconds.
        date: Option<DatePattern> = key("Date Format"),
        /// A Java pattern for times of day, such as `HH:mm:ss`. Without one they are milliseconds.
        time: Option<DatePattern> = key("Time Format"),
        /// A Java pattern for timestamps, such as `yyyy-MM-dd HH:mm:ss`. Without one they are epoch milliseconds.
        timestamp: Option<DatePattern> = key("Timestamp Format"),
    }
}

impl DateFormats {
    pub fn formats(&self) -> Formats {
        let given = |pattern: &Option<DatePattern>| pattern.clone().filter(|pattern| !pattern.as_str().is_empty());
        Formats { date: given(&self.date), time: given(&self.time), timestamp: given(&self.timestamp) }
    }
}

choices!(pub AvroCompression {
    Bzip2 = "BZIP2",
    Deflate = "DEFLATE",
    None = "NONE",
    Snappy = "SNAPPY",
    /// XZ, which is what NiFi writes under this name.
    Lzo = "LZO",
});

impl AvroCompression {
    pub fn codec(self) -> Codec {
        match self {
            Self::Bzip2 => Codec::Bzip2,
            Self::Deflate => Codec::Deflate,
            Self::None => Codec::Null,
            Self::Snappy => Codec::Snappy,
            Self::Lzo => Codec::Xz,
        }
    }
}

/// Makes the [`Input`] of a reader, whose warnings go to the service's log. It is a group of no properties.
pub struct Inputs(Arc<Context>);

impl Inputs {
    pub fn of(&self, file: &FlowFile, formats: Formats, options: ReadOptions) -> Input {
        let (context, uuid) = (self.0.clone(), file.uuid());
        let warning = Warning::new(move |message| context.log_about(Level::Warn, message, Some(uuid.clone()), None));
        Input { content: file.content().clone(), formats, options, warning }
    }
}

impl Field for Inputs {
    fn declare(_: PropertySpec) -> Vec<PropertySpec> {
        Vec::new()
    }

    fn read(_: &PropertySpec, config: &mut Config) -> Option<Self> {
        Some(Self(config.context().clone()))
    }
}

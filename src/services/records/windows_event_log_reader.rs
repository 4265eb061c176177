use crate::component::records::{Inputs, RecordReaderFactory, SERIALIZATION_BUNDLE};
use crate::prelude::*;
use crate::record::xml::WindowsEventReader;
use crate::record::{Formats, ReadOptions, RecordReader};

service! {
    /// Reads Windows events from XML whose root is one `<Event>`, or `<Events>` around several.
    ///
    /// A record has the fields `System`, whose schema is fixed, and `EventData`, with a field for each named `<Data>`.
    /// An event that has `<UserData>` instead, or values with no names, fails: read those with an XMLReader.
    ///
    /// Unlike NiFi, it infers a field's type from all events and not the first, and reads these where NiFi fails: an empty
    /// first value, an `EventRecordID` beyond an int, a `<Binary>` by itself, which is the field `Binary`, and a
    /// `<RenderingInfo>`, which is left out.
    WindowsEventLogReader = spec("org.apache.nifi.windowsevent").bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        inputs: Inputs = group(),
    }
}

impl ControllerService for WindowsEventLogReader {}

impl RecordReaderFactory for WindowsEventLogReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        Ok(Box::new(WindowsEventReader::new(&self.inputs.of(file, Formats::default(), options))?))
    }
}

use super::common::PathReading;
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME};
use crate::json::{self, JsonPath, PathSet};
use crate::prelude::*;

processor! {
    /// Makes a FlowFile of each item of an array in a JSON document. The array is held in memory.
    ///
    /// Unlike NiFi, a path that cannot be evaluated sends the FlowFile to `failure` rather than back to its queue; a
    /// byte order mark is accepted; and text after the first JSON value is reported with a warning.
    SplitJson = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(FRAGMENT_ID, "The same for all parts of one FlowFile.")
        .writes(FRAGMENT_INDEX, "The item's position, from 0.")
        .writes(FRAGMENT_COUNT, "The number of items.")
        .writes(SEGMENT_ORIGINAL_FILENAME, "The `filename` of the FlowFile that was split.");
    properties {
        /// A JSONPath that names an array, or that matches each item.
        path: JsonPath = key("JsonPath Expression"),
        reading: PathReading = group(),
    }
    relationships {
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// Each item: a string without its quotes, anything else as JSON.
        SPLIT = "split",
        /// The content is not JSON, or the path does not lead to an array.
        FAILURE = "failure",
    }
    state {
        compiled: PathSet,
    }
}

impl Processor for SplitJson {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.compiled = PathSet::new([self.path.clone()]);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.items(&file, session) {
            Ok(items) => {
                let fragments = Fragments::new(&file, items.len());
                for (index, item) in items.into_iter().enumerate() {
                    session.route(fragments.part(index, self.reading.text(item).to_string()), SPLIT);
                }
                session.route(fragments.mark(file), ORIGINAL);
            }
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

impl SplitJson {
    fn items(&self, file: &FlowFile, session: &Session) -> Result<Vec<json::Value>> {
        match self.reading.read(&self.compiled, file, session)?.pop() {
            Some(Ok(json::Value::Array(items))) => Ok(items),
            Some(Err(error)) => Err(Error::data(format!("{}: {error}", self.path))),
            _ => Err(Error::data(format!("{} is not an array", self.path))),
        }
    }
}

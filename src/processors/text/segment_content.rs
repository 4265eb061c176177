use super::{route_slices, writes_fragments};
use crate::component::{FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME};
use crate::prelude::*;

processor! {
    /// Divides content into parts of one size. The parts are slices, so nothing is copied.
    SegmentContent = writes_fragments(spec(STANDARD).needs_input().pure());
    properties {
        /// The size of each part but the last.
        size: Expr<DataSize> = key("Segment Size"),
    }
    relationships {
        /// The parts.
        SEGMENTS = "segments",
        /// The FlowFile that was divided.
        ORIGINAL = "original",
    }
}

impl Processor for SegmentContent {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let (DataSize(size), total) = (self.size.eval(&file)?, file.size());
        if size == 0 && total > 0 {
            return Err(Error::data("the Segment Size is 0 bytes"));
        }
        let count = total.div_ceil(size.max(1)).max(1);
        let parts = (0..count).map(|index| index * size..total.min((index + 1) * size)).collect();
        let fragments = route_slices(session, &file, file.content(), parts, SEGMENTS);
        // NiFi marks a FlowFile that needs no dividing as its own segment.
        if count == 1 {
            file.set(FRAGMENT_INDEX, 1);
            file.set(SEGMENT_ORIGINAL_FILENAME, Text::new(file.get(FILENAME).unwrap_or_default()));
        }
        session.route(fragments.mark(file), ORIGINAL);
        Ok(())
    }
}

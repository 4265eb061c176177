//! The attributes by which the parts of a split can be put together again.

use super::Spec;
use crate::flowfile::{Content, FILENAME, FlowFile, IntoText, Text, new_uuid};

pub const FRAGMENT_ID: &str = "fragment.identifier";
pub const FRAGMENT_INDEX: &str = "fragment.index";
pub const FRAGMENT_COUNT: &str = "fragment.count";
pub const SEGMENT_ORIGINAL_FILENAME: &str = "segment.original.filename";

/// Makes the parts of one split. They share every attribute that they have in common.
pub struct Fragments {
    template: FlowFile,
    id: Text,
    count: usize,
}

impl Fragments {
    /// Declares the attributes that each part gets.
    pub fn described(spec: Spec) -> Spec {
        spec.writes(FRAGMENT_ID, "The same for all parts of one FlowFile.")
            .writes(FRAGMENT_INDEX, "The part's place among them.")
            .writes(FRAGMENT_COUNT, "The number of parts.")
            .writes(SEGMENT_ORIGINAL_FILENAME, "The parent's filename.")
    }

    pub fn new(parent: &FlowFile, count: usize) -> Self {
        let id = new_uuid();
        let mut template = parent.child(Content::default()).with(FRAGMENT_ID, &id).with(FRAGMENT_COUNT, count);
        if let Some(filename) = parent.attributes().text(FILENAME) {
            template.set(SEGMENT_ORIGINAL_FILENAME, filename);
        }
        template.share();
        Self { template, id, count }
    }

    /// Gives every part a further attribute.
    pub fn with(mut self, name: impl IntoText, value: impl IntoText) -> Self {
        self.template.set(name, value);
        self.template.share();
        self
    }

    /// One part. Some processors count from 0 and others from 1.
    pub fn part(&self, index: usize, content: impl Into<Content>) -> FlowFile {
        self.template.child(content).with(Text::new_static(FRAGMENT_INDEX), index)
    }

    /// Gives the parent the split's identifier and count, as it has on its way to `original`.
    pub fn mark(&self, parent: FlowFile) -> FlowFile {
        parent.with(FRAGMENT_ID, &self.id).with(FRAGMENT_COUNT, self.count)
    }
}

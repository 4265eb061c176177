//! The schema of XML records, from all of them.

use std::sync::Arc;

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::Reading;
use crate::record::{Error, Formats, Inference, Input, Result, Schema, Shape, Warning, doubt_date, excerpt};
use crate::xml::{Element, Parser};

pub fn infer(input: &Input, reading: &Reading) -> Result<Arc<Schema>> {
    let (mut inference, mut parser) = (Inference::default(), Parser::new(&input.content)?);
    let mut doubts = std::array::from_fn(|_| input.warning.clone());
    while let Some(element) = reading.next(&mut parser)? {
        if element.is_leaf() {
            let cause = format!("<{}> has no attributes or children to be a record's fields", excerpt(&element.name));
            return Err(Error::data(cause)
                .advise("check Expect Records as Array, or give a schema")
                .at_line(parser.line()));
        }
        Observer { reading, formats: &input.formats, parser: &parser, doubts: &mut doubts }
            .record(&element, &mut inference);
    }
    Ok(inference.schema_in(&input.formats))
}

pub(super) struct Observer<'a> {
    pub reading: &'a Reading,
    pub formats: &'a Formats,
    pub parser: &'a Parser,
    /// Of text that is lost, of leading zeros, and of dates.
    pub doubts: &'a mut [Warning; 3],
}

impl Observer<'_> {
    fn record(&mut self, element: &Element, inference: &mut Inference) {
        for (name, value) in &element.attributes {
            self.text(value, inference.field(&self.reading.attribute_field(name)));
        }
        let mut by_name = IndexMap::<_, SmallVec<[_; 1]>, foldhash::fast::RandomState>::default();
        element.children.iter().for_each(|child| by_name.entry(&child.name).or_default().push(child));
        for (name, children) in by_name {
            if let [only] = children[..] {
                self.value(only, inference.field(name));
            } else {
                let mut elements = Shape::default();
                children.into_iter().for_each(|child| self.value(child, &mut elements));
                inference.field(name).array(elements);
            }
        }
        match (element.text.trim(), &self.reading.content_field) {
            ("", _) => {}
            (text, Some(name)) => self.text(text, inference.field(name)),
            (text, None) => {
                // NiFi 2.6 and earlier infer this field, and never fill it.
                self.text(text, inference.field("value"));
                self.doubts[0].once(|| {
                    let (line, name) = (self.parser.line(), excerpt(&element.name));
                    format!("line {line}: the text of <{name}> is left out of its record; set Field Name for Content")
                });
            }
        }
    }

    fn value(&mut self, element: &Element, shape: &mut Shape) {
        if element.is_leaf() {
            self.text(element.text.trim(), shape);
        } else {
            self.record(element, shape.record());
        }
    }

    pub fn text(&mut self, text: &str, shape: &mut Shape) {
        if text.is_empty() {
            return shape.null();
        }
        shape.text(text, self.formats);
        if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) && text.parse::<i64>().is_ok() {
            self.doubts[1].once(|| {
                let line = self.parser.line();
                format!(
                    "line {line}: {text:?} is read as a number, without its leading zeros; give a schema to keep them"
                )
            });
        } else if self.doubts[2].is_due() && self.formats.misses_date(text) {
            doubt_date(text, &mut self.doubts[2], || self.parser.line());
        }
    }
}

//! NiFi's RecordPath: compiled once, then used to select from records and to change them.
//!
//! A [`Selected`] field borrows its record. To change the record, take the field's [`Place`] first:
//!
//! ```text
//! let places: Vec<_> = path.select(&record)?.iter().map(Selected::place).collect();
//! for place in places {
//!     place.set(&mut record, "seen".into(), &DataType::String)?;
//! }
//! ```

mod evaluate;
mod filter;
mod functions;
mod lexer;
mod parser;
mod place;
mod plain;
mod selected;
mod step;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use evaluate::{Node, Scope};
pub use place::{Place, Reach, set_field};
pub use selected::{Selected, Selection};
use smallvec::SmallVec;

use super::{Record, Result, excerpt};
use crate::flowfile::Text;
use crate::java::regex;

/// How deep functions and predicates may lie within each other.
const MAX_NESTING: usize = 64;
/// The most steps in one path.
const MAX_STEPS: usize = 256;
/// The most fields that a path may select, at its end or on the way.
const MAX_SELECTED: usize = 4_000_000;
/// The most combinations of fields for which predicates and functions within each other are evaluated.
const MAX_REPEATS: usize = 100_000_000;
/// The most bytes in a text that a function makes.
const MAX_TEXT_SIZE: usize = 256 << 20;

/// A compiled path. Clones share it.
#[derive(Clone)]
pub struct RecordPath(Arc<(Node, Text)>);

/// Why a text is not a RecordPath.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SyntaxError {
    #[error("not a valid RecordPath: {problem} at column {column}")]
    Malformed { problem: String, column: usize },
    #[error("not a valid RecordPath: there is no function {:?}", excerpt(.0))]
    UnknownFunction(Text),
    #[error("a RecordPath may nest {MAX_NESTING} deep and have {MAX_STEPS} steps in a row")]
    TooLarge,
    #[error(transparent)]
    Regex(#[from] regex::Error),
}

impl RecordPath {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self(Arc::new((parser::parse(text)?, text.into()))))
    }

    pub fn function_names() -> impl Iterator<Item = &'static str> {
        functions::all().map(|function| function.name)
    }

    pub fn as_str(&self) -> &str {
        &self.0.1
    }

    /// The fields that the path selects, in order.
    pub fn select<'a>(&'a self, record: &'a Record) -> Result<Selection<'a>> {
        let mut selection = Selection::new();
        self.select_into(record, None, &mut selection)?;
        Ok(selection)
    }

    /// Appends what the path selects when `.` stands for `current`.
    #[inline]
    pub fn select_into<'a>(
        &'a self,
        record: &'a Record,
        current: Option<&Selected<'a>>,
        selection: &mut Selection<'a>,
    ) -> Result<()> {
        self.0.0.select(&Scope { record, current, probing: false, repeats: 1 }, selection)
    }

    /// Whether the path is just a name at the top of the record.
    pub fn is_name(&self) -> bool {
        self.0.0.child().is_some()
    }

    /// If the path is just the name of one of the record's own fields, that field's position.
    #[inline]
    pub fn position(&self, record: &Record) -> Option<usize> {
        self.0.0.child()?.position(record.schema())
    }

    /// Selects for a change to the schema. Wildcards take nulls too, and an empty array or map counts as holding a
    /// null, so that a field is found even in a record that has no value for it.
    pub fn probe<'a>(&'a self, record: &'a Record) -> Result<Selection<'a>> {
        let mut selection = Selection::new();
        let probing = self.reach() == Reach::Every;
        self.0.0.select(&Scope { record, current: None, probing, repeats: 1 }, &mut selection)?;
        Ok(selection)
    }

    pub fn reach(&self) -> Reach {
        match &self.0.0 {
            Node::Path(_, steps) if steps.iter().all(step::Step::is_uniform) => Reach::Every,
            _ => Reach::Some,
        }
    }

    /// Takes what the path selects out of the record.
    pub fn remove(&self, record: &mut Record) -> Result<()> {
        // As in NiFi, a field that `//` finds in the elements of an array stays in their schema.
        let removal = |field: &Selected| (field.place(), if field.is_searched() { Reach::Some } else { self.reach() });
        let mut removals: SmallVec<[_; 1]> = self.probe(record)?.iter().map(removal).collect();
        // From the end, so that no removal moves what is still to be removed.
        removals.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        removals.dedup_by(|(a, _), (b, _)| a == b);
        removals.iter().try_for_each(|(place, reach)| place.remove(record, *reach))
    }
}

impl fmt::Debug for RecordPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("RecordPath").field(&self.as_str()).finish()
    }
}

//! How much one transform may make and do. Copies of copies would otherwise fill the memory from a few bytes.

use std::cell::Cell;

use super::{TransformError, failed};
use crate::json::{FREE_WEIGHT, MAX_GROWTH, Value};

/// What is left of each, or `None` once more has been asked for.
pub(super) struct Budget {
    weight: Cell<Option<usize>>,
    matches: Cell<Option<usize>>,
}

impl Budget {
    pub fn of(input: &Value) -> Self {
        let weight = input.weight();
        let allow = |times: usize| Cell::new(Some(weight.saturating_mul(times).saturating_add(FREE_WEIGHT)));
        // Each value may be matched against every other.
        Self { weight: allow(MAX_GROWTH), matches: allow(weight) }
    }

    pub fn spend(&self, weight: usize) -> Result<(), TransformError> {
        take(&self.weight, weight)
    }

    pub fn count_match(&self) -> Result<(), TransformError> {
        take(&self.matches, 1)
    }

    pub fn copy(&self, value: &Value) -> Result<Value, TransformError> {
        self.spend(value.weight()).map(|()| value.clone())
    }

    pub fn pad<'a>(&self, items: &'a mut Vec<Value>, index: usize) -> Result<&'a mut Value, TransformError> {
        let added = index.saturating_sub(items.len());
        let place = Value::pad(items, index).or_else(|error| failed(error.to_string()))?;
        self.spend(added).map(|()| place)
    }
}

fn take(left: &Cell<Option<usize>>, amount: usize) -> Result<(), TransformError> {
    left.set(left.get().and_then(|left| left.checked_sub(amount)));
    left.get().map_or_else(|| failed("it makes values or matches out of all proportion to the document"), |_| Ok(()))
}

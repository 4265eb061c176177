//! Validates a change without making it.

use std::sync::Arc;

use serde_json::Value;

use super::{Canvas, Item};
use crate::engine::durable::Result;
use crate::flow::single::Verdict;

impl Canvas {
    /// A stopped processor or a disabled service as a patch would leave it, and the verdict that it would get.
    pub fn trial(&mut self, id: &str, patch: Value) -> Result<(Item, Arc<Verdict>)> {
        let present = self.get(id)?.clone();
        self.expect_idle(&present, "be changed")?;
        let mut item = Item::clone(&present);
        item.merge(patch);
        let kept = self.instance(&present)?.verdict.take();
        let compiled = self.compile(&item).map(drop);
        let verdict = std::mem::replace(&mut self.instance(&present)?.verdict, kept);
        compiled.map(|()| (item, verdict.unwrap_or_default()))
    }
}

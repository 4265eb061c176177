use super::paths;
use crate::component::records::{Order, RecordIo};
use crate::prelude::*;
use crate::record::json::remember_remaining;
use crate::record::path::RecordPath;

processor! {
    /// Takes fields, or elements of arrays and maps, out of each record.
    ///
    /// A field leaves the schema too, unless an index, a key or a predicate picks where it is removed, or `//` finds
    /// it in an array: then it is null there.
    ///
    /// Unlike NiFi, it does not drop a field from the records that a predicate did not pick, and it removes all of
    /// several elements of one array. `/*` and an alias remove null fields too, and a writer's own schema never brings
    /// a removed value back. After the removal of a nested field or of a null, a JSON record is always written by its
    /// schema, where NiFi may copy the rest of its text.
    RemoveRecordField = RecordIo::rewriting(spec(STANDARD)).pure();
    properties {
        records: RecordIo = group(),
        /// A RecordPath to what is removed. The key is only a label.
        removals: Dynamic<Expr<RecordPath>> = dynamic().check(refuse_root),
    }
    relationships {
        /// What is left of the records.
        SUCCESS = "success",
        /// The FlowFile as it came, when a record could not be read or written.
        FAILURE = "failure",
    }
}

fn refuse_root(path: &str) -> Result<(), Cause> {
    if path == "/" {
        Err(Cause::invalid("the whole record cannot be removed", "give a path to a field"))
    } else {
        Ok(())
    }
}

impl Processor for RemoveRecordField {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        paths::require_one(&self.removals)
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let (mut removals, mut text) = (Vec::new(), String::new());
        self.records.rewrite(session, file, Order::Any, move |record, file| {
            let is_first = removals.is_empty();
            if is_first {
                removals = paths::evaluate(paths::in_nifi_order(&self.removals), file)?;
                removals.iter().try_for_each(|path| refuse_root(path.as_str())).map_err(Error::data)?;
            }
            // NiFi's reader skips these members after the first record, so the others count as unchanged.
            let is_given = |path: &RecordPath| path.position(record).is_some_and(|at| record.is_present(at));
            text.clear();
            if removals.iter().all(|path| path.is_name() && !(is_first && is_given(path))) {
                text.push_str(record.json().unwrap_or_default());
            }
            removals.iter().try_for_each(|path| path.remove(record))?;
            if !text.is_empty() && record.json().is_none() {
                remember_remaining(record, &text)?;
            }
            Ok(())
        })
    }
}

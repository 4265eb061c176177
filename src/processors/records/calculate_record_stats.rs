use std::fmt::Write as _;

use indexmap::IndexMap;

use super::paths;
use crate::component::records::{RECORD_COUNT, RecordReaderFactory, each_record};
use crate::java::text;
use crate::prelude::*;
use crate::record::path::RecordPath;

processor! {
    /// Counts a FlowFile's records, and how often each value of some fields occurs.
    CalculateRecordStats = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records there are.")
        .writes("recordStats.NAME", "How many values that are not null the property NAME selected.")
        .writes("recordStats.NAME.VALUE", "How often it selected VALUE. Null is written `<null>`.");
    properties {
        /// Reads the records.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("record-stats-reader"),
        /// How many of the commonest values get an attribute, over all the properties together.
        limit: Expr<i32> = key("Record Stats Limit").formerly("record-stats-limit").default("10"),
        /// A RecordPath to the values to count. The key names the attributes.
        categories: Dynamic<Expr<RecordPath>> = dynamic(),
    }
    relationships {
        /// The FlowFile with its counts.
        SUCCESS = "success",
        /// The FlowFile, when a record could not be read.
        FAILURE = "failure",
    }
}

impl Processor for CalculateRecordStats {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.counts(session, &file) {
            Ok(counts) => {
                session.route(counts.into_iter().fold(file, |file, (name, count)| file.with(name, count)), SUCCESS);
                Ok(())
            }
            Err(error) => session.fail_unless_cancelled(file, error),
        }
    }
}

impl CalculateRecordStats {
    fn counts(&self, session: &Session, file: &FlowFile) -> Result<Vec<(String, u64)>> {
        let paths = paths::evaluate(&self.categories, file)?;
        let limit =
            usize::try_from(self.limit.eval(file)?).map_err(|_| Error::data("Record Stats Limit is negative"))?;
        let mut totals: Vec<_> =
            self.categories.iter().map(|category| (format!("recordStats.{}", category.name), 0)).collect();
        let (mut by_value, mut key) = (IndexMap::<String, u64, foldhash::fast::RandomState>::default(), String::new());
        let records = each_record(session, &mut *self.reader.open(file)?, |record| {
            for (path, (prefix, total)) in paths.iter().zip(&mut totals) {
                for field in path.select(record)? {
                    key.clear();
                    _ = if field.is_null() {
                        write!(key, "{prefix}.<null>")
                    } else {
                        write!(key, "{prefix}.{}", field.value())
                    };
                    *total += u64::from(!field.is_null());
                    match by_value.get_mut(&key) {
                        Some(count) => *count += 1,
                        None => drop(by_value.insert(key.clone(), 1)),
                    }
                }
            }
            Ok(())
        })?;
        // Among values that are equally common, Java's hash order decides which make the limit.
        let mut by_value = Vec::from_iter(by_value);
        text::hash_order(&mut by_value, |(key, _)| key);
        by_value.sort_by_key(|(_, count)| *count);
        totals.retain(|(_, total)| *total > 0);
        totals.extend(by_value.into_iter().rev().take(limit).chain([(RECORD_COUNT.into(), records)]));
        Ok(totals)
    }
}

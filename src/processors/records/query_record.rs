use crate::component::records::{DecimalDefaults, RECORD_COUNT, RecordIo, RecordSet};
use crate::prelude::*;
use crate::sql::{Query, Table};

const ROUTE: &str = "QueryRecord.Route";

processor! {
    /// Runs SQL queries on a FlowFile's records, which are the table `FLOWFILE`, and sends each result its own way.
    ///
    /// The dialect is Apache Calcite's. If one query fails, no result is sent.
    ///
    /// Unlike NiFi, an integer that overflows is an error, a `float` field is compared with a decimal at its own
    /// precision, and several queries that NiFi fails on or answers wrongly get their right answer. `docs/sql.md`
    /// lists them. A default precision or scale whose expression gives no number sends the FlowFile to `failure`
    /// rather than back to its queue.
    QueryRecord = spec(STANDARD)
        .needs_input()
        .pure()
        .ignores("cache-schema")
        .writes(ROUTE, "The relationship taken.")
        .writes(RECORD_COUNT, "How many records the query gave.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// Whether a result that has no records is passed on or dropped.
        keep_empty: bool = key("Include Zero Record FlowFiles").formerly("include-zero-record-flowfiles").default("true"),
        decimals: DecimalDefaults = group(),
        /// One query: the key names the relationship for its result, and the value is a `SELECT`.
        queries: Dynamic<Expr<Query>> = dynamic(),
    }
    relationships {
        /// The FlowFile as it came, once every query has run.
        ORIGINAL = "original",
        /// The FlowFile as it came, when it could not be read, queried or written.
        FAILURE = "failure",
    }
}

impl Processor for QueryRecord {
    fn relationships(&self, mut declared: Vec<Relationship>) -> Vec<Relationship> {
        let named: Vec<_> = self.queries.relationships().filter(|name| !declared.contains(name)).collect();
        declared.extend(named);
        declared
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let results = self.queries.iter().map(|query| self.select(session, &file, &query.value));
        match results.collect::<Result<Vec<_>>>() {
            Ok(results) => {
                for ((result, count), route) in results.into_iter().zip(self.queries.relationships()) {
                    if count > 0 || self.keep_empty {
                        session.count(Text::new_static("Records Written"), count as i64);
                        session.route(result.with(ROUTE, &route), route);
                    }
                }
                session.route(file.with(ROUTE, &ORIGINAL), ORIGINAL);
            }
            Err(error) => session.fail_unless_cancelled(file.with(ROUTE, &FAILURE), error)?,
        }
        Ok(())
    }
}

impl QueryRecord {
    /// One query's result, and how many records it has.
    fn select(&self, session: &Session, file: &FlowFile, query: &Expr<Query>) -> Result<(FlowFile, u64)> {
        let (reader, writer, attributes) =
            (self.records.reader.open_ahead(file)?, &self.records.writer, file.attributes());
        let known = writer.schema(attributes, reader.schema())?;
        let run = self.decimals.run(session, attributes, &known)?;
        let tables = vec![Table { name: "FLOWFILE", reader }];
        let records =
            query.eval_with(file)?.run(tables, &run, |schema| writer.open(attributes, schema), RecordSet::write)?;
        let mut result = file.child(Content::default());
        records.finish_into(&mut result).map(|count| (result, count))
    }
}

//! What QueryDatabaseTable and QueryDatabaseTableRecord share.

use super::maxima::{DELIMITER, Fetch, Maxima};
use super::optional;
use super::output::{Format, Output, Typing};
use crate::component::database::{Column, Isolation, Results, Select, SqlResult};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, Spec};
use crate::flowfile::new_uuid;
use crate::prelude::*;
use crate::record::Value;

const TABLE: &str = "tablename";
const ROW_COUNT: &str = "querydbtable.row.count";

properties! {
    pub Polling {
        fetch: Fetch = group(),
        /// A query that stands for the table, under the table's name.
        query: Option<Env<Text>> = key("Custom Query").formerly("db-fetch-sql-query").non_empty(),
        /// Which rows are new while there is no state. An empty table gives none, so, as in NiFi, starting at the current
        /// values also passes over the first rows that such a table is found to have.
        start: Start = key("Initial Load Strategy").formerly("initial-load-strategy").default("Start at Beginning"),
        /// Has no effect: rows are always streamed.
        _fetch_size: Env<u32> = key("Fetch Size").default("0"),
        /// Has no effect: there is one statement, and it only reads.
        _auto_commit: Option<Env<bool>> = key("Set Auto Commit"),
        /// The most rows in one FlowFile. Zero is no limit.
        rows: Env<u32> = key("Max Rows Per FlowFile").formerly("Max Rows Per Flow File").formerly("qdbt-max-rows").default("0"),
        /// Above zero, `fragment.count` and `maxvalue.*` are not written. Unlike in NiFi, FlowFiles leave when the whole
        /// result is read.
        batch: Env<u32> = key("Output Batch Size").formerly("qdbt-output-batch-size").default("0"),
        /// The most FlowFiles from one query. Zero is no limit. Unlike in NiFi, a limit puts the rows in the order of the
        /// maximum-value columns, and is exceeded for rows that tie in the first, so that none is passed over.
        most: Env<u32> = key("Maximum Number of Fragments").formerly("qdbt-max-frags").default("0"),
        /// The isolation of the query's transaction.
        isolation: Option<Isolation> = key("Transaction Isolation Level").formerly("transaction-isolation-level"),
        typing: Typing = group(),
    }
}

choices!(pub Start {
    Beginning = "Start at Beginning",
    Current = "Start at Current Maximum Values",
});

impl Polling {
    pub fn described(spec: Spec) -> Spec {
        Fetch::described(spec.source())
            .writes(TABLE, "The table.")
            .writes(ROW_COUNT, "How many rows it holds.")
            .writes("maxvalue.*", "The greatest value of each maximum-value column, after this query.")
            .writes(FRAGMENT_ID, "With a limit on rows: the same for all FlowFiles of one query.")
            .writes(FRAGMENT_INDEX, "Its place among them, from 0.")
            .writes(FRAGMENT_COUNT, "How many they are.")
            .writes(MIME_TYPE, "The content's media type.")
    }

    pub fn check(&self) -> Result<(), Cause> {
        if self.start == Start::Current && self.fetch.maximum_columns.is_none() {
            return Err(Cause::invalid(
                "it cannot start at maximum values with no column",
                "set Maximum-value Columns",
            ));
        }
        Ok(())
    }

    pub fn trigger(&self, session: &mut Session, format: Format) -> Result<()> {
        let none = Attributes::default();
        let table = self.fetch.table.eval_with(&none)?;
        let mut output = Output::new(format, &self.typing, &none)?;
        (output.rows_per_piece, output.most_pieces) = (self.rows.0.into(), self.most.0 as usize);
        output.name = &table;
        let state = self.read(session, &mut output)?.into_state();
        let mut pieces = std::mem::take(&mut output.pieces);
        pieces.retain(|piece| piece.finished.count > 0);
        let (id, count) = (new_uuid(), pieces.len());
        for (index, piece) in pieces.into_iter().enumerate() {
            let mut file = FlowFile::new("").with(TABLE, &*table).with(ROW_COUNT, piece.finished.count);
            if *self.rows > 0 {
                file = file.with(FRAGMENT_ID, &id).with(FRAGMENT_INDEX, index);
            }
            if *self.batch == 0 {
                for (key, value) in &state {
                    file.set(format!("maxvalue.{}", key.rsplit(DELIMITER).next().unwrap_or_default()), value);
                }
                if *self.rows > 0 {
                    file.set(FRAGMENT_COUNT, count);
                }
            }
            let file = output.fill(session, file, piece.finished);
            session.report(TransitKind::Receive, &file, self.fetch.pool.url(&none));
            session.route(file, Relationship::fixed("success"));
        }
        if count == 0 {
            session.back_off();
        }
        if state != *session.state(StateScope::Cluster) {
            session.set_state(StateScope::Cluster, state);
        }
        Ok(())
    }

    fn read(&self, session: &Session, output: &mut Output) -> SqlResult<Maxima> {
        let (none, fetch) = (Attributes::default(), &self.fetch);
        let mut connection = fetch.connect(session, None)?;
        let query = self.query.as_deref().map(Text::as_str);
        let mut maxima = fetch.maxima(session, &mut **connection, query, None)?;
        if self.start == Start::Current && maxima.is_blank() && !maxima.columns.is_empty() {
            let found =
                connection.query(&format!("SELECT {} FROM {}", maxima.greatest().join(", "), maxima.source), &[])?;
            found.rows.iter().try_for_each(|row| maxima.note_all(row))?;
        }
        let columns = optional(&fetch.columns, &none)?.filter(|_| query.is_none()).unwrap_or_default();
        let conditions: Vec<_> = maxima.beyond().into_iter().chain(fetch.condition(None)?).collect();
        let order: Vec<_> =
            maxima.columns.iter().map(|column| column.name.as_str()).filter(|_| *self.most > 0).collect();
        let (condition, order) = (&conditions.join(" AND "), &order.join(", "));
        let select = Select { table: &maxima.source, columns: &columns, condition, order, page: None };
        let sql = fetch.database.dialect.select(&select)?;
        if self.isolation.is_some() {
            connection.begin(self.isolation)?;
        }
        connection.execute(
            &sql,
            &[],
            &mut Watching { output, maxima: &mut maxima, places: Vec::new(), is_full: false },
        )?;
        Ok(maxima)
    }
}

/// Notes the greatest values of the rows on their way to the output.
struct Watching<'a, 'o> {
    output: &'a mut Output<'o>,
    maxima: &'a mut Maxima,
    /// Where each maximum-value column is in a row, if it is there.
    places: Vec<Option<usize>>,
    /// Whether the limit on FlowFiles is reached.
    is_full: bool,
}

impl Watching<'_, '_> {
    /// Whether the next query would pass this row over.
    fn is_last_chance(&self, values: &[Value]) -> bool {
        match (self.maxima.columns.first(), self.places.first()) {
            (Some(maximum), Some(Some(place))) => !maximum.leaves_for_later(&values[*place]),
            _ => false,
        }
    }
}

impl Results for Watching<'_, '_> {
    fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.places = self.maxima.columns.iter().map(|it| columns.iter().position(|column| it.is(column))).collect();
        self.output.start(columns)
    }

    fn row(&mut self, values: &mut [Value]) -> Result<bool> {
        if self.is_full && !self.is_last_chance(values) {
            return self.output.end().map(|()| false);
        }
        for (maximum, place) in self.maxima.columns.iter_mut().zip(&self.places) {
            place.iter().try_for_each(|place| maximum.note(&values[*place]))?;
        }
        self.is_full |= !self.output.row(values)?;
        Ok(true)
    }

    fn end(&mut self) -> Result<()> {
        self.output.end()
    }

    fn wants_table(&self) -> bool {
        self.output.wants_table()
    }
}

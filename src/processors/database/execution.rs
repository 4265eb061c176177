//! What ExecuteSQL and ExecuteSQLRecord share.

use std::time::Instant;

use super::arguments::arguments;
use super::output::{Format, Output, Piece, Typing};
use super::{POOL, content_text, optional};
use crate::component::database::{Connection, DBCPService, Patience, SqlError, SqlResult};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, Spec};
use crate::flowfile::new_uuid;
use crate::prelude::*;

const SUCCESS: Relationship = Relationship::fixed("success");
const ROW_COUNT: &str = "executesql.row.count";
const DURATION: &str = "executesql.query.duration";
const EXECUTION_TIME: &str = "executesql.query.executiontime";
const FETCH_TIME: &str = "executesql.query.fetchtime";
const RESULT_INDEX: &str = "executesql.resultset.index";
const ERROR: &str = "executesql.error.message";
const INPUT: &str = "input.flowfile.uuid";

properties! {
    pub Execution {
        /// The database.
        pool: Service<dyn DBCPService> = key(POOL),
        /// Statements to run first, with semicolons between them. `\;` is a semicolon within one.
        before: Option<Expr<Text>> = key("SQL Pre-Query").formerly("sql-pre-query").non_empty(),
        /// The statement. Without it, the FlowFile's content is.
        query: Option<Expr<Text>> = key("SQL Query").formerly("SQL select query").non_empty(),
        /// Statements to run last.
        after: Option<Expr<Text>> = key("SQL Post-Query").formerly("sql-post-query").non_empty(),
        /// How long the database may take to answer. Zero leaves it to the pool.
        timeout: Expr<Duration> = key("Max Wait Time").default("0 seconds"),
        typing: Typing = group(),
        /// The most rows in one FlowFile. Zero is no limit.
        rows: Expr<u32> = key("Max Rows Per FlowFile").formerly("Max Rows Per Flow File").formerly("esql-max-rows").default("0"),
        /// Above zero, `fragment.count` is not written. Unlike in NiFi, FlowFiles leave when the whole result is read.
        batch: Expr<u32> = key("Output Batch Size").formerly("esql-output-batch-size").default("0"),
        /// Has no effect: rows are always streamed.
        _fetch_size: Expr<u32> = key("Fetch Size").formerly("esql-fetch-size").default("0"),
        /// Whether each statement commits by itself. If not, all commit together.
        auto_commit: bool = key("Set Auto Commit").formerly("esql-auto-commit").default("true"),
        /// `sql.args.N.type`, `.value` or `.format`, for where the FlowFile has no such attribute.
        arguments: Dynamic<Text> = dynamic(),
    }
}

impl Execution {
    pub fn described(spec: Spec) -> Spec {
        spec.writes(ROW_COUNT, "How many rows it holds.")
            .writes(DURATION, "The sum of the next two.")
            .writes(EXECUTION_TIME, "Milliseconds until the database began to answer.")
            .writes(FETCH_TIME, "Milliseconds in which its rows were read.")
            .writes(RESULT_INDEX, "Which of the statement's results it is from, counted from 0.")
            .writes(INPUT, "The `uuid` of the incoming FlowFile.")
            .writes(FRAGMENT_ID, "With a limit on rows: the same for all FlowFiles of one statement.")
            .writes(FRAGMENT_INDEX, "Its place among them, from 0.")
            .writes(FRAGMENT_COUNT, "How many they are.")
            .writes(MIME_TYPE, "The content's media type.")
            .writes(ERROR, "On failure, the cause.")
    }

    /// `keeps_content` is for a statement with no result.
    pub fn trigger(&self, session: &mut Session, has_input: bool, format: Format, keeps_content: bool) -> Result<()> {
        let input = session.take();
        if input.is_none() && has_input {
            return Ok(());
        }
        let mut attributes = input.as_ref().map(|file| file.attributes().clone()).unwrap_or_default();
        for argument in &self.arguments {
            if attributes.get(&argument.name).is_none() && argument.name.starts_with("sql.args.") {
                attributes.set(&argument.name, &argument.value);
            }
        }
        let began = Instant::now();
        let outcome = self.run(session, input.as_ref(), &attributes, format).and_then(|mut output| {
            let nothing = output.pieces.is_empty() && !(keeps_content && input.is_some());
            Ok((nothing.then(|| output.nothing()).transpose()?, *self.batch.eval_with(input.as_ref())? > 0, output))
        });
        match (outcome, input) {
            (Ok((Some(nothing), _, output)), input) => {
                let file = output.fill(session, input.unwrap_or_else(|| FlowFile::new("")), nothing);
                session.route(file.with(ROW_COUNT, 0), SUCCESS);
            }
            (Ok((None, _, output)), Some(input)) if output.pieces.is_empty() => session.route(input, SUCCESS),
            (Ok((None, is_batched, output)), input) => {
                self.emit(session, input.as_ref(), output, began, is_batched);
                input.into_iter().for_each(|input| session.remove(input));
            }
            (Err(error), Some(input)) if !error.is_cancellation() => {
                session.fail_penalized(input.with(ERROR, error.redacted(session)), error);
            }
            (Err(error), _) => return Err(error.into()),
        }
        Ok(())
    }

    fn run<'a>(
        &self,
        session: &Session,
        input: Option<&FlowFile>,
        attributes: &'a Attributes,
        format: Format<'a>,
    ) -> SqlResult<Output<'a>> {
        let sql = match (&self.query, input) {
            (Some(query), _) => query.eval_with(input)?.to_string(),
            (None, Some(input)) => content_text(input)?,
            (None, None) => return Err(SqlError::data("SQL Query is not set, and no connection brings a statement")),
        };
        let (before, after) = (optional(&self.before, input)?, optional(&self.after, input)?);
        let (parameters, mut output) = (arguments(attributes)?, Output::new(format, &self.typing, attributes)?);
        output.rows_per_piece = (*self.rows.eval_with(input)?).into();
        let patience = Patience::of(session.context(), *self.timeout.eval_with(input)?);
        let mut connection = self.pool.connect(attributes, patience)?;
        let mut work = |connection: &mut (dyn Connection + 'static)| {
            connection.run_script(before.as_deref())?;
            connection.execute(&sql, &parameters, &mut output)?;
            connection.run_script(after.as_deref())
        };
        if self.auto_commit { work(&mut **connection) } else { connection.transaction(work) }?;
        Ok(output)
    }

    fn emit(
        &self,
        session: &mut Session,
        input: Option<&FlowFile>,
        mut output: Output,
        began: Instant,
        is_batched: bool,
    ) {
        let (pieces, id) = (std::mem::take(&mut output.pieces), new_uuid());
        let execution = output.answered.map_or(0, |answered| (answered - began).as_millis() as u64);
        let count = pieces.len();
        for (place, Piece { finished, result, fetch_time }) in pieces.into_iter().enumerate() {
            let fetch = fetch_time.as_millis() as u64;
            let file = input.map_or_else(|| FlowFile::new(""), |input| input.child("").with(INPUT, input.uuid()));
            let mut file = (file.with(ROW_COUNT, finished.count).with(RESULT_INDEX, result))
                .with(DURATION, execution + fetch)
                .with(EXECUTION_TIME, execution)
                .with(FETCH_TIME, fetch);
            if output.rows_per_piece > 0 {
                file = file.with(FRAGMENT_ID, &id).with(FRAGMENT_INDEX, place);
                if !is_batched {
                    file.set(FRAGMENT_COUNT, count);
                }
            }
            let file = output.fill(session, file, finished);
            let kind = if input.is_some() { TransitKind::Fetch } else { TransitKind::Receive };
            session.report(kind, &file, self.pool.url(file.attributes()));
            session.route(file, SUCCESS);
        }
    }
}

use std::collections::{BTreeMap, HashMap};

use super::arguments::arguments;
use super::{Retry, content_text};
use crate::component::database::{Connection, DBCPService, Parameter, Patience, SqlError, SqlResult};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX};
use crate::prelude::*;

const KEY: &str = "sql.generated.key";
const MESSAGE: &str = "error.message";
const CODE: &str = "error.code";
const STATE: &str = "error.sql.state";

processor! {
    /// Runs a statement for each FlowFile, many in one transaction.
    ///
    /// Each `?` takes its value from `sql.args.N.value`, as the JDBC type whose number is `sql.args.N.type`, and in the
    /// pattern `sql.args.N.format`. FlowFiles stay in their queue while no connection can be had.
    ///
    /// Unlike in NiFi, the kind of error alone decides between `retry` and `failure`, whatever the database, and a
    /// stateless run fails the fragments of a transaction that is not whole when its input ends.
    PutSQL = spec(STANDARD).needs_input()
        .writes(KEY, "The key that the database made, if that is asked for.")
        .writes(MESSAGE, "On `failure` and `retry`, the cause.")
        .writes(CODE, "The database's number for it.")
        .writes(STATE, "Its SQLSTATE.");
    properties {
        /// The database.
        pool: Service<dyn DBCPService> = key("JDBC Connection Pool"),
        /// The statement. Without it, the FlowFile's content is.
        statement: Option<Expr<Text>> = key("SQL Statement").formerly("putsql-sql-statement").non_empty(),
        /// Whether the FlowFiles with one `fragment.identifier` wait for each other, and commit together in the order of
        /// their `fragment.index`. Any batch then also fails as a whole.
        is_atomic: bool = key("Support Fragmented Transactions").default("true"),
        /// Whether each statement commits by itself.
        auto_commit: bool = key("Database Session AutoCommit").formerly("database-session-autocommit").default("false"),
        /// How long fragments wait after the last has come, before they fail.
        patience: Option<Duration> = key("Transaction Timeout"),
        /// The most FlowFiles in one transaction, unless they are fragments.
        batch_size: NonZeroU32 = key("Batch Size").default("100"),
        /// Whether `sql.generated.key` is written.
        wants_keys: bool = key("Obtain Generated Keys").default("false"),
        /// Whether a FlowFile that fails stays in its queue, ahead of the others.
        rolls_back: bool = key("Rollback On Failure").formerly("rollback-on-failure").default("false"),
    }
    relationships {
        /// Its statement is committed.
        SUCCESS = "success",
        /// It is not, and a later attempt may succeed. If this is auto-terminated, `failure` is taken instead.
        _RETRY = "retry",
        /// It is not, and would not be.
        _FAILURE = "failure",
    }
    state {
        waiting: Mutex<Waiting>,
        retry: Retry,
    }
}

/// The transactions that lack fragments.
#[derive(Default)]
struct Waiting {
    /// The one that has waited longest for its next fragment is first.
    line: BTreeMap<u64, Unfinished>,
    /// Each one's key in `line`, by its identifier.
    places: HashMap<Text, u64>,
}

struct Unfinished {
    id: Text,
    latest: Timestamp,
    fragments: Vec<Held>,
}

impl Waiting {
    fn push(&mut self, transaction: Unfinished) {
        let place = self.line.last_key_value().map_or(0, |(last, _)| last + 1);
        self.places.insert(transaction.id.clone(), place);
        self.line.insert(place, transaction);
    }

    fn remove(&mut self, id: &str) -> Vec<Held> {
        self.places.remove(id).and_then(|place| self.line.remove(&place)).map(|it| it.fragments).unwrap_or_default()
    }

    fn first(&self) -> Option<(Text, Timestamp)> {
        self.line.values().next().map(|first| (first.id.clone(), first.latest))
    }
}

type Statement = (String, Vec<Parameter>);
/// For one FlowFile: its generated key, or an error that others may share.
type Outcome = Result<Option<String>, Arc<SqlError>>;

impl Processor for PutSQL {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.retry = Retry::of(config);
        if self.auto_commit && (self.is_atomic || self.rolls_back) {
            let fix = "turn it off, or else Support Fragmented Transactions and Rollback On Failure";
            return Err(Cause::invalid("with Database Session AutoCommit, a failure could not be undone", fix));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.expire(session)?;
        self.attempt(session)?;
        let has_ended = session.supply() == Supply::Ended;
        if let Some((_, latest)) = self.waiting.lock().first() {
            let due = if has_ended { Some(session.now()) } else { self.deadline(latest) };
            due.into_iter().for_each(|due| session.wake_at(due));
        }
        Ok(())
    }
}

impl PutSQL {
    /// Makes at most one transaction, so that a rollback repeats nothing that was committed.
    fn attempt(&self, session: &mut Session) -> Result<()> {
        let mut batch = Vec::<FlowFile>::new();
        let database = |file: &FlowFile| self.pool.chosen_by().and_then(|name| file.attributes().text(name).cloned());
        while batch.len() < self.batch_size.get() as usize
            && let Some(file) = session.take()
        {
            let is_fragment = self.is_atomic && file.get(FRAGMENT_COUNT).is_some_and(|count| count != "1");
            let id = file.attributes().text(FRAGMENT_ID).filter(|_| is_fragment).cloned();
            if batch.first().is_some_and(|first| id.is_some() || database(first) != database(&file)) {
                session.put_back(file);
                break;
            }
            match id {
                None => batch.push(file),
                Some(id) => {
                    if let Some(mut fragments) = self.gather(session, id, file) {
                        return match put_in_order(&mut fragments) {
                            Ok(()) => self.put(session, fragments),
                            Err(error) => self.give_up(session, fragments, error),
                        };
                    }
                }
            }
        }
        if batch.is_empty() { self.expire(session) } else { self.put(session, batch) }
    }

    /// Holds a fragment, or gives all of them once no more are due.
    fn gather(&self, session: &mut Session, id: Text, file: FlowFile) -> Option<Vec<FlowFile>> {
        let (mut waiting, due) = (self.waiting.lock(), number(&file, FRAGMENT_COUNT).unwrap_or_default());
        let mut fragments = waiting.remove(&id);
        if fragments.len() + 1 < due {
            fragments.push(session.hold(file));
            waiting.push(Unfinished { id, latest: session.now(), fragments });
            return None;
        }
        Some(fragments.into_iter().map(|held| session.resume(held)).chain([file]).collect())
    }

    fn deadline(&self, latest: Timestamp) -> Option<Timestamp> {
        latest.saturating_add(self.patience?).ok()
    }

    fn expire(&self, session: &mut Session) -> Result<()> {
        let (has_ended, now) = (session.supply() == Supply::Ended && session.waiting() == 0, session.now());
        let mut waiting = self.waiting.lock();
        while let Some((id, latest)) = waiting.first()
            && (has_ended || self.deadline(latest).is_some_and(|deadline| deadline <= now))
        {
            let files: Vec<_> = waiting.remove(&id).into_iter().map(|held| session.resume(held)).collect();
            let error = Error::data(format_args!("only {} of the fragments of {id:?} have come", files.len()));
            self.give_up(session, files, error)?;
        }
        Ok(())
    }

    fn put(&self, session: &mut Session, files: Vec<FlowFile>) -> Result<()> {
        let patience = Patience::of(session.context(), Duration::ZERO);
        let mut connection = match self.pool.connect(files[0].attributes(), patience) {
            Err(error) if matches!(error.cause, Error::Data(_)) => return self.give_up(session, files, error.cause),
            connection => connection?,
        };
        let statements = files.iter().map(|file| self.statement_of(file).map_err(Arc::new)).collect::<Vec<_>>();
        let outcomes = self.run(&mut **connection, &statements);
        self.route(session, files, outcomes)
    }

    fn statement_of(&self, file: &FlowFile) -> SqlResult<Statement> {
        let sql = match &self.statement {
            Some(statement) => statement.eval_with(file)?.to_string(),
            None => content_text(file)?,
        };
        Ok((sql, arguments(file.attributes())?))
    }

    fn run(&self, connection: &mut dyn Connection, statements: &[Result<Statement, Arc<SqlError>>]) -> Vec<Outcome> {
        let is_whole = self.is_atomic || self.rolls_back;
        let each = |connection: &mut dyn Connection| -> Vec<Outcome> {
            let run = |statement: &Result<_, _>| {
                self.one(connection, statement.as_ref().map_err(Arc::clone)?).map_err(Arc::new)
            };
            statements.iter().map(run).collect()
        };
        if self.auto_commit {
            return each(connection);
        }
        let together = if is_whole || connection.fails_whole() {
            let all = statements.iter().map(|it| it.as_ref().map_err(Arc::clone)).collect::<Result<Vec<_>, _>>();
            all.and_then(|all| connection.transaction(|it| self.all(it, &all)).map_err(Arc::new))
        } else {
            // The others go on after a statement that was refused, but not after an error that may have undone them.
            let mut undone = None;
            let outcomes = connection.transaction(|connection| {
                let outcomes = each(connection);
                undone = outcomes
                    .iter()
                    .filter_map(|it| it.clone().err())
                    .find(|it| it.is_transient() || it.is_cancellation());
                if undone.is_some() { Err(SqlError::outside("undone")) } else { Ok(outcomes) }
            });
            outcomes.map_err(|error| undone.unwrap_or_else(|| Arc::new(error)))
        };
        match together {
            Ok(outcomes) => outcomes,
            Err(error) if !is_whole && !error.is_transient() && connection.fails_whole() => each(connection),
            Err(error) => vec![Err(error); statements.len()],
        }
    }

    fn one(&self, connection: &mut dyn Connection, (sql, parameters): &Statement) -> SqlResult<Option<String>> {
        match self.wants_keys {
            true => connection.execute_for_key(sql, parameters),
            false => connection.execute(sql, parameters, &mut ()).map(|()| None),
        }
    }

    fn all(&self, connection: &mut dyn Connection, statements: &[&Statement]) -> SqlResult<Vec<Outcome>> {
        if self.wants_keys {
            return statements.iter().map(|statement| self.one(connection, statement).map(Ok)).collect();
        }
        for run in statements.chunk_by(|a, b| a.0 == b.0) {
            connection.execute_many(&run[0].0, &run.iter().map(|(_, row)| row.clone()).collect::<Vec<_>>())?;
        }
        Ok(vec![Ok(None); statements.len()])
    }

    fn give_up(&self, session: &mut Session, files: Vec<FlowFile>, error: Error) -> Result<()> {
        let outcomes = vec![Err(Arc::new(error.into())); files.len()];
        self.route(session, files, outcomes)
    }

    fn route(&self, session: &mut Session, files: Vec<FlowFile>, outcomes: Vec<Outcome>) -> Result<()> {
        for (mut file, outcome) in files.into_iter().zip(outcomes) {
            match outcome {
                Ok(key) => {
                    key.into_iter().for_each(|key| file.set(KEY, key));
                    session.report(TransitKind::Send, &file, self.pool.url(file.attributes()));
                    session.route(file, SUCCESS);
                }
                Err(error) if error.is_cancellation() => return Err(Error::Cancelled),
                Err(error) if self.rolls_back => return Err(Error::outside(error)),
                Err(error) => {
                    error.state.iter().for_each(|state| file.set(STATE, &**state));
                    Some(error.code).into_iter().filter(|code| *code != 0).for_each(|code| file.set(CODE, code));
                    self.retry.or_fail(session, file.with(MESSAGE, error.redacted(session)), &error);
                }
            }
        }
        Ok(())
    }
}

fn number(file: &FlowFile, name: &str) -> Option<usize> {
    file.get(name)?.parse().ok()
}

fn put_in_order(fragments: &mut [FlowFile]) -> Result<()> {
    fragments.sort_by_key(|file| number(file, FRAGMENT_INDEX));
    if fragments.iter().any(|file| number(file, FRAGMENT_COUNT) != Some(fragments.len())) {
        return Err(Error::data(format_args!("the fragments do not have one positive {FRAGMENT_COUNT}")));
    }
    let indexes = || fragments.iter().map(|file| number(file, FRAGMENT_INDEX));
    if indexes().any(|index| index.is_none()) || indexes().zip(indexes().skip(1)).any(|(a, b)| a == b) {
        return Err(Error::data(format_args!("the fragments do not each have a {FRAGMENT_INDEX} of their own")));
    }
    Ok(())
}

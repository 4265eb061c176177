//! Runs a plan on SQLite: an empty database in memory, whose tables and functions call back into Rust.

mod calls;
mod cells;
mod tables;

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cells::Codec;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::functions::cast;
use super::plan::{Column, Plan};
use super::{Error, Result, Run, Table};
use crate::record::{RecordReader, Schema, Value, decimal};

/// How many of SQLite's steps pass between two looks at whether the run has been cancelled.
const STEPS_PER_LOOK: i32 = 10_000;

/// A connection that is set up for one plan.
pub struct Database {
    plan: Plan,
    connection: Connection,
    shared: Arc<Shared>,
}

/// What the callbacks of one connection share with its current run.
#[derive(Default)]
struct Shared {
    readers: Mutex<Vec<Option<Box<dyn RecordReader>>>>,
    codec: Codec,
    /// SQLite would keep only the text of a callback's error.
    error: Mutex<Option<Error>>,
}

// A database whose run has failed is dropped, so nothing sees what a panic left behind.
impl RefUnwindSafe for Shared {}

impl Shared {
    fn fail(&self, error: impl Into<Error>) -> rusqlite::Error {
        *self.error.lock() = Some(error.into());
        rusqlite::Error::ModuleError(String::new())
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::OperationInterrupted) => Error::Cancelled,
            _ => self.error.lock().take().unwrap_or(Error::Engine(error)),
        }
    }
}

pub struct Rows<'a> {
    rows: rusqlite::Rows<'a>,
    columns: &'a [Column],
    shared: &'a Shared,
}

impl Rows<'_> {
    /// Appends the values of the next row. False at the end.
    pub fn read(&mut self, values: &mut Vec<Value>) -> Result<bool> {
        let Some(row) = self.rows.next().map_err(|error| self.shared.explain(error))? else {
            return Ok(false);
        };
        for (at, column) in self.columns.iter().enumerate() {
            values.push(self.shared.codec.decode(row.get_ref(at)?, &column.term.kind)?);
        }
        Ok(true)
    }
}

impl Database {
    pub fn new(plan: Plan) -> Result<Self> {
        let (connection, shared) = (Connection::open_in_memory()?, Arc::<Shared>::default());
        connection.create_collation("decimal", |a, b| decimal::parse(a).cmp(&decimal::parse(b)))?;
        calls::register(&connection, &plan, &shared)?;
        tables::register(&connection, &plan, &shared)?;
        Ok(Self { plan, connection, shared })
    }

    pub fn schemas(&self) -> &[(&'static str, Arc<Schema>)] {
        &self.plan.schemas
    }

    /// Runs the plan, and gives the database back for another run unless this one failed.
    pub fn run<T, E: From<Error>>(
        mut self,
        tables: Vec<Table>,
        run: &Run,
        consume: impl FnOnce(&mut Rows, &[Column]) -> Result<T, E>,
    ) -> Result<(T, Self), E> {
        let cancelled = run.cancelled.clone();
        let look = move || cancelled.load(Ordering::Relaxed);
        self.connection.progress_handler(STEPS_PER_LOOK, Some(look)).map_err(Error::from)?;
        *self.shared.readers.lock() = tables.into_iter().map(|table| Some(table.reader)).collect();
        let outcome = {
            let mut statement = self.bind(run)?;
            let columns = &self.plan.columns;
            consume(&mut Rows { rows: statement.raw_query(), columns, shared: &self.shared }, columns)?
        };
        self.shared.readers.lock().clear();
        self.shared.codec.clear();
        Ok((outcome, self))
    }

    fn bind(&self, run: &Run) -> Result<rusqlite::CachedStatement<'_>> {
        let mut statement = self.connection.prepare_cached(&self.plan.sql).map_err(|error| match error {
            // The statement's own text would mean nothing to the user.
            rusqlite::Error::SqlInputError { msg, .. } => Error::invalid(msg),
            other => self.shared.explain(other),
        })?;
        let now = Value::Timestamp(jiff::Timestamp::from_millisecond(run.now.as_millisecond())?);
        for (at, (value, kind)) in self.plan.parameters.values().enumerate().take(statement.parameter_count()) {
            let value = value.clone().map_or_else(|| cast(now.clone(), kind), Ok)?;
            statement.raw_bind_parameter(at + 1, self.shared.codec.encode(&value, kind)?)?;
        }
        Ok(statement)
    }
}

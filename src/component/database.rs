//! Connections to databases, and what the components that use them share.
//!
//! A [`DBCPService`] lends a [`Connection`], which speaks in JDBC's terms: `?` for a parameter, and [`SqlType`] for a
//! column. The drivers are in `services::database`.

mod dialect;
mod mapping;
mod script;
mod types;
mod writing;

use std::fmt::Display;
use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use dialect::{DatabaseType, Dialect, Page, Select};
pub use mapping::{
    Matching, Naming, Pairs, Place, PlaceProperties, Recent, Translation, UnmatchedColumn, UnmatchedField,
};
pub use script::{Lexicon, check_name, is_plain_name, listed, scan, separate};
pub use types::{Column, Parameter, SqlType, push_array, push_text};
pub use writing::{BinaryFormat, Operation, TableWriter};

use super::{Context, Error, Result, Session, choices};
use crate::flowfile::{Attributes, Text};
use crate::record::{self, Value};

pub type SqlResult<T> = Result<T, SqlError>;

/// Why a database did not do something. [`Error::Outside`] and [`Error::Io`] mean that a later attempt may succeed.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct SqlError {
    pub cause: Error,
    /// The SQLSTATE.
    pub state: Option<Box<str>>,
    /// The database's own number for the error, or 0.
    pub code: i32,
}

impl SqlError {
    pub fn data(cause: impl Display) -> Self {
        Error::data(cause).into()
    }

    pub fn outside(cause: impl Display) -> Self {
        Error::outside(cause).into()
    }

    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Error::Outside(_) | Error::Io(_))
    }

    pub fn is_cancellation(&self) -> bool {
        matches!(self.cause, Error::Cancelled)
    }

    /// The message as an attribute may hold it.
    pub fn redacted(&self, session: &Session) -> String {
        session.context().redact(self.to_string())
    }
}

impl From<Error> for SqlError {
    fn from(cause: Error) -> Self {
        Self { cause, state: None, code: 0 }
    }
}

impl From<record::Error> for SqlError {
    fn from(cause: record::Error) -> Self {
        Error::from(cause).into()
    }
}

impl From<std::io::Error> for SqlError {
    fn from(cause: std::io::Error) -> Self {
        Error::from(cause).into()
    }
}

impl From<SqlError> for Error {
    fn from(error: SqlError) -> Self {
        error.cause
    }
}

/// A pool of connections.
pub trait DBCPService: Send + Sync {
    /// The attributes are those of the FlowFile on whose behalf it is asked.
    fn connect(&self, attributes: &Attributes, patience: Patience) -> SqlResult<Lease>;

    /// Where those connections lead, without options or credentials.
    fn url(&self, attributes: &Attributes) -> Text;

    /// The attribute that chooses the database, if one does.
    fn chosen_by(&self) -> Option<&'static str> {
        None
    }

    /// Tells its databases apart in a cache. A URL would not: two may differ only in their user or their options.
    fn choice(&self, attributes: &Attributes) -> Text {
        self.chosen_by().and_then(|name| attributes.text(name).cloned()).unwrap_or_default()
    }
}

/// Dropping it rolls back what is not committed, and returns the connection to its pool.
pub type Lease = Box<dyn DerefMut<Target = dyn Connection> + Send>;

/// How long the borrower of a connection waits.
#[derive(Clone, Default)]
pub struct Patience {
    /// For the answer to one statement. Zero leaves it to the connection's own limit.
    pub timeout: Duration,
    cancelled: Arc<AtomicBool>,
}

impl Patience {
    pub fn of(context: &Context, timeout: Duration) -> Self {
        Self { timeout, cancelled: context.cancellation() }
    }

    /// Fails once the borrower's run has been given up.
    pub fn check(&self) -> SqlResult<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled.into()) } else { Ok(()) }
    }

    /// The shorter of this time-out and another. Zero is none.
    pub fn within(&self, limit: Duration) -> Duration {
        [self.timeout, limit].into_iter().filter(|limit| !limit.is_zero()).min().unwrap_or_default()
    }
}

/// Outside a transaction, each statement commits by itself.
pub trait Connection: Send {
    fn set_patience(&mut self, patience: Patience);

    /// Runs one statement or, where the database allows it, several.
    fn execute(&mut self, sql: &str, parameters: &[Parameter], results: &mut dyn Results) -> SqlResult<()>;

    /// Runs a statement once for each row of parameters, in order.
    fn execute_many(&mut self, sql: &str, rows: &[Vec<Parameter>]) -> SqlResult<()> {
        rows.iter().try_for_each(|row| self.execute(sql, row, &mut ()))
    }

    /// Runs a statement, and gives the first key that the database made for it.
    fn execute_for_key(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Option<String>>;

    /// A quicker way to insert into columns that are all [`TableColumn::loadable`].
    fn loader<'a>(&'a mut self, table: &str, _columns: &str) -> SqlResult<Box<dyn Loader + 'a>> {
        Err(SqlError::data(format_args!("{table} cannot be loaded in bulk")))
    }

    fn begin(&mut self, isolation: Option<Isolation>) -> SqlResult<()>;

    fn commit(&mut self) -> SqlResult<()>;

    /// Ends the transaction, if there is one.
    fn rollback(&mut self) -> SqlResult<()>;

    /// Whether a statement that fails spoils the whole transaction.
    fn fails_whole(&self) -> bool {
        false
    }

    /// Whether an idle connection still works, as far as that is cheap to know.
    fn is_alive(&mut self) -> bool;

    fn lexicon(&self) -> Lexicon;

    fn table(&mut self, place: &Place) -> SqlResult<Option<Table>>;

    fn tables(&mut self) -> SqlResult<Vec<TableEntry>>;
}

impl dyn Connection + '_ {
    pub fn run(&mut self, sql: &str) -> SqlResult<()> {
        self.execute(sql, &[], &mut ())
    }

    /// Runs each of the statements that a property separates with semicolons.
    pub fn run_script(&mut self, script: Option<&str>) -> SqlResult<()> {
        separate(script.unwrap_or_default()).iter().try_for_each(|statement| self.run(statement))
    }

    /// The whole of a small result.
    pub fn query(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Rows> {
        let mut rows = Rows::default();
        self.execute(sql, parameters, &mut rows)?;
        Ok(rows)
    }

    /// Commits what `work` does, or rolls it back.
    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> SqlResult<T>) -> SqlResult<T> {
        self.begin(None)?;
        let outcome = work(self).and_then(|value| self.commit().map(|()| value));
        if outcome.is_err() {
            // If this fails too the connection is lost, and with it the transaction.
            _ = self.rollback();
        }
        outcome
    }
}

choices!(pub Isolation {
    None = "0" shown "TRANSACTION_NONE",
    ReadCommitted = "2" shown "TRANSACTION_READ_COMMITTED",
    ReadUncommitted = "1" shown "TRANSACTION_READ_UNCOMMITTED",
    RepeatableRead = "4" shown "TRANSACTION_REPEATABLE_READ",
    Serializable = "8" shown "TRANSACTION_SERIALIZABLE",
});

impl Isolation {
    pub fn sql(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::ReadCommitted => Some("READ COMMITTED"),
            Self::ReadUncommitted => Some("READ UNCOMMITTED"),
            Self::RepeatableRead => Some("REPEATABLE READ"),
            Self::Serializable => Some("SERIALIZABLE"),
        }
    }
}

/// Takes what statements give, as it comes.
pub trait Results {
    /// Starts a set of rows.
    fn start(&mut self, _columns: &[Column]) -> Result<()> {
        Ok(())
    }

    /// May take the values out. False abandons the statement, and the connection is of no further use.
    fn row(&mut self, _values: &mut [Value]) -> Result<bool> {
        Ok(true)
    }

    fn end(&mut self) -> Result<()> {
        Ok(())
    }

    /// How many rows a statement with no set has changed.
    fn changed(&mut self, _count: u64) {}

    /// Whether [`Column::table`] is worth another round trip.
    fn wants_table(&self) -> bool {
        false
    }
}

impl Results for () {}

/// The last set of rows, in memory.
#[derive(Default)]
pub struct Rows {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
    pub changed: u64,
    /// Rows beyond this many are dropped.
    pub most: Option<usize>,
}

impl Rows {
    pub fn first_only() -> Self {
        Self { most: Some(1), ..Self::default() }
    }

    pub fn first_value(&self) -> Option<&Value> {
        self.rows.first()?.first()?.non_null()
    }
}

impl Results for Rows {
    fn start(&mut self, columns: &[Column]) -> Result<()> {
        (self.columns, self.rows) = (columns.to_vec(), Vec::new());
        Ok(())
    }

    fn row(&mut self, values: &mut [Value]) -> Result<bool> {
        if self.most != Some(self.rows.len()) {
            self.rows.push(values.iter_mut().map(std::mem::take).collect());
        }
        Ok(true)
    }

    fn changed(&mut self, count: u64) {
        self.changed += count;
    }
}

/// Rows on their way into a table. Dropping it unfinished leaves the connection of no further use.
pub trait Loader {
    fn value(&mut self, value: &Value);

    fn end_row(&mut self) -> SqlResult<()>;

    fn finish(self: Box<Self>) -> SqlResult<()>;
}

pub struct Table {
    /// Quoted, as a statement has it.
    pub name: String,
    pub columns: Vec<TableColumn>,
    pub lexicon: Lexicon,
}

#[derive(Default)]
pub struct TableColumn {
    pub name: Text,
    pub kind: SqlType,
    /// The most characters that a text may have.
    pub size: Option<usize>,
    pub nullable: bool,
    /// Whether the database makes a value where none is given.
    pub has_default: bool,
    pub is_key: bool,
    /// Whether a [`Loader`] does to it just what `INSERT` does.
    pub loadable: bool,
}

/// A table as JDBC lists it.
pub struct TableEntry {
    pub catalog: Option<Text>,
    pub schema: Option<Text>,
    pub name: Text,
    pub kind: Text,
    pub remarks: Option<Text>,
}

impl TableEntry {
    /// From a row with the fields in their order.
    pub fn of(row: &[Value]) -> Self {
        let text = |at: usize| row.get(at).and_then(Value::as_str).map(Text::new);
        let (name, kind) = (text(2).unwrap_or_default(), text(3).unwrap_or_default());
        Self { catalog: text(0), schema: text(1), name, kind, remarks: text(4) }
    }
}

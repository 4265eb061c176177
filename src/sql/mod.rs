//! SQL over records, with the meaning that Apache Calcite gives it in NiFi.
//!
//! - `syntax` parses a query once, without knowing its tables.
//! - `plan` resolves its names and types against the tables' schemas, and writes a statement for SQLite. That
//!   statement holds none of the query's text: names become numbers, and literals become parameters.
//! - `functions` has Calcite's arithmetic, casts and functions, which the statement calls.
//! - `engine` runs it. SQLite filters, joins, groups and sorts, and reads the records as a stream.

mod engine;
mod functions;
mod plan;
mod result;
mod syntax;
mod types;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use engine::Database;
use jiff::Timestamp;
use parking_lot::Mutex;
pub use result::Typing;

use crate::record::{self, Record, RecordReader, Schema};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many plans of one query are kept, for different schemas or for threads that run it at once.
const MOST_KEPT: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Calcite would refuse the query too.
    #[error("the query is not valid: {0}")]
    Invalid(String),
    #[error("{0} is not supported in SQL")]
    Unsupported(String),
    #[error(transparent)]
    Record(#[from] record::Error),
    #[error("the query failed: {0}")]
    Engine(#[from] rusqlite::Error),
    #[error("the query was cancelled")]
    Cancelled,
}

impl Error {
    fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    fn unsupported(what: impl Display) -> Self {
        Self::Unsupported(what.to_string())
    }

    fn data(cause: impl Display) -> Self {
        record::Error::data(cause).into()
    }
}

impl From<jiff::Error> for Error {
    fn from(error: jiff::Error) -> Self {
        Self::data(error)
    }
}

/// A parsed query, with the plans that it has lately been run with.
pub struct Query {
    tree: syntax::Query,
    idle: Mutex<Vec<Database>>,
}

/// The records behind a name in `FROM`. They are read once at most.
pub struct Table {
    pub name: &'static str,
    pub reader: Box<dyn RecordReader>,
}

/// What one run of a query is given besides its tables.
pub struct Run<'a> {
    pub typing: Typing<'a>,
    pub now: Timestamp,
    pub cancelled: Arc<AtomicBool>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { tree: syntax::parse(text)?, idle: Mutex::default() })
    }

    /// Opens a sink for the result's schema, writes each of the result's records to it, and returns it.
    pub fn run<S, E: From<Error>>(
        &self,
        tables: Vec<Table>,
        run: &Run,
        open: impl FnOnce(&Arc<Schema>) -> Result<S, E>,
        mut write: impl FnMut(&mut S, &Record) -> Result<(), E>,
    ) -> Result<S, E> {
        let schemas: Vec<_> = tables.iter().map(|table| (table.name, table.reader.schema().clone())).collect();
        let database = match self.take_idle(&schemas) {
            Some(database) => database,
            None => Database::new(plan::Plan::new(&self.tree, schemas)?)?,
        };
        let (sink, database) = database.run(tables, run, |rows, columns| -> Result<S, E> {
            let (mut record, mut values) = (Record::default(), Vec::new());
            let mut more = rows.read(&mut values)?;
            let schema = run.typing.schema(columns, &values)?;
            let mut sink = open(&schema)?;
            while more {
                result::fill(&mut record, &schema, &mut values);
                write(&mut sink, &record)?;
                more = rows.read(&mut values)?;
            }
            Ok(sink)
        })?;
        let mut idle = self.idle.lock();
        idle.truncate(MOST_KEPT - 1);
        idle.insert(0, database);
        Ok(sink)
    }

    fn take_idle(&self, schemas: &[(&'static str, Arc<Schema>)]) -> Option<Database> {
        let mut idle = self.idle.lock();
        let at = idle.iter().position(|database| database.schemas() == schemas)?;
        Some(idle.remove(at))
    }
}

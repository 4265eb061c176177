//! A driver for SQLite's files.

use std::time::{Duration, Instant};

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::{Value as Stored, ValueRef};
use rusqlite::{Batch, ErrorCode, Statement};

use super::pool::Driver;
use super::url::Url;
use crate::component::database::{
    Column, Connection, Isolation, Lexicon, Parameter, Patience, Place, Results, Rows, SqlError, SqlResult, SqlType,
    Table, TableColumn, TableEntry, is_plain_name, push_text,
};
use crate::component::{Cause, Error};
use crate::record::Value;

const PRAGMAS: &str = "busy_timeout foreign_keys journal_mode synchronous cache_size temp_store case_sensitive_like";
/// JDBC's defaults, where they are not those of this build.
const DEFAULTS: &str = "PRAGMA busy_timeout = 3000; PRAGMA foreign_keys = off;";
/// A value has a type of its own, so a result's columns take theirs from this many rows.
const SAMPLE: usize = 1000;
const STEPS_PER_LOOK: i32 = 10_000;

pub struct File {
    path: String,
    setup: String,
}

impl File {
    pub fn of(url: &Url) -> Result<Self, Cause> {
        url.refuse_other_options(PRAGMAS)?;
        let mut setup = DEFAULTS.to_owned();
        for (name, value) in PRAGMAS.split(' ').filter_map(|name| Some((name, url.option(name)?))) {
            if !is_plain_name(value) && value.parse::<i64>().is_err() {
                return Err(Cause::malformed(value, "a word or a number"));
            }
            setup += &format!("PRAGMA {name} = {value};");
        }
        Ok(Self { path: url.path.clone(), setup })
    }
}

impl Driver for File {
    fn open(&self, patience: &Patience) -> SqlResult<Box<dyn Connection>> {
        let connection = rusqlite::Connection::open(&self.path)?;
        connection.execute_batch(&self.setup)?;
        Ok(Box::new(Sqlite { connection, patience: patience.clone() }))
    }
}

impl From<rusqlite::Error> for SqlError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        let cause = match error.sqlite_error_code() {
            Some(OperationInterrupted) => Error::outside("SQLite did not finish in time"),
            Some(DatabaseBusy | DatabaseLocked | CannotOpen | DiskFull | SystemIoFailure) => Error::outside(&error),
            _ => Error::data(&error),
        };
        Self { cause, state: None, code: error.sqlite_error().map_or(0, |error| error.extended_code.get() & 0xff) }
    }
}

struct Sqlite {
    connection: rusqlite::Connection,
    patience: Patience,
}

impl Sqlite {
    /// Does the work within the borrower's patience.
    fn timed<T>(&mut self, work: impl FnOnce(&rusqlite::Connection) -> SqlResult<T>) -> SqlResult<T> {
        let (patience, began) = (self.patience.clone(), Instant::now());
        let is_late = move |limit: Duration| !limit.is_zero() && began.elapsed() > limit;
        let look = move || patience.check().is_err() || is_late(patience.timeout);
        self.connection.progress_handler(STEPS_PER_LOOK, Some(look))?;
        work(&self.connection).or_else(|error| self.patience.check().and(Err(error)))
    }

    fn query(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Vec<Vec<Value>>> {
        let mut rows = Rows::default();
        self.execute(sql, parameters, &mut rows).map(|()| rows.rows)
    }
}

impl Connection for Sqlite {
    fn set_patience(&mut self, patience: Patience) {
        self.patience = patience;
    }

    fn execute(&mut self, sql: &str, mut parameters: &[Parameter], results: &mut dyn Results) -> SqlResult<()> {
        self.timed(|connection| {
            let mut statements = Batch::new(connection, sql);
            while let Some(mut statement) = statements.next()? {
                let own = parameters.split_off(..statement.parameter_count());
                bind(&mut statement, own.ok_or_else(|| SqlError::data("a parameter of the statement has no value"))?)?;
                if statement.column_count() == 0 {
                    results.changed(statement.raw_execute()? as u64);
                } else if !read(&mut statement, results)? {
                    break;
                }
            }
            Ok(())
        })
    }

    fn execute_many(&mut self, sql: &str, rows: &[Vec<Parameter>]) -> SqlResult<()> {
        let is_one_change = |statement: &Statement| {
            statement.column_count() == 0 && rows.iter().all(|row| row.len() == statement.parameter_count())
        };
        if !self.connection.prepare_cached(sql).is_ok_and(|statement| is_one_change(&statement)) {
            return rows.iter().try_for_each(|row| self.execute(sql, row, &mut ()));
        }
        self.timed(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            for row in rows {
                bind(&mut statement, row)?;
                statement.raw_execute()?;
            }
            Ok(())
        })
    }

    fn execute_for_key(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Option<String>> {
        self.execute(sql, parameters, &mut ())?;
        let inserts = ["insert", "replace"].iter().any(|word| sql.trim_start().to_lowercase().starts_with(word));
        Ok(inserts.then(|| self.connection.last_insert_rowid().to_string()))
    }

    /// Only a reader names an isolation. A writer takes its lock at once, since it could not wait for it later.
    fn begin(&mut self, isolation: Option<Isolation>) -> SqlResult<()> {
        Ok(self.connection.execute_batch(if isolation.is_some() { "BEGIN" } else { "BEGIN IMMEDIATE" })?)
    }

    fn commit(&mut self) -> SqlResult<()> {
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    fn rollback(&mut self) -> SqlResult<()> {
        if self.connection.is_autocommit() { Ok(()) } else { Ok(self.connection.execute_batch("ROLLBACK")?) }
    }

    fn is_alive(&mut self) -> bool {
        true
    }

    fn lexicon(&self) -> Lexicon {
        Lexicon::Standard
    }

    fn table(&mut self, place: &Place) -> SqlResult<Option<Table>> {
        let sql = "SELECT name, type, \"notnull\", dflt_value IS NOT NULL, pk FROM pragma_table_info(?)";
        let column = |row: &Vec<Value>| {
            let (declared, holds) = (row[1].as_str().unwrap_or_default(), |at: usize| row[at].as_long() != Some(0));
            TableColumn {
                name: row[0].as_str().unwrap_or_default().into(),
                kind: declared_type(declared),
                nullable: !holds(2),
                has_default: holds(3) || holds(4) && declared.eq_ignore_ascii_case("INTEGER"),
                is_key: holds(4),
                ..TableColumn::default()
            }
        };
        let columns: Vec<_> = self.query(sql, &[place.name.clone().into()])?.iter().map(column).collect();
        let lexicon = self.lexicon();
        Ok((!columns.is_empty()).then(|| Table { name: lexicon.quote(&place.name), columns, lexicon }))
    }

    fn tables(&mut self) -> SqlResult<Vec<TableEntry>> {
        let sql = "SELECT NULL, NULL, name, iif(name LIKE 'sqlite!_%' ESCAPE '!', 'SYSTEM TABLE', upper(type))
            FROM sqlite_schema WHERE type IN ('table', 'view')";
        Ok(self.query(sql, &[])?.iter().map(|row| TableEntry::of(row)).collect())
    }
}

/// Every integer and float has eight bytes, whatever the column is called.
fn declared_type(name: &str) -> SqlType {
    match SqlType::named(name) {
        kind if kind.is_integer() => SqlType::BigInt,
        SqlType::Real => SqlType::Double,
        SqlType::LongVarchar => SqlType::Varchar,
        kind => kind,
    }
}

fn bind(statement: &mut Statement, parameters: &[Parameter]) -> SqlResult<()> {
    for (at, Parameter { value, .. }) in parameters.iter().enumerate() {
        let stored = match value {
            Value::Null => Stored::Null,
            Value::Boolean(truth) => Stored::Integer((*truth).into()),
            Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => value.as_long().into(),
            Value::Float(_) => value.to_string().parse::<f64>().ok().into(),
            Value::Double(number) => Stored::Real(*number),
            Value::Bytes(bytes) => Stored::Blob(bytes.to_vec()),
            Value::Timestamp(_) => Stored::Text(value.to_string().trim_end_matches(".0").to_owned()),
            Value::Array(_) => Stored::Text(value.to_json().to_string()),
            other => {
                let mut text = String::new();
                push_text(other, &mut text);
                Stored::Text(text)
            }
        };
        statement.raw_bind_parameter(at + 1, stored)?;
    }
    Ok(())
}

/// False if the rows were abandoned.
fn read(statement: &mut Statement, results: &mut dyn Results) -> SqlResult<bool> {
    let describe = |column: rusqlite::Column| {
        let kind = declared_type(column.decl_type().unwrap_or_default());
        Column { name: column.name().into(), kind, ..Column::default() }
    };
    let mut columns: Vec<_> = statement.columns().map(describe).collect();
    let (width, mut rows) = (columns.len(), statement.raw_query());
    let mut next = || -> SqlResult<Option<Vec<Value>>> {
        Ok(rows.next()?.map(|row| (0..width).map(|at| row.get_ref(at).map_or(Value::Null, value)).collect()))
    };
    let sample = std::iter::from_fn(|| next().transpose()).take(SAMPLE).collect::<SqlResult<Vec<_>>>()?;
    for (at, column) in columns.iter_mut().enumerate() {
        column.kind = sampled_type(column.kind, sample.iter().filter_map(|row| row[at].non_null()));
    }
    results.start(&columns)?;
    let rest = (sample.len() == SAMPLE).then(|| std::iter::from_fn(|| next().transpose()));
    for row in sample.into_iter().map(Ok).chain(rest.into_iter().flatten()) {
        let mut row = row?;
        row.iter_mut().zip(&columns).try_for_each(|(value, column)| conform(value, column))?;
        if !results.row(&mut row)? {
            return Ok(false);
        }
    }
    results.end()?;
    Ok(true)
}

fn value(stored: ValueRef) -> Value {
    match stored {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Long(number),
        ValueRef::Real(number) => Value::Double(number),
        ValueRef::Text(text) => String::from_utf8_lossy(text).as_ref().into(),
        ValueRef::Blob(bytes) => bytes.to_vec().into(),
    }
}

fn sampled_type<'a>(declared: SqlType, values: impl Iterator<Item = &'a Value>) -> SqlType {
    let own = |value: &Value| match value {
        Value::Long(0 | 1) if declared == SqlType::Boolean => declared,
        Value::Long(_) if !declared.is_fractional() => SqlType::BigInt,
        Value::Long(_) | Value::Double(_) => SqlType::Double,
        Value::Bytes(_) => SqlType::Binary,
        _ => SqlType::Varchar,
    };
    let both = |a: SqlType, b: SqlType| match (a, b) {
        _ if a == b => a,
        (SqlType::BigInt | SqlType::Double, SqlType::BigInt | SqlType::Double) => SqlType::Double,
        _ => SqlType::Varchar,
    };
    values.map(own).reduce(both).unwrap_or(match declared {
        SqlType::Boolean | SqlType::BigInt | SqlType::Binary => declared,
        _ if declared.is_fractional() => SqlType::Double,
        _ => SqlType::Varchar,
    })
}

fn conform(value: &mut Value, column: &Column) -> SqlResult<()> {
    *value = match (&*value, column.kind) {
        (Value::Null, _) | (Value::Long(_), SqlType::BigInt) | (Value::Double(_), SqlType::Double) => return Ok(()),
        (Value::String(_), SqlType::Varchar) | (Value::Bytes(_), SqlType::Binary) => return Ok(()),
        (Value::Long(number @ (0 | 1)), SqlType::Boolean) => Value::Boolean(*number == 1),
        (Value::Long(number), SqlType::Double) => Value::Double(*number as f64),
        (Value::Long(_) | Value::Double(_), SqlType::Varchar) => value.to_string().into(),
        _ => return Err(SqlError::data(format_args!("the column {:?} mixes types: cast it to one", column.name))),
    };
    Ok(())
}

//! A driver for PostgreSQL. Values cross as text, and rows are handed on as they come.

mod catalog;
mod copy;
mod login;
mod types;
mod wire;

use std::collections::HashMap;
use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use copy::Copying;
pub use login::Settings;
use wire::{Body, Wire, garbled, put_string};

use crate::component::database::{
    Column, Connection, Isolation, Lexicon, Loader, Parameter, Patience, Place, Results, Rows, SqlError, SqlResult,
    Table, TableEntry, push_text, scan,
};
use crate::flowfile::Text;
use crate::record::Value;

const CANCEL_REQUEST: i32 = 80_877_102;
const IDLE: u8 = b'I';
const FAILED: u8 = b'E';

pub struct Postgres {
    wire: Wire,
    /// The state of the transaction, or `None` while answers are owed. A call that ends so has spent the connection.
    status: Option<u8>,
    /// What a request to cancel must quote.
    secret: Vec<u8>,
    loose_strings: bool,
    /// The types of the unnamed statement's parameters.
    parsed: Vec<i32>,
    table_names: HashMap<i32, Text>,
    /// The table of the first column of the last result.
    first_table: i32,
}

impl Postgres {
    fn new(wire: Wire, loose_strings: bool) -> Self {
        let (secret, parsed, table_names) = Default::default();
        Self { wire, status: None, secret, loose_strings, parsed, table_names, first_table: 0 }
    }

    /// Starts an exchange.
    fn engage(&mut self, sql: &str) -> SqlResult<()> {
        if sql.contains('\0') {
            return Err(SqlError::data("the statement has a zero byte"));
        }
        self.status.take().map(drop).ok_or_else(|| SqlError::outside("the connection to PostgreSQL was lost"))
    }

    fn simple(&mut self, sql: &str, results: &mut dyn Results) -> SqlResult<()> {
        self.engage(sql)?;
        self.wire.put(b'Q', |out| put_string(out, sql));
        self.drain(results)
    }

    fn types_of(&self, parameters: &[Parameter]) -> impl Iterator<Item = i32> {
        parameters.iter().map(|parameter| types::of_parameter(parameter.kind, self.loose_strings))
    }

    fn parse(&mut self, pieces: &[String], parameters: &[Parameter]) {
        self.parsed = self.types_of(parameters).collect();
        self.wire.put(b'P', |out| {
            out.push(0);
            for (number, piece) in pieces.iter().enumerate() {
                _ = match number {
                    0 => write!(out, "{piece}"),
                    _ if parameters.is_empty() => write!(out, "?{piece}"),
                    _ => write!(out, "${number} {piece}"),
                };
            }
            out.push(0);
            out.extend((self.parsed.len() as u16).to_be_bytes());
            out.extend(self.parsed.iter().flat_map(|id| id.to_be_bytes()));
        });
    }

    /// Runs the statement that was parsed last.
    fn bind(&mut self, parameters: &[Parameter], describe: bool) {
        self.wire.put(b'B', |out| {
            out.extend([0; 4]);
            out.extend((parameters.len() as u16).to_be_bytes());
            let mut text = String::new();
            for Parameter { value, .. } in parameters {
                text.clear();
                value.non_null().inspect(|value| push_text(value, &mut text));
                out.extend(if value.is_null() { -1 } else { text.len() as i32 }.to_be_bytes());
                out.extend(text.as_bytes());
            }
            out.extend([0; 2]);
        });
        if describe {
            self.wire.put(b'D', |out| out.extend(b"P\0"));
        }
        self.wire.put(b'E', |out| out.extend([0; 5]));
    }

    fn sync(&mut self, results: &mut dyn Results) -> SqlResult<()> {
        self.wire.put(b'S', |_| {});
        self.drain(results)
    }

    /// Sends what is queued, and reads until the server is ready again.
    fn drain(&mut self, results: &mut dyn Results) -> SqlResult<()> {
        self.wire.send()?;
        let (mut columns, mut values, mut failure) = (None::<Vec<Column>>, Vec::new(), None);
        loop {
            let (tag, mut body) = match self.wire.receive() {
                Ok(message) => message,
                // A fatal error is followed by the end of the connection, and says more.
                Err(error) => return Err(failure.filter(SqlError::is_transient).unwrap_or(error)),
            };
            match tag {
                b'D' => {
                    read_row(body, columns.as_deref().unwrap_or_default(), &mut values)?;
                    if !results.row(&mut values)? {
                        return Ok(());
                    }
                }
                b'T' => {
                    let (mut described, table) = read_columns(body)?;
                    self.first_table = table;
                    described.iter_mut().take(1).for_each(|first| first.table = self.table_names.get(&table).cloned());
                    results.start(columns.insert(described))?;
                }
                b'C' if columns.take().is_some() => results.end()?,
                b'C' => results.changed(body.string()?.rsplit(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0)),
                b'E' => {
                    let error = body.error();
                    if self.secret.is_empty() {
                        return Err(error);
                    }
                    failure = Some(error);
                }
                b'K' => self.secret = body.0.to_vec(),
                b'G' | b'H' => return Err(SqlError::data("COPY to or from the client cannot be run as a statement")),
                b'Z' => {
                    self.status = Some(body.bytes(1)?[0]);
                    return failure.map_or(Ok(()), Err);
                }
                _ => {}
            }
        }
    }

    /// Finds the name of the table that a query's first column comes from, which cannot be asked amid its rows.
    fn learn_table(&mut self, pieces: &[String], parameters: &[Parameter]) -> SqlResult<()> {
        self.engage(&pieces.concat())?;
        self.first_table = 0;
        self.parse(pieces, parameters);
        self.wire.put(b'D', |out| out.extend(b"S\0"));
        self.sync(&mut ())?;
        let (table, mut rows) = (self.first_table, Rows::default());
        if table != 0 && !self.table_names.contains_key(&table) {
            self.simple(&format!("SELECT relname FROM pg_class WHERE oid = {}", table as u32), &mut rows)?;
            self.table_names.extend(rows.first_value().and_then(Value::as_str).map(|name| (table, name.into())));
        }
        Ok(())
    }
}

impl Connection for Postgres {
    fn set_patience(&mut self, patience: Patience) {
        self.wire.patience = patience;
    }

    fn execute(&mut self, sql: &str, parameters: &[Parameter], results: &mut dyn Results) -> SqlResult<()> {
        let statements = scan(sql, Lexicon::PostgreSql);
        if !parameters.is_empty() {
            check_count(&statements, parameters)?;
        }
        if let ([only], true) = (&statements[..], results.wants_table()) {
            self.learn_table(only, parameters)?;
        }
        if parameters.is_empty() {
            let whole: Vec<_> = statements.iter().map(|pieces| pieces.join("?")).collect();
            return self.simple(&whole.join(";"), results);
        }
        self.engage(sql)?;
        let mut rest = parameters;
        for pieces in &statements {
            let own;
            (own, rest) = rest.split_at(pieces.len() - 1);
            self.parse(pieces, own);
            self.bind(own, true);
        }
        self.sync(results)
    }

    /// Many rows share one round trip.
    fn execute_many(&mut self, sql: &str, rows: &[Vec<Parameter>]) -> SqlResult<()> {
        let statements = scan(sql, Lexicon::PostgreSql);
        let [pieces] = &statements[..] else { return rows.iter().try_for_each(|row| self.execute(sql, row, &mut ())) };
        rows.iter().filter(|row| !row.is_empty()).try_for_each(|row| check_count(&statements, row))?;
        let mut rows = rows.iter().peekable();
        while let Some(first) = rows.peek() {
            self.engage(sql)?;
            self.parse(pieces, first);
            for row in rows.by_ref() {
                if !self.types_of(row).eq(self.parsed.iter().copied()) {
                    self.parse(pieces, row);
                }
                self.bind(row, false);
                if self.wire.is_full() {
                    break;
                }
            }
            self.sync(&mut ())?;
        }
        Ok(())
    }

    /// As in JDBC, the key is the first column of the changed row.
    fn execute_for_key(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Option<String>> {
        let lower = sql.trim_start().to_lowercase();
        let changes = ["insert", "update", "delete"].iter().any(|word| lower.starts_with(word));
        let returns = lower.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "returning");
        let suffix = if changes && !returns { "\nRETURNING *" } else { "" };
        let mut rows = Rows::first_only();
        self.execute(&format!("{}{suffix}", sql.trim_end().trim_end_matches(';')), parameters, &mut rows)?;
        Ok(rows.first_value().map(Value::to_string))
    }

    fn loader<'a>(&'a mut self, table: &str, columns: &str) -> SqlResult<Box<dyn Loader + 'a>> {
        let sql = format!("COPY {table} ({columns}) FROM STDIN");
        self.engage(&sql)?;
        self.wire.put(b'Q', |out| put_string(out, &sql));
        self.wire.send()?;
        loop {
            match self.wire.receive()? {
                (b'G', _) => return Ok(Box::new(Copying::new(self))),
                (b'E', body) => {
                    let error = body.error();
                    _ = self.drain(&mut ());
                    return Err(error);
                }
                (b'Z', _) => return Err(garbled()),
                _ => {}
            }
        }
    }

    fn begin(&mut self, isolation: Option<Isolation>) -> SqlResult<()> {
        match isolation.and_then(Isolation::sql) {
            Some(level) => self.simple(&format!("BEGIN ISOLATION LEVEL {level}"), &mut ()),
            None => self.simple("BEGIN", &mut ()),
        }
    }

    fn commit(&mut self) -> SqlResult<()> {
        if self.status == Some(FAILED) {
            self.rollback()?;
            return Err(SqlError::data("a statement has failed, so the transaction was rolled back"));
        }
        self.simple("COMMIT", &mut ())
    }

    fn rollback(&mut self) -> SqlResult<()> {
        if self.status == Some(IDLE) { Ok(()) } else { self.simple("ROLLBACK", &mut ()) }
    }

    fn fails_whole(&self) -> bool {
        true
    }

    fn is_alive(&mut self) -> bool {
        self.status.is_some() && self.wire.is_quiet()
    }

    fn lexicon(&self) -> Lexicon {
        Lexicon::PostgreSql
    }

    fn table(&mut self, place: &Place) -> SqlResult<Option<Table>> {
        catalog::table(self, place)
    }

    fn tables(&mut self) -> SqlResult<Vec<TableEntry>> {
        catalog::tables(self)
    }
}

/// A server that is still at work would not notice that its client has gone, so it is told.
impl Drop for Postgres {
    fn drop(&mut self) {
        if self.status.is_some() {
            return self.wire.close();
        }
        let reach = |peer| TcpStream::connect_timeout(&peer, Duration::from_secs(1));
        if !self.secret.is_empty()
            && let Ok(mut stream) = self.wire.peer().and_then(reach)
        {
            let length = 8 + self.secret.len() as i32;
            _ = stream.write_all(&[&length.to_be_bytes()[..], &CANCEL_REQUEST.to_be_bytes(), &self.secret].concat());
        }
    }
}

fn check_count(statements: &[Vec<String>], parameters: &[Parameter]) -> SqlResult<()> {
    let (places, given) = (statements.iter().map(|pieces| pieces.len() - 1).sum::<usize>(), parameters.len());
    if places != given || given > u16::MAX.into() {
        return Err(SqlError::data(format_args!("the statement has {places} parameters, and {given} are given")));
    }
    Ok(())
}

/// The columns, and the first one's table.
fn read_columns(mut body: Body) -> SqlResult<(Vec<Column>, i32)> {
    let (mut columns, mut first_table) = (Vec::new(), None);
    for _ in 0..body.short()? {
        let (name, table, _number) = (body.string()?, body.int()?, body.short()?);
        let (type_id, _size, modifier, _format) = (body.int()?, body.short()?, body.int()?, body.short()?);
        first_table.get_or_insert(table);
        columns.push(Column { name: name.into(), ..types::column(type_id, modifier) });
    }
    Ok((columns, first_table.unwrap_or_default()))
}

#[inline]
fn read_row(mut body: Body, columns: &[Column], values: &mut Vec<Value>) -> SqlResult<()> {
    body.short()?;
    values.clear();
    for column in columns {
        values.push(match usize::try_from(body.int()?) {
            Ok(length) => types::read(column, str::from_utf8(body.bytes(length)?).map_err(SqlError::data)?),
            Err(_) => Value::Null,
        });
    }
    Ok(())
}

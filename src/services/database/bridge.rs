//! The databases that are reached through a Python driver, in a worker. `headrace._shipped.database` is the other end.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::pool::Driver;
use super::url::Url;
use super::{CONNECT_TIMEOUT, SOCKET_TIMEOUT};
use crate::component::Remote;
use crate::component::database::{
    Column, Connection, Isolation, Lexicon, Parameter, Patience, Place, Results, SqlError, SqlResult, SqlType, Table,
    TableColumn, TableEntry, push_text, scan,
};
use crate::prelude::*;
use crate::record::Value;

const SECOND: Duration = Duration::from_secs(1);
const MILLISECOND: Duration = Duration::from_millis(1);

pub struct Kind {
    schemes: &'static [&'static str],
    requirements: &'static [&'static str],
    lexicon: Lexicon,
    /// Those that are honoured, then those that change nothing. The two time-outs need not be among them.
    options: &'static str,
    /// The option for the time to connect, and its unit. The one for silence is `socketTimeout`, in milliseconds.
    connect_timeout: (&'static str, Duration),
}

#[rustfmt::skip]
const KINDS: &[Kind] = &[
    Kind {
        schemes: &["mysql", "mariadb"],
        requirements: &["pymysql[rsa]==1.2.*"],
        lexicon: Lexicon::MySql,
        options: "useSSL requireSSL verifyServerCertificate sslMode serverSslCert allowMultiQueries allowLoadLocalInfile \
            tinyInt1isBit serverTimezone connectionTimeZone zeroDateTimeBehavior createDatabaseIfNotExist sessionVariables \
            allowPublicKeyRetrieval useUnicode characterEncoding autoReconnect rewriteBatchedStatements useCursorFetch \
            defaultFetchSize cachePrepStmts useServerPrepStmts useLegacyDatetimeCode useJDBCCompliantTimezoneShift \
            characterSetResults failOverReadOnly maxReconnects prepStmtCacheSize prepStmtCacheSqlLimit tcpKeepAlive",
        connect_timeout: ("connectTimeout", MILLISECOND),
    },
    Kind {
        schemes: &["sqlserver"],
        requirements: &["mssql-python==1.*"],
        lexicon: Lexicon::Standard,
        options: "database databaseName serverName port portNumber instanceName encrypt \
            trustServerCertificate authentication applicationName selectMethod sendStringParametersAsUnicode",
        connect_timeout: ("loginTimeout", SECOND),
    },
    Kind {
        schemes: &["oracle"],
        requirements: &["oracledb==3.*"],
        lexicon: Lexicon::Standard,
        options: "",
        connect_timeout: ("oracle.net.CONNECT_TIMEOUT", MILLISECOND),
    },
    Kind {
        schemes: &["clickhouse", "ch"],
        requirements: &[],
        lexicon: Lexicon::MySql,
        options: "ssl database compress compress_algorithm decompress",
        connect_timeout: ("connect_timeout", MILLISECOND),
    },
    Kind {
        schemes: &["trino"],
        requirements: &["trino==0.*"],
        lexicon: Lexicon::Standard,
        options: "SSL SSLVerification source",
        connect_timeout: ("connectTimeout", MILLISECOND),
    },
    Kind {
        schemes: &["duckdb"],
        requirements: &["duckdb==2.*", "pytz==2026.*"],
        lexicon: Lexicon::Standard,
        options: "",
        connect_timeout: ("connectTimeout", MILLISECOND),
    },
];

pub struct Bridge {
    remote: Arc<dyn Remote>,
    settings: Json,
    lexicon: Lexicon,
    socket_timeout: Duration,
}

/// The driver for a URL, if it can honour the options.
pub fn kind_of(url: &Url) -> Result<&'static Kind, Cause> {
    let kind = KINDS.iter().find(|kind| kind.schemes.contains(&url.scheme.as_str())).ok_or_else(|| no_driver(url))?;
    url.refuse_other_options(&format!("{} {} socketTimeout", kind.options, kind.connect_timeout.0))?;
    match url.option("authentication").filter(|way| !["NotSpecified", "SqlPassword"].contains(way)) {
        Some(way) => Err(url.refusal(&format!("authentication={way}"))),
        None => Ok(kind),
    }
}

fn no_driver(url: &Url) -> Cause {
    let problem = format!("Headrace has no driver for jdbc:{}", url.scheme);
    Cause::unsupported(problem, "use a database that docs/databases.md lists, or a Python processor")
}

impl Bridge {
    pub fn of(url: &Url, config: &Config) -> Result<Self, Cause> {
        let (kind, catalog) = (kind_of(url)?, config.catalog.as_ref().ok_or_else(|| no_driver(url))?);
        let (connect_option, unit) = kind.connect_timeout;
        let requirements: Vec<_> = kind.requirements.iter().map(|pin| (*pin).to_owned()).collect();
        let remote = catalog.remote("DatabaseDriver", &requirements, config.context())?;
        let options: serde_json::Map<_, _> =
            url.options.iter().map(|(name, it)| (name.to_lowercase(), json!(it))).collect();
        let settings = json!({
            "scheme": kind.schemes[0], "hosts": url.hosts, "path": url.path, "options": options,
            "connect_timeout": url.period(connect_option, unit)?.unwrap_or(CONNECT_TIMEOUT).as_secs_f64(),
        });
        let socket_timeout = url.period("socketTimeout", MILLISECOND)?.unwrap_or(SOCKET_TIMEOUT);
        Ok(Self { remote, settings, lexicon: kind.lexicon, socket_timeout })
    }
}

impl Driver for Bridge {
    fn open(&self, patience: &Patience) -> SqlResult<Box<dyn Connection>> {
        let mut connection = Bridged {
            remote: self.remote.clone(),
            id: crate::flowfile::new_uuid(),
            lexicon: self.lexicon,
            socket_timeout: self.socket_timeout,
            patience: patience.clone(),
            in_transaction: false,
            is_spent: false,
            fails_whole: false,
        };
        connection.fails_whole = connection.call("open", json!([self.settings]))? == true;
        Ok(Box::new(connection))
    }

    fn close(&self) {
        self.remote.close();
    }
}

struct Bridged {
    remote: Arc<dyn Remote>,
    id: Text,
    lexicon: Lexicon,
    socket_timeout: Duration,
    patience: Patience,
    in_transaction: bool,
    /// It has failed, or has rows left unread.
    is_spent: bool,
    fails_whole: bool,
}

impl Bridged {
    fn call(&mut self, method: &str, arguments: Json) -> SqlResult<Json> {
        self.patience.check()?;
        let header = [json!(self.id), json!(method), json!(self.patience.within(self.socket_timeout).as_secs_f64())];
        let called = self.remote.call("call", &header, &[Content::from(arguments.to_string().into_bytes())]);
        let (failure, contents) = called.inspect_err(|_| self.is_spent = true)?;
        if let Some(message) = failure["message"].as_str() {
            let is_transient = failure["transient"] == true;
            self.is_spent |= is_transient;
            let cause = if is_transient { Error::outside(message) } else { Error::data(message) };
            let code = failure["code"].as_i64().unwrap_or_default() as i32;
            return Err(SqlError { cause, state: failure["state"].as_str().map(Into::into), code });
        }
        let answer = contents.first().map(Content::bytes).transpose()?.unwrap_or_default();
        serde_json::from_slice(&answer).map_err(SqlError::outside)
    }

    /// With no parameters, a question mark is left to the database.
    fn pieces(&self, sql: &str, parameters: &[Parameter]) -> SqlResult<Vec<String>> {
        let pieces = if parameters.is_empty() { vec![sql.to_owned()] } else { scan(sql, self.lexicon).concat() };
        let (places, given) = (pieces.len() - 1, parameters.len());
        if places != given {
            return Err(SqlError::data(format_args!("the statement has {places} parameters, and {given} are given")));
        }
        Ok(pieces)
    }

    /// Each answer has a piece of one result.
    fn read(&mut self, mut answer: Json, results: &mut dyn Results) -> SqlResult<()> {
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        loop {
            self.is_spent = true;
            if let Some(described) = answer["columns"].as_array() {
                columns = described.iter().map(column).collect();
                results.start(&columns)?;
            }
            for row in items(&answer["rows"]) {
                values.clear();
                let read = |(column, cell): (&Column, &Json)| cell.as_str().map(|text| column.kind.read(text)).into();
                values.extend(columns.iter().zip(items(row)).map::<Value, _>(read));
                if !results.row(&mut values)? {
                    return Ok(());
                }
            }
            match answer["changed"].as_u64() {
                Some(count) => results.changed(count),
                None if answer["ends"] == true => results.end()?,
                None => {}
            }
            self.is_spent = false;
            if answer["more"] != true {
                return Ok(());
            }
            answer = self.call("fetch", json!([]))?;
        }
    }
}

impl Connection for Bridged {
    fn set_patience(&mut self, patience: Patience) {
        self.patience = patience;
    }

    fn execute(&mut self, sql: &str, parameters: &[Parameter], results: &mut dyn Results) -> SqlResult<()> {
        let answer = self.call("execute", json!([self.pieces(sql, parameters)?, encode(parameters)]))?;
        self.read(answer, results)
    }

    fn execute_many(&mut self, sql: &str, rows: &[Vec<Parameter>]) -> SqlResult<()> {
        match rows {
            [first, _, ..] if !first.is_empty() && rows.iter().all(|row| row.len() == first.len()) => {
                let rows: Json = rows.iter().map(|row| encode(row)).collect();
                self.call("execute_many", Json::Array(vec![self.pieces(sql, first)?.into(), rows])).map(drop)
            }
            _ => rows.iter().try_for_each(|row| self.execute(sql, row, &mut ())),
        }
    }

    fn execute_for_key(&mut self, sql: &str, parameters: &[Parameter]) -> SqlResult<Option<String>> {
        self.execute(sql, parameters, &mut ())?;
        Ok(self.call("key", json!([]))?.as_str().map(str::to_owned))
    }

    fn begin(&mut self, isolation: Option<Isolation>) -> SqlResult<()> {
        self.in_transaction = true;
        self.call("begin", json!([isolation.and_then(Isolation::sql)])).map(drop)
    }

    fn commit(&mut self) -> SqlResult<()> {
        self.call("end", json!([true]))?;
        self.in_transaction = false;
        Ok(())
    }

    fn rollback(&mut self) -> SqlResult<()> {
        if self.is_spent {
            return Err(SqlError::outside("the connection to the database was lost"));
        }
        if std::mem::take(&mut self.in_transaction) {
            self.call("end", json!([false])).inspect_err(|_| self.is_spent = true)?;
        }
        Ok(())
    }

    fn fails_whole(&self) -> bool {
        self.fails_whole
    }

    fn is_alive(&mut self) -> bool {
        !self.is_spent && self.call("ping", json!([])).is_ok()
    }

    fn lexicon(&self) -> Lexicon {
        self.lexicon
    }

    fn table(&mut self, place: &Place) -> SqlResult<Option<Table>> {
        let (found, lexicon) = (self.call("columns", json!([place.catalog, place.schema, place.name]))?, self.lexicon);
        let column = |row: &Json| TableColumn {
            name: row[0].as_str().unwrap_or_default().into(),
            kind: SqlType::named(row[1].as_str().unwrap_or_default()),
            size: row[2].as_u64().map(|size| size as usize),
            nullable: row[3] == true,
            has_default: row[4] == true,
            is_key: row[5] == true,
            loadable: false,
        };
        let columns: Vec<_> = items(&found).iter().map(column).collect();
        let place = match (lexicon, &place.catalog) {
            (Lexicon::MySql, Some(_)) => Place { schema: None, ..place.clone() },
            _ => place.clone(),
        };
        Ok((!columns.is_empty()).then(|| Table { name: place.join(|part| lexicon.quote(part)), columns, lexicon }))
    }

    fn tables(&mut self) -> SqlResult<Vec<TableEntry>> {
        let entry = |row: &Json| TableEntry::of(&items(row).iter().map(Value::from_json).collect::<Vec<_>>());
        Ok(items(&self.call("tables", json!([]))?).iter().map(entry).collect())
    }
}

impl Drop for Bridged {
    fn drop(&mut self) {
        self.patience = Patience::default();
        _ = self.call("close", json!([]));
    }
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn column(json: &Json) -> Column {
    let number = |at: usize| json[at].as_u64().unwrap_or_default() as u32;
    Column {
        name: json[0].as_str().unwrap_or_default().into(),
        kind: SqlType::named(json[1].as_str().unwrap_or_default()),
        precision: number(2),
        scale: number(3),
        table: json[4].as_str().map(Text::new),
        ..Column::default()
    }
}

/// What JSON has no type for is a pair of a kind and a text.
fn encode(parameters: &[Parameter]) -> Json {
    let encode = |Parameter { value, .. }: &Parameter| {
        let kind = match value {
            Value::Decimal(_) | Value::BigInt(_) => "decimal",
            Value::Date(_) => "date",
            Value::Time(time) => return json!(["time", time.strftime("%T%.6f").to_string()]),
            Value::Timestamp(instant) => return json!(["timestamp", instant.as_microsecond().to_string()]),
            Value::Bytes(bytes) => return json!(["bytes", hex::encode(bytes)]),
            Value::Array(_) | Value::Map(_) | Value::Record(_) => return value.to_json().to_string().into(),
            _ => return value.to_json(),
        };
        let mut text = String::new();
        push_text(value, &mut text);
        json!([kind, text])
    };
    parameters.iter().map(encode).collect()
}

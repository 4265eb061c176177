use super::{POOL, Retry, optional};
use crate::component::database::{
    BinaryFormat, Connection, DBCPService, DatabaseType, Matching, Operation, Patience, Place, Recent, SqlError,
    SqlResult, Table, TableWriter, Translation, UnmatchedColumn, UnmatchedField, listed, separate,
};
use crate::component::records::RecordReaderFactory;
use crate::prelude::*;
use crate::record::path::RecordPath;
use crate::record::{Formats, Record, RecordReader};

const ERROR: &str = "putdatabaserecord.error";
const TYPE: &str = "Statement Type";
const TYPE_ATTRIBUTE: &str = "statement.type";
const VARYING: [Statement; 2] = [Statement::ByAttribute, Statement::ByPath];

processor! {
    /// Inserts, updates or deletes a row for each record. A FlowFile's records commit together or not at all.
    ///
    /// It inserts into PostgreSQL with `COPY`, unless the table has a trigger, a rule or row security. A record, map or
    /// array for a JSON column is written as JSON.
    ///
    /// Unlike in NiFi, a lost connection, a time-out or a deadlock leads to `retry` with every database, and an `UPDATE`
    /// or `DELETE` whose key has no field is refused, where NiFi would change more rows than were meant.
    PutDatabaseRecord = spec(STANDARD).needs_input().writes(ERROR, "On `failure` and `retry`, the cause.");
    properties {
        /// Reads the records.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("put-db-record-record-reader"),
        database: DatabaseType = group(),
        /// What is done with each record.
        statement: Statement = key(TYPE).formerly("put-db-record-statement-type"),
        /// The field that says: `INSERT`, `UPDATE`, `UPSERT` or `DELETE`, or Debezium's `c`, `r`, `u` or `d`.
        statement_path: Option<RecordPath> = key("Statement Type Record Path").required().depends_on(TYPE, [Statement::ByPath]),
        /// The records within each record that are written in its place.
        data_path: Option<RecordPath> = key("Data Record Path"),
        /// Statements to run first, with semicolons between them. `\;` is a semicolon within one.
        before: Option<Expr<Text>> = key("Pre-Processing SQL").non_empty(),
        /// Statements to run last.
        after: Option<Expr<Text>> = key("Post-Processing SQL").non_empty(),
        /// The database.
        pool: Service<dyn DBCPService> = key(POOL).formerly("put-db-record-dcbp-service"),
        /// The table's catalog, which MySQL calls a database.
        catalog: Option<Expr<Text>> = key("Database Name").formerly("put-db-record-catalog-name").non_empty(),
        /// The table's schema.
        schema: Option<Expr<Text>> = key("Schema Name").formerly("put-db-record-schema-name").non_empty(),
        /// The table, spelled as the database has it.
        table: Expr<Text> = key("Table Name").formerly("put-db-record-table-name").non_empty(),
        /// How a string stands for the bytes of a binary column.
        binary: Expr<BinaryFormat> = key("Binary String Format").formerly("put-db-record-binary-format").default("UTF-8"),
        translation: Translation = group(),
        /// What a field with no column leads to.
        fields: UnmatchedField = key("Unmatched Field Behavior").formerly("put-db-record-unmatched-field-behavior")
            .default("Ignore Unmatched Fields"),
        /// What a required column with no field leads to.
        columns: UnmatchedColumn = key("Unmatched Column Behavior").formerly("put-db-record-unmatched-column-behavior")
            .default("Fail on Unmatched Columns"),
        /// The columns that find a row, with commas between them. Without it, the primary key.
        update_keys: Option<Expr<Text>> = key("Update Keys").formerly("put-db-record-update-keys").non_empty()
            .depends_on(TYPE, [Statement::Update, Statement::Upsert, Statement::ByAttribute, Statement::ByPath]),
        /// The fields that find the rows to delete. Without it, all.
        delete_keys: Option<Expr<Text>> = key("Delete Keys").non_empty()
            .depends_on(TYPE, [Statement::Delete, Statement::ByAttribute, Statement::ByPath]),
        /// The field that holds a statement, for a FlowFile whose `statement.type` is `SQL`.
        sql_field: Option<Expr<Text>> = key("Field Containing SQL").formerly("put-db-record-field-containing-sql")
            .non_empty().depends_on(TYPE, VARYING),
        /// Whether that field is split at semicolons.
        splits: bool = key("Allow Multiple SQL Statements").formerly("put-db-record-allow-multiple-statements")
            .default("false").depends_on(TYPE, VARYING),
        /// Has no effect: names are always quoted.
        _quotes_columns: bool = key("Quote Column Identifiers").formerly("put-db-record-quoted-identifiers").default("false"),
        /// Has no effect: names are always quoted.
        _quotes_table: bool = key("Quote Table Identifiers").formerly("put-db-record-quoted-table-identifiers").default("false"),
        /// How long the database may take to answer. Zero leaves it to the pool.
        timeout: Env<Duration> = key("Max Wait Time").formerly("put-db-record-query-timeout").default("0 seconds"),
        /// Whether a FlowFile that fails stays in its queue, ahead of the others.
        rolls_back: bool = key("Rollback On Failure").formerly("rollback-on-failure").default("false"),
        /// How many tables' columns are remembered. A failure makes it look again.
        cache_size: u32 = key("Table Schema Cache Size").formerly("table-schema-cache-size").default("100"),
        /// How many records are sent at once. Zero is no limit.
        batch_size: Expr<u32> = key("Maximum Batch Size").formerly("put-db-record-max-batch-size").default("1000"),
        /// Whether the statements before and after the records commit by themselves.
        auto_commit: bool = key("Database Session AutoCommit").formerly("database-session-autocommit").default("false"),
    }
    relationships {
        /// Its records are committed.
        SUCCESS = "success",
        /// They are not, and a later attempt may succeed. If this is auto-terminated, `failure` is taken instead.
        _RETRY = "retry",
        /// They are not, and would not be.
        _FAILURE = "failure",
    }
    state {
        tables: Recent<(Text, Place), Arc<Table>>,
        retry: Retry,
    }
}

choices!(Statement {
    Update = "UPDATE",
    Insert = "INSERT",
    /// Insert, or update the row that has the key.
    Upsert = "UPSERT",
    /// Insert, unless a row has the key.
    InsertIgnore = "INSERT_IGNORE",
    Delete = "DELETE",
    /// The attribute names one of those, or `SQL`.
    ByAttribute = "Use statement.type Attribute",
    /// Each record says.
    ByPath = "Use Record Path",
});

impl Processor for PutDatabaseRecord {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.retry = Retry::of(config);
        let dialect = self.database.dialect;
        if self.statement == Statement::Upsert && !dialect.can_upsert()
            || self.statement == Statement::InsertIgnore && !dialect.can_ignore()
        {
            config
                .report(Some(TYPE), Cause::invalid("the Database Type has no such statement", "set the Database Type"));
        }
        if self.auto_commit && (self.rolls_back || self.batch_size.constant() != Some(&0)) {
            let fix = "turn Rollback On Failure off and set Maximum Batch Size to 0, or turn this off";
            config.report(Some("Database Session AutoCommit"), Cause::invalid("a failure could not be undone", fix));
        }
        Ok(())
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.tables.clear();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.put(session, &file).inspect_err(|_| self.tables.clear()) {
            Ok(()) => {
                session.report(TransitKind::Send, &file, self.pool.url(file.attributes()));
                session.route(file, SUCCESS);
            }
            Err(error) if self.rolls_back || error.is_cancellation() => return Err(error.into()),
            Err(error) => self.retry.or_fail(session, file.with(ERROR, error.redacted(session)), &error),
        }
        Ok(())
    }
}

impl PutDatabaseRecord {
    fn put(&self, session: &mut Session, file: &FlowFile) -> SqlResult<()> {
        let attributes = file.attributes();
        let (before, after) = (optional(&self.before, file)?, optional(&self.after, file)?);
        let mut reader = self.reader.open_ahead(file)?;
        let mut connection = self.pool.connect(attributes, Patience::of(session.context(), *self.timeout))?;
        if self.auto_commit {
            connection.run_script(before.as_deref())?;
            connection.transaction(|connection| self.write(session, connection, file, &mut *reader))?;
            return connection.run_script(after.as_deref());
        }
        connection.transaction(|connection| {
            connection.run_script(before.as_deref())?;
            self.write(session, connection, file, &mut *reader)?;
            connection.run_script(after.as_deref())
        })
    }

    fn write(
        &self,
        session: &mut Session,
        connection: &mut dyn Connection,
        file: &FlowFile,
        reader: &mut dyn RecordReader,
    ) -> SqlResult<()> {
        let attributes = file.attributes();
        let name = match self.statement {
            Statement::ByAttribute => attributes.get(TYPE_ATTRIBUTE).unwrap_or_default().into(),
            fixed => fixed.into_text(),
        };
        let operation = Operation::named(&name);
        if name.eq_ignore_ascii_case("SQL") {
            return self.run_statements(connection, file, reader);
        } else if operation.is_none() && self.statement == Statement::ByAttribute {
            return Err(SqlError::data(format_args!("{TYPE_ATTRIBUTE} is {name:?}, which is no type of statement")));
        }
        let place = Place::evaluate(self.catalog.as_ref(), self.schema.as_ref(), &self.table, file)?;
        let table = self
            .tables
            .get_or((self.pool.choice(attributes), place.clone()), self.cache_size, || place.find(connection))?;
        let (update_keys, delete_keys) = (optional(&self.update_keys, file)?, optional(&self.delete_keys, file)?);
        let (naming, context) = (self.translation.naming(), session.context());
        let mut writer =
            TableWriter::new(Matching { table: &table, naming, fields: self.fields, columns: self.columns, context });
        (writer.update_keys, writer.delete_keys) = (listed(update_keys.as_deref()), listed(delete_keys.as_deref()));
        (writer.dialect, writer.binary) = (self.database.dialect, *self.binary.eval_with(file)?);
        writer.batch_size = *self.batch_size.eval_with(file)? as usize;
        match operation {
            Some(operation) if self.data_path.is_none() => writer.write_all(connection, operation, reader)?,
            _ => self.write_each(&mut writer, connection, operation, reader)?,
        }
        for (operation, count) in Operation::ALL.into_iter().zip(writer.counts).filter(|(_, count)| *count > 0) {
            session.count(format!("{} updates performed", operation.name()).into(), count as i64);
        }
        session.count(Text::new_static("Batches Executed"), writer.batches as i64);
        Ok(())
    }

    fn write_each(
        &self,
        writer: &mut TableWriter,
        connection: &mut dyn Connection,
        operation: Option<Operation>,
        reader: &mut dyn RecordReader,
    ) -> SqlResult<()> {
        let mut record = Record::default();
        while reader.read(&mut record)? {
            let operation = operation.map_or_else(|| self.operation_of(&record), Ok)?;
            let Some(path) = &self.data_path else {
                writer.write(connection, operation, &record)?;
                continue;
            };
            let (selected, wrong) = (path.select(&record)?, || SqlError::data("Data Record Path selects no record"));
            selected.first().ok_or_else(wrong)?;
            for field in &selected {
                writer.write(connection, operation, field.value().as_record().ok_or_else(wrong)?)?;
            }
        }
        writer.flush(connection)
    }

    fn operation_of(&self, record: &Record) -> Result<Operation> {
        let selected = self.statement_path.as_ref().map(|path| path.select(record)).transpose()?.unwrap_or_default();
        let mut words: Vec<_> = selected.iter().map(|field| field.value().to_string().to_uppercase()).collect();
        words.dedup();
        match words.join(", ").as_str() {
            "INSERT" | "C" | "R" => Ok(Operation::Insert),
            "UPDATE" | "U" => Ok(Operation::Update),
            "DELETE" | "D" => Ok(Operation::Delete),
            "UPSERT" => Ok(Operation::Upsert),
            other => Err(Error::data(format_args!("Statement Type Record Path gives {other:?}, and not one type"))),
        }
    }

    fn run_statements(
        &self,
        connection: &mut dyn Connection,
        file: &FlowFile,
        reader: &mut dyn RecordReader,
    ) -> SqlResult<()> {
        let field = optional(&self.sql_field, file)?.ok_or_else(|| Error::data("Field Containing SQL is not set"))?;
        while let Some(record) = reader.next_record()? {
            let sql = record.get(&field).to_text(Formats::none());
            if sql.is_empty() {
                return Err(SqlError::data(format_args!("a record has no statement in the field {field:?}")));
            }
            let statements = if self.splits { separate(&sql) } else { vec![sql.into_owned()] };
            statements.iter().try_for_each(|statement| connection.run(statement))?;
        }
        Ok(())
    }
}

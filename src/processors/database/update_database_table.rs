use super::{POOL, optional};
use crate::component::database::{
    Connection, DBCPService, DatabaseType, Patience, Place, PlaceProperties, SqlError, SqlResult, Table, Translation,
    is_plain_name, listed,
};
use crate::component::records::{RECORD_COUNT, RecordReaderFactory, RecordSetWriterFactory, each_record};
use crate::prelude::*;
use crate::record::{DataType, Field, Record, Schema};

const TABLE: &str = "output.table";
const CREATION: &str = "Create Table Strategy";
const RENAMES: &str = "Update Field Names";

processor! {
    /// Creates the table for a FlowFile's records, or adds the columns that it lacks. It writes no row.
    ///
    /// Unlike in NiFi, a name that is no plain word is always quoted, a key of several fields is one key, a decimal
    /// keeps its digits, and fields are renamed to the columns' real names.
    UpdateDatabaseTable = spec(STANDARD).needs_input()
        .writes(TABLE, "The table's name.")
        .writes(RECORD_COUNT, "If fields were renamed, how many records were written.")
        .writes(MIME_TYPE, "If fields were renamed, the writer's media type.");
    properties {
        /// Gives the records' schema.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("record-reader"),
        /// The database.
        pool: Service<dyn DBCPService> = key(POOL).formerly("updatedatabasetable-dbcp-service"),
        database: DatabaseType = group(),
        place: PlaceProperties = group(),
        /// What happens if there is no such table.
        creation: Creation = key(CREATION).formerly("updatedatabasetable-create-table").default("Fail If Not Exists"),
        /// The fields of a new table's primary key, with commas between them.
        keys: Option<Expr<Text>> = key("Primary Key Fields").formerly("updatedatabasetable-primary-keys").non_empty()
            .depends_on(CREATION, [Creation::Create]),
        translation: Translation = group(),
        /// Whether a field whose name differs from its column's only in letter case is renamed.
        _renames: bool = key(RENAMES).formerly("updatedatabasetable-update-field-names").default("false"),
        /// Writes the records with the new names.
        writer: Option<Service<dyn RecordSetWriterFactory>> = key("Record Writer")
            .formerly("updatedatabasetable-record-writer").required().depends_on(RENAMES, [true]),
        /// Whether the table's name is quoted, which keeps its letter case.
        quotes_table: bool = key("Quote Table Identifiers").formerly("updatedatabasetable-quoted-table-identifiers").default("false"),
        /// Whether the columns' names are.
        quotes_columns: bool = key("Quote Column Identifiers").formerly("updatedatabasetable-quoted-column-identifiers").default("false"),
        /// How many seconds the database may take to answer. Zero leaves it to the pool.
        timeout: Expr<u32> = key("Query Timeout").formerly("updatedatabasetable-query-timeout").default("0"),
    }
    relationships {
        /// The table has a column for each field.
        SUCCESS = "success",
        /// It does not.
        _FAILURE = "failure",
    }
}

choices!(Creation {
    Create = "Create If Not Exists",
    Fail = "Fail If Not Exists",
});

impl Processor for UpdateDatabaseTable {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        match self.update(session, &mut file) {
            Ok(()) => session.route(file, SUCCESS),
            Err(error) => session.fail_unless_cancelled(file, error.into())?,
        }
        Ok(())
    }
}

impl UpdateDatabaseTable {
    fn update(&self, session: &Session, file: &mut FlowFile) -> SqlResult<()> {
        let place = self.place.evaluate(&*file)?;
        file.set(TABLE, &place.name);
        let mut reader = self.reader.open(file)?;
        let (schema, timeout) = (reader.schema().clone(), Duration::from_secs(self.timeout.eval(file)?.into()));
        let mut connection = self.pool.connect(file.attributes(), Patience::of(session.context(), timeout))?;
        let table = match connection.table(&place)? {
            Some(table) => self.widen(&mut **connection, &table, &schema),
            None if self.creation == Creation::Create => self.create(&mut **connection, &place, &schema, file),
            None => place.find(&mut **connection).map(drop),
        };
        let (Some(writer), ()) = (&self.writer, table?) else { return Ok(()) };
        let columns = connection.table(&place)?.map(|table| table.columns).unwrap_or_default();
        let rename = |field: &Field| {
            let column = columns.iter().find(|column| column.name.to_lowercase() == field.name.to_lowercase());
            Field {
                name: column.map_or(&field.name, |column| &column.name).clone(),
                aliases: Vec::new(),
                ..field.clone()
            }
        };
        let renamed = Schema::new(schema.fields().iter().map(rename))?;
        if renamed.fields().iter().zip(schema.fields()).any(|(new, old)| new.name != old.name) {
            let mut records = writer.create(file.attributes(), renamed.clone())?;
            each_record(session, &mut *reader, |record| {
                let values = schema.fields().iter().enumerate().map(|(at, field)| record.value_for(at, field).clone());
                records.write(&Record::new(renamed.clone(), values.collect()))
            })?;
            records.finish_into(file)?;
        }
        Ok(())
    }

    fn create(
        &self,
        connection: &mut dyn Connection,
        place: &Place,
        schema: &Schema,
        file: &FlowFile,
    ) -> SqlResult<()> {
        let (naming, lexicon) = (self.translation.naming(), connection.lexicon());
        let spell = |name: &str, quotes: bool| {
            if quotes || !is_plain_name(name) { lexicon.quote(name) } else { name.to_owned() }
        };
        let column = |name: &str| spell(&naming.strip(name), self.quotes_columns);
        let define = |field: &Field| {
            let constraint = if field.nullable { "" } else { " NOT NULL" };
            Ok(format!("{} {}{constraint}", column(&field.name), self.type_of(field)?))
        };
        let mut parts = schema.fields().iter().map(define).collect::<SqlResult<Vec<_>>>()?;
        let keys = optional(&self.keys, file)?;
        let is_field = |key: &&str| schema.fields().iter().any(|field| naming.strip(&field.name) == naming.strip(key));
        let keys: Vec<_> = listed(keys.as_deref()).into_iter().filter(is_field).map(column).collect();
        if !keys.is_empty() {
            parts.push(format!("PRIMARY KEY ({})", keys.join(", ")));
        }
        connection.run(&self.database.dialect.create_table(&place.join(|part| spell(part, self.quotes_table)), &parts))
    }

    fn widen(&self, connection: &mut dyn Connection, table: &Table, schema: &Schema) -> SqlResult<()> {
        let naming = self.translation.naming();
        for field in schema.fields().iter().filter(|field| naming.column(table, &field.name).is_none()) {
            let name = naming.normalize(&field.name);
            let name = if self.quotes_columns || !is_plain_name(&name) { table.lexicon.quote(&name) } else { name };
            connection
                .run(&self.database.dialect.add_column(&table.name, &format!("{name} {}", self.type_of(field)?)))?;
        }
        Ok(())
    }

    fn type_of(&self, field: &Field) -> SqlResult<String> {
        let (name, kind) = (&field.name, DataType::name(&field.data_type));
        let unfit = || SqlError::data(format_args!("no column can be made for the {kind} field {name:?}"));
        self.database.dialect.type_name(&field.data_type).ok_or_else(unfit)
    }
}

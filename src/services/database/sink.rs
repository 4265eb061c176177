use crate::component::database::{
    DBCPService, Matching, Naming, Operation, Patience, PlaceProperties, TableWriter, UnmatchedColumn, UnmatchedField,
};
use crate::component::records::RecordSinkService;
use crate::prelude::*;
use crate::record::RecordReader;

service! {
    /// Inserts each set of records into a table, in one transaction.
    ///
    /// Values are converted as in PutDatabaseRecord. Unlike in NiFi, the table's name may come from attributes.
    DatabaseRecordSink = spec("org.apache.nifi.record.sink.db").bundle("nifi-dbcp-service-nar");
    provides [dyn RecordSinkService];
    properties {
        /// The database.
        pool: Service<dyn DBCPService> = key("Database Connection Pooling Service").formerly("db-record-sink-dcbp-service"),
        place: PlaceProperties = group(),
        /// Whether names match in any letter case, and without underscores.
        translates: bool = key("Translate Field Names").formerly("db-record-sink-translate-field-names").default("true"),
        /// What a field with no column leads to.
        fields: UnmatchedField = key("Unmatched Field Behavior").formerly("db-record-sink-unmatched-field-behavior")
            .default("Ignore Unmatched Fields"),
        /// What a required column with no field leads to.
        columns: UnmatchedColumn = key("Unmatched Column Behavior").formerly("db-record-sink-unmatched-column-behavior")
            .default("Fail on Unmatched Columns"),
        /// Has no effect: names are always quoted.
        _quotes_columns: bool = key("Quote Column Identifiers").formerly("db-record-sink-quoted-identifiers").default("false"),
        /// Has no effect: names are always quoted.
        _quotes_table: bool = key("Quote Table Identifiers").formerly("db-record-sink-quoted-table-identifiers").default("false"),
        /// How long the database may take to answer. Zero leaves it to the pool.
        timeout: Env<Duration> = key("Max Wait Time").formerly("db-record-sink-query-timeout").default("0 seconds"),
        context: Arc<Context> = group(),
    }
}

impl ControllerService for DatabaseRecordSink {}

impl RecordSinkService for DatabaseRecordSink {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, _: bool) -> Result<u64> {
        let mut connection = self.pool.connect(attributes, Patience::of(&self.context, *self.timeout))?;
        let table = self.place.evaluate(attributes)?.find(&mut **connection)?;
        let (naming, context) = (Naming::translating(self.translates), &*self.context);
        let mut writer =
            TableWriter::new(Matching { table: &table, naming, fields: self.fields, columns: self.columns, context });
        connection.transaction(|connection| writer.write_all(connection, Operation::Insert, records))?;
        Ok(writer.counts.iter().sum())
    }
}

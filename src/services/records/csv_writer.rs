use super::csv_format::{CsvFormat, PACKAGE, QuoteMode, custom};
use crate::component::records::{DateFormats, RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE, SchemaWriting};
use crate::prelude::*;
use crate::record::Schema;
use crate::record::csv::{CsvWriter, Dialect};

service! {
    /// Writes records as delimited text, a row to a record.
    ///
    /// Values are written as they are, so a spreadsheet may take one that starts with `=` for a formula.
    ///
    /// Unlike NiFi, it writes a date in a field of several types in the date's format, and both libraries write as
    /// Commons CSV does.
    CSVRecordSetWriter = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE).ignores(SchemaWriting::OBSOLETE);
    provides [dyn RecordSetWriterFactory];
    properties {
        schemas: SchemaWriting = SchemaWriting::usual(),
        dates: DateFormats = group(),
        format: CsvFormat = group(),
        /// The Java library that NiFi would use.
        _library: Library = key("CSV Writer").formerly("csv-writer").default("commons-csv"),
        /// Whether the first line names the columns.
        header: bool = key("Include Header Line").default("true"),
        /// Which values are put in quotes.
        quote_mode: QuoteMode = custom("Quote Mode").default("MINIMAL"),
        /// Whether a separator follows the last value of a row too.
        trailing_separator: bool = custom("Include Trailing Delimiter").default("false"),
    }
}

choices!(Library {
    Commons = "commons-csv" shown "Apache Commons CSV",
    Fast = "fast-csv" shown "FastCSV",
});

impl CSVRecordSetWriter {
    fn adjust(&self, dialect: Dialect) -> Dialect {
        Dialect { quoting: self.quote_mode.into(), trailing_separator: self.trailing_separator, ..dialect }
    }
}

impl ControllerService for CSVRecordSetWriter {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.format.check(|dialect| self.adjust(dialect))
    }
}

impl RecordSetWriterFactory for CSVRecordSetWriter {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        self.schemas.schema(attributes, read)
    }

    fn create(&self, attributes: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        let dialect = self.adjust(self.format.dialect(attributes)?);
        self.schemas.begin(&schema, CsvWriter::new(schema.clone(), dialect, self.header, self.dates.formats())?)
    }
}

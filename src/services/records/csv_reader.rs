use super::csv_format::{CsvFormat, PACKAGE, custom};
use crate::component::Choice;
use crate::component::records::{
    DateFormats, INFER, Inputs, RecordReaderFactory, SERIALIZATION_BUNDLE, SchemaAccess, by_reference, inference,
    strategy,
};
use crate::prelude::*;
use crate::record::csv::{self, CsvReader, Dialect, Header};
use crate::record::{ReadOptions, RecordReader};

const FROM_HEADER: &str = "csv-header-derived";
const TRIM_QUOTE: &str = "Trim Double Quote";

service! {
    /// Reads delimited text, a record to a row. An empty value is null.
    ///
    /// It warns, with the line and the property to set, when the settings do not seem to fit a file: another
    /// separator or encoding, a title above the header, rows of another length, dates in another spelling, a
    /// backslash that is taken for an escape, or an inferred number that loses its leading zeros.
    ///
    /// Unlike NiFi, it infers a double or a decimal where a float would lose digits, and skips blank lines in every
    /// format unless the file has one column. Of two columns of one name it reads the first and keeps the others in
    /// their places. A name in the header finds its field even with space around it. Those rules, and what counts as a
    /// broken quote, are the same for all three parsers, and so are these: the Null String is null, a first line is a
    /// header, and its names count, only where the properties say so, and a writer finds the columns that the reader's
    /// schema lacks.
    CSVReader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(INFER, [
            by_reference(),
            inference(),
            strategy(FROM_HEADER, "Use String Fields From Header", "Make a string field of each name in the first line."),
        ]),
        /// The Java library whose reading of escapes, comments and spaces is followed.
        parser: Parser = key("CSV Parser").formerly("csv-reader-csv-parser").default("commons-csv"),
        dates: DateFormats = group(),
        format: CsvFormat = group(),
        /// Whether the first line names the columns. It always does when the schema comes from the file.
        has_header: bool = key("Treat First Line as Header").formerly("Skip Header Line").default("false"),
        /// Whether to take the columns in the schema's order, whatever the header calls them.
        ignore_names: Option<bool> = key("Ignore CSV Header Column Names").formerly("ignore-csv-header").default("false"),
        /// Whether a header may use a name twice.
        repeated_names: Option<bool> = custom("Allow Duplicate Header Names").formerly("csvutils-allow-duplicate-header-names").default("true"),
        /// Whether a string that is still in double quotes after it is read loses them too.
        strip_quotes: Switch = key(TRIM_QUOTE).formerly("Trim double quote").default("true"),
        inputs: Inputs = group(),
    }
}

choices!(Parser {
    Commons = "commons-csv" shown "Apache Commons CSV",
    Jackson = "jackson-csv" shown "Jackson CSV",
    Fast = "fast-csv" shown "FastCSV",
});

/// NiFi reads Trim Double Quote in every format but checks it only in one, so elsewhere any other word is false.
struct Switch(bool);

impl Value for Switch {
    fn parse(text: &str) -> Result<Self, Cause> {
        bool::from_evaluated(text.into()).map(Self)
    }

    fn choices() -> Vec<Choice> {
        bool::choices()
    }
}

impl ControllerService for CSVReader {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if let (Some("rfc-4180"), Some(text)) = (config.text("CSV Format").as_deref(), config.text(TRIM_QUOTE)) {
            config.accept(Some(TRIM_QUOTE), <bool as Value>::parse(&text));
        }
        self.format.check(|dialect| dialect)
    }
}

impl RecordReaderFactory for CSVReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let (repeated_names, strip_quotes) = (self.repeated_names != Some(false), self.strip_quotes.0);
        let dialect = Dialect { repeated_names, strip_quotes, ..self.format.dialect(file.attributes())? };
        let dialect = match self.parser {
            Parser::Commons => dialect,
            Parser::Jackson => Dialect { idle_escapes: false, trim: false, ignore_spaces: dialect.trim, ..dialect },
            Parser::Fast => Dialect {
                escape: None,
                comment: dialect.comment.or(Some('#')),
                strip_quotes_first: dialect.strip_quotes,
                even_rows: !dialect.blank_names,
                ..dialect
            },
        };
        let mut input = self.inputs.of(file, self.dates.formats(), options);
        let (schema, has_header) = match self.schema.take(file.attributes(), &mut input.content)? {
            Some(schema) => (schema, self.has_header),
            None if self.schema.strategy() == INFER => (csv::infer(&input, &dialect)?, true),
            None => (csv::header_schema(&input.content, &dialect)?, true),
        };
        let header = match (has_header, self.ignore_names) {
            (false, _) => Header::Absent,
            (true, Some(true)) => Header::Ignored,
            (true, _) => Header::Names,
        };
        Ok(Box::new(CsvReader::new(input, &dialect, header, schema)?))
    }
}

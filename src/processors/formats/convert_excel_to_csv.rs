use crate::prelude::*;
use crate::record::csv::{CsvWriter, Dialect};
use crate::record::excel::{Cell, FileType, Sheet};
use crate::record::{self, Formats, Record, RecordWriter, Schema};
use crate::services::records::csv_format::{CsvFormat, QuoteMode, custom};
use crate::services::records::excel_reader::{BUNDLE, named_sheets};

const SHEET_NAME: &str = "sheetname";
const ROWS: &str = "numrows";
const SOURCE: &str = "sourcefilename";
const ERROR: &str = "org.apache.nifi.processors.poi.ConvertExcelToCSVProcessor.error";

processor! {
    /// Writes each sheet of an XLSX workbook as CSV. NiFi 2 has ConvertRecord and ExcelReader in its place.
    ///
    /// The first row that is read decides which columns are written. Empty rows are left out.
    ///
    /// Unlike NiFi, it sends a file that is no workbook to `failure`, gives every row the same number of values, and
    /// writes an unformatted number with its shortest digits: `0.1`, not `0.10000000000000001`.
    ConvertExcelToCSVProcessor = spec("org.apache.nifi.processors.poi")
        .bundle(BUNDLE)
        .needs_input()
        .pure()
        .writes(SHEET_NAME, "The sheet's name.")
        .writes(ROWS, "How many rows were written.")
        .writes(SOURCE, "The workbook's `filename`.")
        .writes(FILENAME, "That name without its extension, then `_`, the sheet's name and `.csv`.")
        .writes(MIME_TYPE, "`text/csv`.")
        .writes(ERROR, "On failure, the cause.");
    properties {
        /// The names of the sheets to convert, between commas. By default all are.
        sheets: Option<Expr<Text>> = key("extract-sheets").non_empty(),
        /// How many rows at the top are left out.
        skip_rows: Expr<u32> = key("excel-extract-first-row").default("0"),
        /// The columns to leave out, as numbers from 1 between commas.
        skip_columns: Option<Expr<Text>> = key("excel-extract-column-to-skip").non_empty(),
        /// Whether numbers and dates are written as Excel shows them. If not, a date is its count of days.
        format_values: bool = key("excel-format-values").default("false"),
        /// Whether booleans are `TRUE` and `FALSE`, and not 1 and 0.
        format_booleans: bool = key("excel-format-booleans").default("true"),
        format: CsvFormat = group(),
        /// Has no effect: a header is a row like any other.
        _header: bool = key("Include Header Line").default("true"),
        /// Which values are put in quotes.
        quote_mode: QuoteMode = custom("Quote Mode").default("NONE"),
        /// Whether a separator follows the last value of a row too.
        trailing_separator: bool = custom("Include Trailing Delimiter").default("false"),
    }
    relationships {
        /// The workbook.
        ORIGINAL = "original",
        /// The CSV of each sheet.
        SUCCESS = "success",
        /// The content is not a readable workbook.
        FAILURE = "failure",
    }
}

impl Processor for ConvertExcelToCSVProcessor {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.convert(&file, session) {
            Ok(tables) => {
                tables.into_iter().for_each(|table| session.route(table, SUCCESS));
                session.route(file, ORIGINAL);
            }
            Err(cause) => session.fail(file.with(ERROR, cause.to_string()), cause),
        }
        Ok(())
    }
}

impl ConvertExcelToCSVProcessor {
    fn convert(&self, file: &FlowFile, session: &Session) -> Result<Vec<FlowFile>> {
        let (sheets, missing) = named_sheets(file, FileType::Xlsx, self.sheets.as_ref())?;
        if !missing.is_empty() {
            session.log_about(Level::Warn, file, format_args!("the workbook lacks the sheets {missing:?}"));
        }
        let (stem, extension) = super::stem_and_extension(file);
        let tables = sheets.iter().map(|sheet| {
            let (content, rows) = self.table(file, sheet)?;
            let table = file.child(content).with(SHEET_NAME, &sheet.name).with(ROWS, rows).with(MIME_TYPE, "text/csv");
            Ok(table.with(SOURCE, format!("{stem}{extension}")).with(FILENAME, format!("{stem}_{}.csv", sheet.name)))
        });
        tables.collect()
    }

    fn table(&self, file: &FlowFile, sheet: &Sheet) -> Result<(Content, usize)> {
        let (first, skipped) = (self.skip_rows.eval(file)?, self.skipped_columns(file)?);
        let rows = || sheet.rows.iter().filter(|row| row.index >= first);
        let ends = rows().next().and_then(|row| row.cells.first().zip(row.cells.last()));
        let span = ends.into_iter().flat_map(|(left, right)| left.column..=right.column);
        let columns: Vec<u32> = span.filter(|column| !skipped.contains(&(column + 1))).collect();
        let schema = Schema::of_strings(columns.iter().map(u32::to_string))?;
        let dialect = self.format.dialect(file.attributes())?;
        let dialect =
            Dialect { quoting: self.quote_mode.into(), trailing_separator: self.trailing_separator, ..dialect };
        let mut writer = Box::new(CsvWriter::new(schema.clone(), dialect, false, Formats::default())?);
        let (mut record, mut count) = (Record::default(), 0);
        for row in rows() {
            record.reset(&schema);
            for cell in &row.cells {
                if let (Ok(position), text) = (columns.binary_search(&cell.column), self.text(sheet, cell)) {
                    record.set_at(position, Some(text).filter(|text| !text.is_empty()).into());
                }
            }
            if record.values().iter().any(|value| !value.is_null()) {
                writer.write(&record)?;
                count += 1;
            }
        }
        Ok((writer.finish()?.content, count))
    }

    fn text(&self, sheet: &Sheet, cell: &Cell) -> String {
        let is_boolean = matches!(cell.value, record::Value::Boolean(_));
        let is_formatted = if is_boolean { self.format_booleans } else { self.format_values };
        if is_formatted { sheet.shown(cell) } else { cell.stored() }
    }

    fn skipped_columns(&self, file: &FlowFile) -> Result<Vec<u32>> {
        let list = self.skip_columns.as_ref().map(|list| list.eval(file)).transpose()?.unwrap_or_default();
        let numbers = list.split(',').map(str::trim).filter(|number| !number.is_empty()).map(str::parse);
        numbers
            .collect::<Result<_, _>>()
            .map_err(|_| Error::data(format_args!("the columns to skip, {list:?}, are not numbers")))
    }
}

use crate::component::records::{
    DateFormats, INFER, Inputs, RecordReaderFactory, SCHEMA_ACCESS_STRATEGY, SchemaAccess, inference, strategy,
};
use crate::prelude::*;
use crate::record::excel::{self, FileType, Sheet};
use crate::record::{ReadOptions, RecordReader};

pub const BUNDLE: &str = "nifi-poi-nar";
const FROM_HEADER: &str = "Use Starting Row";
const PROTECTION: &str = "Protection Type";

properties! {
    /// What kind of file a workbook is.
    pub WorkbookFormat {
        /// The format of the file.
        file_type: InputFileType = key("Input File Type").default("XLSX"),
        /// Whether the file is encrypted.
        _protection: Protection = key(PROTECTION).default("UNPROTECTED").check(refuse_password),
        /// Not supported: the password of an encrypted file.
        _password: Option<Secret> = key("Password").sensitive().depends_on(PROTECTION, [Protection::Password]),
    }
}

choices!(pub InputFileType {
    /// The binary format of Excel 97 to 2003.
    Xls = "XLS",
    /// The format of Excel 2007 and later.
    Xlsx = "XLSX",
});

choices!(pub Protection {
    Unprotected = "UNPROTECTED" shown "Unprotected",
    /// Not supported.
    Password = "PASSWORD" shown "Password Protected",
});

fn refuse_password(text: &str) -> Result<(), Cause> {
    if text == "PASSWORD" {
        return Err(Cause::unsupported("Headrace cannot decrypt a workbook", "save it without a password"));
    }
    Ok(())
}

impl WorkbookFormat {
    pub fn file_type(&self) -> FileType {
        if self.file_type == InputFileType::Xls { FileType::Xls } else { FileType::Xlsx }
    }
}

/// The sheets that are named between commas, in that order and in any case, or else all of them. Also the names that
/// no sheet has.
pub fn named_sheets(
    file: &FlowFile,
    file_type: FileType,
    names: Option<&Expr<Text>>,
) -> Result<(Vec<Sheet>, Vec<String>)> {
    let names = names.map(|names| names.eval(file)).transpose()?.unwrap_or_default();
    let names: Vec<&str> = names.split(',').filter(|name| !name.trim().is_empty()).collect();
    let same = |a: &str, b: &str| a.trim().to_lowercase() == b.trim().to_lowercase();
    let place = |sheet: &str| names.iter().position(|name| same(name, sheet));
    let mut sheets = excel::read(file.content(), file_type, |sheet| names.is_empty() || place(sheet).is_some())?;
    sheets.sort_by_key(|sheet| place(&sheet.name));
    let missing = names.iter().filter(|name| !sheets.iter().any(|sheet| same(name, &sheet.name)));
    let missing = missing.map(|name| (*name).to_owned()).collect();
    Ok((sheets, missing))
}

service! {
    /// Reads the rows of a workbook as records, whose fields are the columns in order. The cells are held in memory.
    ///
    /// A number that is formatted as a date or a time is read as one, whatever the format. The formats here are for
    /// dates that were typed as text. A formula gives the result that was saved with it.
    ///
    /// Unlike NiFi, it skips empty rows, reads a blank cell as null and an error as its text, such as `#N/A`, and has a
    /// field for every name in the header. It widens a column for the rows after the first ten, where NiFi cuts 2.5 to
    /// 2 or fails, and types a formula's result as it would a typed value.
    ExcelReader = spec("org.apache.nifi.excel").bundle(BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(FROM_HEADER, [
            strategy(FROM_HEADER, FROM_HEADER, "Name the fields after the starting row, which every sheet has, and infer their types."),
            inference(),
        ]),
        format: WorkbookFormat = group(),
        /// The first row of each sheet that is read, from 1.
        start: Expr<NonZeroU32> = key("Starting Row").default("1"),
        /// Which rows decide that a column is text.
        evaluation: Evaluation = key("Row Evaluation Strategy").default("STANDARD").depends_on(SCHEMA_ACCESS_STRATEGY, [FROM_HEADER]),
        /// The names of the sheets to read, between commas. Each must exist. By default all are read.
        sheets: Option<Expr<Text>> = key("Required Sheets").non_empty(),
        dates: DateFormats = group(),
        inputs: Inputs = group(),
    }
}

choices!(Evaluation {
    /// The ten after the header.
    Standard = "STANDARD" shown "Standard",
    /// All of them.
    All = "ALL" shown "All Rows",
});

impl ControllerService for ExcelReader {}

impl RecordReaderFactory for ExcelReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let (mut sheets, missing) = named_sheets(file, self.format.file_type(), self.sheets.as_ref())?;
        if !missing.is_empty() {
            return Err(Error::data(format_args!("the workbook lacks the Required Sheets {missing:?}")));
        }
        let first = self.start.eval(file)?.get() - 1;
        for sheet in &mut sheets {
            sheet.rows.retain(|row| row.index >= first && row.width() > 0);
        }
        let input = self.inputs.of(file, self.dates.formats(), options);
        let schema = self.schema.given_or(file.attributes(), || match self.evaluation {
            _ if self.schema.strategy() == INFER => excel::infer(&input, &sheets),
            Evaluation::Standard => excel::infer_from_header(&input, &mut sheets, 10),
            Evaluation::All => excel::infer_from_header(&input, &mut sheets, usize::MAX),
        })?;
        Ok(Box::new(excel::ExcelReader::new(input, sheets, schema)))
    }
}

//! Excel workbooks, a record to a row.

mod reader;
mod workbook;
mod writer;

pub use reader::{ExcelReader, infer, infer_from_header};
pub use workbook::{Cell, FileType, Row, Sheet, read};
pub use writer::to_xlsx;

use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME};
use crate::prelude::*;
use crate::record::excel::{self, FileType};
use crate::services::records::excel_reader::{BUNDLE, WorkbookFormat};

const SHEET_NAME: &str = "sheetname";
const ROWS: &str = "total.rows";

processor! {
    /// Makes an XLSX workbook of each sheet of one. A formula becomes its result.
    ///
    /// Unlike NiFi, it keeps only values and number formats: not fonts, colours, row heights, merged cells or links.
    SplitExcel = spec("org.apache.nifi.processors.excel")
        .bundle(BUNDLE)
        .needs_input()
        .pure()
        .writes(FRAGMENT_ID, "The same for all parts of one FlowFile.")
        .writes(FRAGMENT_INDEX, "The sheet's position, from 0.")
        .writes(FRAGMENT_COUNT, "The number of sheets.")
        .writes(SEGMENT_ORIGINAL_FILENAME, "The `filename` of the FlowFile that was split.")
        .writes(FILENAME, "The same, with `-` and the position before the extension.")
        .writes(SHEET_NAME, "The sheet's name.")
        .writes(ROWS, "The number of its rows that have cells.");
    properties {
        format: WorkbookFormat = group(),
    }
    relationships {
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// A workbook for each sheet.
        SPLIT = "split",
        /// The content is not a readable workbook.
        FAILURE = "failure",
    }
}

impl Processor for SplitExcel {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.format.file_type() == FileType::Xls {
            return Err(Cause::unsupported("Headrace cannot write XLS files", "read each sheet with an ExcelReader"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match split(&file) {
            Ok(parts) => {
                session.route(file, ORIGINAL);
                parts.into_iter().for_each(|part| session.route(part, SPLIT));
            }
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

fn split(file: &FlowFile) -> Result<Vec<FlowFile>> {
    let sheets = excel::read(file.content(), FileType::Xlsx, |_| true)?;
    let (fragments, (stem, extension)) = (Fragments::new(file, sheets.len()), super::stem_and_extension(file));
    let parts = sheets.iter().enumerate().map(|(index, sheet)| {
        let part = fragments.part(index, excel::to_xlsx(sheet)?).with(FILENAME, format!("{stem}-{index}{extension}"));
        Ok(part.with(SHEET_NAME, &sheet.name).with(ROWS, sheet.rows.len()))
    });
    parts.collect()
}

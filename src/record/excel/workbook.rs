//! Loads the cells of a workbook's sheets.

use std::io::{self, Read};

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, Xls, Xlsx, XlsxError};
use jiff::civil;

use crate::flowfile::{Content, Text};
use crate::java::datetime::Zone;
use crate::record::error::contain;
use crate::record::{Error, Result, Value};

/// The most that a workbook may unpack to, and the most memory that its cells may take.
const LARGEST: u64 = 2 << 30;
const MOST_COLUMNS: u32 = 16_384;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileType {
    Xls,
    Xlsx,
}

#[derive(Default)]
pub struct Sheet {
    pub name: Text,
    pub rows: Vec<Row>,
    /// The number format of each style. Those of an XLS file are not known.
    pub(super) formats: Vec<Text>,
    pub(super) counts_from_1904: bool,
}

pub struct Row {
    /// From 0.
    pub index: u32,
    /// In order, with gaps.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    /// From 0.
    pub column: u32,
    /// Null if the cell has only a style. For a formula it is the result that was saved.
    pub value: Value,
    /// What is stored for a number, a date or a time.
    pub(super) number: Option<f64>,
    pub(super) style: usize,
}

impl Row {
    /// How many columns there are up to the last that has a value.
    pub fn width(&self) -> usize {
        self.cells.iter().rfind(|cell| !cell.value.is_null()).map_or(0, |cell| cell.column as usize + 1)
    }
}

impl Cell {
    /// What is stored, as text: a date is its count of days, and a boolean 1 or 0.
    pub fn stored(&self) -> String {
        match (self.number, &self.value) {
            (Some(number), _) => number.to_string(),
            (_, Value::Boolean(flag)) => u8::from(*flag).to_string(),
            (_, Value::Null) => String::new(),
            (_, value) => value.to_string(),
        }
    }
}

impl Sheet {
    /// A cell as Excel shows it in the United States.
    pub fn shown(&self, cell: &Cell) -> String {
        let date_system = if self.counts_from_1904 { ssfmt::DateSystem::Date1904 } else { ssfmt::DateSystem::Date1900 };
        let options = ssfmt::FormatOptions { date_system, ..<_>::default() };
        let formatted = cell
            .number
            .zip(self.formats.get(cell.style))
            .and_then(|(number, format)| contain(|| ssfmt::format(number, format, &options).map_err(Error::data)).ok());
        formatted.unwrap_or_else(|| match &cell.value {
            Value::Boolean(flag) => flag.to_string().to_uppercase(),
            value => value.non_null().map(Value::to_string).unwrap_or_default(),
        })
    }

    fn add(&mut self, (row, column): (u32, u32), data: Data, style: usize, used: &mut u64) -> Result<()> {
        let (value, number) = match data {
            Data::Int(number) => (number.into(), Some(number as f64)),
            Data::Float(number) => (narrowest(number), Some(number)),
            Data::DateTime(moment) => {
                (temporal(moment).unwrap_or_else(|| narrowest(moment.as_f64())), Some(moment.as_f64()))
            }
            Data::DateTimeIso(text) => {
                (text.parse().ok().and_then(date_or_timestamp).unwrap_or_else(|| text.into()), None)
            }
            Data::String(text) | Data::DurationIso(text) => (text.into(), None),
            Data::Bool(flag) => (flag.into(), None),
            Data::Error(error) => (error.to_string().into(), None),
            Data::Empty => (Value::Null, None),
        };
        *used += (size_of::<Cell>() + value.as_str().map_or(0, str::len)) as u64;
        check_size(*used)?;
        if self.rows.last().is_none_or(|last| last.index != row) {
            self.rows.push(Row { index: row, cells: Vec::new() });
        }
        match self.rows.last_mut() {
            Some(Row { cells, .. })
                if column < MOST_COLUMNS && cells.last().is_none_or(|last| last.column < column) =>
            {
                cells.push(Cell { column, value, number, style });
                Ok(())
            }
            _ => Err(Error::data(format_args!("the sheet {:?} is damaged: a cell is out of place", self.name))),
        }
    }
}

/// The sheets whose names are wanted, in the workbook's order.
pub fn read(content: &Content, file_type: FileType, wanted: impl Fn(&str) -> bool) -> Result<Vec<Sheet>> {
    let names = |sheets: &[calamine::Sheet]| -> Vec<Text> {
        let sheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && wanted(&sheet.name));
        sheets.map(|sheet| sheet.name.as_str().into()).collect()
    };
    let (mut sheets, mut used) = (Vec::new(), 0);
    contain(|| match file_type {
        FileType::Xlsx => {
            check_unpacked_size(content)?;
            let mut workbook = Xlsx::new(content.reader()?).map_err(|error| match error {
                XlsxError::Password => Error::data("the workbook has a password, which Headrace cannot use"),
                error => unreadable(error, "XLSX"),
            })?;
            for name in names(workbook.sheets_metadata()) {
                let counts_from_1904 = workbook.has_1904_epoch();
                let mut cells = workbook.worksheet_cells_reader(&name).map_err(Error::data)?;
                let formats =
                    cells.styles().iter().map(|style| number_format(style).unwrap_or("General").into()).collect();
                let mut sheet = Sheet { name, rows: Vec::new(), formats, counts_from_1904 };
                while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Error::data)? {
                    sheet.add(cell.get_position(), DataRef::clone(cell.get_value()).into(), style, &mut used)?;
                }
                sheets.push(sheet);
            }
            Ok(())
        }
        FileType::Xls => {
            let mut workbook = Xls::new(content.reader()?).map_err(|error| unreadable(error, "XLS"))?;
            for name in names(workbook.sheets_metadata()) {
                let range = workbook.worksheet_range(&name).map_err(Error::data)?;
                let (mut sheet, (top, left)) = (Sheet { name, ..Sheet::default() }, range.start().unwrap_or_default());
                for (row, column, data) in range.used_cells() {
                    sheet.add((top + row as u32, left + column as u32), data.clone(), 0, &mut used)?;
                }
                sheets.push(sheet);
            }
            Ok(())
        }
    })?;
    Ok(sheets)
}

fn number_format(style: &calamine::Style) -> Option<&str> {
    let format = style.number_format.as_ref()?;
    format.format_id.and_then(ssfmt::format_code_from_id).or(Some(&format.format_code))
}

fn unreadable(cause: impl std::fmt::Display, file_type: &str) -> Error {
    Error::data(format_args!("it is not a readable {file_type} workbook ({cause})")).advise("check Input File Type")
}

/// Holds each part to the size that it declares, because calamine keeps some parts in memory whole.
fn check_unpacked_size(content: &Content) -> Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(content.reader()?) else {
        return Ok(());
    };
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(Error::data)?;
        let size = part.size();
        total = total.saturating_add(size);
        check_size(total)?;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(Error::data)? > size {
            return Err(Error::data("a part of the workbook is larger than it says"));
        }
    }
    Ok(())
}

fn check_size(size: u64) -> Result<()> {
    if size > LARGEST {
        Err(Error::data(format_args!("a workbook may unpack to at most {} GB", LARGEST >> 30)))
    } else {
        Ok(())
    }
}

fn narrowest(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < i64::MAX as f64 { Value::Long(number as i64) } else { number.into() }
}

/// Less than a day is a time, and a whole number of days is a date.
fn temporal(moment: ExcelDateTime) -> Option<Value> {
    const LAST_DAY: f64 = 2_958_466.0;
    if !(0.0..LAST_DAY).contains(&moment.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let time = civil::Time::new(hour as i8, minute as i8, second as i8, i32::from(milli) * 1_000_000).ok()?;
    if moment.as_f64() < 1.0 {
        return Some(time.into());
    }
    date_or_timestamp(civil::Date::new(year as i16, month as i8, day as i8).ok()?.to_datetime(time))
}

fn date_or_timestamp(local: civil::DateTime) -> Option<Value> {
    if local.time() == civil::Time::MIN {
        return Some(local.date().into());
    }
    Zone::system().rules().to_timestamp(local).ok().map(Value::from)
}

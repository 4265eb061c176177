//! Rows as records, whose fields are the columns in order.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Row, Sheet};
use crate::flowfile::Text;
use crate::record::{
    DataType, Error, Field, Formats, Identity, Input, Record, RecordReader, Result, Schema, Shape, Value, doubt_date,
};

pub struct ExcelReader {
    rows: Box<dyn Iterator<Item = (Text, Row)> + Send>,
    schema: Arc<Schema>,
    input: Input,
}

impl ExcelReader {
    pub fn new(input: Input, sheets: Vec<Sheet>, schema: Arc<Schema>) -> Self {
        let rows = sheets.into_iter().flat_map(|sheet| std::iter::repeat(sheet.name).zip(sheet.rows));
        Self { rows: Box::new(rows), schema, input }
    }

    fn fit(&self, value: Value, data_type: &DataType) -> Result<Value> {
        let Input { formats, options, .. } = &self.input;
        match (value, data_type) {
            // Every number is a double to Excel, and so to NiFi.
            (Value::Long(number), DataType::String) => Ok(Value::Double(number as f64).to_string().into()),
            (value, DataType::String) if !value.is_null() => Ok(value.to_text(formats).as_ref().into()),
            (value, _) if options.coerce => value.convert(data_type, formats),
            (value, _) => Ok(value.clone().convert(data_type, formats).unwrap_or(value)),
        }
    }
}

impl RecordReader for ExcelReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some((sheet, row)) = self.rows.next() else {
            return Ok(false);
        };
        let (fields, number) = (self.schema.fields(), u64::from(row.index) + 1);
        record.reset(&self.schema);
        (0..row.width().min(fields.len())).for_each(|column| record.set_at(column, Value::Null));
        for cell in row.cells.into_iter().filter(|cell| !cell.value.is_null()) {
            let column = cell.column as usize;
            match fields.get(column) {
                Some(field) => {
                    let value = self.fit(cell.value, &field.data_type).map_err(|error| error.in_field(&field.name));
                    record.set_at(column, value.map_err(|error| locate(&sheet, number, error))?);
                }
                None if self.input.options.drop_unknown => self.input.warning.once(|| {
                    format!(
                        "sheet {sheet:?}, row {number}: the cells beyond the schema's {} fields are left out",
                        fields.len()
                    )
                }),
                None => record.push_extra(format!("unknown_field_index_{column}"), cell.value),
            }
        }
        Ok(true)
    }
}

fn locate(sheet: &str, row: u64, cause: impl std::fmt::Display) -> Error {
    Error::data(format_args!("sheet {sheet:?}, row {row}: {cause}"))
}

/// A field for each column, named `column_0` and so on.
pub fn infer(input: &Input, sheets: &[Sheet]) -> Result<Arc<Schema>> {
    let width = sheets.iter().flat_map(|sheet| &sheet.rows).map(Row::width).max().unwrap_or(0);
    typed(input, sheets, (0..width).map(unnamed).collect(), usize::MAX)
}

/// Takes the first row off each sheet, and names the fields after the first of them.
///
/// A column that is text in the first `sample` rows stays text. Any other is widened for what later rows hold.
pub fn infer_from_header(input: &Input, sheets: &mut [Sheet], sample: usize) -> Result<Arc<Schema>> {
    let mut names = IndexSet::new();
    for sheet in sheets.iter_mut().filter(|sheet| !sheet.rows.is_empty()) {
        let header = sheet.rows.remove(0);
        if names.is_empty() {
            names = field_names(sheet, &header);
        }
    }
    let rows = sheets.iter().flat_map(|sheet| std::iter::repeat(&sheet.name).zip(&sheet.rows));
    if let Some((sheet, row)) = rows.take(sample).find(|(_, row)| row.width() > names.len()) {
        let cause = format!("it has {} cells, but the header has {}", row.width(), names.len());
        return Err(
            locate(sheet, u64::from(row.index) + 1, cause).advise("if a title is above the header, set Starting Row")
        );
    }
    typed(input, sheets, names, sample)
}

fn field_names(sheet: &Sheet, header: &Row) -> IndexSet<Text> {
    let (mut names, mut cells) = (IndexSet::new(), header.cells.iter().peekable());
    let mut repeats = std::collections::HashMap::new();
    for column in 0..header.width() {
        let given = cells.next_if(|cell| cell.column as usize == column).map(|cell| sheet.shown(cell));
        let base = given.filter(|name| !name.is_empty()).map_or_else(|| unnamed(column), Text::from);
        let mut name = base.clone();
        while !names.insert(name) {
            let count = repeats.entry(base.clone()).and_modify(|count| *count += 1).or_insert(1);
            name = format!("{base}_{count}").into();
        }
    }
    names
}

fn unnamed(column: usize) -> Text {
    format!("column_{column}").into()
}

fn typed(input: &Input, sheets: &[Sheet], names: IndexSet<Text>, sample: usize) -> Result<Arc<Schema>> {
    let (formats, mut dates): (&Formats, _) = (&input.formats, input.warning.clone());
    let (mut shapes, mut settled) = (vec![Shape::default(); names.len()], Vec::new());
    for (count, row) in sheets.iter().flat_map(|sheet| &sheet.rows).enumerate() {
        if count == sample {
            settled = shapes
                .iter()
                .map(|shape| *shape != Shape::default() && shape.data_type() == DataType::String)
                .collect();
        }
        for cell in row.cells.iter().filter(|cell| settled.get(cell.column as usize) != Some(&true)) {
            match (shapes.get_mut(cell.column as usize), &cell.value) {
                (None, _) | (_, Value::Null) => {}
                (Some(shape), Value::String(text)) => {
                    shape.string(text, formats);
                    if formats.misses_date(text) {
                        doubt_date(text, &mut dates, || u64::from(row.index) + 1);
                    }
                }
                (Some(shape), value) => shape.add(&value.data_type()),
            }
        }
    }
    let fields = names.into_iter().zip(&shapes).map(|(name, shape)| Field::new(name, shape.data_type()));
    Schema::identified(Identity { formats: formats.clone(), ..Identity::default() }, fields)
}

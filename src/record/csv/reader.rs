//! Gives CSV's cells their names and types, and says so when the settings do not seem to fit the file.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Dialect, Rows};
use crate::flowfile::{Content, Text};
use crate::java::number::parse_double;
use crate::java::text::trim;
use crate::record::{
    DataType, Divisible, Error, Field, Inference, Input, Record, RecordReader, Result, Schema, Shape, Value, Warning,
    doubt_date, excerpt,
};

/// What the first line is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Header {
    /// A row like the others. Columns are in the schema's order.
    Absent,
    /// A line to skip. Columns are in the schema's order.
    Ignored,
    /// The names of the columns.
    Names,
}

const CHECK_LAYOUT: &str =
    "check Value Separator, and that no title comes before the header (a Comment Marker can skip one)";

/// A string field for each name in the first line.
pub fn header_schema(content: &Content, dialect: &Dialect) -> Result<Arc<Schema>> {
    let names = read_header(&mut Rows::new(content, dialect, Warning::default())?)?;
    Schema::of_strings(names.into_iter().flatten())
}

/// The schema that takes in every row, with the names in the first line.
pub fn infer(input: &Input, dialect: &Dialect) -> Result<Arc<Schema>> {
    let (formats, mut dates) = (&input.formats, input.warning.clone());
    let mut rows = Rows::new(&input.content, &Dialect { trim: true, ..dialect.clone() }, Warning::default())?;
    let names = read_header(&mut rows)?;
    let mut shapes = vec![Shape::default(); names.len()];
    while rows.advance(names.len())? {
        if rows.len() < names.len() {
            let cause = format_args!("the row has {} of the header's {} values", rows.len(), names.len());
            return Err(Error::data(cause).advise(CHECK_LAYOUT).at_line(rows.line()));
        }
        for (cell, shape) in rows.cells().zip(&mut shapes).filter(|(cell, _)| dialect.null.as_deref() != Some(cell)) {
            shape.text(unquoted(cell), formats);
            if formats.misses_date(cell) {
                doubt_date(cell, &mut dates, || rows.line());
            }
        }
    }
    let mut inference = Inference::default();
    for (name, shape) in names.into_iter().zip(shapes).filter_map(|(name, shape)| Some((name?, shape))) {
        *inference.field(&name) = shape;
    }
    Ok(inference.schema_in(formats))
}

/// The name of each column, or `None` where it repeats an earlier one.
fn read_header(rows: &mut Rows) -> Result<Vec<Option<Text>>> {
    if !rows.advance(0)? {
        return Ok(Vec::new());
    }
    let (dialect, mut seen) = (rows.dialect(), HashSet::new());
    let name = |name: &str| match seen.insert(Text::from(name)) {
        _ if trim(name).is_empty() && !dialect.blank_names => {
            Err(Error::data("a column has no name").advise(CHECK_LAYOUT))
        }
        false if !dialect.repeated_names => Err(Error::data(format_args!("two columns are named {:?}", excerpt(name)))
            .advise("see Allow Duplicate Header Names")),
        is_new => Ok(is_new.then(|| name.into())),
    };
    rows.cells().map(name).collect::<Result<_>>().map_err(|error| error.at_line(rows.line()))
}

#[inline]
fn unquoted(cell: &str) -> &str {
    if let [b'"', .., b'"'] = cell.as_bytes() { &cell[1..cell.len() - 1] } else { cell }
}

#[derive(Clone)]
enum Column {
    Field(usize),
    /// The schema does not have it.
    Extra(Text),
    Repeated,
}

pub struct CsvReader {
    rows: Rows,
    schema: Arc<Schema>,
    columns: Vec<Column>,
    /// Whether each field has a column.
    covered: bool,
    /// The fields that may not be null.
    required: Vec<usize>,
    input: Input,
    header: Header,
    ragged: Warning,
    zeros: Warning,
    escapes: Warning,
}

impl CsvReader {
    pub fn new(input: Input, dialect: &Dialect, header: Header, schema: Arc<Schema>) -> Result<Self> {
        let mut rows = Rows::new(&input.content, dialect, input.warning.clone())?;
        let mut columns: Vec<Column> = (0..schema.fields().len()).map(Column::Field).collect();
        match header {
            Header::Absent => {}
            Header::Ignored => drop(rows.advance(0)?),
            Header::Names => {
                let names = read_header(&mut rows)?;
                if let Some(doubt) = doubt_header(&names, &schema) {
                    input.warning.clone().once(|| format!("line {}: {doubt}", rows.line()));
                }
                let column = |name: Text| {
                    schema.position(&name).or(schema.position(trim(&name))).map_or(Column::Extra(name), Column::Field)
                };
                columns = names.into_iter().map(|name| name.map_or(Column::Repeated, column)).collect();
            }
        }
        Ok(Self::after_header(rows, input, header, schema, columns))
    }

    fn after_header(rows: Rows, input: Input, header: Header, schema: Arc<Schema>, columns: Vec<Column>) -> Self {
        let fields = schema.fields();
        let named: HashSet<usize> =
            columns.iter().filter_map(|column| if let Column::Field(at) = column { Some(*at) } else { None }).collect();
        let covered = named.len() == fields.len();
        let required = (0..fields.len()).filter(|at| input.options.coerce && !fields[*at].nullable).collect();
        let [ragged, zeros, escapes] = std::array::from_fn(|_| input.warning.clone());
        Self { rows, schema, columns, covered, required, input, header, ragged, zeros, escapes }
    }

    #[inline]
    fn fill(&mut self, record: &mut Record) -> Result<()> {
        let (rows, fields, null) = (&self.rows, self.schema.fields(), self.rows.dialect().null.as_deref());
        if self.covered && rows.len() >= self.columns.len() {
            record.refill(&self.schema);
        } else {
            record.reset(&self.schema);
        }
        if self.input.options.coerce {
            record.enforce_types();
        }
        for (at, cell) in rows.cells().enumerate() {
            let cell = if null == Some(cell) { "" } else { cell };
            match self.columns.get(at) {
                Some(Column::Field(position)) => {
                    let (field, value) = (&fields[*position], record.at_mut(*position));
                    self.store(cell, field, value)?;
                    if matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..])
                        && value.is_number()
                        && self.schema.identity().text.is_none()
                    {
                        let (name, remedy) = (
                            &field.name,
                            "to keep them, set Schema Access Strategy to a schema in which it is a string",
                        );
                        self.zeros.once(|| {
                            format!(
                                "line {}: field {name:?}: {cell} loses its leading zeros and becomes {value}; {remedy}",
                                rows.line()
                            )
                        });
                    }
                }
                Some(Column::Extra(name)) => {
                    let (cell, strips) = (self.bare(cell), record.enforces_types() && rows.dialect().strip_quotes);
                    let text = if strips { unquoted(cell) } else { cell };
                    record.push_extra(name.clone(), (!text.is_empty()).then_some(text).into());
                }
                None if !self.input.options.drop_unknown => {
                    record.push_extra(format!("unknown_field_index_{at}"), self.bare(cell).into());
                }
                Some(Column::Repeated) | None => {}
            }
        }
        if rows.has_escaped_letter() {
            let remedy = "if it is meant as it stands, as in a Windows path, set Escape Character to the empty string";
            self.escapes
                .once(|| format!("line {}: an escaped letter is read as a control character; {remedy}", rows.line()));
        }
        let columns = self.columns.len();
        if rows.len() != columns {
            let cause = || format!("the row has {} values for {columns} columns", rows.len());
            if rows.dialect().even_rows && self.header == Header::Names {
                return Err(Error::data(cause()).advise(CHECK_LAYOUT));
            }
            if rows.len() < columns || rows.cells().skip(columns).any(|cell| !cell.is_empty()) {
                self.ragged.once(|| format!("line {}: {}; {CHECK_LAYOUT}", rows.line(), cause()));
            }
        }
        match self.required.iter().find(|position| record.at(**position).is_null()) {
            Some(position) => Err(Error::data("the schema requires a value").in_field(&fields[*position].name)),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn store(&self, cell: &str, field: &Field, value: &mut Value) -> Result<()> {
        let stored = match field.data_type {
            DataType::String => (!matches!(cell.as_bytes(), [] | [b'"', ..])).then(|| value.set_text(cell)),
            DataType::Int => cell.parse().ok().map(|number| *value = Value::Int(number)),
            DataType::Long => cell.parse().ok().map(|number| *value = Value::Long(number)),
            DataType::Double => parse_double(cell).map(|number| *value = Value::Double(number)),
            _ => None,
        };
        if stored.is_none() {
            *value = self.value(cell, field)?;
        }
        Ok(())
    }

    fn bare<'a>(&self, cell: &'a str) -> &'a str {
        if self.rows.dialect().strip_quotes_first { unquoted(cell) } else { cell }
    }

    fn value(&self, cell: &str, field: &Field) -> Result<Value> {
        let (cell, data_type) = (self.bare(cell), &field.data_type);
        let keeps_quotes =
            !self.rows.dialect().strip_quotes && matches!(data_type, DataType::String | DataType::Choice(_));
        let text = if keeps_quotes { cell } else { unquoted(cell) };
        if text.is_empty() {
            return Ok(Value::Null);
        }
        if !self.input.options.coerce {
            let is_simple = data_type.rank() < DataType::Uuid.rank() && *data_type != DataType::BigInt
                || *data_type == DataType::Char;
            let formats = &self.input.formats;
            let is_fit = is_simple && (formats.pattern(data_type).is_none() || formats.matches(text, data_type));
            let parsed = is_fit.then(|| Value::parse(text, data_type, formats).ok()).flatten();
            return Ok(parsed.unwrap_or_else(|| cell.into()));
        }
        Value::parse(text, data_type, &self.input.formats).map_err(|error| explain(error, cell, field))
    }
}

impl RecordReader for CsvReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.rows.advance(self.columns.len())? {
            return Ok(false);
        }
        self.fill(record).map_err(|error| error.at_line(self.rows.line()))?;
        Ok(true)
    }

    /// A forgiving dialect would accept a part that ends inside quotes.
    fn divisible(&self) -> Option<Box<dyn Divisible>> {
        let Self { input, header, schema, columns, .. } = self;
        let dialect = Some(self.rows.dialect()).filter(|it| it.charset.is_utf8() && !it.forgiving)?.clone();
        Some(Box::new(Table {
            input: input.clone(),
            dialect,
            header: *header,
            schema: schema.clone(),
            columns: columns.clone(),
        }))
    }
}

/// What it takes to read on from any row.
struct Table {
    input: Input,
    dialect: Dialect,
    header: Header,
    schema: Arc<Schema>,
    columns: Vec<Column>,
}

impl Divisible for Table {
    fn content(&self) -> &Content {
        &self.input.content
    }

    /// After a line break that is not escaped, and before nothing that could pass for a byte order mark.
    fn guess_cut(&self, bytes: &[u8]) -> Option<usize> {
        let escape = self.dialect.escape.and_then(|escape| escape.to_string().bytes().last());
        let is_break = |around: &[u8]| matches!(*around, [before, b'\n', ..0xEF] if Some(before) != escape);
        bytes.windows(3).position(is_break).map(|at| at + 2)
    }

    fn open(&self, range: Range<u64>, warning: Warning) -> Result<Box<dyn RecordReader>> {
        let input = Input { content: self.input.content.slice(range.clone()), warning, ..self.input.clone() };
        if range.start == 0 {
            return Ok(Box::new(CsvReader::new(input, &self.dialect, self.header, self.schema.clone())?));
        }
        let rows = Rows::new(&input.content, &self.dialect, input.warning.clone())?;
        Ok(Box::new(CsvReader::after_header(rows, input, self.header, self.schema.clone(), self.columns.clone())))
    }
}

#[cold]
fn explain(error: Error, cell: &str, field: &Field) -> Error {
    let error = error.in_field(&field.name);
    if cell.eq_ignore_ascii_case(&field.name) {
        error.advise("this looks like a header: set Treat First Line as Header")
    } else if trim(cell) != cell {
        error.advise("set Trim Fields, under the custom CSV Format")
    } else if other_separator(cell).is_some() {
        error.advise("check Value Separator")
    } else {
        error
    }
}

fn other_separator(cell: &str) -> Option<char> {
    [';', '\t', '|', ','].into_iter().find(|separator| cell.contains(*separator))
}

/// Why a header that could be read is probably not what the user meant.
fn doubt_header(names: &[Option<Text>], schema: &Schema) -> Option<String> {
    let given = || names.iter().flatten();
    if let [Some(only)] = names
        && let Some(separator) = other_separator(only)
    {
        return Some(format!(
            "the header is one column, but has {separator:?} in it; if that separates the values, set Value Separator"
        ));
    }
    if names.len() > 1 && given().filter(|name| !name.is_empty()).count() == 1 && names[1].as_deref() == Some("") {
        return Some(format!("only the first column has a name; {CHECK_LAYOUT}"));
    }
    if let Some(at) = names.iter().position(Option::is_none) {
        return Some(format!(
            "column {} repeats an earlier name and is left out; to keep it, give a schema and set Ignore CSV Header Column Names",
            at + 1
        ));
    }
    let unrelated =
        !names.is_empty() && given().all(|name| schema.position(name).or(schema.position(trim(name))).is_none());
    unrelated.then(|| {
        format!("the header names none of the schema's fields; set Ignore CSV Header Column Names, or {CHECK_LAYOUT}")
    })
}

//! A query's rows as FlowFiles' content: Avro, or what a Record Writer makes.

use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::component::database::{Column, Results, SqlType, push_array};
use crate::component::records::{DecimalDefaults, Finished, RecordSet, RecordSetWriterFactory};
use crate::prelude::*;
use crate::record::avro::{AvroWriter, Codec};
use crate::record::{DataType, Field, Record, Schema, Value};

const UNNAMED: &str = "NiFi_ExecuteSQL_Record";

properties! {
    pub Typing {
        /// Whether decimals, dates and times keep their types. If not, they are strings.
        logical: bool = key("Use Avro Logical Types").formerly("dbf-user-logical-types").default("false"),
        decimals: DecimalDefaults = group(),
    }
}

properties! {
    pub AsAvro {
        /// Whether a character that Avro allows in no name becomes `_`. If not, such a name is an error.
        normalizes: bool = key("Normalize Table and Column Names").formerly("dbf-normalize").default("false"),
    }
}

properties! {
    pub AsRecords {
        /// Writes the rows.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer")
            .formerly("esqlrecord-record-writer").formerly("qdbtr-record-writer"),
        /// Has no effect: as in NiFi, fields are named as the columns are, and here any name will do.
        _normalizes: bool = key("Normalize Table/Column Names")
            .formerly("esqlrecord-normalize").formerly("qdbtr-normalize").default("false"),
    }
}

#[derive(Clone, Copy)]
pub enum Format<'a> {
    Avro(&'a AsAvro, Codec),
    Records(&'a AsRecords),
}

/// The content of one FlowFile.
pub struct Piece {
    pub finished: Finished,
    /// Which of the statement's results it is from.
    pub result: usize,
    pub fetch_time: Duration,
}

/// Cuts results into pieces. A result with no rows gives one.
pub struct Output<'a> {
    /// Zero is no limit, for both.
    pub rows_per_piece: u64,
    pub most_pieces: usize,
    /// The Avro record's name, where the database names no table.
    pub name: &'a str,
    pub pieces: Vec<Piece>,
    /// When the first result began.
    pub answered: Option<Instant>,
    format: Format<'a>,
    attributes: &'a Attributes,
    logical: bool,
    digits: (u32, u32),
    schema: Arc<Schema>,
    record: Record,
    open: Option<(RecordSet, Instant)>,
    result: usize,
}

impl<'a> Output<'a> {
    pub fn new(format: Format<'a>, typing: &Typing, attributes: &'a Attributes) -> Result<Self> {
        let (rows_per_piece, most_pieces, pieces, answered, record, open, result) = Default::default();
        let (logical, digits, schema) = (typing.logical, typing.decimals.digits(attributes)?, Schema::empty());
        Ok(Self {
            format,
            attributes,
            logical,
            digits,
            schema,
            rows_per_piece,
            most_pieces,
            pieces,
            answered,
            record,
            open,
            result,
            name: UNNAMED,
        })
    }

    /// What stands for the result of a statement that has none.
    pub fn nothing(&mut self) -> Result<Finished> {
        self.start(&[])?;
        Finished::of(self.open.take().expect("a result has been started").0)
    }

    /// Gives a FlowFile a piece's content, and the attributes that belong with it.
    pub fn fill(&self, session: &mut Session, file: FlowFile, finished: Finished) -> FlowFile {
        if let Format::Records(_) = self.format {
            session.count(Text::new_static("Records Written"), finished.count as i64);
            return finished.fill(file);
        }
        let mut file = file.with(MIME_TYPE, finished.written.mime_type);
        file.set_content(finished.written.content);
        file
    }

    fn open(&self) -> Result<(RecordSet, Instant)> {
        let set = match self.format {
            Format::Avro(_, codec) => RecordSet::new(AvroWriter::new(&self.schema, Some(codec))?),
            Format::Records(format) => format.writer.open(self.attributes, &self.schema)?,
        };
        Ok((set, Instant::now()))
    }

    fn close(&mut self) -> Result<()> {
        if let Some((set, began)) = self.open.take() {
            self.pieces.push(Piece { finished: Finished::of(set)?, result: self.result, fetch_time: began.elapsed() });
        }
        Ok(())
    }

    fn avro_schema(&self, columns: &[Column], normalizes: bool) -> Result<Arc<Schema>> {
        let legal = |name: &str| {
            let legal = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let lead = if legal.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            if normalizes { [lead, &legal].concat() } else { name.to_owned() }
        };
        let field = |column: &Column| json!({"name": legal(&column.name), "type": self.avro_union(column)});
        let name = columns.first().and_then(|first| first.table.as_deref()).unwrap_or(self.name);
        let fields: Json = columns.iter().map(field).collect();
        let schema = json!({"type": "record", "name": legal(name), "namespace": "any.data", "fields": fields});
        let advice = "give the column another name, or set Normalize Table and Column Names";
        Schema::from_avro(&schema.to_string()).map_err(|error| Error::data(format_args!("{error}: {advice}")))
    }

    fn avro_union(&self, column: &Column) -> Json {
        let logical = |kind: &str, logical: &str| json!({"type": kind, "logicalType": logical});
        let kind = match column.data_type(self.logical, self.digits) {
            _ if column.kind == SqlType::Array => return json!(["null", "bytes", {"type": "array", "items": "string"}]),
            DataType::Decimal { precision, scale } => {
                json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale})
            }
            DataType::Date => logical("int", "date"),
            DataType::Time => logical("int", "time-millis"),
            DataType::Timestamp => logical("long", "timestamp-millis"),
            DataType::Array(_) => json!("bytes"),
            plain => json!(plain.name().to_lowercase()),
        };
        json!(["null", kind])
    }
}

impl Results for Output<'_> {
    fn start(&mut self, columns: &[Column]) -> Result<()> {
        let field = |column: &Column| Field::new(column.name.clone(), column.data_type(self.logical, self.digits));
        self.schema = match self.format {
            Format::Avro(format, _) => self.avro_schema(columns, format.normalizes)?,
            Format::Records(_) => Schema::new(columns.iter().map(field))?,
        };
        self.answered.get_or_insert_with(Instant::now);
        self.open = Some(self.open()?);
        Ok(())
    }

    fn row(&mut self, values: &mut [Value]) -> Result<bool> {
        let is_avro = matches!(self.format, Format::Avro(..));
        for (slot, value) in self.record.refill(&self.schema).iter_mut().zip(values) {
            *slot = if is_avro { for_avro(std::mem::take(value), self.logical) } else { std::mem::take(value) };
        }
        if self.open.is_none() {
            self.open = Some(self.open()?);
        }
        if let Some((set, _)) = &mut self.open {
            set.write(&self.record)?;
            if set.count() == self.rows_per_piece {
                self.close()?;
                return Ok(self.pieces.len() != self.most_pieces);
            }
        }
        Ok(true)
    }

    fn end(&mut self) -> Result<()> {
        self.close()?;
        self.result += 1;
        Ok(())
    }

    fn wants_table(&self) -> bool {
        matches!(self.format, Format::Avro(..))
    }
}

#[inline]
fn for_avro(value: Value, logical: bool) -> Value {
    match &value {
        Value::Decimal(_) | Value::Date(_) | Value::Time(_) | Value::Timestamp(_) if !logical => {
            value.to_string().into()
        }
        Value::Array(items) => {
            let mut text = String::new();
            push_array(items, &mut text);
            text.into_bytes().into()
        }
        _ => value,
    }
}

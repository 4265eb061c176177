//! Puts records together from columns, a batch of rows at a time.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};

use super::column::Column;
use super::plan::{Shape, Slot, plan};
use super::to_avro::to_avro;
use super::{AVRO_SCHEMA, damaged, footer};
use crate::flowfile::{Content, ContentReader};
use crate::record::avro::{Kind, Layout, Scalar};
use crate::record::error::contain;
use crate::record::{Identity, Map, Record, RecordReader, Result, Schema, Value};

const BATCH_ROWS: u64 = 1024;
/// A few bytes can claim any number of list items or of dictionary entries, and those are held in memory.
const MOST_HELD_VALUES: u32 = 1 << 24;

/// The part of a file that is read.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The row groups whose middle lies in these bytes.
    pub bytes: Range<i64>,
    /// Of those groups' rows, from 0.
    pub rows: Range<u64>,
}

impl Selection {
    pub const ALL: Self = Self { bytes: 0..i64::MAX, rows: 0..u64::MAX };
}

pub struct ParquetReader {
    file: SerializedFileReader<Source>,
    schema: Arc<Schema>,
    root: Slot,
    rows: Assembler,
    readers: Vec<ColumnReader>,
    groups: Range<usize>,
    selection: Selection,
    /// How many rows have been passed, and where the batch and the row group end.
    row: u64,
    batch_end: u64,
    group_end: u64,
}

impl ParquetReader {
    pub fn new(content: &Content, element_records: bool, selection: Selection) -> Result<Self> {
        footer::check(content)?;
        let file = contain(|| Ok(SerializedFileReader::new(Source(content.clone()))?))?;
        let metadata = file.metadata().file_metadata();
        let mut entries = metadata.key_value_metadata().into_iter().flatten();
        let own = entries.find(|entry| entry.key == AVRO_SCHEMA || entry.key == "avro.schema");
        let planned =
            |text: &str| Layout::parse(text).and_then(|layout| Ok((plan(metadata.schema(), &layout)?, layout)));
        // A tool that rewrites a file may keep an Avro schema that no longer describes it.
        let (root, layout) = match own.and_then(|entry| planned(entry.value.as_ref()?).ok()) {
            Some(planned) => planned,
            None => planned(&to_avro(metadata.schema(), element_records)?.to_string())?,
        };
        let mut schema = layout.schema()?.clone();
        // A column may have a name that Avro does not allow. Without the text, writers make the names legal.
        if Schema::from_avro(&schema.to_avro_text()).is_err() {
            schema = schema.with_identity(Identity::default());
        }
        let columns = metadata.schema_descr().columns().iter().map(|column| Column::new(column)).collect();
        let (rows, groups) = (Assembler { layout, columns }, 0..file.num_row_groups());
        Ok(Self {
            file,
            schema,
            root,
            rows,
            readers: Vec::new(),
            groups,
            selection,
            row: 0,
            batch_end: 0,
            group_end: 0,
        })
    }

    fn load_batch(&mut self) -> Result<bool> {
        while self.row == self.group_end {
            let Some(index) = self.groups.next() else {
                return Ok(false);
            };
            self.open_group(index)?;
        }
        let rows = (self.group_end - self.row).min(BATCH_ROWS);
        for (column, reader) in self.rows.columns.iter_mut().zip(&mut self.readers) {
            column.load(reader, rows as usize)?;
        }
        self.batch_end = self.row + rows;
        Ok(true)
    }

    fn open_group(&mut self, index: usize) -> Result<()> {
        let group = self.file.get_row_group(index)?;
        let metadata = group.metadata();
        let first = metadata.column(0);
        let start = first.dictionary_page_offset().unwrap_or(first.data_page_offset());
        if !self.selection.bytes.contains(&start.saturating_add(metadata.compressed_size() / 2).max(0)) {
            return Ok(());
        }
        self.group_end = self
            .row
            .checked_add_signed(metadata.num_rows())
            .filter(|end| *end >= self.row)
            .ok_or_else(|| damaged("a row count is out of range"))?;
        if self.group_end <= self.selection.rows.start {
            self.row = self.group_end;
        }
        let readers = metadata.schema_descr().columns().iter().enumerate().map(|(at, column)| {
            let pages = Pages { inner: group.get_column_page_reader(at)?, repeated: column.max_rep_level() > 0 };
            Ok(get_column_reader(column.clone(), Box::new(pages)))
        });
        self.readers = readers.collect::<Result<_>>()?;
        Ok(())
    }
}

impl RecordReader for ParquetReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.row < self.selection.rows.end && (self.row < self.batch_end || contain(|| self.load_batch())?) {
            self.row += 1;
            self.rows.record(&self.root, &self.schema, record).map_err(|error| error.in_record(self.row))?;
            if self.row > self.selection.rows.start {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Assembler {
    layout: Arc<Layout>,
    columns: Vec<Column>,
}

impl Assembler {
    fn record(&mut self, slot: &Slot, schema: &Arc<Schema>, record: &mut Record) -> Result<()> {
        let values = record.refill(schema);
        values.fill(Value::Null);
        if let Shape::Record(fields) = &slot.shape {
            for (position, field) in fields {
                values[*position] =
                    self.value(field).map_err(|error| error.in_field(&schema.fields()[*position].name))?;
            }
        }
        Ok(())
    }

    fn value(&mut self, slot: &Slot) -> Result<Value> {
        let first = slot.columns.start;
        if slot.optional && self.skip_unless(slot, slot.defined)? {
            return Ok(Value::Null);
        }
        match &slot.shape {
            Shape::Leaf => self.layout[slot.node].raise(self.columns[first].take()?),
            Shape::Record(_) => {
                let mut record = Box::<Record>::default();
                if let Kind::Record(schema, _) = &self.layout[slot.node].kind {
                    self.record(slot, &schema.clone(), &mut record)?;
                }
                Ok(Value::Record(record))
            }
            Shape::Union(members) => members.iter().try_fold(Value::Null, |found, member| {
                self.value(member).map(|value| if value.is_null() { found } else { value })
            }),
            Shape::List(level, item) => {
                let mut items = Vec::new();
                self.each(slot, *level, |rows| rows.value(item).map(|item| items.push(item)))?;
                Ok(items.into())
            }
            Shape::Map(level, item) => {
                let mut map = Map::default();
                self.each(slot, *level, |rows| {
                    let key = match rows.columns[first].take()? {
                        Scalar::Bytes(bytes) => String::from_utf8_lossy(&bytes).into(),
                        Scalar::Integer(number) => number.to_string().into(),
                        _ => return Err(crate::record::Error::data("a map's keys must be text or whole numbers")),
                    };
                    rows.value(item).map(|value| _ = map.insert(key, value))
                })?;
                Ok(map.into())
            }
        }
    }

    fn each(&mut self, slot: &Slot, level: i16, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = !self.skip_unless(slot, slot.defined + 1)?;
        while more {
            read(self)?;
            more = self.columns[slot.columns.start].repetition() >= level;
        }
        Ok(())
    }

    /// Passes over a slot that is not defined to this level, and says whether it did.
    #[inline]
    fn skip_unless(&mut self, slot: &Slot, defined: i16) -> Result<bool> {
        let is_missing = self.columns[slot.columns.start].definition()? < defined;
        if is_missing {
            self.columns[slot.columns.clone()].iter_mut().for_each(Column::skip_null);
        }
        Ok(is_missing)
    }
}

struct Source(Content);

impl Source {
    fn part(&self, start: u64, length: u64) -> ParquetResult<Content> {
        let end = start.checked_add(length).filter(|end| *end <= self.0.len());
        Ok(self.0.slice(start..end.ok_or_else(|| ParquetError::EOF("a part lies beyond the end of the file".into()))?))
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for Source {
    type T = ContentReader;

    fn get_read(&self, start: u64) -> ParquetResult<ContentReader> {
        Ok(self.part(start, self.0.len().saturating_sub(start))?.reader()?)
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        Ok(self.part(start, length as u64)?.bytes()?)
    }
}

/// Refuses a page that claims more than [`MOST_HELD_VALUES`].
struct Pages {
    inner: Box<dyn PageReader>,
    repeated: bool,
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        match self.inner.get_next_page()? {
            Some(page) if page.num_values() > MOST_HELD_VALUES && (self.repeated || page.is_dictionary_page()) => {
                Err(ParquetError::General(format!(
                    "a page of lists or a dictionary may have at most {MOST_HELD_VALUES} values"
                )))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        self.inner.peek_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.inner.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> ParquetResult<bool> {
        self.inner.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

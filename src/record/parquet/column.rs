//! A run of one column's levels and values, on its way from or to a file.

use bytes::BytesMut;
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::column::reader::ColumnReader as Reader;
use parquet::column::writer::ColumnWriter as Writer;
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;

use super::damaged;
use crate::record::avro::Scalar;
use crate::record::{Error, Result};

/// Only the list of the column's physical type is used.
#[derive(Default)]
struct Values {
    booleans: Vec<bool>,
    ints: Vec<i32>,
    longs: Vec<i64>,
    int96s: Vec<Int96>,
    floats: Vec<f32>,
    doubles: Vec<f64>,
    binaries: Vec<ByteArray>,
    fixeds: Vec<FixedLenByteArray>,
}

pub struct Column {
    physical: Physical,
    unsigned: bool,
    /// A kind of level that is always 0 is not kept.
    definitions: Option<Vec<i16>>,
    repetitions: Option<Vec<i16>>,
    values: Values,
    next_level: usize,
    next_value: usize,
    /// What binary values are cut from, so that each costs no allocation.
    arena: BytesMut,
}

impl Column {
    pub fn new(descriptor: &ColumnDescriptor) -> Self {
        Self {
            physical: descriptor.physical_type(),
            unsigned: matches!(descriptor.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64),
            definitions: (descriptor.max_def_level() > 0).then(Vec::new),
            repetitions: (descriptor.max_rep_level() > 0).then(Vec::new),
            values: Values::default(),
            next_level: 0,
            next_value: 0,
            arena: BytesMut::new(),
        }
    }

    fn clear(&mut self) {
        self.definitions.iter_mut().chain(&mut self.repetitions).for_each(Vec::clear);
        (self.values, self.next_level, self.next_value) = (Values::default(), 0, 0);
    }

    /// Replaces the run with that of the next rows.
    pub fn load(&mut self, reader: &mut Reader, rows: usize) -> Result<()> {
        self.clear();
        let (defs, reps, values) = (self.definitions.as_mut(), self.repetitions.as_mut(), &mut self.values);
        let (read, ..) = match reader {
            Reader::BoolColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.booleans),
            Reader::Int32ColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.ints),
            Reader::Int64ColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.longs),
            Reader::Int96ColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.int96s),
            Reader::FloatColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.floats),
            Reader::DoubleColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.doubles),
            Reader::ByteArrayColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.binaries),
            Reader::FixedLenByteArrayColumnReader(reader) => reader.read_records(rows, defs, reps, &mut values.fixeds),
        }?;
        if read == rows { Ok(()) } else { Err(too_short()) }
    }

    #[inline]
    pub fn definition(&self) -> Result<i16> {
        self.definitions.as_ref().map_or(Ok(0), |levels| levels.get(self.next_level).copied().ok_or_else(too_short))
    }

    /// The next repetition level, which is 0 at the end of the run.
    #[inline]
    pub fn repetition(&self) -> i16 {
        self.repetitions.as_ref().and_then(|levels| levels.get(self.next_level).copied()).unwrap_or(0)
    }

    #[inline]
    pub fn skip_null(&mut self) {
        self.next_level += 1;
    }

    #[inline]
    pub fn take(&mut self) -> Result<Scalar<'_>> {
        let (values, at) = (&self.values, self.next_value);
        (self.next_level, self.next_value) = (self.next_level + 1, at + 1);
        let scalar = match (self.physical, self.unsigned) {
            (Physical::BOOLEAN, _) => values.booleans.get(at).map(|flag| Scalar::Boolean(*flag)),
            (Physical::INT32, false) => values.ints.get(at).map(|int| Scalar::Integer((*int).into())),
            (Physical::INT32, true) => values.ints.get(at).map(|int| Scalar::Integer((*int as u32).into())),
            (Physical::INT64, false) => values.longs.get(at).map(|long| Scalar::Integer(*long)),
            (Physical::INT64, true) => {
                values.longs.get(at).map(|long| Scalar::Bytes(i128::from(*long as u64).to_be_bytes().to_vec().into()))
            }
            (Physical::INT96, _) => values
                .int96s
                .get(at)
                .map(|words| Scalar::Bytes(words.data().iter().flat_map(|word| word.to_le_bytes()).collect())),
            (Physical::FLOAT, _) => values.floats.get(at).map(|float| Scalar::Float(*float)),
            (Physical::DOUBLE, _) => values.doubles.get(at).map(|double| Scalar::Double(*double)),
            (Physical::BYTE_ARRAY, _) => values.binaries.get(at).map(|bytes| Scalar::Bytes(bytes.data().into())),
            (Physical::FIXED_LEN_BYTE_ARRAY, _) => {
                values.fixeds.get(at).map(|bytes| Scalar::Bytes(bytes.data().into()))
            }
        };
        scalar.ok_or_else(too_short)
    }

    /// Adds a value or a null, and returns about how much memory that takes.
    #[inline]
    pub fn push(&mut self, scalar: Option<Scalar>, definition: i16, repetition: i16) -> usize {
        const LEVELS: usize = 4;
        const ARENA: usize = 16 << 10;
        self.definitions.iter_mut().for_each(|levels| levels.push(definition));
        self.repetitions.iter_mut().for_each(|levels| levels.push(repetition));
        let values = &mut self.values;
        match (scalar, self.physical) {
            (None, _) => return LEVELS,
            (Some(Scalar::Boolean(flag)), _) => values.booleans.push(flag),
            (Some(Scalar::Integer(int)), Physical::INT32) => values.ints.push(int as i32),
            (Some(Scalar::Integer(long)), _) => values.longs.push(long),
            (Some(Scalar::Float(float)), _) => values.floats.push(float),
            (Some(Scalar::Double(double)), _) => values.doubles.push(double),
            (Some(Scalar::Bytes(bytes)), Physical::INT96) => {
                values
                    .int96s
                    .push(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect::<Vec<_>>().into());
            }
            (Some(Scalar::Bytes(bytes)), physical) => {
                if self.arena.capacity() < bytes.len() {
                    self.arena = BytesMut::with_capacity(bytes.len().max(ARENA));
                }
                self.arena.extend_from_slice(&bytes);
                let value = ByteArray::from(self.arena.split().freeze());
                if physical == Physical::BYTE_ARRAY {
                    values.binaries.push(value);
                } else {
                    values.fixeds.push(value.into());
                }
                return LEVELS + size_of::<ByteArray>() + bytes.len();
            }
        }
        LEVELS + size_of::<i64>()
    }

    /// Writes the run, and starts a new one.
    pub fn store(&mut self, writer: &mut Writer) -> Result<()> {
        let (defs, reps, values) = (self.definitions.as_deref(), self.repetitions.as_deref(), &self.values);
        match writer {
            Writer::BoolColumnWriter(writer) => writer.write_batch(&values.booleans, defs, reps),
            Writer::Int32ColumnWriter(writer) => writer.write_batch(&values.ints, defs, reps),
            Writer::Int64ColumnWriter(writer) => writer.write_batch(&values.longs, defs, reps),
            Writer::Int96ColumnWriter(writer) => writer.write_batch(&values.int96s, defs, reps),
            Writer::FloatColumnWriter(writer) => writer.write_batch(&values.floats, defs, reps),
            Writer::DoubleColumnWriter(writer) => writer.write_batch(&values.doubles, defs, reps),
            Writer::ByteArrayColumnWriter(writer) => writer.write_batch(&values.binaries, defs, reps),
            Writer::FixedLenByteArrayColumnWriter(writer) => writer.write_batch(&values.fixeds, defs, reps),
        }?;
        self.clear();
        Ok(())
    }
}

#[cold]
fn too_short() -> Error {
    damaged("a column has fewer values than its rows need")
}

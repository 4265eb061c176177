//! Checks a footer before the `parquet` crate reads it, because that recurses as deep as the file's schema says.

use super::damaged;
use crate::flowfile::Content;
use crate::record::avro::Cursor;
use crate::record::json::MAX_DEPTH;
use crate::record::{Error, Result};

/// Thrift's compact types.
mod kind {
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const BYTE: u8 = 3;
    pub const I16: u8 = 4;
    pub const I64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    pub const BINARY: u8 = 8;
    pub const LIST: u8 = 9;
    pub const SET: u8 = 10;
    pub const STRUCT: u8 = 12;
}

/// The field of `FileMetaData` that lists the schema's elements, and the field of each that counts its children.
const SCHEMA: i64 = 2;
const CHILDREN: i64 = 5;

pub fn check(content: &Content) -> Result<()> {
    let tail = content.slice(content.len().saturating_sub(8)..content.len()).bytes()?;
    let length = match tail.split_first_chunk() {
        Some((length, b"PAR1")) => u64::from(u32::from_le_bytes(*length)),
        Some((_, b"PARE")) => return Err(Error::data("the Parquet file is encrypted")),
        _ => return Err(Error::data("it is not a Parquet file, or it is cut off")),
    };
    let start = content.len().checked_sub(length + 8).ok_or_else(|| damaged("its footer is longer than the file"))?;
    let footer = content.slice(start..start + length).bytes()?;
    fields(
        &mut Cursor::new(&footer),
        |input, field, kind| if field == SCHEMA { schema(input) } else { skip(input, kind, 0) },
    )
}

fn schema(input: &mut Cursor) -> Result<()> {
    // How many children each group that is open has yet to get.
    let mut open: Vec<i64> = Vec::new();
    for _ in 0..list(input)?.0 {
        let mut children = 0;
        fields(input, |input, field, kind| match field {
            CHILDREN => input.long().map(|count| children = i64::from(count as i32)),
            _ => skip(input, kind, 0),
        })?;
        while open.pop_if(|left| *left <= 0).is_some() {}
        if let Some(left) = open.last_mut() {
            *left -= 1;
        }
        open.push(children);
        if open.len() > MAX_DEPTH {
            return Err(Error::data(format_args!("a Parquet schema may have at most {MAX_DEPTH} levels of nesting")));
        }
    }
    Ok(())
}

fn fields(input: &mut Cursor, mut read: impl FnMut(&mut Cursor, i64, u8) -> Result<()>) -> Result<()> {
    let mut field = 0;
    loop {
        let [header] = input.array()?;
        field = match (header >> 4, header & 0xf) {
            (_, 0) => return Ok(()),
            (0, _) => i64::from(input.long()? as i16),
            (step, _) => field + i64::from(step),
        };
        read(input, field, header & 0xf)?;
    }
}

/// The length of the list that starts here, and the type of its items.
fn list(input: &mut Cursor) -> Result<(u64, u8)> {
    let [header] = input.array()?;
    let length = if header >> 4 == 0xf { input.unsigned()? } else { (header >> 4).into() };
    Ok((length, if matches!(header & 0xf, kind::TRUE | kind::FALSE) { kind::BYTE } else { header & 0xf }))
}

fn skip(input: &mut Cursor, kind: u8, depth: usize) -> Result<()> {
    match kind {
        kind::TRUE | kind::FALSE => Ok(()),
        kind::BYTE => input.take(1).map(drop),
        kind::I16..=kind::I64 => input.unsigned().map(drop),
        kind::DOUBLE => input.take(8).map(drop),
        kind::BINARY => input.unsigned().and_then(|length| input.take(length as usize)).map(drop),
        kind::LIST | kind::SET if depth < MAX_DEPTH => {
            let (length, kind) = list(input)?;
            (0..length).try_for_each(|_| skip(input, kind, depth + 1))
        }
        kind::STRUCT if depth < MAX_DEPTH => fields(input, |input, _, kind| skip(input, kind, depth + 1)),
        _ => Err(damaged("its footer cannot be read")),
    }
}

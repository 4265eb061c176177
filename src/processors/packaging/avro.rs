//! Joins Avro data files block by block, without decoding a record.

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde_json::Value as Json;

use super::{cut_off, read_array, read_bytes};
use crate::prelude::*;

const MAGIC: &[u8; 4] = b"Obj\x01";
const SCHEMA: &[u8] = b"avro.schema";
const CODEC: &[u8] = b"avro.codec";

choices!(pub MetadataStrategy {
    /// The bundle has the first file's metadata.
    First = "Use First Metadata",
    /// Leave out a file that gives one of the first file's keys another value.
    Common = "Keep Only Common Metadata",
    /// The bundle has no metadata.
    Ignore = "Ignore Metadata",
    /// Leave out a file that has any metadata which the first lacks.
    Same = "Do Not Merge Uncommon Metadata",
});

/// Writes one data file, and lists the FlowFiles that were left out because they do not agree with the first.
pub fn concatenate(files: &[FlowFile], strategy: MetadataStrategy, output: &mut ContentWriter) -> Result<Vec<usize>> {
    let (mut first, mut left_out) = (None::<Header>, Vec::new());
    for (index, file) in files.iter().enumerate() {
        let mut reader = file.content().reader()?;
        let header = Header::read(&mut reader)?;
        let marker = header.marker;
        let first = match &first {
            Some(first) if !first.admits(&header, strategy) => {
                left_out.push(index);
                continue;
            }
            Some(first) => first,
            None => {
                header.write(strategy, output)?;
                first.insert(header)
            }
        };
        while !reader.fill_buf()?.is_empty() {
            let (records, size) = (read_long(&mut reader)?, read_length(&mut reader)?);
            write_long(records, output)?;
            write_long(size as i64, output)?;
            io::copy(&mut reader.by_ref().take(size), output)?;
            if read_array(&mut reader)? != marker {
                return Err(Error::data("a block of the Avro data is damaged"));
            }
            output.write_all(&first.marker)?;
        }
    }
    Ok(left_out)
}

struct Header {
    metadata: BTreeMap<Vec<u8>, Vec<u8>>,
    schema: Json,
    marker: [u8; 16],
}

impl Header {
    fn read(reader: &mut impl Read) -> Result<Self> {
        if read_array(reader).ok() != Some(*MAGIC) {
            return Err(Error::data("it is not an Avro data file"));
        }
        let mut metadata = BTreeMap::new();
        while let count @ (..=-1 | 1..) = read_long(reader)? {
            if count < 0 {
                read_length(reader)?;
            }
            let mut field = || read_length(reader).and_then(|length| read_bytes(reader, length));
            for _ in 0..count.unsigned_abs() {
                metadata.insert(field()?, field()?);
            }
        }
        let schema = metadata.get(SCHEMA).and_then(|text| serde_json::from_slice(text).ok());
        let mut schema = schema.ok_or_else(|| Error::data("the Avro data file has no readable schema"))?;
        drop_docs(&mut schema);
        Ok(Self { metadata, schema, marker: read_array(reader)? })
    }

    fn codec(&self) -> &[u8] {
        self.metadata.get(CODEC).map_or(b"null", Vec::as_slice)
    }

    fn admits(&self, other: &Self, strategy: MetadataStrategy) -> bool {
        let agrees = |(key, value): (&Vec<u8>, &Vec<u8>)| match strategy {
            MetadataStrategy::First | MetadataStrategy::Ignore => true,
            MetadataStrategy::Common => self.metadata.get(key).is_none_or(|own| own == value),
            MetadataStrategy::Same => self.metadata.get(key) == Some(value),
        };
        self.schema == other.schema
            && self.codec() == other.codec()
            && other.metadata.iter().filter(|(key, _)| !is_reserved(key)).all(agrees)
    }

    fn write(&self, strategy: MetadataStrategy, output: &mut ContentWriter) -> io::Result<()> {
        let kept = || self.metadata.iter().filter(|(key, _)| strategy != MetadataStrategy::Ignore || is_reserved(key));
        output.write_all(MAGIC)?;
        write_long(kept().count() as i64, output)?;
        for field in kept().flat_map(|(key, value)| [key, value]) {
            write_long(field.len() as i64, output)?;
            output.write_all(field)?;
        }
        write_long(0, output)?;
        output.write_all(&self.marker)
    }
}

fn is_reserved(key: &[u8]) -> bool {
    key.starts_with(b"avro.")
}

/// Schemas that differ only in their documentation are equal.
fn drop_docs(schema: &mut Json) {
    match schema {
        Json::Object(members) => {
            members.remove("doc");
            members.values_mut().for_each(drop_docs);
        }
        Json::Array(items) => items.iter_mut().for_each(drop_docs),
        _ => {}
    }
}

fn read_long(reader: &mut impl Read) -> io::Result<i64> {
    let mut bits = 0;
    for shift in (0..64).step_by(7) {
        let [byte] = read_array(reader)?;
        bits |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((bits >> 1) as i64 ^ -((bits & 1) as i64));
        }
    }
    Err(cut_off())
}

fn read_length(reader: &mut impl Read) -> io::Result<u64> {
    read_long(reader)?.try_into().map_err(|_| cut_off())
}

fn write_long(number: i64, output: &mut ContentWriter) -> io::Result<()> {
    let mut bits = (number << 1 ^ number >> 63) as u64;
    while bits >= 0x80 {
        output.write_all(&[bits as u8 | 0x80])?;
        bits >>= 7;
    }
    output.write_all(&[bits as u8])
}

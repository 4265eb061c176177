//! Joins Avro data files block by block, without decoding a record.

use serde_json::Value as Json;

use crate::prelude::*;
use crate::record::avro::{Blocks, Header};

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
    let (mut first, mut left_out) = (None::<(Header, Json)>, Vec::new());
    for (index, file) in files.iter().enumerate() {
        let mut blocks = Blocks::open(file.content())?;
        let schema = schema_of(&blocks.header)?;
        let (bundle, _) = match &first {
            Some((header, own)) if *own != schema || !admits(header, &blocks.header, strategy)? => {
                left_out.push(index);
                continue;
            }
            Some(first) => first,
            None => {
                let mut header = blocks.header.clone();
                header.metadata.retain(|key, _| strategy != MetadataStrategy::Ignore || Header::is_reserved(key));
                header.write(output)?;
                first.insert((header, schema))
            }
        };
        while let Some((count, block)) = blocks.next_block()? {
            bundle.write_block(count, &block, output)?;
        }
    }
    Ok(left_out)
}

fn admits(first: &Header, other: &Header, strategy: MetadataStrategy) -> Result<bool> {
    let agrees = |(key, value): (&Text, &Vec<u8>)| match strategy {
        MetadataStrategy::First | MetadataStrategy::Ignore => true,
        MetadataStrategy::Common => first.metadata.get(key).is_none_or(|own| own == value),
        MetadataStrategy::Same => first.metadata.get(key) == Some(value),
    };
    Ok(first.codec()? == other.codec()?
        && other.metadata.iter().filter(|(key, _)| !Header::is_reserved(key)).all(agrees))
}

fn schema_of(header: &Header) -> Result<Json> {
    let schema = serde_json::from_str(&header.schema()?);
    let mut schema = schema.map_err(|_| Error::data("the Avro data file has no readable schema"))?;
    drop_docs(&mut schema);
    Ok(schema)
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

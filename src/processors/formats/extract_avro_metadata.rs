use sha2::Digest;

use super::avro_spec;
use crate::prelude::*;
use crate::record::avro::{Blocks, Layout, crc_64};

const TYPE: &str = "schema.type";
const NAME: &str = "schema.name";
const FINGERPRINT: &str = "schema.fingerprint";
const COUNT: &str = "item.count";

processor! {
    /// Puts what the header of an Avro data file says into attributes.
    ExtractAvroMetadata = avro_spec()
        .writes(TYPE, "Avro's word for the type of the items, such as `record`.")
        .writes(NAME, "The name of a record, an enum or a fixed. For any other type, the same word.")
        .writes(FINGERPRINT, "The fingerprint of the schema's canonical form, in hexadecimal.")
        .writes(COUNT, "The number of items, if they are counted.");
    properties {
        /// How the schema's fingerprint is made.
        algorithm: Algorithm = key("Fingerprint Algorithm").default("CRC-64-AVRO"),
        /// The metadata to copy to attributes, as keys between commas. `avro.schema` is the schema.
        keys: Option<Text> = key("Metadata Keys").non_empty(),
        /// Whether to go through the blocks and add up their items. Those in arrays and maps do not count.
        count: bool = key("Count Items").default("false"),
    }
    relationships {
        /// The FlowFile, with the attributes.
        SUCCESS = "success",
        /// The content is not a sound Avro data file.
        FAILURE = "failure",
    }
}

choices!(Algorithm {
    Crc64 = "CRC-64-AVRO",
    Md5 = "MD5",
    Sha256 = "SHA-256",
});

impl Processor for ExtractAvroMetadata {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        if let Some(mut file) = session.take() {
            let outcome = self.extract(&mut file);
            session.route_or_fail(file, outcome.map(|()| SUCCESS));
        }
        Ok(())
    }
}

impl ExtractAvroMetadata {
    fn extract(&self, file: &mut FlowFile) -> Result<()> {
        let mut blocks = Blocks::open(file.content())?;
        let layout = Layout::parse(&blocks.header.schema()?)?;
        let mut count = 0_usize;
        while self.count
            && let Some((items, _)) = blocks.next_block()?
        {
            count = count.saturating_add(items);
        }
        for key in self.keys.iter().flat_map(|keys| keys.split(',')).map(str::trim) {
            if let Some(value) = blocks.header.text(key) {
                file.set(key, &*value);
            }
        }
        let (form, (kind, name)) = (layout.canonical_form(), layout.type_and_name());
        let fingerprint = match self.algorithm {
            Algorithm::Crc64 => hex::encode(crc_64(form.as_bytes())),
            Algorithm::Md5 => hex::encode(md5::Md5::digest(form)),
            Algorithm::Sha256 => hex::encode(sha2::Sha256::digest(form)),
        };
        file.set(FINGERPRINT, fingerprint);
        file.set(TYPE, kind);
        file.set(NAME, name);
        if self.count {
            file.set(COUNT, count);
        }
        Ok(())
    }
}

use crate::component::records::{RECORD_COUNT, RecordSet};
use crate::prelude::*;
use crate::record::avro::AvroReader;
use crate::record::parquet::{Mapping, ParquetWriter};
use crate::record::{Record, RecordReader};
use crate::services::records::parquet::{BUNDLE, ParquetFormat};

processor! {
    /// Rewrites an Avro data file as a Parquet file, with lists in the standard three levels.
    ConvertAvroToParquet = spec("org.apache.nifi.processors.parquet")
        .bundle(BUNDLE)
        .needs_input()
        .pure()
        .writes(FILENAME, "The same, with the extension `.parquet`.")
        .writes(RECORD_COUNT, "How many records were written.");
    properties {
        format: ParquetFormat = group(),
    }
    relationships {
        /// The Parquet file.
        SUCCESS = "success",
        /// The content is not a sound Avro data file, or Parquet cannot hold its schema.
        FAILURE = "failure",
    }
}

impl Processor for ConvertAvroToParquet {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        if let Some(mut file) = session.take() {
            let outcome = self.convert(&mut file);
            session.route_or_fail(file, outcome.map(|()| SUCCESS));
        }
        Ok(())
    }
}

impl ConvertAvroToParquet {
    fn convert(&self, file: &mut FlowFile) -> Result<()> {
        let (mut reader, mut record) = (AvroReader::embedded(file.content())?, Record::default());
        let writing = self.format.writing(file.attributes(), Mapping::default())?;
        let mut records = RecordSet::new(ParquetWriter::new(reader.schema(), writing)?);
        while reader.read(&mut record)? {
            records.write(&record)?;
        }
        let count = records.count();
        file.set_content(records.finish()?.content);
        file.set(RECORD_COUNT, count);
        file.set(FILENAME, format!("{}.parquet", super::stem_and_extension(file).0));
        Ok(())
    }
}

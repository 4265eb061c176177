use super::avro_spec;
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME};
use crate::prelude::*;
use crate::record::avro::{FileWriter, Header, Items};

type Attribute = (Text, Text);

processor! {
    /// Splits an Avro data file into smaller ones, or into bare records. Each record keeps its bytes.
    SplitAvro = avro_spec()
        .writes(FRAGMENT_ID, "The same for all parts of one FlowFile.")
        .writes(FRAGMENT_INDEX, "The part's position, from 0.")
        .writes(FRAGMENT_COUNT, "The number of parts.")
        .writes(SEGMENT_ORIGINAL_FILENAME, "The `filename` of the FlowFile that was split.");
    properties {
        /// Where the file is cut.
        _strategy: Strategy = key("Split Strategy").default("Record"),
        /// The most records in a part.
        size: NonZeroU32 = key("Output Size").default("1"),
        /// What a part is.
        output: Output = key("Output Strategy").default("Datafile"),
        /// Whether the file's metadata goes into each part's header or, for bare records, its attributes.
        keep_metadata: bool = key("Transfer Metadata").default("true"),
    }
    relationships {
        /// The FlowFile that was split.
        ORIGINAL = "original",
        /// The parts.
        SPLIT = "split",
        /// The content is not a sound Avro data file.
        FAILURE = "failure",
    }
}

choices!(Strategy {
    /// Between records.
    Record = "Record",
});

choices!(Output {
    /// A data file with the same schema and codec.
    DataFile = "Datafile",
    /// Records with no header.
    Bare = "Bare Record",
});

impl Processor for SplitAvro {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.split(&file) {
            Ok((parts, metadata)) => {
                let fragments = Fragments::new(&file, parts.len());
                let fragments =
                    metadata.into_iter().fold(fragments, |fragments, (key, value)| fragments.with(key, value));
                for (index, part) in parts.into_iter().enumerate() {
                    session.route(fragments.part(index, part), SPLIT);
                }
                session.route(fragments.mark(file), ORIGINAL);
            }
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

impl SplitAvro {
    /// The parts, and the attributes that they all get.
    fn split(&self, file: &FlowFile) -> Result<(Vec<Content>, Vec<Attribute>)> {
        let mut items = Items::of_file(file.content())?;
        let (mut header, mut attributes) = (items.header().cloned(), Vec::new());
        if let Some(header) = header.as_mut().filter(|_| !self.keep_metadata) {
            header.metadata.retain(|key, _| Header::is_reserved(key));
        }
        if let Some(header) = header.take_if(|_| self.output == Output::Bare).filter(|_| self.keep_metadata) {
            attributes
                .extend(header.metadata.into_iter().map(|(key, value)| (key, String::from_utf8_lossy(&value).into())));
        }
        let mut parts = Vec::new();
        loop {
            let (mut part, mut count) = (FileWriter::new(header.clone())?, 0);
            while count < self.size.get()
                && let Some((_, bytes)) = items.next_plain()?
            {
                part.add(|out| Ok(out.write_all(bytes)?))?;
                count += 1;
            }
            if count == 0 {
                return Ok((parts, attributes));
            }
            parts.push(part.finish()?);
        }
    }
}

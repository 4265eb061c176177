use crate::component::records::{Finished, RECORD_COUNT, RecordIo, RecordSet, each_record};
use crate::component::{AttributeStrategy, Bin, Bins, Closed, Closing, FRAGMENT_COUNT, FRAGMENT_ID, Fill};
use crate::prelude::*;
use crate::record::RecordReader;

processor! {
    /// Gathers the records of many FlowFiles in bins, and writes each bin as one FlowFile.
    ///
    /// A FlowFile is never divided, so a bin can pass its maximum. When the input of a run ends, every bin is merged as
    /// if it had grown too old.
    MergeRecord = spec(STANDARD)
        .needs_input()
        .writes(RECORD_COUNT, "How many records the bin held.")
        .writes(MIME_TYPE, "The writer's media type.")
        .writes("merge.count", "How many FlowFiles the bin held.")
        .writes("merge.bin.age", "The bin's age in milliseconds.")
        .writes("merge.completion.reason", "Which limit the bin reached.")
        .writes("merge.uuid", "On each original: the `uuid` of the merged FlowFile.");
    properties {
        records: RecordIo = group(),
        /// What decides which FlowFiles belong together.
        strategy: Strategy = key("Merge Strategy").formerly("merge-strategy").default("Bin-Packing Algorithm"),
        /// Names an attribute. Only FlowFiles that agree on its value share a bin.
        correlation: Option<Text> = key("Correlation Attribute Name").formerly("correlation-attribute-name").non_empty(),
        /// Which attributes the merged FlowFile inherits.
        attributes: AttributeStrategy = key("Attribute Strategy").default("Keep Only Common Attributes"),
        /// The fewest records in a bin.
        min_records: Env<NonZeroU32> = key("Minimum Number of Records").formerly("min-records").default("1"),
        /// A bin with this many records takes no more.
        max_records: Env<NonZeroU32> = key("Maximum Number of Records").formerly("max-records").default("1000"),
        /// The least that a bin's records come to, as they are written.
        min_size: DataSize = key("Minimum Bin Size").formerly("min-bin-size").default("0 B"),
        /// A bin of this size takes no more.
        max_size: Option<DataSize> = key("Maximum Bin Size").formerly("max-bin-size"),
        /// A bin of this age is merged, however little it holds.
        max_age: Option<Duration> = key("Max Bin Age").formerly("max-bin-age"),
        /// With more bins than this, the oldest is merged.
        max_bins: NonZeroU32 = key("Maximum Number of Bins").formerly("max.bin.count").default("10"),
    }
    relationships {
        /// A FlowFile for each bin.
        MERGED = "merged",
        /// The FlowFiles whose records were merged.
        ORIGINAL = "original",
        /// All the FlowFiles of a bin in which a record could not be read or written, or whose fragments do not add up.
        FAILURE = "failure",
    }
    state {
        bins: Mutex<Bins<RecordBin>>,
    }
}

choices!(Strategy {
    /// Fill bins with FlowFiles of one schema, up to the limits on count and size.
    BinPack = "Bin-Packing Algorithm",
    /// Put together the `fragment.count` FlowFiles of each `fragment.identifier`, in the order in which they came.
    Defragment = "Defragment",
});

struct RecordBin {
    files: Vec<Held>,
    /// What has been written, or why the bin has failed.
    records: Result<RecordSet>,
    /// How many FlowFiles the fragments say that there are.
    fragments: Option<usize>,
    fill: Fill,
}

impl Bin for RecordBin {
    fn fill(&self) -> Fill {
        self.fill
    }
}

impl Processor for MergeRecord {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.bins = Mutex::new(Bins::new(self.max_bins.get() as usize, self.max_age));
        let crossed = || Cause::invalid("it is greater than the maximum", "lower it, or raise the maximum");
        if *self.min_records > *self.max_records {
            config.report(Some("Minimum Number of Records"), crossed());
        }
        if self.max_size.is_some_and(|max_size| self.min_size.0 > max_size.0) {
            config.report(Some("Minimum Bin Size"), crossed());
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut bins = self.bins.lock();
        while let Some(file) = session.take() {
            let reader = match self.records.reader.open(&file) {
                Ok(reader) => reader,
                Err(error) => {
                    session.fail(file, error);
                    continue;
                }
            };
            let (group, file) = (self.group(&file, &*reader), session.hold(file));
            let session = &*session;
            let offer = |bin: &mut RecordBin, (file, reader)| {
                self.add(bin, file, reader, session);
                None
            };
            bins.place(&group, (file, reader), session.now(), offer, |(file, reader)| self.open(file, reader, session));
            bins.evict_excess();
        }
        bins.due(session).into_iter().try_for_each(|closed| self.merge(closed, session))
    }
}

impl MergeRecord {
    fn group(&self, file: &FlowFile, reader: &dyn RecordReader) -> Option<Text> {
        if self.strategy == Strategy::Defragment {
            return file.attributes().text(FRAGMENT_ID).cloned();
        }
        let schema = reader.schema().to_avro_text();
        let correlation = self.correlation.as_ref().and_then(|name| file.get(name));
        Some(correlation.map(|value| format!("{schema}{value}").into()).unwrap_or(schema))
    }

    fn open(&self, file: Held, reader: Box<dyn RecordReader>, session: &Session) -> RecordBin {
        let records = self.records.writer.open(file.attributes(), reader.schema());
        let mut bin = RecordBin { files: Vec::new(), records, fragments: None, fill: Fill::Full };
        self.add(&mut bin, file, reader, session);
        bin
    }

    /// A bin that fails counts as full, so that it takes no more FlowFiles with it.
    fn add(&self, bin: &mut RecordBin, file: Held, mut reader: Box<dyn RecordReader>, session: &Session) {
        if let Ok(records) = &mut bin.records {
            let copied = each_record(session, &mut *reader, |record| records.write(record));
            let fill = copied.and_then(|_| match self.strategy {
                Strategy::BinPack => Ok(self.fill_of(records)),
                Strategy::Defragment => {
                    let count = *bin.fragments.insert(fragment_count(&file, bin.fragments)?);
                    Ok(if bin.files.len() + 1 >= count { Fill::Full } else { Fill::Short })
                }
            });
            bin.fill = fill.unwrap_or_else(|error| {
                bin.records = Err(error);
                Fill::Full
            });
        }
        bin.files.push(file);
    }

    fn fill_of(&self, records: &RecordSet) -> Fill {
        let (count, size) = (records.count(), records.size());
        if count < self.min_records.get().into() || size < self.min_size.0 {
            Fill::Short
        } else if count >= self.max_records.get().into() || self.max_size.is_some_and(|max_size| size >= max_size.0) {
            Fill::Full
        } else {
            Fill::Enough
        }
    }

    fn merge(&self, Closed { bin, why, opened }: Closed<RecordBin>, session: &mut Session) -> Result<()> {
        let files: Vec<_> = bin.files.into_iter().map(|file| session.resume(file)).collect();
        let count = files.len();
        let finished = bin.records.and_then(|records| match bin.fragments {
            Some(expected) if expected != count => Err(Error::data(format_args!("{FRAGMENT_COUNT} is {expected}"))),
            _ => Finished::of(records),
        });
        let records = match finished {
            Ok(records) => records,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(cause) => {
                session.log_about(Level::Error, &files[count - 1], format_args!("its bin of {count} failed: {cause}"));
                files.into_iter().for_each(|file| session.route(file, FAILURE));
                return Ok(());
            }
        };
        session.count(Text::new_static("Records Merged"), records.count as i64);
        let reason = match (why, bin.fill) {
            (Closing::Filled, Fill::Full) => "Bin is full",
            (Closing::Filled, _) => "Bin is full enough",
            (Closing::Aged, _) => "Bin has reached Max Bin Age",
            (Closing::Evicted, _) => "Maximum number of bins has been exceeded",
        };
        let merged = records
            .fill(FlowFile::join(&files, self.attributes.merge(&files), Content::default()))
            .with("merge.count", count)
            .with("merge.bin.age", session.now().as_millisecond() - opened.as_millisecond())
            .with("merge.completion.reason", reason);
        let uuid = merged.uuid();
        session.route(merged, MERGED);
        files.into_iter().for_each(|file| session.route(file.with("merge.uuid", &uuid), ORIGINAL));
        Ok(())
    }
}

/// The first fragment must give the count. A later one may leave it out, but must not give another.
fn fragment_count(file: &FlowFile, known: Option<usize>) -> Result<usize> {
    let Some(text) = file.get(FRAGMENT_COUNT) else {
        return known.ok_or_else(|| Error::data(format_args!("it has no {FRAGMENT_COUNT}")));
    };
    match (text.parse(), known) {
        (Err(_), _) => Err(Error::data(format_args!("{FRAGMENT_COUNT} {text:.40?} is not a count"))),
        (Ok(count), Some(known)) if count != known => {
            Err(Error::data(format_args!("{FRAGMENT_COUNT} is {count}, but an earlier fragment has {known}")))
        }
        (Ok(count), _) => Ok(count),
    }
}

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};

use super::avro::{self, MetadataStrategy};
use super::entry::name_of;
use super::flowfile_package::Version;
use super::merge_bin::{Limits, MergeBin};
use super::{Effort, OCTET_STREAM, tar, zip};
use crate::component::{
    AttributeStrategy, Bins, Closed, Condition, FRAGMENT_ID, FRAGMENT_INDEX, SEGMENT_ORIGINAL_FILENAME, file_facts,
};
use crate::prelude::*;

const STRATEGY: &str = "Merge Strategy";
const FORMAT: &str = "Merge Format";
const DELIMITERS: &str = "Delimiter Strategy";
const TERMINATION: &str = "Bin Termination Check";
const MERGE_UUID: Text = Text::new_static("merge.uuid");

processor! {
    /// Gathers FlowFiles in bins, and merges each bin into one FlowFile.
    ///
    /// When the input of a run ends, every bin is merged as if it had grown too old.
    ///
    /// Unlike NiFi, `tar.permissions` is read as the octal number that it is, and the Tar Modified Time may have the
    /// form in which GetFile writes it. An archive's entry never has a leading `/`, and a name with `..` in its path
    /// fails the bin.
    MergeContent = spec(STANDARD)
        .needs_input()
        .writes(FILENAME, "A lone FlowFile's name, or `segment.original.filename`, or a number; and the format's ending.")
        .writes(MIME_TYPE, "The format's type. A concatenation keeps the type that all of its parts have.")
        .writes("merge.count", "How many FlowFiles the bin held.")
        .writes("merge.bin.age", "The bin's age in milliseconds.")
        .writes("merge.reason", "Which limit the bin reached.")
        .writes("merge.uuid", "On each original: the `uuid` of its bundle.");
    properties {
        /// What decides which FlowFiles belong together.
        strategy: Strategy = key(STRATEGY).default("Bin-Packing Algorithm"),
        /// How the contents are put together.
        format: Format = key(FORMAT).default("Binary Concatenation"),
        /// Which attributes the bundle inherits.
        attributes: AttributeStrategy = key("Attribute Strategy").default("Keep Only Common Attributes"),
        /// What becomes of the metadata of Avro files.
        metadata: MetadataStrategy = key("Metadata Strategy")
            .formerly("mergecontent-metadata-strategy")
            .default("Do Not Merge Uncommon Metadata")
            .depends_on(FORMAT, [Format::Avro]),
        packing: Packing = group().depends_on(STRATEGY, [Strategy::BinPack]),
        /// A bin of this age is merged, however little it holds. At least one second.
        max_age: Option<Duration> = key("Max Bin Age").check(at_least_a_second),
        /// With more bins than this, the oldest is merged.
        max_bins: NonZeroU32 = key("Maximum Number of Bins").formerly("Maximum number of Bins").default("5"),
        /// What the Header, Footer and Demarcator hold.
        delimiter_source: DelimiterSource = key(DELIMITERS).default("Do Not Use Delimiters").depends_on(FORMAT, [Format::Concatenation]),
        delimiters: Delimiters = group().depends_on(DELIMITERS, [DelimiterSource::File, DelimiterSource::Text]),
        /// From 1, the fastest, to 9, the smallest. 0 is taken as 1.
        level: Effort = key("Compression Level").default("1").depends_on(FORMAT, [Format::Zip]),
        /// Whether an entry's name starts with the FlowFile's `path`.
        keep_path: bool = key("Keep Path").default("false").depends_on(FORMAT, [Format::Tar, Format::Zip]),
        /// An entry's time, in ISO 8601. Where it gives none, the present is used.
        tar_time: Expr<Text> = key("Tar Modified Time").default("${file.lastModifiedTime}").non_empty().depends_on(FORMAT, [Format::Tar]),
    }
    relationships {
        /// The bundles.
        MERGED = "merged",
        /// The FlowFiles that went into a bundle.
        ORIGINAL = "original",
        /// FlowFiles that could not be merged, such as an incomplete set of fragments.
        FAILURE = "failure",
    }
    state {
        limits: Limits,
        bins: Mutex<Bins<MergeBin>>,
    }
}

properties!(Packing {
    /// Names an attribute. Only FlowFiles that agree on its value share a bin.
    correlation: Option<Expr<Text>> = key("Correlation Attribute Name").non_empty(),
    /// The fewest FlowFiles in a bundle.
    min_entries: NonZeroU32 = key("Minimum Number of Entries").default("1"),
    /// The most FlowFiles in a bundle.
    max_entries: NonZeroU32 = key("Maximum Number of Entries").default("1000"),
    /// The least content in a bundle.
    min_size: DataSize = key("Minimum Group Size").default("0 B"),
    /// The most content in a bundle. A larger FlowFile is merged alone.
    max_size: Option<DataSize> = key("Maximum Group Size"),
    /// A condition. A FlowFile that meets it ends its bin.
    termination: Option<Condition> = key(TERMINATION),
    /// Where a FlowFile that ends a bin goes.
    insertion: Insertion = key("FlowFile Insertion Strategy").default("Last in Bin").depends_on_any(TERMINATION),
});

properties!(Delimiters {
    /// Goes before the first content. Expressions here and in the next two see the bin's first FlowFile.
    header: Option<Expr<Text>> = key("Header").formerly("Header File").non_empty(),
    /// Goes after the last content.
    footer: Option<Expr<Text>> = key("Footer").formerly("Footer File").non_empty(),
    /// Goes between each two contents.
    demarcator: Option<Expr<Text>> = key("Demarcator").formerly("Demarcator File").non_empty(),
});

choices!(Strategy {
    /// Fill bins up to the limits on count and size.
    BinPack = "Bin-Packing Algorithm",
    /// Put the parts of a split together again, by their `fragment.*` attributes.
    Defragment = "Defragment",
});

choices!(Format {
    Tar = "TAR",
    Zip = "ZIP",
    StreamV3 = "FlowFile Stream, v3",
    StreamV2 = "FlowFile Stream, v2",
    TarV1 = "FlowFile Tar, v1",
    Concatenation = "Binary Concatenation",
    Avro = "Avro",
});

choices!(DelimiterSource {
    /// The name of a file that holds the delimiter.
    File = "Filename",
    /// The delimiter itself.
    Text = "Text",
    /// Nothing that is used.
    None = "Do Not Use Delimiters",
});

choices!(Insertion {
    /// At the end of the bin.
    Last = "Last in Bin",
    /// At the start of the next bin.
    First = "First in New Bin",
    /// Into a bundle of its own.
    Alone = "Isolated",
});

fn at_least_a_second(text: &str) -> Result<(), Cause> {
    if Duration::parse(text)?.as_secs() > 0 { Ok(()) } else { Err(Cause::malformed(text, "a second or more")) }
}

impl Processor for MergeContent {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let Packing { min_entries, max_entries, min_size, max_size, .. } = self.packing;
        self.limits = Limits {
            min_entries: min_entries.get() as usize,
            max_entries: max_entries.get() as usize,
            min_size: min_size.0,
            max_size: max_size.map_or(u64::MAX, |size| size.0),
        };
        self.bins = Mutex::new(Bins::new(self.max_bins.get() as usize, self.max_age));
        let crossed = || Cause::invalid("it is greater than the maximum", "lower it, or raise the maximum");
        if min_entries > max_entries {
            config.report(Some("Minimum Number of Entries"), crossed());
        }
        if self.limits.min_size > self.limits.max_size {
            config.report(Some("Minimum Group Size"), crossed());
        }
        let Delimiters { header, footer, demarcator } = &self.delimiters;
        for (property, value) in [("Header", header), ("Footer", footer), ("Demarcator", demarcator)] {
            if self.delimiter_source == DelimiterSource::File
                && let Some(path) = value.as_ref().and_then(Expr::constant)
                && !Path::new(path).exists()
            {
                let fix = "create it or, if this is the delimiter itself, set the Delimiter Strategy to Text";
                config.report(Some(property), Cause::environment(format!("there is no file {path:?}"), fix));
            }
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut bins, now) = (self.bins.lock(), session.now());
        let mut set = None;
        while let Some(file) = session.take() {
            if self.strategy == Strategy::BinPack {
                self.pack(file, &mut bins, now, session);
            } else if file.get(FRAGMENT_INDEX).is_none_or(str::is_empty) {
                session.fail(file, format_args!("cannot defragment: it has no {FRAGMENT_INDEX}"));
            } else {
                let id = file.attributes().text(FRAGMENT_ID);
                if id != set.as_ref() {
                    set = id.cloned();
                }
                bins.place(&set, session.hold(file), now, MergeBin::offer_fragment, MergeBin::of_fragment);
            }
        }
        for closed in bins.due(session) {
            self.merge(closed, session);
        }
        Ok(())
    }
}

/// What a format made of a bin.
struct Bundle {
    content: Content,
    /// The places in the bin of the FlowFiles that it does not hold.
    left_out: Vec<usize>,
}

impl MergeContent {
    fn pack(&self, file: FlowFile, bins: &mut Bins<MergeBin>, now: Timestamp, session: &mut Session) {
        let (group, terminates) = match self.classify(&file) {
            Ok(class) => class,
            Err(cause) => return session.fail(file, cause),
        };
        let file = session.hold(file);
        let open = |file| MergeBin::of(file, self.limits, terminates && self.packing.insertion != Insertion::First);
        if file.size() > self.limits.max_size {
            bins.add_closed(open(file), now);
        } else if terminates && self.packing.insertion != Insertion::Last {
            if let Some(bin) = bins.close_oldest_of(&group) {
                bin.terminated = true;
            }
            bins.place(&group, file, now, |_, file| Some(file), open);
        } else {
            bins.place(&group, file, now, |bin, file| bin.offer(file, terminates), open);
        }
    }

    /// The FlowFile's group, and whether it ends a bin.
    fn classify(&self, file: &FlowFile) -> Result<(Option<Text>, bool)> {
        let Packing { correlation, termination, .. } = &self.packing;
        let name = correlation.as_ref().map(|name| name.eval_with(file)).transpose()?;
        let terminates = termination.as_ref().map_or(Ok(false), |check| check.holds(file))?;
        Ok((name.and_then(|name| file.attributes().text(&name).cloned()), terminates))
    }

    fn merge(&self, Closed { mut bin, why, opened }: Closed<MergeBin>, session: &mut Session) {
        let (reason, now) = (bin.reason(why), session.now());
        let ordered = if self.strategy == Strategy::Defragment { bin.order_fragments() } else { Ok(()) };
        let files = bin.resume(session);
        let Bundle { content, left_out } = match ordered.and_then(|()| self.bundle(&files, now)) {
            Ok(bundle) => bundle,
            Err(cause) => {
                let count = files.len();
                session.log_about(Level::Error, &files[0], format_args!("its bin of {count} failed: {cause}"));
                return files.into_iter().for_each(|file| session.route(file, FAILURE));
            }
        };
        let bundle = FlowFile::join(&files, self.describe(&files), content)
            .with("merge.count", files.len())
            .with("merge.bin.age", now.as_millisecond() - opened.as_millisecond())
            .with("merge.reason", reason);
        let uuid = bundle.uuid();
        session.reserve(files.len() + 1);
        session.route(bundle, MERGED);
        for index in left_out {
            let cause = match self.format {
                Format::Avro => "its schema, codec or metadata differs from that of the first in its bin",
                _ => "another entry of the archive has its name",
            };
            session.fail(files[index].copy(), cause);
        }
        let is_seen = session.is_seen(ORIGINAL);
        for mut file in files {
            if is_seen {
                file.set(MERGE_UUID, &uuid);
            }
            session.route(file, ORIGINAL);
        }
    }

    fn describe(&self, files: &[FlowFile]) -> Attributes {
        let mut attributes = self.attributes.merge(files);
        let name = if files.len() == 1 { FILENAME } else { SEGMENT_ORIGINAL_FILENAME };
        let name = files[0].attributes().text(name).cloned().unwrap_or_else(fresh_name);
        let named = |ending| format!("{name}{ending}");
        let (name, mime_type) = match self.format {
            Format::Tar => (named(".tar"), "application/tar"),
            Format::Zip => (named(".zip"), "application/zip"),
            Format::StreamV3 => (named(".pkg"), Version::V3.mime_type()),
            Format::StreamV2 => (named(".pkg"), Version::V2.mime_type()),
            Format::TarV1 => (named(".pkg"), Version::V1.mime_type()),
            Format::Avro => {
                (attributes.get(FILENAME).map_or_else(|| fresh_name().into(), String::from), "application/avro-binary")
            }
            Format::Concatenation => {
                let shared = |_: &&str| {
                    self.attributes == AttributeStrategy::Common
                        || files.iter().all(|file| file.get(MIME_TYPE).is_some())
                };
                (named(""), attributes.get(MIME_TYPE).filter(shared).unwrap_or(OCTET_STREAM))
            }
        };
        attributes.extend([(MIME_TYPE, Text::new(mime_type)), (FILENAME, name.into())]);
        attributes
    }

    fn bundle(&self, files: &[FlowFile], now: Timestamp) -> Result<Bundle> {
        let mut writer = ContentWriter::with_capacity(files.iter().map(|file| file.size() + 1).sum());
        let (output, mut left_out) = (&mut writer, Vec::new());
        match self.format {
            Format::Concatenation => self.concatenate(files, output)?,
            Format::Tar => self.tar(files, now, output)?,
            Format::Zip => left_out = zip::pack(files, self.keep_path, self.level.0, now, output)?,
            Format::StreamV3 => Version::V3.pack(files, now, output)?,
            Format::StreamV2 => Version::V2.pack(files, now, output)?,
            Format::TarV1 => Version::V1.pack(files, now, output)?,
            Format::Avro => left_out = avro::concatenate(files, self.metadata, output)?,
        }
        Ok(Bundle { content: writer.finish()?, left_out })
    }

    fn concatenate(&self, files: &[FlowFile], output: &mut ContentWriter) -> Result<()> {
        let bytes =
            |delimiter: &Option<Expr<Text>>| match delimiter.as_ref().map(|text| text.eval(&files[0])).transpose()? {
                Some(path) if self.delimiter_source == DelimiterSource::File => {
                    std::fs::read(&path).map_err(Error::at(path.as_ref()))
                }
                text => Ok(text.unwrap_or_default().as_bytes().to_vec()),
            };
        let demarcator = bytes(&self.delimiters.demarcator)?;
        output.write_all(&bytes(&self.delimiters.header)?)?;
        files[0].content().copy_to(output)?;
        for file in &files[1..] {
            output.write_all(&demarcator)?;
            file.content().copy_to(output)?;
        }
        Ok(output.write_all(&bytes(&self.delimiters.footer)?)?)
    }

    fn tar(&self, files: &[FlowFile], now: Timestamp, output: &mut ContentWriter) -> Result<()> {
        let mut archive = ::tar::Builder::new(output);
        for file in files {
            let mode = file.get("tar.permissions").and_then(file_facts::parse_mode).unwrap_or(tar::DEFAULT_MODE);
            let modified = file_facts::parse_time(&self.tar_time.eval(file)?).unwrap_or(now);
            tar::append(&mut archive, &name_of(file, self.keep_path)?, mode, modified, file.content())?;
        }
        Ok(archive.finish()?)
    }
}

/// The time in nanoseconds, made to differ from call to call however coarse the clock is.
fn fresh_name() -> Text {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_max(Timestamp::now().as_nanosecond() as i64, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed).into_text()
}

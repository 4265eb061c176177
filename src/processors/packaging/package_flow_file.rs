use super::flowfile_package::Version;
use crate::component::AttributeStrategy;
use crate::prelude::*;

processor! {
    /// Puts waiting FlowFiles, with their attributes, into a FlowFile stream of version 3. UnpackContent restores them.
    PackageFlowFile = spec(STANDARD).needs_input().writes(MIME_TYPE, "`application/flowfile-v3`.");
    properties {
        /// The most FlowFiles in one package, up to 10000.
        most: NonZeroU32 = key("Maximum Batch Size").formerly("max-batch-size").default("1").check(at_most_ten_thousand),
        /// The most content in one package. A larger FlowFile is packaged alone.
        max_size: DataSize = key("Maximum Batch Content Size").default("1 GB"),
    }
    relationships {
        /// The packages.
        SUCCESS = "success",
        /// The FlowFiles that went into a package.
        ORIGINAL = "original",
    }
}

fn at_most_ten_thousand(text: &str) -> Result<(), Cause> {
    if u32::parse(text)? <= 10_000 { Ok(()) } else { Err(Cause::malformed(text, "a number from 1 to 10000")) }
}

impl Processor for PackageFlowFile {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut files, mut size) = (Vec::new(), 0);
        while files.len() < self.most.get() as usize
            && let Some(file) = session.take()
        {
            size += file.size();
            if size > self.max_size.0 && !files.is_empty() {
                session.put_back(file);
                break;
            }
            files.push(file);
        }
        if !files.is_empty() {
            let content = Content::write(|output| Version::V3.pack(&files, session.now(), output))?;
            let package = FlowFile::join(&files, AttributeStrategy::Common.merge(&files), content);
            session.route(package.with(MIME_TYPE, Version::V3.mime_type()), SUCCESS);
            files.into_iter().for_each(|file| session.route(file, ORIGINAL));
        }
        Ok(())
    }
}

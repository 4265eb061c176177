use super::Effort;
use super::recompress::{Format, LEVELLED, recompress};
use crate::prelude::*;

const INPUT: &str = "Input Compression Strategy";
const OUTPUT: &str = "Output Compression Strategy";

processor! {
    /// Decompresses the content, compresses it, or does both in one pass.
    ///
    /// Unlike NiFi, it fails content that expands to more than 1 GB plus 2000 times its size.
    ModifyCompression = spec("org.apache.nifi.processors.compress")
        .bundle("nifi-compress-nar")
        .needs_input()
        .pure()
        .writes(MIME_TYPE, "The output format's type. It is removed if the output is not compressed.");
    properties {
        /// The format that the content has: any but `snappy-hadoop`.
        input: Format = key(INPUT).default("no compression"),
        /// The format that the content gets: any but `use mime.type attribute`.
        output: Format = key(OUTPUT).default("no compression"),
        /// From 0, the fastest, to 9, the smallest.
        level: Effort = key("Output Compression Level").default("1").depends_on(OUTPUT, LEVELLED),
        /// What becomes of the `filename`.
        naming: Naming = key("Output Filename Strategy").default("UPDATED"),
        /// Where a FlowFile goes, unchanged, if its `mime.type` names no format.
        unknown: Unknown = key("Unknown MIME Type Routing").default("failure").depends_on(INPUT, [Format::ByMimeType]),
    }
    relationships {
        /// The result.
        SUCCESS = "success",
        /// FlowFiles that are not in the input format.
        FAILURE = "failure",
    }
}

choices!(Naming {
    /// It stays.
    Original = "ORIGINAL" shown "Original",
    /// It loses the input format's ending, and gains the output format's.
    Updated = "UPDATED" shown "Updated",
});

choices!(Unknown {
    Success = "success",
    Failure = "failure",
});

impl Processor for ModifyCompression {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        config.accept(Some(INPUT), self.input.check_readable());
        if self.output == Format::ByMimeType {
            config.report(
                Some(OUTPUT),
                Cause::invalid("the output's format cannot come from mime.type", "name the format"),
            );
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.modify(&mut file);
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl ModifyCompression {
    fn modify(&self, file: &mut FlowFile) -> Result<()> {
        let (from, to) = (self.input.codec(file)?, self.output.codec(file)?);
        match self.unknown {
            _ if from.is_some() || self.input == Format::None => {
                recompress(file, from, to, self.level, self.naming == Naming::Updated)
            }
            Unknown::Success => Ok(()),
            Unknown::Failure => Err(Error::data("its mime.type names no compression format")),
        }
    }
}

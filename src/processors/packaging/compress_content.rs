use super::Effort;
use super::recompress::{Format, LEVELLED, recompress};
use crate::component::Choice;
use crate::prelude::*;

const MODE: &str = "Mode";
const FORMAT: &str = "Compression Format";

processor! {
    /// Compresses or decompresses the content.
    ///
    /// Unlike NiFi, it fails content that expands to more than 1 GB plus 2000 times its size.
    CompressContent = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(MIME_TYPE, "The format's type after compressing. Decompressing removes it.");
    properties {
        /// Which way to go.
        mode: Mode = key(MODE).default("compress"),
        /// The format. A FlowFile whose `mime.type` is asked for, and names none, passes unchanged.
        format: OwnFormat = key(FORMAT).default("use mime.type attribute"),
        /// From 0, the fastest, to 9, the smallest.
        level: Effort = key("Compression Level").default("1").depends_on(FORMAT, LEVELLED).depends_on(MODE, [Mode::Compress]),
        /// Whether to add the format's ending to the `filename`, or take it off.
        rename: bool = key("Update Filename").default("false"),
    }
    relationships {
        /// The result.
        SUCCESS = "success",
        /// FlowFiles that are not in the format, or lack a `mime.type` that is needed.
        FAILURE = "failure",
    }
}

choices!(Mode {
    Compress = "compress",
    Decompress = "decompress",
});

/// This processor spells one of the formats in its own way, and lacks another.
struct OwnFormat(Format);

impl Value for OwnFormat {
    fn parse(text: &str) -> Result<Self, Cause> {
        if !Self::choices().iter().any(|choice| choice.value == text) {
            return Err(Cause::NotAChoice { value: text.into(), choices: Self::choices() });
        }
        Format::parse(&text.replace("snappy framed", "snappy-framed")).map(Self)
    }

    fn choices() -> Vec<Choice> {
        let respell = |choice: Choice| {
            let value = Text::from(choice.value.replace("snappy-framed", "snappy framed"));
            Choice { shown: value.clone(), value, ..choice }
        };
        Format::choices().into_iter().filter(|choice| choice.value != Format::None.into_text()).map(respell).collect()
    }
}

impl Processor for CompressContent {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.mode == Mode::Decompress { self.format.0.check_readable() } else { Ok(()) }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.format.0.codec(&file).and_then(|codec| match (codec, self.mode) {
            (None, _) => Ok(()),
            (_, Mode::Compress) => recompress(&mut file, None, codec, self.level, self.rename),
            (_, Mode::Decompress) => recompress(&mut file, codec, None, self.level, self.rename),
        });
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

use std::sync::LazyLock;

use super::mime::{HEAD_SIZE, Types, text};
use crate::component::Resource;
use crate::prelude::*;

const STRATEGY: &str = "Config Strategy";
const CUSTOM: &str = "Custom MIME Configuration";
const EXTENSION: &str = "mime.extension";
const CHARSET: &str = "mime.charset";

static PRESET: LazyLock<Types> = LazyLock::new(Types::built_in);

processor! {
    /// Tells the MIME type from the first 64 KB of the content, and from the `filename`.
    ///
    /// The built-in types are those of Apache Tika, with NiFi's additions.
    ///
    /// Unlike NiFi, it does not guess among national character sets: text that is not Unicode is called ISO-8859-1,
    /// ISO-8859-15 or windows-1252. A custom configuration that is no `mime-info` document is refused.
    IdentifyMimeType = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(MIME_TYPE, "The type, or `application/octet-stream`.")
        .writes(EXTENSION, "The type's usual ending, with its dot.")
        .writes(CHARSET, "For a `text/` type, the likely character set.");
    properties {
        /// Whether the `filename` may narrow down what the content gave.
        use_filename: bool = key("Use Filename In Detection").formerly("use-filename-in-detection").default("true"),
        /// Which types are known.
        strategy: Strategy = key(STRATEGY).formerly("config-strategy").default("Preset"),
        /// Types in Tika's `mime-info` XML, or the path of a file that holds them.
        _custom: Option<Text> = key(CUSTOM)
            .formerly("config-file")
            .formerly("config-body")
            .required()
            .depends_on(STRATEGY, [Strategy::Replace, Strategy::Merge]),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
    state {
        types: Option<Types>,
    }
}

choices!(Strategy {
    /// The built-in ones.
    Preset = "Preset",
    /// Only the custom ones.
    Replace = "Replace",
    /// Both.
    Merge = "Merge",
});

impl Processor for IdentifyMimeType {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        // Before there was a strategy, custom types replaced the built-in ones.
        let is_old = config.written(STRATEGY).is_none() && !config.configuration().properties.contains_key(CUSTOM);
        if let Some(custom) = config.text(CUSTOM).filter(|_| is_old || self.strategy != Strategy::Preset) {
            let types = Types::parse(&Resource::parse(&custom)?.load()?)
                .map(|types| if self.strategy == Strategy::Merge { types.and_built_in() } else { types });
            self.types =
                config.accept(Some(CUSTOM), types.map_err(|cause| Cause::invalid(cause, "correct the document")));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let types = self.types.as_ref().unwrap_or_else(|| &PRESET);
        let head = file.content().slice(0..file.size().min(HEAD_SIZE)).bytes()?;
        let found = types.identify(&head, file.get(FILENAME).filter(|_| self.use_filename));
        let mime_type = found.split_once(';').map_or(found, |(base, _)| base);
        file.set(MIME_TYPE, mime_type);
        file.set(EXTENSION, types.ending(mime_type));
        if mime_type.starts_with("text/") {
            file.set(CHARSET, text::charset(&head));
        }
        session.route(file, SUCCESS);
        Ok(())
    }
}

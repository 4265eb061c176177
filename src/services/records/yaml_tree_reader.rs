use super::json_tree_reader::Tree;
use crate::component::records::{DateFormats, Inputs, RecordReaderFactory, SERIALIZATION_BUNDLE};
use crate::prelude::*;
use crate::record::json::Reading;
use crate::record::{ReadOptions, RecordReader, yaml};

service! {
    /// Reads YAML mappings as records, from a list or from one document after another. The text is held in memory.
    ///
    /// Scalars have the types of YAML 1.1, so `no` is false and `017` is 15, but an empty value is an empty string. An
    /// alias is never expanded: it is read as its name, with a warning.
    ///
    /// Unlike NiFi, it reads `.inf`, `.nan`, `12:30.5` and `!!binary` as text, where NiFi fails, and refuses an alias
    /// that has no anchor. It finds a syntax error before the first record, so in MergeRecord that fails one FlowFile
    /// and not its whole bin.
    YamlTreeReader = spec("org.apache.nifi.yaml").bundle(SERIALIZATION_BUNDLE).ignores("Allow Comments").ignores("Parsing Strategy");
    provides [dyn RecordReaderFactory];
    properties {
        tree: Tree = group(),
        /// The longest string that is accepted.
        max_string_length: DataSize = key("Max String Length").default("20 MB"),
        dates: DateFormats = group(),
        inputs: Inputs = group(),
    }
}

impl ControllerService for YamlTreeReader {}

impl RecordReaderFactory for YamlTreeReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let mut input = self.inputs.of(file, self.dates.formats(), options);
        let given = self.tree.schema.take(file.attributes(), &mut input.content)?;
        input.content = yaml::to_json(&input.content, input.warning.clone())?;
        let max_string_length = self.max_string_length.0 as usize;
        self.tree.open(
            file,
            input,
            given,
            &Reading { start: self.tree.start.clone(), lenient: false, max_string_length },
        )
    }
}

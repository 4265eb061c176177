use crate::expression;
use crate::java::charset::Charset;
use crate::prelude::*;

const TEXT: &str = "Custom Text";
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \t\n!\"#$%&'()*+,-./:;<=>?@^_";

processor! {
    /// Makes FlowFiles with a given text or with random content.
    GenerateFlowFile = spec(STANDARD).source().writes(MIME_TYPE, "The MIME type, if one is given.");
    properties {
        /// The size of random content.
        size: Env<DataSize> = key("File Size").default("0B"),
        /// How many FlowFiles each trigger makes.
        batch_size: NonZeroU32 = key("Batch Size").default("1"),
        /// What random content consists of.
        format: Format = key("Data Format").default("Text"),
        /// Whether each FlowFile gets random content of its own, which is slower than sharing one.
        unique: bool = key("Unique FlowFiles").default("false"),
        /// The content, in place of random text. It is evaluated once for each batch.
        text: Option<Expr<Text>> = key(TEXT).formerly("generate-ff-custom-text").environment_only().non_empty(),
        /// How the custom text is encoded.
        charset: Charset = key("Character Set").formerly("character-set").default("UTF-8"),
        /// The value of `mime.type`.
        mime_type: Option<Text> = key("Mime Type").formerly("mime-type").non_empty(),
        /// One attribute: the key is its name. It is evaluated once for each batch.
        attributes: Dynamic<Expr<Text>> = dynamic().environment_only(),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
    state {
        /// The content, if it is always the same.
        shared: Option<Content>,
    }
}

choices!(Format {
    /// Any bytes.
    Binary = "Binary",
    /// Printable ASCII, tabs and line feeds.
    Text = "Text",
});

impl Processor for GenerateFlowFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.text.is_some() && (self.unique || self.format == Format::Binary) {
            let fix = "set \"Data Format\" to Text and \"Unique FlowFiles\" to false";
            config.report(Some(TEXT), Cause::invalid("a custom text is neither binary nor unique", fix));
        }
        self.attributes.require_names()
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.shared = match &self.text {
            Some(text) => text.constant().map(|text| self.encode(text)),
            None => (!self.unique).then(|| self.random()).transpose()?,
        };
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let evaluate = |text: &Expr<Text>| text.expression().evaluate(expression::Context::default());
        let content = match (&self.shared, &self.text) {
            (None, Some(text)) => Some(self.encode(&evaluate(text)?)),
            (shared, _) => shared.clone(),
        };
        let mut attributes = Attributes::default();
        for attribute in &self.attributes {
            attributes.set(&attribute.name, evaluate(&attribute.value)?);
        }
        attributes.extend(self.mime_type.as_ref().map(|mime_type| (MIME_TYPE, mime_type)));
        attributes.share();
        for _ in 0..self.batch_size.get() {
            let content = content.clone().map_or_else(|| self.random(), Ok)?;
            session.route(FlowFile::from_parts(attributes.clone(), content), SUCCESS);
        }
        Ok(())
    }
}

impl GenerateFlowFile {
    fn encode(&self, text: &str) -> Content {
        self.charset.encode(text).into_owned().into()
    }

    fn random(&self) -> Result<Content> {
        let Env(DataSize(size)) = self.size;
        let (mut random, mut writer, mut buffer) =
            (fastrand::Rng::new(), ContentWriter::with_capacity(size), [0; 8192]);
        while writer.written() < size {
            let length = (size - writer.written()).min(buffer.len() as u64) as usize;
            let chunk = &mut buffer[..length];
            match self.format {
                Format::Binary => random.fill(chunk),
                Format::Text => chunk.fill_with(|| LETTERS[random.usize(..LETTERS.len())]),
            }
            writer.write_all(chunk)?;
        }
        Ok(writer.finish()?)
    }
}

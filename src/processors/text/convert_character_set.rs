use super::each_chunk;
use crate::java::charset::Charset;
use crate::prelude::*;

processor! {
    /// Converts text from one character set to another. What cannot be read or written becomes `?`.
    ConvertCharacterSet = spec(STANDARD).needs_input().pure();
    properties {
        /// The encoding that the content has.
        input: Expr<Charset> = key("Input Character Set"),
        /// The encoding to give it.
        output: Expr<Charset> = key("Output Character Set"),
    }
    relationships {
        /// The FlowFile, converted.
        SUCCESS = "success",
    }
}

impl Processor for ConvertCharacterSet {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let mut decoder = self.input.eval(&file)?.decoder().replacing_with('?');
        let mut encoder = self.output.eval(&file)?.encoder().with_question_marks();
        let (mut text, mut bytes, mut output) = (String::new(), Vec::new(), ContentWriter::with_capacity(file.size()));
        let mut convert = |chunk: &[u8], last| {
            text.clear();
            bytes.clear();
            decoder.push(chunk, last, &mut text);
            encoder.push(&text, last, &mut bytes);
            Ok(output.write_all(&bytes)?)
        };
        each_chunk(file.content(), |chunk| convert(chunk, false))?;
        convert(&[], true)?;
        file.set_content(output.finish()?);
        session.route(file, SUCCESS);
        Ok(())
    }
}

use super::avro_spec;
use crate::prelude::*;
use crate::record::avro::{Items, Layout, print};

processor! {
    /// Writes Avro records as JSON, with dates and decimals as Avro stores them. NiFi 2 has ConvertRecord in its place.
    ///
    /// Unlike NiFi, it converts every bare record, not only the first.
    ConvertAvroToJSON = avro_spec().writes(MIME_TYPE, "`application/json`.");
    properties {
        /// How several records are put together.
        container: Container = key("JSON container options").default("array"),
        /// Whether a single record is put in an array too. No records at all are written as one empty object.
        wrap_single: bool = key("Wrap Single Record").default("false"),
        /// The schema of bare records. Without it the content is a data file.
        layout: Option<Arc<Layout>> = key("Avro schema"),
    }
    relationships {
        /// The JSON.
        SUCCESS = "success",
        /// The content is not sound Avro data.
        FAILURE = "failure",
    }
}

choices!(Container {
    /// A record on each line.
    None = "none",
    /// In one array.
    Array = "array",
});

impl Value for Arc<Layout> {
    fn parse(text: &str) -> Result<Self, Cause> {
        Layout::parse(text).map_err(|error| Cause::invalid(error, "give the JSON of an Avro schema"))
    }
}

impl Processor for ConvertAvroToJSON {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        match Content::write(|output| self.convert(file.content(), output)) {
            Ok(json) => {
                file.set_content(json);
                session.route(file.with(MIME_TYPE, "application/json"), SUCCESS);
            }
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

impl ConvertAvroToJSON {
    fn convert(&self, content: &Content, output: &mut ContentWriter) -> Result<()> {
        let mut items = match &self.layout {
            Some(layout) => Items::bare(content, layout.clone())?,
            None => Items::of_file(content)?,
        };
        let mut next = || items.next_plain().map(|item| item.map(|(value, _)| value));
        let (first, mut item) = (next()?, next()?);
        let in_array = self.container == Container::Array && (self.wrap_single || item.is_some());
        let mut text = String::from(if in_array { "[" } else { "" });
        print(&first.unwrap_or_else(|| crate::record::Map::default().into()), &mut text);
        while let Some(value) = item {
            output.write_all(text.as_bytes())?;
            text.replace_range(.., if in_array { "," } else { "\n" });
            print(&value, &mut text);
            item = next()?;
        }
        Ok(write!(output, "{text}{}", if in_array { "]" } else { "" })?)
    }
}

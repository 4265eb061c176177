use super::json_syntax::{JsonSyntax, PACKAGE};
use crate::component::records::{
    DateFormats, INFER, Inputs, RecordReaderFactory, SERIALIZATION_BUNDLE, SchemaAccess, by_reference, inference,
};
use crate::json::{JsonPath, PathError};
use crate::prelude::*;
use crate::record::json::{self, Decoder, Objects};
use crate::record::{self, ReadOptions, Record, RecordReader, Schema};

service! {
    /// Reads a record from each JSON object, with a JSONPath for each field. A path that finds nothing gives null.
    ///
    /// As in NiFi, an inferred schema is that of the objects themselves, so a path counts only if it is named after
    /// one of their members.
    JsonPathReader = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        schema: SchemaAccess = SchemaAccess::offering(INFER, [inference(), by_reference()]),
        syntax: JsonSyntax = group(),
        dates: DateFormats = group(),
        /// One field: the key is its name, the value its path.
        paths: Dynamic<JsonPath> = dynamic(),
        inputs: Inputs = group(),
    }
    state {
        shared_paths: Arc<[(Text, JsonPath)]>,
    }
}

impl ControllerService for JsonPathReader {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.paths.is_empty() {
            return Err(Cause::invalid("no field has a path", "add a property for each field, with its JSONPath"));
        }
        self.shared_paths = self.paths.iter().map(|path| (path.name.clone(), path.value.clone())).collect();
        Ok(())
    }
}

impl RecordReaderFactory for JsonPathReader {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        let (mut input, reading) = (self.inputs.of(file, self.dates.formats(), options), self.syntax.reading(None));
        let given = self.schema.take(file.attributes(), &mut input.content)?;
        Ok(Box::new(Reader {
            schema: given.map_or_else(|| json::infer(&input, &reading), Ok)?,
            objects: Objects::new(&input.content, &reading, input.warning)?,
            decoder: Decoder::new(input.formats, options),
            paths: self.shared_paths.clone(),
        }))
    }
}

struct Reader {
    schema: Arc<Schema>,
    objects: Objects,
    decoder: Decoder,
    paths: Arc<[(Text, JsonPath)]>,
}

impl RecordReader for Reader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> record::Result<bool> {
        let Some(object) = self.objects.next_tree()? else {
            return Ok(false);
        };
        record.reset(&self.schema);
        for (name, path) in &*self.paths {
            let value = match path.read(&object) {
                Ok(found) => Ok(Decoder::from_tree(&found)),
                Err(PathError::NotFound) => Ok(record::Value::Null),
                Err(error) => Err(record::Error::data(error)),
            };
            let stored = value.and_then(|value| self.decoder.store(record, name, value));
            stored.map_err(|error| error.at_line(self.objects.line()))?;
        }
        Ok(true)
    }
}
